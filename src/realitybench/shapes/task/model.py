"""A task as typed data. `parse_task` makes one, and only from a valid description."""

from dataclasses import dataclass

from realitybench.core.errors import InputError
from realitybench.shapes.task import vocabulary as words


class InvalidTask(InputError):
    """A task breaks a rule of the format, which `rule` names.

    `names`: a colour, shape, count mode, layout, zone, relation or modality is unknown. `groups`:
    there is no group, or one has a missing or repeated id, a `size`, or no positive count.
    `layouts`: there are no zones, a grid lacks rows or columns, or a cell is outside it.
    `operands`: a relation lacks a group, names an unknown one, or names one twice.

    `single objects`: a relation between single objects has a count other than 1. An extreme without
    `references` is over all groups. `several objects`: a relation within one group has a count
    under 2. `pairing`: `each_inside` or `each_contains` has a relative group, or more subjects than
    objects.

    `distances`: `max_distance_ratio` is not positive, or `min_margin_px` is negative. `nesting`:
    containments form a circle. `sizes`: a group is under both `all_same_size` and
    `not_all_same_size`. `types`: a value is of the wrong kind, such as a count of 1.5.
    """

    def __init__(self, rule: str, cause: str) -> None:
        super().__init__(rule, cause)
        self.rule = rule
        self.cause = cause

    def __str__(self) -> str:
        return f"the task breaks the rule '{self.rule}': {self.cause}"


@dataclass(frozen=True)
class Layout:
    type: str
    zones: tuple[str, ...] = ()
    rows: int = 0
    columns: int = 0
    cells: frozenset[tuple[int, int]] = frozenset()


@dataclass(frozen=True)
class Group:
    """Some objects of one colour and shape."""

    id: str
    colour: str
    shape: str
    exact: bool
    count: int  # 0 where a relative group states none
    limit: int  # the most regions that may stand for the group
    layout: Layout | None

    def __str__(self) -> str:
        return f"{self.colour} {self.shape}{'' if self.limit == 1 else 's'}"


@dataclass(frozen=True)
class Relation:
    """A statement about groups, which it names by id."""

    type: str
    subject: str
    others: tuple[str, ...]  # the object or the two anchors, as far as the type takes them
    references: tuple[str, ...] | None
    operands: tuple[str, ...]  # every group named, also in a field that the type does not take
    parameters: words.Parameters

    @property
    def parties(self) -> tuple[str, ...]:
        return (self.subject, *self.others)

    @property
    def is_about_one_group(self) -> bool:
        return not self.others and self.type not in words.EXTREMES

    @property
    def inner_and_outer(self) -> tuple[str, str]:
        """The two groups of a containment."""
        (other,) = self.others
        return (self.subject, other) if self.type.endswith("inside") else (other, self.subject)


@dataclass(frozen=True)
class Task:
    background: str | None
    groups: dict[str, Group]  # by id, in the order given
    relations: tuple[Relation, ...]
    forbidden: tuple[str, ...]  # colours, and "text"

    @property
    def is_solo(self) -> bool:
        return len(self.groups) == 1 and not self.relations

    @property
    def containers(self) -> set[str]:
        return {r.inner_and_outer[1] for r in self.relations if r.type in words.CONTAINMENTS}

    @property
    def criteria(self) -> list[str]:
        """The criteria that the task puts to the test."""
        groups = self.groups.values()
        counted = any(group.exact for group in groups)
        names = [name for name in words.GROUP_CRITERIA if counted or name != "exact_count"]
        layouts = {group.layout.type for group in groups if group.layout}
        names += [name for layout, name in words.LAYOUT_CRITERIA.items() if layout in layouts]
        return [*names, *dict.fromkeys(relation.type for relation in self.relations)]

    def shapes_by_colour(self) -> dict[str, list[str]]:
        """For each requested colour, the shape of each of its groups, in order."""
        shapes: dict[str, list[str]] = {}
        for group in self.groups.values():
            shapes.setdefault(group.colour, []).append(group.shape)
        return shapes
