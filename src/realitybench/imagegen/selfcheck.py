"""Prove all that lies between a judge's reply and a score. Calibration measures the judge."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from PIL import Image

from realitybench.core.judges import JudgedSuite
from realitybench.core.progress import Progress
from realitybench.core.run.grading import SCORED, UNSCORED, grade_one
from realitybench.core.suite import Proof
from realitybench.core.types import FunctionModel, Item, ItemSet, Outcome, Request, Response, Slot
from realitybench.imagegen.names import CAPABILITY
from realitybench.imagegen.setup import JudgeSetup, Setup

Script = Callable[[Request], Response]


class JudgeCase(NamedTuple):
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
CASES: Mapping[str | None, JudgeCase] = {
    None: JudgeCase("white", None, _DOWN, SCORED, 1.0),
    "question": JudgeCase("grey", None, _says("VERDICT: PASS"), SCORED, 0.0),
    "an all-black image": JudgeCase("black", None, None, Outcome.REFUSED),
    **{
        f"{name}, alone": JudgeCase("white", say, _DOWN, UNSCORED)
        for name, say in _UNDECIDED.items()
    },
    **{
        f"{name}, with a fallback": JudgeCase("grey", say, None, SCORED, 0.0)
        for name, say in _UNDECIDED.items()
    },
}


def prove_all(kind: type[JudgedSuite], items: ItemSet, progress: Progress) -> Iterator[Proof]:
    seats = {
        name: JudgeSetup(identity={"model": name}, style="reasoned") for name in ("first", "second")
    }
    kept = Setup(seats=seats, routes={item.id: list(seats) for item in items.items})
    suite = kind().in_run(items, {}, kept.model_dump())
    progress.start("Proving", len(items.items))
    with TemporaryDirectory() as folder:
        for colour in {case.colour for case in CASES.values()}:
            Image.new("RGB", (16, 16), colour).save(Path(folder, f"{colour}.png"))
        for item in items.items:
            for name, case in CASES.items():
                yield Proof(item.id, name, _problem(suite, item, case, Path(folder)))
            progress.advance("Proving")


def _problem(suite: JudgedSuite, item: Item, case: JudgeCase, folder: Path) -> str | None:
    def looks(request: Request) -> Response:
        is_right = item.truth in request.item.prompt and request.item.images[0].stem == "white"
        return Response(Outcome.ANSWERED, f"I looked.\nVERDICT: {'PASS' if is_right else 'FAIL'}")

    scripts = zip(suite.identities.items(), (case.preferred, case.fallback), strict=True)
    judges = {key: FunctionModel(identity, script or looks) for (key, identity), script in scripts}
    response = Response(Outcome.ANSWERED, image=folder / f"{case.colour}.png")
    result, _ = grade_one(suite, (Slot(item), response), lambda slot: judges)
    found, wanted = (result.status, result.scores.get(CAPABILITY)), (case.status, case.capability)
    return None if found == wanted else "it is {} with {}, not {} with {}".format(*found, *wanted)
