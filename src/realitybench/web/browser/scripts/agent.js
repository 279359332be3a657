// What the grader calls. Elements cross to it as numbers.

const FRAME_MS = 50; // how often a changing page is looked at, in the page's time
const SLICE_MS = 500; // of real time. A longer wait is made in parts, so that a slow page is not taken for frozen.
const LOCAL_WORK_MS = 5000; // of real time, after which a file or a stream that is being read is no longer waited for

const elements = [];
const refer = (element) => elements.push(element) - 1;
let lastField = null;

let answer;
addEventListener(CHANNEL + ".reply", (event) => (answer = JSON.parse(event.detail)));
// Moves the page's clock to its next timer, by at most this much. Null only asks for its state.
function stage(most) {
  forget();
  answer = { passed: most ?? 0, waiting: [] }; // stands if the page has thrown its document away
  dispatchEvent(new CustomEvent(CHANNEL, { detail: JSON.stringify(most) }));
  return answer;
}
// Whether the page would notice key presses where the focus is.
const hearsKeys = () => !dispatchEvent(new Event(CHANNEL + ".keys", { cancelable: true }));

const turns = new MessageChannel();
const turn = () => new Promise((resume) => ((turns.port1.onmessage = resume), turns.port2.postMessage(0)));
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
let onDone = () => {};
addEventListener(CHANNEL + ".done", () => onDone());
// Until something that the page waits for has ended. Not all such things tell of it.
const progress = (ms) => Promise.race([new Promise((resume) => (onDone = resume)), pause(ms)]);
// Whether anything on the page happens only as a frame is drawn, which a still tab never does.
let usesFrames = false;
const frame = () => ((usesFrames = true), Promise.race([new Promise(requestAnimationFrame), pause(1000)]));
const waitsForFrames = (e) => e.matches("[loading=lazy], [onscroll]") || style(e).contentVisibility === "auto";

let [changed, hasMutated] = [true, true];
const roots = new Set([document]);
let needsFrame = false; // a dialog's close event comes only with a drawn frame
const watcher = new MutationObserver((records) => {
  changed = hasMutated = true;
  needsFrame ||= records.some(({ attributeName }) => attributeName === "open");
});
function watch(root) {
  roots.add(root);
  hasMutated = true;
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

function findShadowRoots() {
  for (const root of roots) { // which visits those that are added on the way
    for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot && !roots.has(shadowRoot)) watch(shadowRoot);
  }
}

// Keeps up with the page, without reading it.
let bubbles = [];
function glance() {
  findShadowRoots();
  if (hasMutated) usesFrames ||= elementsIn().some(waitsForFrames);
  // The browser shows its own bubble at the invalid field that it focuses.
  bubbles = invalid
    .splice(0)
    .filter(([event, field]) => !event.defaultPrevented && field === focused() && field.validationMessage)
    .map(([, field]) => ({ words: field.validationMessage, look: "bubble", on_control: false, alarming: true, clear: true }));
  changed = hasMutated = false;
}
const read = () => [...readTexts(undefined, true).map(({ block, element, ...text }) => text), ...bubbles];

function describe(element) {
  if (!element) return null;
  const select = element.closest("select");
  const isField = element.matches(FIELDS) || element.matches("input");
  return {
    ref: refer(select ?? element),
    widget: select ? "select" : element.matches("[role=option], [role=menuitemradio]") ? "listed" : element.matches(OPTIONS) ? "option" : isField ? (element.type ?? "text") : "button",
    name: (element.matches("option") ? element.label : nameOf(element) || tidy(element.textContent)).slice(0, 80),
    enabled: isEnabled(element) && (!select || isEnabled(select)),
    writable: !element.readOnly,
    value: element.isContentEditable ? element.innerText : String(element.files?.[0]?.name ?? element.value ?? ""),
    checked: isChecked(element),
    position: element.index ?? null,
    present: element.isConnected && facesOf(select ?? element).length > 0,
    hint: element.getAttribute("placeholder") ?? "",
    opens: element.matches(OPENERS),
  };
}

const announce = (element, ...types) => {
  for (const type of types) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
};

let isFirstPass = true;
const unfocused = new Map(); // how controls looked before the focus came to them

