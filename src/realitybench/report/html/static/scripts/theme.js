// This runs before the page is painted, so that the other theme never flashes.
const THEME = "realitybench-theme";
try {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
} catch {} // the browser may refuse a page any storage

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  try {
    localStorage.setItem(THEME, dataset.theme);
  } catch {}
}
