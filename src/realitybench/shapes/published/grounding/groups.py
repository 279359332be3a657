"""The regions of each group. Groups are grounded on their own, so two may take one region."""

from itertools import islice

from realitybench.shapes.published.grounding.cleaning import Cleaner
from realitybench.shapes.published.grounding.filters import FIRM, LOOSE, merged, ranked, sieved
from realitybench.shapes.published.masks.picture import Picture
from realitybench.shapes.published.regions import likeness
from realitybench.shapes.published.regions.multiplicity import weight
from realitybench.shapes.published.regions.region import Component
from realitybench.shapes.published.regions.segmentations import Segmentations
from realitybench.shapes.rules.lazy import lazy
from realitybench.shapes.rules.measure import mean
from realitybench.shapes.task.model import Group, Task
from realitybench.shapes.task.vocabulary import SHAPES

# A group with no candidate of this quality gets a second look with tolerant hues.
STRONG_QUALITY = 0.95


class GroundedGroup:
    def __init__(
        self, group: Group, is_container: bool, segmentations: Segmentations, cleaner: Cleaner
    ) -> None:
        self.group = group
        self.shape = shape = group.shape
        self.is_container = is_container
        self._all, self._cleaner = segmentations, cleaner
        self._scene = cleaner.scene(group.colour)
        self._weights: dict[Component, int] = {}

        candidates = self._narrowed(sieved(self._scene, LOOSE))
        self._weak = all(likeness.quality(c, shape) < STRONG_QUALITY for c in candidates)
        if all(c.scores[shape] < likeness.BAR[shape] for c in candidates) and self.rescued:
            candidates = merged(candidates, self.rescued, shape)
        self.candidates = ranked(candidates, shape)
        self.chosen = self.candidates[: group.limit]
        self.shape_score = mean(likeness.fit(region, shape) for region in self.chosen)

    @lazy
    def referents(self) -> list[Component]:
        """What the group's name refers to in a relation. These need not all be chosen."""
        nameable = (c for c in self.candidates if likeness.nameable(c, self.shape))
        return list(islice(nameable, min(self.group.limit, len(self.candidates))))

    @lazy
    def witnesses(self) -> list[Component]:
        """The scene before cleaning and rescue, which can speak against a relation."""
        return self._narrowed(sieved(self._all.scene(self.group.colour), LOOSE))

    @lazy
    def seen(self) -> list[Component]:
        """What counting starts from."""
        return self._narrowed(sieved(self._cleaner.tally(self.group.colour), FIRM))

    @lazy
    def rescued(self) -> list[Component]:
        found = self._all.rescue(self.group.colour, self.shape) if self._weak else []
        return self._cleaner.rescued(sieved(found, LOOSE))

    @property
    def rough_recount(self) -> list[Component]:
        return self._all.rescue_tally(self.group.colour) if self._weak else []

    @lazy
    def recount(self) -> list[Component]:
        return self._cleaner.rescued(sieved(self.rough_recount, FIRM))

    def weigh(self, regions: list[Component]) -> int:
        """How many of the group's objects the regions are."""
        for region in regions:
            if region not in self._weights:
                self._weights[region] = weight(region, self.shape)
        return sum(self._weights[region] for region in regions)

    def _narrowed(self, regions: list[Component]) -> list[Component]:
        """Leave out the colour's other shapes, and let in a container drawn as an outline."""
        requested = self._all.shapes_by_colour[self.group.colour]
        rivals = [shape for shape in SHAPES if shape in requested]
        if len(rivals) > 1:
            regions = [
                region
                for region in regions
                if likeness.clear(region, self.shape) and _best_fit(region, rivals) == self.shape
            ]
        if self.is_container and self.shape != "triangle":
            regions = merged(regions, self._outlines, self.shape)
        return regions

    @lazy
    def _outlines(self) -> list[Component]:
        return [region for region in self._scene if likeness.hollow(region, self.shape)]


def _best_fit(region: Component, shapes: list[str]) -> str:
    return max(shapes, key=lambda shape: likeness.fit(region, shape))


class GroundedTask:
    def __init__(self, picture: Picture, task: Task) -> None:
        self.picture = picture
        self.task = task
        self.segmentations = Segmentations(picture, task)
        self.cleaner = Cleaner(self.segmentations)
        containers = task.containers
        self.groups = {
            name: GroundedGroup(group, name in containers, self.segmentations, self.cleaner)
            for name, group in task.groups.items()
        }
