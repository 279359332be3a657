"""When a relation is not measured at all. A void relation fails, and so does its opposite.

Each test gives the reason, or None. `_TESTS` says which relations it applies to.
"""

from collections.abc import Callable, Iterator
from itertools import combinations

from realitybench.shapes.published.grounding.cleaning import is_surer
from realitybench.shapes.published.grounding.groups import GroundedGroup
from realitybench.shapes.published.grounding.operands import Operands
from realitybench.shapes.published.regions import overlaps
from realitybench.shapes.published.regions.likeness import contradicted, suggestive
from realitybench.shapes.published.regions.region import Component
from realitybench.shapes.task import vocabulary as words

SILHOUETTE_MATCH = 0.70
NESTED_OVERLAP, NESTED_DISTANCE, NESTED_MIN_SCORE = 0.98, 0.80, 0.40  # of the smaller extent
BORROWED_DISTANCE = 0.35  # of the larger extent


def why_void(operands: Operands) -> str | None:
    for test, kinds in _TESTS:
        if operands.relation.type in kinds and (reason := test(operands)):
            return reason
    return None


def _absent(operands: Operands) -> str | None:
    relation = operands.relation
    for name in relation.parties:
        if not operands.regions[name]:
            return f"found no {operands.scene.task.groups[name]}"
    if relation.is_about_one_group and len(operands.subject) < 2:
        return "found only one of them"
    return None


def _no_peers(operands: Operands) -> str | None:
    return None if operands.peers else "found nothing to compare it with"


def _same_as_reference(operands: Operands) -> str | None:
    relation, groups = operands.relation, operands.scene.groups
    for name in relation.references or groups:
        if name != relation.subject and _one_object(operands.subject, groups[name].referents):
            return f"it is the same object as the {groups[name].group}"
    return None


def _unwitnessed(operands: Operands) -> str | None:
    for grounded, _ in operands:
        if grounded.group.colour != "cyan" and not grounded.witnesses:
            return f"found no {grounded.group} in the true colour"
    return None


def _shapeless(operands: Operands) -> list[GroundedGroup]:
    return [g for g, regions in operands if not any(suggestive(r, g.shape) for r in regions)]


def _one_shapeless(operands: Operands) -> str | None:
    groups = _shapeless(operands)
    return f"nothing has the shape of the {groups[0].group}" if groups else None


def _all_shapeless(operands: Operands) -> str | None:
    return "neither has its shape" if len(_shapeless(operands)) == len(operands.regions) else None


def _examined(operands: Operands) -> Iterator[tuple[GroundedGroup, Component]]:
    """Each group's witnesses that are the regions in use or, if none is, all of them."""
    for grounded, regions in operands:
        near = overlaps.Neighbourhood(regions)
        used = [
            w for w in grounded.witnesses if any(overlaps.same_object(w, r) for r in near.around(w))
        ]
        for witness in used or grounded.witnesses:
            yield grounded, witness


def _contradicted(operands: Operands) -> str | None:
    if operands.lenient:
        return None
    for grounded, witness in _examined(operands):
        if contradicted(witness, grounded.shape):
            return f"a {grounded.group.colour} region is plainly not a {grounded.shape}"
    return None


def _contradicted_silhouette(operands: Operands) -> str | None:
    silhouettes = overlaps.Neighbourhood(operands.scene.segmentations.silhouette(None))
    for grounded, witness in _examined(operands):
        for whole in silhouettes.around(witness):
            if overlaps.match(witness, whole) >= SILHOUETTE_MATCH and contradicted(
                whole, grounded.shape
            ):
                return f"a {grounded.group.colour} region is part of another shape"
    return None


def _one_object(first: list[Component], second: list[Component]) -> bool:
    return len(first) == len(second) == 1 and overlaps.same_object(first[0], second[0])


def _shared_object(operands: Operands) -> str | None:
    for (first, a), (second, b) in combinations(operands, 2):
        if operands.relation.others and _one_object(a, b):
            return f"the {first.group} and the {second.group} are one object"
    return None


def _nested(operands: Operands) -> str | None:
    others = overlaps.Neighbourhood(operands.others[0])
    for a in operands.subject:
        for b in others.around(a):
            if (
                overlaps.overlap(a, b) >= NESTED_OVERLAP
                and overlaps.distance(a, b) <= NESTED_DISTANCE * min(a.extent, b.extent)
                and min(a.best_score, b.best_score) >= NESTED_MIN_SCORE
            ):
                return "one lies inside the other"
    return None


def _borrowed(operands: Operands) -> str | None:
    for grounded, regions in operands:
        for owner in operands.scene.groups.values():
            is_rival = owner is not grounded and owner.shape == grounded.shape
            if is_rival and any(_belongs_to(c, r) for r in regions for c in owner.chosen):
                return f"the region taken for the {grounded.group} belongs to the {owner.group}"
    return None


def _belongs_to(chosen: Component, region: Component) -> bool:
    return (
        overlaps.overlap(region, chosen) >= overlaps.SAME_PLACE_OVERLAP
        and overlaps.distance(region, chosen)
        <= BORROWED_DISTANCE * max(region.extent, chosen.extent)
        and is_surer(chosen, region)
    )


_TESTS: list[tuple[Callable[[Operands], str | None], tuple[str, ...]]] = [
    (_absent, words.RELATIONS),
    (_no_peers, words.EXTREMES),
    (_same_as_reference, words.SIZE_EXTREMES),
    (_unwitnessed, (*words.DIRECTIONS, *words.SIZES, *words.TRIPLES)),
    (_one_shapeless, (*words.SIZES, *words.TRIPLES, *words.CONTACTS)),
    (_all_shapeless, words.DIRECTIONS),
    (_contradicted, (*words.DIRECTIONS, *words.SIZES, *words.TRIPLES, *words.CONTACTS)),
    (_contradicted_silhouette, words.DIRECTIONS),
    (
        _shared_object,
        (*words.DIRECTIONS, *words.SIZES, *words.TRIPLES, *words.CONTACTS, *words.PAIR_ALIGNMENTS),
    ),
    (_nested, words.DIRECTIONS),
    (_borrowed, words.DISTANCE_ORDERS),
]
