"""How many objects of a group the picture shows."""

from typing import NamedTuple

from realitybench.shapes.published.grounding.groups import GroundedGroup
from realitybench.shapes.published.regions.likeness import countable
from realitybench.shapes.published.regions.overlaps import Neighbourhood, cover
from realitybench.shapes.published.regions.region import Component
from realitybench.shapes.rules.measure import EPSILON

# A recount with fewer objects wins if it looks this much more like the shape and covers the rest.
BETTER_SUPPORT, FRAGMENT_COVER = 0.20, 0.90

# Regions whose areas are whole multiples of the smallest are taken for merged objects.
MULTIPLES_MIN_REGIONS = 3
MULTIPLES_RANGE = (1.6, 3.5)
MULTIPLES_SLACK = 0.36

SHAPELESS_MIN_SHARE = 0.15


class Count(NamedTuple):
    number: int
    regions: list[Component]


def count(grounded: GroundedGroup) -> Count:
    regions = _counted(grounded)
    return Count(max(grounded.weigh(regions), _by_areas(regions)), regions)


def comparison_count(grounded: GroundedGroup) -> Count:
    """The plainer count that relations between two counts use."""
    seen = grounded.seen
    regions = _countable(seen, grounded.shape)
    if seen and not regions:
        least = SHAPELESS_MIN_SHARE * max(region.area for region in seen)
        regions = [region for region in seen if region.area >= least]
    return Count(grounded.weigh(regions), regions)


def _counted(grounded: GroundedGroup) -> list[Component]:
    seen, group = grounded.seen, grounded.group
    if not seen and (found := _countable(grounded.recount, group.shape)):
        return found
    if wholes := _wholes(grounded):
        return wholes
    weight = grounded.weigh(seen)
    too_few = group.exact and weight < group.count
    if too_few and weight < grounded.weigh(grounded.recount) <= group.count:
        return grounded.recount
    return seen


def _wholes(grounded: GroundedGroup) -> list[Component]:
    """The recount, if it shows that the regions seen are fragments of fewer objects."""
    seen, shape = grounded.seen, grounded.shape
    if grounded.weigh(seen) < 2:
        return []
    needed = _support(seen, shape) + BETTER_SUPPORT
    # Support is a mean of scores, so this rules most recounts out before they are sieved.
    if needed > 1 or all(r.scores[shape] < needed - EPSILON for r in grounded.rough_recount):
        return []
    wholes = _countable(grounded.recount, shape)
    if not wholes or _support(wholes, shape) < needed:
        return []
    near = Neighbourhood(wholes)
    covered = all(any(cover(w, part) >= FRAGMENT_COVER for w in near.around(part)) for part in seen)
    return wholes if covered and grounded.weigh(wholes) < grounded.weigh(seen) else []


def _countable(regions: list[Component], shape: str) -> list[Component]:
    return [region for region in regions if countable(region, shape)]


def _support(regions: list[Component], shape: str) -> float:
    return sum(r.area * r.scores[shape] for r in regions) / sum(r.area for r in regions)


def _by_areas(regions: list[Component]) -> int:
    if len(regions) < MULTIPLES_MIN_REGIONS:
        return 0
    areas = sorted(region.area for region in regions)
    unit = areas[0]
    if areas[1] < MULTIPLES_RANGE[0] * unit or areas[-1] > MULTIPLES_RANGE[1] * unit:
        return 0
    multiples = [area / unit for area in areas]
    whole = all(abs(multiple - round(multiple)) <= MULTIPLES_SLACK for multiple in multiples)
    return sum(map(round, multiples)) if whole else 0
