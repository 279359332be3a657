// `complete` is the number up to which the page has every change.
const seen = new Set();
let [complete, latest, loading] = [null, 0, 0];
function closeGap() {
  while (seen.has(complete + 1)) complete++;
  if (complete !== null && latest > complete && !loading && !loadError && !fault("ignores-gaps")) page.load();
}
around("load", async (inner, tries) => {
  loading++;
  await inner(tries);
  loading--;
  closeGap();
});
around("loaded", (inner, list) => {
  complete = list.seq;
  inner(list);
});

// An edit that the stream has shown to be made is not sent again, and hides no later change.
const made = new Set();
function noteMade(record) {
  const change = page.pending(record.id)[0];
  const isMade = change?.inDoubt && Object.entries(change.values).every(([key, value]) => record[key] === value);
  // A page that mishandles a retry must get as far as retrying.
  if (isMade && !["waits-for-the-reply", "overwrites", "blames-retry"].some(fault)) made.add(change.key);
}
around("pending", (inner, id) => inner(id).filter(({ key }) => !made.has(key)));
if (fault("waits-for-the-reply")) around("fillRow", (inner, row, record) => inner(row, page.expected(record)));
if (fault("edits-own-value")) around("openEditor", (inner, record) => (made.clear(), inner(record)));
around("attempt", (inner, change) => {
  if (!made.has(change.key)) return inner(change);
  ui.status.textContent = `${names.saved}: ${change.title}`;
  page.remove(change);
  return true;
});

function listen() {
  const token = page.tokens ? `?token=${page.tokens()[APP.session.access]}` : "";
  const stream = new EventSource(APP.live.path + token);
  stream.addEventListener(APP.live.event, ({ data }) => {
    const { seq, type, record, id } = page.parse(data);
    const isNew = seq > latest;
    latest = Math.max(latest, seq);
    if (type !== "ready") seen.add(seq);
    if (type === "delete") page.drop(id);
    else if (record && fault("trusts-events")) known.set(record.id, record);
    else if (record && !(seq <= complete)) page.hear(record);
    if (record && isNew) noteMade(record);
    page.render();
    closeGap();
  });
  stream.onerror = async () => {
    stream.close();
    if (fault("never-reconnects")) return;
    await sleep(3000);
    if (page.tokens) await page.fetchPage({}); // which renews an expired token
    listen();
  };
}
around("start", (inner) => (inner(), fault("never-listens") || listen()));
