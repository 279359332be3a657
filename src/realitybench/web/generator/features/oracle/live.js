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

function listen() {
  const token = page.tokens ? `?token=${page.tokens()[APP.session.access]}` : "";
  const stream = new EventSource(APP.live.path + token);
  stream.addEventListener(APP.live.event, ({ data }) => {
    const { seq, type, record, id } = page.parse(data);
    latest = Math.max(latest, seq);
    if (type !== "ready") seen.add(seq);
    if (type === "delete") page.drop(id);
    else if (record && fault("trusts-events")) known.set(record.id, record);
    else if (record && !(seq <= complete)) page.hear(record);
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
