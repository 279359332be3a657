"""Directions, extremes of position, rows and columns, and distances."""

import math
from collections.abc import Sequence
from itertools import combinations

from realitybench.shapes.rules import margins
from realitybench.shapes.rules.measure import EPSILON, Measure, X, Y, mean
from realitybench.shapes.sound.detection.shape_fit import Point
from realitybench.shapes.sound.matching.credit import at_least, graded, nearness
from realitybench.shapes.sound.matching.objects import RelationSides, SceneObject

REACH = 0.15  # of the picture's shorter side: the shortfall that halves a failure's credit
MIN_PAIRS_IN_ORDER = 2 / 3  # so that one object far out cannot carry its group
FAR_GAP = 0.25  # of the distance that counts as far, between the nearest edges
MOST_ASIDE = 0.5  # for each of several objects between two, of the distance between those


def direction(operands: RelationSides) -> Measure:
    axis, sign = margins.HEADINGS[operands.relation.type]
    ours, theirs = ([sign * b.centre[axis] for b in side] for side in operands.sides)
    lead = _lead(mean(ours) - mean(theirs), operands, margins.DIRECTION_MARGIN_PX)
    if not lead.passed:
        return lead
    if len(ours) == len(theirs) == 1:
        smaller, larger = sorted((side[0] for side in operands.sides), key=lambda body: body.size)
        nested = smaller.sticks_out_of(larger) <= 0
        return graded(False, 0.5, "one lies inside the other") if nested else lead
    in_order = mean(a > b for a in ours for b in theirs)
    observed = f"{in_order:.0%} of the pairs are in that order; {lead.observed}"
    return graded(in_order >= MIN_PAIRS_IN_ORDER - EPSILON, 1.0, observed)


def group_direction(operands: RelationSides) -> Measure:
    axis, sign = margins.HEADINGS[operands.relation.type]
    ours, theirs = ([sign * b.centre[axis] for b in side] for side in operands.sides)
    return _lead(min(ours) - max(theirs), operands, margins.GROUP_DIRECTION_MARGIN_PX)


def position_extreme(operands: RelationSides) -> Measure:
    axis, sign = margins.HEADINGS[operands.relation.type]
    edge = axis if sign < 0 else axis + 2  # in x0, y0, x1, y1
    ours, theirs = (max(sign * body.box[edge] for body in side) for side in operands.sides)
    size = operands.sides[0][0].size
    margin = max(margins.EXTREME_MARGIN_PX, margins.EXTREME_MARGIN_SHARE * size)
    return _lead(ours - theirs, operands, margin)


def _lead(ahead: float, operands: RelationSides, default_margin: float) -> Measure:
    margin, observed = margins.lead(ahead, operands.relation, default_margin)
    return at_least(ahead, margin, REACH * operands.picture_side, observed)


def alignment(operands: RelationSides) -> Measure:
    kind = operands.relation.type
    return in_line(
        [body for side in operands.sides for body in side],
        Y if kind.endswith("row") else X,
        operands.picture_side,
        operands.relation.parameters.tolerance_px,
        wanted=not kind.startswith("not_"),
    )


def in_line(
    bodies: Sequence[SceneObject],
    axis: int,
    picture_side: int,
    tolerance: float | None = None,
    wanted: bool = True,
) -> Measure:
    if tolerance is None:  # by the mean size, so that one giant does not put everything in line
        tolerance = max(
            margins.ALIGNED_IMAGE_SHARE * picture_side,
            margins.ALIGNED_EXTENT_SHARE * mean(body.size for body in bodies),
        )
    # A triangle's centroid is not the middle of its box, and people line up either.
    centroids = [body.centre[axis] for body in bodies]
    middles = [(body.box[axis] + body.box[axis + 2]) / 2 for body in bodies]
    off = min(max(places) - min(places) for places in (centroids, middles))
    over = off - tolerance - margins.ALIGNED_SLACK_PX
    observed = f"{off:.1f} px out of line [the tolerance is {tolerance:.1f} px]"
    if wanted and over <= 0 and _are_nested(bodies):
        return graded(False, 0.5, "one lies inside another")
    return graded((over <= 0) == wanted, nearness(abs(over), REACH * picture_side), observed)


