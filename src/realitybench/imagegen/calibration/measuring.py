"""Ask every judge about every case. The folder keeps the replies, so the same again is free."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.progress import Progress
from realitybench.core.run.calls import Calls, Models
from realitybench.core.store import responses
from realitybench.core.store.folder import locked
from realitybench.core.store.manifest import is_run
from realitybench.core.store.responses import Responses, ResponseStore
from realitybench.core.types import Slot
from realitybench.imagegen import error_rates
from realitybench.imagegen.calibration import proposal
from realitybench.imagegen.calibration.cases import LabelledImage, drawn_cases, labelled_cases
from realitybench.imagegen.error_rates import Calibration, ConfusionCounts, JudgeErrors
from realitybench.imagegen.judging import Opinion, ask
from realitybench.imagegen.routing import Routing
from realitybench.imagegen.setup import JudgeSetup
from realitybench.imagegen.verdicts import may_yet_answer


@dataclass(frozen=True)
class CalibrationSource:
    """A user's labels, or else so many pictures drawn from a seed."""

    labels: Path | None
    data: str | None
    count: int
    seed: int


@dataclass(frozen=True)
class CalibrationResult:
    judges: Mapping[str, JudgeErrors]  # by their names in the routing
    proposed: Routing | None  # None while some replies are outstanding
    folder: Path
    cost: float  # of this attempt
    stopped: str | None

    def as_json(self) -> dict[str, Any]:
        def rates(tally: ConfusionCounts) -> dict[str, Any]:
            both = {"false_pass_rate": tally.false_pass, "false_fail_rate": tally.false_fail}
            return {**tally.model_dump(), **{n: e and e._asdict() for n, e in both.items()}}

        judges = {
            name: {
                "model": measured.model,
                "truth": measured.truth,
                **rates(measured.overall),
                "categories": {category: rates(t) for category, t in measured.categories.items()},
            }
            for name, measured in self.judges.items()
        }
        routing = self.proposed and self.proposed.model_dump(include={"default", "categories"})
        return {
            "judges": judges,
            "routing": routing,
            "routing_file": routing and str(self.folder / proposal.FILE),
            "finished": bool(routing),
            "stopped": self.stopped,
            "cost": self.cost,
            "folder": str(self.folder),
        }


def calibrate(
    routing: Routing, models: Models, truth: CalibrationSource, folder: Path, progress: Progress
) -> CalibrationResult:
    if is_run(folder):
        raise InputError(f"{folder} is a run folder; give the calibration one of its own")
    replies = folder / responses.FILE
    if replies.is_file() and replies.stat().st_size and not Responses(folder).judges:
        raise InputError(f"{replies} holds no judge's replies; choose another --out")
    cases = labelled_cases(truth.labels, truth.data) if truth.labels else []
    setups = routing.setups(models.identities)
    with locked(folder), closing(ResponseStore(folder, None, models.judge_prices)) as store:
        path = folder / error_rates.FILE
        stored = Calibration.find(path) if path.exists() else Calibration(judges={})
        cases = cases or drawn_cases(truth.count, truth.seed, folder)
        with closing(Calls(store, models, exempt=store.spent)) as calls:
            opinions = dict(_opinions(calls, {s.key: s for s in setups.values()}, cases, progress))

        kind = f"images labelled in {truth.labels.name}" if truth.labels else "drawn pictures"
        measured = {
            name: JudgeErrors(
                model=judge.model,
                truth=f"{len(cases):,} {kind}",
                categories=_tallies(cases, [opinions.get((judge.key, c.item.id)) for c in cases]),
            )
            for name, judge in setups.items()
        }
        whole = {name: one for name, one in measured.items() if not one.overall.unanswered}
        stored.judges |= {setups[name].key: one for name, one in whole.items()}
        stored.write(path)
        proposed = proposal.propose(routing, measured) if whole == measured else None
        if proposed:
            proposal.write(proposed, folder / proposal.FILE)
        failures = (o for o in opinions.values() if may_yet_answer(o.reply))
        failure = next((f"{o.judge} {o.decision.why_not}" for o in failures), None)
        return CalibrationResult(
            measured, proposed, folder, calls.budget.spent, calls.stopped or failure
        )


def _opinions(
    calls: Calls,
    setups: Mapping[str, JudgeSetup],
    cases: Sequence[LabelledImage],
    progress: Progress,
) -> Iterator[tuple[tuple[str, str], Opinion]]:
    def consult(job: tuple[LabelledImage, str]) -> Opinion:
        case, judge = job[0], setups[job[1]]
        return ask(calls.judge(judge.identity, Slot(case.item)), judge.style, case.item, case.image)

    jobs = [(case, key) for case in cases for key in setups]
    progress.start("Judging", len(jobs))
    for (case, key), opinion in calls.each(consult, jobs):
        progress.advance("Judging", calls.budget.spent)
        yield (key, case.item.id), opinion


def _tallies(
    cases: Sequence[LabelledImage], opinions: Sequence[Opinion | None]
) -> dict[str, ConfusionCounts]:
    tallies: dict[str, ConfusionCounts] = {}
    for case, opinion in zip(cases, opinions, strict=True):
        if not opinion or may_yet_answer(opinion.reply):
            count = "unanswered"
        elif (passed := opinion.decision.yes) is None:
            count = "undecided"
        else:
            count = ("true" if passed == case.passes else "false") + (
                "_passes" if passed else "_fails"
            )
        tally = tallies.setdefault(case.category, ConfusionCounts())
        setattr(tally, count, getattr(tally, count) + 1)
    return tallies
