"""Share the differences out among the objects: what is on each, and what is beside it."""

import numpy as np
from numpy import float32 as f32

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.pixels.runs import COLUMN_MASK, ROW_SHIFT, Runs
from realitybench.shapes.sound.detection.canvas import Bytes
from realitybench.shapes.sound.residual.repainting.difference import FAINT
from realitybench.shapes.sound.residual.repainting.layers import GROUND, Indices, Singles, beyond

ON, BESIDE, SHADE = range(3)  # two inks, and the area on it that is faint and smooth
FAINT_SHADE, SMOOTH = 20, 4  # the most difference of such an area, and its steepest step
NEAR, NEAR_PX = 0.5, 6  # so near an object, ink on its holder is also beside it
STRETCH = 8  # pixels of a row that go to one object


@compiled
def inks_of(difference: Bytes, runs: Runs, figures: Singles, sizes: Singles) -> Indices:
    """A pixel's ink is its difference beyond a faint one."""
    inks = np.zeros((len(figures), 3), np.int64)
    for k in range(len(runs)):
        y, start = runs[k, 0] >> ROW_SHIFT, runs[k, 0] & COLUMN_MASK
        stop = start + runs[k, 1] - runs[k, 0]
        above, row, below = difference[y - 1], difference[y], difference[y + 1]
        for x0 in range(start, stop, STRETCH):
            ink, shade, x1 = 0, 0, min(stop, x0 + STRETCH)
            for x in range(x0, x1):
                across = abs(np.int64(row[x - 1]) - np.int64(row[x + 1]))
                step = max(across, abs(np.int64(above[x]) - np.int64(below[x])))
                ink += row[x] - FAINT
                shade += int(row[x] < FAINT_SHADE and step < SMOOTH)
            under, nearest, least = GROUND, GROUND, np.inf
            for i in range(len(figures)):
                gap = beyond(figures[i], f32((x0 + x1 - 1) / 2), f32(y))
                if gap < 0:
                    under, nearest, least = i, GROUND, NEAR
                elif gap - NEAR_PX < least * sizes[i]:
                    nearest, least = i, (gap - NEAR_PX) / sizes[i]
            if under != GROUND:
                inks[under, ON] += ink
                inks[under, SHADE] += shade
            if nearest != GROUND:
                inks[nearest, BESIDE] += ink
    return inks


@compiled
def survey(difference: Bytes, runs: Runs, figure: Singles) -> tuple[float, float, float]:
    """Its steepest step over 2 px, over its peak, and its least and most gap to a figure."""
    peak, steepest, least, most = 1, 0, np.inf, -np.inf
    for k in range(len(runs)):
        y, start = runs[k, 0] >> ROW_SHIFT, runs[k, 0] & COLUMN_MASK
        above, row, below = difference[y - 1], difference[y], difference[y + 1]
        for x in range(start, start + runs[k, 1] - runs[k, 0]):
            gap = float(beyond(figure, f32(x), f32(y)))
            least, most, peak = min(least, gap), max(most, gap), max(peak, int(np.int64(row[x])))
            for a, b in ((row[x - 1], row[x + 1]), (above[x], below[x])):
                if a and b:
                    steepest = max(steepest, int(abs(np.int64(a) - np.int64(b))))
    return steepest / peak, least, most
