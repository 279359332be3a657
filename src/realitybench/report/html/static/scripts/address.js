// All that is on show is in the address, as #board?key=value, so that it can be sent to someone.
// An open item, and a picture enlarged over it, each have an entry in the history, so that Back
// closes the topmost. An entry's state is its layer.

const [LIST, ITEM, ZOOM] = [0, 1, 2];
const layer = () => history.state?.layer ?? LIST;
let afterBack;

function readAddress() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return {
    view: new URLSearchParams(`view=${view}`).get("view"),
    query: new URLSearchParams(query),
  };
}

function address(view, query, changes = {}) {
  const changed = new URLSearchParams(query);
  for (const [key, value] of Object.entries(changes)) {
    if (value === "") changed.delete(key);
    else changed.set(key, value);
  }
  return `#${view}${changed.size ? "?" : ""}${changed}`;
}

function replaceEntry(to) {
  history.replaceState(history.state, "", to);
  route();
}

function addEntry(to, onLayer = LIST) {
  history.pushState({ layer: onLayer }, "", to);
  route();
}

function goBack(then = () => {}) {
  if (afterBack) return; // a second press must not leave the page
  afterBack = then;
  history.back();
}

function arrive() {
  const { view, query } = readAddress();
  if (query.has("item") && layer() === LIST) {
    history.replaceState(null, "", address(view, query, { item: "" }));
    history.pushState({ layer: ITEM }, "", address(view, query));
  }
  route();
  const then = afterBack;
  afterBack = null;
  then?.();
}

function sayGone(sentences) {
  const notice = document.getElementById("gone");
  const words = sentences.join(" ");
  if (notice.textContent !== words) notice.textContent = words;
  notice.hidden = !words;
}
