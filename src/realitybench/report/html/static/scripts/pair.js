// Two runs' figures side by side, above the items.

function pairTable(board, pair, tests) {
  const [a, b] = pair;
  const row = (name) => {
    const [label, meaning, sign] = board.figures.get(name);
    const values = pair.map((run) => board.runs[run].figures[name]);
    const test = tests.find(([x, y, of]) => of === name && pair.includes(x) && pair.includes(y));
    const cells = values.map((value) =>
      value === undefined ? el("td.absent", "Not measured") : el("td", percent(value)),
    );
    const head = el("th.pinned", { scope: "row" }, term(label, meaning));
    if (values.includes(undefined)) return el("tr", head, cells, el("td.absent", "None"));
    const by = test ? (test[0] === a ? test[3] : -test[3]) : values[0] - values[1];
    const [odds, isReal] = test?.slice(4) ?? [];
    const kind = isReal ? (by * sign > 0 ? "ahead" : "behind") : "even";
    const tested = test
      ? term(`${isReal ? "real" : "may be chance"}, ${odds}`, `${marks.Real}\n\np: ${marks.p}`)
      : term("not tested", NOT_TESTED);
    const points = `${by < 0 ? "−" : "+"}${Math.abs(100 * by).toFixed(1)}`;
    return el("tr", head, cells, el(`td.${kind}`, points, el("small", tested)));
  };
  const column = (...contents) => el("th", { scope: "col" }, contents);
  const heads = [a, b].map((run) => column(board.runName(run)));
  const lead = column(term("First less second", marks.Points));
  return el(
    "div.card.scroll",
    { tabIndex: 0, role: "region", ariaLabel: "Side by side" },
    el(
      "table",
      el("thead", el("tr", el("td.pinned"), heads, lead)),
      el("tbody", board.headline.map(row)),
    ),
  );
}

const NOT_TESTED =
  "The report tests ranked runs against each other on the figure that ranks them, and each run " +
  "against the same model’s run before. “realitybench compare” tests any two.";
