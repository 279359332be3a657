// Finds controls as a person does: by what they are, what they are called and what stands by them.

const FIELDS = `textarea, select, [contenteditable]:not([contenteditable=false]),
  input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image], [type=radio], [type=checkbox], [type=file])`;
const BUTTONS = `button, a[href], summary, [role=button], [role=link], [role=menuitem], [role=tab],
  input:is([type=submit], [type=button], [type=reset], [type=image])`;
const OPTIONS = "input[type=radio], [role=radio], [role=option], [role=menuitemradio]";
const TOGGLES = "input[type=checkbox], [role=switch], [role=checkbox], [aria-pressed]";
const OPENERS = "[role=combobox]:not(select), [aria-haspopup]:not([aria-haspopup=false])";
const CONTROLS = [FIELDS, BUTTONS, OPTIONS, TOGGLES, "[role=combobox], [role=spinbutton]", "input[type=file]"].join();

// Controls that demo pages add, and side doors, which a person after the main thing passes by.
const DISTRACTIONS = ["simulate", "mock", "demo", "test", "forgot", "google", "github", "apple", "show", "hide", "theme", "clear"];

const plain = (text) => ` ${tidy(text.normalize().replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " "))} `;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;
const placeOf = (phrase, text) => (plain(phrase).trim() && !UNSPACED.test(phrase) ? plain(text).indexOf(plain(phrase)) : text.indexOf(phrase));
const mentions = (text, phrases) => phrases.some((phrase) => placeOf(phrase, text) >= 0);

// From 0 to 1. Earlier phrases count for more, and so does a text that says little else.
function likeness(text, phrases) {
  const rank = phrases.findIndex((phrase) => placeOf(phrase, text) >= 0);
  if (rank < 0) return 0;
  const share = Math.min(1, plain(phrases[rank]).length / plain(text).length);
  return 0.8 - (0.3 * rank) / phrases.length + 0.2 * share;
}

function contentOf(node, skipped) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || node === skipped || node.matches("select, textarea, style, script")) return "";
  if (node.ariaHidden === "true" || (style(node).display === "none" && !node.matches("svg title"))) return "";
  const own = node.ariaLabel || node.getAttribute("alt");
  const text = own || [...childrenOf(node)].map((child) => contentOf(child, skipped)).join("");
  return style(node).display === "inline" && !own ? text : ` ${text} `;
}

// The accessible name.
function nameOf(element) {
  const isField = element.matches("input, select, textarea, [contenteditable], [role=combobox]:not(button)");
  const sources = [
    () => element.ariaLabelledByElements?.map((e) => e.textContent).join(" "),
    () => element.ariaLabel,
    () => [...(element.labels ?? [])].map((label) => contentOf(label, element)).join(" "),
    () => element.matches("input") && element.matches(BUTTONS) && (element.value || element.alt || element.type),
    () => !isField && [...childrenOf(element)].map((child) => contentOf(child)).join(""),
    () => element.getAttribute("title"),
    () => element.getAttribute("placeholder") ?? element.ariaPlaceholder,
  ];
  for (const source of sources) {
    const name = tidy(source() || "");
    if (name) return name;
  }
  return "";
}

// The text that a sighted user takes for a control's label.
function nearbyText(element, nodes) {
  const isRival = (node) => node !== element && node.matches?.(`${FIELDS}, ${TOGGLES}, ${OPTIONS}`);
  const step = element.matches(`${TOGGLES}, ${OPTIONS}`) && element.nextSibling ? 1 : -1;
  for (const holder of lineage(element).drop(1).take(3)) {
    if (nodesIn(holder).some(isRival)) break;
    const text = tidy(contentOf(holder, element));
    if (text) return text.length <= 120 ? text : beside(-1);
  }
  return beside(step) || beside(-step);

  function beside(direction) {
    for (let i = nodes.indexOf(element) + direction; nodes[i] && !isRival(nodes[i]); i += direction) {
      if (/\p{L}/u.test(nodes[i].data ?? "")) return tidy(nodes[i].data);
    }
    return "";
  }
}

const hintsOf = (element) =>
  ["name", "id", "autocomplete", "placeholder", "title", "class"].map((name) => element.getAttribute(name) ?? "").join(" ");

