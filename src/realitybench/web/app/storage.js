// Reads and writes what one origin stores, in the form of Playwright's storage state.
(() => {
  const done = (request) =>
    new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: () => reject(request.error) }));
  const bytesOf = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const base64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const pairs = (items) => items.flatMap((item, index) => (index % 2 ? [] : [[item, items[index + 1]]]));
  const ARRAYS = {
    i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array,
    ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
  };

  // What JSON cannot hold is tagged. A collection that is met again is given by its number.
  function encode(value, met = []) {
    if (value === undefined || value === null || (typeof value === "number" && !isFinite(value))) return { v: String(value) };
    if (typeof value === "bigint") return { bi: String(value) };
    if (typeof value !== "object") return value;
    if (value instanceof Date) return { d: value.toJSON() };
    if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
    if (value instanceof ArrayBuffer) return { ab: { b: base64(new Uint8Array(value)) } };
    const k = Object.keys(ARRAYS).find((key) => value instanceof ARRAYS[key]);
    if (k) return { ta: { k, b: base64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) } };
    if (met.includes(value)) return { ref: met.indexOf(value) + 1 };
    met.push(value);
    const tag = Array.isArray(value) ? "a" : value instanceof Set ? "s" : value instanceof Map ? "m" : "o";
    const items = "as".includes(tag) ? [...value] : [...(tag === "m" ? value : Object.entries(value))].flat();
    return [tag, ...items.map((item) => encode(item, met))];
  }

  function decode(value, met = []) {
    if (typeof value !== "object" || value === null) return value;
    // Older versions of Playwright write the last two.
    const [tag, ...items] = Array.isArray(value) ? value : value.a ? ["a", ...value.a] : value.o ? ["o", ...value.o.flatMap(({ k, v }) => [k, v])] : [];
    if (tag) {
      const made = { a: [], s: new Set(), m: new Map(), o: {} }[tag];
      met.push(made);
      const inner = items.map((item) => decode(item, met));
      if ("as".includes(tag)) for (const item of inner) tag === "a" ? made.push(item) : made.add(item);
      else for (const [key, item] of pairs(inner)) tag === "m" ? made.set(key, item) : (made[key] = item);
      return made;
    }
    if ("ref" in value) return met[value.ref - 1];
    if ("v" in value) return value.v === "undefined" ? undefined : value.v === "null" ? null : Number(value.v);
    if ("bi" in value) return BigInt(value.bi);
    if ("d" in value) return new Date(value.d);
    if ("r" in value) return new RegExp(value.r.p, value.r.f);
    if ("e" in value) return Object.assign(new Error(value.e.m), { name: value.e.n });
    if ("ab" in value) return bytesOf(value.ab.b).buffer;
    if ("ta" in value) return new ARRAYS[value.ta.k](bytesOf(value.ta.b).buffer);
    throw new Error("a record of IndexedDB is in a form that is not known");
  }

  async function readStore(database, name) {
    const store = database.transaction(name).objectStore(name);
    const { keyPath, autoIncrement } = store;
    const indexes = [...store.indexNames].map((index) => store.index(index)).map(({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }));
    const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
    const records = values.map((value, index) => ({ valueEncoded: encode(value), ...(keyPath === null && { keyEncoded: encode(keys[index]) }) }));
    return { name, keyPath, autoIncrement, indexes, records };
  }

  async function readDatabase({ name, version }) {
    const database = await done(indexedDB.open(name));
    return { name, version, stores: await Promise.all([...database.objectStoreNames].map((store) => readStore(database, store))) };
  }

  async function writeDatabase({ name, version, stores }) {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const { name, keyPath, keyPathArray, autoIncrement, indexes, records } of stores) {
        const store = opening.result.createObjectStore(name, { keyPath: keyPathArray ?? keyPath, autoIncrement });
        for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath, index);
        for (const { value, valueEncoded, key, keyEncoded } of records) {
          store.add(valueEncoded === undefined ? value : decode(valueEncoded), key ?? decode(keyEncoded));
        }
      }
    };
    (await done(opening)).close();
  }

  return {
    read: async () => ({
      origin,
      localStorage: Object.entries(localStorage).map(([name, value]) => ({ name, value })),
      indexedDB: await Promise.all((await indexedDB.databases()).map(readDatabase)),
    }),
    async write(stored) {
      for (const { name, value } of stored.localStorage ?? []) localStorage.setItem(name, value);
      await Promise.all((stored.indexedDB ?? []).map(writeDatabase));
    },
  };
})()
