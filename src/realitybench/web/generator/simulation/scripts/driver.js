// The agent's part for generated apps: it runs the page up to a time, and reads and finds things
// by the names that the ticket fixes.

let clock = begins;
let traffic = { sent: [], aborted: [] };
let work = {};
addEventListener(CHANNEL + ".network.reply", (event) => {
  work = JSON.parse(event.detail);
  traffic = { sent: [...traffic.sent, ...work.sent], aborted: [...traffic.aborted, ...work.aborted] };
});
function network(packet = null) {
  dispatchEvent(new CustomEvent(CHANNEL + ".network", { detail: JSON.stringify(packet) }));
  return work;
}

// Like `settle`, and it also waits for bodies that are being read and locks that are being granted.
let [sharedBefore, stalls] = [0, 0];
async function quiet() {
  for (let rounds = 0; ; rounds++) {
    const [before, start] = [network().activity, performance.now()];
    const state = await settle(() => false);
    if (performance.now() - start >= LOCAL_WORK_MS && stage(null).waiting.length) stalls++;
    const { working, activity, shared, locking } = network();
    let isBusy = working > 0 || activity !== before;
    if (locking || shared !== sharedBefore) {
      sharedBefore = shared;
      const { pending } = await navigator.locks.query();
      isBusy ||= network().locking > pending.length || network().locking !== locking;
    }
    if (!isBusy || rounds > 200) return state;
  }
}

// Storage events and broadcasts reach another tab in real time. A mark that is sent after them
// tells that tab when it has them all. The page never hears of it.
const MARK = "realitybench.mark";
const marks = { broadcast: 0, storage: 0, channel: load ? new BroadcastChannel(MARK) : {} };
marks.channel.onmessage = ({ data }) => (marks.broadcast = data);
addEventListener("storage", (event) => {
  if (event.key !== MARK) return;
  event.stopImmediatePropagation();
  marks.storage = +(event.newValue ?? event.oldValue);
}, true);
function sendMark(mark) {
  marks.channel.postMessage(mark);
  localStorage.setItem(MARK, mark);
  localStorage.removeItem(MARK);
}
async function awaitMark(mark) {
  const start = performance.now();
  while (Math.min(marks.broadcast, marks.storage) < mark && performance.now() - start < LOCAL_WORK_MS) await pause(0);
}

const squashed = (text) => text.replace(/\s+/g, "").toLowerCase();
const everything = (selector) => [...roots].flatMap((root) => [...root.querySelectorAll(selector)]);
function lookAfresh() {
  stage(null); // so that nothing is remembered of how the page looked before
  findShadowRoots();
}

// The rendered text, with a space wherever an element begins or ends.
const textOf = remembered((root) => readText(root, textOf));
const textWithout = (root, skipped) => (skipped.includes(root) ? "" : skipped.some((e) => within(e, root)) ? readText(root, (child) => textWithout(child, skipped)) : textOf(root));
function readText(root, readChild) {
  if (root instanceof Text) return root.data;
  if (!(root instanceof Element) || root.matches("select, textarea") || displayOf(root) === "none") return "";
  const { visibility, opacity } = style(root);
  if (visibility !== "visible" || opacity === "0") return "";
  return ` ${Array.from(childrenOf(root), readChild).join("")} `;
}

const ALERTS = "[role=alert], [role=alertdialog]";
const STATUSES = "[role=status], output";
// A live region that only a screen reader gets will do, if the same words can be seen elsewhere.
function messages(selector) {
  const isLegible = (words) => squashed(readTexts().map((text) => text.words).join("")).includes(squashed(words));
  const all = everything(selector).filter(rendered).map((element) => [element, tidy(textOf(element))]);
  const isSeen = (element) => isShown(element) || elementsIn(element).some((part) => isShown(part));
  return all.filter(([element, words]) => words && (isSeen(element) || isLegible(words))).map(([, words]) => words);
}

const [labelOf, plainOf] = [remembered(nameOf), remembered(plain)];
// 3 for the very name, 2 for one that goes on, and 1 for one that holds it somewhere.
function fit(name, wanted) {
  const [has, wants] = [plainOf(name), plainOf(wanted)];
  return has === wants ? 3 : has.startsWith(wants) ? 2 : +has.includes(wants);
}
const byName = (candidates, wanted, least = 2, name = labelOf) =>
  best(candidates, (element) => ((score) => (score >= least ? score : 0))(fit(name(element), wanted)));