// Waits until the page has done all that it can do without time passing.
async function settle(isParked) {
  const start = performance.now();
  for (let [posted, rounds] = [(answer ?? stage(null)).posted, 0]; ; ) {
    await turn();
    await turn();
    if (needsFrame) await frame();
    needsFrame = false;
    const state = stage(null);
    const isPatient = performance.now() - start < LOCAL_WORK_MS;
    const loading = isPatient && [...document.images].some((image) => !image.complete && image.loading !== "lazy");
    if (loading || state.waiting.some((label) => (label === "reading" ? isPatient : !isParked(label)))) await progress(loading ? 2 : 25);
    else if (state.posted === posted || ++rounds > 20) return { ...state, waiting: state.waiting.filter(isParked) };
    posted = state.posted;
  }
}

globalThis.agent = {
  // Lets `ms` of the page's time pass, which stands still while a reply is on its way. Requests
  // that match `parked` are being held back, and with `afterParked` the wait ends soon after one.
  // `first` is a call to make beforehand, which saves a round trip. If it gives false, so does this.
  async pass(ms, parked, afterParked, reads, first) {
    if (first.length && !this[first[0]](...first.slice(1))) return false;
    const isParked = (label) => parked !== null && new RegExp(parked).test(label);
    const [seen, clearFor, start] = [new Map(), {}, performance.now()];
    let [visible, sinceLook, elapsed, frames, state] = [[], Infinity, 0, 0, null];
    if (isFirstPass && stage(null).wantsFrames) for (const _ of [1, 2]) await frame();
    [changed, isFirstPass] = [true, false];
    for (;;) {
      state = await settle(isParked);
      if (afterParked !== null && state.waiting.length) [ms, afterParked] = [Math.min(ms, afterParked), null];
      const animating = catchAnimations();
      const interval = Math.max(FRAME_MS, elapsed / 16); // what comes late is looked at less often
      const isLast = ms <= 0 || performance.now() - start > SLICE_MS;
      if (changed && (sinceLook >= interval || isLast)) {
        if (state.observes && frames++ < 2) await frame();
        glance();
        [visible, sinceLook] = [reads ? read() : [], 0];
        for (const text of visible) seen.set(text.words, text);
      }
      if (isLast) break;
      const { passed } = stage(animating || changed ? Math.min(ms, interval) : ms);
      [ms, sinceLook, elapsed] = [ms - passed, sinceLook + passed, elapsed + passed];
      for (const words of new Set(visible.filter((text) => text.clear).map((text) => text.words))) {
        clearFor[words] = (clearFor[words] ?? 0) + passed;
      }
      const listens = () => state.wantsFrames || /on(animation|transition)end/.test(document.documentElement.outerHTML);
      if (moveAnimations(passed) && listens()) await frame();
    }
    const { waiting, replaced = false, swallowed = false, consoleCalls = 0 } = state;
    usesFrames ||= !!state.usesFrames;
    // One string crosses to the grader much faster than many objects do.
    return JSON.stringify({ seen: [...seen.values()], visible, clearFor, left: ms, waiting, replaced, swallowed, consoleCalls, usesFrames });
  },

  visible: () => JSON.stringify(read()),
  field: (control) => describe(findField(control)),
  toggle(control) {
    const found = findToggle(control);
    return found && { ...describe(found), checked: isChecked(found) ?? looksOn(found) };
  },
  words: (phrases) => describe(findWords(phrases)),
  button: (control, near) => describe(findButton(control, near, lastField)),
  // The button, what must be filled in before it is pressed, and if nothing, where to click.
  buttonAndExtras(control, near, controls, aims) {
    const [button, extras] = [this.button(control, near), this.extraFields(controls)];
    return [button, extras, aims && button?.enabled && !extras.length ? this.aim(button.ref, true) : {}];
  },
  option: (control, wanted) => describe(findOption(control, wanted)),
  menu(control) {
    const found = findMenu(control);
    const box = found?.matches("input") && !found.value ? lineage(found).take(3).toArray().at(-1) : found;
    return found && { ...describe(found), value: tidy(box.innerText) || found.value || "" };
  },
  day: (iso) => describe(findDay(iso)),
  monthsUntil,
  hasDateParts: () => findDateParts().length > 0,
  datePart: (index, number) => describe(findDatePart(index, number)),
  choosers: (control) => findChoosers(control).map(describe),
  state: (ref) => describe(elements[ref]),
  text: (words) => describe(readTexts(undefined, true).find((text) => text.words.includes(words))?.block),
  files: () => elementsIn().filter((e) => e.matches("input[type=file]")).map(describe),

  // Remembers the buttons that are there now, so that `newButton` can tell a dialog's from them.
  noteButtons() {
    this.noted = new Map(pressables(elementsIn()).filter((e) => isShown(e)).map((e) => [e, nameOf(e)]));
    this.inputs = elementsIn().filter((e) => e.matches("input, textarea, [role=checkbox], [role=switch]") && rendered(e));
    this.inputs = new Set(this.inputs.flatMap((e) => [e, e.id, e.name].filter(Boolean)));
  },
  conditions() {
    const isNew = (e) => !!this.inputs && ![e, e.id, e.name].some((mark) => this.inputs.has(mark));
    return findConditions(isNew).map(([element, wanted]) => [describe(element), wanted]);
  },
  newButton(names, avoid) {
    const gone = new Set([...(this.noted ?? [])].filter(([e]) => !e.isConnected).map(([, name]) => name));
    const isNew = (e) => this.noted?.get(e) !== nameOf(e) && isShown(e) && isEnabled(e);
    // A page that draws itself anew has new elements for its old buttons.
    const fresh = pressables(elementsIn()).filter(isNew);
    const isBesideNew = (e) => fresh.some((other) => parentOf(other) === parentOf(e) && !gone.has(nameOf(other)));
    const weight = (e) => (e.closest("dialog, [role$=dialog]") ? 2 : isBesideNew(e) ? 1 : 0);
    const scoreOf = (e) => (mentions(nameOf(e), avoid) ? 0 : weight(e) * likeness(nameOf(e), names));
    // Of a dialog's two buttons, the one that is not to be avoided.
    const pair = fresh.filter((e) => weight(e) === 2 && /\p{L}/u.test(nameOf(e)));
    const other = pair.filter((e) => !mentions(nameOf(e), avoid));
    return describe(best(fresh, scoreOf) ?? (pair.length === 2 && other.length === 1 ? other[0] : null));
  },

  // Required fields that the task does not know of, which a person would fill in all the same.
  extraFields(controls) {
    const isWanting = (e) => e.matches(FIELDS) && (e.required || e.ariaRequired === "true") && !e.value && isShown(e) && isEnabled(e);
    const wanting = elementsIn().filter((e) => isWanting(e) && !e.matches("[role=spinbutton], [role=combobox]"));
    const known = wanting.length ? controls.map(findField) : [];
    return wanting.filter((e) => !known.includes(e)).map((e) => ({ ...describe(e), hint: `${nameOf(e)} ${hintsOf(e)}` }));
  },

  aim(ref, notesButtons) {
    if (notesButtons) this.noteButtons();
    return aim(elements[ref]);
  },

  // Puts the cursor in a field, with its content selected, as a triple click does. If the page
  // could not tell the difference, the text is entered at once, and otherwise it is left to type.
  enter(ref, byMouse, text) {
    const field = elements[ref];
    const place = byMouse ? aim(field) : {};
    if (place.obstacle) return place;
    (lastField = field).focus();
    if (field.select) field.select();
    else getSelection().selectAllChildren(field);
    return { entered: !!text && !!field.select && !hearsKeys() && document.execCommand("insertText", false, text) };
  },

  // The same for a plain field that is yet to be found. False if the text has not been entered.
  findAndEnter(control, text) {
    const field = hearsKeys() ? null : findField(control);
    const isPlain = field?.matches("input, textarea") && !field.readOnly && isEnabled(field);
    return isPlain && this.enter(refer(field), true, text).entered;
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

  // Whether the focus is on one of these, and if not, how to get to the first.
  focus(refs) {
    const [at, targets] = [highlighted(), refs.map((ref) => elements[ref])];
    const on = !!at && !at.matches("body") && targets.some((target) => within(at, target) || within(focused(), target));
    if (on) return { on, shows: showsFocusPlainly(at) || !unfocused.has(at) };
    for (const target of targets) {
      if (!unfocused.has(target) && !showsFocusPlainly(target)) unfocused.set(target, appearanceOf(target));
    }
    return { on, arrows: arrowsTo(targets[0]), at: elements.includes(at) ? elements.indexOf(at) : refer(at) };
  },
  // The focused control's tag, if it looks as it did without the focus.
  unseenFocus() {
    const at = highlighted();
    return !showsFocusPlainly(at) && unfocused.get(at) === appearanceOf(at) ? tagOf(at) : null;
  },
  selectedIndex: (ref) => elements[ref].selectedIndex,

  overflow: sidewaysOverflow,
  audit: () => [unnamedControls(), faintTexts()],
  adaptsToPhone,
  stepMarkers,
  hasPicture,
  hasFilledTable,
  isSpinning,
  inView: isInView,
  brokenPictures,
};
