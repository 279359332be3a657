// What the grader calls. Elements cross to it as numbers.

const FRAME_MS = 50; // how often a changing page is looked at, in the page's time

const elements = [];
const refer = (element) => elements.push(element) - 1;
let lastField = null;

let answer;
addEventListener(CHANNEL + ".reply", (event) => (answer = JSON.parse(event.detail)));
// Moves the page's clock to its next timer, by at most this much. Null only asks for its state.
function stage(most) {
  answer = { passed: most ?? 0, waiting: [] }; // stands if the page has thrown its document away
  dispatchEvent(new CustomEvent(CHANNEL, { detail: JSON.stringify(most) }));
  return answer;
}

const turns = new MessageChannel();
const turn = () => new Promise((resume) => ((turns.port1.onmessage = resume), turns.port2.postMessage(0)));
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const frame = () => Promise.race([new Promise(requestAnimationFrame), pause(1000)]);

let changed = true;
const roots = new Set([document]);
const watcher = new MutationObserver(() => (changed = true));
function watch(root) {
  roots.add(root);
  watcher.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  root.addEventListener("invalid", noteInvalid, true);
}
const invalid = [];
const noteInvalid = (event) => invalid.push([event, event.target]);
watch(document);

// Animations are taken off the real clock too.
const animations = new Set();
function moveAnimations(ms) {
  let finished = false;
  for (const animation of animations) {
    const end = animation.effect?.getComputedTiming().endTime ?? 0;
    if (animation.playState !== "paused") animations.delete(animation);
    else if (animation.currentTime + ms < end) animation.currentTime += ms;
    else {
      animation.finish();
      finished = true;
    }
    changed ||= end < Infinity;
  }
  return finished;
}
function catchAnimations() {
  for (const animation of roots.values().flatMap((root) => root.getAnimations())) {
    if (animation.playState === "running" && animation.playbackRate > 0 && animation.timeline === document.timeline) {
      animation.pause();
      animations.add(animation);
    }
  }
  return animations.values().some((a) => a.playState === "paused" && a.effect?.getComputedTiming().endTime < Infinity);
}

const focused = () => {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
};

function look() {
  for (const element of elementsIn()) if (element.shadowRoot && !roots.has(element.shadowRoot)) watch(element.shadowRoot);
  const texts = readTexts().map(({ block, element, ...text }) => text);
  // The browser shows its own bubble at the invalid field that it focuses.
  for (const [event, field] of invalid.splice(0)) {
    if (!event.defaultPrevented && field === focused() && field.validationMessage) {
      texts.push({ words: field.validationMessage, look: "bubble", on_control: false, alarming: true });
    }
  }
  changed = false;
  return texts;
}

function describe(element) {
  if (!element) return null;
  const select = element.closest("select");
  const isField = element.matches(FIELDS) || element.matches("input");
  return {
    ref: refer(select ?? element),
    widget: select ? "select" : element.matches(OPTIONS) ? "option" : isField ? (element.type ?? "text") : "button",
    name: (element.matches("option") ? element.label : nameOf(element) || tidy(element.textContent)).slice(0, 80),
    enabled: isEnabled(element) && (!select || isEnabled(select)),
    writable: !element.readOnly,
    value: element.isContentEditable ? element.innerText : String(element.files?.[0]?.name ?? element.value ?? ""),
    checked: isChecked(element),
    position: element.index ?? null,
    present: element.isConnected && facesOf(select ?? element).length > 0,
    hint: element.getAttribute("placeholder") ?? "",
  };
}

const announce = (element, ...types) => {
  for (const type of types) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
};

