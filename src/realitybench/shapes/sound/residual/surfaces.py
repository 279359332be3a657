"""The part of an object that is looked at: without its edge, and without what lies on it."""

from typing import NamedTuple

import numpy as np

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.pixels.runs import Runs, grow
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.residual.marks import stamp

INSET, INSET_SHARE = 3, 0.02  # from the object's edge, where its outline lies
NEIGHBOUR, NEIGHBOUR_SHARE = 7, 0.12  # around an object that lies on it, for outline and shadow
OUTLINE = 6  # the same in a picture without shadows
FLAT = 10  # levels, by which flat paint may vary


class Surface(NamedTuple):
    """Its masks cover the blob's box."""

    blob: Blob
    footprint: Runs
    bare: Bytes
    clear: Bytes  # without the room for the effects of the objects on it
    neighbours: list[Blob]
    on_it: list[Blob]
    is_flat: bool


def surface_of(
    blob: Blob, footprints: dict[Blob, Runs], canvas: Canvas, has_halos: bool
) -> Surface:
    x0, y0, x1, y1 = blob.box
    clear = np.zeros((y1 - y0 + 1, x1 - x0 + 1), np.uint8)
    stamp(clear, grow(footprints[blob], -int(INSET + INSET_SHARE * blob.size)), x0, y0, 1)
    bare = clear.copy()
    neighbours = [other for other in footprints if other is not blob and other.meets(blob)]
    on_it = [other for other in neighbours if other.filled_area < blob.filled_area]
    for other in neighbours:
        if other not in on_it and blob.lies_on(other):
            continue  # it is behind, so what shows of it within is a hole
        runs = footprints[other] if other in on_it else other.runs
        room = round(NEIGHBOUR + NEIGHBOUR_SHARE * other.size) if has_halos else OUTLINE
        stamp(clear, grow(runs, room if other in on_it else INSET), x0, y0, 0)
        stamp(bare, grow(runs, INSET), x0, y0, 0)
    flat = is_flat(canvas.rgb, bare, x0, y0)
    return Surface(blob, footprints[blob], bare, clear, neighbours, on_it, flat)


@compiled
def is_flat(rgb: Bytes, surface: Bytes, x0: int, y0: int) -> bool:
    red = green = blue = np.int64(-1)
    for y in range(surface.shape[0]):
        row = rgb[y0 + y, x0:]
        for x in range(y % 2, surface.shape[1], 2):
            if surface[y, x]:
                if red < 0:
                    red, green, blue = np.int64(row[x, 0]), np.int64(row[x, 1]), np.int64(row[x, 2])
                most = max(abs(row[x, 0] - red), max(abs(row[x, 1] - green), abs(row[x, 2] - blue)))
                if most > FLAT:
                    return False
    return True
