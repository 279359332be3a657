// A change keeps the request that it was last sent as, since a retry under its key must be the same.
around("request", (inner, change) => inner(change.kind === "edit" ? { ...change, values: change.body } : change));
around("send", async (inner, change, headers) => {
  if (change.kind !== "edit") return inner(change, headers);
  for (;;) {
    if (!change.body) {
      const now = [known.get(change.id), change.record].filter(Boolean).sort((a, b) => b[contract.version] - a[contract.version])[0];
      const isTheirs = (key) => key !== FLAG && ![change.values, ...change.before].some((values) => values[key] === now[key]);
      const clashes = fault("overwrites") || change.isForced ? [] : Object.keys(change.values).filter(isTheirs);
      if (clashes.length) {
        page.update(change, { theirs: Object.fromEntries(clashes.map((key) => [key, now[key]])), inDoubt: false, isUnanswered: false });
        return { isParked: true };
      }
      const base = fault("overwrites") ? change.original ?? change.record : now;
      const isWhole = contract.edit_method === "PUT" || (fault("overwrites") && change.original);
      const rest = Object.fromEntries((isWhole ? [...EDITABLE, APP.flag] : []).map(({ key }) => [key, base[key]]));
      page.update(change, { body: { ...rest, ...change.values }, version: (fault("overwrites") ? change.record : now)[contract.version] });
    }
    const reply = await inner(change, { ...headers, "If-Match": `"${change.version}"` });
    if (reply.status !== 412) return reply;
    const fresh = await page.call("GET", `${contract.path}/${change.id}`);
    if (fresh.status !== 200) return fresh;
    const record = page.unwrap(fresh.body);
    page.hear(record);
    const isMade = Object.entries(change.values).every(([key, value]) => record[key] === value);
    if (isMade && !fault("overwrites")) return fresh;
    page.update(change, { original: change.original ?? change.record, record, body: null });
  }
});
if (fault("overwrites")) around("send", (inner, change, headers) => (change.kind === "edit" && (change.original ??= change.record), inner(change, headers)));
// Under its old key a retry would only get a copy of the first reply, and overwrite nothing.
if (fault("overwrites")) around("keyOf", (inner, change) => (change.kind === "edit" ? crypto.randomUUID() : inner(change)));

// A conflict holds up only its own record.
page.next = () => {
  const changes = page.changes().filter((change) => !change.error);
  return changes.find(({ id }) => !changes.some((other) => other.theirs && other.id === id));
};
around("notice", (inner, change) => {
  if (!change.theirs) return inner(change);
  const choose = (more) => () => {
    page.update(change, { theirs: null, ...more });
    if (fault("choice-goes-last")) page.store([...page.changes().filter(({ key }) => key !== change.key), change]);
    page.pump();
  };
  const rest = Object.entries(change.values).filter(([key]) => !(key in change.theirs) && !fault("drops-the-rest"));
  const values = EDITABLE.filter(({ key }) => key in change.theirs).map((field) => `${field.label} to ${shown(field, change.theirs)}`);
  return [
    `Someone else has changed ${change.title}: ${values.join(", ")}. You typed ${change.typed.join(", ")}.`,
    [APP.conflict.mine, choose({ before: [...change.before, change.theirs], isForced: fault("asks-once") })],
    [APP.conflict.theirs, choose({ values: Object.fromEntries(rest) })],
  ];
});
if (fault("asks-once")) around("hear", (inner, record) => page.changes().some((change) => change.theirs) || inner(record));
