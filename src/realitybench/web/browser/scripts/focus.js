// Where the keyboard's focus is, which key leads on to a control, and whether the focus shows.

const COMPOSITES = "[role=radiogroup], [role=listbox], [role=grid], [role=menu], [role=toolbar], [role=tablist], [role=tree]";
const FOCUS_STYLES = ["boxShadow", "border", "borderBottom", "background", "color", "textDecorationLine", "transform", "opacity", "filter", "fontWeight", "stroke", "fill"];

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}
const highlighted = () => focused()?.ariaActiveDescendantElement ?? focused();

// The arrow keys that may lead to the target, the likeliest first. With none, Tab leads on.
function arrowsTo(target) {
  const from = highlighted();
  if (!from || from.matches("body")) return [];
  const group = target.closest(COMPOSITES);
  if (target.matches("[role=option]") && !(group && within(from, group))) return focused().matches(OPENERS) ? ["ArrowDown"] : [];
  const sameRadios = target.type === "radio" && from.type === "radio" && target.name === from.name;
  const isAlike = from.localName === target.localName && lineage(target).take(4).some((e) => !e.matches("form, body") && within(from, e));
  const roves = (target.tabIndex < 0 || target.matches("[role=option]")) && (group ? within(from, group) : isAlike);
  if (!sameRadios && !roves) return [];
  const [here, there] = [from, target].map((e) => (facesOf(e).at(-1) ?? e).getBoundingClientRect());
  const follows = from.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_FOLLOWING;
  const keys = follows ? ["ArrowDown", "ArrowRight"] : ["ArrowUp", "ArrowLeft"];
  return Math.abs(here.top - there.top) < here.height / 2 ? keys.reverse() : keys;
}

const outlineOf = ({ outlineStyle, outlineWidth, outlineColor }) =>
  outlineStyle !== "none" && parseFloat(outlineWidth) > 0 && rgba(outlineColor)[3] > 0 ? outlineColor : "";

// A text field has its caret.
const showsFocusPlainly = (element) =>
  element.matches(`[role=option], :is(${FIELDS}):not(select)`) || (isShown(element) && !!outlineOf(style(element)));

// How a control and what surrounds it are drawn. It must differ once the control has the focus.
function appearanceOf(element) {
  const beside = [...(element.parentNode?.children ?? [])].filter((e) => !e.matches(CONTROLS)).slice(0, 8);
  const around = [...lineage(element).take(5), ...(element.labels ?? []), ...beside];
  const drawn = [...around, ...[element, ...(element.labels ?? [])].flatMap((e) => elementsIn(e).slice(0, 12))];
  const inks = drawn.filter((e) => e && isShown(e)).flatMap((e) => [null, "::before", "::after"].map((pseudo) => style(e, pseudo)));
  return inks.map((ink) => [outlineOf(ink), ...FOCUS_STYLES.map((name) => ink[name])].join()).join();
}
