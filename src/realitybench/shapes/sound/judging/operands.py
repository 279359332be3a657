"""What a relation's rule is given."""

from collections.abc import Sequence
from typing import NamedTuple

from realitybench.shapes.sound.judging.bodies import Body
from realitybench.shapes.task.model import Relation


class Operands(NamedTuple):
    relation: Relation
    # The subject's objects, then each other group's or, for an extreme, all others. None is empty.
    sides: list[Sequence[Body]]
    picture_side: int  # the shorter one
