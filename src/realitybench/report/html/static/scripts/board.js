// A board's list of items, and its filters. Only one page of it is ever in the document.

const PAGE = 24;
const MOST_CHOICES = 1000; // of one tag
const pageOf = (at) => (at < PAGE ? "" : Math.floor(at / PAGE) + 1);
const byName = new Intl.Collator("en", { numeric: true }).compare;

class Board {
  rows = [];
  found = [];
  tags = new Map();
  putAway = new Map();
  query = new URLSearchParams();

  constructor(id, described) {
    Object.assign(this, described, { id });
    for (const name of ["figures", "terms"]) this[name] = new Map(described[name]);
    this.view = document.getElementById(`view-${id}`);
    for (const name of ["filters", "pair", "count", "items", "pages"]) {
      this[name] = this.view.querySelector(`.browser .${name}`);
    }
    for (const tabs of this.view.querySelectorAll(".tabs")) {
      tabs.onclick = ({ target }) => {
        if (!target.matches("button")) return;
        this.change({ figure: "", [tabs.dataset.key]: target.value, ...this.tabOver(tabs) });
      };
    }
  }

  // A figure's tab means nothing without the breakdown that it is in.
  tabOver(tabs) {
    const by = this.view.querySelector("[data-key=by] [aria-pressed=true]").value;
    return tabs.dataset.key === "figure" ? { by } : {};
  }

  runName(run) {
    return this.view.querySelector("template").content.children[run].cloneNode(true);
  }

  change(changes) {
    replaceEntry(address(this.id, this.query, changes));
  }

  // `gone` says what else the address names that this report lacks.
  show(query, gone) {
    Object.assign(this, { query, goneAbove: gone });
    if (!this.started) this.addFilters();
    this.started ??= this.load();
    this.update();
  }

  // The first part is shown at once, and the rest follow.
  async load() {
    try {
      const [first, ...rest] = this.index;
      for (const row of first ? await loadPart(first) : []) this.add(row);
      if (rest.length) {
        this.update();
        await pageHasLoaded;
      }
      for (const rows of await Promise.all(rest.map(loadPart))) rows.forEach(this.add, this);
    } catch (error) {
      this.count.before(el("p.notice", error.message));
    }
    this.isLoaded = true;
    this.addTagFilters();
    this.update();
  }

  add(row) {
    row.id = row.id.toWellFormed(); // as it comes back from the address
    this.rows.push(row);
    for (const [tag, values] of Object.entries(row.tags)) {
      for (const value of values) this.tags.set(tag, (this.tags.get(tag) ?? new Set()).add(value));
    }
  }

  addFilters() {
    const several = this.runs.length > 1;
    const outcomes = [...OUTCOMES].filter(([, [, offered]]) => several || offered === "any");
    const runs = this.runs.map(({ key, name }) => [key, name]);
    const search = el("input", {
      type: "search",
      name: "q",
      placeholder: "Id, or start of prompt",
    });
    this.filters.append(el("label", "Search", search));
    if (several) {
      const all = this.current < this.runs.length ? "Latest of each" : "All runs";
      this.addChoice("Run", "run", all, runs);
      this.addChoice("Beside", "vs", "No other run", runs);
    }
    const shows = outcomes.map(([key, [name]]) => [key, name]);
    this.addChoice("Show", "show", "All items", shows);
    this.filters.onsubmit = (event) => event.preventDefault();
    this.filters.oninput = ({ target }) => {
      const changes = { [target.name]: target.value, page: "" };
      const query = new URLSearchParams({ ...Object.fromEntries(this.query), ...changes });
      if (!this.isOffered(query.get("show"), query)) changes.show = "";
      this.change(changes);
    };
  }

  isOffered(outcome, query) {
    return OUTCOMES.get(outcome)?.[1] !== "pair" || this.chosenRuns(query).length === 2;
  }

  addChoice(label, name, all, choices) {
    const options = [["", all], ...choices].map(([value, text]) => el("option", { value }, text));
    this.filters.append(el("label", label, el("select", { name, ariaLabel: label }, options)));
  }

  addTagFilters() {
    for (const [tag, values] of this.tags) {
      if (values.size > MOST_CHOICES) continue;
      const choices = [...values].sort(byName).map((value) => [value, value]);
      this.addChoice(inWords(tag), TAG + tag, "All", choices);
    }
  }

  jump(section) {
    const heading = this.view.querySelector(`.${section} h2`);
    heading?.scrollIntoView();
    heading?.focus();
  }

  // The runs that the address names, by number.
  chosenRuns(query = this.query) {
    const named = ["run", "vs"].map((name) => this.runs.findIndex((r) => r.key === query.get(name)));
    return [...new Set(named)].filter((run) => run >= 0);
  }

  // Which runs the list shows, which others they are held against, and on which aspects.
  scope() {
    const chosen = this.chosenRuns();
    const current = [...Array(this.current).keys()];
    const values = [...this.query].filter(([key]) => key.startsWith(TAG)).map(([, value]) => value);
    return {
      shown: chosen.length ? chosen : current,
      others: chosen.length === 1 ? (this.current > 1 ? current : [...this.runs.keys()]) : [],
      aspects: values.filter((value) => this.aspects.includes(value)),
    };
  }

