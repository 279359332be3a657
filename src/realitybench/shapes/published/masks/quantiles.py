"""NumPy's linear quantile, without the overhead that would dominate on a small region."""

import numpy as np
from numpy.typing import NDArray


def quantile(values: NDArray[np.float32], share: float) -> np.float32:
    position = share * (len(values) - 1)
    rank = int(position)
    ordered = np.partition(values, rank)
    low = ordered[rank]
    if rank == position:
        return np.float32(low)
    return np.float32(low + (ordered[rank + 1 :].min() - low) * np.float32(position - rank))
