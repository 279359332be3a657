"""The regions that a relation is about. Mostly these are its groups' referents."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from realitybench.shapes.published.grounding.filters import LOOSE, ranked, sieved
from realitybench.shapes.published.grounding.groups import GroundedGroup, GroundedTask
from realitybench.shapes.published.regions import likeness
from realitybench.shapes.published.regions.overlaps import same_object
from realitybench.shapes.published.regions.region import Component
from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import Relation

POOL_SIZE, POOL_MIN_QUALITY, POOL_QUALITY_SLACK = 4, 0.40, 0.05
PEER_MIN_SHARE = 0.02  # of the subject's area, for the extremes of position
BACKGROUND_COLOURS = {"pale cyan": "cyan", "pale pink": "pink"}


@dataclass(frozen=True)
class Operands:
    """One reading of a relation: the regions that stand for each group in it."""

    scene: GroundedTask
    relation: Relation
    regions: dict[str, list[Component]]
    peers: list[Component] = field(default_factory=list)  # what an extreme is measured against
    lenient: bool = False

    @property
    def subject(self) -> list[Component]:
        return self.regions[self.relation.subject]

    @property
    def others(self) -> list[list[Component]]:
        return [self.regions[name] for name in self.relation.others]

    def __iter__(self) -> Iterator[tuple[GroundedGroup, list[Component]]]:
        return ((self.scene.groups[name], regions) for name, regions in self.regions.items())


def readings(relation: Relation, scene: GroundedTask) -> list[Operands]:
    """The ways to read the relation. Only closer_than and farther_than can have several."""
    kind = relation.type
    groups = {name: scene.groups[name] for name in relation.operands}
    regions = {name: _regions(grounded, kind) for name, grounded in groups.items()}
    if kind in words.EXTREMES:
        return [Operands(scene, relation, regions, _peers(regions[relation.subject], kind, scene))]
    if kind == "between":
        picks = {name: _lenient_picks(groups[name], scene) for name in relation.parties}
        if all(picks.values()):
            return [Operands(scene, relation, regions | picks, lenient=True)]
    if kind in words.DISTANCE_ORDERS:
        pools = [[(name, [r]) for r in _pool(groups[name])] for name in relation.parties]
        if all(pools):
            return [Operands(scene, relation, regions | dict(pick)) for pick in product(*pools)]
    return [Operands(scene, relation, regions)]


def _regions(grounded: GroundedGroup, kind: str) -> list[Component]:
    if kind in words.CONTACTS or (kind in words.CONTAINMENTS and not grounded.referents):
        return [region for region in grounded.chosen if likeness.tangible(region, grounded.shape)]
    return grounded.referents


def _lenient_picks(grounded: GroundedGroup, scene: GroundedTask) -> list[Component]:
    group, shape = grounded.group, grounded.shape
    found = ranked(sieved(scene.segmentations.lenient_scene(group.colour), LOOSE), shape)
    fitting = [r for r in found if likeness.nameable(r, shape) and likeness.suggestive(r, shape)]
    return fitting[: group.limit]


def _pool(grounded: GroundedGroup) -> list[Component]:
    """The candidates that are about as good as the best."""
    shape = grounded.shape
    pool = [r for r in grounded.candidates[:POOL_SIZE] if likeness.nameable(r, shape)]
    if not pool:
        return []
    least = max(POOL_MIN_QUALITY, likeness.quality(pool[0], shape) - POOL_QUALITY_SLACK)
    return [region for region in pool if likeness.quality(region, shape) >= least] or pool[:1]


def _peers(subject: list[Component], kind: str, scene: GroundedTask) -> list[Component]:
    """Every other object in the picture, whatever the relation's `references` say."""
    if not subject:
        return []
    left_out = BACKGROUND_COLOURS.get(scene.task.background or "")
    least = PEER_MIN_SHARE * max(r.area for r in subject) if kind in words.POSITION_EXTREMES else 0
    return [
        peer
        for colour in words.COLOURS
        if colour != left_out
        for peer in sieved(scene.cleaner.tally(colour), LOOSE)
        if peer.area >= least and not any(same_object(peer, region) for region in subject)
    ]
