// For a screenshot. An animation hides an element and changes nothing that the page watches.
if (window === top) {
  let hidden = [];
  const everything = (root) => [...root.querySelectorAll("*")].flatMap((e) => [e, ...(e.shadowRoot ? everything(e.shadowRoot) : [])]);
  const ownText = (element) => {
    if (element.matches("input, textarea")) return element.type === "password" ? "" : element.value;
    if (element.matches("select")) return element.selectedOptions[0]?.label ?? "";
    const nodes = [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])];
    return nodes.map((node) => (node.nodeType === Node.TEXT_NODE ? node.data : "")).join("");
  };
  agent.hide = (secrets) => {
    for (const animation of hidden) animation.cancel();
    const holdsOne = (text) => secrets.some((secret) => text.includes(secret.toLowerCase()));
    hidden = (secrets.length ? everything(document) : [])
      .filter((element) => holdsOne(ownText(element).toLowerCase()))
      .map((element) => element.animate({ clipPath: ["inset(50%)", "inset(50%)"] }, 1e9));
  };
}
