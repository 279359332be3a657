"""What a relation's rule returns, and the summaries of a list of regions that rules share."""

from collections.abc import Sequence
from typing import NamedTuple

from realitybench.shapes.ramps import mean
from realitybench.shapes.regions.region import Region

X, Y = 0, 1


class Measure(NamedTuple):
    credit: float
    passed: bool
    observed: str

    def opposite(self) -> "Measure":
        return Measure(1 - self.credit, not self.passed, self.observed)


def centroid(regions: Sequence[Region]) -> tuple[float, float]:
    return mean(region.x for region in regions), mean(region.y for region in regions)


def box_centre(regions: Sequence[Region]) -> tuple[float, float]:
    return mean(r.box_centre[X] for r in regions), mean(r.box_centre[Y] for r in regions)


def extent(regions: Sequence[Region]) -> float:
    return mean(region.extent for region in regions)
