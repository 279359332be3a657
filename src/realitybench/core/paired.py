"""The paired test of runs on one metric. See docs/reference/statistics.md."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, combinations, repeat
from operator import itemgetter
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from realitybench.core.formulas import Answers, Formula, FromSample, Metric, numbered, summed
from realitybench.core.statistics import Values, Z, interval
from realitybench.core.types import Estimate

SIGNIFICANCE = 0.05
SWAPS = 10_000
_BLOCKS = 1_000  # more clusters than this are swapped several at a time, which bounds the work

Name = TypeVar("Name")
Pairs = Sequence[tuple[Answers, Answers]]


@dataclass(frozen=True)
class Difference:
    label: str
    a: float
    b: float
    p_value: float
    items_won: tuple[int, int] | None  # None for a metric that no single item has
    # A ranking has thousands of these, and shows none of their intervals.
    bounds: Callable[[], tuple[float, float, int]] = field(compare=False, repr=False)
    lower_is_better: bool = False

    @cached_property
    def lead(self) -> Estimate:
        """Of A over B. The interval claims no more than the test does."""
        low, high, n = self.bounds()
        held = [low, high, self.a - self.b, *([] if self.is_real else [0.0])]
        return Estimate(self.a - self.b, min(held), max(held), n)

    @property
    def is_real(self) -> bool:
        return self.p_value < SIGNIFICANCE

    @property
    def is_worse(self) -> bool:
        """Whether A really is."""
        return self.is_real and (self.a > self.b if self.lower_is_better else self.a < self.b)

    def turned(self) -> "Difference":
        """For a metric that counts faults."""
        won = self.items_won and (self.items_won[1], self.items_won[0])
        return replace(self, lower_is_better=True, items_won=won)

    @property
    def in_words(self) -> str:
        if self.items_won == (0, 0):
            return "There is no difference: the two scored the same on every item."
        odds = f"p = {self.p_value:.2g}" if self.p_value >= 0.001 else "p < 0.001"
        if not self.is_real:
            return (
                f"The difference may be chance ({odds}): these items cannot tell which is better."
            )
        better = "B" if self.is_worse else "A"
        real = f"The difference is real: {better} is better, by more than chance gives ({odds})."
        doubt = " Its interval includes 0, as so few items may miss a rare large loss."
        return real + doubt * (self.lead.low < 0 < self.lead.high)


def difference(label: str, name: str, formula: Formula | None, pairs: Pairs) -> Difference | None:
    """Without a formula, the metric is the mean of a score. None if a side has no value."""
    runs = [a for a, _ in pairs], [b for _, b in pairs]
    return differences(label, name, formula, runs, lambda a, b: pairs).get((0, 1))


def least_p_value(items: int = _BLOCKS) -> float:
    """What the test gives when one side wins every item."""
    return max(0.5 ** (min(items, _BLOCKS) - 1), 1 / (SWAPS + 1))


def allowing_for_each_other(found: Mapping[Name, Difference]) -> dict[Name, Difference]:
    """Holm's correction, for the tests of several metrics."""
    adjusted, least = dict(found), 0.0
    for done, name in enumerate(sorted(found, key=lambda name: found[name].p_value)):
        least = max(least, min(1.0, found[name].p_value * (len(found) - done)))
        adjusted[name] = replace(found[name], p_value=least)
    return adjusted


