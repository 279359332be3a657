"""The distance between the outlines of two regions."""

from collections.abc import Sequence

import numpy as np

from realitybench.shapes.published.regions.region import Component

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
