"""Intervals and the paired test for a metric that is worked out from several means, as F1 is.

An answer need not have every score: each mean is over the items that have that one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from realitybench.core import statistics
from realitybench.core.types import Estimate, Scored

Values = NDArray[np.float64]
# From each score's means to the metric's values, one per resample. A mean of nothing is NaN, and
# so is a metric that has no value.
Formula = Callable[[Mapping[str, Values]], Values]
Scores = Mapping[str, float]
Answers = tuple[str, Sequence[Scores]]  # an item's cluster, and the scores of each repeat

SWAPS = 5_000


def derived_score(scored: Iterable[Scored], formula: Formula) -> Estimate | None:
    """None if the answers hold nothing that the formula needs."""
    items: dict[str, tuple[str, list[Scores]]] = {}
    for one in scored:
        items.setdefault(one.item.id, (statistics.cluster_of(one.item), []))[1].append(one.scores)
    names = _names(items.values())
    rows = _by_cluster(items.values(), names)
    value = float(_apply(formula, names, rows.sum(axis=0)[None])[0]) if names else np.nan
    if np.isnan(value):
        return None
    low, high = _interval(value, _apply(formula, names, _resampled(rows)))
    if np.isclose(low, high):  # clusters that all agree so far do not make the value certain
        low, high = statistics.wilson(value, len(rows))
    return Estimate(value, low, high, sum(len(repeats) for _, repeats in items.values()))


def paired_derived(
    a: Sequence[Answers], b: Sequence[Answers], formula: Formula
) -> tuple[float, float, Estimate, float] | None:
    """Each side's value, A's lead, and the chance of one as large if neither side were better.

    The test swaps whole clusters between the sides at random.
    """
    names = _names([*a, *b])
    if not names:
        return None
    rows = np.hstack([_by_cluster(side, names) for side in (a, b)])

    def sides(totals: Values) -> list[Values]:
        return [_apply(formula, names, half) for half in np.hsplit(totals, 2)]

    totals = rows.sum(axis=0)[None]
    first, second = (float(side[0]) for side in sides(totals))
    lead = first - second
    if np.isnan(lead):
        return None
    low, high = _interval(lead, np.subtract(*sides(_resampled(rows))))
    kinds, counts = np.unique(np.roll(rows, 2 * len(names), 1) - rows, axis=0, return_counts=True)
    rng, as_large = np.random.default_rng(0), 0
    for batch in statistics.batches(SWAPS, len(kinds)):
        swapped = totals + rng.binomial(counts, 0.5, (batch, len(kinds))) @ kinds
        as_large += int((~(np.abs(np.subtract(*sides(swapped))) < abs(lead) - 1e-9)).sum())
    p_value = (as_large + 1) / (SWAPS + 1)
    return (
        first,
        second,
        statistics.lead_estimate(lead, low, high, len(rows), len(a), p_value),
        p_value,
    )


def _names(items: Iterable[Answers]) -> list[str]:
    return sorted({name for _, repeats in items for scores in repeats for name in scores})


def _by_cluster(items: Iterable[Answers], names: Sequence[str]) -> Values:
    """A row per cluster: each score's total, then each one's weight. An item weighs 1 in all."""
    column = {name: place for place, name in enumerate(names)}
    rows: defaultdict[str, Values] = defaultdict(lambda: np.zeros(2 * len(names)))
    for cluster, repeats in items:
        row = rows[cluster]
        for scores in repeats:
            for name, score in scores.items():
                row[column[name]] += score / len(repeats)
                row[column[name] + len(names)] += 1 / len(repeats)
    return np.array([rows[cluster] for cluster in sorted(rows)])


def _apply(formula: Formula, names: Sequence[str], totals: Values) -> Values:
    sums, weights = np.hsplit(totals, 2)
    with np.errstate(invalid="ignore", divide="ignore"):
        means = np.where(weights > 1e-9, sums / weights, np.nan)
        nothing = np.full(len(totals), np.nan)
        return formula(defaultdict(lambda: nothing, zip(names, means.T, strict=True)))


def _resampled(rows: Values) -> Values:
    return np.concatenate(list(statistics.resampled_totals(rows)))


def _interval(value: float, resampled: Values) -> tuple[float, float]:
    low, high = np.quantile(np.append(resampled[~np.isnan(resampled)], value), [0.025, 0.975])
    return min(float(low), value), max(float(high), value)
