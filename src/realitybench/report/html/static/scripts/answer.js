// One run's answer to an item: its picture, its conversation, its figures and its checks.

const SHORT_REPLY = 1500; // characters
const OF_A_TURN = 200; // characters of a reply, in a conversation

function answerColumn(board, run, item, { withPictures = true } = {}) {
  const repeats = item.answers[run];
  const name = board.runName(run);
  const column = el(`section.card.answer.${name.firstChild.classList[1]}`);
  const options = repeats.map((answer, at) =>
    el("option", { value: at }, `Answer ${answer.repeat + 1}: ${outcome(answer)}`),
  );
  const chooser = el("select", { ariaLabel: "Repeat", onchange: showRepeat }, options);
  chooser.value = Math.max(
    0,
    repeats.findIndex((answer) => answer.passed === false),
  );
  const [top, talk, rest] = [el("div.top-half"), el("div"), el("div.findings")];

  function showRepeat() {
    const last = repeats[chooser.value] ?? { status: "pending", scores: {}, checks: [] };
    const turns = last.before && withPictures && conversation(board, item, last, show);
    talk.replaceChildren(turns || "");
    show(last);
  }

  function show(answer) {
    const enlarge = (place) => {
      const large = new Stage(answer, zoom.press, stage.chosen);
      const beside = [figures(board, answer), checkList(board, answer, large)];
      zoom.open(board.runs[run].name, large.figure, beside, place, large.hasShots);
    };
    const stage = withPictures && Stage.isNeeded(answer) ? new Stage(answer, enlarge) : null;
    const head = el("header", el("h3", name), explainedVerdict(answer));
    top.replaceChildren(head, stage?.figure ?? "");
    rest.replaceChildren(...findings(board, answer, stage).filter(Boolean));
  }

  showRepeat();
  column.append(el("div.halves", top, el("div.rest", repeats.length > 1 && chooser, talk, rest)));
  return column;
}

function outcome(answer) {
  return "passed" in answer ? (answer.passed ? "pass" : (answer.cause ?? "fail")) : answer.status;
}

function asCell({ passed, status, cause }) {
  const other = passed === undefined && status;
  return { passes: +(passed === true), fails: +(passed === false), other, cause };
}

function explainedVerdict(answer) {
  let meaning = `This answer counts for nothing. ${marks.Scored}`;
  if (answer.cause) meaning = "The model gave no usable answer, which counts as wrong.";
  else if (answer.passed) meaning = "All that is scored on this item is right.";
  else if ("passed" in answer) meaning = "Something that is scored on this item is wrong.";
  else if (answer.status === "nothing scored")
    meaning = "No check decides this item, so no answer to it can pass or fail.";
  const button = term(verdict(asCell(answer)), meaning);
  button.classList.add("plain");
  return button;
}

function findings(board, answer, stage) {
  const isOnShow = "image" in answer || stage?.hasShots;
  const isShort = !isOnShow && answer.text?.length <= SHORT_REPLY;
  const text = (title, words, open) =>
    words && fold("", title, open, () => el("pre", { tabIndex: 0 }, asText(words)));
  return [
    isShort && el("pre", { tabIndex: 0 }, asText(answer.text)),
    figures(board, answer),
    answer.detail && el("p.notice", asText(answer.detail)),
    answer.status === "pending" && el("p.caption", "This run has no graded answer here."),
    answer.site && el("p.caption", "The answer is a whole site, which stays in the run folder."),
    el(
      "div",
      checkList(board, answer, stage),
      !isShort && text("Reply", answer.text, !isOnShow),
      text("Reasoning", answer.reasoning, false),
    ),
  ];
}

function scoresOf(board, answer) {
  return board.answerMetrics
    .filter((name) => Object.hasOwn(answer.scores, name))
    .map((name) => [...board.figures.get(name).slice(0, 2), percent(answer.scores[name])]);
}

function figures(board, answer) {
  const shown = [
    ...scoresOf(board, answer),
    answer.turn && ["Turn", marks.Turn, number(answer.turn)],
    answer.cost > 0 && ["Cost", marks.Cost, `$${+answer.cost.toPrecision(3)}`],
    answer.latency >= 0.05 && ["Took", "", `${answer.latency.toFixed(1)} s`],
    answer.output_tokens && ["Tokens out", "", number(answer.output_tokens)],
  ].filter(Boolean);
  const figure = ([label, meaning, value]) => el("span", term(label, meaning), " ", el("b", value));
  return shown.length > 0 && el("p.figures", shown.map(figure));
}

// Every message and every answer in order. Pressing an answer shows its checks.
function conversation(board, item, last, onChoose) {
  const buttons = [];
  const images = (sources) => el("span.strip", ...sources.map((s) => thumbnail(s, "No image")));
  const told = (label, text, sources) =>
    el(
      "li.told",
      el("p.label", label),
      sources.length > 0 && images(sources),
      text && el("p", { tabIndex: 0 }, text),
    );
  const turn = (answer) => {
    const { image, text, checks } = answer;
    const shown = image ?? [...faults(answer), ...checks].find((c) => c.picture)?.picture;
    const words = text && text.slice(0, OF_A_TURN) + (text.length > OF_A_TURN ? "…" : "");
    const scores = scoresOf(board, answer).map(([label, , value]) => `${label} ${value}`);
    const button = el(
      "button.turn",
      { ariaPressed: answer === last },
      shown && images([shown]),
      el(
        "span",
        el("span.head", el("b", `Turn ${answer.turn}`), verdict(asCell(answer))),
        el("small", scores.join(" · ")),
        !shown && words && el("code", words),
      ),
    );
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = other === button;
      onChoose(answer);
    };
    buttons.push(button);
    const { message } = answer;
    return [message && told("The model was told", message.text, message.images), el("li", button)];
  };
  const first = item.images.length > 0 && told("The prompt came with", "", item.images);
  return el("ol.conversation", { ariaLabel: "Conversation" }, first, [...last.before, last].map(turn));
}
