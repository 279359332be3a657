// What may tell a user which step of several they are on.

const STEP_WORDS = /\b(step|stage|part)\W*(\d|one|two|three|four|five)\b|\d\s*(of|\/)\s*\d|\d\s*%|^\d[.):]\s/i;
const MARKER_STYLES = ["color", "background", "border", "borderBottom", "outline", "boxShadow", "fontWeight", "fontSize", "opacity", "textDecorationLine", "transform", "content", "fill", "stroke", "strokeDasharray", "strokeDashoffset"];

// Each candidate's state, by a key that it keeps from step to step even if it is drawn anew.
function stepMarkers() {
  const states = {};
  const note = (key, state) => (states[key] = (states[key] ?? "") + state);
  for (const { words } of readTexts()) if (STEP_WORDS.test(words)) note("words", words);
  const drawing = (e) => [null, "::before", "::after"].map((pseudo) => MARKER_STYLES.map((name) => style(e, pseudo)[name]));
  for (const element of elementsIn().filter((e) => isShown(e))) {
    const { width, height } = element.getBoundingClientRect();
    const parts = [...element.children].filter(rendered);
    const inside = elementsIn(element).filter(rendered);
    if (element.matches("progress, meter")) note("progress", element.value);
    else if (inside.length > 60 || inside.some((e) => e.matches(`${FIELDS}, ${TOGGLES}, ${OPTIONS}`))) continue;
    else if (height <= 40 && width >= 3 * height && !tidy(element.textContent)) { // a bar that fills
      note(`bar ${element.className}`, [element, ...inside].map((e) => [e.getBoundingClientRect().width, drawing(e), style(e, "::before").width, style(e, "::after").width]));
    } else if (element.matches("svg") || parts.some((part) => parts.filter((other) => other.localName === part.localName).length >= 3)) {
      note(`${element.localName} of ${parts.length}`, [inside.map(drawing), element.textContent.replace(/[\p{L}\s]/gu, "")]);
    }
  }
  return states;
}
