"""One-to-one matching of objects to places or containers."""

import numpy as np
from numpy.typing import NDArray


def best_pairing(nearness: NDArray[np.float64]) -> tuple[int, float]:
    """The most pairs that hold, with a nearness of 1, and the greatest total nearness."""
    if min(nearness.shape) == 1:
        return int(nearness.max() >= 1), float(nearness.max())
    from scipy.optimize import linear_sum_assignment  # slow to import, and few tasks need it

    pairs, total = (
        table[linear_sum_assignment(table, maximize=True)].sum()
        for table in (nearness >= 1, nearness)
    )
    return int(pairs), float(total)
