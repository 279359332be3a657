"""Metrics that are worked out from several means, such as a ratio of two.

An answer need not have every score: each mean is over the items that have that one.
"""

import math
from collections import UserDict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from realitybench.core.statistics import Values as Values
from realitybench.core.statistics import cluster_of, interval
from realitybench.core.types import Estimate, Scored

# From each score's means to the metric's values, one per resample. A mean of nothing is NaN, and
# so is a metric that has no value.
Formula = Callable[[Mapping[str, Values]], Values]
Scores = Mapping[str, float]
Answers = tuple[str, Sequence[Scores]]  # an item's cluster, and the scores of each repeat


@dataclass(frozen=True)
class FromSample:
    """A formula that rests on scores which only a sample of the answers has, such as labels.

    Two runs that are equal on it need not be exchangeable, which the paired test allows for.
    """

    formula: Formula

    def __call__(self, means: Mapping[str, Values]) -> Values:
        return self.formula(means)


class Metric:
    """A formula as a function of totals and weights, for the scores that it reads."""

    def __init__(self, formula: Formula, items: Iterable[Answers]) -> None:
        held = {name for _, repeats in items for scores in repeats for name in scores}
        read = set()

        class Probe(UserDict[str, Values]):
            def __getitem__(self, name: str) -> Values:
                read.add(name)
                return np.full(1, 0.5)

        with np.errstate(invalid="ignore", divide="ignore"):
            formula(Probe(dict.fromkeys(sorted(held), np.empty(0))))
        self.formula, self.names = formula, sorted(read)
        nudged = 0.5 + 0.1 * np.eye(len(read), len(read) + 1)  # each score in turn, and then none
        values = self(np.array([nudged, np.ones_like(nudged)]))
        self.best: Values = 1.0 - (values[:-1] < values[-1])

    def __call__(self, sums: Values) -> Values:
        """The axes are total or weight, score, and draw."""
        with np.errstate(invalid="ignore", divide="ignore"):
            means = np.where(sums[1] > 1e-9, sums[0] / sums[1], np.nan)
            return self.formula(dict(zip(self.names, means, strict=True)))

    def table(self, items: Collection[Answers]) -> Values:
        """The axes are item, total or weight, and score. An item's repeats weigh 1 in all."""
        table = np.zeros((len(items), 2, len(self.names)))
        for row, (_, repeats) in enumerate(items):
            for column, name in enumerate(self.names):
                if values := [scores[name] for scores in repeats if name in scores]:
                    table[row, 0, column] = math.fsum(values) / len(repeats)
                    table[row, 1, column] = len(values) / len(repeats)
        return table


def derived_score(scored: Iterable[Scored], formula: Formula) -> Estimate | None:
    """None if the answers hold nothing that the formula needs."""
    by_id: dict[str, tuple[str, list[Scores]]] = {}
    for one in sorted(scored, key=lambda one: one.item.id):
        by_id.setdefault(one.item.id, (cluster_of(one.item), []))[1].append(one.scores)
    items = by_id.values()
    metric = Metric(formula, items)
    number = numbered(items)
    rows = summed(metric.table(items), [number[cluster] for cluster, _ in items], len(number))
    if not rows.any() or np.isnan(value := float(metric(rows.sum(axis=0)[..., None])[0])):
        return None
    low, high = interval(rows[:, :, None], lambda sums: metric(sums[:, 0]), metric.best[None])
    n = sum(len(repeats) for _, repeats in items)
    return Estimate(value, min(low, value), max(high, value), n)


def numbered(items: Iterable[Answers]) -> dict[str, int]:
    return {name: n for n, name in enumerate(sorted({cluster for cluster, _ in items}))}


def summed(table: Values, groups: ArrayLike, count: int) -> Values:
    rows = np.zeros((count, *table.shape[1:]))
    np.add.at(rows, np.asarray(groups, np.intp), table)
    return rows
