"""95% intervals. They are seeded and ignore the order of their input.

See docs/reference/statistics.md.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from realitybench.core.types import Estimate, Item, Scored

Z = 1.959964  # two-sided 95%
DRAWS = 4_000
_MOST_KINDS = 500  # of cluster. The total of more is as good as normal, which is quicker to draw.

Values = NDArray[np.float64]


def cluster_of(item: Item) -> str:
    """An item's repeats always belong together."""
    return item.cluster or item.id


def by_tag(scored: Iterable[Scored], tag: str) -> dict[str, list[Scored]]:
    """The answers under each value of a tag, in the values' order. An item may have several."""
    groups = defaultdict(list)
    for one in scored:
        for value in one.item.tags.get(tag, ()):
            groups[value].append(one)
    return {value: groups[value] for value in sorted(groups)}


def mean_score(scored: Iterable[Scored], name: str) -> Estimate:
    """Every item weighs the same, however many of its repeats are scored."""
    # Sorted, a cluster's answers lie together, and no table of all the items is needed.
    answers = sorted(scored, key=lambda one: one.item.id)
    answers.sort(key=lambda one: cluster_of(one.item))
    by_cluster = groupby(answers, lambda one: cluster_of(one.item))
    rows = np.fromiter((_cluster(group, name) for _, group in by_cluster), (float, 2))
    mean = math.fsum(rows[:, 0]) / float(rows[:, 1].sum())
    low, high = interval(rows[..., None, None], lambda totals: np.divide(*totals), np.ones((1, 1)))
    return Estimate(mean, min(low, mean), max(high, mean), len(answers))


def _cluster(answers: Iterable[Scored], name: str) -> tuple[float, int]:
    means = []
    for _, repeats in groupby(answers, lambda one: one.item.id):
        values = [one.scores[name] for one in repeats]
        means.append(math.fsum(values) / len(values))
    return math.fsum(means), len(means)


def interval(rows: Values, metric: Callable[[Values], Values], best: Values) -> tuple[float, float]:
    """A Bayesian bootstrap, with one unseen cluster that is as bad, or as good, as can be.

    The axes of `rows` are cluster, total or weight, run, and score. `metric` gets their sums, with
    a last axis for the draw. `best` has each run's scores, 0 or 1, that raise the metric most.
    On independent verdicts this is the Clopper-Pearson interval.
    """
    rng = np.random.default_rng(0)
    kinds, counts = np.unique(rows.reshape(len(rows), -1).round(12), axis=0, return_counts=True)
    if len(kinds) <= _MOST_KINDS:
        drawn = rng.standard_gamma(counts, (DRAWS, len(kinds))) @ kinds
    else:
        spread = kinds.T * counts @ kinds
        drawn = rng.multivariate_normal(counts @ kinds, spread, DRAWS, check_valid="ignore")
    totals, weights = drawn.T.reshape(*rows.shape[1:], DRAWS)

    sizes = rows[:, 1]
    size = np.maximum((sizes**2).sum(axis=0) / np.maximum(sizes.sum(axis=0), 1), 1)
    # Groups of scores that come from different clusters err independently, so each needs only a
    # part of an unseen cluster. Adding errors in quadrature would give a square root, but that is
    # too little for means of two or three items, which understate their own spread.
    holders = [np.packbits(score > 0).tobytes() for score in sizes.sum(axis=1).T]
    groups, group = np.unique(holders, return_inverse=True)
    parts = rng.standard_gamma(len(groups) ** (-1 / 3), (len(groups), DRAWS))
    unseen = size[..., None] * parts[group]
    low, high = (
        np.nanquantile(metric(np.array([totals + unseen * end[..., None], weights + unseen])), tail)
        for end, tail in ((1 - best, 0.025), (best, 0.975))
    )
    return float(low), float(high)


def wilson(rate: float, n: float) -> tuple[float, float]:
    """With the continuity correction, without which it covers as little as 84% near 0 and 1."""

    def bound(side: int) -> float:
        near = min(max(rate + side / (2 * n), 0), 1)
        reach = Z * math.sqrt(near * (1 - near) / n + Z * Z / (4 * n * n))
        return (near + Z * Z / (2 * n) + side * reach) / (1 + Z * Z / n)

    return (max(bound(-1), 0.0) if rate > 0 else 0.0), (min(bound(1), 1.0) if rate < 1 else 1.0)
