// A board's list of items, and its filters. Only one page of it is ever in the document.

const PAGE = 24;
const MOST_CHOICES = 1000; // of one tag
const pageOf = (at) => (at < PAGE ? "" : Math.floor(at / PAGE) + 1);
const byName = new Intl.Collator("en", { numeric: true }).compare;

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
    for (const button of this.view.querySelectorAll("[data-jump]")) {
      button.onclick = () => this.jump(button.dataset.jump);
    }
  }

  runName(run) {
    return this.view.querySelector("template").content.children[run].cloneNode(true);
  }

  change(changes) {
    go(address(this.id, this.query, changes));
  }

  show(query) {
    this.query = query;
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
    const outcomes = [...OUTCOMES].map(([key, names]) => [key, names[+several]]);
    const search = el("input", {
      type: "search",
      name: "q",
      placeholder: "Id, or start of prompt",
    });
    this.filters.append(el("label", "Search", search));
    this.addChoice(
      "Show",
      "show",
      "All items",
      outcomes.filter(([, name]) => name),
    );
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
      const onclick = (event) => this.browse(event, href);
      cell.replaceChildren(el("a", cell.textContent, { href, onclick }));
    }
  }

  browse(event, to) {
    event.preventDefault();
    go(to, { remember: true });
    this.jump("answers");
  }

  jump(section) {
    const heading = this.view.querySelector(`.${section} h2`);
    heading.scrollIntoView();
    heading.focus();
  }

  // The runs that the filters look at, by number.
  chosenRuns() {
    const all = [...this.runs.keys()];
    const chosen = all.filter((run) => this.query.get("run") === `${run}`);
    return chosen.length ? chosen : all;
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
    this.found = matching(this.rows, this.query, runs);
    const last = Math.max(1, Math.ceil(this.found.length / PAGE));
    const page = Math.min(last, Math.max(1, parseInt(this.query.get("page")) || 1));
    const shown = this.found.slice((page - 1) * PAGE, page * PAGE);
    const hasPictures = shown.some((row) => row.image || row.cells[runs[0]].image);
    const hadFocus = this.items.contains(document.activeElement) && document.activeElement.hash;
    this.items.classList.toggle("gallery", runs.length === 1 && hasPictures);
    this.items.replaceChildren(...shown.map((row) => el("li", card(this, row, runs))));
    [...this.items.querySelectorAll("a")].find((link) => link.hash === hadFocus)?.focus();
    this.shown = shown;

    const all = counted(this.rows.length, "item");
    const some = this.found.length < this.rows.length;
    const clear = el("a", "Clear filters", { href: `#${this.id}` });
    const words = this.isLoaded
      ? `${some ? `${number(this.found.length)} of ` : ""}${all}`
      : "Loading…";
    this.count.replaceChildren(words, ...(some ? [clear] : []));

    const turn = (text, to) =>
      el("button.button", text, {
        disabled: to < 1 || to > last,
        onclick: (event) => this.browse(event, address(this.id, this.query, { page: to })),
      });
    const place = el("span", `Page ${number(page)} of ${number(last)}`);
    this.pages.replaceChildren(turn("← Previous", page - 1), place, turn("Next →", page + 1));
    this.pages.hidden = last === 1;
  }

  focusOn(row) {
    this.items.children[this.shown.indexOf(row)]?.firstChild.focus();
  }
}
