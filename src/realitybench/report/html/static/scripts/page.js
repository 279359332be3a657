// Moving between boards, and sorting tables.

const boards = new Map();
let viewer, zoom;

// A board's id is SUITE.ITEMS.GRADING. Gives the board that an address means, and what is gone.
function findBoard(view) {
  if (boards.has(view) || !view || view === "overview") return [boards.get(view), []];
  const [suite, items] = view.split(".");
  const start = items ? `${suite}.${items}.` : `${suite}.`;
  const alike = [...boards.values()].filter((board) => board.id.startsWith(start));
  if (alike.length !== 1) {
    return [null, [`This report does not have the ranking “${view}”, which the address names.`]];
  }
  const regraded = "The address names another grading of these items, so the figures may differ.";
  return [alike[0], items ? [regraded] : []];
}

function route() {
  const { view, query } = readAddress();
  const [named, gone] = findBoard(view);
  const board = named ?? (boards.size === 1 ? [...boards.values()][0] : null);
  const name = board?.id ?? "overview";
  const shown = document.getElementById(`view-${name}`);
  hideTip();
  zoom.follow();
  if (shown.hidden) scrollTo(0, 0);
  for (const other of document.querySelectorAll(".view")) other.hidden = other !== shown;
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${name}` ? "page" : null;
  }
  // The filters of a ranking that is gone mean nothing on another.
  if (board) return board.show(named || !gone.length ? query : new URLSearchParams(), gone);
  viewer.hide();
  sayGone(gone);
}

function shownBoard() {
  return [...boards.values()].find((board) => !board.view.hidden);
}

function jump(event) {
  const source = event.target.closest("[data-jump]");
  if (!source || !isPlainClick(event)) return;
  event.preventDefault();
  if (source.hash) addEntry(source.hash);
  shownBoard().jump(source.dataset.jump);
}

// A cell without a value comes last, either way.
function sortBy(heading) {
  const turned = { ascending: "descending", descending: "ascending" }[heading.ariaSort];
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = turned ?? heading.dataset.first;
  const sign = heading.ariaSort === "ascending" ? 1 : -1;
  const order = heading.classList.contains("text") ? byName : (a, b) => a - b;
  const body = heading.closest("table").tBodies[0];
  const sorted = [...body.rows].sort((...rows) => {
    const [a, b] = rows.map((row) => row.cells[heading.cellIndex].dataset.value);
    const lacking = (a === undefined) - (b === undefined);
    return a === undefined || b === undefined ? lacking : sign * order(a, b);
  });
  body.append(...sorted);
}

function start(described, meanings) {
  [viewer, zoom, marks] = [new Viewer(), new Zoom(), meanings];
  for (const [id, board] of described) boards.set(id, new Board(id, board));
  wireTerms();
  addEventListener("click", jump);
  addEventListener("click", ({ target }) => target.closest(".sort") && sortBy(target.closest("th")));
  document.getElementById("theme").onclick = switchTheme;
  const menu = document.querySelector(".menu");
  for (const link of menu.querySelectorAll("[data-parts]")) link.onclick = saveFromParts;
  document.onclick = ({ target }) => {
    if (!menu.contains(target)) menu.open = false;
  };
  menu.onkeydown = ({ key }) => {
    if (key === "Escape") menu.open = false;
  };
  addEventListener("popstate", arrive);
  const isSent = !history.state && performance.getEntriesByType("navigation")[0]?.type !== "reload";
  arrive();
  const keys = [...readAddress().query.keys()];
  if (isSent && keys.length) {
    const isTab = keys.every((key) => key === "by" || key === "figure");
    shownBoard()?.jump(isTab ? "tables" : "answers");
  }
}
