// Runs in the page's own world, before its scripts. It gives the page a clock that moves only
// when the grader says so, and keeps track of what the page is waiting for. A page that tampers
// with this only stalls itself: what it shows and sends is observed elsewhere.
(channel, startTime) => {
  let consoleCalls = 0;
  for (const name of Object.keys(console)) {
    if (typeof console[name] === "function") console[name] = () => void consoleCalls++;
  }
  if (window !== top) return;
  window.name = "";

  const { apply, construct } = Reflect;
  const { parse, stringify } = JSON;
  const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
  const { then } = Promise.prototype;
  const { CustomEvent, Date: RealDate, URL, reportError } = window;
  const wrap = (owner, name, around) => {
    owner[name] = new Proxy(owner[name], {
      apply: (real, self, args) => around(() => apply(real, self, args), self, args),
    });
  };

  // Leaving is the grader's doing, and a page must not hold up the next scenario with it.
  for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange"]) {
    addEventListener(type, (event) => event.stopImmediatePropagation(), true);
  }

  // The same page must get the same verdicts.
  let state = 987654321;
  Math.random = () => (state = (state * 48271 + 12345) % 2147483647) / 2147483647;

  let now = 0;
  let lastId = 0;
  const timers = new Map();
  const schedule = (action, delay, args, repeats) => {
    const run = typeof action === "function" ? action : () => (0, eval)(String(action));
    const wait = Math.max(repeats ? 4 : 1, +delay || 0);
    timers.set(++lastId, { run, args, at: now + wait, every: repeats ? wait : 0 });
    return lastId;
  };
  window.setTimeout = (action, delay, ...args) => schedule(action, delay, args, false);
  window.setInterval = (action, delay, ...args) => schedule(action, delay, args, true);
  window.requestAnimationFrame = (action) => schedule(() => action(now), 16, [], false);
  window.requestIdleCallback = (action) => schedule(action, 1, [{ timeRemaining: () => 50 }], false);
  const cancel = (id) => void timers.delete(+id);
  window.clearTimeout = window.clearInterval = cancel;
  window.cancelAnimationFrame = window.cancelIdleCallback = cancel;
  performance.now = () => now;
  RealDate.now = () => startTime + now;
  window.Date = new Proxy(RealDate, {
    construct: (real, args, target) => construct(real, args.length ? args : [startTime + now], target),
    apply: () => new RealDate(startTime + now).toString(),
  });
  const firstTimer = () => {
    let first = null;
    for (const entry of timers) if (!first || entry[1].at < first[1].at) first = entry;
    return first;
  };
  const tick = (most) => {
    const [id, timer] = firstTimer() ?? [];
    if (!timer || timer.at > now + most) return void (now += most);
    now = timer.at;
    if (timer.every) timer.at += timer.every;
    else timers.delete(id);
    try {
      apply(timer.run, window, timer.args);
    } catch (error) {
      reportError(error);
    }
  };

  const waiting = new Map();
  const begin = (label) => {
    const id = ++lastId;
    waiting.set(id, label);
    return () => void waiting.delete(id);
  };
  const track = (promise, label) => {
    const end = begin(label);
    apply(then, promise, [end, end]);
    return promise;
  };
  const describe = (method, address) => {
    const url = URL.parse(address, document.baseURI);
    const place = url?.origin === location.origin ? url.pathname + url.search : "elsewhere";
    return `${String(method).toUpperCase()} ${place}`;
  };
  let [made, sent] = [0, 0]; // requests made through a page's own fetch or XHR, and through ours
  wrap(window, "fetch", (call, _, [input, init]) => {
    sent++;
    return track(call(), describe(init?.method ?? input?.method ?? "GET", input?.url ?? input));
  });
  const readers = [
    [Response.prototype, ["json", "text", "blob", "arrayBuffer", "formData"]],
    [Blob.prototype, ["text", "arrayBuffer"]],
    [SubtleCrypto.prototype, ["digest"]],
    [ReadableStreamDefaultReader.prototype, ["read"]],
  ];
  for (const [owner, names] of readers) {
    for (const name of names) wrap(owner, name, (call) => track(call(), "reading"));
  }
  const untilLoadEnd = (call, target, label) => {
    call();
    if (target.readyState === 1) apply(listen, target, ["loadend", begin(label), { once: true }]);
  };
  for (const name of ["readAsDataURL", "readAsText", "readAsArrayBuffer", "readAsBinaryString"]) {
    wrap(FileReader.prototype, name, (call, reader) => untilLoadEnd(call, reader, "reading"));
  }
  const opened = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, request, [method, address]) => {
    opened.set(request, describe(method, address));
    return call();
  });
  wrap(XMLHttpRequest.prototype, "send", (call, request) => {
    sent++;
    untilLoadEnd(call, request, opened.get(request));
  });
  const network = () => {
    const { open, send } = window.XMLHttpRequest?.prototype ?? {};
    return [window.fetch, window.XMLHttpRequest, open, send];
  };
  const genuine = network();
  const counted = new Set(genuine);
  const countReplacements = () => {
    for (const [owner, name] of [[window, "fetch"], [window.XMLHttpRequest?.prototype, "send"]]) {
      if (typeof owner?.[name] !== "function" || counted.has(owner[name])) continue;
      wrap(owner, name, (call) => (made++, call()));
      counted.add(owner[name]);
    }
  };

  // Some events come only with a drawn frame, which is worth waiting for if the page listens.
  let wantsFrames = false;
  wrap(EventTarget.prototype, "addEventListener", (call, _, [type]) => {
    wantsFrames ||= type === "transitionend" || type === "animationend";
    return call();
  });
  for (const observer of [IntersectionObserver, ResizeObserver]) {
    wrap(observer.prototype, "observe", (call) => ((wantsFrames = true), call()));
  }

  addEventListener(channel, (event) => {
    const most = parse(event.detail);
    const before = now;
    countReplacements();
    if (most !== null) tick(most);
    const detail = stringify({
      passed: now - before,
      waiting: [...waiting.values()],
      replaced: network().some((part, index) => part !== genuine[index]),
      swallowed: made > sent,
      consoleCalls,
      wantsFrames,
    });
    apply(dispatch, window, [new CustomEvent(channel + ".reply", { detail })]);
  });
}
