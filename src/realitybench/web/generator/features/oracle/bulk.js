// Each batch is one change in the queue.
const bulk = APP.bulk;
const selected = new Set();
const turnedDown = new Map();
kinds.tally = { write: (value, field) => `${field.label}: ${value}` };

around("row", (inner, id) => {
  const onchange = ({ target }) => (target.checked ? selected.add(id) : selected.delete(id));
  const row = inner(id);
  row.lastChild.prepend(make("label", {}, make("input", { type: "checkbox", name: "selected", onchange }), bulk.select), " ");
  return row;
});
around("fillRow", (inner, row, record) => {
  inner(row, record);
  row.querySelector("[name=selected]").checked = selected.has(record.id);
});
if (fault("forgets-selection")) around("loaded", (inner, list) => (selected.clear(), inner(list)));

function actOnSelected() {
  const underWay = fault("acts-again") ? [] : page.changes().flatMap((change) => change.ids ?? []);
  const ids = [...selected].filter((id) => known.has(id) && !underWay.includes(id)).slice(0, fault("acts-on-one") ? 1 : undefined);
  if (fault("acts-on-one")) selected.clear();
  while (ids.length) {
    const batch = ids.splice(0, bulk.most);
    const titles = batch.map((id) => known.get(id)[TITLE.key]);
    batch.forEach((id) => turnedDown.delete(id));
    page.submit({ kind: "bulk", ids: batch, titles, title: titles[0] });
  }
}
around("request", (inner, change) => (change.kind === "bulk" ? ["POST", bulk.path, { ids: change.ids }] : inner(change)));
around("finish", (inner, change, reply) => {
  if (change.kind !== "bulk") return inner(change, reply);
  const [saved, { results }] = [[], reply.body];
  for (const { id, ok, record, message } of results) {
    const title = change.titles[change.ids.indexOf(id)];
    if (!ok) turnedDown.set(id, `${names.rejected}: ${title}. ${message}`);
    else page.confirm(record), saved.push(`${names.saved}: ${title}.`);
    if (fault("all-or-nothing") ? results.every((result) => result.ok) : ok) selected.delete(id);
  }
  ui.status.textContent = saved.join(" ");
});
around("notice", (inner, change) =>
  change.kind === "bulk" && change.isUnanswered ? [change.titles.map((title) => `${names.unconfirmed}: ${title}.`).join(" ")] : inner(change),
);
around("notices", (inner) => [...inner(), ...[...turnedDown.values()].map((text) => [text])]);
around("start", (inner) => (inner(), ui.tools.append(button(bulk.button, actOnSelected))));
