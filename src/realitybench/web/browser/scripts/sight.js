// What a user can read on the page. This and the files after it run in an isolated world, where
// nothing that the page has patched exists.

const MIN_OPACITY = 0.25;
const MIN_FONT_PX = 6;
const MIN_CONTRAST = 1.5;
// Under these, text can be made out but is hard to read.
const [CLEAR_FONT_PX, CLEAR_CONTRAST] = [9, 2];
const OVERFLOW_SLACK_PX = 2;

const styles = new WeakMap(); // each stays up to date
const ownStyle = (element) => styles.get(element) ?? styles.set(element, getComputedStyle(element)).get(element);
const style = (element, pseudo) => (pseudo ? getComputedStyle(element, pseudo) : ownStyle(element));
const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;

// Keeps a function's results until the page's code can go on: when ours yields, or moves the clock.
const memories = new Set();
function forget() {
  for (const known of memories) known.clear();
  memories.clear();
}
function remembered(compute) {
  const known = new Map();
  return (key) => {
    if (known.has(key)) return known.get(key);
    const result = compute(key);
    if (!memories.size) queueMicrotask(forget);
    memories.add(known.set(key, result));
    return result;
  };
}

const ancestry = remembered((node) => (node ? [node, ...ancestry(parentOf(node))] : []));
const lineage = (node) => ancestry(node).values();
const within = (node, ancestor) => ancestry(node).includes(ancestor);

// Each reading of a computed style is a call into the browser, and text shares its ancestors.
const displayOf = remembered((element) => style(element).display);
const clippingOf = remembered((element) => {
  const { clip, clipPath, position, transform, overflow } = style(element);
  return { clip, clipPath, position, transform, overflow, isOnTop: element.matches(":modal, :popover-open") };
});

function childrenOf(node) {
  if (node.shadowRoot) return node.shadowRoot.childNodes;
  const assigned = node.assignedNodes?.({ flatten: true });
  return assigned?.length ? assigned : node.childNodes;
}

// The rendered nodes in reading order, through open shadow roots.
const nodesIn = remembered((root = document.documentElement) => (root ? collect(root, []) : []));
function collect(root, found) {
  for (const node of childrenOf(root)) {
    if (node instanceof Text) found.push(node);
    else if (node instanceof Element) {
      found.push(node);
      if (displayOf(node) !== "none" && !node.matches("select, textarea")) collect(node, found);
    }
  }
  return found;
}
const elementsIn = (root) => nodesIn(root).filter((node) => node instanceof Element);

