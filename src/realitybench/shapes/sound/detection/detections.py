"""All that was seen in a picture."""

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.sound.detection.blemishes import find_blemishes
from realitybench.shapes.sound.detection.canvas import Canvas
from realitybench.shapes.sound.detection.extraction import find_blobs
from realitybench.shapes.sound.detection.marks import find_marks
from realitybench.shapes.sound.detection.patches import find_patches

DUST_AREA, MOST_DUST = 22, 8  # a few specks are dust, and many are a pattern


class Detections:
    def __init__(self, rgb: NDArray[np.uint8]) -> None:
        self.canvas = canvas = Canvas(rgb)
        blobs, self.unexamined = find_blobs(canvas, find_patches(canvas))
        self.marks = find_marks(canvas, blobs)
        self.marks += [mark for blob in blobs for mark in find_blemishes(blob, blobs, canvas)]
        larger = [blob for blob in blobs if blob.filled_area > DUST_AREA]
        self.blobs = blobs if len(blobs) - len(larger) > MOST_DUST else larger
