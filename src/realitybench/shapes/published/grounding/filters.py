"""Sieve, rank and merge lists of regions."""

from collections.abc import Iterable
from typing import NamedTuple

from realitybench.shapes.published.regions.likeness import quality
from realitybench.shapes.published.regions.overlaps import Neighbourhood, concentric
from realitybench.shapes.published.regions.region import Component


class Sieve(NamedTuple):
    min_side: int
    min_confidence: float
    min_share: float  # of the largest region's area


FIRM = Sieve(8, 0.40, 0.02)
LOOSE = Sieve(6, 0.25, 0.005)
MIN_AREA, MIN_FILL = 80, 0.18

# A region this many times smaller than one whose box holds it is a detail of that one.
DETAIL_RATIO, DETAIL_SLACK_PX = 4, 2


def sieved(regions: Iterable[Component], sieve: Sieve) -> list[Component]:
    solid = [
        region
        for region in regions
        if region.area >= MIN_AREA
        and region.short_side >= sieve.min_side
        and region.fill >= MIN_FILL
        and region.confidence >= sieve.min_confidence
    ]
    if len(solid) < 2:
        return solid
    least = sieve.min_share * max(region.area for region in solid)
    large = [region for region in solid if region.area >= least]
    hosts = Neighbourhood([host for host in large if host.area >= DETAIL_RATIO * least])
    return [r for r in large if not any(_is_detail(r, host) for host in hosts.around(r))]


def _is_detail(region: Component, host: Component) -> bool:
    sticks_out = max(
        host.x0 - region.x0, host.y0 - region.y0, region.x1 - host.x1, region.y1 - host.y1
    )
    return (
        host.area >= DETAIL_RATIO * region.area
        and host.x0 <= region.x <= host.x1
        and host.y0 <= region.y <= host.y1
        and sticks_out <= DETAIL_SLACK_PX
    )


def ranked(regions: Iterable[Component], shape: str) -> list[Component]:
    return sorted(regions, key=lambda region: quality(region, shape), reverse=True)


def merged(first: list[Component], second: list[Component], shape: str) -> list[Component]:
    """Both lists, ranked, with only the best of any regions that are concentric."""
    everything = ranked([*first, *second], shape)
    neighbours = Neighbourhood(everything)
    kept: dict[Component, None] = {}
    for region in everything:
        if not any(o in kept and concentric(region, o) for o in neighbours.around(region)):
            kept[region] = None
    return list(kept)
