"""Masks as runs of pixels, and their morphology.

A mask is an (n, 2) array of sorted [start, stop) positions, where pixel (x, y) is at y * ROW + x.
ROW is far wider than any image, so runs never meet across rows and moving a mask is an addition.
Work on a mask then grows with its outline, not with its area or the image's.
"""

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled, inlined

Runs = NDArray[np.int64]

ROW_SHIFT = 32
ROW = 1 << ROW_SHIFT
COLUMN_MASK = ROW - 1


@inlined
def new_runs(most: int) -> Runs:
    return np.empty((most, 2), np.int64)


@inlined
def append(runs: Runs, count: int, start: int, stop: int) -> int:
    """Add a run that starts no earlier than the last, joining the two if they meet."""
    if count and start <= runs[count - 1, 1]:
        runs[count - 1, 1] = max(stop, runs[count - 1, 1])
        return count
    runs[count, 0], runs[count, 1] = start, stop
    return count + 1


@compiled
def _widen(runs: Runs, left: int, right: int) -> Runs:
    """Add `left` to each run's start and `right` to its stop."""
    out, count = new_runs(len(runs)), 0
    for i in range(len(runs)):
        start, stop = runs[i, 0] + left, runs[i, 1] + right
        if start < stop:
            count = append(out, count, start, stop)
    return out[:count]


@compiled
def _intersect_moved(runs: Runs, move: int) -> Runs:
    out = new_runs(2 * len(runs))
    i = j = count = 0
    while i < len(runs) and j < len(runs):
        stop, moved_stop = runs[i, 1], runs[j, 1] + move
        first, last = max(runs[i, 0], runs[j, 0] + move), min(stop, moved_stop)
        if first < last:
            out[count, 0], out[count, 1] = first, last
            count += 1
        if stop < moved_stop:
            i += 1
        else:
            j += 1
    return out[:count]


@compiled
def _unite_moved(runs: Runs, move: int) -> Runs:
    """`move` is positive, so the moved runs end last."""
    out, count = new_runs(2 * len(runs)), 0
    i = 0
    for j in range(len(runs)):
        while i < len(runs) and runs[i, 0] <= runs[j, 0] + move:
            count = append(out, count, runs[i, 0], runs[i, 1])
            i += 1
        count = append(out, count, runs[j, 0] + move, runs[j, 1] + move)
    return out[:count]


@compiled
def grow(runs: Runs, radius: int) -> Runs:
    """Dilate by a square of side 2 * radius + 1, or erode by it if the radius is negative."""
    up = abs(radius) * ROW
    runs = _widen(runs, -radius - up, radius - up)
    covered, side = 1, 2 * abs(radius) + 1
    while covered < side:  # each step nearly doubles the rows covered
        step = min(covered, side - covered)
        runs = _unite_moved(runs, step * ROW) if radius > 0 else _intersect_moved(runs, step * ROW)
        covered += step
    return runs


@compiled
def there_and_back(runs: Runs, radius: int) -> Runs:
    """A closing, or an opening if the radius is negative."""
    return grow(grow(runs, radius), -radius)


@compiled
def crop(runs: Runs, width: int, height: int, margin: int) -> Runs:
    """Keep what is at least `margin` pixels from the image's edge."""
    out, count = new_runs(len(runs)), 0
    for i in range(len(runs)):
        y = runs[i, 0] >> ROW_SHIFT
        start, stop = max(runs[i, 0], y * ROW + margin), min(runs[i, 1], y * ROW + width - margin)
        if margin <= y < height - margin and start < stop:
            count = append(out, count, start, stop)
    return out[:count]


@compiled
def greatest_depth(runs: Runs, at_most: int) -> int:
    """How many 3×3 erosions leave something of the mask."""
    depth, step = 0, 1
    while 2 * step <= at_most:
        step *= 2
    while step:
        eroded = grow(runs, -step)
        if len(eroded):
            runs, depth = eroded, depth + step
        step //= 2
    return depth


@compiled
def at_least(runs: Runs, values: NDArray[np.float32], floor: np.float32) -> Runs:
    """The pixels of a mask whose value, given in raster order, reaches the floor."""
    out, count = new_runs(len(values) // 2 + len(runs)), 0
    seen = 0
    for i in range(len(runs)):
        start, length = runs[i, 0], runs[i, 1] - runs[i, 0]
        row = values[seen : seen + length]
        x = 0
        while x < length:
            while x < length and row[x] < floor:
                x += 1
            first = x
            while x < length and row[x] >= floor:
                x += 1
            if first < x:
                out[count, 0], out[count, 1] = start + first, start + x
                count += 1
        seen += length
    return out[:count]


@compiled
def area_of(runs: Runs) -> int:
    area = 0
    for i in range(len(runs)):
        area += runs[i, 1] - runs[i, 0]
    return area
