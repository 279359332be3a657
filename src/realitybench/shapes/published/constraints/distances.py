"""Between, closer and farther, near and far."""

import math

import numpy as np

from realitybench.shapes.published.grounding.operands import Operands
from realitybench.shapes.published.regions.overlaps import outline_gap
from realitybench.shapes.published.regions.region import centroid
from realitybench.shapes.rules.margins import BETWEEN_MAX_ASIDE, BETWEEN_MAX_BEYOND, BETWEEN_STRETCH
from realitybench.shapes.rules.measure import EPSILON, Measure, down


def between(operands: Operands) -> Measure:
    subject, a, b = (
        np.array(centroid(r), np.float32) for r in (operands.subject, *operands.others)
    )
    line = b - a
    squared_length = float(line @ line)
    if squared_length <= EPSILON:
        return Measure(0.0, False, "the other two are in one place")
    along = float((subject - a) @ line) / squared_length
    aside = float(np.linalg.norm(subject - (a + along * line)))
    beyond = max(0.0, BETWEEN_STRETCH[0] - along, along - BETWEEN_STRETCH[1])
    on_line = max(0.0, 1 - aside / max(BETWEEN_MAX_ASIDE * math.sqrt(squared_length), 1))
    credit = on_line * max(0.0, 1 - beyond / BETWEEN_MAX_BEYOND)
    observed = f"{along:.0%} of the way from one to the other, {aside:.1f} px off their line"
    return Measure(credit, credit >= operands.relation.parameters.between_score_threshold, observed)


def distance_order(operands: Operands) -> Measure:
    given = operands.relation.parameters
    to_a, to_b = (outline_gap(operands.subject, anchor) for anchor in operands.others)
    near, far = (to_a, to_b) if operands.relation.type == "closer_than" else (to_b, to_a)
    ratio = near / max(far, EPSILON)
    return Measure(
        down(ratio, 1, max(1 - given.max_distance_ratio, EPSILON)),
        ratio <= given.max_distance_ratio and far - near >= given.min_margin_px,
        f"gaps of {to_a:.1f} px and {to_b:.1f} px",
    )


def near_or_far(operands: Operands) -> Measure:
    given = operands.relation.parameters
    apart = math.dist(centroid(operands.subject), centroid(operands.others[0]))
    if operands.relation.type == "near":
        observed = f"{apart:.1f} px apart [near is up to {given.near_px:g} px]"
        credit = max(0.0, 1 - apart / max(given.near_px, 1))
        return Measure(credit, apart <= given.near_px, observed)
    observed = f"{apart:.1f} px apart [far is from {given.far_px:g} px]"
    return Measure(min(1.0, apart / max(given.far_px, 1)), apart >= given.far_px, observed)
