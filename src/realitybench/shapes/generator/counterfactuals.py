"""Pictures that break one constraint of a task. Each is the layout of a task with one edit."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from realitybench.shapes.drawing import Figure
from realitybench.shapes.generator.layout import NoLayout, lay_out
from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import Group, Layout, Relation, Task

_ATTEMPTS = 40
_OPPOSITES = [
    *((f"{all_}left_of", f"{all_}right_of") for all_ in ("", "all_")),
    *((f"{all_}above", f"{all_}below") for all_ in ("", "all_")),
    *((f"{all_}larger_than", f"{all_}smaller_than") for all_ in ("", "all_")),
    *((f"all_same_{what}", f"not_all_same_{what}") for what in ("row", "column", "size")),
    ("closer_than", "farther_than"),
    ("touching", "not_touching"),
]
# What holds instead, between the same groups.
_INSTEAD = {
    **{kind: (other,) for pair in _OPPOSITES for kind, other in (pair, pair[::-1])},
    "separate": ("touching",),
    "same_row": ("above", "below"),
    "same_column": ("left_of", "right_of"),
    "same_size": ("larger_than", "smaller_than"),
    "same_count": ("more_than_count", "fewer_than_count"),
    "more_than_count": ("same_count", "fewer_than_count"),
    "fewer_than_count": ("same_count", "more_than_count"),
    **dict.fromkeys(("times_as_many", "twice_as_many"), ("same_count", "fewer_than_count")),
}
_OUTDONE = {
    "leftmost": "right_of",
    "rightmost": "left_of",
    "topmost": "below",
    "bottommost": "above",
    "largest": "smaller_than",
    "smallest": "larger_than",
}


class Counterfactual(NamedTuple):
    check: str  # the name of the constraint that must fail
    groups: tuple[str, ...]  # that it is about
    figures: list[Figure]
    background: str | None
    # What else may fail with it: all that is about these groups, and "extras" if that is named.
    related: tuple[str, ...] = ()


def counterfactuals(task: Task) -> Iterator[Counterfactual]:
    """One for each relation and layout, and for each other kind of check, where there is room."""
    for check, groups, related, edits in _plans(task):
        for edited in edits:
            with suppress(NoLayout):
                figures = lay_out(edited, _ATTEMPTS)
                yield Counterfactual(check, groups, figures, edited.background, related)
                break


def _plans(task: Task) -> Iterator[tuple[str, tuple[str, ...], tuple[str, ...], Iterable[Task]]]:
    for index, relation in enumerate(task.relations):
        rest = task.relations[:index] + task.relations[index + 1 :]
        edits = [replace(task, relations=(*new, *rest)) for new in _denials(relation, task)]
        yield relation.type, relation.parties, (), edits
    for name, group in task.groups.items():
        if group.layout and (check := words.LAYOUT_CRITERIA.get(group.layout.type)):
            moved = (_with(task, replace(group, layout=new)) for new in _elsewhere(group.layout))
            yield check, (name,), (), moved

    # Changes to the objects themselves go to the groups that the fewest relations depend on.
    named = [name for relation in task.relations for name in relation.parties]
    groups = sorted(task.groups.values(), key=lambda group: named.count(group.id))
    for group in [group for group in groups if group.exact][:1]:
        yield "exact_count", (group.id,), (group.id, "extras"), _one_more(task, group)
    for group in [group for group in groups if _stands_out(group, task)][:1]:
        # To or from a triangle, since the published rules can take a circle for a square.
        shapes = ("square", "circle") if group.shape == "triangle" else ("triangle",)
        edits = [_with(task, replace(group, shape=shape)) for shape in shapes]
        yield "shape_attribute", (group.id,), (group.id, "extras"), edits

    banned = [colour for colour in task.forbidden if colour != "text"]
    spare = [c for c in words.COLOURS if c not in (*task.shapes_by_colour(), *banned)]
    yield "extras", (), (), [_joined(task, c) for c in spare if f"pale {c}" != task.background][:1]
    if banned:
        yield "forbidden", (), ("extras",), [_joined(task, banned[0])]
    if task.background:
        dark = task.background in ("black", "dark gray")
        yield "background", (), (), [replace(task, background="white" if dark else "black")]


def _denials(relation: Relation, task: Task) -> Iterator[tuple[Relation, ...]]:
    """Relations to put in its place, under which it is plainly false."""
    kind = relation.type
    plain = replace(relation, parameters=words.Parameters())
    if kind in words.CONTAINMENTS:
        yield ()  # a layout keeps apart what nothing joins
    elif kind in words.EXTREMES:
        for rival in dict.fromkeys([*(relation.references or ()), *task.groups]):
            if rival != relation.subject:
                yield (replace(plain, type=_OUTDONE[kind], others=(rival,)),)
    elif kind == "between":
        for middle, end in (relation.others, relation.others[::-1]):
            yield (replace(relation, subject=middle, others=(relation.subject, end)),)
    elif kind == "all_same_size" and relation.others:
        yield from ((replace(plain, type=k),) for k in ("all_larger_than", "all_smaller_than"))
    else:
        yield from ((replace(plain, type=other),) for other in _INSTEAD.get(kind, ()))


def _elsewhere(layout: Layout) -> Iterator[Layout]:
    if len(layout.zones) > 1:
        yield from (replace(layout, zones=(zone,)) for zone in layout.zones)
    elif layout.zones == ("center",):
        yield from (replace(layout, zones=(z,)) for z in words.ZONES if "_" in z)
    elif layout.zones:
        for word in layout.zones[0].split("_"):
            other = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}[word]
            yield replace(layout, zones=(layout.zones[0].replace(word, other),))
    elif layout.cells and layout.rows * layout.columns <= 100:
        for cell in ((r, c) for r in range(layout.rows) for c in range(layout.columns)):
            if cell not in layout.cells:
                yield replace(layout, cells=layout.cells - {min(layout.cells)} | {cell})


def _stands_out(group: Group, task: Task) -> bool:
    """Whether the published rules will miss the group's shape once it is gone.

    They look for it in the neighbouring hues, and take it from a colour that has several shapes.
    """
    shapes, place = task.shapes_by_colour(), words.COLOURS.index(group.colour)
    nearby = (words.COLOURS[(place + step) % len(words.COLOURS)] for step in range(-2, 3))
    return not any(len(shapes.get(c, ())) > 1 and group.shape in shapes[c] for c in nearby)


def _one_more(task: Task, group: Group) -> Iterator[Task]:
    more = replace(group, count=group.count + 1, limit=group.limit + 1)
    yield _with(task, more)
    unbound = tuple(relation for relation in task.relations if group.id not in relation.parties)
    yield replace(_with(task, replace(more, layout=None)), relations=unbound)


def _with(task: Task, group: Group) -> Task:
    return replace(task, groups=task.groups | {group.id: group})


def _joined(task: Task, colour: str) -> Task:
    return _with(task, Group("", colour, "circle", exact=True, count=1, limit=1, layout=None))
