// Every string enters the page as a text node. Nothing is ever parsed as HTML.

function el(spec, ...contents) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const content of contents.flat(2)) {
    if (content?.constructor === Object)
      Object.assign(element, content); // so data needs asText
    else if (content || content === 0) element.append(content);
  }
  return element;
}

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value ?? null));
const inWords = (name) => name.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase());
const number = (value) => value.toLocaleString("en-US");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

function percent(share) {
  const held = share > 0 && share < 1 ? Math.min(Math.max(share, 0.001), 0.999) : share;
  return `${+(100 * held).toFixed(1)}%`;
}

const NO_ARTIFACT = "This image is missing from the run, or cannot be shown.";
const NO_INPUT = "This image cannot be shown: it is unreadable, or report-files is not whole.";

function thumbnail(source, whenGone) {
  const image = el("img", { loading: "lazy", alt: "", src: source });
  image.onerror = () => image.replaceWith(el("span.gone", whenGone));
  return image;
}

function picture(source, description, whenGone) {
  if (!source) return el("p.gone", whenGone);
  const image = el("img", { alt: description, src: source });
  const frame = el("button.picture", image);
  image.onerror = () => frame.replaceWith(el("p.gone", whenGone));
  frame.onclick = () => {
    const zoom = document.getElementById("zoom");
    Object.assign(zoom.querySelector("img"), { alt: description, src: source });
    zoom.showModal();
  };
  return frame;
}

function verdict({ passes, fails, other, cause }) {
  if (passes + fails === 0) return el("span.verdict.other", inWords(asText(other)));
  const kind = fails ? "fail" : "pass";
  const words = passes + fails > 1 ? `${passes} of ${passes + fails} pass` : inWords(kind);
  const why = [cause, other].filter(Boolean).map((reason) => `, ${asText(reason)}`);
  return el(`span.verdict.${kind}`, `${fails ? "✗" : "✓"} ${words}`, why);
}

// Its contents are made when it opens, so that closed ones load no pictures.
function fold(spec, summary, open, contents) {
  const details = el(`details.fold${spec}`, el("summary", summary), { open });
  const fill = () => details.children.length === 1 && details.append(el("div", contents()));
  if (open) fill();
  details.addEventListener("toggle", fill);
  return details;
}
