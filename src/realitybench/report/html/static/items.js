// Which items a query lets through, and what one looks like in the list.

const TAG = "tag.";

// Each has its name with one run, its name with several, and its test of an item's cells.
const OUTCOMES = new Map([
  ["failed", ["Failures", "Failures", (cells) => cells.some((c) => c.fails)]],
  ["hard", [null, "Failed by every run", (cells) => cells.every((c) => c.fails)]],
  ["split", [null, "Runs disagree", (cells) => cells.some((c) => c.fails) && cells.some(allPass)]],
  ["passed", ["Passes", "Passed by every run", (cells) => cells.every(allPass)]],
  ["silent", ["Non-answers", "Non-answers", (cells) => cells.some((c) => c.cause)]],
  ["unscored", ["Not counted", "Not counted", (cells) => cells.some((c) => c.other)]],
]);

function allPass(cell) {
  return cell.passes && !cell.fails && !cell.other;
}

function matching(rows, query, runs) {
  const words = (query.get("q") ?? "").trim().toLowerCase();
  const tags = [...query].filter(([key]) => key.startsWith(TAG));
  const outcome = OUTCOMES.get(query.get("show"))?.[2];
  return rows.filter(
    (row) =>
      (!outcome || outcome(runs.map((run) => row.cells[run]))) &&
      tags.every(([key, value]) => row.tags[key.slice(TAG.length)]?.includes?.(value)) &&
      (!words || `${row.id}\n${row.prompt}`.toLowerCase().includes(words)),
  );
}

function card(board, row, runs) {
  const cell = (run) => {
    const { image, failed, screenshot } = row.cells[run];
    const small = image && thumbnail(image, "No image");
    if (small && screenshot) small.className = "screenshot";
    return el(
      "div.cell",
      small,
      runs.length > 1 && Object.assign(board.runName(run), { title: board.runs[run] }),
      verdict(row.cells[run]),
      failed && el("small", failed[0] > 1 ? counted(failed[0], "failed check") : failed[1]),
    );
  };
  return el(
    "a.card.item",
    { href: address(board.id, board.query, { item: row.id }) },
    row.image && thumbnail(row.image, "No image"),
    el("div.about", el("b", row.id), el("p", row.prompt)),
    el("div.cells", runs.map(cell)),
  );
}
