// A board's list of items, and its filters. Only one page of it is ever in the document.

const PAGE = 24;
const MOST_CHOICES = 1000; // of one tag
const TAG = "tag.";
const pageOf = (at) => (at < PAGE ? "" : Math.floor(at / PAGE) + 1);
const byName = new Intl.Collator("en", { numeric: true }).compare;

// Each has its name with one run, its name with several, and its test of an item's cells.
const OUTCOMES = new Map([
  ["failed", ["Failures", "Failures", (cells) => cells.some((c) => c.fails)]],
  ["hard", [null, "Failed by every run", (cells) => cells.every((c) => c.fails)]],
  ["split", [null, "Runs disagree", (cells) => cells.some((c) => c.fails) && cells.some(allPass)]],
  ["passed", ["Passes", "Passed by every run", (cells) => cells.every(allPass)]],
  ["unscored", ["Not scored", "Not scored", (cells) => cells.some((c) => c.other)]],
]);

function allPass(cell) {
  return cell.passes && !cell.fails && !cell.other;
}

class Board {
  rows = [];
  found = [];
  tags = new Map();
  putAway = new Set();
  query = new URLSearchParams();

  constructor(id, { index, runs, labels }, viewer) {
    Object.assign(this, { id, index, runs, labels, viewer });
    this.view = document.getElementById(`view-${id}`);
    for (const name of ["filters", "count", "items", "pages"]) {
      this[name] = this.view.querySelector(`.browser .${name}`);
    }
    this.addFilters();
    this.view.querySelector("[data-jump]").onclick = (event) => this.jump(event);
  }

  runName(run) {
    return this.view.querySelector("template").content.children[run].cloneNode(true);
  }

  change(changes, options) {
    go(address(this.id, this.query, changes), options);
  }

  show(query) {
    this.query = query;
    this.started ??= this.load();
    this.update();
  }

  // The first part is shown at once, and the rest follow.
  async load() {
    try {
      for (const [at, name] of this.index.entries()) {
        for (const row of await loadPart(name)) this.add(row);
        if (at === 0) this.update();
      }
    } catch (error) {
      this.count.before(el("p.notice", error.message));
    }
    this.isLoaded = true;
    this.addTagFilters();
    this.update();
  }

  add(row) {
    this.rows.push(row);
    for (const [tag, values] of Object.entries(row.tags)) {
      for (const value of values) this.tags.set(tag, (this.tags.get(tag) ?? new Set()).add(value));
    }
  }

  addFilters() {
    const several = this.runs.length > 1;
    const outcomes = [...OUTCOMES].map(([key, names]) => [key, names[+several]]);
    const search = el("input", { type: "search", name: "q", placeholder: "Id, or start of prompt" });
    this.filters.append(el("label", "Search", search));
    this.addChoice("Show", "show", "All items", outcomes.filter(([, name]) => name));
    if (several) this.addChoice("Run", "run", "All runs", [...this.runs.entries()]);
    this.filters.onsubmit = (event) => event.preventDefault();
    this.filters.oninput = ({ target }) => this.change({ [target.name]: target.value, page: "" });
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
    for (const cell of this.view.querySelectorAll("th[data-tag]")) {
      const { tag, value } = cell.dataset;
      if (!this.tags.get(tag)?.has(value)) continue;
      const href = address(this.id, "", { [TAG + tag]: value });
      cell.replaceChildren(el("a", cell.textContent, { href, onclick: (e) => this.jump(e, href) }));
    }
  }

  jump(event, to) {
    event.preventDefault();
    if (to) go(to, { remember: true });
    const heading = this.view.querySelector(".answers h2");
    heading.scrollIntoView();
    heading.focus();
  }

  // The runs that the filters look at, by number.
  chosenRuns() {
    const all = [...this.runs.keys()];
    const chosen = all.filter((run) => this.query.get("run") === `${run}`);
    return chosen.length ? chosen : all;
  }

  matching(runs) {
    const words = (this.query.get("q") ?? "").trim().toLowerCase();
    const tags = [...this.query].filter(([key]) => key.startsWith(TAG));
    const outcome = OUTCOMES.get(this.query.get("show"))?.[2];
    return this.rows.filter(
      (row) =>
        (!outcome || outcome(runs.map((run) => row.cells[run]))) &&
        tags.every(([key, value]) => row.tags[key.slice(TAG.length)]?.includes?.(value)) &&
        (!words || `${row.id}\n${row.prompt}`.toLowerCase().includes(words)),
    );
  }

  update() {
    if (this.view.hidden) return;
    const listed = `${address(this.id, this.query, { item: "" })} ${this.rows.length} ${this.isLoaded}`;
    if (listed !== this.listed) this.list();
    this.listed = listed;
    const open = this.query.has("item") && this.rows.find((r) => r.id === this.query.get("item"));
    if (open) this.viewer.show(this, open);
    else this.viewer.hide();
  }

  list() {
    for (const field of this.filters.elements) field.value = this.query.get(field.name) ?? "";
    const runs = this.chosenRuns();
    this.found = this.matching(runs);
    const last = Math.max(1, Math.ceil(this.found.length / PAGE));
    const page = Math.min(last, Math.max(1, parseInt(this.query.get("page")) || 1));
    const shown = this.found.slice((page - 1) * PAGE, page * PAGE);
    const hasPictures = shown.some((row) => row.image || row.cells[runs[0]].image);
    const hadFocus = this.items.contains(document.activeElement) && document.activeElement.hash;
    this.items.classList.toggle("gallery", runs.length === 1 && hasPictures);
    this.items.replaceChildren(...shown.map((row) => el("li", this.card(row, runs))));
    [...this.items.querySelectorAll("a")].find((link) => link.hash === hadFocus)?.focus();
    this.shown = shown;

    const all = counted(this.rows.length, "item");
    const some = this.found.length < this.rows.length;
    const clear = el("a", "Clear filters", { href: `#${this.id}` });
    const words = this.isLoaded ? `${some ? `${number(this.found.length)} of ` : ""}${all}` : "Loading…";
    this.count.replaceChildren(words, ...(some ? [clear] : []));

    const turn = (text, to) =>
      el("button.button", text, {
        disabled: to < 1 || to > last,
        onclick: (event) => this.jump(event, address(this.id, this.query, { page: to })),
      });
    const place = el("span", `Page ${number(page)} of ${number(last)}`);
    this.pages.replaceChildren(turn("← Previous", page - 1), place, turn("Next →", page + 1));
    this.pages.hidden = last === 1;
  }

  card(row, runs) {
    const cell = (run) => {
      const { image, failed, screenshot } = row.cells[run];
      const small = image && thumbnail(image, "No image");
      if (small && screenshot) small.className = "screenshot";
      return el(
        "div.cell",
        small,
        runs.length > 1 && Object.assign(this.runName(run), { title: this.runs[run] }),
        verdict(row.cells[run]),
        failed && el("small", failed[0] > 1 ? counted(failed[0], "failed check") : failed[1]),
      );
    };
    return el(
      "a.card.item",
      { href: address(this.id, this.query, { item: row.id }) },
      row.image && thumbnail(row.image, "The item set is no longer there."),
      el("div.about", el("b", row.id), el("p", row.prompt)),
      el("div.cells", runs.map(cell)),
    );
  }

  focusOn(row) {
    this.items.children[this.shown.indexOf(row)]?.firstChild.focus();
  }
}
