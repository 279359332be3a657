"""A picture as a background, objects, and the marks that are left over."""

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.sound.detection.canvas import Canvas
from realitybench.shapes.sound.detection.extraction import find_blobs
from realitybench.shapes.sound.detection.patches import find_patches
from realitybench.shapes.sound.residual.interiors import marks_within
from realitybench.shapes.sound.residual.marks import DUST_AREA, footprint
from realitybench.shapes.sound.residual.peers import marks_unlike_peers
from realitybench.shapes.sound.residual.repainting.leftovers import marks_beyond_style
from realitybench.shapes.sound.residual.surfaces import surface_of
from realitybench.shapes.sound.residual.surroundings import look_around

MOST_DUST = 8  # a few specks are dust, and many are a pattern
MOST_EXPLAINED = 200  # objects whose surface and effects are looked at; no task has nearly as many


class Explanation:
    def __init__(self, rgb: NDArray[np.uint8]) -> None:
        self.canvas = canvas = Canvas(rgb)
        blobs, self.unexamined = find_blobs(canvas, find_patches(canvas))
        larger = [blob for blob in blobs if blob.filled_area > DUST_AREA]
        self.blobs = blobs if len(blobs) - len(larger) > MOST_DUST else larger
        footprints = {blob: footprint(blob) for blob in blobs}
        shaped = [blob for blob in larger if blob.shape]
        self.unexamined += len(shaped[MOST_EXPLAINED:])
        dust = [footprints.pop(blob) for blob in blobs if blob.filled_area <= DUST_AREA]
        self.marks, has_halos = look_around(canvas, footprints, dust, larger[:MOST_EXPLAINED])
        surfaces = [surface_of(b, footprints, canvas, has_halos) for b in shaped[:MOST_EXPLAINED]]
        within = [mark for surface in surfaces for mark in marks_within(surface, canvas)]
        self.marks += within or marks_unlike_peers(surfaces, canvas)
        if not self.marks and not self.unexamined and len(shaped) == len(larger):
            self.marks = marks_beyond_style(canvas, shaped, has_halos)
