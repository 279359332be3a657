"""Narrow down where each body may go, by layouts, alignments and directions."""

from realitybench.shapes.generator.layout.bodies import GAP, SIDE, Bodies, Body, NoLayout
from realitybench.shapes.generator.seeded_random import SeededRandom
from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import Layout, Relation, Task

X, Y = 0, 1
_THIRD = SIDE // 3
_ZONES = {
    "left": [(X, 0, _THIRD)],
    "right": [(X, SIDE - _THIRD, SIDE)],
    "top": [(Y, 0, _THIRD)],
    "bottom": [(Y, SIDE - _THIRD, SIDE)],
    "center": [(axis, SIDE * 38 // 100, SIDE * 62 // 100) for axis in (X, Y)],
}
_CELL_MARGIN = 4
_ALIGNED = (*words.PAIR_ALIGNMENTS, "all_same_row", "all_same_column")
_ORDERED = (*words.DIRECTIONS, *words.GROUP_DIRECTIONS, *words.POSITION_EXTREMES)


def confine(task: Task, bodies: Bodies, chance: SeededRandom) -> None:
    for name, group in task.groups.items():
        if group.layout:
            _keep_to(group.layout, chance.shuffled(bodies[name]))
    for relation in task.relations:
        if relation.type in _ALIGNED:
            _align(relation, bodies)
    for relation in chance.shuffled(task.relations):
        kind, subject = relation.type, bodies[relation.subject]
        if kind in ("not_all_same_row", "not_all_same_column"):
            some = chance.shuffled(subject)
            _fence(some[:1], some[1:2], Y if "row" in kind else X, chance)
        elif kind in _ORDERED:
            if relation.others:
                others = bodies[relation.others[0]]
            else:
                others = [b for group in bodies.values() for b in group if b not in subject]
            axis = X if "left" in kind or "right" in kind else Y
            if any(word in kind for word in ("left", "above", "top")):
                _fence(subject, others, axis, chance)
            else:
                _fence(others, subject, axis, chance)


def _keep_to(layout: Layout, bodies: list[Body]) -> None:
    if len(bodies) < len(layout.zones) or (layout.cells and len(bodies) != len(layout.cells)):
        raise NoLayout("the count does not suit the layout")
    for index, body in enumerate(bodies):
        if layout.zones:
            for word in layout.zones[index % len(layout.zones)].split("_"):
                for axis, low, high in _ZONES[word]:
                    body.spans[axis].narrow(low, high)
        elif layout.cells:
            row, column = sorted(layout.cells)[index]
            for axis, cell, cells in ((X, column, layout.columns), (Y, row, layout.rows)):
                inset = body.half[axis] + _CELL_MARGIN
                low, high = cell * SIDE // cells, (cell + 1) * SIDE // cells
                body.spans[axis].narrow(low + inset, high - inset)


def _align(relation: Relation, bodies: Bodies) -> None:
    axis = Y if "row" in relation.type else X
    shared, *others = (body.spans[axis] for name in relation.parties for body in bodies[name])
    for span in others:
        shared.narrow(span.low, span.high)
    for group in bodies.values():
        for body in group:
            if any(body.spans[axis] is span for span in others):
                body.spans[axis] = shared


def _fence(before: list[Body], after: list[Body], axis: int, chance: SeededRandom) -> None:
    """Keep two sets of bodies on their own sides of a strip, with more room for the larger set."""
    if not before or not after:
        raise NoLayout("there is nothing to compare with")
    first = max(body.spans[axis].low + body.half[axis] for body in before)
    last = min(body.spans[axis].high - body.half[axis] for body in after) - GAP
    share = 0.6 * len(before) / (len(before) + len(after)) + 0.4 * chance.unit()
    if not first <= (start := first + int((last - first) * share)) <= last:
        raise NoLayout("no room")
    for body in before:
        body.spans[axis].narrow(0, start - body.half[axis])
    for body in after:
        body.spans[axis].narrow(start + GAP + body.half[axis], SIDE)
