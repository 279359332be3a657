// A term shows its meaning when it is pressed, by any means, and while a mouse is over it.

const tip = document.getElementById("tip");
const TERMS = ".term, .point";
const GAP = 8; // pixels
let marks; // the meanings of the report's own words
let explained;
let isHeld = false;

function term(text, meaning) {
  return meaning ? el("button.term", text, { type: "button", ariaDescription: meaning }) : text;
}

function explain(element, hold) {
  hideTip();
  [explained, isHeld] = [element, hold];
  tip.textContent = element.ariaDescription ?? element.querySelector("title").textContent;
  (element.closest("dialog") ?? document.body).append(tip); // all outside a dialog is inert
  tip.showPopover();
  placeTip();
}

function placeTip() {
  if (!explained) return;
  const { left, right, top, bottom } = explained.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tip;
  const furthest = document.documentElement.clientWidth - width - GAP;
  const fitsBelow = bottom + GAP + height < innerHeight || top < GAP + height;
  tip.style.left = `${Math.max(GAP, Math.min((left + right - width) / 2, furthest))}px`;
  tip.style.top = `${fitsBelow ? bottom + GAP : top - GAP - height}px`;
}

function hideTip() {
  if (explained) tip.hidePopover();
  [explained, isHeld] = [null, false];
}

function wireTerms() {
  addEventListener("click", ({ target }) => {
    const pressed = target.closest(TERMS);
    if (pressed && !(isHeld && pressed === explained)) explain(pressed, true);
    else if (target !== tip) hideTip();
  });
  addEventListener("pointerover", ({ target, pointerType }) => {
    if (pointerType !== "mouse" || isHeld) return;
    const pointed = target.closest(".term");
    if (!pointed) hideTip();
    else if (pointed !== explained) explain(pointed, false);
  });
  addEventListener("focusin", ({ target }) => target !== explained && hideTip());
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !explained) return;
    if (isHeld) event.preventDefault(); // and so close no dialog
    hideTip();
  });
  addEventListener("scroll", placeTip, { capture: true, passive: true });
}
