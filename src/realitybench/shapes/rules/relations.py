"""The rules of relations that both verifiers have in common."""

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.rules.measure import EPSILON, Measure, clip
from realitybench.shapes.task.model import Relation


def compare_counts(relation: Relation, subject: int, other: int) -> Measure:
    observed = f"counted {subject} and {other}"
    if not subject or not other:
        return Measure(0.0, False, observed)
    most = max(subject, other)
    if relation.type == "same_count":
        return Measure(1 - abs(subject - other) / most, subject == other, observed)
    if relation.type in ("more_than_count", "fewer_than_count"):
        lead = subject - other if relation.type == "more_than_count" else other - subject
        enough = lead >= int(relation.parameters.min_difference)
        return Measure(clip(0.5 + lead / (2 * most)), enough, observed)
    target = relation.parameters.multiplier * other
    miss = abs(subject - target)
    return Measure(max(0.0, 1 - miss / max(target, 1)), miss <= EPSILON, observed)


def best_pairing(credits: NDArray[np.float64], enough: float = 1) -> tuple[int, float]:
    """Matching one to one: the most pairs with enough credit, and the greatest total credit."""
    if min(credits.shape) == 1:
        return int(credits.max() >= enough), float(credits.max())
    from scipy.optimize import linear_sum_assignment  # slow to import, and few tasks need it

    pairs, total = (
        table[linear_sum_assignment(table, maximize=True)].sum()
        for table in (credits >= enough, credits)
    )
    return int(pairs), float(total)
