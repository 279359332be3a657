"""Drop regions that are only the fringe or halo of an object of another colour."""

from collections.abc import Callable, Iterable

from realitybench.shapes.published.regions import overlaps
from realitybench.shapes.published.regions.region import Component
from realitybench.shapes.published.regions.segmentations import Segmentations
from realitybench.shapes.rules.lazy import lazy
from realitybench.shapes.task.vocabulary import COLOURS

FRINGE_AREA_RATIO, FRINGE_OVERLAP, FRINGE_MATCH = 3, 0.70, 0.65
SHADE_AREA_RATIO, SHADE_MAX_SCORE = 1.5, 0.20
SPILL_COVER, SPILL_AREA_RATIO, SPILL_MIN_SHARE = 0.90, 1.25, 0.30
SURER_BY = 0.08  # the lead in confidence that settles which colour an object has


class Cleaner:
    def __init__(self, segmentations: Segmentations) -> None:
        self._all = segmentations

    def tally(self, colour: str) -> list[Component]:
        return _without(self._all.tally(colour), self._tallies, _is_fringe)

    def scene(self, colour: str) -> list[Component]:
        return _without(self._all.scene(colour), self._requested, self._is_shade)

    def rescued(self, regions: list[Component]) -> list[Component]:
        return _without(regions, self._requested, self._is_spill)

    @lazy
    def _tallies(self) -> overlaps.Neighbourhood:
        return overlaps.Neighbourhood(
            [region for colour in COLOURS for region in self._all.tally(colour)]
        )

    @lazy
    def _requested(self) -> overlaps.Neighbourhood:
        colours = self._all.shapes_by_colour
        return overlaps.Neighbourhood(
            [region for colour in colours for region in self._all.scene(colour)]
        )

    def _is_shade(self, region: Component, other: Component) -> bool:
        if other.area < SHADE_AREA_RATIO * region.area or not overlaps.concentric(region, other):
            return False
        own, others = (
            r.scores[self._all.shapes_by_colour[str(r.colour)][-1]] for r in (region, other)
        )
        return own < SHADE_MAX_SCORE and others >= own

    def _is_spill(self, region: Component, other: Component) -> bool:
        """A tolerant mask also takes in objects that rightly belong to a neighbouring colour."""
        if self._all.sole_shape(str(other.colour)) is None:
            return False
        swallows = (
            overlaps.cover(region, other) >= SPILL_COVER
            and region.area >= SPILL_AREA_RATIO * other.area
            and other.area >= SPILL_MIN_SHARE * region.area
        )
        return swallows or (overlaps.same_object(region, other) and is_surer(other, region))


def is_surer(region: Component, than: Component) -> bool:
    return region.confidence >= than.confidence + SURER_BY


def _is_fringe(region: Component, other: Component) -> bool:
    return (
        other.area >= FRINGE_AREA_RATIO * region.area
        and overlaps.overlap(region, other) >= FRINGE_OVERLAP
        and overlaps.match(region, other) >= FRINGE_MATCH
    )


def _without(
    regions: Iterable[Component],
    others: overlaps.Neighbourhood,
    drops: Callable[[Component, Component], bool],
) -> list[Component]:
    return [
        region
        for region in regions
        if not any(o.colour != region.colour and drops(region, o) for o in others.around(region))
    ]
