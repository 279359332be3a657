// An answer's checks, each with its evidence.

const MOST_OPEN_CHECKS = 3;

const faults = (answer) => answer.checks.filter((check) => check.decisive && !check.passed);
const checkTitle = (check) => asText(check.title || check.name);

// `stage`, if the answer has one, follows the check that is pointed at or pressed.
function checkList(board, answer, stage) {
  const failed = faults(answer);
  const rest = answer.checks.filter((check) => !failed.includes(check));
  const row = (check, open) => {
    const details = checkRow(board, check, open || check === stage?.chosen);
    if (!stage) return details;
    details.onclick = () => stage.choose(check);
    details.addEventListener("focusin", details.onclick);
    if (!stage.hasShots) {
      details.onpointerenter = () => stage.show(check);
      details.onpointerleave = () => stage.show(stage.chosen);
    }
    return details;
  };
  const others = counted(rest.length, failed.length ? "other check" : "check");
  return [
    failed.map((check, at) => row(check, at < MOST_OPEN_CHECKS)),
    rest.length > MOST_OPEN_CHECKS
      ? fold("", others, rest.includes(stage?.chosen), () => rest.map((one) => row(one, false)))
      : rest.map((check) => row(check, answer.checks.length === 1)),
  ].flat();
}

function checkRow(board, check, open) {
  const [kind, sign, word] = check.passed
    ? ["pass", "✓", "Passed"]
    : check.decisive
      ? ["fail", "✗", "Failed"]
      : ["aside", "✗", "Failed, without deciding the verdict"];
  const mark = el(`span.${kind}`, sign, { role: "img", ariaLabel: word });
  const { boxes, decisive, sentence, steps, ...evidence } = check.evidence;
  if (!areBoxes(boxes)) evidence.boxes = boxes;
  const named = (text) => term(text, board.terms.get(text));
  const fact = (label, value, show = (text) => text) => {
    if (value === null || value === undefined || value.length === 0) return null;
    const plain = (one) => asText(typeof one === "number" ? +one.toFixed(4) : one);
    const shown = Array.isArray(value)
      ? el("ol", ...value.map((one) => el("li", plain(one))))
      : show(plain(value));
    return [el("dt", label), el("dd", shown)];
  };
  const isRetitled = checkTitle(check) !== check.name;
  return fold(".check", [mark, el("span", checkTitle(check))], open, () => [
    !isRetitled && board.terms.has(check.name) && el("p.caption", board.terms.get(check.name)),
    el(
      "dl.facts",
      fact("The prompt says", sentence, (text) => el("q", text)),
      fact(board.sides[0], check.expected),
      fact(board.sides[1], check.observed),
    ),
    steps?.length > 0 && [
      el("p.label", "Steps that show it"),
      el("ol.steps", ...[steps].flat().map((step) => el("li", asText(step)))),
    ],
    el(
      "dl.facts.minor",
      Object.entries(evidence)
        .filter(([, value]) => value !== check.observed)
        .map(([key, value]) => fact(term(inWords(key), board.terms.get(key)), value, named)),
      isRetitled && fact("Check", check.name, named),
    ),
    !check.decisive && el("p.caption", "This check does not decide the verdict."),
  ]);
}
