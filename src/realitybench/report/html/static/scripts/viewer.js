// The open item: its prompt, and the runs' answers side by side.

const MOST_COLUMNS = 4; // with more runs than this, each can be put away
const MOST_AT_FIRST = 8; // the rest are put away until they are asked for
const SCROLL_KEYS = /^(Arrow(Up|Down)|Page(Up|Down)|Home|End)$/;

class Viewer {
  dialog = document.getElementById("viewer");
  body = this.dialog.querySelector(".body");
  steps = [...this.dialog.querySelectorAll("[data-step]")];

  constructor() {
    for (const button of this.steps) button.onclick = () => this.step(+button.dataset.step);
    this.dialog.querySelector("[data-close]").onclick = () => this.leave();
    this.dialog.onclick = (event) => {
      if (event.target === this.dialog) this.leave();
    };
    this.dialog.oncancel = (event) => {
      event.preventDefault();
      this.leave();
    };
    this.dialog.onkeydown = (event) => {
      const { key, target } = event;
      const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
      const isTaken = event.altKey || event.metaKey || target.matches("select");
      if (by && !isTaken) this.step(by);
      if (SCROLL_KEYS.test(key) && !this.body.contains(target)) this.body.focus();
    };
  }

  async show(board, row) {
    const at = board.found.indexOf(row);
    const place = at < 0 ? "" : `${number(at + 1)} of ${number(board.found.length)}`;
    this.dialog.querySelector(".place").textContent = place;
    const showing = [board.id, row.id, board.chosenRuns(), board.gone].join("\n");
    if (this.showing === showing) return;
    Object.assign(this, { board, row, showing });
    this.dialog.querySelector("h2").textContent = row.id;
    const wasOpen = this.dialog.open;
    if (!wasOpen) this.dialog.showModal();
    if (!wasOpen || this.body.contains(document.activeElement)) this.body.focus();
    this.body.replaceChildren(el("p.caption", "Loading…"));
    let contents;
    try {
      const item = (await loadPart(row.part))[row.at];
      const gone = board.gone.length > 0 && el("p.notice", board.gone.join(" "));
      const text = el("div", gone, this.question(item), this.answers(board, item));
      contents = [el("div.item-view", this.inputs(board, item), text)];
    } catch (error) {
      contents = [el("p.notice", error.message)];
    }
    if (this.showing !== showing) return;
    this.body.replaceChildren(...contents);
    this.body.scrollTo(0, 0);
    this.offerWholePrompt();
  }

  offerWholePrompt() {
    const prompt = this.body.querySelector(".prompt");
    if (!prompt) return;
    if (prompt.scrollHeight < 1.3 * prompt.clientHeight) return prompt.classList.remove("cut");
    const button = el("button.whole-prompt", "Show the whole prompt");
    button.onclick = () => {
      button.textContent = prompt.classList.toggle("cut") ? "Show the whole prompt" : "Show less";
    };
    prompt.after(button);
  }

  hide() {
    this.showing = null;
    this.dialog.close();
  }

  leave() {
    const { board, row } = this;
    const page = board.query.get("page") ?? "";
    goBack(() => {
      board.change({ page }); // stepping may have led to another
      board.focusOn(row);
    });
  }

  step(by) {
    const { board } = this;
    const at = board.found.indexOf(this.row) + by;
    if (board.found[at]) board.change({ item: board.found[at].id, page: pageOf(at) });
  }

  inputs(board, item) {
    const description = "The image that the models saw";
    const input = (source) =>
      picture(source, description, NO_INPUT, (place) => {
        const large = picture(source, description, NO_INPUT, zoom.press);
        const figure = el("figure.stage", el("div.view-of", large));
        const runs = this.runs(board).filter((run) => !this.isPutAway(board, run));
        const beside = runs.map((run) => answerColumn(board, run, item, { withPictures: false }));
        zoom.open(description, figure, beside, place, false);
      });
    return item.images.length > 0 && el("div.inputs", item.images.map(input));
  }

  question(item) {
    const { terms } = this.board;
    const tags = Object.entries(item.tags).filter(([, values]) => values.length);
    const listed = (value, at) => [at > 0 && ", ", term(value, terms.get(value))];
    const chip = ([tag, values]) =>
      el("span", term(inWords(tag), terms.get(tag)), ": ", values.map(listed));
    return el(
      "div.question",
      el("p.label", "Prompt"),
      el("p.prompt.cut", item.prompt),
      el("p.chips", tags.map(chip)),
    );
  }

  // Two chosen runs stand alone. One comes first, before each model's latest.
  runs(board) {
    const chosen = board.chosenRuns();
    return chosen.length === 2 ? chosen : [...new Set([...chosen, ...Array(board.current).keys()])];
  }

  isPutAway(board, run) {
    const runs = this.runs(board);
    if (runs.length <= MOST_COLUMNS || board.chosenRuns().includes(run)) return false;
    return board.putAway.get(run) ?? runs.indexOf(run) >= MOST_AT_FIRST;
  }

  answers(board, item) {
    const runs = this.runs(board);
    const beside = el("div.columns");
    const columns = new Map();
    const column = (run) => {
      if (!columns.has(run)) columns.set(run, answerColumn(board, run, item));
      return columns.get(run);
    };
    const fill = () =>
      beside.replaceChildren(...runs.filter((run) => !this.isPutAway(board, run)).map(column));
    fill();
    if (runs.length <= MOST_COLUMNS) return [beside];
    const boxes = runs.map((run) => {
      const onchange = ({ target }) => {
        board.putAway.set(run, !target.checked);
        fill();
      };
      const [checked, disabled] = [!this.isPutAway(board, run), board.chosenRuns().includes(run)];
      const box = el("input", { type: "checkbox", checked, disabled, onchange });
      return el("label", box, board.runName(run).firstChild);
    });
    return [el("div.chips.choice", { role: "group", ariaLabel: "Runs to show" }, boxes), beside];
  }
}
