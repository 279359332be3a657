"""Masks of patches, their outer contours, and the colour within."""

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.pixels.moments import Box
from realitybench.shapes.pixels.runs import COLUMN_MASK, ROW, ROW_SHIFT, Runs
from realitybench.shapes.sound.detection.canvas import Bytes
from realitybench.shapes.sound.detection.patches import Ints

Floats = NDArray[np.float64]

CONTOUR_POINTS = 120  # about this many are kept
SPOT = 1.55  # a paint with so many times the mean tint covers too little of its object
LOOK_AHEAD = 10  # for a neighbour, which may lie beyond an outline
FRAME = -1  # in place of a neighbour, where the picture ends


@compiled
def runs_of(labels: Ints, tint: Bytes, label: int, level: int, box: Ints) -> Runs:
    """The pixels of a patch with at least this tint."""
    x0, y0, x1, y1 = box[0], box[1], box[2], box[3]
    out, count = np.empty(((y1 - y0 + 1) * (x1 - x0 + 2) // 2 + 1, 2), np.int64), 0
    for y in range(y0, y1 + 1):
        within, owners, tints = False, labels[y], tint[y]
        for x in range(x0, x1 + 2):
            if within != (owners[np.uint64(x)] == label and tints[np.uint64(x)] >= level):
                out[count, int(within)] = y * ROW + x
                count += within
                within = not within
    return out[:count]


@compiled
def spans(runs: Runs) -> Runs:
    """Each row from its first pixel to its last."""
    out, count = np.empty((len(runs), 2), np.int64), 0
    for i in range(len(runs)):
        if count == 0 or runs[i, 0] >> ROW_SHIFT != out[count - 1, 0] >> ROW_SHIFT:
            out[count, 0] = runs[i, 0]
            count += 1
        out[count - 1, 1] = runs[i, 1]
    return out[:count]


@inlined
def _fill(firsts: Ints, stops: Ints) -> tuple[int, float, float]:
    """The area of lines filled from end to end, and its centroid along and across them."""
    area, along, across = 0, 0.0, 0.0
    for line in range(len(firsts)):
        length = stops[line] - firsts[line]
        area += length
        along += length * (firsts[line] + stops[line] - 3) / 2
        across += length * line
    return area, along / area, across / area


@compiled
def trace(runs: Runs) -> tuple[Floats, Box, int, int, float, float]:
    """The contour, the box, the area, and the area and centroid with the holes filled.

    The contour is where rows and columns first and last meet the mask. Each point is x, y and
    the step that leads outwards. That is all of a convex contour, and enough to tell any other.
    """
    y0, y1, x0, x1 = runs[0, 0] >> ROW_SHIFT, runs[-1, 0] >> ROW_SHIFT, COLUMN_MASK, 0
    for i in range(len(runs)):
        x0, x1 = min(x0, runs[i, 0] & COLUMN_MASK), max(x1, (runs[i, 1] & COLUMN_MASK) - 1)
    width, height, area = x1 - x0 + 1, y1 - y0 + 1, 0
    # For each row and then each column, its first pixel and the one after its last, from 1.
    firsts, stops = np.zeros(height + width, np.int32), np.zeros(height + width, np.int32)
    for i in range(len(runs)):
        y, start = (runs[i, 0] >> ROW_SHIFT) - y0, (runs[i, 0] & COLUMN_MASK) - x0
        stop = start + runs[i, 1] - runs[i, 0]
        area += stop - start
        firsts[y], stops[y] = firsts[y] or start + 1, stop + 1
        tops, bottoms = firsts[height + start : height + stop], stops[height + start :]
        for x in range(len(tops)):
            tops[x], bottoms[x] = tops[x] if tops[x] else y + 1, y + 2
    filled, centre_x, centre_y = _fill(firsts[:height], stops[:height])
    by_columns = _fill(firsts[height:], stops[height:])
    if by_columns[0] > filled:  # an outline with a gap leaks in one direction
        filled, centre_y, centre_x = by_columns

    stride = 1 + 2 * (width + height) // CONTOUR_POINTS
    points, count = np.empty((2 * (width + height), 4)), 0
    for line in range(width + height):
        axis, place, length = (0, line, height) if line < height else (1, line - height, width)
        if firsts[line] and (place % stride == 0 or place == length - 1):
            for end, step in ((firsts[line], -1), (stops[line], 1)):
                points[count, axis] = (y0 if axis else x0) + end - 1.5
                points[count, 1 - axis] = (x0 if axis else y0) + place
                points[count, 2 + axis], points[count, 3 - axis] = step, 0
                count += 1
    return points[:count], (x0, y0, x1, y1), area, filled, x0 + centre_x, y0 + centre_y


@compiled
def paint_of(runs: Runs, rgb: Bytes, tint: Bytes) -> tuple[float, float, float, float, float]:
    """The mean red, green, blue and tint, and from 0 to 1 how well the hues agree.

    Colourful pixels count for more, since highlights and shade hide the paint's own colour.
    But one bright spot does not name a dull object.
    """
    weighted, plain = _mean_paint(runs, rgb, tint, 1.0), _mean_paint(runs, rgb, tint, 0.0)
    return plain if weighted[3] > SPOT * plain[3] else weighted


@compiled
def _mean_paint(
    runs: Runs, rgb: Bytes, tint: Bytes, bias: float
) -> tuple[float, float, float, float, float]:
    reds = greens = blues = tints = total = lengths = 0.0
    for i in range(len(runs)):
        y, start = runs[i, 0] >> ROW_SHIFT, runs[i, 0] & COLUMN_MASK
        length = runs[i, 1] - runs[i, 0]
        stride = 1 + length // 12
        for x in range(start + stride // 2, start + length, stride):
            weight = stride * (bias * float(tint[y, x]) + 1) ** 4
            red, green, blue = float(rgb[y, x, 0]), float(rgb[y, x, 1]), float(rgb[y, x, 2])
            reds += weight * red
            greens += weight * green
            blues += weight * blue
            tints, total = tints + weight * tint[y, x], total + weight
            lengths += weight * np.sqrt(
                (red - (green + blue) / 2) ** 2 + 0.75 * (green - blue) ** 2
            )
    length = np.sqrt((reds - (greens + blues) / 2) ** 2 + 0.75 * (greens - blues) ** 2)
    return reds / total, greens / total, blues / total, tints / total, length / max(lengths, 1.0)


@compiled
def look_around(
    points: Floats, inside: Box, label: int, labels: Ints, edges: Ints, rgb: Bytes, tint: Bytes
) -> tuple[Ints, float, float]:
    """The patch beyond each contour point, the share of points with one, and the mean step in
    colour across the contour, over 3 pixels. The search goes on until it has left `inside`."""
    height, width = labels.shape
    beyond, bordered, steps = np.zeros(len(points), np.int32), 0, 0
    for i in range(len(points)):
        dx, dy = int(points[i, 2]), int(points[i, 3])
        x, y = int(points[i, 0] - dx / 2), int(points[i, 1] - dy / 2)  # the last pixel within
        depth = (inside[2] - x if dx > 0 else x - inside[0]) if dx else 0
        depth = (inside[3] - y if dy > 0 else y - inside[1]) if dy else depth
        for ahead in range(1, max(0, depth) + LOOK_AHEAD + 1):
            column, row = x + ahead * dx, y + ahead * dy
            if not (0 < column < width - 1 and 0 < row < height - 1):
                beyond[i] = FRAME if ahead == 1 else 0
                break
            other = labels[row, column]
            if other and other != label and tint[row, column] >= edges[other]:
                beyond[i] = other
                break
        bordered += beyond[i] != 0
        column, row = min(max(x + 2 * dx, 0), width - 1), min(max(y + 2 * dy, 0), height - 1)
        step = 0
        for channel in range(3):
            inner = np.int32(rgb[y - dy, x - dx, channel])
            step = max(step, int(abs(inner - np.int32(rgb[row, column, channel]))))
        steps += step
    return beyond, bordered / len(points), steps / len(points)


@compiled
def gap_between(first: Runs, second: Runs) -> float:
    """The width of the narrowest gap between two masks: 0 if they are side by side."""
    least = np.inf
    for i in range(len(first)):
        y, start = first[i, 0] >> ROW_SHIFT, first[i, 0] & COLUMN_MASK
        stop = first[i, 1] & COLUMN_MASK
        for j in range(len(second)):
            down = max(0, abs((second[j, 0] >> ROW_SHIFT) - y) - 1)
            across = max((second[j, 0] & COLUMN_MASK) - stop, start - (second[j, 1] & COLUMN_MASK))
            least = min(least, down * down + max(0, across) ** 2)
    return float(np.sqrt(least))
