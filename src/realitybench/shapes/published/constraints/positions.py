"""Directions, extremes of position, and rows and columns."""

from realitybench.shapes.published.grounding.operands import Operands
from realitybench.shapes.published.regions.region import box_centre, centroid, extent
from realitybench.shapes.rules import margins
from realitybench.shapes.rules.margins import HEADINGS
from realitybench.shapes.rules.measure import Measure, X, Y, clip


def direction(operands: Operands) -> Measure:
    axis, sign = HEADINGS[operands.relation.type]
    ahead = sign * (centroid(operands.subject)[axis] - centroid(operands.others[0])[axis])
    return _lead(ahead, operands, margins.DIRECTION_MARGIN_PX)


def group_direction(operands: Operands) -> Measure:
    axis, sign = HEADINGS[operands.relation.type]
    last = min(sign * region.centroid[axis] for region in operands.subject)
    first = max(sign * region.centroid[axis] for region in operands.others[0])
    return _lead(last - first, operands, margins.GROUP_DIRECTION_MARGIN_PX)


def position_extreme(operands: Operands) -> Measure:
    axis, sign = HEADINGS[operands.relation.type]
    side = axis if sign < 0 else axis + 2  # in x0, y0, x1, y1
    own = max(sign * region.box[side] for region in operands.subject)
    best_peer = max(sign * region.box[side] for region in operands.peers)
    margin = max(margins.EXTREME_MARGIN_PX, margins.EXTREME_MARGIN_SHARE * extent(operands.subject))
    return _lead(own - best_peer, operands, margin)


def _lead(ahead: float, operands: Operands, default_margin: float) -> Measure:
    margin, observed = margins.lead(ahead, operands.relation, default_margin)
    return Measure(clip(ahead / max(margin, 1)), ahead >= margin, observed)


def alignment(operands: Operands) -> Measure:
    relation, picture = operands.relation, operands.scene.picture
    axis = Y if relation.type.endswith("row") else X
    if relation.others:
        regions = [*operands.subject, *operands.others[0]]
        places = [box_centre(operands.subject)[axis], box_centre(operands.others[0])[axis]]
    else:
        regions = operands.subject
        places = [region.centroid[axis] for region in regions]
    tolerance = relation.parameters.tolerance_px
    if tolerance is None:
        tolerance = max(
            margins.ALIGNED_IMAGE_SHARE * min(picture.height, picture.width),
            margins.ALIGNED_EXTENT_SHARE * max(region.extent for region in regions),
        )
    off = max(places) - min(places)
    passed = off <= tolerance + margins.ALIGNED_SLACK_PX
    credit = 1.0 if passed else max(0.0, 1 - (off - tolerance) / max(2 * tolerance, 1))
    observed = f"{off:.1f} px out of line [the tolerance is {tolerance:.1f} px]"
    aligned = Measure(credit, passed, observed)
    return aligned.opposite() if relation.type.startswith("not_") else aligned
