"""Models that need no key, and show what a score is worth."""

import math
import random

from realitybench.core.io.images import encode_png
from realitybench.core.types import Outcome, Request, Response
from realitybench.shapes.drawing import Figure, draw
from realitybench.shapes.generator.layout import SIDE, NoLayout, lay_out
from realitybench.shapes.task.parsing import parse_task

MARGIN = 16
RELATIVE_COUNT = 3  # objects drawn for a group that states no count


def oracle(request: Request) -> Response:
    """A picture that meets the task. Every generated task has one, and most others do."""
    task = parse_task(request.item.truth)
    try:
        return _answer(lay_out(task), task.background)
    except NoLayout as error:
        return Response(Outcome.REFUSED, detail=f"no oracle could be drawn: {error}", cost=0.0)


def blank(request: Request) -> Response:
    """Only the background."""
    return _answer([], parse_task(request.item.truth).background)


def scatter(request: Request) -> Response:
    """The right objects in random places: what a model scores that ignores every relation."""
    task = parse_task(request.item.truth)
    rng = random.Random(f"{request.item.id}/{request.repeat}")
    objects = [
        group
        for group in task.groups.values()
        for _ in range(group.count if group.exact else min(group.limit, RELATIVE_COUNT))
    ]
    columns = max(4, math.ceil(math.sqrt(len(objects))))
    cell = (SIDE - 2 * MARGIN) / columns
    figures = []
    for group, place in zip(objects, rng.sample(range(columns**2), len(objects)), strict=True):
        y, x = (MARGIN + (index + 0.5) * cell for index in divmod(place, columns))
        figures.append(Figure(group.colour, group.shape, x, y, cell * rng.uniform(0.55, 0.8)))
    return _answer(figures, task.background)


def _answer(figures: list[Figure], background: str | None) -> Response:
    image = draw(figures, background or "white", SIDE)
    return Response(Outcome.ANSWERED, image=encode_png(image), cost=0.0)
