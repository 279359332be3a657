"""Touching and containment, by the objects' real outlines."""

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.rules.measure import Measure
from realitybench.shapes.rules.relations import best_pairing
from realitybench.shapes.sound.matching.credit import graded, nearness
from realitybench.shapes.sound.matching.objects import RelationSides
from realitybench.shapes.sound.matching.positions import REACH, least_gap

CONTACT_PX = 3  # blur and smoothing wear this much off two edges that meet
WOBBLE_SHARE, WOBBLE_PX = 0.02, 1  # of a container's size: how far its edge strays from its figure


def contact(operands: RelationSides) -> Measure:
    given = operands.relation.parameters.decision_distance_px
    limit, gap = max(given, CONTACT_PX * operands.sides[0][0].pixel), least_gap(*operands.sides)
    passed = (gap <= limit) == (operands.relation.type == "touching")
    observed = f"a gap of {gap:.1f} px [touching is up to {limit:g} px]"
    return graded(passed, nearness(abs(gap - limit), REACH * operands.picture_side), observed)


def containment(operands: RelationSides) -> Measure:
    """Every inner object must be within one single outer one."""
    best = _insideness(operands).max(axis=1)
    inside = int((best >= 1).sum())
    return graded(inside == len(best), float(best.mean()), f"{inside} of {len(best)} inside")


def paired_containment(operands: RelationSides) -> Measure:
    pairs, total = best_pairing(_insideness(operands))
    wanted = len(operands.sides[0])
    return graded(pairs == wanted, total / wanted, f"{pairs} of {wanted} paired")


def _insideness(operands: RelationSides) -> NDArray[np.float64]:
    """A row for each inner object and a column for each outer one, with 1 where it is inside."""
    relation, scale = operands.relation, REACH * operands.picture_side
    inners, outers = operands.sides if relation.type.endswith("inside") else operands.sides[::-1]
    margin = relation.parameters.margin_px or 0
    table = np.empty((len(inners), len(outers)))
    for column, outer in enumerate(outers):
        allowed = WOBBLE_SHARE * outer.size + WOBBLE_PX * outer.pixel - margin
        for row, inner in enumerate(inners):
            table[row, column] = nearness(inner.sticks_out_of(outer) - allowed, scale)
    return table
