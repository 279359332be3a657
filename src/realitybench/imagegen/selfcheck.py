"""Prove all that lies between a judge's reply and a score. Calibration measures the judge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from PIL import Image

from realitybench.core.judges import JudgedSuite
from realitybench.core.progress import Progress
from realitybench.core.run.grading import SCORED, UNSCORED, grade_one
from realitybench.core.suite import Proof
from realitybench.core.types import (
    FunctionModel,
    Grade,
    Item,
    ItemSet,
    Outcome,
    Request,
    Response,
    Slot,
)
from realitybench.imagegen.facts import NONE, NUMBERS, Fact, facts_in, instruction
from realitybench.imagegen.names import CAPABILITY, FACTS
from realitybench.imagegen.setup import JudgeSetup, RunJudging

Script = Callable[[Request], Response]


class ScriptedJudging(NamedTuple):
    colour: str  # of the image; the judge that looks passes white only
    preferred: Script | None  # None for the judge that looks
    fallback: Script | None
    status: str
    capability: float | None = None


def _says(text: str | None, outcome: Outcome = Outcome.ANSWERED) -> Script:
    return lambda request: Response(outcome, text)


_DOWN = _says(None, Outcome.FAILED)
_UNDECIDED: Mapping[str, Script] = {
    "an echo of the instruction": lambda request: Response(Outcome.ANSWERED, request.item.prompt),
    "a negated verdict": _says("VERDICT: NOT PASS"),
    "both verdicts": _says("VERDICT: FAIL, or rather PASS"),
    "a truncated reply": _says("VERDICT: PASS", Outcome.TRUNCATED),
    "a judge that is down": _DOWN,
}
CASES: Mapping[str | None, ScriptedJudging] = {
    None: ScriptedJudging("white", None, _DOWN, SCORED, 1.0),
    "question": ScriptedJudging("grey", None, _says("VERDICT: PASS"), SCORED, 0.0),
    "an all-black image": ScriptedJudging("black", None, None, Outcome.REFUSED),
    **{
        f"{name}, alone": ScriptedJudging("white", say, _DOWN, UNSCORED)
        for name, say in _UNDECIDED.items()
    },
    **{
        f"{name}, with a fallback": ScriptedJudging("grey", say, None, SCORED, 0.0)
        for name, say in _UNDECIDED.items()
    },
}


def prove_all(kind: type[JudgedSuite], items: ItemSet, progress: Progress) -> Iterator[Proof]:
    judges = {
        name: JudgeSetup(identity={"model": name}, style="reasoned") for name in ("first", "second")
    }
    kept = RunJudging(seats=judges, routes={item.id: list(judges) for item in items.items})
    suite = kind().in_run(items, {}, kept.model_dump())
    progress.start("Proving", len(items.items))
    with TemporaryDirectory() as folder:
        for colour in {case.colour for case in CASES.values()}:
            Image.new("RGB", (16, 16), colour).save(Path(folder, f"{colour}.png"))
        for item in items.items:
            if facts_in(item):
                yield from _prove_facts(suite, item, Path(folder, "white.png"))
            for name, case in () if facts_in(item) else CASES.items():
                yield Proof(item.id, name, _problem(suite, item, case, Path(folder)))
            progress.advance("Proving")


def _prove_facts(suite: JudgedSuite, item: Item, image: Path) -> Iterator[Proof]:
    """The right answers pass, each wrong one fails its own fact, and seeing nothing fails all."""
    facts, slot = facts_in(item), Slot(item)

    def graded(answers: Sequence[str]) -> Grade:
        replies = dict(zip(map(instruction, facts), answers, strict=True))

        def reply(request: Request) -> Response:
            return Response(Outcome.ANSWERED, replies[request.item.prompt])

        judges = {key: FunctionModel(one, reply) for key, one in suite.identities.items()}
        return grade_one(suite, (slot, Response(Outcome.ANSWERED, image=image)), lambda _: judges)[
            1
        ]

    def proof(name: str | None, holds: bool, grade: Grade) -> Proof:
        return Proof(item.id, name, None if holds else f"it gets {grade.unscored or grade.scores}")

    right = [fact.answer for fact in facts]
    yield proof(None, (grade := graded(right)).scores.get(CAPABILITY) == 1, grade)
    for n, fact in enumerate(facts):
        grade = graded([*right[:n], _wrong_answer(fact), *right[n + 1 :]])
        holds = grade.scores.get(CAPABILITY) == 0 and not grade.checks[n].passed
        yield proof(f"fact {n + 1}, {fact.skill}", holds, grade)
    yield proof(
        "a blank image", (grade := graded([NONE] * len(facts))).scores.get(FACTS) == 0, grade
    )


def _wrong_answer(fact: Fact) -> str:
    """The nearest miss: another choice, one more, the opposite, or a letter too many."""
    if others := [choice for choice in fact.choices if choice != fact.answer]:
        return others[0]
    if (answer := fact.answer.lower()) in NUMBERS:
        return str(NUMBERS.index(answer) + 1)
    return {"yes": "no", "no": "yes"}.get(answer, answer + answer[-1])


def _problem(suite: JudgedSuite, item: Item, case: ScriptedJudging, folder: Path) -> str | None:
    def looks(request: Request) -> Response:
        is_right = item.truth in request.item.prompt and request.item.images[0].stem == "white"
        return Response(Outcome.ANSWERED, f"I looked.\nVERDICT: {'PASS' if is_right else 'FAIL'}")

    scripts = zip(suite.identities.items(), (case.preferred, case.fallback), strict=True)
    judges = {key: FunctionModel(identity, script or looks) for (key, identity), script in scripts}
    response = Response(Outcome.ANSWERED, image=folder / f"{case.colour}.png")
    result, _ = grade_one(suite, (Slot(item), response), lambda slot: judges)
    found, wanted = (result.status, result.scores.get(CAPABILITY)), (case.status, case.capability)
    return None if found == wanted else "it is {} with {}, not {} with {}".format(*found, *wanted)
