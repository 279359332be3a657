// Moving between boards, sorting tables, tabs and the theme.

const boards = new Map();
let viewer;

function route() {
  const { view, query } = readAddress();
  const name = boards.has(view) ? view : boards.size > 1 ? "overview" : [...boards.keys()][0];
  const shown = document.getElementById(`view-${name}`);
  if (shown.hidden) scrollTo(0, 0);
  for (const other of document.querySelectorAll(".view")) other.hidden = other !== shown;
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${name}` ? "page" : null;
  }
  if (boards.has(name)) boards.get(name).show(query);
  else viewer.hide();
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

function wireTabs(tabs) {
  const buttons = [...tabs.children];
  const panels = tabs.parentNode.querySelectorAll(":scope > .panel");
  for (const pressed of buttons) {
    pressed.onclick = () =>
      buttons.forEach((button, at) => {
        button.ariaPressed = button === pressed;
        panels[at].hidden = button !== pressed;
      });
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function start(described) {
  viewer = new Viewer();
  for (const [id, board] of described) boards.set(id, new Board(id, board, viewer));
  for (const heading of document.querySelectorAll(".sortable thead th")) {
    heading.onclick = () => sortBy(heading);
  }
  document.querySelectorAll(".tabs").forEach(wireTabs);
  document.getElementById("theme").onclick = switchTheme;
  const menu = document.querySelector(".menu");
  document.onclick = ({ target }) => {
    if (!menu.contains(target)) menu.open = false;
  };
  menu.onkeydown = ({ key }) => {
    if (key === "Escape") menu.open = false;
  };
  const zoom = document.getElementById("zoom");
  zoom.onclick = () => zoom.close();
  addEventListener("hashchange", route);
  route();
}