const isEnabled = (element) =>
  !element.matches(":disabled") && !lineage(element).some((e) => e.ariaDisabled === "true");

// What is drawn for a control: itself, or the label that stands in for a hidden input.
function facesOf(element) {
  return [element, ...(element.labels ?? [])].filter((e) => isShown(e, e === element));
}

// Plain elements that act as buttons.
function looksPressable(element) {
  if (element.matches("html, body, label[for]") || lineage(element).some((e) => e.matches(CONTROLS))) return false;
  if (element.matches("label") && element.control) return false;
  const points = (e) => style(e).cursor === "pointer";
  return element.matches("[onclick], [tabindex='0']") || (points(element) && !points(parentOf(element)));
}

function pressables(elements) {
  return elements.filter((e) => rendered(e) && (e.matches(BUTTONS) || looksPressable(e)) && isShown(e, true));
}

function best(candidates, score) {
  const scored = candidates.map((element) => [score(element), element]).filter(([value]) => value > 0);
  return scored.reduce((top, next) => (next[0] > top[0] ? next : top), [0, null])[1];
}

function labelScore(element, control, nodes) {
  const name = nameOf(element);
  const nearby = element.labels?.length || element.ariaLabel ? "" : nearbyText(element, nodes);
  if (mentions(nearby || name, control.avoid)) return 0;
  const byType = control.type && element.getAttribute("type") === control.type ? 0.8 : 0;
  const byLabel = Math.max(likeness(name, control.names), 0.9 * likeness(nearby, control.names));
  const hints = hintsOf(element);
  const byHint = mentions(hints, control.avoid) ? 0 : 0.4 * likeness(hints, control.names);
  return byType + Math.max(byLabel, byHint) + (control.sole && !element.matches("select") ? 0.05 : 0);
}

function findField(control) {
  const nodes = nodesIn();
  return best(nodes.filter((e) => e.matches?.(FIELDS) && isShown(e)), (e) => labelScore(e, control, nodes) * (e.readOnly ? 0.7 : 1));
}

function findToggle(control) {
  const nodes = nodesIn();
  const elements = nodes.filter((node) => node.matches);
  const real = elements.filter((e) => e.matches(TOGGLES) && facesOf(e).length);
  const scoreOf = (e) => labelScore(e, control, nodes);
  return best(real, scoreOf) ?? (real.length === 1 ? real[0] : best(pressables(elements), scoreOf));
}

function findButton(control, near, lastField) {
  const elements = elementsIn();
  const buttons = pressables(elements).filter((e) => !e.matches("[role=combobox]"));
  const from = lastField?.isConnected && isShown(lastField) ? lastField : null;
  const scoreOf = (button) => {
    const name = nameOf(button);
    if (mentions(name, control.avoid)) return 0;
    let score = likeness(name, control.names) || 0.8 * likeness(tidy(button.textContent), control.names);
    if (!/\p{L}{2}/u.test(name)) score ||= 0.4 * likeness([button, ...button.children].map(hintsOf).join(" "), control.names);
    if (control.submits && from) {
      if (button.type === "submit" && button.form && button.form === from.form) score += 0.5;
      const follows = elements.indexOf(button) > elements.indexOf(from);
      if (follows && button.matches("button, input") && !mentions(name, DISTRACTIONS)) score += name ? 0.02 : 0.01;
    }
    if (mentions(name, DISTRACTIONS.filter((word) => !mentions(near ?? "", [word])))) score *= 0.3;
    if (!button.matches(BUTTONS) || button.matches("[role=tab]")) score *= 0.6;
    return score * (isShown(button) ? 1 : 0.5);
  };
  if (!near) return best(buttons, scoreOf);
  const anchor = readTexts(undefined, true).find(({ words }) => words.includes(near))?.block;
  for (const row of anchor ? lineage(anchor) : []) {
    const own = buttons.filter((button) => within(button, row));
    const found = best(own, scoreOf);
    if (found) return found;
    // In a row with one icon and no words, the icon is the one.
    if (own.length === 1 && !/\p{L}{2}/u.test(nameOf(own[0]))) return own[0];
  }
  return null;
}

