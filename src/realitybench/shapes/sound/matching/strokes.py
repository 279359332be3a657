"""A band of another colour around an object is its outline, unless the task asks for it."""

import math

from realitybench.shapes.sound.detection.blob import SURROUNDING, Blob
from realitybench.shapes.sound.matching.objects import SceneObject
from realitybench.shapes.task.model import Task
from realitybench.shapes.task.vocabulary import CONTAINMENTS

FILLED_SHARE, WIDEST_PX = 0.62, 5  # either makes the band thin


def without_outlines(bodies: list[SceneObject], task: Task) -> list[SceneObject]:
    """Hands each outline to its object, and gives the bodies that are left."""
    nestings = [r.inner_and_outer for r in task.relations if r.type in CONTAINMENTS]
    asked = {tuple(task.groups[name].colour for name in pair) for pair in nestings}
    by_label: dict[int, list[SceneObject]] = {}
    for body in bodies:
        by_label.setdefault(body.blob.label, []).append(body)
    outlines = set()
    for body in bodies:
        for band in (band for label in body.blob.neighbours for band in by_label.get(label, ())):
            if (body.colour, band.colour) not in asked and _hugs(band.blob, body.blob):
                body.outline = band.blob
                outlines.add(band)
    return [body for body in bodies if body not in outlines]


def _hugs(band: Blob, blob: Blob) -> bool:
    width = (math.sqrt(band.filled_area) - math.sqrt(blob.filled_area)) / 2
    thin = blob.filled_area > FILLED_SHARE * band.filled_area or width < WIDEST_PX
    around = blob.neighbours[band.label] > SURROUNDING * len(blob.contour)
    return around and thin and width > 0 and band.shape == blob.shape and band.meets(blob)
