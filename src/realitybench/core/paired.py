"""The paired test of two runs on one metric."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from realitybench.core.derived import Answers, Formula, paired_derived
from realitybench.core.statistics import SIGNIFICANCE, paired_test
from realitybench.core.types import Estimate


@dataclass(frozen=True)
class Difference:
    label: str
    a: float
    b: float
    lead: Estimate  # of A over B
    p_value: float
    items_won: tuple[int, int] | None  # None for a metric that no single item has

    @property
    def is_real(self) -> bool:
        return self.p_value < SIGNIFICANCE

    @property
    def in_words(self) -> str:
        if self.items_won == (0, 0):
            return "There is no difference: the two scored the same on every item."
        odds = f"p = {self.p_value:.2g}" if self.p_value >= 0.001 else "p < 0.001"
        if self.is_real:
            better = "A" if self.lead.value > 0 else "B"
            return (
                f"The difference is real: {better} is better, by more than chance gives ({odds})."
            )
        return f"The difference may be chance ({odds}): these items cannot tell which is better."


def difference(
    label: str, name: str, formula: Formula | None, pairs: Sequence[tuple[Answers, Answers]]
) -> Difference | None:
    """Without a formula, the metric is the mean of a score. None if a side has no value."""
    if formula:
        sides = [a for a, _ in pairs], [b for _, b in pairs]
        tested = paired_derived(*sides, formula)
        return Difference(label, *tested, None) if tested else None
    means = []
    for (cluster, left), (_, right) in pairs:
        a, b = ([scores[name] for scores in side if name in scores] for side in (left, right))
        if a and b:
            means.append((cluster, fmean(a), fmean(b)))
    if not means:
        return None
    leads = [(cluster, x - y) for cluster, x, y in means]
    signs = Counter((lead > 0) - (lead < 0) for _, lead in leads)
    first, second = fmean(x for _, x, _ in means), fmean(y for _, _, y in means)
    return Difference(label, first, second, *paired_test(leads), (signs[1], signs[-1]))
