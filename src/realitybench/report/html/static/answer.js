// One run's answer to an item, with each check's evidence.

const SHORT_REPLY = 1500; // characters
const MOST_OPEN_CHECKS = 3;

function answerColumn(board, run, repeats) {
  const name = board.runName(run);
  const column = el(`section.card.answer.${name.classList[1]}`);
  const options = repeats.map((answer, at) =>
    el("option", { value: at }, `Answer ${answer.repeat + 1}: ${outcome(answer)}`),
  );
  const chooser = el("select", { ariaLabel: "Repeat", onchange: show }, options);
  chooser.value = Math.max(
    0,
    repeats.findIndex((answer) => answer.passed === false),
  );
  const head = el("header");
  const body = el("div.halves");
  function show() {
    const answer = repeats[chooser.value] ?? { status: "pending", scores: {}, checks: [] };
    const [passes, fails] = [+(answer.passed === true), +(answer.passed === false)];
    const other = passes + fails ? null : answer.status;
    head.replaceChildren(el("h3", name), verdict({ passes, fails, other, cause: answer.cause }));
    body.replaceChildren(...answerHalves(board, answer));
  }
  show();
  column.append(head, ...(repeats.length > 1 ? [chooser] : []), body);
  return column;
}

function outcome(answer) {
  return "passed" in answer ? (answer.passed ? "pass" : (answer.cause ?? "fail")) : answer.status;
}

function answerHalves(board, answer) {
  const failed = answer.checks.filter((check) => check.decisive && !check.passed);
  const rest = answer.checks.filter((check) => !failed.includes(check));
  const shot = [...failed, ...rest].find((check) => "picture" in check);
  const drawn = "image" in answer && picture(answer.image, "The model’s image", NO_ARTIFACT);
  const shown = drawn || (shot && checkPicture(shot));
  const outline = (checks) => drawn && drawBoxes(drawn, checks);
  outline(failed);
  const row = (check, open) => {
    const details = checkRow(check, open, check === shot && !drawn);
    details.onpointerenter = () => outline([check]);
    details.onpointerleave = () => outline(failed);
    details.addEventListener("focusin", details.onpointerenter);
    details.addEventListener("focusout", details.onpointerleave);
    return details;
  };
  const isShort = !shown && answer.text?.length <= SHORT_REPLY;
  const text = (title, words, open) =>
    words && fold("", title, open, () => el("pre", { tabIndex: 0 }, asText(words)));
  const others = `${counted(rest.length, failed.length ? "other check" : "check")}`;
  return [
    el("div", shown, isShort && el("pre", { tabIndex: 0 }, asText(answer.text))),
    el(
      "div",
      figures(board, answer),
      answer.detail && el("p.notice", asText(answer.detail)),
      answer.status === "pending" && el("p.caption", "This run has no graded answer here."),
      el(
        "div",
        failed.map((check, at) => row(check, at < MOST_OPEN_CHECKS)),
        rest.length > MOST_OPEN_CHECKS
          ? fold("", others, false, () => rest.map((check) => row(check, false)))
          : rest.map((check) => row(check, answer.checks.length === 1)),
        !isShort && text("Reply", answer.text, !shown),
        text("Reasoning", answer.reasoning, false),
      ),
    ),
  ];
}

function figures(board, answer) {
  const figure = (label, value) => el("span", `${label} `, el("b", value));
  const scores = Object.entries(board.labels).filter(([name]) =>
    Object.hasOwn(answer.scores, name),
  );
  const shown = [
    ...scores.map(([name, label]) => figure(label, percent(answer.scores[name]))),
    answer.turn && figure("Turn", number(answer.turn)),
    answer.cost > 0 && figure("Cost", `$${+answer.cost.toPrecision(3)}`),
    answer.latency >= 0.05 && figure("Latency", `${answer.latency.toFixed(1)} s`),
    answer.output_tokens && figure("Tokens out", number(answer.output_tokens)),
  ];
  return shown.some(Boolean) && el("p.figures", shown);
}

function checkPicture(check) {
  const frame = picture(check.picture, `What the check ${asText(check.name)} saw`, NO_ARTIFACT);
  frame.classList.add("shot");
  return frame;
}

function checkRow(check, open, pictureIsShown) {
  const [kind, sign, word] = check.passed
    ? ["pass", "✓", "Passed"]
    : check.decisive
      ? ["fail", "✗", "Failed"]
      : ["aside", "✗", "Failed, without deciding the verdict"];
  const mark = el(`span.${kind}`, sign, { role: "img", ariaLabel: word, title: word });
  const { boxes, decisive, ...evidence } = check.evidence;
  if (!areBoxes(boxes)) evidence.boxes = boxes;
  const facts = [
    ["expected", check.expected],
    ["observed", check.observed],
  ];
  return fold(".check", [mark, el("span", asText(check.name))], open, () => [
    el("dl.facts", [...facts, ...Object.entries(evidence)].map(fact)),
    !check.decisive && el("p.caption", "This check does not decide the verdict."),
    "picture" in check && !(open && pictureIsShown) && checkPicture(check),
  ]);
}

function fact([name, value]) {
  if (value === null || value === undefined || value.length === 0) return null;
  const plain = (one) => asText(typeof one === "number" ? +one.toFixed(4) : one);
  const shown = Array.isArray(value)
    ? el(
        "ol",
        value.map((one) => el("li", plain(one))),
      )
    : plain(value);
  return [el("dt", inWords(name)), el("dd", shown)];
}

function areBoxes(boxes) {
  return Array.isArray(boxes) && boxes.every((box) => Array.isArray(box) && box.length === 4);
}

// A check's boxes are x0, y0, x1, y1 in the pixels of the model's image.
function drawBoxes(frame, checks) {
  const image = frame.querySelector("img");
  if (!image) return;
  image.onload = () => drawBoxes(frame, checks);
  const { naturalWidth: width, naturalHeight: height } = image;
  if (!width) return;
  const boxes = checks.flatMap((check) =>
    (areBoxes(check.evidence.boxes) ? check.evidence.boxes : []).map(([x0, y0, x1, y1]) => {
      const box = el(check.passed ? "span.box.pass" : "span.box");
      const sides = [y0 / height, 1 - (x1 + 1) / width, 1 - (y1 + 1) / height, x0 / width];
      box.style.inset = sides.map((side) => `calc(${100 * side}% - 2px)`).join(" ");
      return box;
    }),
  );
  frame.replaceChildren(image, ...boxes);
}
