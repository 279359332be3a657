// Changes go through one queue, in order. The list shows only what the server has confirmed.
// A feature wraps parts of `page`, and `fault` turns a counterfactual on.
const { names, contract } = APP;
const [TITLE, ...EDITABLE] = APP.fields;
const FLAG = APP.flag.key;
const fault = (name) => FAULTS.includes(name);
const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));
const backoff = (tries) => (fault("hammers") ? 200 : Math.min(8000, 1000 * 2 ** tries));
const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const button = (name, onclick) => make("button", { type: "button", onclick }, name);
const setText = (element, text) => element.textContent !== text && (element.textContent = text);

const known = new Map(); // the server's records by id, as far as the page has heard
const heardAt = new Map(); // of a record's last change, on a counter that loads share
const deleted = new Set();
const rows = new Map();
let [moment, lastLoad, floor, loadError, editing, queue] = [0, 0, 0n, "", null, []];

const ui = {
  tools: make("nav"),
  status: make("div", { role: "status" }),
  alerts: make("div", { role: "alert" }),
  list: make("tbody"),
};
const kinds = {
  text: { read: (text) => text, write: (value) => value },
  number: { read: Number, write: String },
};
const shown = (field, record) => (kinds[field.kind].show ?? kinds[field.kind].write)(record[field.key], field);
const around = (name, wrapper) => {
  const inner = page[name];
  page[name] = (...args) => wrapper(inner, ...args);
};

