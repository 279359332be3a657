"""How much a task asks for. The formula is our own, and not VVRBench's."""

from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import Task

LAYOUT_COST = 2


def complexity(task: Task) -> int:
    groups = task.groups.values()
    return (
        sum(group_cost(group.limit, group.exact) for group in groups)
        + sum(LAYOUT_COST for group in groups if group.layout)
        + sum(relation_cost(relation.type) for relation in task.relations)
    )


def group_cost(limit: int, exact: bool) -> int:
    """1 for the colour and shape, and 1 an object. An open count stands for half its limit."""
    return 1 + (limit if exact else (limit + 1) // 2)


def relation_cost(kind: str) -> int:
    """2, or 3 for one that is about three groups or about every object of some."""
    broad = kind in words.EXTREMES or kind in words.TRIPLES
    return 3 if broad or kind.startswith(("all_", "not_all_", "each_")) else 2
