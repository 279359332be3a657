"""Cut a mask into its 8-connected pieces."""

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.pixels.runs import ROW, Runs, new_runs


def pieces(mask: Runs, min_area: int, max_area: float = np.inf) -> list[Runs]:
    """The pieces with an area in the range, in the raster order of their first pixels."""
    runs, bounds = _group_by_piece(mask, min_area, float(max_area))
    return [runs[start:stop] for start, stop in bounds.tolist()]


@inlined
def touching_above(runs: Runs, i: int, first: int) -> tuple[int, int]:
    """The range of runs that run `i` touches in the row above, searched from `first` on."""
    while runs[first, 1] + ROW < runs[i, 0]:
        first += 1
    stop = first
    while runs[stop, 0] + ROW <= runs[i, 1]:
        stop += 1
    return first, stop


@inlined
def _root(parents: NDArray[np.int64], i: int) -> int:
    while parents[i] != i:
        parents[i] = parents[parents[i]]
        i = parents[i]
    return i


@compiled
def _group_by_piece(runs: Runs, min_area: int, max_area: float) -> tuple[Runs, NDArray[np.int64]]:
    """The runs of the kept pieces, piece by piece, and where each starts and stops among them."""
    n = len(runs)
    roots, areas, sizes = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    first = 0
    for i in range(n):
        roots[i], areas[i], sizes[i] = i, 0, 0
        first, stop = touching_above(runs, i, first)
        for above in range(first, stop):
            a, b = _root(roots, above), _root(roots, i)
            roots[max(a, b)] = min(a, b)  # so a piece's root is its first run
    for i in range(n):
        roots[i] = roots[roots[i]]
        areas[roots[i]] += runs[i, 1] - runs[i, 0]
        sizes[roots[i]] += 1

    out, bounds, slots = new_runs(n), new_runs(n), np.empty(n, np.int64)
    kept = filled = 0
    for i in range(n):
        root = roots[i]
        if min_area <= areas[root] <= max_area:
            if root == i:
                slots[root] = filled
                filled += sizes[root]
                bounds[kept, 0], bounds[kept, 1] = slots[root], filled
                kept += 1
            out[slots[root], 0], out[slots[root], 1] = runs[i, 0], runs[i, 1]
            slots[root] += 1
    return out[:filled], bounds[:kept]
