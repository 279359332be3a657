"""Intervals and the paired test. All are seeded and ignore the order of their input."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from realitybench.core.types import Estimate, Item, Scored

Z = 1.959964  # two-sided 95%
SIGNIFICANCE = 0.05
RESAMPLES = 2_000
SIGN_FLIPS = 20_000
_CELLS_AT_ONCE = 200_000  # bounds the memory of resampling

Observation = tuple[str, float]  # a cluster's name, and a value
Clusters = NDArray[np.float64]  # rows of a cluster's total and its number of values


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
    clusters = np.fromiter((_cluster(group, name) for _, group in by_cluster), (float, 2))
    return _estimate(clusters, len(answers), all(one.scores[name] in (0, 1) for one in answers))


def _cluster(answers: Iterable[Scored], name: str) -> tuple[float, int]:
    means = []
    for _, repeats in groupby(answers, lambda one: one.item.id):
        values = [one.scores[name] for one in repeats]
        means.append(math.fsum(values) / len(values))
    return math.fsum(means), len(means)


def _estimate(clusters: Clusters, answers: int, is_rate: bool) -> Estimate:
    """Independent passes and fails get Wilson's interval, and all else a bootstrap."""
    totals, sizes = clusters.T
    mean = math.fsum(totals) / float(sizes.sum())
    if is_rate and len(clusters) == answers:
        return Estimate(mean, *wilson(mean, answers), answers)
    low, high = _bootstrap(clusters)
    if math.isclose(low, high):  # clusters that all agree so far do not make the mean certain
        low, high = wilson(mean, len(clusters))
    elif is_rate:
        # Near 0 and 1 a bootstrap is too narrow. Wilson's is not, given the number of independent
        # answers that would vary as much as these do.
        variance = math.fsum((totals - mean * sizes) ** 2) / float(sizes.sum()) ** 2
        least = wilson(mean, min(answers, mean * (1 - mean) / variance))
        low, high = min(low, least[0]), max(high, least[1])
    return Estimate(mean, low, high, answers)


def paired_test(differences: Iterable[Observation]) -> tuple[Estimate, float]:
    """The mean difference, and the chance of one as large if neither side were better.

    The test flips the sign of whole clusters at random. On passes and fails it is McNemar's.
    """
    clusters = _clustered(differences)
    totals, n = clusters[:, 0], int(clusters[:, 1].sum())
    sizes, counts = np.unique(np.abs(totals), return_counts=True)
    rng, observed, as_large = np.random.default_rng(0), abs(math.fsum(totals)), 0
    for batch in batches(SIGN_FLIPS, len(sizes)):
        flipped = (2 * rng.binomial(counts, 0.5, (batch, len(sizes))) - counts) @ sizes
        as_large += int((np.abs(flipped) >= observed - 1e-9).sum())
    p_value = (as_large + 1) / (SIGN_FLIPS + 1)
    low, high = _bootstrap(clusters)
    return lead_estimate(math.fsum(totals) / n, low, high, len(clusters), n, p_value), p_value


def lead_estimate(
    lead: float, low: float, high: float, clusters: int, n: int, p_value: float
) -> Estimate:
    """A difference with its bootstrap interval, widened where that is too sure of itself."""
    if math.isclose(low, high):  # a share of unseen clusters may differ
        unseen = wilson(0, clusters)[1]
        low, high = lead - unseen * (1 + lead), lead + unseen * (1 - lead)
    if p_value >= SIGNIFICANCE:  # with few differences the bootstrap is the bolder of the two
        low, high = min(low, 0.0), max(high, 0.0)
    return Estimate(lead, low, high, n)


def _clustered(observations: Iterable[Observation]) -> Clusters:
    clusters = defaultdict(list)
    for name, value in observations:
        clusters[name].append(value)
    return np.fromiter(((math.fsum(c), len(c)) for c in clusters.values()), (float, 2))


def wilson(rate: float, n: float) -> tuple[float, float]:
    centre = rate + Z * Z / (2 * n)
    reach = Z * math.sqrt(rate * (1 - rate) / n + Z * Z / (4 * n * n))
    low, high = ((centre + side * reach) / (1 + Z * Z / n) for side in (-1, 1))
    return (low if rate > 0 else 0.0), (high if rate < 1 else 1.0)


def _bootstrap(clusters: Clusters) -> tuple[float, float]:
    means = [drawn[:, 0] / drawn[:, 1] for drawn in resampled_totals(clusters)]
    low, high = np.quantile(np.concatenate(means), [0.025, 0.975])
    return float(low), float(high)


def resampled_totals(clusters: Clusters) -> Iterator[NDArray[np.float64]]:
    """The columns' totals in each bootstrap sample of the rows, a batch at a time."""
    # Drawing how often each kind of cluster recurs equals drawing clusters, and is quicker.
    kinds, counts = np.unique(clusters, axis=0, return_counts=True)
    rng = np.random.default_rng(0)
    for batch in batches(RESAMPLES, len(kinds)):
        yield rng.multinomial(len(clusters), counts / len(clusters), batch) @ kinds


def batches(rows: int, columns: int) -> list[int]:
    step = max(1, _CELLS_AT_ONCE // columns)
    return [min(step, rows - start) for start in range(0, rows, step)]
