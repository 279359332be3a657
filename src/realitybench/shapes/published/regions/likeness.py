"""Whether a region can stand for a shape. The rules ask this with different strictness.

`own` is the region's score for the shape, and its rival the better of the other two scores.
"""

import math

import numpy as np

from realitybench.shapes.published.regions.multiplicity import multiplicity
from realitybench.shapes.published.regions.region import Component

# Levels of a shape score.
BAR = {"circle": 0.40, "square": 0.40, "triangle": 0.20}  # is the shape
TRACE = 0.03  # below this, nothing like it
FAINT = 0.10
GOOD_TRIANGLE = 0.55
CONVINCING = 0.65

# How far the own score may trail its rival.
CLEAR_SLACK, BOUND_SLACK, NAMEABLE_SLACK = 0.10, 0.20, 0.30

# Ratios of the box's sides.
EVEN, NEARLY_EVEN, STOCKY, LONG = 1.18, 1.20, 1.80, 2.50

CROPPED_MAX_FILL = 0.85
FULL_QUALITY_AREA = 10_000
OUTLINED_MIN_AREA, OUTLINED_MIN_CONFIDENCE = 80, 0.40
RING_MAX_WOBBLE = 0.08


def quality(region: Component, shape: str) -> float:
    """What candidates are ranked by."""
    size = min(1.0, math.log1p(region.area) / math.log(FULL_QUALITY_AREA))
    return 0.35 * region.confidence + 0.30 * region.scores[shape] + 0.35 * size


def occluded(region: Component, shape: str) -> bool:
    """A triangle with something on top of it."""
    return (
        shape == "triangle"
        and region.holes >= 1
        and region.scores[shape] >= FAINT
        and _wedge(region)
    )


def fit(region: Component, shape: str) -> float:
    own = region.scores[shape]
    return max(own, GOOD_TRIANGLE) if occluded(region, shape) else own


def clear(region: Component, shape: str) -> bool:
    return region.scores[shape] >= max(BAR[shape], region.rival(shape) - CLEAR_SLACK)


def bound(region: Component, shape: str) -> bool:
    """Enough for the colour to count as bound to the shape."""
    holds_up = region.scores[shape] >= max(BAR[shape], region.rival(shape) - BOUND_SLACK)
    return holds_up or occluded(region, shape)


def contradicted(region: Component, shape: str) -> bool:
    """Plainly another shape."""
    return region.scores[shape] < TRACE and region.rival(shape) >= CONVINCING


def nameable(region: Component, shape: str) -> bool:
    """Enough for a relation to refer to it by the shape's name."""
    own, rival = region.scores[shape], region.rival(shape)
    if shape == "triangle":
        if (
            (own >= GOOD_TRIANGLE and region.aspect <= LONG)
            or (own >= 0.35 and multiplicity(region) > 1)
            or occluded(region, shape)
            or (own < TRACE and _wedge(region))
        ):
            return True
        if own < TRACE if region.aspect <= STOCKY else not _cropped(region):
            return False
    return own >= BAR[shape] or rival < CONVINCING or own >= rival - NAMEABLE_SLACK


def countable(region: Component, shape: str) -> bool:
    own, rival = region.scores[shape], region.rival(shape)
    if own >= BAR[shape]:
        return True
    if _cropped(region) and rival < CONVINCING and (own >= TRACE or rival < 0.15):
        return True
    blocky = region.fill >= 0.75 and region.solidity >= 0.85 and rival < 0.70
    return shape == "square" and blocky and region.aspect <= (LONG if region.at_edge else STOCKY)


def suggestive(region: Component, shape: str) -> bool:
    """At least hints at the shape."""
    if shape == "triangle" or region.scores[shape] >= TRACE:
        return True
    if shape == "circle":
        return region.aspect <= EVEN and 0.42 <= region.fill <= 0.92 and region.solidity >= 0.55
    blocky = region.aspect <= 1.35 and region.fill >= 0.65 and region.solidity >= 0.65
    return region.aspect <= EVEN or blocky


def tangible(region: Component, shape: str) -> bool:
    """Enough to touch or hold something, which hides part of a shape."""
    blocky = shape == "square" and region.aspect <= NEARLY_EVEN and region.fill >= 0.45
    return region.scores[shape] >= FAINT or blocky


def hollow(region: Component, shape: str) -> bool:
    """A ring or a frame."""
    if shape == "triangle" or not _outlined(region, min_side=8, fills=(0.03, 0.35)):
        return False
    if shape == "square":
        return region.aspect <= 1.25 and region.scores[shape] >= 0.80
    if region.aspect > NEARLY_EVEN:
        return False
    spokes = region.outline.astype(np.float32) - np.array(region.centroid, np.float32)
    radii = np.linalg.norm(spokes, axis=1)
    return bool(radii.std() / radii.mean() <= RING_MAX_WOBBLE)


def cornered(region: Component) -> bool:
    """Has a hole, and reaches all four corners of a square box."""
    if not _outlined(region, min_side=20, fills=(0.10, 0.90)) or region.aspect > NEARLY_EVEN:
        return False
    reach = max(3, 0.12 * region.short_side)
    corners = [(x, y) for x in (region.x0, region.x1) for y in (region.y0, region.y1)]
    return all(np.hypot(*(region.outline - corner).T).min() <= reach for corner in corners)


def _wedge(region: Component) -> bool:
    return (
        region.aspect <= STOCKY
        and 0.25 <= region.fill <= 0.62
        and region.solidity >= 0.55
        and region.corners <= 24
    )


def _cropped(region: Component) -> bool:
    return region.at_edge and region.fill < CROPPED_MAX_FILL


def _outlined(region: Component, min_side: int, fills: tuple[float, float]) -> bool:
    return (
        region.area >= OUTLINED_MIN_AREA
        and region.short_side >= min_side
        and fills[0] <= region.fill <= fills[1]
        and region.holes >= 1
        and region.confidence >= OUTLINED_MIN_CONFIDENCE
    )
