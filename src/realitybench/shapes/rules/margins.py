"""Where a zone ends, and how much of a relation is enough, unless the task says otherwise."""

from realitybench.shapes.rules.measure import X, Y
from realitybench.shapes.task.model import Relation

# Zones overlap, and are bounded in shares of the picture's width and height.
NEAR_SIDE, FAR_SIDE = 0.45, 0.55
CENTRE = (0.30, 0.70)


# In units of the distance between the anchors.
BETWEEN_MAX_ASIDE = 0.25
BETWEEN_STRETCH = (0.15, 0.85)
BETWEEN_MAX_BEYOND = 0.35

DIRECTION_MARGIN_PX = 24
GROUP_DIRECTION_MARGIN_PX = 12
EXTREME_MARGIN_PX, EXTREME_MARGIN_SHARE = 3, 0.04  # of the subject's extent
ALIGNED_IMAGE_SHARE, ALIGNED_EXTENT_SHARE, ALIGNED_SLACK_PX = 0.04, 0.55, 0.5

# The axis, and the sign that makes a coordinate grow in the named direction.
HEADINGS = {
    **dict.fromkeys(("left_of", "all_left_of", "leftmost"), (X, -1)),
    **dict.fromkeys(("right_of", "all_right_of", "rightmost"), (X, 1)),
    **dict.fromkeys(("above", "all_above", "topmost"), (Y, -1)),
    **dict.fromkeys(("below", "all_below", "bottommost"), (Y, 1)),
}


def lead(ahead: float, relation: Relation, usual: float) -> tuple[float, str]:
    """The margin that a lead in the named direction needs, and the lead in words."""
    margin = usual if relation.parameters.margin_px is None else relation.parameters.margin_px
    way = "the other way" if ahead < 0 else "that way" if ahead >= margin else "that way only"
    return margin, f"{abs(ahead):.1f} px {way} [it takes {margin:.1f} px]"
