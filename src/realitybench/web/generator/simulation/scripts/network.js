// Runs in the page's own world. It hands every request under /api/ to the grader, and builds the
// reply from the packets that come back. So replies take the page's time and not the machine's,
// and concurrent requests always reach the server in the same order.
(channel, setStage, load, online, storage) => {
  // The stage waits for every body that is being read, and ours may never end.
  const READERS = ["json", "text", "blob", "arrayBuffer", "bytes", "formData"];
  const readers = READERS.map((name) => [name, Response.prototype[name]]);
  const { read } = ReadableStreamDefaultReader.prototype;
  setStage();
  if (!load) return;
  ReadableStreamDefaultReader.prototype.read = read;

  const { parse, stringify } = JSON;
  const { setTimeout, clearTimeout, fetch: realFetch, CustomEvent } = window;
  const dispatch = EventTarget.prototype.dispatchEvent.bind(window);
  if (load === 1) Object.assign(localStorage, storage);
  Object.defineProperty(Navigator.prototype, "onLine", { get: () => online });

  // Or a second tab would draw the same "random" keys as the first.
  let state = 987654321 + 7919 * load;
  Math.random = () => (state = (state * 48271 + 12345) % 2147483647) / 2147483647;
  crypto.getRandomValues = (array) => {
    const all = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    all.set(all.map(() => 256 * Math.random()));
    return array;
  };

  let [working, activity, shared, locking] = [0, 0, 0, 0];
  const awaited = (promise) => {
    const done = () => (working--, activity++);
    working++;
    promise.then(done, done);
    return promise;
  };
  const endless = new WeakSet();
  for (const [name, real] of readers) {
    Response.prototype[name] = function () {
      return endless.has(this) ? real.call(this) : awaited(real.call(this));
    };
  }
  const { clone } = Response.prototype;
  Response.prototype.clone = function () {
    const copy = clone.call(this);
    if (endless.has(this)) endless.add(copy);
    return copy;
  };

  // What another tab may notice.
  for (const [owner, name] of [
    [Storage.prototype, "setItem"],
    [Storage.prototype, "removeItem"],
    [BroadcastChannel.prototype, "postMessage"],
  ]) {
    owner[name] = new Proxy(owner[name], { apply: (...call) => (shared++, Reflect.apply(...call)) });
  }
  const { request: requestLock } = LockManager.prototype;
  LockManager.prototype.request = function (...args) {
    const work = args.pop();
    let isWaiting = true;
    const begin = () => void (isWaiting && ((isWaiting = false), locking--));
    const end = () => (begin(), shared++);
    locking++;
    shared++;
    return requestLock.call(this, ...args, (lock) => (begin(), work(lock))).finally(end);
  };

  const [sent, aborted, open] = [[], [], new Map()];
  let lastNumber = 0;
  const failure = () => new TypeError("Failed to fetch");
  const bytes = (text) => new TextEncoder().encode(text);

  const send = async (input, init) => {
    const request = new Request(input, init);
    const { origin, pathname, search } = new URL(request.url);
    if (origin !== location.origin || !pathname.startsWith("/api/")) return realFetch(request);
    const { method, signal } = request;
    const text = typeof init?.body === "string" ? init.body : request.body ? await awaited(request.text()) : "";
    signal.throwIfAborted();
    const number = ++lastNumber;
    sent.push({ number, method, target: pathname + search, headers: Object.fromEntries(request.headers), text });
    return new Promise((resolve, reject) => {
      let body = null; // of a reply that has begun and not ended
      const stop = (cause) => (body ? body.error(cause) : reject(cause));
      const giveUp = () => open.delete(number) && aborted.push(number);
      // A request's signal follows the page's own only for as long as the request is kept.
      signal.addEventListener("abort", () => giveUp() && stop(request.signal.reason));
      open.set(number, ({ head, text, ends }) => {
        if (ends) open.delete(number);
        if (ends === "failed") return stop(failure());
        if (head) {
          const stream = ends ? null : new ReadableStream({ start: (it) => void (body = it), cancel: giveUp });
          const response = new Response(stream ?? (text || null), head);
          if (stream) endless.add(response);
          resolve(Object.defineProperty(response, "url", { value: request.url }));
        }
        if (body && text) body.enqueue(bytes(text));
        if (body && ends) body.close();
        return request;
      });
    });
  };
  window.fetch = (input, init) => send(input, init);

  const tell = (target, event) => {
    target["on" + event.type]?.(event);
    target.dispatchEvent(event);
  };
  const withStates = (kind, names) => {
    for (const [value, name] of names.entries()) kind[name] = kind.prototype[name] = value;
    return kind;
  };

  class XMLHttpRequest extends EventTarget {
    readyState = 0;
    status = 0;
    statusText = "";
    response = "";
    responseText = "";
    responseType = "";
    responseURL = "";
    timeout = 0;
    withCredentials = false;
    upload = new EventTarget();
    onloadend = null;
    #request = null;
    #headers = new Headers();
    #controller = null;
    #move(state) {
      this.readyState = state;
      tell(this, new Event("readystatechange"));
    }
    #end(type) {
      if (!this.#controller) return;
      this.#controller.abort();
      this.#controller = null;
      if (type !== "load") [this.status, this.response, this.responseText] = [0, "", ""];
      this.#move(4);
      for (const each of [type, "loadend"]) tell(this, new ProgressEvent(each));
    }
    open(method, url) {
      this.#controller?.abort();
      [this.#controller, this.#request] = [null, { method, url, headers: new Headers() }];
      this.#move(1);
    }
    setRequestHeader(name, value) {
      this.#request.headers.append(name, value);
    }
    getResponseHeader(name) {
      return this.#headers.get(name);
    }
    getAllResponseHeaders() {
      return [...this.#headers].map(([name, value]) => `${name}: ${value}\r\n`).join("");
    }
    overrideMimeType() {}
    abort() {
      this.#end("abort");
    }
    send(body) {
      const { method, url, headers } = this.#request;
      const controller = (this.#controller = new AbortController());
      const end = (type) => this.#controller === controller && this.#end(type);
      if (this.timeout) setTimeout(() => end("timeout"), this.timeout);
      const receive = async () => {
        const options = { method, headers, signal: controller.signal };
        const reply = await send(url, /^(GET|HEAD)$/i.test(method) ? options : { ...options, body });
        [this.status, this.responseURL, this.#headers] = [reply.status, reply.url, reply.headers];
        this.#move(2);
        const decoder = new TextDecoder();
        for await (const part of endless.has(reply) ? reply.body : [await reply.arrayBuffer()]) {
          this.response = this.responseText += decoder.decode(part, { stream: true });
          this.#move(3);
          tell(this, new ProgressEvent("progress"));
        }
        try {
          if (this.responseType === "json") this.response = parse(this.responseText);
        } catch {
          this.response = null;
        }
      };
      receive().then(() => end("load"), () => end("error"));
      tell(this, new ProgressEvent("loadstart"));
    }
  }
  window.XMLHttpRequest = withStates(XMLHttpRequest, ["UNSENT", "OPENED", "HEADERS_RECEIVED", "LOADING", "DONE"]);

  // As in a browser, it connects again after a dropped connection, but not after an error status.
  class EventSource extends EventTarget {
    readyState = 0;
    withCredentials = false;
    #lastEventId = "";
    #controller = new AbortController();
    #timer;
    constructor(url) {
      super();
      this.url = new URL(url, document.baseURI).href;
      this.#connect();
    }
    close() {
      this.readyState = 2;
      clearTimeout(this.#timer);
      this.#controller.abort();
    }
    #tell(event) {
      try {
        tell(this, event);
      } catch (error) {
        reportError(error);
      }
    }
    async #connect() {
      const headers = this.#lastEventId ? { "Last-Event-ID": this.#lastEventId } : {};
      try {
        const reply = await send(this.url, { headers, signal: this.#controller.signal });
        if (reply.headers.get("content-type") !== "text/event-stream") {
          this.close();
          return this.#tell(new Event("error"));
        }
        this.readyState = 1;
        this.#tell(new Event("open"));
        for await (const part of reply.body) {
          for (const block of new TextDecoder().decode(part).split("\n\n").filter(Boolean)) {
            const { id, event, data } = Object.fromEntries(block.split("\n").map((line) => line.match(/(\w+): (.*)/).slice(1)));
            const lastEventId = (this.#lastEventId = id ?? this.#lastEventId);
            if (this.readyState === 1) this.#tell(new MessageEvent(event ?? "message", { data, lastEventId, origin }));
          }
        }
      } catch {}
      if (this.readyState === 2) return;
      this.readyState = 0;
      this.#timer = setTimeout(() => this.#connect(), 3000);
      this.#tell(new Event("error"));
    }
  }
  window.EventSource = withStates(EventSource, ["CONNECTING", "OPEN", "CLOSED"]);

  addEventListener(channel + ".network", (event) => {
    const packet = parse(event.detail);
    if (packet && "online" in packet) dispatch(new Event((online = packet.online) ? "online" : "offline"));
    else if (packet?.load === load) open.get(packet.number)?.(packet);
    const detail = stringify({ sent: sent.splice(0), aborted: aborted.splice(0), working, activity, shared, locking });
    dispatch(new CustomEvent(channel + ".network.reply", { detail }));
  });
}
