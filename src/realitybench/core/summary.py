"""What a run or a scoring comes to."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from realitybench.core.errors import name_some
from realitybench.core.run.grading import SCORED, UNSCORED, Result
from realitybench.core.suite import Suite, grader_of
from realitybench.core.types import Estimate, Figures, ItemSet, Outcome, Scored, Slot

FORMAT = 2
MIN_COUNTED_TO_RANK = 0.95
# Scores that mean something to the harness.
NO_VERDICT = "no_verdict"  # 1 for a reply that leaves the question open, and so is a non-answer
PROVISIONAL = "provisional"  # 1 for a grade that stands only until a better judge is back
DECIDED_BY = "decided_by_"  # begins the scores that say which judge decided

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
    """A run's result. `as_json` gives what `--json` prints, and what `summary.json` holds."""

    suite: str
    model: str
    data: str
    grader: Mapping[str, str]
    counts: Mapping[str, int]  # of the answers wanted, by status
    metrics: Mapping[str, Estimate]  # in which a non-answer is wrong; empty if nothing counts
    answered_only: Mapping[str, Estimate]  # the same over the answered items alone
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
    headline: Sequence[str] = ()  # the metrics that runs are compared by
    served: Mapping[str, int] = field(default_factory=dict)  # replies, by the model that gave them
    turns: Sequence[Mapping[str, Estimate]] = ()  # with several: the metrics after each
    report: Path | None = None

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
        return not self.not_ranked

    @property
    def not_ranked(self) -> str | None:
        """Why the result stays out of rankings, if it does."""
        if len(self.served) > 1:
            return f"Its answers come from several models: {name_some(self.served)}."
        open_ = {status: self.counts[status] for status in UNFINISHED}
        open_["awaiting the preferred judge"] = self.tallies.get(PROVISIONAL, 0)
        causes = ", ".join(f"{n:,} {status}" for status, n in open_.items() if n)
        if (counted := self.total - sum(open_.values())) < MIN_COUNTED_TO_RANK * self.total:
            return (
                f"Only {counted:,} of {self.total:,} answers have a final grade, which is under "
                f"{MIN_COUNTED_TO_RANK:.0%} ({causes})."
            )
        return None if self.metrics else f"It has no headline ({causes or 'nothing is measured'})."

    def as_json(self) -> dict[str, Any]:
        """Each metric is at the top level, from 0 to 1, and is absent if nothing is scored.

        The suite's tallies and the count of each status are there too. The breakdowns are under
        `by`.
        """
        return {
            "format": FORMAT,
            "suite": self.suite,
            "model": self.model,
            "data": self.data,
            "grader": self.grader,
            **_values(self.metrics),
            "intervals": {name: [e.low, e.high] for name, e in self.metrics.items()},
            "headline": list(self.headline),
            "answered_only": _values(self.answered_only),
            "ranges": self.ranges,
            **({"turns": [_values(metrics) for metrics in self.turns]} if self.turns else {}),
            **self.tallies,
            "total": self.total,
            **self.counts,
            "finished": self.finished,
            "rankable": self.rankable,
            "not_ranked": self.not_ranked,
            "stopped": self.stopped,
            "served": self.served,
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


class _Forfeited(dict[str, float]):
    def __missing__(self, name: str) -> float:
        return 0.0


def is_non_answer(status: str, scores: Mapping[str, float]) -> bool:
    """Whether the model failed to answer, which counts as wrong."""
    return status in NON_ANSWERS or (status == SCORED and bool(scores.get(NO_VERDICT)))


def summarize(
    suite: Suite, model: str, items: ItemSet, results: Iterable[tuple[Slot, Result | None]]
) -> Summary:
    counts = Counter(dict.fromkeys(STATUSES, 0))
    answered, counted, problems = [], [], []
    asked = forfeits = 0
    for slot, result in results:
        asked += slot.repeat == 0
        counts[result.status if result else PENDING] += 1
        if not result:
            continue
        one = Scored(slot.item, result.scores, slot.repeat)
        if has_scores := result.status == SCORED or bool(result.scores):
            answered.append(one)
        if is_non_answer(result.status, result.scores):
            forfeits += 1
            counted.append(one._replace(scores=_Forfeited(suite.forfeit(one.item), **one.scores)))
        elif has_scores:
            counted.append(one)
        if result.status != SCORED:
            cause = {"status": result.status, "detail": result.detail}
            problems.append({"id": slot.item.id, "repeat": slot.repeat, **cause})
    subset = [f"This covers {asked:,} of the set's {len(items.items):,} items."]
    if suite.needs_all and any(counts[status] for status in UNFINISHED):
        answered, counted = [], []
    figures = suite.summarize(counted) if counted else Figures({})
    answered_only = figures.metrics
    if forfeits:
        answered_only = suite.summarize(answered).metrics if answered else {}
    return Summary(
        suite=suite.name,
        model=model,
        data=items.source,
        grader=grader_of(suite),
        counts=dict(counts),
        metrics=figures.metrics,
        answered_only=answered_only,
        breakdowns=figures.breakdowns,
        ranges=_ranges(suite, counted),
        tallies=figures.tallies,
        problems=problems,
        notes=[*items.notes, *(subset if asked < len(items.items) else []), *figures.notes],
        headline=[name for name in suite.headline if name in figures.metrics],
    )


def with_turns(
    summary: Summary,
    suite: Suite,
    items: ItemSet,
    after: Iterable[Iterable[tuple[Slot, Result | None]]],
) -> Summary:
    """`after` gives the results after each turn.

    An answer is mended if it has full marks in the end and had not at first. It is broken if any of
    its figures has fallen.
    """
    turns = [list(results) for results in after]
    mended = broken = 0
    for (_, first), (_, last) in zip(turns[0], turns[-1], strict=True):
        if first and last and not {first.status, last.status} & set(UNFINISHED):
            before, now = _Forfeited(first.scores), _Forfeited(last.scores)
            was_right, is_right = (
                all(s[name] == 1 for name in summary.headline) for s in (before, now)
            )
            mended += is_right and not was_right
            broken += not is_right and any(now[name] < before[name] for name in summary.metrics)
    figures = [summarize(suite, "", items, results).metrics for results in turns]
    return replace(
        summary, turns=figures, tallies={**summary.tallies, "mended": mended, "broken": broken}
    )


def _values(metrics: Mapping[str, Estimate]) -> dict[str, float]:
    return {name: estimate.value for name, estimate in metrics.items()}


def _ranges(suite: Suite, counted: Sequence[Scored]) -> dict[str, tuple[float, float]]:
    """Over the repeats that cover the most items: the others are figures of other items."""
    sizes = Counter(one.repeat for one in counted)
    repeats = [n for n, size in sizes.items() if size >= MIN_COUNTED_TO_RANK * max(sizes.values())]
    values: dict[str, list[float]] = {}
    for repeat in repeats if len(repeats) > 1 else ():
        metrics = suite.summarize([one for one in counted if one.repeat == repeat]).metrics
        for name in metrics.keys() & suite.headline:
            values.setdefault(name, []).append(metrics[name].value)
    return {
        name: (min(values[name]), max(values[name])) for name in suite.headline if name in values
    }