const groupName = (element) =>
  element.ariaLabelledByElements?.map((e) => e.textContent).join(" ") || element.ariaLabel || element.querySelector(":scope > caption, :scope > legend")?.textContent || "";
const groups = remembered(() => everything("[aria-label], [aria-labelledby], table, fieldset").filter((e) => !e.matches(CONTROLS) && rendered(e)));

const KINDS = { button: BUTTONS, box: TOGGLES, field: FIELDS };
const controlsIn = (root, kind) => elementsIn(root).filter((e) => e.matches(KINDS[kind]) && [e, ...(e.labels ?? [])].some(rendered));

// By its name, or else as what holds its button and its field.
function findForm({ name, button, field }) {
  const hasField = (element) => byName(controlsIn(element, "field"), field);
  const named = groups().filter((e) => fit(groupName(e), name) >= 2 && hasField(e) && isShown(e));
  if (named.length) return named.findLast((e) => byName(controlsIn(e, "button"), button)) ?? named[0];
  const own = everything(BUTTONS).find((e) => rendered(e) && fit(labelOf(e), button) === 3 && isShown(e));
  return (own && lineage(own).find(hasField)) ?? null;
}

function findRows(layout, editor) {
  const all = groups();
  const lists = all.filter((e) => e.matches("ul, ol, table, [role=list], [role=table], [role=grid]"));
  const list = byName(lists, layout.list, 2, groupName) ?? byName(all, layout.list, 2, groupName);
  const ROWS = "li, tr, [role=listitem], [role=row]";
  const isOuter = (e) => !lineage(parentOf(e)).some((outer) => outer !== list && within(outer, list) && outer.matches(ROWS));
  const titles = layout.titles.map((title) => [squashed(title), title]);
  const asides = [editor, ...everything(`${ALERTS}, ${STATUSES}`)].filter(Boolean);
  return (list ? elementsIn(list) : []).flatMap((element) => {
    if (!element.matches(ROWS) || !isOuter(element)) return [];
    const text = tidy(textWithout(element, asides));
    const letters = squashed(text);
    const title = titles.find(([words]) => letters.includes(words))?.[1];
    return title && (isShown(element) || style(element).display === "contents") ? [{ element, title, text }] : [];
  });
}

const valueOf = (field) => (field.isContentEditable ? field.innerText : field.matches("select") ? (field.selectedOptions[0]?.label ?? "") : field.value);
function valuesIn(root, labels) {
  const fields = controlsIn(root, "field");
  const found = labels.map((label) => [label, byName(fields, label)]);
  return Object.fromEntries(found.filter(([, field]) => field).map(([label, field]) => [label, valueOf(field)]));
}

// The controls that a target may mean, or why there is none.
function findControls(layout, { form, row, kind, name }) {
  lookAfresh();
  let root = form ? findForm(layout.forms[form]) : document.documentElement;
  if (row) root = findRows(layout, findForm(layout.forms.editor)).find(({ title }) => title === row)?.element;
  if (!root) return row ? "its row is not in the list" : "its form is not on the screen";
  const scored = controlsIn(root, kind).map((element) => [fit(labelOf(element), name), element]);
  const least = row && scored.every(([score]) => score < 2) ? 1 : 2;
  const fitting = scored.filter(([score]) => score >= least).sort((a, b) => b[0] - a[0]);
  return fitting.length ? fitting.map(([, element]) => element) : "there is none of that name";
}

// Where to click, or why one cannot. What a toast covers is still within reach of the keyboard.
function approach(element) {
  if (!isEnabled(element) || element.readOnly) return { why: "it is disabled" };
  const modal = everything(":modal").at(-1);
  if ((modal && !within(element, modal)) || lineage(element).some((e) => e.inert)) return { why: "a dialog is in the way" };
  if (!facesOf(element).length) return { why: "it cannot be seen" };
  const place = aim(element);
  if (!place.obstacle) return place;
  const { left, top, width, height } = element.getBoundingClientRect();
  const cover = document.elementFromPoint(left + width / 2, top + height / 2);
  const isWide = (e) => style(e).position === "fixed" && e.offsetWidth * e.offsetHeight > 0.6 * innerWidth * innerHeight;
  return cover && !lineage(cover).some((e) => isWide(e) && !within(element, e)) ? {} : { why: `“${place.obstacle}” is in the way` };
}

