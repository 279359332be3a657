"""How many touching objects one region is taken for."""

import math
from collections.abc import Callable

import numpy as np

from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import Runs, area_of, greatest_depth, grow
from realitybench.shapes.published.regions.region import Component

# A part of a region splits if it falls into a few pieces of like size. Each rule below gives
# the least share of the region's area that such a piece has, and the most pieces.
PIECE_MIN_AREA = 8
PIECES_MAX_RATIO = 5

ELONGATED_FROM = 1.35
COMPACT_DEPTH, COMPACT_SHARE, COMPACT_MOST = 0.65, 0.03, 4
CHAIN_EROSIONS, CHAIN_SHARE, CHAIN_MOST, CHAIN_SLACK = (1, 2, 3), 0.06, 8, 0.15

SMOOTHING_MIN_TAPS, SMOOTHING_SHARE = 3, 0.07
CREST_MIN_HEIGHT = 0.65
CRESTS_MIN_APART_PX, CRESTS_APART_SHARE = 6, 0.35
VALLEY_MAX_HEIGHT = 0.72

PATCHY_MAX_FILL, PATCHY_MAX_OWN, PATCHY_MAX_RIVAL = 0.70, 0.03, 0.65
PATCH_QUANTILE, PATCH_SHARE, PATCH_MOST, PATCHES_MIN_COVER = 0.60, 0.03, 8, 0.25

MERGED_SQUARES_MIN_SCORE = 0.20


def multiplicity(region: Component) -> int:
    by_outline = _by_outline(region)
    return by_outline if by_outline > 1 else _patches(region)


def weight(region: Component, shape: str) -> int:
    """What the region adds to the count of a group with this shape."""
    unlike_squares = shape == "square" and region.scores[shape] < MERGED_SQUARES_MIN_SCORE
    if unlike_squares and _by_outline(region) > 1:
        return 1
    return multiplicity(region)


def _by_outline(region: Component) -> int:
    if region.holes:
        return 1
    if region.elongation >= ELONGATED_FROM:
        return _chain(region)
    return _cluster(region) if region.mask_options.lenient or region.mask_options.tally else 1


def _split(part: Runs, region: Component, share: float, most: int) -> list[int]:
    """The areas of the part's pieces, or nothing if it does not split."""
    found = pieces(part, max(PIECE_MIN_AREA, round(share * region.area)))
    if not 2 <= len(found) <= most:
        return []
    areas = [area_of(piece) for piece in found]
    return areas if max(areas) <= PIECES_MAX_RATIO * min(areas) else []


def _cluster(region: Component) -> int:
    """A compact region of several objects has several deep centres."""
    depth = greatest_depth(region.runs, region.short_side // 2)
    centres = grow(region.runs, -math.ceil(COMPACT_DEPTH * depth))
    return len(_split(centres, region, COMPACT_SHARE, COMPACT_MOST)) or 1


def _chain(region: Component) -> int:
    """An elongated one has thin necks, or bulges along its length."""
    most = min(CHAIN_MOST, math.ceil(region.elongation - CHAIN_SLACK))
    counts = [len(_split(grow(region.runs, -n), region, CHAIN_SHARE, most)) for n in CHAIN_EROSIONS]
    bulges = _bulges(region)
    return max(1, *counts, bulges if bulges <= most else 1)


def _bulges(region: Component) -> int:
    columns, rows = region.profiles
    taps = max(SMOOTHING_MIN_TAPS, round(SMOOTHING_SHARE * region.short_side)) | 1
    # The rounding of this very call decides which point of a plateau is the crest.
    smooth = np.convolve(
        columns if region.width > region.height else rows, np.full(taps, 1 / taps), mode="same"
    )
    inner = smooth[1:-1]
    high = (
        (inner >= smooth[:-2]) & (inner >= smooth[2:]) & (inner >= CREST_MIN_HEIGHT * smooth.max())
    )
    heights: list[float] = smooth.tolist()
    apart = max(CRESTS_MIN_APART_PX, round(CRESTS_APART_SHARE * region.short_side))

    def far_apart(a: int, b: int) -> bool:
        return b - a >= apart

    def valley_between(a: int, b: int) -> bool:
        return bool(smooth[a : b + 1].min() <= VALLEY_MAX_HEIGHT * min(heights[a], heights[b]))

    crests = _thin((np.flatnonzero(high) + 1).tolist(), heights, far_apart)
    return len(_thin(crests, heights, valley_between))


def _thin(
    crests: list[int], heights: list[float], distinct: Callable[[int, int], bool]
) -> list[int]:
    kept = crests[:1]
    for crest in crests[1:]:
        if distinct(kept[-1], crest):
            kept.append(crest)
        elif heights[crest] > heights[kept[-1]]:
            kept[-1] = crest
    return kept


def _patches(region: Component) -> int:
    """A shapeless region may be several objects joined by a paler wash."""
    hint = region.mask_options.hint
    if not region.mask_options.tally or hint is None or region.fill >= PATCHY_MAX_FILL:
        return 1
    if region.scores[hint] >= PATCHY_MAX_OWN or region.rival(hint) >= PATCHY_MAX_RIVAL:
        return 1
    areas = _split(region.most_confident(PATCH_QUANTILE), region, PATCH_SHARE, PATCH_MOST)
    return len(areas) if sum(areas) >= PATCHES_MIN_COVER * region.area else 1
