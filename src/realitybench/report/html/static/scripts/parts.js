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

// From file://, a browser opens a linked file where it should save it. This makes it from its parts.
async function saveFromParts(event) {
  if (location.protocol !== "file:") return;
  event.preventDefault();
  const { download, dataset } = event.target;
  const unpack = async (name) => {
    const [packed] = await loadPart(name);
    const bytes = new Blob([Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0))]);
    return new Response(bytes.stream().pipeThrough(new DecompressionStream("deflate"))).blob();
  };
  try {
    const pieces = await Promise.all(dataset.parts.split(" ").map(unpack));
    el("a", { download, href: URL.createObjectURL(new Blob(pieces)) }).click();
  } catch (error) {
    sayGone([error.message]);
  }
}