// The title of the record that a control belongs to, by the nearest text that has one.
function titlesNear(element, titles) {
  for (const holder of lineage(element)) {
    const text = squashed(holder === element ? labelOf(element) : textOf(holder));
    const found = titles.filter((title) => text.includes(squashed(title)));
    if (found.length) return found;
  }
  return [];
}

// The events of a click, for a fraction of what the browser's own cost.
async function click(element, { x = 0, y = 0 }) {
  const options = { bubbles: true, cancelable: true, composed: true, clientX: x, clientY: y, detail: 1, view: window };
  const send = (type) => element.dispatchEvent(new (type[0] === "p" ? PointerEvent : MouseEvent)(type, { ...options, pointerType: "mouse", isPrimary: true }));
  send("pointerdown");
  if (send("mousedown")) element.focus({ preventScroll: true });
  await null;
  for (const type of ["pointerup", "mouseup", "click"]) send(type);
}

// As the browser does with its next frame, which may come late or never.
function dropsFocus() {
  const at = focused();
  if (!at || (!at.matches(":disabled") && rendered(at))) return false;
  at.blur();
  return focused() !== at;
}

let said = "";
Object.assign(agent, {
  // Lets the page's time pass, and stops early when the page sends something.
  async run(until, packets, awaited, mark) {
    const [start, heard] = [performance.now(), []];
    let [delivered, state] = [0, null];
    const sharedAtStart = (marks.shared ??= 0);
    if (awaited) await awaitMark(awaited);
    if (isFirstPass && stage(null).wantsFrames) for (const _ of [1, 2]) await frame();
    if (isFirstPass) lookAfresh();
    isFirstPass = false;
    for (let animating = true, isIdle = false; ; ) {
      if (!isIdle) state = await quiet();
      if (changed || animating) animating = catchAnimations();
      if (changed) {
        changed = false;
        const now = JSON.stringify({ alerts: messages(ALERTS), statuses: messages(STATUSES) });
        if (now !== said) heard.push(JSON.parse((said = now)));
      }
      if (traffic.sent.length || performance.now() - start > SLICE_MS) break;
      const next = packets[delivered];
      isIdle = false;
      if (next && next.at <= clock) {
        network(packets[delivered++]);
        continue;
      }
      const left = Math.min(until, next?.at ?? until) - clock;
      const timer = state.nextTimer ?? Infinity;
      if (left <= 0 && timer > 0) break;
      if (Math.min(left, timer) > 1 && dropsFocus()) continue;
      const most = Math.max(0, animating ? Math.min(left, 2 * FRAME_MS) : left);
      state = stage(most);
      clock = left - state.passed < 1e-6 ? clock + Math.max(left, 0) : clock + state.passed;
      clock = Math.round(clock * 1e3) / 1e3;
      const finished = moveAnimations(state.passed);
      if (finished && state.wantsFrames) await frame();
      isIdle = timer > most && !finished;
    }
    const hasShared = (marks.shared = network().shared ?? 0) !== sharedAtStart;
    if (mark && hasShared) sendMark(mark);
    usesFrames ||= !!state.usesFrames;
    const result = { ...traffic, load, clock, delivered, heard, hasShared, stalls, usesFrames, nextTimer: state.nextTimer ?? null, consoleCalls: state.consoleCalls ?? 0 };
    traffic = { sent: [], aborted: [] };
    return JSON.stringify(result);
  },

  screen(layout) {
    lookAfresh();
    const forms = Object.entries(layout.forms).map(([key, form]) => [key, findForm(form)]).filter(([, form]) => form);
    const rows = findRows(layout, new Map(forms).get("editor"));
    const buttons = everything(BUTTONS).filter(rendered).map((element) => [element, labelOf(element)]);
    const isOwn = (element) => !forms.some(([, form]) => within(element, form)) || element.type === "password";
    const at = focused();
    return JSON.stringify({
      rows: rows.map(({ element, title, text }) => ({
        title,
        text,
        boxes: Object.fromEntries(controlsIn(element, "box").map((box) => [labelOf(box), !!isChecked(box)])),
      })),
      forms: Object.fromEntries(forms.map(([key, form]) => [key, valuesIn(form, layout.labels)])),
      fields: Object.fromEntries(everything(FIELDS).filter((e) => rendered(e) && isOwn(e)).map((e) => [labelOf(e), valueOf(e)])),
      buttons: buttons.map(([element, name]) => [name, fit(name, layout.discard) >= 2 ? titlesNear(element, layout.titles) : []]),
      regions: Object.fromEntries(groups().filter((e) => layout.regions.some((name) => fit(groupName(e), name) >= 2) && isShown(e)).map((e) => [groupName(e), tidy(textOf(e))])),
      alerts: messages(ALERTS),
      text: tidy([textOf(document.body ?? document.documentElement), ...everything(FIELDS).filter(rendered).map(valueOf)].join(" ")),
      address: location.pathname + location.search + location.hash,
      focus: at?.matches(CONTROLS) ? [labelOf(at), rows.find(({ element }) => within(at, element))?.title ?? ""] : ["", ""],
    });
  },
  hasComplained: () => invalid.length > 0, // with the browser's own bubble
  legible: () => readTexts().filter((text) => text.clear).map((text) => text.words).join(" "),

  // With `byMouse`, gives the point to click. Without a point, the control has been pressed.
  async press(layout, target, { nth = 0, only = null, focus = false, byMouse = false }) {
    let found = findControls(layout, target);
    if (typeof found === "string") return { why: found };
    if (only) found = found.filter((element) => titlesNear(element, layout.titles).every((title) => only.includes(title)));
    let place = { why: "there is none of that name" };
    for (const [index] of found.entries()) {
      const element = found[(index + nth) % found.length];
      if ((place = approach(element)).why) continue;
      const checked = !!isChecked(element);
      if (byMouse && "x" in place) return { ...place, checked };
      if (focus) element.focus();
      else await click(element, place);
      return { checked };
    }
    return place;
  },

  // Types over what the fields hold, if all of them can be used. Gives what they held.
  async fill(layout, { form }, entries) {
    lookAfresh();
    const locate = () => {
      const root = form ? findForm(layout.forms[form]) : document.documentElement;
      const fields = root ? controlsIn(root, "field") : [];
      return root && entries.map(([label]) => byName(fields, label));
    };
    let fields = locate();
    if (!fields) return { why: "the form is not on the screen" };
    for (const [index, field] of fields.entries()) {
      if (!field) return { why: `it has no field named “${entries[index][0]}”` };
      const { why } = index && isEnabled(field) && !field.readOnly ? {} : approach(field);
      if (why) return { why };
    }
    const held = fields.map(valueOf);
    for (const [index, [, text]] of entries.entries()) {
      if (!fields[index]?.isConnected) fields = locate() ?? [];
      const field = fields[index];
      field?.focus();
      if (field?.matches("select")) {
        const option = byName([...field.options], text, 2, (each) => each.label);
        if (!option) return { why: `it has no option “${text}”` };
        if (!option.selected) (option.selected = true), announce(field, "input", "change");
      } else if (field?.type === "datetime-local") {
        field.value = text.replace(" ", "T");
        announce(field, "input", "change");
      } else if (field) {
        field.select ? field.select() : getSelection().selectAllChildren(field);
        document.execCommand(text ? "insertText" : "delete", false, field.type === "number" ? text.replaceAll(",", "") : text);
      }
      await null;
    }
    return { held };
  },

  // False if that would leave the page.
  async travel(steps) {
    if (!(steps < 0 ? navigation.canGoBack : navigation.canGoForward)) return false;
    const arrived = new Promise((resume) => addEventListener("popstate", resume, { once: true }));
    history.go(steps);
    await Promise.race([arrived, pause(LOCAL_WORK_MS / 2)]);
    return true;
  },
});