def differences(
    label: str,
    name: str,
    formula: Formula | None,
    runs: Sequence[Collection[Answers]],
    pairs_of: Callable[[int, int], Pairs],
) -> dict[tuple[int, int], Difference]:
    """Each two runs that can be tested, by their places, allowing for the number of such tests.

    Whole clusters are swapped between the two at random, the same ones in every test. A lead is
    held against the largest that the swaps give in any test with no greater lead, all in standard
    deviations (Westfall and Young's step-down). For two runs' verdicts this is McNemar's test.
    """
    metric = Metric(formula or itemgetter(name), chain(*runs))
    number = numbered(chain(*runs))
    swaps = np.random.default_rng(0).integers(
        2, size=(min(len(number), _BLOCKS), SWAPS), dtype=bool
    )
    # A run's answers are read once, and found again by identity in each of its pairs.
    places = [{id(answers): n for n, answers in enumerate(run)} for run in runs]
    tables = [metric.table(run) for run in runs]

    def paired(a: int, b: int) -> tuple[Values, NDArray[np.intp]]:
        """By item, total or weight, side, and score; and each item's cluster."""
        pairs = pairs_of(a, b)
        table = np.zeros((len(pairs), 2, 2, len(metric.names)))
        sides = [list(map(itemgetter(side), pairs)) for side in (0, 1)]
        for side, (run, items) in enumerate(zip((a, b), sides, strict=True)):
            rows = np.fromiter(map(places[run].get, map(id, items), repeat(-1)), np.intp)
            table[:, :, side] = tables[run][rows]
            table[rows < 0, :, side] = metric.table([items[n] for n in np.flatnonzero(rows < 0)])
        clusters = np.fromiter(map(number.get, map(itemgetter(0), sides[0])), np.intp)
        if formula:
            return table, clusters
        both = table[:, 1].all(axis=(1, 2))
        return table[both] / table[both, 1:], clusters[both]

    def lead(sums: Values) -> Values:
        return metric(sums[:, 0]) - metric(sums[:, 1])

    def bounds(a: int, b: int) -> tuple[float, float, int]:
        table, clusters = paired(a, b)
        best = np.array([metric.best, 1 - metric.best])
        return *interval(summed(table, clusters, len(number)), lead, best), len(table)

    first: dict[int, tuple[Values, Values]] = {}

    def swapped(run: int, blocks: Values) -> Callable[[], Values]:
        """What a side hands over in each swap. Between a run's tests, few of its blocks change."""
        if run not in first:
            first[run] = blocks, np.einsum("bts,bn->tsn", blocks, swaps)
        changed = np.flatnonzero((blocks != first[run][0]).any(axis=(1, 2)))
        change, moved = blocks[changed] - first[run][0][changed], first[run][1]
        return lambda: (
            moved + np.tensordot(change, swaps[changed], (0, 0)) if len(change) else moved
        )

    def by_chance(sums: Values, sides: Sequence[Callable[[], Values]]) -> Values:
        gain = sides[1]() - sides[0]()
        leads = np.abs(metric(sums[:, 0] + gain) - metric(sums[:, 1] - gain))
        return np.where(np.isnan(leads), np.abs(lead(sums)), leads)

    tests = []
    for a, b in combinations(range(len(runs)), 2):
        table, clusters = paired(a, b)
        sums = table.sum(axis=0)[..., None]
        if not table.any() or np.isnan(lead(sums)[0]):
            continue
        blocks = summed(table, clusters % _BLOCKS, len(swaps))
        leads = partial(by_chance, sums, [swapped(a, blocks[:, :, 0]), swapped(b, blocks[:, :, 1])])
        spread = max(float(np.sqrt(np.mean(leads() ** 2))), 1e-6)
        x, y = (float(metric(sums[:, side])[0]) for side in (0, 1))
        gaps = table[:, 0, 0] - table[:, 0, 1]
        won = None if formula else (int((gaps > 0).sum()), int((gaps < 0).sum()))
        test = Difference(label, x, y, 1.0, won, partial(bounds, a, b))
        doubt = spread
        if isinstance(formula, FromSample):  # swaps would even out samples of different sizes
            low, high, _ = bounds(a, b)
            doubt = max(spread, (x - y - low if x > y else high - (x - y)) / Z)
        tests.append((abs(x - y) / doubt, (a, b), spread, leads, test))

    tests.sort(key=itemgetter(0, 1))
    largest, p_values = np.zeros(SWAPS), []
    for size, _, spread, leads, _ in tests:
        largest = np.maximum(largest, leads() / spread)
        p_values.append((int((largest >= size - 1e-6).sum()) + 1) / (SWAPS + 1))
    falling = np.maximum.accumulate(p_values[::-1])[::-1].tolist()
    return {t[1]: replace(t[4], p_value=p) for t, p in zip(tests, falling, strict=True)}