// The first of the wanted options that can be chosen, or else the first that is there.
function findOption(control, wanted) {
  const nodes = nodesIn();
  const elements = nodes.filter((node) => node.matches);
  const selects = elements.filter((e) => e.matches("select") && isShown(e));
  const named = best(selects, (e) => labelScore(e, control, nodes));
  const listed = (named ? [named] : selects).flatMap((select) => [...select.options]);
  const radios = elements.filter((e) => e.matches(OPTIONS) && facesOf(e).length);
  const labelOf = (e) => (e.matches("option") ? e.label : nameOf(e) || nearbyText(e, nodes));
  const offered = listed.filter((option) => option.value).concat(radios);
  const found = wanted.flatMap((phrase) => {
    if (phrase === "(first)" || phrase === "(last)") return offered.at(phrase === "(first)" ? 0 : -1) ?? [];
    // A card may mention other options further down, as in "all of Starter, and more".
    const earliest = (e) => (placeOf(phrase, labelOf(e)) < 0 ? 0 : 1 / (1 + placeOf(phrase, labelOf(e))));
    const isValue = (option) => option.value.toLowerCase() === phrase.toLowerCase();
    return best([...listed, ...radios], earliest) ?? listed.find(isValue) ?? best(pressables(elements).filter((e) => !e.matches(OPENERS)), earliest) ?? [];
  });
  return found.find(isEnabled) ?? found[0] ?? null;
}

// What opens a list of options, or a calendar, that the page draws itself.
function findMenu(control) {
  const nodes = nodesIn();
  const elements = nodes.filter((node) => node.matches);
  const opens = (e) => e.matches(`${OPENERS}, [aria-expanded]`) && isShown(e, true);
  const scoreOf = (e) => labelScore(e, control, nodes) + (opens(e) ? 0.05 : 0);
  return best([...elements.filter(opens), ...pressables(elements)], scoreOf);
}

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");

// A calendar's cell for a date, by its full name or else by its number.
function findDay(iso) {
  const [, month, day] = iso.split("-").map(Number);
  const [inMonth, number] = [`${MONTHS[month - 1]}\\w*`, `0?${day}(st|nd|rd|th)?`];
  const spelt = new RegExp(`${iso}|\\b${inMonth}\\.? ${number}\\b|\\b${number} (of )?${inMonth}`, "i");
  const elements = elementsIn();
  const cells = [...elements.filter((e) => e.matches(`${OPTIONS}, [role=gridcell]`) && facesOf(e).length), ...pressables(elements)];
  const days = cells.filter((e) => /\d/.test(nameOf(e)) && !e.matches(OPENERS) && !e.querySelector(BUTTONS));
  const scoreOf = (e) => {
    if (spelt.test([nameOf(e), ...[...e.attributes].map(({ value }) => value)].join(" "))) return 3;
    const words = nameOf(e);
    return words === String(day) ? 2 : /:|[ap]m\b/i.test(words) || !mentions(words, [String(day)]) ? 0 : 1;
  };
  // The grid may begin with the last month's end, and end with the next one's start.
  return days.length < 5 ? null : best(day > 15 ? days.reverse() : days, scoreOf);
}

// How many months on from the one that a calendar shows a date lies.
function monthsUntil(iso) {
  const heading = new RegExp(`^(${MONTHS.join("|")})\\w* (\\d{4})$`, "i");
  const shown = readTexts().map(({ words }) => words.match(heading)).find(Boolean);
  const [year, month] = iso.split("-").map(Number);
  return shown ? 12 * (year - shown[2]) + month - 1 - MONTHS.indexOf(shown[1].toLowerCase()) : 0;
}

// The year, month and day of a date field that has a part for each.
function findDateParts() {
  const parts = elementsIn().filter((e) => e.matches(`[role=spinbutton], ${FIELDS}`) && isShown(e, true));
  const partsNamed = (e) => DATE_PARTS.filter((names) => mentions(nameOf(e), names));
  const found = DATE_PARTS.map((names) => parts.find((e) => String(partsNamed(e)) === String(names)));
  return found.every(Boolean) ? found : [];
}
const DATE_PARTS = [["year", "yyyy"], ["month", "mm"], ["day", "dd"]];

// That part's field or, if it is a list, the option for this number.
function findDatePart(index, number) {
  const part = findDateParts()[index];
  if (!part?.matches("select")) return part;
  const isIt = ({ label }) => parseInt(label) === number || (index === 1 && label.toLowerCase().startsWith(MONTHS[number - 1]));
  return [...part.options].find(isIt);
}

