"""Each group's count, colour and shape. Every object must be right, not just their mean."""

from collections import Counter
from collections.abc import Iterable

from realitybench.shapes.constraints.relations.measure import Measure
from realitybench.shapes.ramps import mean
from realitybench.shapes.sound.judging.bodies import Body
from realitybench.shapes.sound.judging.casting import Role, colour_nearness, shape_nearness
from realitybench.shapes.sound.judging.credit import NEAR_MISS, graded
from realitybench.shapes.task.model import Group

STAND_IN_WORTH = 0.6  # at most, towards the count
MOST_KINDS_LISTED = 4


def count(group: Group, role: Role) -> Measure:
    number = len(role.members)
    least, most = (group.count, group.count) if group.exact else (1, group.limit)
    worth = sum(colour_nearness(b, group) * shape_nearness(b, group) for b in role.stand_ins)
    near = most / number if number > most else (number + STAND_IN_WORTH * worth) / least
    besides = f", and {listed(role.stand_ins)}" if role.stand_ins else ""
    return graded(least <= number <= most, near, f"counted {number}{besides}")


def colour(group: Group, role: Role) -> Measure:
    wrong = [body for body in role.stand_ins if body.colour != group.colour]
    return _all_right(role, wrong, mean(colour_nearness(body, group) for body in role.bodies))


def shape(group: Group, role: Role) -> Measure:
    wrong = [body for body in role.stand_ins if body.shape != group.shape]
    return _all_right(role, wrong, mean(shape_nearness(body, group) for body in role.bodies))


def shape_score(group: Group, role: Role) -> float:
    """Over all wanted objects, so that a misshapen one is better than one left out."""
    near = sum(NEAR_MISS * shape_nearness(b, group) for b in role.stand_ins)
    return (len(role.members) + near) / max(len(role.bodies), group.count if group.exact else 1)


def binding(role: Role, coloured: Measure, shaped: Measure) -> Measure:
    return _all_right(role, list(role.stand_ins), min(coloured.credit, shaped.credit))


def listed(bodies: Iterable[Body]) -> str:
    kinds = Counter(map(str, bodies))
    names = [f"{n} × {kind}" for kind, n in kinds.most_common(MOST_KINDS_LISTED)]
    return ", ".join(names) + (", and more" if len(kinds) > MOST_KINDS_LISTED else "")


def _all_right(role: Role, wrong: list[Body], near: float) -> Measure:
    if not role.bodies:
        return Measure(0.0, False, "no such object")
    return graded(not wrong, near, f"found {listed(wrong)}" if wrong else "all are")
