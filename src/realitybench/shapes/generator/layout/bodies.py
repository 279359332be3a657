"""Objects that move as one: a container with what it holds, or two that touch."""

from dataclasses import dataclass, field

from realitybench.shapes.drawing import Figure
from realitybench.shapes.generator.seeded_random import SeededRandom
from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import Relation, Task

SIDE = 512
BORDER = 14  # px that stay empty, as the background is read from the edge
GAP = 14  # px between any two bodies


class NoLayout(Exception):
    """No picture was found. The task may still have one."""


@dataclass(slots=True)
class Span:
    """Where a body's centre may lie on one axis. Bodies that are in line share one."""

    low: int
    high: int

    def narrow(self, low: int, high: int) -> None:
        self.low, self.high = max(self.low, low), min(self.high, high)
        if self.low > self.high:
            raise NoLayout("no room")


@dataclass(eq=False, slots=True)
class Body:
    figures: list[Figure]  # relative to the centre
    half: tuple[int, int]  # of the width and of the height
    spans: list[Span] = field(init=False)
    centre: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        self.spans = [Span(BORDER + half, SIDE - BORDER - half) for half in self.half]


Bodies = dict[str, list[Body]]  # the body of each object, by group


def assemble(task: Task, sizes: dict[str, list[int]], chance: SeededRandom) -> Bodies:
    bodies = {
        name: [
            Body([Figure(group.colour, group.shape, 0, 0, size)], (size // 2, size // 2))
            for size in sizes[name]
        ]
        for name, group in task.groups.items()
    }
    joined: list[str] = []
    for relation in task.relations:
        if relation.type in words.CONTAINMENTS:
            _nest(relation, bodies)
        elif relation.type == "touching":
            _abut(relation, bodies, chance)
        else:
            continue
        joined += relation.parties
        if len({task.groups[name].colour for name in relation.parties}) == 1:
            raise NoLayout("shapes of one colour would merge")
    if len(set(joined)) < len(joined):
        raise NoLayout("a group touches or nests with two others")
    return bodies


def _nest(relation: Relation, bodies: Bodies) -> None:
    inner, outer = (bodies[name] for name in relation.inner_and_outer)
    if len(inner) > len(outer) and relation.type != "each_contains":
        raise NoLayout("a container holds several objects")
    for index, container in enumerate(outer[: len(inner)]):
        shell = container.figures[0]
        # A triangle has most room at the centre of its inscribed circle.
        down = int(shell.size) * 19 // 100 if shell.shape == "triangle" else 0
        container.figures.append(inner[index].figures[0]._replace(y=down))
        inner[index] = container


def _abut(relation: Relation, bodies: Bodies, chance: SeededRandom) -> None:
    if any(len(bodies[name]) > 1 for name in relation.parties):
        raise NoLayout("a group of several must touch")
    first, second = chance.shuffled(bodies[name][0].figures[0] for name in relation.parties)
    if "triangle" in (first.shape, second.shape):
        raise NoLayout("a triangle must touch")
    a, b = int(first.size) // 2, int(second.size) // 2
    # A figure covers both ends of its box, so this makes their pixels neighbours.
    if chance.happens(0.5):
        pair = Body([first._replace(x=-b), second._replace(x=a + 1)], (a + b + 1, max(a, b)))
    else:
        pair = Body([first._replace(y=-b), second._replace(y=a + 1)], (max(a, b), a + b + 1))
    for name in relation.parties:
        bodies[name] = [pair]
