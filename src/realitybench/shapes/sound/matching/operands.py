"""What a relation's rule is given."""

from collections.abc import Sequence
from typing import NamedTuple

from realitybench.shapes.sound.matching.objects import SceneObject
from realitybench.shapes.task.model import Relation


class RelationSides(NamedTuple):
    relation: Relation
    # The subject's objects, then each other group's or, for an extreme, all others. None is empty.
    sides: list[Sequence[SceneObject]]
    picture_side: int  # the shorter one
