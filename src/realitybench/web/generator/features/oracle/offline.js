// The queue is in localStorage, and whichever tab has the lock sends it.
const QUEUE = fault("queue-for-each-tab") ? `queue.${crypto.randomUUID()}` : "queue";
if (!fault("queues-in-memory")) {
  page.changes = () => JSON.parse(localStorage.getItem(QUEUE) ?? "[]");
  page.store = (changes) => localStorage.setItem(QUEUE, JSON.stringify(changes));
  page.exclusively = (work) => navigator.locks.request(QUEUE, work);
}
if (fault("newest-first")) page.next = () => page.changes().findLast((change) => !change.error && !change.theirs);
around("next", (inner) => {
  const isHeldUp = fault("stops-at-refusal") && page.changes().some((change) => change.error);
  return navigator.onLine && !isHeldUp ? inner() : null;
});

const waiting = make("div");
around("render", (inner) => {
  inner();
  const titles = page.changes().filter((change) => !change.error).map(({ title }) => `${APP.offline.waiting}: ${title}.`);
  setText(waiting, titles.join(" "));
});
around("start", (inner) => {
  inner();
  ui.alerts.after(waiting);
  page.render();
  addEventListener("online", () => (page.pump(), page.load()));
  addEventListener("storage", ({ key, oldValue, newValue }) => {
    if (key !== QUEUE) return;
    if (JSON.parse(newValue).length < JSON.parse(oldValue ?? "[]").length) page.load();
    page.render();
    page.pump();
  });
});
