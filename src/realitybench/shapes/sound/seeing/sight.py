"""All that was seen in a picture."""

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.sound.seeing.blemishes import find_blemishes
from realitybench.shapes.sound.seeing.canvas import Canvas
from realitybench.shapes.sound.seeing.marks import find_marks
from realitybench.shapes.sound.seeing.patches import find_patches
from realitybench.shapes.sound.seeing.things import find_things

DUST_AREA, MOST_DUST = 22, 8  # a few specks are dust, and many are a pattern


class Sight:
    def __init__(self, rgb: NDArray[np.uint8]) -> None:
        self.canvas = canvas = Canvas(rgb)
        things, self.unexamined = find_things(canvas, find_patches(canvas))
        self.marks = find_marks(canvas, things)
        self.marks += [mark for thing in things for mark in find_blemishes(thing, things, canvas)]
        larger = [thing for thing in things if thing.filled_area > DUST_AREA]
        self.things = things if len(things) - len(larger) > MOST_DUST else larger
