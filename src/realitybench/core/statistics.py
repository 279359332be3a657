"""Intervals and the paired test. All are seeded and ignore the order of their input."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from realitybench.core.types import Estimate, Item, Scored

Z = 1.959964  # two-sided 95%
RESAMPLES = 2_000
SIGN_FLIPS = 20_000
_CELLS_AT_ONCE = 200_000  # bounds the memory of resampling

Observation = tuple[str, float]  # a cluster's name, and a value


def cluster_of(item: Item) -> str:
    """An item's repeats always belong together."""
    return item.cluster or item.id


def mean_score(scored: Iterable[Scored], name: str) -> Estimate:
    return estimate((cluster_of(item), scores[name]) for item, scores in scored)


def estimate(observations: Iterable[Observation]) -> Estimate:
    """The mean of values from 0 to 1. There must be at least one.

    Independent passes and fails get Wilson's interval, and all else a bootstrap over clusters.
    """
    clusters = _clustered(observations)
    values = [value for cluster in clusters for value in cluster]
    n, mean = len(values), math.fsum(values) / len(values)
    is_rate = all(value in (0, 1) for value in values)
    if is_rate and len(clusters) == n:
        return Estimate(mean, *_wilson(mean, n), n)
    low, high = _bootstrap(clusters)
    if math.isclose(low, high):  # clusters that all agree so far do not make the mean certain
        low, high = _wilson(mean, len(clusters))
    elif is_rate:  # near 0 and 1 a bootstrap is too narrow
        least = _wilson(mean, n)
        low, high = min(low, least[0]), max(high, least[1])
    return Estimate(mean, low, high, n)


def paired_test(differences: Iterable[Observation]) -> tuple[Estimate, float]:
    """The mean difference, and the chance of one as large if neither side were better.

    The test flips the sign of whole clusters at random. On passes and fails it is McNemar's.
    """
    clusters = _clustered(differences)
    totals = np.array([math.fsum(cluster) for cluster in clusters])
    n = sum(map(len, clusters))
    sizes, counts = np.unique(np.abs(totals), return_counts=True)
    rng, observed, as_large = np.random.default_rng(0), abs(math.fsum(totals)), 0
    for batch in _batches(SIGN_FLIPS, len(sizes)):
        flipped = (2 * rng.binomial(counts, 0.5, (batch, len(sizes))) - counts) @ sizes
        as_large += int((np.abs(flipped) >= observed - 1e-9).sum())
    mean = math.fsum(totals) / n
    low, high = _bootstrap(clusters)
    if math.isclose(low, high):  # as above: a share of unseen clusters may differ
        unseen = _wilson(0, len(clusters))[1]
        low, high = mean - unseen * (1 + mean), mean + unseen * (1 - mean)
    return Estimate(mean, low, high, n), (as_large + 1) / (SIGN_FLIPS + 1)


def _clustered(observations: Iterable[Observation]) -> list[list[float]]:
    clusters = defaultdict(list)
    for name, value in observations:
        clusters[name].append(value)
    return list(clusters.values())


def _wilson(rate: float, n: int) -> tuple[float, float]:
    centre = rate + Z * Z / (2 * n)
    reach = Z * math.sqrt(rate * (1 - rate) / n + Z * Z / (4 * n * n))
    low, high = ((centre + side * reach) / (1 + Z * Z / n) for side in (-1, 1))
    return (low if rate > 0 else 0.0), (high if rate < 1 else 1.0)


def _bootstrap(clusters: list[list[float]]) -> tuple[float, float]:
    # Drawing how often each kind of cluster recurs equals drawing clusters, and is quicker.
    totals = [(math.fsum(cluster), len(cluster)) for cluster in clusters]
    kinds, counts = np.unique(totals, axis=0, return_counts=True)
    rng = np.random.default_rng(0)
    means: list[NDArray[np.float64]] = []
    for batch in _batches(RESAMPLES, len(kinds)):
        drawn = rng.multinomial(len(clusters), counts / len(clusters), batch) @ kinds
        means.append(drawn[:, 0] / drawn[:, 1])
    low, high = np.quantile(np.concatenate(means), [0.025, 0.975])
    return float(low), float(high)


def _batches(rows: int, columns: int) -> list[int]:
    step = max(1, _CELLS_AT_ONCE // columns)
    return [min(step, rows - start) for start in range(0, rows, step)]
