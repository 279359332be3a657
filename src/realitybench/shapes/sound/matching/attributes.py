"""Each group's count, colour and shape, and sizes. Every object must be right, not their mean."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from realitybench.shapes.rules.measure import Measure, mean
from realitybench.shapes.sound.matching.assignment import Assigned, colour_nearness, shape_nearness
from realitybench.shapes.sound.matching.credit import NEAR_MISS, graded, nearness
from realitybench.shapes.sound.matching.objects import RelationSides, SceneObject
from realitybench.shapes.task.model import Group

SUBSTITUTE_WORTH = 0.6  # at most, towards the count
MOST_KINDS_LISTED = 4


def count(group: Group, assigned: Assigned) -> Measure:
    number = len(assigned.members)
    least, most = (group.count, group.count) if group.exact else (1, group.limit)
    worth = sum(colour_nearness(b, group) * shape_nearness(b, group) for b in assigned.substitutes)
    near = most / number if number > most else (number + SUBSTITUTE_WORTH * worth) / least
    besides = f", and {listed(assigned.substitutes)}" if assigned.substitutes else ""
    besides += f", which is too many [the most is {most}]" * (not group.exact and number > most)
    return graded(least <= number <= most, near, f"counted {number}{besides}")


def colour(group: Group, assigned: Assigned) -> Measure:
    wrong = [body for body in assigned.substitutes if body.colour != group.colour]
    return all_right(
        assigned, wrong, mean(colour_nearness(body, group) for body in assigned.bodies)
    )


def shape(group: Group, assigned: Assigned) -> Measure:
    wrong = [body for body in assigned.substitutes if body.shape != group.shape]
    return all_right(assigned, wrong, mean(shape_nearness(body, group) for body in assigned.bodies))


def shape_score(group: Group, assigned: Assigned) -> float:
    """Over all wanted objects, so that a misshapen one is better than one left out."""
    near = sum(NEAR_MISS * shape_nearness(b, group) for b in assigned.substitutes)
    return (len(assigned.members) + near) / max(
        len(assigned.bodies), group.count if group.exact else 1
    )


def listed(bodies: Iterable[SceneObject]) -> str:
    kinds = Counter(map(str, bodies))
    names = [f"{n} × {kind}" for kind, n in kinds.most_common(MOST_KINDS_LISTED)]
    return ", ".join(names) + (", and more" if len(kinds) > MOST_KINDS_LISTED else "")


def all_right(assigned: Assigned, wrong: Sequence[SceneObject], near: float) -> Measure:
    if not assigned.bodies:
        return Measure(0.0, False, "no such object")
    return graded(not wrong, near, f"found {listed(wrong)}" if wrong else "all are")


UNSEEN_PX = 1.0  # a difference that nobody could see, or tell from blur
RATIO_SCALE = 0.3  # of the logarithm


def size_order(operands: RelationSides) -> Measure:
    larger, smaller = ([body.size for body in side] for side in operands.sides)
    if "small" in operands.relation.type:
        larger, smaller = smaller, larger
    ratio, least = min(larger) / max(smaller), operands.relation.parameters.min_size_ratio
    observed = f"a size ratio of {ratio:.3f} [the least that counts is {least:g}]"
    return graded(ratio >= least, nearness(math.log(max(least, 1) / ratio), RATIO_SCALE), observed)


def same_size(operands: RelationSides) -> Measure:
    sizes = [body.size for side in operands.sides for body in side]
    unseen = UNSEEN_PX * operands.sides[0][0].pixel
    ratio = max(sizes) / min(sizes)
    most = max(1, operands.relation.parameters.max_size_ratio) + unseen / min(sizes)
    observed = f"a size ratio of {ratio:.3f} [sizes are the same up to {most:.3f}]"
    passed = (ratio <= most) != (operands.relation.type == "not_all_same_size")
    return graded(passed, nearness(abs(math.log(ratio / most)), RATIO_SCALE), observed)
