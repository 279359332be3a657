"""Layouts and relations in words, for the evidence in a verdict."""

from collections.abc import Iterable

from realitybench.shapes.task.model import Group, Layout, Relation, Task

_PHRASES = {
    "same_count": "as many {0} as {1}",
    "more_than_count": "more {0} than {1}{by}",
    "fewer_than_count": "fewer {0} than {1}{by}",
    "times_as_many": "{p.multiplier:g} times as many {0} as {1}",
    "twice_as_many": "{p.multiplier:g} times as many {0} as {1}",
    "between": "the {0} between the {1} and the {2}",
    "closer_than": "the {0} closer to the {1} than to the {2}",
    "farther_than": "the {0} farther from the {1} than from the {2}",
    "same_row": "the {0} and the {1} in one row",
    "same_column": "the {0} and the {1} in one column",
    "all_same_row": "the {0} all in one row",
    "all_same_column": "the {0} all in one column",
    "not_all_same_row": "the {0} not all in one row",
    "not_all_same_column": "the {0} not all in one column",
    "same_size": "the {0} and the {1} of one size",
    "not_all_same_size": "the {0} not all of one size",
    "contains": "the {0} around the {1}",
    "each_contains": "each of the {0} around its own one of the {1}",
    "each_inside": "each of the {0} inside its own one of the {1}",
    "separate": "the {0} not touching the {1}",
    "far": "the {0} far from the {1}",
}
_LINES = {
    "horizontal_row": "in a row",
    "vertical_column": "in a column",
    "diagonal_down": "on a falling diagonal",
}


def describe_cells(cells: Iterable[tuple[int, int]]) -> str:
    names = [f"row {row + 1}, column {column + 1}" for row, column in sorted(cells)]
    return names[0] if len(names) == 1 else " and ".join(f"({name})" for name in names)


def describe_layout(wanted: Layout) -> str:
    if wanted.type == "regions":
        return "at the " + " and ".join(zone.replace("_", " ") for zone in wanted.zones)
    if wanted.type == "grid_cells":
        size = f"{wanted.rows} rows and {wanted.columns} columns"
        return f"in {describe_cells(wanted.cells)} of a grid of {size}"
    return _LINES[wanted.type]


def describe_count(group: Group) -> str:
    return f"exactly {group.count} {group}" if group.exact else f"some {group}"


def describe(relation: Relation, task: Task) -> str:
    groups = [str(task.groups[name]) for name in relation.parties]
    if phrase := _PHRASES.get(relation.type):
        least = relation.parameters.min_difference
        by = f", by {least:g} at least" * (least != 1)
        return phrase.format(*groups, p=relation.parameters, by=by)
    if relation.type == "all_same_size":
        return f"the {' and the '.join(groups)} all of one size"
    # The other types' names read well as they are: "left of", "all above", "topmost".
    name = relation.type.replace("_", " ")
    if relation.others:
        return f"the {groups[0]} {name} the {groups[1]}"
    return f"the {groups[0]} as the {name} object"
