"""How two regions lie to each other: their overlap, and the gap between their outlines."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from realitybench.shapes.published.regions.region import Component

SAME_PLACE_OVERLAP = 0.80
CONCENTRIC_DISTANCE = 0.15  # distances are in units of the smaller extent
TWINS_DISTANCE = 0.22
TWINS_MIN_SIZE_RATIO = 0.65


def _common_box_area(a: Component, b: Component) -> int:
    width = min(a.x1, b.x1) - max(a.x0, b.x0) + 1
    height = min(a.y1, b.y1) - max(a.y0, b.y0) + 1
    return width * height if width > 0 and height > 0 else 0


def overlap(a: Component, b: Component) -> float:
    """1 if one box lies in the other."""
    return _common_box_area(a, b) / min(a.box_area, b.box_area)


def match(a: Component, b: Component) -> float:
    """1 if the boxes are the same."""
    return _common_box_area(a, b) / max(a.box_area, b.box_area)


def cover(a: Component, b: Component) -> float:
    """1 if a's box holds b's."""
    return _common_box_area(a, b) / b.box_area


def distance(a: Component, b: Component) -> float:
    return math.dist(a.centroid, b.centroid)


def concentric(a: Component, b: Component) -> bool:
    return _same_place(a, b, CONCENTRIC_DISTANCE)


def same_object(a: Component, b: Component) -> bool:
    """Whether the two are likely one object, seen twice."""
    return (
        _same_place(a, b, TWINS_DISTANCE)
        and min(a.extent, b.extent) / max(a.extent, b.extent) >= TWINS_MIN_SIZE_RATIO
    )


def _same_place(a: Component, b: Component, reach: float) -> bool:
    if overlap(a, b) < SAME_PLACE_OVERLAP:
        return False
    return distance(a, b) <= reach * min(a.extent, b.extent)


class Neighbourhood:
    """Finds the regions whose boxes meet a given one's.

    Every test above needs that, so a grid keeps them from taking quadratic time on a
    checkerboard of thousands of regions.
    """

    _FEW = 32  # a grid does not pay for fewer

    def __init__(self, regions: Sequence[Component]) -> None:
        self._regions = regions
        self._grid: defaultdict[tuple[int, int], list[Component]] = defaultdict(list)
        if len(regions) > self._FEW:
            self._cell = 2 * math.isqrt(sum(r.box_area for r in regions) // len(regions))
            for region in regions:
                for cell in self._cells(region):
                    self._grid[cell].append(region)

    def around(self, region: Component) -> list[Component]:
        near: Iterable[Component] = self._regions
        if self._grid:
            near = dict.fromkeys(r for cell in self._cells(region) for r in self._grid[cell])
        x0, y0, x1, y1 = region.box
        return [r for r in near if r.x0 <= x1 and x0 <= r.x1 and r.y0 <= y1 and y0 <= r.y1]

    def _cells(self, region: Component) -> Iterator[tuple[int, int]]:
        for row in range(region.y0 // self._cell, region.y1 // self._cell + 1):
            for column in range(region.x0 // self._cell, region.x1 // self._cell + 1):
                yield row, column


_STRETCH = 256


def outline_gap(subjects: Sequence[Component], others: Sequence[Component]) -> float:
    return min(_gap(subject, other) for subject in subjects for other in others)


def _gap(subject: Component, other: Component) -> float:
    from scipy.spatial import KDTree  # slow to import, and few tasks need it

    short, long = sorted((subject, other), key=lambda region: len(region.outline))
    tree = KDTree(long.outline, balanced_tree=False)
    # A rough gap from a few points lets the full search give up early on most of the rest.
    rough = tree.query(short.outline[:: 1 + len(short.outline) // 16])[0].min()
    gap = float(tree.query(short.outline, distance_upper_bound=rough + 1)[0].min())
    if gap > 0 or len(short.outline) <= _STRETCH:
        return gap
    # The published search goes stretch by stretch and stops at the first that comes within 1 px,
    # so outlines that share pixels may get a gap of 1.
    gaps = tree.query(short.outline_in_flood_order(), distance_upper_bound=2)[0]
    start = int(np.argmax(gaps <= 1)) // _STRETCH * _STRETCH
    return float(gaps[start : start + _STRETCH].min())