globalThis.agent = {
  // Lets `ms` of the page's time pass, which stands still while a reply is on its way. Requests
  // that match `parked` are being held back, and with `afterParked` the wait ends soon after one.
  async pass(ms, parked, afterParked) {
    const isParked = (label) => parked !== null && new RegExp(parked).test(label);
    const seen = new Map();
    let [visible, sinceLook, state] = [[], Infinity, null];
    changed = true;
    for (;;) {
      await turn();
      await turn();
      state = stage(null);
      const loading = [...document.images].some((image) => !image.complete && image.loading !== "lazy");
      if (loading || !state.waiting.every(isParked)) {
        await pause(1);
        await turn();
        continue;
      }
      if (afterParked !== null && state.waiting.length) [ms, afterParked] = [Math.min(ms, afterParked), null];
      const animating = catchAnimations();
      if (changed && (sinceLook >= FRAME_MS || ms <= 0)) {
        [visible, sinceLook] = [look(), 0];
        for (const text of visible) seen.set(text.words, text);
      }
      if (ms <= 0) break;
      const { passed } = stage(animating || changed ? Math.min(ms, FRAME_MS) : ms);
      [ms, sinceLook] = [ms - passed, sinceLook + passed];
      const listens = () => state.wantsFrames || /on(animation|transition)end/.test(document.documentElement.outerHTML);
      if (moveAnimations(passed) && listens()) await frame();
    }
    const { waiting, replaced = false, swallowed = false, consoleCalls = 0 } = state;
    return { seen: [...seen.values()], visible, waiting, replaced, swallowed, consoleCalls };
  },

  async ready() {
    if (stage(null).wantsFrames) for (const _ of [1, 2]) await frame();
  },

  field: (control) => describe(findField(control)),
  toggle(control) {
    const found = findToggle(control);
    return found && { ...describe(found), checked: isChecked(found) ?? looksOn(found) };
  },
  words: (phrases) => describe(findWords(phrases)),
  button: (control, near) => describe(findButton(control, near, lastField)),
  option: (control, wanted) => describe(findOption(control, wanted)),
  menu: (control) => describe(findMenu(control)),
  choosers: (control) => findChoosers(control).map(describe),
  state: (ref) => describe(elements[ref]),
  text: (words) => describe(readTexts().find((text) => text.words.includes(words))?.block),
  files: () => elementsIn().filter((e) => e.matches("input[type=file]")).map(describe),

  // Remembers the buttons that are there now, so that `newButton` can tell a dialog's from them.
  noteButtons() {
    this.noted = new Map(pressables(elementsIn()).filter((e) => isShown(e)).map((e) => [e, nameOf(e)]));
  },
  newButton(names, avoid) {
    const gone = new Set([...(this.noted ?? [])].filter(([e]) => !e.isConnected).map(([, name]) => name));
    const isNew = (e) => this.noted?.get(e) !== nameOf(e) && isShown(e) && isEnabled(e);
    // A page that draws itself anew has new elements for its old buttons.
    const fresh = pressables(elementsIn()).filter(isNew);
    const isBesideNew = (e) => fresh.some((other) => parentOf(other) === parentOf(e) && !gone.has(nameOf(other)));
    const weight = (e) => (e.closest("dialog, [role$=dialog]") ? 2 : isBesideNew(e) ? 1 : 0);
    const scoreOf = (e) => (mentions(nameOf(e), avoid) ? 0 : weight(e) * likeness(nameOf(e), names));
    return describe(best(fresh, scoreOf));
  },

  // Required fields that the task does not know of, which a person would fill in all the same.
  extraFields(controls) {
    const known = controls.map(findField);
    const isStranger = (e) => e.matches(FIELDS) && (e.required || e.ariaRequired === "true") && !e.value && !known.includes(e) && isShown(e) && isEnabled(e);
    return elementsIn().filter(isStranger).map((e) => ({ ...describe(e), hint: `${nameOf(e)} ${hintsOf(e)}` }));
  },

  aim: (ref) => aim(elements[ref]),

  // Puts the cursor in a field, with its content selected, as a triple click does.
  enter(ref, byMouse) {
    const field = elements[ref];
    const place = byMouse ? aim(field) : {};
    if (place.obstacle) return place;
    (lastField = field).focus();
    if (field.select) field.select();
    else getSelection().selectAllChildren(field);
    return place;
  },

  // The browser's own pop-ups for dates and lists cannot be clicked, so this does what they do.
  pick(ref, value) {
    const field = elements[ref];
    const place = aim(field);
    if (place.obstacle) return place;
    field.focus();
    const property = field.matches("select") ? "selectedIndex" : "value";
    if (field[property] !== value) {
      field[property] = value;
      announce(field, "input", "change");
    }
    return place;
  },

  attach(input, name, type, content, size) {
    const bytes = new Uint8Array(size).fill(32);
    bytes.set(Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0)));
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([bytes], name, { type }));
    if (typeof input === "number") {
      for (const kind of ["dragenter", "dragover", "drop"]) {
        elements[input].dispatchEvent(new DragEvent(kind, { bubbles: true, cancelable: true, composed: true, dataTransfer }));
      }
    } else {
      input.files = dataTransfer.files;
      announce(input, "input", "change");
    }
  },

  // "on" if the focus is on one of these, "beside" if arrow keys lead from it to the first.
  focus(refs) {
    const [active, target] = [focused(), elements[refs[0]]];
    if (!active || active.matches("body")) return null;
    if (refs.some((ref) => within(active, elements[ref]))) return "on";
    const group = target.closest("[role=radiogroup], [role=listbox]");
    const sameRadios = target.type === "radio" && active.type === "radio" && target.name === active.name;
    return sameRadios || (group && within(active, group)) ? "beside" : null;
  },
  selectedIndex: (ref) => elements[ref].selectedIndex,

  overflow: sidewaysOverflow,
  unnamed: unnamedControls,
  inView: isInView,
  brokenPictures,
};