// What a confirmation asks for before its yes counts: a box to tick, or words to type.
function findConditions(isNew) {
  const asked = elementsIn().filter((e) => e.matches(`${TOGGLES}, ${TEXT_FIELDS}`) && facesOf(e).length && isEnabled(e) && isNew(e));
  const acknowledges = (e) => e.required || /understand|acknowledge|sure|confirm|permanent|irreversible|undone|^yes/i.test(nameOf(e));
  const wordsFor = (e) => {
    const said = [nameOf(e), ...readTexts(e.closest("dialog, [role$=dialog]") ?? parentOf(e)).map(({ words }) => words)];
    return said.map((text) => text.match(/(?:type|enter) (?:the word )?["“'‘]?(.+?)["”'’]? (?:below|here|to confirm|to continue|to delete)/i)?.[1]).find(Boolean);
  };
  const wanted = (e) => (e.matches(TOGGLES) ? !isChecked(e) && acknowledges(e) : !e.value && wordsFor(e));
  return asked.map((e) => [e, wanted(e)]).filter(([, what]) => what);
}

// Everything that may open the file chooser, the likeliest first.
function findChoosers(control) {
  const elements = elementsIn();
  const inputs = elements.filter((e) => e.matches("input[type=file]") && facesOf(e).length);
  const scoreOf = (e) => likeness(nameOf(e), control.names);
  const others = pressables(elements).filter(scoreOf).sort((a, b) => scoreOf(b) - scoreOf(a));
  const labels = inputs.flatMap((input) => [...input.labels]);
  const zone = readTexts().find(({ words }) => mentions(words, control.names))?.block;
  return [...inputs, ...others, ...labels, ...(zone ? [zone] : [])];
}

function isChecked(element) {
  if (element.matches("option")) return element.selected;
  if (element.matches("input")) return element.checked;
  const stated = element.ariaChecked ?? element.ariaPressed ?? element.ariaSelected;
  return stated === null ? null : stated === "true";
}

// A switch drawn from plain elements shows its state only through its styling.
const looksOn = (element) =>
  [element, ...elementsIn(element)].some((e) => mentions(e.getAttribute("class") ?? "", ["on", "active", "checked", "enabled"]));

// When nothing looks like a control, a person clicks on the words themselves.
function findWords(phrases) {
  const texts = readTexts().reverse().filter(({ block }) => !block.matches("h1, h2, option"));
  const [found] = phrases.flatMap((phrase) => texts.filter(({ words }) => plain(words) === plain(phrase) && plain(phrase).trim()));
  return found?.element;
}

function unnamedControls() {
  const needsName = (e) => e.matches(CONTROLS) && !e.matches("[type=file]") && e.ariaHidden !== "true";
  const unnamed = elementsIn().filter((e) => needsName(e) && rendered(e) && facesOf(e).length && !nameOf(e));
  return unnamed.map(tagOf);
}

// A point where a click reaches the control, or else what is in the way.
function aim(element) {
  let obstacle = null;
  for (const scrolled of [false, true]) {
    for (const face of facesOf(element)) {
      if (scrolled) face.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
      const box = face.getClientRects()[0] ?? face.getBoundingClientRect();
      for (const [across, down] of [[0.5, 0.5], [0.1, 0.5], [0.9, 0.5], [0.02, 0.5], [0.5, 0.15], [0.5, 0.85]]) {
        const [x, y] = [box.left + across * box.width, box.top + down * box.height];
        let hit = document.elementFromPoint(x, y);
        for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
        if (!hit) continue;
        const taker = lineage(hit).find((e) => e === face || e === element || e.matches(CONTROLS));
        if (taker === face || taker === element || hit.closest("label")?.control === element && !taker) return { x, y };
        // A combobox may be a sliver of an input, under the box that shows its value.
        if (!taker && element.matches("[role=combobox]") && lineage(element).take(3).some((e) => within(hit, e) && !e.matches("form, body"))) return { x, y };
        obstacle = hit;
      }
    }
  }
  return { obstacle: obstacle ? tidy(obstacle.innerText).slice(0, 60) || obstacle.localName : "the window's edge" };
}
