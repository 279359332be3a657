"""Objects of one colour that touch make one patch, with a neck between each two."""

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.outlines import paint
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import Runs, greatest_depth, grow
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Canvas
from realitybench.shapes.sound.detection.contours import runs_of
from realitybench.shapes.sound.detection.patches import Patches

MIN_DEPTH = 4
NECKS = (0.25, 0.5, 0.8)  # of the greatest depth: how far to wear the patch down
MOST_PARTS = 16


def split_at_necks(blob: Blob, canvas: Canvas, patches: Patches) -> list[Blob]:
    """The parts, if the blob falls into parts that all have a shape."""
    x0, y0, x1, y1 = blob.box
    depth = greatest_depth(blob.runs, min(x1 - x0, y1 - y0) // 2 + 1)
    if depth < MIN_DEPTH:
        return []
    tried = 1
    for neck in NECKS:
        cores = pieces(grow(blob.runs, -round(neck * depth)), 4)
        if tried < len(cores) <= MOST_PARTS:
            tried = len(cores)
            parts = _share_out(blob, cores, canvas, patches)
            if all(part.shape for part in parts):
                return parts
    return []


def _share_out(blob: Blob, cores: list[Runs], canvas: Canvas, patches: Patches) -> list[Blob]:
    """Give each pixel to the nearest core."""
    from scipy.ndimage import distance_transform_edt  # slow to import, and few pictures need it

    x0, y0, x1, y1 = blob.box

    def mask(runs: Runs) -> NDArray[np.bool_]:
        return paint(runs, x0, y0, x1 - x0 + 1, y1 - y0 + 1)

    first = len(patches.edges)  # the parts get new labels, so that each sees the others
    seeds = np.sum([mask(core) * label for label, core in enumerate(cores, first)], axis=0)
    rows, columns = distance_transform_edt(seeds == 0, return_distances=False, return_indices=True)
    labels, own = patches.labels.copy(), mask(blob.runs)
    labels[y0 : y1 + 1, x0 : x1 + 1][own] = seeds[rows, columns][own]
    shared = patches._replace(labels=labels, edges=np.pad(patches.edges, (0, len(cores))))
    box = np.array(blob.box, np.int32)
    return [
        Blob(runs_of(labels, canvas.tint, label, 0, box), label, canvas, shared)
        for label in range(first, first + len(cores))
    ]
