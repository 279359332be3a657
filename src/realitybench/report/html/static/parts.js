// The items come in parts: inside this script when they are few, and else in files beside it.

const parts = new Map();
const loading = new Map();
const pageHasLoaded = new Promise((resolve) => addEventListener("load", () => setTimeout(resolve)));

function receive(name, data) {
  parts.set(name, data);
}

function loadPart(name) {
  if (parts.has(name)) return Promise.resolve(parts.get(name));
  if (!loading.has(name)) {
    const script = document.createElement("script");
    const loaded = new Promise((resolve, reject) => {
      script.onload = script.onerror = () => {
        script.remove();
        loading.delete(name);
        if (parts.has(name)) resolve(parts.get(name));
        else
          reject(new Error(`${FOLDER}/${name}.js is missing. Keep that folder beside this page.`));
      };
    });
    loading.set(name, loaded);
    script.src = `${FOLDER}/${name}.js`;
    document.head.append(script);
  }
  return loading.get(name);
}

// All that is on show is in the address, as #board?key=value, so that it can be sent to someone.

function readAddress() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return {
    view: new URLSearchParams(`view=${view}`).get("view"),
    query: new URLSearchParams(query),
  };
}

function address(view, query, changes = {}) {
  const changed = new URLSearchParams(query);
  for (const [key, value] of Object.entries(changes)) {
    if (value === "") changed.delete(key);
    else changed.set(key, value);
  }
  return `#${view}${changed.size ? "?" : ""}${changed}`;
}

function go(to, { remember = false } = {}) {
  history[remember ? "pushState" : "replaceState"](null, "", to);
  route();
}
