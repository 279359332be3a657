"""A task while it is being composed, and what its parts cost of its complexity."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from realitybench.shapes.generator.seeded_random import SeededRandom
from realitybench.shapes.generator.signatures import ANY, ONE, SEVERAL, Signature
from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.vocabulary import SHAPES

MOST_GROUPS = 14
MOST_OBJECTS = 9  # in one group
FRAME = -1  # stands for the picture, to which a layout ties its group


@dataclass(eq=False, slots=True)
class Part:
    """A group that has no colour yet."""

    shape: str
    count: int  # the limit, for a part marked `open`
    most: int = MOST_OBJECTS  # the count that it may still grow to
    marks: set[str] = field(default_factory=set)
    layout: dict[str, Any] | None = None
    partner: "Part | None" = None  # which it may touch, and so must differ from in colour
    # For each aspect, a label that is shared by the parts that are tied in it.
    ties: dict[str, int] = field(default_factory=dict)

    @property
    def exact(self) -> bool:
        return "open" not in self.marks

    @property
    def cost(self) -> int:
        return group_cost(self.count, self.exact)


class Draft:
    def __init__(self, level: int, chance: SeededRandom) -> None:
        self.chance = chance
        self.left = level  # complexity that is still to be spent
        self.parts: list[Part] = []
        self.relations: list[tuple[str, list[Part], dict[str, int]]] = []
        self._usual_groups = 2 + level // 9
        self._labels = 0

    def operand(
        self,
        form: Signature,
        number: str,
        beside: Iterable[Part] = (),
        shapes: tuple[str, ...] = SHAPES,
        suits: Callable[[Part], bool] = lambda part: True,
    ) -> Part:
        """A part for one operand: one that the task has, or a new one that is not yet added."""
        beside = list(beside)
        if self.chance.happens(0.9 if len(self.parts) >= self._usual_groups else 0.35):
            barred = {*form.takes, *form.shuns, *(f"extreme {a}" for a in form.aspects)}
            fitting = [
                part
                for part in self.parts
                if barred.isdisjoint(part.marks)
                and (number == ANY or (part.exact and (part.count == 1) == (number == ONE)))
                and part.shape in shapes
                and not any(part is o or _tied(part, o, form.aspects) for o in beside)
                and suits(part)
            ]
            if fitting:
                return self.chance.pick(fitting)
        several = number == SEVERAL or (number == ANY and self.chance.happens(0.4))
        return self.new_part(self.chance.between(2, 4) if several else 1, shapes)

    def new_part(self, count: int, shapes: tuple[str, ...] = SHAPES) -> Part:
        return Part(self.chance.pick(shapes), count)

    def buy(self, parts: list[Part], cost: int) -> bool:
        """Add those of the parts that are new, if they and the constraint fit the budget."""
        new = [part for part in parts if part not in self.parts]
        cost += sum(part.cost for part in new)
        if cost > self.left or len(self.parts) + len(new) > MOST_GROUPS:
            return False
        self.left -= cost
        self.parts += new
        return True

    def tie(self, parts: list[Part], aspects: Iterable[str], to_frame: bool = False) -> None:
        for aspect in aspects:
            joined = {part.ties[aspect] for part in parts if aspect in part.ties}
            self._labels += 1
            label = FRAME if to_frame or FRAME in joined else self._labels
            for part in self.parts:
                if part in parts or part.ties.get(aspect) in joined:
                    part.ties[aspect] = label


def _tied(part: Part, other: Part, aspects: Iterable[str]) -> bool:
    return any(a in part.ties and part.ties[a] == other.ties.get(a) for a in aspects)


LAYOUT_COST = 2


def group_cost(limit: int, exact: bool) -> int:
    """1 for the colour and shape, and 1 an object. An open count stands for half its limit."""
    return 1 + (limit if exact else (limit + 1) // 2)


def relation_cost(kind: str) -> int:
    """2, or 3 for one that is about three groups or about every object of some."""
    broad = kind in words.EXTREMES or kind in words.TRIPLES
    return 3 if broad or kind.startswith(("all_", "not_all_", "each_")) else 2
