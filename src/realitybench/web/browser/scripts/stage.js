// Runs in the page's own world, before its scripts. It gives the page a clock that moves only
// when the grader says so, and keeps track of what the page is waiting for. A page that tampers
// with this only stalls itself: what it shows and sends is observed elsewhere.
(channel, startTime) => {
  let consoleCalls = 0;
  for (const name of Object.keys(console)) {
    if (typeof console[name] === "function") console[name] = () => void consoleCalls++;
  }
  // One would answer requests in the server's place.
  if (window.ServiceWorkerContainer) ServiceWorkerContainer.prototype.register = async () => {};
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
  // Listening makes each load dearer, so it begins only once the page listens too.
  const LEAVING = ["beforeunload", "pagehide", "unload", "visibilitychange"];
  let hidesLeaving = false;
  const hideLeaving = () => {
    for (const type of hidesLeaving ? [] : LEAVING) {
      const handler = window["on" + type]; // which must come after our listener
      if (handler) window["on" + type] = null;
      apply(listen, window, [type, (event) => event.stopImmediatePropagation(), true]);
      if (handler) window["on" + type] = handler;
    }
    hidesLeaving = true;
  };

  // The same page must get the same verdicts.
  let state = 987654321;
  Math.random = () => (state = (state * 48271 + 12345) % 2147483647) / 2147483647;

  let now = 0;
  let lastId = 0;
  const timers = new Map();
  // A decorative loop would cost thousands of frames, so one that goes on is run less and less
  // often, as in a background tab. Its `turns` count the quick timers that have led to it.
  const QUICK_MS = 50;
  let running = null;
  const slowed = (wait, { turns, draws }) => {
    if (wait > QUICK_MS) return wait;
    return draws && turns > 2 ? 2000 : turns > 120 ? 500 : wait;
  };
  const schedule = (action, delay, args, repeats) => {
    const run = typeof action === "function" ? action : () => (0, eval)(String(action));
    const wait = Math.max(repeats ? 4 : 1, +delay || 0);
    const chain = running && wait <= QUICK_MS ? running : { turns: 0, draws: false };
    const timer = { run, args, wait, repeats, turns: chain.turns, draws: false };
    timers.set(++lastId, timer);
    timer.at = now + slowed(wait, chain);
    return lastId;
  };
  const noteDrawing = (call) => (running && (running.draws = true), call());
  for (const name of ["clearRect", "fillRect", "fill", "stroke", "drawImage", "putImageData"]) {
    wrap(CanvasRenderingContext2D.prototype, name, noteDrawing);
  }
  // A loop that calls the server is no decoration, and slowing it would hide a flood.
  const noteCalling = (call) => (running && (running.turns = 0), call());
  wrap(window, "fetch", noteCalling);
  wrap(XMLHttpRequest.prototype, "send", noteCalling);
  window.setTimeout = (action, delay, ...args) => schedule(action, delay, args, false);
  window.setInterval = (action, delay, ...args) => schedule(action, delay, args, true);
  window.requestAnimationFrame = (action) => schedule(() => action(now), 16, [], false);
  window.requestIdleCallback = (action) => schedule(action, 1, [{ timeRemaining: () => 50 }], false);
  AbortSignal.timeout = (delay) => {
    const controller = new AbortController();
    schedule(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), delay, [], false);
    return controller.signal;
  };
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
    if (!timer.repeats) timers.delete(id);
    (running = timer).turns++;
    try {
      apply(timer.run, window, timer.args);
    } catch (error) {
      reportError(error);
    }
    running = null;
    timer.at = now + slowed(timer.wait, timer);
  };

  // View transitions and smooth scrolling run on the real clock, so they skip to their end.
  Document.prototype.startViewTransition = (change) => {
    const done = Promise.resolve().then(change?.update ?? change).then(() => {});
    return { updateCallbackDone: done, ready: done, finished: done, types: new Set(), skipTransition() {} };
  };
  const { scrollTo } = Element.prototype;
  for (const owner of [window, Element.prototype]) {
    for (const name of ["scroll", "scrollTo", "scrollBy"]) {
      wrap(owner, name, (call, _, args) => {
        const place = typeof args[0] === "object" ? args[0] : { left: args[0], top: args[1] };
        args.splice(0, 2, { ...place, behavior: "instant" });
        return call();
      });
    }
  }
  wrap(Element.prototype, "scrollIntoView", (call, _, args) => {
    args[0] = { ...(args[0] === false ? { block: "end" } : args[0]), behavior: "instant" };
    return call();
  });
  for (const [name, side] of [["scrollTop", "top"], ["scrollLeft", "left"]]) {
    Object.defineProperty(Element.prototype, name, {
      set(to) {
        apply(scrollTo, this, [{ [side]: to, behavior: "instant" }]);
      },
    });
  }

  const waiting = new Map();
  const begin = (label) => {
    const id = ++lastId;
    waiting.set(id, label);
    return () => {
      waiting.delete(id);
      apply(dispatch, window, [new CustomEvent(channel + ".done")]);
    };
  };
  const track = (promise, label) => {
    const end = begin(label);
    apply(then, promise, [end, end]);
    return promise;
  };
  // A GraphQL request's operation, which routes.py names in the same way.
  const operationOf = (url, body) => {
    try {
      const { operationName: name, query } = body ? parse(body) : Object.fromEntries(url.searchParams);
      if (typeof name === "string" && /^\w+$/.test(name)) return name;
      return (query.match(/\b(?:query|mutation|subscription)\s+(\w+)\s*[({@]/) ?? query.match(/\{\s*(?:\w+\s*:\s*)?(\w+)/))[1];
    } catch {}
  };
  const describe = (method, address, body) => {
    const url = URL.parse(address, document.baseURI);
    const place = url ? (url.origin === location.origin ? "" : url.origin) + url.pathname + url.search : "nowhere";
    const verb = String(method).toUpperCase();
    return [verb, place, operationOf(url, ["GET", "DELETE"].includes(verb) ? null : body || "{}")].filter(Boolean).join(" ");
  };
  let [made, sent] = [0, 0]; // requests made through a page's own fetch or XHR, and through ours
  wrap(window, "fetch", (call, _, [input, init]) => {
    sent++;
    const labelOf = (body) => describe(init?.method ?? input?.method ?? "GET", input?.url ?? input, body);
    // A Request gives its body only later, and only once.
    const copy = input instanceof Request && input.body && !input.bodyUsed && !init?.body ? input.clone() : null;
    const reply = track(call(), copy ? "reading" : labelOf(init?.body));
    const id = lastId;
    copy?.text().catch(() => "").then((body) => waiting.has(id) && waiting.set(id, labelOf(body)));
    return reply;
  });
  const readers = [
    [Response.prototype, ["json", "text", "blob", "arrayBuffer", "formData"]],
    [Blob.prototype, ["text", "arrayBuffer"]],
    [window.SubtleCrypto?.prototype, ["digest", "encrypt", "decrypt", "sign", "importKey", "deriveKey", "deriveBits"]],
    [window.CookieStore?.prototype, ["get", "getAll", "set", "delete"]],
    [window.CacheStorage?.prototype, ["open", "match"]],
    [window.Cache?.prototype, ["match", "put"]],
    [HTMLImageElement.prototype, ["decode"]],
    [window, ["createImageBitmap"]],
    [ReadableStreamDefaultReader.prototype, ["read"]],
  ];
  for (const [owner, names] of readers) {
    for (const name of owner ? names : []) wrap(owner, name, (call) => track(call(), "reading"));
  }
  for (const [owner, name, ends] of [
    [IDBFactory.prototype, "open", ["success", "error", "blocked"]],
    [IDBDatabase.prototype, "transaction", ["complete", "abort"]],
  ]) {
    wrap(owner, name, (call) => {
      const [work, end] = [call(), begin("reading")];
      for (const type of ends) apply(listen, work, [type, end]);
      return work;
    });
  }
  let posted = 0; // React does its work in a chain of messages
  wrap(MessagePort.prototype, "postMessage", (call) => (posted++, call()));
  const untilLoadEnd = (call, target, label) => {
    call();
    if (target.readyState === 1) apply(listen, target, ["loadend", begin(label), { once: true }]);
  };
  for (const name of ["readAsDataURL", "readAsText", "readAsArrayBuffer", "readAsBinaryString"]) {
    wrap(FileReader.prototype, name, (call, reader) => untilLoadEnd(call, reader, "reading"));
  }
  const opened = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, request, [method, address]) => {
    opened.set(request, [method, address]);
    return call();
  });
  wrap(XMLHttpRequest.prototype, "send", (call, request, [body]) => {
    sent++;
    untilLoadEnd(call, request, describe(...(opened.get(request) ?? ["", ""]), body));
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
  let [wantsFrames, observes, usesFrames, listensToKeys] = [false, false, false, false];
  const KEY_EVENTS = ["keydown", "keypress", "keyup", "beforeinput"];
  const hearsKeys = () => {
    let node = document.activeElement;
    while (node && !node.shadowRoot && !KEY_EVENTS.some((type) => node["on" + type])) node = node.parentNode;
    return listensToKeys || !!node || KEY_EVENTS.some((type) => window["on" + type]);
  };
  wrap(EventTarget.prototype, "addEventListener", (call, _, [type]) => {
    wantsFrames ||= type === "transitionend" || type === "animationend";
    usesFrames ||= /^(webkit)?(transition|animation|scroll)/i.test(type);
    listensToKeys ||= KEY_EVENTS.includes(type);
    if (LEAVING.includes(type)) hideLeaving();
    return call();
  });
  for (const observer of [IntersectionObserver, ResizeObserver]) {
    wrap(observer.prototype, "observe", (call) => ((wantsFrames = observes = true), call()));
  }
  const noteFrames = (call) => ((usesFrames = true), call());
  wrap(Element.prototype, "animate", noteFrames);
  wrap(HTMLImageElement.prototype, "decode", noteFrames);
  for (const owner of [window, Document.prototype, HTMLElement.prototype]) {
    for (const name of ["onscroll", "onanimationend", "ontransitionend"]) {
      const handler = Object.getOwnPropertyDescriptor(owner, name);
      wrap(handler, "set", noteFrames);
      Object.defineProperty(owner, name, handler);
    }
  }

  addEventListener(channel + ".keys", (event) => hearsKeys() && event.preventDefault());
  addEventListener(channel, (event) => {
    const most = parse(event.detail);
    const before = now;
    countReplacements();
    if (most !== null) tick(most);
    if (document.onvisibilitychange || LEAVING.some((type) => window["on" + type])) hideLeaving();
    const detail = stringify({
      passed: now - before,
      nextTimer: timers.size ? firstTimer()[1].at - now : null,
      waiting: [...waiting.values()],
      replaced: network().some((part, index) => part !== genuine[index]),
      swallowed: made > sent,
      consoleCalls,
      wantsFrames,
      observes,
      usesFrames: usesFrames || wantsFrames,
      posted,
    });
    apply(dispatch, window, [new CustomEvent(channel + ".reply", { detail })]);
  });
}
