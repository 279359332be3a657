"""Judge one relation."""

from collections.abc import Callable, Sequence

from realitybench.shapes.rules.measure import Measure
from realitybench.shapes.rules.relations import compare_counts
from realitybench.shapes.sound.matching import attributes, positions, topology
from realitybench.shapes.sound.matching.assignment import Assignment
from realitybench.shapes.sound.matching.credit import graded
from realitybench.shapes.sound.matching.objects import RelationSides, SceneObject
from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import Relation, Task

MOST_SURPLUS = 8  # a group this far over its count has failed, and the rest need no measuring

_RULES: dict[str, Callable[[RelationSides], Measure]] = {
    **dict.fromkeys(words.DIRECTIONS, positions.direction),
    **dict.fromkeys(words.GROUP_DIRECTIONS, positions.group_direction),
    **dict.fromkeys(words.POSITION_EXTREMES, positions.position_extreme),
    **dict.fromkeys((*words.PAIR_ALIGNMENTS, *words.GROUP_ALIGNMENTS), positions.alignment),
    "between": positions.between,
    **dict.fromkeys(words.DISTANCE_ORDERS, positions.distance_order),
    **dict.fromkeys(words.RANGES, positions.near_or_far),
    **{
        kind: attributes.same_size if "same" in kind else attributes.size_order
        for kind in (*words.SIZES, *words.SIZE_EXTREMES)
    },
    **dict.fromkeys(words.CONTACTS, topology.contact),
    **dict.fromkeys(("inside", "contains"), topology.containment),
    **dict.fromkeys(("each_inside", "each_contains"), topology.paired_containment),
}


def judge_relation(
    relation: Relation,
    task: Task,
    assignment: Assignment,
    bodies: list[SceneObject],
    picture_side: int,
) -> Measure:
    if relation.type in words.COUNTS:
        counts = compare_counts(
            relation, *(len(assignment[name].members) for name in relation.parties)
        )
        return graded(counts.passed, counts.credit, counts.observed)
    sides: list[Sequence[SceneObject]] = []
    for name in relation.parties:
        sides.append(assignment[name].bodies[: task.groups[name].limit + MOST_SURPLUS])
        if not sides[-1]:
            return Measure(0.0, False, f"found no {task.groups[name]}")
    if relation.is_about_one_group and len(sides[0]) < 2:
        return Measure(0.0, False, "found only one of them")
    if relation.type in words.EXTREMES:
        sides.append([body for body in bodies if body not in sides[0]])
        if not sides[-1]:
            return Measure(0.0, False, "found nothing to compare it with")
    return _RULES[relation.type](RelationSides(relation, sides, picture_side))
