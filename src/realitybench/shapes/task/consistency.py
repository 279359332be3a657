"""The rules that a task's relations must keep, given its groups and each other."""

from graphlib import CycleError, TopologicalSorter

from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import InvalidTask, Relation, Task


def check_consistency(task: Task) -> None:
    for relation in task.relations:
        _check_counts(relation, task)
        _check_distances(relation)
    _check_nesting(task)
    _check_sizes(task)


def _check_counts(relation: Relation, task: Task) -> None:
    kind, subject = relation.type, task.groups[relation.subject]
    if kind in words.SINGULAR:
        faces_all = kind in words.EXTREMES and relation.references is None
        for name in task.groups if faces_all else relation.operands:
            if task.groups[name].count != 1:
                raise InvalidTask("single objects", f"{kind} needs {name!r} to have count 1")
    if relation.is_about_one_group and subject.count < 2:
        raise InvalidTask("several objects", f"{kind} needs {subject.id!r} to have count 2 or more")
    if kind in ("each_inside", "each_contains"):
        if not all(task.groups[name].exact for name in relation.operands):
            raise InvalidTask("pairing", f"{kind} needs groups with exact counts")
        if subject.count > task.groups[relation.others[0]].count:
            raise InvalidTask("pairing", f"{kind} has more subjects than objects to pair them with")


def _check_distances(relation: Relation) -> None:
    given = relation.parameters
    if relation.type in words.DISTANCE_ORDERS:
        if given.max_distance_ratio <= 0:
            raise InvalidTask("distances", f"{relation.type} needs a positive max_distance_ratio")
        if given.min_margin_px < 0:
            raise InvalidTask("distances", f"{relation.type} has a negative min_margin_px")


def _check_nesting(task: Task) -> None:
    nesting: TopologicalSorter[str] = TopologicalSorter()
    for relation in task.relations:
        if relation.type in words.CONTAINMENTS:
            inner, outer = relation.inner_and_outer
            nesting.add(outer, inner)
    try:
        nesting.prepare()
    except CycleError as error:
        raise InvalidTask("nesting", " inside ".join(map(repr, error.args[1]))) from None


def _check_sizes(task: Task) -> None:
    alike = {name for r in task.relations if r.type == "all_same_size" for name in r.parties}
    for relation in task.relations:
        if relation.type == "not_all_same_size" and relation.subject in alike:
            raise InvalidTask(
                "sizes", f"{relation.subject!r} is under both all_same_size and not_all_same_size"
            )