def _are_nested(bodies: Sequence[SceneObject]) -> bool:
    """Whether one lies inside a like one. Rings around one centre are no row."""
    return any(
        (inner.colour, inner.shape) == (outer.colour, outer.shape)
        and inner.sticks_out_of(outer) <= 0
        for inner, outer in combinations(sorted(bodies, key=lambda body: body.size), 2)
    )


def between(operands: RelationSides) -> Measure:
    subject, (ax, ay), (bx, by) = map(_middle, operands.sides)
    length = math.hypot(bx - ax, by - ay)
    if length < 1:
        return Measure(0.0, False, "the other two are in one place")

    def place(point: Point) -> Point:
        """How far along and aside of the anchors' line, in units of its length."""
        x, y, dx, dy = point[X] - ax, point[Y] - ay, bx - ax, by - ay
        return (x * dx + y * dy) / length**2, abs(x * dy - y * dx) / length**2

    along, aside = place(subject)
    start, end = margins.BETWEEN_STRETCH
    beyond = max(0.0, start - along, along - end)
    score = max(0.0, 1 - aside / margins.BETWEEN_MAX_ASIDE)
    score *= max(0.0, 1 - beyond / margins.BETWEEN_MAX_BEYOND)
    places = [place(body.centre) for body in operands.sides[0]]
    strays = sum(not (0 < t < 1 and off <= MOST_ASIDE) for t, off in places)
    observed = (
        f"{along:.0%} of the way from one to the other, {aside * length:.1f} px off their line"
    )
    if strays and len(places) > 1:
        observed += f"; {strays} of {len(places)} not between them"
    passed = score >= operands.relation.parameters.between_score_threshold and not strays
    return graded(passed, nearness(math.hypot(aside, beyond), 0.3), observed)


def distance_order(operands: RelationSides) -> Measure:
    given, (subject, *anchors) = operands.relation.parameters, operands.sides
    to_a, to_b = (least_gap(subject, anchor) for anchor in anchors)
    near, far = (to_a, to_b) if operands.relation.type == "closer_than" else (to_b, to_a)
    most = min(given.max_distance_ratio * far, far - given.min_margin_px)
    observed = f"gaps of {to_a:.1f} px and {to_b:.1f} px"
    return at_least(most, near, REACH * operands.picture_side, observed)


def near_or_far(operands: RelationSides) -> Measure:
    given, scale = operands.relation.parameters, REACH * operands.picture_side
    apart = math.dist(*map(_middle, operands.sides))
    if operands.relation.type == "near":
        observed = f"{apart:.1f} px apart [near is up to {given.near_px:g} px]"
        if apart > given.near_px:
            return at_least(given.near_px, apart, scale, observed)
        # Scattered groups can have one middle.
        subjects, others = operands.sides
        gap = max(least_gap([body], others) for body in subjects)
        return at_least(given.near_px, gap, scale, f"{observed}; the widest gap is {gap:.1f} px")
    observed = f"{apart:.1f} px apart [far is from {given.far_px:g} px]"
    if apart < given.far_px:
        return at_least(apart, given.far_px, scale, observed)
    gap = least_gap(*operands.sides)  # large objects touch even so
    return at_least(gap, FAR_GAP * given.far_px, scale, f"{observed}; the gap is {gap:.1f} px")


def least_gap(first: Sequence[SceneObject], second: Sequence[SceneObject]) -> float:
    return min(a.gap_to(b) for a in first for b in second)


def _middle(bodies: Sequence[SceneObject]) -> Point:
    return mean(body.centre[X] for body in bodies), mean(body.centre[Y] for body in bodies)
