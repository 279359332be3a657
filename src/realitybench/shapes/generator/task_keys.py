"""When two tasks are the same, and which side of the train/benchmark split a task is on.

Ids, order, tolerances and the way round that a relation is put make no difference. Nor do
forbidden colours, which add nothing to "no other objects".
"""

import hashlib
from typing import NamedTuple

from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import Group, Relation, Task

# Changing what is hashed would move tasks across the split, so it stays as it is in every version.
_CONVERSES = {
    "right_of": "left_of",
    "below": "above",
    "all_right_of": "all_left_of",
    "all_below": "all_above",
    "smaller_than": "larger_than",
    "all_smaller_than": "all_larger_than",
    "fewer_than_count": "more_than_count",
    "contains": "inside",
    "each_contains": "each_inside",
}
_SYNONYMS = {"twice_as_many": "times_as_many", "separate": "not_touching"}
_SYMMETRIC = ("same_count", "same_size", "all_same_size", *words.PAIR_ALIGNMENTS, *words.CONTACTS)


class TaskKey(NamedTuple):
    scene: bytes  # a hash of the groups and relations
    background: str | None

    @property
    def for_training(self) -> bool:
        """By the scene alone, so that no benchmark task is a training task on another colour."""
        return self.scene[0] % 2 == 1


def identify(task: Task) -> TaskKey:
    names = {name: _group(group) for name, group in task.groups.items()}
    relations = {_relation(relation, names, task) for relation in task.relations}
    text = ";".join([*sorted(names.values()), *sorted(relations)])
    return TaskKey(hashlib.sha256(text.encode()).digest()[:16], task.background)


def _group(group: Group) -> str:
    text = f"{'' if group.exact else '<='}{group.limit} {group.colour} {group.shape}"
    if layout := group.layout:
        places = f"{sorted(set(layout.zones))} {sorted(layout.cells)}"
        text += f" {layout.type} {layout.rows}x{layout.columns} {places}"
    return text


def _relation(relation: Relation, names: dict[str, str], task: Task) -> str:
    kind = _SYNONYMS.get(relation.type, relation.type)
    parties = [names[name] for name in relation.parties]
    if kind in _CONVERSES:
        kind, parties = _CONVERSES[kind], parties[::-1]
    elif kind in _SYMMETRIC:
        parties.sort()
    elif kind == "between":
        parties[1:] = sorted(parties[1:])
    elif kind == "farther_than":
        kind, parties[1:] = "closer_than", parties[:0:-1]
    elif kind == "times_as_many":
        parties.append(f"{relation.parameters.multiplier:g}")
    if kind == "more_than_count":
        parties.append(f"{relation.parameters.min_difference:g}")
    if all(task.groups[name].limit == 1 for name in relation.parties):
        kind = kind.removeprefix("all_").removeprefix("each_")
    return f"{kind}({','.join(parties)})"
