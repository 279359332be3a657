"""What a run or a scoring comes to."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from realitybench.core.derived import derived_score
from realitybench.core.grading import SCORED, UNSCORED, Result
from realitybench.core.statistics import mean_score
from realitybench.core.suite import Suite
from realitybench.core.types import Estimate, Figures, ItemSet, Outcome, Scored, Slot

FORMAT = 1
MIN_SCORED_TO_RANK = 0.95
# A score, and its tally: 1 for a scored answer that the suite leaves out of its headline.
NO_VERDICT = "no_verdict"

PENDING = "pending"  # not yet asked, or not yet graded
NON_ANSWERS = (Outcome.TRUNCATED, Outcome.REFUSED, Outcome.EMPTY, Outcome.MISSING)
UNFINISHED = (str(Outcome.FAILED), UNSCORED, PENDING)
STATUSES = (SCORED, *map(str, NON_ANSWERS), *UNFINISHED)


class Spending(NamedTuple):
    model: str
    calls: int
    cost: float | None
    median_latency: float | None


@dataclass(frozen=True)
class Summary:
    suite: str
    model: str
    data: str
    grader: Mapping[str, str]
    counts: Mapping[str, int]  # of the answers wanted, by status
    metrics: Mapping[str, Estimate]  # over the scored answers; empty if there are none
    non_answers_as_wrong: Mapping[str, Estimate]
    breakdowns: Mapping[str, Mapping[str, Mapping[str, Estimate]]] = field(repr=False)
    ranges: Mapping[str, tuple[float, float]]  # of the headline, over the repeats
    tallies: Mapping[str, int]
    problems: Sequence[Mapping[str, Any]] = field(repr=False)  # each answer that has no score
    notes: Sequence[str]
    folder: Path | None = None
    cost: float | None = None  # of the model in the whole folder, in US dollars; None if unknown
    median_latency: float | None = None
    judges: Sequence[Spending] = ()  # all that the folder has called
    stopped: str | None = None  # why the run ended early

    @property
    def scored(self) -> int:
        return self.counts[SCORED]

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def finished(self) -> bool:
        """Whether the same command again would have nothing to do."""
        return not any(self.counts[status] for status in UNFINISHED)

    @property
    def rankable(self) -> bool:
        return bool(self.metrics) and not too_little(self.scored, self.total, self.tallies)

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "suite": self.suite,
            "model": self.model,
            "data": self.data,
            "grader": self.grader,
            **{name: estimate.value for name, estimate in self.metrics.items()},
            "intervals": {name: [e.low, e.high] for name, e in self.metrics.items()},
            "non_answers_as_wrong": {n: e.value for n, e in self.non_answers_as_wrong.items()},
            "ranges": self.ranges,
            **self.tallies,
            "total": self.total,
            **self.counts,
            "finished": self.finished,
            "rankable": self.rankable,
            "stopped": self.stopped,
            "cost": self.cost,
            "median_latency": self.median_latency,
            **({"judges": [judge._asdict() for judge in self.judges]} if self.judges else {}),
            "folder": self.folder and str(self.folder),
            "notes": self.notes,
            "by": {
                tag: {
                    value: {name: estimate._asdict() for name, estimate in row.items()}
                    for value, row in rows.items()
                }
                for tag, rows in self.breakdowns.items()
            },
            "problems": self.problems,
        }


def too_little(scored: int, total: int, tallies: Mapping[str, Any]) -> str | None:
    """Why a run with these counts stays out of rankings, if it does."""
    silent = tallies.get(NO_VERDICT, 0)
    if (scored - silent) / max(total, 1) >= MIN_SCORED_TO_RANK:
        return None
    return (
        f"{scored - silent:,} of {total:,} answers {'have a verdict' if silent else 'are scored'}, "
        f"which is under {MIN_SCORED_TO_RANK:.0%}"
    )


def summarize(
    suite: Suite,
    model: str,
    items: ItemSet,
    results: Iterable[tuple[Slot, Result | None]],
) -> Summary:
    counts = Counter(dict.fromkeys(STATUSES, 0))
    scored, partly, wrong, problems = [], [], [], []
    asked = 0
    for slot, result in results:
        asked += slot.repeat == 0
        counts[result.status if result else PENDING] += 1
        if result and result.status == SCORED:
            scored.append(Scored(slot.item, result.scores, slot.repeat))
        elif result:
            cause = {"status": result.status, "detail": result.detail}
            problems.append({"id": slot.item.id, "repeat": slot.repeat, **cause})
            if result.scores:
                partly.append(Scored(slot.item, result.scores, slot.repeat))
            if result.status in NON_ANSWERS:
                wrong.append(Scored(slot.item, suite.forfeit(slot.item)))
    subset = [f"This covers {asked:,} of the set's {len(items.items):,} items."]
    if suite.needs_all and any(counts[status] for status in UNFINISHED):
        scored, partly, wrong = [], [], []
    figures = suite.summarize(scored + partly) if scored or partly else Figures({})
    return Summary(
        suite=suite.name,
        model=model,
        data=items.source,
        grader=suite.grader,
        counts=dict(counts),
        metrics=figures.metrics,
        non_answers_as_wrong=_headline(suite, [_strictly(suite, s) for s in scored] + wrong),
        breakdowns=figures.breakdowns,
        ranges=_ranges(suite, scored),
        tallies=figures.tallies,
        problems=problems,
        notes=[*items.notes, *(subset if asked < len(items.items) else []), *figures.notes],
    )


def _strictly(suite: Suite, one: Scored) -> Scored:
    if not one.scores.get(NO_VERDICT):
        return one
    return one._replace(scores={**suite.forfeit(one.item), **one.scores})


def _headline(suite: Suite, scored: Sequence[Scored]) -> dict[str, Estimate]:
    estimates = {
        name: derived_score(scored, suite.formulas[name])
        if name in suite.formulas
        else mean_score(scored, name)
        for name in (suite.headline if scored else ())
    }
    return {name: estimate for name, estimate in estimates.items() if estimate}


def _ranges(suite: Suite, scored: Sequence[Scored]) -> dict[str, tuple[float, float]]:
    repeats = {one.repeat for one in scored}
    values: dict[str, list[float]] = {}
    for repeat in repeats if len(repeats) > 1 else ():
        for name, estimate in _headline(suite, [s for s in scored if s.repeat == repeat]).items():
            values.setdefault(name, []).append(estimate.value)
    return {name: (min(found), max(found)) for name, found in values.items()}
