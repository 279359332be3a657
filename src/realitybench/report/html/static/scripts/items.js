// Which items a query lets through, and what one looks like in the list.

const TAG = "tag.";
const MOST_CELLS = 12; // an item with more runs shows only how many pass
const MOST_THUMBNAILS = 6;

const counts = (cell) => cell.passes + cell.fails > 0;
const allPass = (cell) => cell.passes && !cell.fails && !cell.other;
const passRate = (cell) => cell.passes / (cell.passes + cell.fails);
const standing = (cell) => `${passRate(cell)} ${cell.faults}`;

// With one run chosen, that run differs from another. Otherwise any two of those shown do.
function differ(cells, others, by) {
  const found = new Set([...cells, ...others].filter(counts).map(by));
  return cells.some(counts) && found.size > 1;
}

function isAhead([a, b]) {
  if (!counts(a) || !counts(b)) return false;
  return (passRate(a) - passRate(b) || (a.share ?? 1) - (b.share ?? 1)) > 0;
}

// Each has its name, the boards or choices for which it is offered, and its test of an item's cells.
const OUTCOMES = new Map([
  ["failed", ["Failures", "any", (cells) => cells.some((c) => c.fails)]],
  ["hard", ["Failed by every run", "several", (cells) => cells.every((c) => c.fails)]],
  ["passed", ["Passed by every run", "any", (cells) => cells.every(allPass)]],
  ["split", ["Runs disagree", "several", (cells, others) => differ(cells, others, passRate)]],
  ["differ", ["Any check differs", "several", (cells, others) => differ(cells, others, standing)]],
  ["ahead", ["The first does better", "pair", isAhead]],
  ["behind", ["The second does better", "pair", (cells) => isAhead([...cells].reverse())]],
  ["silent", ["Non-answers", "any", (cells) => cells.some((c) => c.cause)]],
  ["unscored", ["Not counted", "any", (cells) => cells.some((c) => c.other)]],
]);

// A cell as it stands on the chosen aspects alone, which are rows such as a kind of check.
function narrowed(cell, aspects) {
  if (!aspects.length || !counts(cell)) return cell;
  const lost = (name) => (Object.hasOwn(cell.lost ?? {}, name) ? cell.lost[name] : 0);
  const fails = Math.max(...aspects.map(lost));
  const { image, screenshot, other, cause } = cell;
  const passes = cell.passes + cell.fails - fails;
  return { passes, fails, image, screenshot, other, cause, aspect: true };
}

function matching(rows, query, { shown, others, aspects }) {
  const words = (query.get("q") ?? "").trim().toLowerCase();
  const tags = [...query].filter(([key]) => key.startsWith(TAG));
  const outcome = OUTCOMES.get(query.get("show"))?.[2];
  const cells = (row, runs) => runs.map((run) => narrowed(row.cells[run], aspects));
  return rows.filter(
    (row) =>
      tags.every(([key, value]) => row.tags[key.slice(TAG.length)]?.includes?.(value)) &&
      (!outcome || outcome(cells(row, shown), cells(row, others))) &&
      (!words || `${row.id}\n${row.prompt}`.toLowerCase().includes(words)),
  );
}

function card(board, row, { shown, aspects }) {
  const cells = shown.map((run) => narrowed(row.cells[run], aspects));
  const cell = (run, at) => {
    const { image, failed, screenshot } = cells[at];
    const small = image && shown.length <= MOST_THUMBNAILS && thumbnail(image, "No image");
    if (small && screenshot) small.className = "screenshot";
    return el(
      "div.cell",
      small,
      shown.length > 1 && board.runName(run).firstChild,
      verdict(cells[at]),
      failed && el("small", failed[0] > 1 ? counted(failed[0], "failed check") : failed[1]),
    );
  };
  const total = (key) => cells.reduce((sum, one) => sum + one[key], 0);
  const all = { passes: total("passes"), fails: total("fails"), other: "not counted" };
  if (counts(all)) delete all.other;
  const href = address(board.id, board.query, { item: row.id });
  const onclick = (event) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    addEntry(href, ITEM);
  };
  return el(
    "a.card.item",
    { href, onclick },
    row.image && thumbnail(row.image, "No image"),
    el("div.about", el("b", row.id), el("p", row.prompt)),
    el("div.cells", shown.length > MOST_CELLS ? el("div.cell", verdict(all)) : shown.map(cell)),
  );
}
