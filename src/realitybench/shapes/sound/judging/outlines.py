"""A band of another colour around an object is its outline, unless the task asks for it."""

import math

from realitybench.shapes.sound.judging.bodies import Body
from realitybench.shapes.sound.seeing.thing import SURROUNDING, Thing
from realitybench.shapes.task.model import Task
from realitybench.shapes.task.vocabulary import CONTAINMENTS

FILLED_SHARE, WIDEST_PX = 0.62, 5  # either makes the band thin


def without_outlines(bodies: list[Body], task: Task) -> list[Body]:
    """Hands each outline to its object, and gives the bodies that are left."""
    nestings = [r.inner_and_outer for r in task.relations if r.type in CONTAINMENTS]
    asked = {tuple(task.groups[name].colour for name in pair) for pair in nestings}
    by_label: dict[int, list[Body]] = {}
    for body in bodies:
        by_label.setdefault(body.thing.label, []).append(body)
    outlines = set()
    for body in bodies:
        for band in (band for label in body.thing.neighbours for band in by_label.get(label, ())):
            if (body.colour, band.colour) not in asked and _hugs(band.thing, body.thing):
                body.outline = band.thing
                outlines.add(band)
    return [body for body in bodies if body not in outlines]


def _hugs(band: Thing, thing: Thing) -> bool:
    width = (math.sqrt(band.filled_area) - math.sqrt(thing.filled_area)) / 2
    thin = thing.filled_area > FILLED_SHARE * band.filled_area or width < WIDEST_PX
    around = thing.neighbours[band.label] > SURROUNDING * len(thing.contour)
    return around and thin and width > 0 and band.shape == thing.shape and band.meets(thing)
