// The queue already sends one change at a time, and the list ignores an older version.
if (fault("sends-at-once")) {
  const sending = new Set();
  page.pump = () =>
    page.changes().forEach(async (change) => {
      if (change.error || sending.has(change.key)) return;
      sending.add(change.key);
      change.isForced = true;
      while (!(await page.attempt(change)) && !fault("gives-up")) await sleep(backoff(2));
    });
}
if (fault("rolls-back-the-row")) {
  around("refuse", (inner, change, error) => {
    setTimeout(() => change.record && (known.set(change.id, change.record), page.render()), 500);
    inner(change, error);
  });
}
if (fault("refills-the-form")) {
  around("refuse", (inner, change, error) => {
    if (change.kind === "add") ui.adder.elements[TITLE.key].value = change.title;
    inner(change, error);
  });
}