let pixel;
const colours = new Map();
function rgba(css) {
  const stated = /^rgba?\((\d+), (\d+), (\d+)(?:, ([\d.]+))?\)$/.exec(css);
  if (stated) return [+stated[1], +stated[2], +stated[3], +(stated[4] ?? 1)];
  if (!colours.has(css)) {
    pixel ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    pixel.clearRect(0, 0, 1, 1);
    pixel.fillStyle = css;
    pixel.fillRect(0, 0, 1, 1);
    const [r, g, b, a] = pixel.getImageData(0, 0, 1, 1).data;
    colours.set(css, [r, g, b, a / 255]);
  }
  return colours.get(css);
}
const over = (top, below, alpha = top[3]) => [0, 1, 2].map((i) => top[i] * alpha + below[i] * (1 - alpha));
function luminance(colour) {
  const [r, g, b] = colour.map((c) => (c <= 10 ? c / 3294 : ((c / 255 + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
}
const contrast = (a, b) => Math.max(luminance(a) / luminance(b), luminance(b) / luminance(a));

// The colours that may lie behind an element's text, or null for a picture.
const backgrounds = remembered((element) => {
  if (!element) return [style(document.documentElement).colorScheme === "dark" ? [18, 18, 18] : [255, 255, 255]];
  const { backgroundColor, backgroundImage } = style(element);
  if (backgroundImage.includes("url(")) return null;
  const fill = rgba(backgroundColor);
  const behind = fill[3] === 1 ? [fill] : backgrounds(parentOf(element))?.map((colour) => over(fill, colour));
  const stops = backgroundImage.match(/(rgba?|ok\w+|lab|lch|color)\([^()]*\)/g);
  return behind && stops ? stops.map((stop) => over(rgba(stop), behind[0])) : (behind ?? null);
});

const opacityOf = remembered((element) => {
  if (!element) return 1;
  const { opacity, filter } = style(element);
  return opacityOf(parentOf(element)) * opacity * (filter.match(/opacity\(([\d.]+)\)/)?.[1] ?? 1);
});

// Whether enough of a box is left after clipping, in a place that scrolling can reach.
function onPage(box, element) {
  let { left, top, right, bottom } = box;
  const cut = (r, across, down) => {
    if (across) [left, right] = [Math.max(left, r.left), Math.min(right, r.right)];
    if (down) [top, bottom] = [Math.max(top, r.top), Math.min(bottom, r.bottom)];
  };
  let escaping = null; // a positioned box is clipped only from its containing block up
  for (const e of ancestry(element)) {
    const s = clippingOf(e);
    if (/^rect\([01]px, [01]px, [01]px/.test(s.clip) && /absolute|fixed/.test(s.position)) return false;
    if (/^(inset\((50|100)%|circle\(0)/.test(s.clipPath)) return false;
    const contains = s.transform !== "none" || (escaping === "absolute" && s.position !== "static");
    if (escaping && !contains) continue;
    if (s.overflow !== "visible" && !e.matches("html, body") && !/^(inline|contents)$/.test(displayOf(e))) {
      const [r, { overflowX, overflowY }] = [e.getBoundingClientRect(), style(e)];
      if (/auto|scroll/.test(overflowX)) [left, right] = [left + e.scrollLeft, right + e.scrollLeft];
      if (right <= r.left) return false;
      if (/auto|scroll/.test(overflowX)) [left, right] = [r.left, Math.min(r.right, r.left + right - left)];
      if (/auto|scroll/.test(overflowY)) [top, bottom] = [r.top, Math.min(r.bottom, r.top + bottom - top)];
      cut(r, overflowX !== "visible", overflowY !== "visible");
    }
    escaping = /absolute|fixed/.test(s.position) ? s.position : null;
    if (s.isOnTop) break;
  }
  if (left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight) return right - left >= 2 && bottom - top >= 3;
  const page = document.scrollingElement ?? document.documentElement;
  const [x, y] = escaping === "fixed" ? [0, 0] : [-scrollX, -scrollY];
  const [width, height] = escaping === "fixed" ? [0, 0] : [page.scrollWidth, page.scrollHeight];
  // Nobody scrolls several screens to the right for a message.
  const reach = Math.min(Math.max(width, innerWidth), 3 * innerWidth);
  cut({ left: x, top: y, right: x + reach, bottom: y + Math.max(height, innerHeight) }, true, true);
  return right - left >= 2 && bottom - top >= 3;
}

const boxed = (element) => ancestry(element).find((e) => displayOf(e) !== "contents");
const rendered = remembered((element) => boxed(element).checkVisibility() && style(element).visibility === "visible");

// `faint` lets in what has no opacity, such as a button that shows on hover.
function isShown(element, faint = false) {
  return (
    rendered(element) &&
    (faint || opacityOf(element) >= MIN_OPACITY) &&
    onPage(element.getBoundingClientRect(), element)
  );
}

// What lies over an element at the middle of a box, and what lies under it but is no ancestor.
function layersAt(box, element) {
  const stack = element.getRootNode().elementsFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  const place = stack.indexOf(element); // absent if it is scrolled away or lets clicks through
  return {
    above: stack.slice(0, Math.max(place, 0)).filter((e) => !within(e, element)),
    below: stack.slice(place + 1).filter((e) => !within(element, e) && !within(e, element)),
  };
}

function hides(cover) {
  // Bars and toasts do not count: one scrolls past them or waits.
  const bar = lineage(cover).find((e) => /fixed|sticky/.test(style(e).position));
  if (bar && bar.offsetWidth * bar.offsetHeight < 0.6 * innerWidth * innerHeight) return false;
  return rgba(style(cover).backgroundColor)[3] * opacityOf(cover) >= 0.95;
}

const fillsItsText = remembered((element) => !!element && (style(element).backgroundClip === "text" || fillsItsText(parentOf(element))));

// The contrast of an element's text with what lies behind it, or 0 if it is hidden.
function contrastOf(box, element, ink = style(element)) {
  const opacity = opacityOf(element);
  if (!rendered(element) || opacity < MIN_OPACITY || parseFloat(ink.fontSize) < MIN_FONT_PX) return 0;
  if (box.height < MIN_FONT_PX - 1 || !onPage(box, element)) return 0;
  const { above, below } = layersAt(box, element);
  if (above.some(hides)) return 0;
  if (fillsItsText(element)) return Infinity;
  const colour = rgba(element instanceof SVGElement ? ink.fill : ink.webkitTextFillColor);
  const against = (e) => {
    const behind = e.matches("img, svg, canvas, video") ? null : backgrounds(e);
    if (!behind) return colour[3] >= MIN_OPACITY ? Infinity : 0;
    return Math.max(...behind.map((b) => contrast(over(colour, b, colour[3] * opacity), b)));
  };
  const own = against(element);
  if (own >= CLEAR_CONTRAST) return own;
  const isPaint = (e) => e.matches("img, canvas, video") || style(e).backgroundImage !== "none" || rgba(style(e).backgroundColor)[3] > 0;
  return Math.max(own, ...below.filter(isPaint).slice(0, 1).map(against));
}
const isClear = (ratio, ink) => ratio >= CLEAR_CONTRAST && parseFloat(ink.fontSize) >= CLEAR_FONT_PX;

// Words in the window that are too pale or too small. What is disabled or dimmed may be so.
function faintTexts() {
  return nodesIn().flatMap((node) => {
    if (!/\p{L}{3}/u.test(node.data ?? "")) return [];
    const [box, element] = [textBox(node), parentOf(node)];
    const isAside = (e) => e.ariaHidden === "true" || e.inert || !isEnabled(e.control ?? e);
    if (box.top < 0 || box.bottom > innerHeight || opacityOf(element) < 1) return [];
    const ratio = contrastOf(box, element);
    if (ratio < 1.1 || isClear(ratio, style(element)) || lineage(element).some(isAside)) return [];
    const how = ratio < CLEAR_CONTRAST ? `has a contrast of ${ratio.toFixed(1)}:1` : `is ${style(element).fontSize} high`;
    return [`${JSON.stringify(tidy(node.data).slice(0, 40))} ${how}`];
  });
}

// An element as its author would look for it.
function tagOf(element) {
  const shown = ["id", "class", "type", "name", "role"].filter((name) => element.getAttribute(name));
  return `<${[element.localName, ...shown.map((name) => `${name}="${element.getAttribute(name).slice(0, 40)}"`)].join(" ")}>`;
}

const range = new Range(); // one, since the browser updates every range at each change of the page
function textBox(node) {
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

function isAlarming(element) {
  const { color, backgroundColor } = style(element);
  return [color, backgroundColor].map(rgba).some(([r, g, b, a]) => a > 0.5 && r > 1.5 * g && r > 1.3 * b && r > 120);
}

// What the user has typed, and where. Any other text in a field is the page's.
const typing = new Set();
addEventListener("input", (event) => typing.add(event.composedPath()[0]).add(event.composedPath()[0].value), true);
const TEXT_FIELDS = "textarea, input:is(:not([type]), [type=text], [type=number], [type=search], [type=email], [type=tel], [type=url])";

// Whether a block's first words go on from the last one's without a gap, as in a name of two colours.
function runsOn(last, box, text, block) {
  const touches = last?.box && Math.abs(box.left - last.box.right) < 1 && box.top < last.box.bottom - 2 && last.box.top < box.bottom - 2;
  const isApart = (e) => e.matches("td, th, button, a, label, input, textarea");
  return touches && !isApart(block) && !isApart(last.element) && !(/\p{Ll}$/u.test(last.text) && /^[\p{Lu}\d]/u.test(text));
}

// The legible text under a root, a block at a time. `look` tells blocks that are styled alike.
function readTexts(root, withFields = false) {
  const blocks = new Map();
  let last = null;
  const add = (element, text, { key, box, clear } = {}) => {
    const block = key ?? ancestry(element).find((e) => !/^(inline|contents)$/.test(displayOf(e)));
    const goesOn = box && !key && !blocks.has(block) && runsOn(last, box, text, block);
    if (!goesOn && !blocks.has(block)) blocks.set(block, { element, text: "", clear: false });
    const read = goesOn ? last : blocks.get(block);
    const isApart = box && read.box && box.left - read.box.right > 2; // a margin reads as a space
    Object.assign(read, { text: read.text + (isApart ? " " : "") + text, box, clear: read.clear || !!clear });
    if (box) last = read;
  };
  const addIfLegible = (element, text, box, ink, key) => {
    const ratio = contrastOf(box, element, ink);
    if (ratio >= MIN_CONTRAST) add(element, text, { key, box, clear: isClear(ratio, ink) });
  };
  for (const node of nodesIn(root)) {
    if (node instanceof Text) {
      const parent = parentOf(node);
      if (!node.data.trim()) blocks.size && add(parent, " ");
      else addIfLegible(parent, node.data, textBox(node), style(parent));
    } else if (node.matches("br")) add(parentOf(node), " ");
    else if (node.matches("select")) {
      const options = isShown(node) ? (node.disabled ? node.selectedOptions : node.options) : [];
      for (const option of options) add(option, option.label, { key: option, clear: true });
    } else if (node.matches(TEXT_FIELDS)) {
      const isThePages = (withFields || node.readOnly) && node.value && !typing.has(node) && !typing.has(node.value);
      if (isThePages) addIfLegible(node, node.value, node.getBoundingClientRect(), style(node), node);
    } else if (displayOf(node) !== "none" && !node.matches("input")) {
      for (const ink of [style(node, "::before"), style(node, "::after")]) {
        const words = ink.content.match(/^"(.*\p{L}{2}.*)"$/u)?.[1];
        const isDrawn = words && ink.display !== "none" && ink.opacity >= MIN_OPACITY;
        if (isDrawn) addIfLegible(node, ` ${words} `, node.getBoundingClientRect(), ink);
      }
    }
  }
  const texts = [];
  for (const [block, { element, text, clear }] of blocks) {
    if (!tidy(text)) continue;
    const { color, fontSize } = style(block);
    const read = {
      look: [block.localName, block.getAttribute("class"), parentOf(block)?.getAttribute("class"), color, fontSize].join(),
      on_control: !!block.closest("button, a[href], [role=button]"),
      alarming: isAlarming(element),
      is_alert: !!block.closest("[role=alert], [role=alertdialog], [aria-live=assertive]"),
      language: block.closest("[lang]")?.lang ?? document.documentElement.lang,
      in_field: block.matches(TEXT_FIELDS) && !block.readOnly,
      clear,
      block,
      element,
    };
    const lines = block.matches("textarea") ? text.split("\n").filter(tidy) : [text];
    for (const line of lines) texts.push({ ...read, words: tidy(line).normalize().slice(0, 4000) });
  }
  return texts;
}

// How far the page reaches past the window, or past the box that scrolls it up and down, and with what.
function sidewaysOverflow(inBoxes) {
  const { scrollWidth, clientWidth } = document.documentElement;
  const nodes = nodesIn();
  let worst = { px: OVERFLOW_SLACK_PX };
  const note = (px, element) => px > worst.px && (worst = { px: Math.round(px), element: tagOf(element) });
  if (scrollWidth > clientWidth) {
    const reach = (node) => (node.matches ? node.getBoundingClientRect() : textBox(node)).right + scrollX;
    const widest = nodes.find((node) => Math.abs(reach(node) - scrollWidth) < 1) ?? nodes.find((node) => reach(node) > clientWidth);
    note(scrollWidth - clientWidth, widest?.matches ? widest : widest ? parentOf(widest) : document.documentElement);
  }
  for (const node of nodes) {
    const isText = node.nodeType === Node.TEXT_NODE;
    const element = isText ? parentOf(node) : node;
    if (isText ? !node.data.trim() : !node.matches("input, select, textarea, button")) continue;
    if (!rendered(element) || opacityOf(element) < MIN_OPACITY) continue;
    if (inBoxes && node.readOnly && node.matches("textarea")) note(node.scrollWidth - node.clientWidth, node);
    const box = isText ? textBox(node) : node.getBoundingClientRect();
    const frame = lineage(parentOf(node)).find(
      (e) => !e.matches("html, body") && (/auto|scroll/.test(style(e).overflowX) || style(e).textOverflow === "ellipsis"),
    );
    const { left, right } = frame ? frame.getBoundingClientRect() : box;
    const pastBox = frame && inBoxes && isText ? box.right - right : 0;
    // What lies wholly outside is put away, like a drawer. What straddles the edge is cut off.
    const pastWindow = right > 0 && left < clientWidth ? Math.max(-left - scrollX, right - clientWidth) : 0;
    if (Math.max(pastBox, pastWindow) > worst.px && (pastBox > pastWindow ? isShown(element) : onPage(box, element))) {
      note(Math.max(pastBox, pastWindow), element);
    }
  }
  return worst.element ? worst : null;
}

// Without this setting a phone lays the page out 980 px wide, and shrinks it.
function adaptsToPhone() {
  const setting = [...document.querySelectorAll("meta[name=viewport i]")].at(-1)?.content ?? "";
  const width = setting.match(/(?<![\w-])width\s*=\s*([\w-]+)/i)?.[1];
  return width ? /device-width/i.test(width) || width <= 430 : /initial-scale\s*=\s*1/i.test(setting);
}

// A picture, or something that stands in for one.
function hasPicture() {
  const isPicture = (e) => {
    const { width, height } = e.getBoundingClientRect();
    if (e.matches("img")) return true; // whether it has loaded is another check
    if (e.matches("body") || !isShown(e)) return false;
    if (!e.childElementCount && /image|photo|picture/i.test(e.textContent)) return true;
    if (Math.min(width, height) < 48) return false;
    const isDrawn = style(e).backgroundImage !== "none" || parseFloat(style(e).fontSize) >= 48;
    const isNamed = /image|img|photo|picture|fallback|placeholder|media|gallery|visual/i.test(tagOf(e));
    return isDrawn || isNamed || e.matches("svg, canvas, video, picture, figure, object");
  };
  return elementsIn().some(isPicture);
}

const isSpinning = () =>
  elementsIn().some((e) => (e.matches("progress, [role=progressbar], [aria-busy=true]") || e.getAnimations({ subtree: !e.childElementCount }).some((a) => a.effect.getTiming().iterations === Infinity)) && isShown(e));

function hasFilledTable() {
  const isFilled = (row) => row.matches("tr, [role=row]") && isShown(row) && [...row.children].filter((cell) => !cell.matches("th, [role=columnheader]") && /[\p{L}\d]/u.test(cell.innerText)).length > 1;
  return elementsIn().filter(isFilled).length > 1;
}

// Whether the end of the block with these words can be read without scrolling its box.
function isInView(words) {
  return readTexts().some(({ words: text, block }) => {
    if (!text.includes(words)) return false;
    if (block.matches("textarea")) { // its lines have no boxes, so their place is estimated
      const y = (block.scrollHeight * (block.value.lastIndexOf(words) + words.length)) / block.value.length;
      return y >= block.scrollTop && y <= block.scrollTop + block.clientHeight + 2 * parseFloat(style(block).fontSize);
    }
    const { bottom } = textBox(block);
    const frame = lineage(block).find((e) => /auto|scroll/.test(style(e).overflowY) && !e.matches("html, body"));
    const r = frame?.getBoundingClientRect() ?? { top: 0, bottom: innerHeight };
    return bottom > r.top && textBox(block).top < r.bottom;
  });
}

function brokenPictures() {
  const isBroken = (e) => e.matches("img") && e.currentSrc && !e.naturalWidth && isShown(e);
  return elementsIn().filter(isBroken).map((image) => image.currentSrc.slice(0, 200));
}
