"""Touching and containment."""

import math
from collections.abc import Sequence

import numpy as np

from realitybench.shapes.pixels.moments import Box
from realitybench.shapes.published.grounding.operands import Operands
from realitybench.shapes.published.regions.overlaps import outline_gap
from realitybench.shapes.published.regions.region import Component, box_centre
from realitybench.shapes.rules.measure import EPSILON, FULL_CREDIT, Measure, clip
from realitybench.shapes.rules.relations import best_pairing

# Outlines never quite meet, so at small gaps two discs of the same areas decide.
ADJACENT_GAP_PX = 1
GRAZING_GAP_PX, GRAZING_DISC_GAP_PX = 2, 1
SUNKEN_GAP_PX, SUNKEN_SHARE = 3, 0.05  # of the sum of the radii


def contact(operands: Operands) -> Measure:
    given = operands.relation.parameters
    limit = given.decision_distance_px
    gap = _clearance(operands.subject, operands.others[0], limit)
    credit = clip(0.5 + (limit - gap) / max(2 * given.transition_px, EPSILON))
    observed = f"a gap of {gap:.2f} px [touching is up to {limit:g} px]"
    touching = Measure(credit, gap <= limit, observed)
    return touching if operands.relation.type == "touching" else touching.opposite()


def _clearance(subject: list[Component], other: list[Component], limit: float) -> float:
    radii = [math.sqrt(sum(r.area for r in side) / math.pi) for side in (subject, other)]
    disc_gap = math.dist(box_centre(subject), box_centre(other)) - radii[0] - radii[1]
    gap = outline_gap(subject, other)
    if gap <= GRAZING_GAP_PX and disc_gap <= GRAZING_DISC_GAP_PX:
        return min(disc_gap, limit)
    if gap <= ADJACENT_GAP_PX or (gap <= SUNKEN_GAP_PX and disc_gap <= -SUNKEN_SHARE * sum(radii)):
        return disc_gap
    return gap


def containment(operands: Operands) -> Measure:
    inner, outer = (_box(operands.regions[name]) for name in operands.relation.inner_and_outer)
    credit, sticks_out = _within(inner, outer, operands)
    return Measure(credit, credit >= FULL_CREDIT, f"the inner box sticks out by {sticks_out:g} px")


def paired_containment(operands: Operands) -> Measure:
    relation = operands.relation
    inners, outers = (operands.regions[name] for name in relation.inner_and_outer)
    credits = np.array([[_within(i.box, o.box, operands)[0] for o in outers] for i in inners])
    pairs, total = best_pairing(credits, FULL_CREDIT)
    wanted = operands.scene.task.groups[relation.subject].count
    return Measure(total / wanted, pairs == wanted, f"{pairs} of {wanted} paired")


def _box(regions: Sequence[Component]) -> Box:
    x0, y0, x1, y1 = zip(*(region.box for region in regions), strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def _within(inner: Box, outer: Box, operands: Operands) -> tuple[float, float]:
    """The credit, and how far the inner box sticks out on all sides together."""
    margin = operands.relation.parameters.margin_px or 0
    beyond = (outer[0] - inner[0], outer[1] - inner[1], inner[2] - outer[2], inner[3] - outer[3])
    sticks_out = sum(max(0.0, side + margin) for side in beyond)
    return max(0.0, 1 - sticks_out / max(1, math.dist(outer[:2], outer[2:]))), sticks_out
