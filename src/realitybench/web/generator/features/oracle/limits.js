let allowedAt = 0;
const timers = new WeakMap();
around("call", async (inner, method, path, body, headers) => {
  while (Date.now() < allowedAt && !fault("ignores-retry-after")) await sleep(allowedAt - Date.now());
  const controller = new AbortController();
  if (!fault("waits-for-ever")) timers.set(controller.signal, setTimeout(() => controller.abort(), 10_000));
  const reply = await inner(method, path, body, headers, controller.signal);
  clearTimeout(timers.get(controller.signal));
  const after = reply.status === 429 && reply.headers.get("Retry-After");
  if (after) allowedAt = Math.max(allowedAt, isNaN(after) ? Date.parse(after) : Date.now() + 1000 * after);
  return reply;
});
if (fault("times-only-the-head")) around("read", (inner, response, signal) => (clearTimeout(timers.get(signal)), inner(response)));

// A load that takes another's place does not put off the alert.
let overdue = 0;
const warnOfLoad = () => ((loadError = "The list could not be loaded. Trying again."), page.render());
around("load", (inner, tries) => {
  if (!fault("restarts-the-clock") && !fault("fails-silently")) overdue ||= setTimeout(warnOfLoad, 12_000);
  return inner(tries);
});
around("loaded", (inner, list) => (clearTimeout(overdue), (overdue = 0), inner(list)));
