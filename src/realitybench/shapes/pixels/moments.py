"""The geometry of one connected piece, taken from its runs."""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.pixels.pieces import touching_above
from realitybench.shapes.pixels.runs import COLUMN_MASK, ROW_SHIFT, Runs, new_runs

Counts = NDArray[np.int64]
Box = tuple[int, int, int, int]  # x0, y0, x1, y1, ends included

# A piece's extent leaves out this share of its pixels on each side.
EXTENT_QUANTILES = (0.05, 0.95)


@compiled
def measure(runs: Runs) -> tuple[int, Box, tuple[float, float], int, tuple[int, float], float]:
    """The area, box, centroid, number of holes, convex hull and extent, in one call for speed."""
    area = twice_x_sum = y_sum = x1 = 0
    x0 = COLUMN_MASK
    for i in range(len(runs)):
        left, length = runs[i, 0] & COLUMN_MASK, runs[i, 1] - runs[i, 0]
        area += length
        twice_x_sum += (2 * left + length - 1) * length
        y_sum += (runs[i, 0] >> ROW_SHIFT) * length
        x0, x1 = min(x0, left), max(x1, left + length - 1)
    y0, y1 = runs[0, 0] >> ROW_SHIFT, runs[-1, 0] >> ROW_SHIFT
    x, y = f32(twice_x_sum // 2) / f32(area), f32(y_sum) / f32(area)
    columns, rows = profiles(runs, x0, y0, x1 - x0 + 1, y1 - y0 + 1)
    extent = np.sqrt(_spread(columns, x0, area) * _spread(rows, y0, area))
    return area, (x0, y0, x1, y1), (float(x), float(y)), _holes(runs), _convex_hull(runs), extent


@inlined
def _holes(runs: Runs) -> int:
    """Each contact between runs beyond those that connect them closes a loop around a hole."""
    contacts, first = 0, 0
    for i in range(len(runs)):
        first, stop = touching_above(runs, i, first)
        contacts += stop - first
    return contacts - (len(runs) - 1)


@inlined
def _convex_hull(runs: Runs) -> tuple[int, float]:
    """The hull's number of corners and its area, by Andrew's monotone chain."""
    n = len(runs)
    chain = new_runs(2 * n)
    corners = twice_area = 0
    for half in range(2):
        size = 0
        for step in range(2 * n):
            end = 2 * n - 1 - step if half else step
            position = runs[end >> 1, end & 1] - (end & 1)  # a run's first or last pixel
            x, y = position & COLUMN_MASK, position >> ROW_SHIFT
            while size >= 2:
                ax, ay = chain[size - 2, 0], chain[size - 2, 1]
                if (chain[size - 1, 0] - ax) * (y - ay) > (chain[size - 1, 1] - ay) * (x - ax):
                    break
                size -= 1
            chain[size, 0], chain[size, 1] = x, y
            size += 1
        corners += size - 1
        for i in range(size - 1):
            twice_area += chain[i, 0] * chain[i + 1, 1] - chain[i + 1, 0] * chain[i, 1]
    return corners, abs(twice_area) / 2


@compiled
def profiles(runs: Runs, x0: int, y0: int, width: int, height: int) -> tuple[Counts, Counts]:
    """The number of pixels in each column, and in each row, of the piece's box."""
    columns, rows = np.zeros(width + 1, np.int64), np.zeros(height, np.int64)
    for i in range(len(runs)):
        left, length = (runs[i, 0] & COLUMN_MASK) - x0, runs[i, 1] - runs[i, 0]
        columns[left] += 1
        columns[left + length] -= 1
        rows[(runs[i, 0] >> ROW_SHIFT) - y0] += length
    for x in range(1, width):
        columns[x] += columns[x - 1]
    return columns[:width], rows


@inlined
def _quantile(profile: Counts, origin: int, area: int, share: float) -> f32:
    position = share * (area - 1)
    rank = int(position)
    index, seen = 0, profile[0]
    while seen <= rank:
        index += 1
        seen += profile[index]
    # A connected piece has no empty column or row, so the next value is at most 1 further on.
    return f32(origin + index + (position - rank if seen == rank + 1 else 0.0))


@inlined
def _spread(profile: Counts, origin: int, area: int) -> float:
    """How far the bulk of the pixels reaches along the profile's axis."""
    low, high = EXTENT_QUANTILES
    reach = _quantile(profile, origin, area, high) - _quantile(profile, origin, area, low)
    return np.float64(reach + f32(1))
