"""A piece's outline: its pixels with a side neighbour outside it."""

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.pixels.runs import COLUMN_MASK, ROW_SHIFT, Runs

Points = NDArray[np.int64]  # rows of x, y


@compiled
def paint(runs: Runs, x0: int, y0: int, width: int, height: int) -> NDArray[np.bool_]:
    """The mask as an array of the given size whose first pixel is (x0, y0)."""
    out = np.zeros((height, width), np.bool_)
    for i in range(len(runs)):
        left, y = (runs[i, 0] & COLUMN_MASK) - x0, (runs[i, 0] >> ROW_SHIFT) - y0
        out[y, left : left + runs[i, 1] - runs[i, 0]] = True
    return out


def outline_of(padded: NDArray[np.bool_], x0: int, y0: int) -> Points:
    """The outline, in raster order, of a painted piece with an empty margin around it."""
    pixels, width = padded.ravel(), padded.shape[1]
    inner = slice(width, -width)
    enclosed = pixels[: -2 * width] & pixels[2 * width :]
    enclosed &= pixels[width - 1 : -width - 1] & pixels[width + 1 : 1 - width]
    y, x = np.divmod(np.flatnonzero(pixels[inner] & ~enclosed) + width, width)
    return np.column_stack([x + x0, y + y0])


@compiled
def flood_ranks(padded: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Each pixel's turn in a last-in-first-out flood from the piece's first pixel."""
    height, width = padded.shape
    waiting = padded.ravel().copy()
    ranks, stack = np.zeros(len(waiting), np.int32), np.empty(len(waiting), np.int64)
    stack[0] = 0
    while not waiting[stack[0]]:
        stack[0] += 1
    waiting[stack[0]] = False
    size, rank = 1, 0
    while size:
        size -= 1
        pixel = stack[size]
        ranks[pixel] = rank
        rank += 1
        for row in range(pixel - width, pixel + width + 1, width):
            for neighbour in range(row - 1, row + 2):
                if waiting[neighbour]:
                    waiting[neighbour] = False
                    stack[size] = neighbour
                    size += 1
    return ranks.reshape(height, width)