const page = {
  parse: (text) => JSON.parse(text, (key, value) => (key === "id" ? String(value) : value)),
  unwrap: (body) => (contract.record_key ? body?.[contract.record_key] : body),
  message: (reply) => contract.error_path.reduce((part, step) => part?.[step], reply.body) ?? "",
  read: (response) => response.text(),

  // The status is 0 if the reply does not tell what has become of the request.
  async call(method, path, body, headers = {}, signal) {
    try {
      const options = { method, signal, headers: { "Content-Type": "application/json", ...headers } };
      const response = await fetch(path, { ...options, body: body && JSON.stringify(body) });
      const text = await page.read(response, signal);
      if (fault("trusts-any-200") && response.ok && method === "DELETE") return { status: 204 };
      return { status: response.status, headers: response.headers, body: response.status === 204 ? null : page.parse(text) };
    } catch {
      return { status: 0 };
    }
  },

  take(record) {
    const old = known.get(record.id);
    const isOld = deleted.has(record.id) || old?.[contract.version] > record[contract.version];
    if (!isOld || fault("trusts-replies")) known.set(record.id, record);
  },
  hear(record) {
    heardAt.set(record.id, ++moment);
    page.take(record);
  },
  // A reply to a change may be older than a list that no longer has the record.
  confirm: (record) => (known.has(record.id) || fault("revives-rows") ? page.hear(record) : page.load()),
  drop(id) {
    deleted.add(id);
    known.delete(id);
  },

  query: () => ({}),
  matches: () => true,
  async fetchPage(query) {
    const { status, body } = await page.call("GET", `${contract.path}?${new URLSearchParams(query)}`);
    return status === 200 ? { ...body, records: body[contract.list_key], floor: 0n } : null;
  },
  fetchList: (query) => page.fetchPage(query),
  loaded() {},
  async load(tries = 0) {
    const start = (lastLoad = ++moment);
    const list = await page.fetchList(page.query(), () => start === lastLoad);
    if (start !== lastLoad && !(list && fault("takes-any-reply"))) return;
    loadError = list || fault("fails-silently") ? "" : "The list could not be loaded. Trying again.";
    if (list) {
      const listed = new Set(list.records.map(({ id }) => id));
      for (const id of known.keys()) {
        if (!listed.has(id) && (!(heardAt.get(id) > start) || fault("trusts-replies"))) known.delete(id);
      }
      list.records.forEach((record) => page.take(record));
      floor = list.floor;
      page.loaded(list);
    } else setTimeout(() => start === lastLoad && page.load(tries + 1), backoff(tries));
    page.render();
  },

  changes: () => queue,
  store: (changes) => void (queue = changes),
  update(change, more) {
    Object.assign(change, more);
    page.store(page.changes().map((each) => (each.key === change.key ? change : each)));
    page.render();
  },
  remove(change) {
    page.store(page.changes().filter(({ key }) => key !== change.key));
    page.render();
  },
  submit(change) {
    page.store([...page.changes(), { key: crypto.randomUUID(), ...change }]);
    if (fault("says-saved-at-once")) ui.status.textContent = `${names.saved}: ${change.title}`;
    page.render();
    page.pump();
  },
  next: () => page.changes().find((change) => !change.error),
  exclusively: ((last) => (work) => (last = last.then(work)))(Promise.resolve()),
  pump: () =>
    page.exclusively(async () => {
      for (let change, tries = 0; !fault("never-sends") && (change = page.next()); ) {
        if (await page.attempt(change)) tries = 0;
        else if (fault("gives-up")) page.remove(change);
        else await sleep(backoff(tries++));
      }
    }),
  keyOf: (change) => (fault("new-keys") || fault("forgets-the-doubt") ? crypto.randomUUID() : change.key),
  request: ({ kind, id, values }) =>
    kind === "add" ? ["POST", contract.path, values] : [kind === "edit" ? contract.edit_method : "DELETE", `${contract.path}/${id}`, values],
  send(change, headers) {
    const [method, path, body] = page.request(change);
    if (fault("sends-twice")) page.call(method, path, body, headers);
    return page.call(method, path, body, { ...headers, [contract.key_header]: page.keyOf(change) });
  },
  // False if it is to be tried again.
  async attempt(change) {
    const wasInDoubt = change.inDoubt;
    page.update(change, { inDoubt: true });
    const reply = await page.send(change, {});
    const isGone = reply.status === 404 && change.kind === "delete";
    if (reply.isParked) return true;
    // Without a key, an earlier attempt at an edit may have been made before the record went.
    const isKeyed = contract.keyed_methods.includes(contract.edit_method);
    if (reply.status === 404 && change.kind === "edit" && wasInDoubt && !isKeyed && !fault("forgets-the-doubt")) {
      page.update(change, { error: "It has since been deleted.", isUnknown: true });
    } else if (page.isRefusal(change, reply, wasInDoubt)) page.refuse(change, page.message(reply) || "No reason was given.");
    else if (isGone || (reply.status >= 200 && reply.status < 300)) {
      page.finish(change, reply);
      page.remove(change);
      if (wasInDoubt && !fault("trusts-replies")) page.load(); // a repeated reply is an old one
    } else {
      page.update(change, reply.status ? { inDoubt: wasInDoubt } : { isUnanswered: true });
      return false;
    }
    return true;
  },
  isRefusal: (change, { status }) => [contract.refusal, 409].includes(status) || (status === 404 && change.kind !== "delete"),
  refuse(change, error) {
    page.update(change, { error, ...(fault("forgets-refused") && { typed: [] }) });
  },
  finish(change, reply) {
    if (change.kind === "delete") page.drop(change.id);
    else (change.kind === "add" ? page.hear : page.confirm)(page.unwrap(reply.body));
    ui.status.textContent = `${names.saved}: ${change.title}`;
    if (change.kind === "add" && fault("form-waits")) ui.adder.reset();
  },

  // The record as it will be, once the changes that are waiting have been made.
  pending: (id) => page.changes().filter((change) => change.id === id && change.kind === "edit" && !change.error),
  expected: (record) => Object.assign({}, record, ...page.pending(record.id).map(({ values }) => values)),
  edit(record, values, more) {
    page.submit({ kind: "edit", id: record.id, title: record[TITLE.key], record, values, ...more });
  },
  openEditor(record) {
    const texts = EDITABLE.map((field) => kinds[field.kind].write(page.expected(record)[field.key], field));
    editing = { record, texts, before: [record, ...page.pending(record.id).map(({ values }) => values)] };
    for (const [index, { key }] of EDITABLE.entries()) ui.editor.elements[key].value = texts[index];
    ui.editor.hidden = false;
  },
  control: (field) => make("input", { name: field.key, required: field === TITLE }),
  form(name, fields, action, onSubmit, ...more) {
    const labels = fields.map((field) => make("label", {}, field.label, page.control(field)));
    const form = make("form", { ariaLabel: name }, make("h2", {}, name), ...labels, make("button", {}, action), ...more);
    form.onsubmit = (event) => {
      event.preventDefault();
      const typed = fields.map(({ key }) => form.elements[key].value);
      const isChanged = (_, index) => form === ui.adder || typed[index] !== editing.texts[index] || fault("sends-all-fields");
      try {
        const values = fields.filter(isChanged).map((field) => [field.key, kinds[field.kind].read(form.elements[field.key].value, field)]);
        page.invalid = "";
        onSubmit(Object.fromEntries(values), typed.filter(isChanged));
      } catch (error) {
        page.invalid = error.message;
      }
      page.render();
    };
    return form;
  },

  row(id) {
    const record = () => known.get(id);
    const onchange = ({ target }) => fault("ticks-nothing") || page.edit(record(), { [FLAG]: target.checked });
    const remove = () => fault("deletes-nothing") || page.submit({ kind: "delete", id, title: record()[TITLE.key] });
    const box = make("label", {}, make("input", { type: "checkbox", name: FLAG, onchange }), APP.flag.label);
    const actions = make("td", {}, box, " ", button(names.edit, () => page.openEditor(record())), " ", button(names.delete, remove));
    return make("tr", {}, ...[...APP.fields, ...APP.tallies].map(() => make("td")), actions);
  },
  fillRow(row, record) {
    for (const [index, field] of [...APP.fields, ...APP.tallies].entries()) {
      const text = fault("hides-a-field") && index === 1 ? "" : shown(field, record);
      if (fault("writes-html")) row.cells[index].innerHTML = text;
      else setText(row.cells[index], text);
    }
    row.querySelector(`[name=${FLAG}]`).checked = page.expected(record)[FLAG];
  },
  // Each is a text, and then its buttons as pairs of a name and an action.
  notice(change) {
    const text = [`${change.isUnknown ? names.unconfirmed : names.rejected}: ${change.title}.`, change.error, ...(change.typed ?? [])].join(" ");
    if (change.error) return [text, [names.discard, () => page.remove(change)]];
    return change.isUnanswered ? [`${names.unconfirmed}: ${change.title}`] : [];
  },
  notices: () => [[loadError], [page.invalid], ...page.changes().map((change) => page.notice(change))],
  render() {
    const isListed = (record) => BigInt(record.id) >= floor && (page.matches(record) || fault("filters-on-server-only"));
    const records = [...known.values()].filter(isListed).sort((a, b) => (BigInt(a.id) < BigInt(b.id) ? 1 : -1));
    if (fault("oldest-first")) records.reverse();
    for (const [id, row] of rows) if (!records.some((record) => record.id === id) || fault("draws-anew")) row.remove(), rows.delete(id);
    for (const [place, record] of records.entries()) {
      if (!rows.has(record.id)) ui.list.insertBefore(rows.set(record.id, page.row(record.id)).get(record.id), ui.list.rows[place] ?? null);
      page.fillRow(rows.get(record.id), record);
    }
    const notices = page.notices().filter(([text]) => text);
    if (JSON.stringify(notices) === page.noticed) return;
    page.noticed = JSON.stringify(notices);
    ui.alerts.replaceChildren(...notices.map(([text, ...actions]) => make("p", {}, text, " ", ...actions.map((action) => button(...action)))));
  },

  start() {
    const add = (values, typed) => {
      if (fault("adds-no-note")) values[EDITABLE.at(-1).key] = "";
      if (!fault("form-waits")) ui.adder.reset();
      page.submit({ kind: "add", title: values[TITLE.key], values, typed });
    };
    const save = (values, typed) => {
      ui.editor.hidden = true;
      if (Object.keys(values).length && !fault("edits-nothing")) page.edit(editing.record, values, { typed, before: editing.before });
    };
    ui.adder = page.form(names.new_form, APP.fields, names.add, add);
    ui.editor = page.form(names.editor, EDITABLE, names.save, save, button(names.cancel, () => (ui.editor.hidden = true)));
    ui.editor.hidden = true;
    ui.tools.append(button(names.refresh, () => page.load()));
    const table = make("table", { ariaLabel: names.list }, ui.list);
    document.body.prepend(make("h1", {}, names.list), ui.adder, ui.status, ui.alerts, ui.tools, ui.editor, table);
    if (fault("wipes-drafts")) setInterval(() => ui.adder.reset(), 3000);
    page.load();
    page.pump();
  },
};
