"""Put each body somewhere in its spans, clear of the others."""

import math

from realitybench.shapes.drawing import Figure
from realitybench.shapes.generator.layout.bodies import GAP, Bodies, Body, NoLayout
from realitybench.shapes.generator.seeded_random import SeededRandom
from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import Task

Point = tuple[int, int]
Box = tuple[int, int, int, int]  # x0, y0, x1, y1, grown by the gap

_PROBES = 40
_FARTHER = 1.6  # times as far as the nearer one, at least
# From the centre of a box of side 1 to the nearest and the farthest point of the shape's outline.
_REACH = {"circle": (0.5, 0.5), "square": (0.5, 0.71), "triangle": (0.22, 0.71)}


def place(task: Task, bodies: Bodies, chance: SeededRandom) -> list[Figure]:
    taken: list[Box] = []
    for relation in task.relations:
        if relation.type in words.TRIPLES:
            if any(len(bodies[name]) > 1 for name in relation.parties):
                raise NoLayout("a group of several is between others")
            _place_three(relation.type, [bodies[n][0] for n in relation.parties], taken, chance)
    figures = []
    every = dict.fromkeys(body for group in bodies.values() for body in group)
    for body in sorted(every, key=_freedom):
        x, y = body.centre or _place_one(body, taken, chance)
        figures += [Figure(f.colour, f.shape, f.x + x, f.y + y, f.size) for f in body.figures]
    return figures


def _freedom(body: Body) -> int:
    across, down = (span.high - span.low + GAP for span in body.spans)
    return across * down // (body.half[0] * body.half[1])


def _place_one(body: Body, taken: list[Box], chance: SeededRandom) -> Point:
    for _ in range(_PROBES):
        if _is_free(body, point := _probe(body, chance), taken):
            _settle(body, point, taken)
            return point
    raise NoLayout("no room")


def _place_three(kind: str, three: list[Body], taken: list[Box], chance: SeededRandom) -> None:
    subject, a, b = three
    for _ in range(_PROBES):
        at = [body.centre or _probe(body, chance) for body in three]
        if kind == "between":
            # Halfway between the centres of mass, which a triangle has below its box's centre.
            down = (_sag(a) + _sag(b)) // 2 - _sag(subject)
            at[0] = (at[1][0] + at[2][0]) // 2, (at[1][1] + at[2][1]) // 2 + down
        else:
            near, far = (1, 2) if kind == "closer_than" else (2, 1)
            at_most = _distance(at[0], at[near]) - _reach(subject, 0) - _reach(three[near], 0)
            at_least = _distance(at[0], at[far]) - _reach(subject, 1) - _reach(three[far], 1)
            if at_least < _FARTHER * at_most + GAP:
                continue
        if _all_fit(three, at, taken):
            for body, point in zip(three, at, strict=True):
                _settle(body, point, taken)
            return
    raise NoLayout("no room")


def _all_fit(bodies: list[Body], points: list[Point], taken: list[Box]) -> bool:
    boxes = list(taken)
    for body, point in zip(bodies, points, strict=True):
        if not all(s.low <= at <= s.high for s, at in zip(body.spans, point, strict=True)):
            return False
        if body.centre is None:
            if not _is_free(body, point, boxes):
                return False
            boxes.append(_box(body, point))
    return True


def _probe(body: Body, chance: SeededRandom) -> Point:
    across, down = body.spans
    return chance.between(across.low, across.high), chance.between(down.low, down.high)


def _is_free(body: Body, point: Point, taken: list[Box]) -> bool:
    (x, y), (w, h) = point, body.half
    left, top, right, bottom = x - w, y - h, x + w, y + h
    for x0, y0, x1, y1 in taken:  # the generator's hottest loop, and any() takes twice as long
        if left < x1 and right > x0 and top < y1 and bottom > y0:
            return False
    return True


def _settle(body: Body, point: Point, taken: list[Box]) -> None:
    body.centre = point
    for span, at in zip(body.spans, point, strict=True):
        span.narrow(at, at)  # which fixes the line for those that share the span
    taken.append(_box(body, point))


def _box(body: Body, point: Point) -> Box:
    (x, y), (w, h) = point, body.half
    return x - w - GAP, y - h - GAP, x + w + GAP, y + h + GAP


def _sag(body: Body) -> int:
    return body.half[1] // 3 if body.figures[0].shape == "triangle" else 0


def _reach(body: Body, bound: int) -> float:
    return _REACH[body.figures[0].shape][bound] * body.figures[0].size


def _distance(a: Point, b: Point) -> float:
    """Not by math.dist, whose last digit differs between Python versions."""
    return math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2)
