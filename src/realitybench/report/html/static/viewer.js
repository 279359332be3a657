// The open item: its prompt, and the runs' answers side by side.

const MOST_COLUMNS = 4; // with more runs than this, each can be put away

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
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const isTaken = event.altKey || event.metaKey || event.target.matches("select");
      if (by && !isTaken) this.step(by);
    };
  }

  async show(board, row) {
    const at = board.found.indexOf(row);
    const place = at < 0 ? "" : `${number(at + 1)} of ${number(board.found.length)}`;
    this.dialog.querySelector(".place").textContent = place;
    if (this.row === row) return;
    Object.assign(this, { board, row });
    this.dialog.querySelector("h2").textContent = row.id;
    if (!this.dialog.open) this.dialog.showModal();
    if (this.body.contains(document.activeElement)) this.body.focus();
    this.body.replaceChildren(el("p.caption", "Loading…"));
    let contents;
    try {
      const item = (await loadPart(row.part))[row.at];
      contents = [this.question(row, item), ...this.answers(board, item)];
    } catch (error) {
      contents = [el("p.notice", error.message)];
    }
    if (this.row !== row) return;
    this.body.replaceChildren(...contents);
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
    this.row = null;
    this.dialog.close();
  }

  leave() {
    const { board, row } = this;
    board.change({ item: "" });
    board.focusOn(row);
  }

  step(by) {
    const { board } = this;
    const at = board.found.indexOf(this.row) + by;
    if (board.found[at]) board.change({ item: board.found[at].id, page: pageOf(at) });
  }

  question(row, item) {
    const tags = Object.entries(row.tags).filter(([, values]) => values.length);
    const chip = ([tag, values]) => el("span", `${inWords(tag)}: ${values.join(", ")}`);
    return el(
      "div.question",
      item.images.map((source) => picture(source, "The image that the models saw", NO_INPUT)),
      el(
        "div",
        el("p.label", "Prompt"),
        el("p.prompt.cut", item.prompt),
        el("p.chips", tags.map(chip)),
      ),
    );
  }

  answers(board, item) {
    const columns = item.answers.map((repeats, run) => answerColumn(board, run, repeats));
    const beside = el("div.columns", columns);
    beside.prepend(...board.chosenRuns().map((run) => columns[run]));
    if (columns.length <= MOST_COLUMNS) return [beside];
    const boxes = columns.map((column, run) => {
      column.hidden = board.putAway.has(run);
      const onchange = (event) => {
        column.hidden = !event.target.checked;
        board.putAway[column.hidden ? "add" : "delete"](run);
      };
      const box = el("input", { type: "checkbox", checked: !column.hidden, onchange });
      return el("label", box, board.runName(run));
    });
    return [el("div.chips.choice", { role: "group", ariaLabel: "Runs to show" }, boxes), beside];
  }
}