  // Gives what the address names in vain.
  showTabs() {
    const gone = [];
    let within = this.view.querySelector(".breakdowns");
    for (const key of ["by", "figure"]) {
      const buttons = [...(within?.querySelectorAll(":scope > .tabs > button") ?? [])];
      const panels = [...(within?.querySelectorAll(":scope > .panel") ?? [])];
      const named = buttons.findIndex((button) => button.value === this.query.get(key));
      if (named < 0 && this.query.has(key)) gone.push(`the breakdown “${this.query.get(key)}”`);
      const pressed = Math.max(named, 0);
      buttons.forEach((button, at) => {
        button.ariaPressed = at === pressed;
        panels[at].hidden = at !== pressed;
      });
      within = panels[pressed];
    }
    return gone;
  }

  unknownNames() {
    const gone = [];
    for (const [key, value] of this.query) {
      if (key === "run" || key === "vs") {
        if (!this.runs.some((run) => run.key === value)) gone.push(`the run “${value}”`);
      } else if (key === "show") {
        if (!OUTCOMES.has(value)) gone.push(`the filter “${value}”`);
      } else if (!this.isLoaded) {
        continue;
      } else if (key === "item") {
        if (!this.rows.some((row) => row.id === value)) gone.push(`the item “${value}”`);
      } else if (key.startsWith(TAG) && !this.tags.get(key.slice(TAG.length))?.has(value)) {
        gone.push(`the ${key.slice(TAG.length)} “${value}”`);
      }
    }
    return gone;
  }

  update() {
    if (this.view.hidden) return;
    const names = [...this.showTabs(), ...this.unknownNames()];
    const lacking = names.length && `This report does not have ${names.join(" or ")}, which the address names.`;
    this.gone = [...this.goneAbove, lacking].filter(Boolean);
    sayGone(this.gone);
    const listed = `${address(this.id, this.query, { item: "" })} ${this.rows.length} ${this.isLoaded}`;
    if (listed !== this.listed) this.list();
    this.listed = listed;
    const open = this.query.has("item") && this.rows.find((r) => r.id === this.query.get("item"));
    if (open) viewer.show(this, open);
    else viewer.hide();
  }

  async showPair() {
    const pair = this.chosenRuns();
    if (`${pair}` === this.paired) return;
    this.paired = `${pair}`;
    this.pair.replaceChildren();
    if (pair.length < 2) return;
    const tests = this.tests ? await loadPart(this.tests).catch(() => []) : [];
    if (`${pair}` === this.paired) this.pair.replaceChildren(pairTable(this, pair, tests));
  }

  list() {
    const query = new URLSearchParams(this.query);
    if (!this.isOffered(query.get("show"), query)) query.delete("show");
    for (const field of this.filters.elements) field.value = query.get(field.name) ?? "";
    for (const option of this.filters.elements.show.options) {
      option.disabled = !this.isOffered(option.value, query);
    }
    this.showPair();
    const scope = this.scope();
    const runs = scope.shown;
    this.found = matching(this.rows, query, scope);
    const last = Math.max(1, Math.ceil(this.found.length / PAGE));
    const page = Math.min(last, Math.max(1, parseInt(this.query.get("page")) || 1));
    const shown = this.found.slice((page - 1) * PAGE, page * PAGE);
    const hasPictures = shown.some((row) => row.image || row.cells[runs[0]].image);
    const hadFocus = this.items.contains(document.activeElement) && document.activeElement.hash;
    this.items.classList.toggle("gallery", runs.length === 1 && hasPictures);
    this.items.replaceChildren(...shown.map((row) => el("li", card(this, row, scope))));
    [...this.items.querySelectorAll("a")].find((link) => link.hash === hadFocus)?.focus();
    this.shown = shown;

    const all = counted(this.rows.length, "item");
    const some = this.found.length < this.rows.length;
    const tab = [...this.query].filter(([key]) => key === "by" || key === "figure");
    const clear = el("a", "Clear filters", { href: address(this.id, tab) });
    const aspects = scope.aspects.join(" and ");
    const narrow = aspects && el("span", `Each verdict here is on ${aspects} alone.`);
    const words = this.isLoaded
      ? `${some ? `${number(this.found.length)} of ` : ""}${all}`
      : "Loading…";
    this.count.replaceChildren(words, narrow, some || aspects ? clear : "");

    const turn = (text, to) =>
      el("button.button", text, {
        disabled: to < 1 || to > last,
        onclick: () => {
          addEntry(address(this.id, this.query, { page: to }));
          this.jump("answers");
        },
      });
    const place = el("span", `Page ${number(page)} of ${number(last)}`);
    this.pages.replaceChildren(turn("← Previous", page - 1), place, turn("Next →", page + 1));
    this.pages.hidden = last === 1;
  }

  focusOn(row) {
    this.items.children[this.shown.indexOf(row)]?.firstChild.focus();
  }
}
