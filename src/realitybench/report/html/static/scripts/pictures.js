// Pictures, the outlines on them, and the enlarged view.

const NO_ARTIFACT = "This image is missing from the run, or cannot be shown.";
const NO_INPUT = "This image cannot be shown: it is unreadable, or report-files is not whole.";
const NARROW = matchMedia("(max-width: 860px)");

function thumbnail(source, whenGone) {
  const image = el("img", { loading: "lazy", alt: "", src: source });
  image.onerror = () => image.replaceWith(el("span.gone", whenGone));
  return image;
}

// `onPress` gets the place that was pressed, in shares of the width and the height.
function picture(source, description, whenGone, onPress) {
  if (!source) return el("p.gone", whenGone);
  const image = el("img", { alt: description, src: source });
  const frame = el("button.picture", image);
  image.onerror = () => frame.replaceWith(el("p.gone", whenGone));
  image.addEventListener("load", () => {
    frame.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
    frame.style.setProperty("--natural", `${image.naturalWidth}px`);
  });
  frame.onclick = ({ clientX, clientY, detail }) => {
    const { left, top, width, height } = frame.getBoundingClientRect();
    onPress(detail ? [(clientX - left) / width, (clientY - top) / height] : [0.5, 0]);
  };
  return frame;
}

function areBoxes(boxes) {
  return Array.isArray(boxes) && boxes.every((box) => Array.isArray(box) && box.length === 4);
}

const boxesOf = (check) => (areBoxes(check.evidence.boxes) ? check.evidence.boxes : []);

// A check's boxes are x0, y0, x1, y1 in the pixels of the model's image.
function drawBoxes(frame, checks) {
  const image = frame.querySelector("img");
  if (!image) return;
  image.onload = () => drawBoxes(frame, checks);
  const { naturalWidth: width, naturalHeight: height } = image;
  if (!width) return;
  for (const box of frame.querySelectorAll(".box")) box.remove();
  for (const check of checks) {
    for (const [x0, y0, x1, y1] of boxesOf(check)) {
      const box = el(check.passed ? "span.box.pass" : "span.box");
      const sides = [y0 / height, 1 - (x1 + 1) / width, 1 - (y1 + 1) / height, x0 / width];
      box.style.inset = sides.map((side) => `calc(${100 * side}% - 2px)`).join(" ");
      frame.append(box);
    }
  }
}

// An answer's picture, which follows the check that is being read.
class Stage {
  view = el("div.view-of");
  caption = el("figcaption");
  figure = el("figure.stage", this.view, this.caption);

  static isNeeded(answer) {
    return (
      "image" in answer ||
      answer.checks.some((check) => "picture" in check) ||
      answer.message?.images.length > 0
    );
  }

  constructor(answer, onPress, chosen = null) {
    Object.assign(this, { answer, onPress });
    this.hasShots = answer.checks.some((check) => "picture" in check);
    this.figure.classList.toggle("shots", this.hasShots);
    this.choose(chosen);
  }

  choose(check) {
    this.chosen = check;
    this.show(check);
  }

  show(check) {
    const { answer } = this;
    const failed = faults(answer);
    const usual = "image" in answer ? [] : [...failed, ...answer.checks];
    const shot = [check, ...usual].find((one) => one && "picture" in one);
    // A check that has no outlines of its own takes none away.
    const boxed = [check, this.chosen].find((one) => one && boxesOf(one).length);
    const outlined = shot ? [] : boxed ? [boxed] : failed;
    const [source, description] = shot
      ? [shot.picture, `Seen by the check: ${checkTitle(shot)}`]
      : "image" in answer
        ? [answer.image, "The model’s image"]
        : [answer.message?.images.at(-1) ?? "", "The image that this turn answers"];
    if (source !== this.source) {
      this.frame = picture(source, description, NO_ARTIFACT, this.onPress);
      this.view.replaceChildren(this.frame);
      this.source = source;
    }
    drawBoxes(this.frame, outlined);
    const hasBoxes = outlined.some((one) => boxesOf(one).length);
    const words = hasBoxes
      ? `Outlined: ${boxed ? checkTitle(boxed) : "the faults"}`
      : description;
    const canReset = this.chosen && (shot || boxed) && "image" in answer && failed.length > 0;
    const reset = canReset && el("button", "All faults", { onclick: () => this.choose(null) });
    this.caption.replaceChildren(el("span", words), reset || "");
  }
}

class Zoom {
  dialog = document.getElementById("zoom");
  body = this.dialog.querySelector(".body");
  sizer = this.dialog.querySelector("[data-size]");
  press = (place) => this.resize(!this.dialog.classList.contains("large"), place);

  constructor() {
    this.sizer.onclick = () => this.press([0.5, 0]);
    this.dialog.querySelector("[data-close]").onclick = () => goBack();
    this.dialog.oncancel = (event) => {
      event.preventDefault();
      goBack();
    };
  }

  // `figure` holds the picture in a `.view-of`, and `beside` is what is read next to it.
  open(title, figure, beside, [across], isDense) {
    this.dialog.querySelector("h2").textContent = title;
    this.view = figure.querySelector(".view-of");
    Object.assign(this.view, { tabIndex: 0, role: "region", ariaLabel: "The picture, enlarged" });
    const side = el("div.side", { tabIndex: 0, role: "region", ariaLabel: "Checks" }, beside);
    this.body.replaceChildren(figure, side);
    this.item = location.hash;
    if (layer() !== ZOOM) addEntry(location.hash, ZOOM);
    this.view.focus();
    // Small writing cannot be read in a picture that is fitted to a phone.
    const resize = () => this.resize(isDense && NARROW.matches, [across, 0]);
    this.view.querySelector("img")?.addEventListener("load", resize);
    resize();
  }

  resize(isLarge, [x, y]) {
    this.dialog.classList.toggle("large", isLarge);
    this.sizer.textContent = isLarge ? "Fit" : "Larger";
    const { scrollWidth, scrollHeight, clientWidth, clientHeight } = this.view;
    this.view.scrollTo(x * scrollWidth - clientWidth / 2, y * scrollHeight - clientHeight / 2);
  }

  follow() {
    if (layer() !== ZOOM) this.dialog.close();
    else if (this.item !== location.hash)
      goBack(); // as after a reload
    else if (!this.dialog.open) this.dialog.showModal();
  }
}
