"""Light falls on all objects. What only one of many has beside it is no shadow or glow.

`halos` has a row for each object, with the contrast just outside it in each direction.
"""

import numpy as np

from realitybench.shapes.pixels.runs import grow
from realitybench.shapes.sound.detection.blob import SURROUNDING, Blob
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.detection.contours import Floats
from realitybench.shapes.sound.residual.marks import (
    StrayMark,
    clusters,
    mark_of,
    peak_and_sum,
    runs_from,
    stamp,
)

MANY = 3  # objects, for each one that has something
SMUDGE_INK, SMUDGE_SIDE, SMUDGE_GAP, MOST_SMUDGES = 1800, 7, 4, 30
PLATE, OVER_PEERS, PEER_SHARE = 30, 3, 0.95  # a contrast, its ratio, and a peer's least size
PLATE_PX = 8


def lone_smudges(left: Bytes, halos: Floats, least: int) -> list[StrayMark]:
    """Soft patches, in a picture whose objects have no halo."""
    if len(halos) < MANY or halos.max() >= least:
        return []
    parts = clusters(runs_from(left, least), SMUDGE_GAP)
    if len(parts) > MOST_SMUDGES:
        return []
    inky = [mark_of(runs) for runs in parts if peak_and_sum(left, runs)[1] >= SMUDGE_INK]
    if MANY * len(inky) > len(halos):
        return []
    return [m for m in inky if min(m.box[2] - m.box[0], m.box[3] - m.box[1]) >= SMUDGE_SIDE]


def lone_plates(
    canvas: Canvas, covered: Bytes, blobs: list[Blob], halos: Floats
) -> list[StrayMark]:
    """Broad bands that go around an object, and that its peers lack."""
    around, marks = np.sort(halos)[:, halos.shape[1] // 3], []
    for index in np.flatnonzero(around >= PLATE):
        peers = [
            theirs
            for other, theirs in zip(blobs, around, strict=True)
            if other is not blobs[index] and other.size > PEER_SHARE * blobs[index].size
            if other.bordered < SURROUNDING  # or its halo falls on the object behind it
        ]
        if peers and OVER_PEERS * np.median(peers) < around[index]:
            band = np.zeros_like(covered)
            stamp(band, grow(blobs[index].runs, PLATE_PX), 0, 0, 1)
            runs = runs_from(band * (1 - covered) * canvas.contrast, PLATE)
            marks += [mark_of(runs)] if len(runs) else []
    return marks
