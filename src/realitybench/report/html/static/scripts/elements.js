// Every string enters the page as a text node. Nothing is ever parsed as HTML.

function el(spec, ...contents) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const content of contents.flat(Infinity)) {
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

const isPlainClick = (event) => !(event.ctrlKey || event.metaKey || event.shiftKey);

function percent(share) {
  const held = share > 0 && share < 1 ? Math.min(Math.max(share, 0.001), 0.999) : share;
  return `${+(100 * held).toFixed(1)}%`;
}

function verdict({ passes, fails, other, cause, aspect }) {
  if (passes + fails === 0) return el("span.verdict.other", inWords(asText(other)));
  const kind = fails ? "fail" : "pass";
  const one = aspect ? `Part ${fails ? "fails" : "passes"}` : inWords(kind);
  const words = passes + fails > 1 ? `${passes} of ${passes + fails} pass` : one;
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
