"""The objects as exact figures of flat paint, from the back to the front."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes
from realitybench.shapes.sound.detection.least_squares import Flags

Singles = NDArray[np.float32]
Indices = NDArray[np.int64]

GROUND = -1  # in place of an object's index
FAR = 1e4  # where the sides lie that a figure does not have
HOLLOW, NEARLY_SOLID = 0.6, 0.97  # of its area, that is paint or another object
SAMPLES, FEWEST_SAMPLES, INSET = 9, 8, 2.5  # of its paint: along a side, in all, and from an edge
VARIED = 14  # in green, without the tenth at either end. Flat paint varies less.
WITHIN = 2  # how many pixels an object may reach past the one that holds it


class Layers(NamedTuple):
    """Each array has a row for each object."""

    figures: Singles  # the centre and radius, then the normal and offset of each of four sides
    boxes: Indices
    sizes: Singles
    paints: Singles
    holders: Indices  # the object that it lies on
    are_hollow: Flags
    are_flat: Flags  # or else we cannot paint its surface


def layers_of(blobs: list[Blob], rgb: Bytes) -> Layers:
    """The blobs all have a shape, and the larger come first."""
    figures, boxes = zip(*map(_figure, blobs), strict=True)
    arrays = np.array(figures, f32), np.array(boxes)
    sizes = np.array([blob.size for blob in blobs], f32)
    paints = np.array([blob.rgb for blob in blobs], f32)
    holders = _holders(arrays[0], sizes)
    varied = np.count_nonzero(_take_usual_paints(paints, rgb, *arrays, sizes) > VARIED)
    held = np.bincount(holders + 1, sizes**2, len(blobs) + 1)[1:]
    painted = (np.array([blob.area for blob in blobs]) + held) / sizes**2
    are_hollow = painted < HOLLOW
    if 2 * np.count_nonzero(are_hollow) > len(blobs):  # a small one's stroke fills most of it
        are_hollow = painted < NEARLY_SOLID
    is_shaded = varied > max(1, len(blobs) / 3) and not are_hollow.any()
    return Layers(*arrays, sizes, paints, holders, are_hollow, ~(are_hollow | is_shaded))


def _figure(blob: Blob) -> tuple[list[float], list[int]]:
    assert blob.form
    (x, y), corners, radius = blob.form.centre, blob.form.corners, blob.form.radius
    xs, ys = zip(*corners or [(x - radius, y - radius), (x + radius, y + radius)], strict=True)
    box = [int(min(xs)), int(min(ys)), int(max(xs)) + 1, int(max(ys)) + 1]
    return [x, y, radius, *blob.form.sides(FAR)], box


@inlined
def beyond_side(figure: Singles, side: int, x: f32, y: f32) -> f32:
    return f32(figure[3 * side + 3] * x + figure[3 * side + 4] * y - figure[3 * side + 5])


@inlined
def beyond(figure: Singles, x: f32, y: f32) -> f32:
    """How far outside the figure a point is. Inside, this is negative."""
    if figure[2]:
        dx, dy = x - figure[0], y - figure[1]
        return f32(np.sqrt(dx * dx + dy * dy) - figure[2])
    first = max(beyond_side(figure, 0, x, y), beyond_side(figure, 1, x, y))
    return max(first, max(beyond_side(figure, 2, x, y), beyond_side(figure, 3, x, y)))


@inlined
def reach_of(figure: Singles, dx: f32, dy: f32, gap: float) -> float:
    """How far a ray from the centre goes to get this far outside the figure."""
    reach = figure[2] + gap if figure[2] else np.inf
    for side in range(0 if figure[2] else 4):
        slope = figure[3 * side + 3] * dx + figure[3 * side + 4] * dy
        if slope > 0:
            reach = min(reach, (gap - beyond_side(figure, side, figure[0], figure[1])) / slope)
    return float(reach)


@compiled
def _holders(figures: Singles, sizes: Singles) -> Indices:
    holders = np.full(len(figures), GROUND)
    for i in range(len(figures)):
        for behind in range(i):
            if beyond(figures[behind], figures[i, 0], figures[i, 1]) < WITHIN - 0.4 * sizes[i]:
                holders[i] = behind
    return holders


@compiled
def _take_usual_paints(
    paints: Singles, rgb: Bytes, figures: Singles, boxes: Indices, sizes: Singles
) -> Indices:
    """The median, since a mean would lie between paint and mark. Gives how much each varies."""
    (height, width, _), spreads = rgb.shape, np.zeros(len(figures), np.int64)
    for i in range(len(figures)):
        counts, total = np.zeros((3, 256), np.int32), 0
        stride = max(1, int(sizes[i] / SAMPLES))
        for y in range(max(0, boxes[i, 1]), min(height, boxes[i, 3]), stride):
            for x in range(max(0, boxes[i, 0]), min(width, boxes[i, 2]), stride):
                is_seen = beyond(figures[i], f32(x), f32(y)) < -INSET
                for j in range(i + 1, len(figures) if is_seen else 0):
                    is_seen &= beyond(figures[j], f32(x), f32(y)) > INSET + 0.15 * sizes[j]
                total += int(is_seen)
                for c in range(3):
                    counts[c, rgb[y, x, c]] += is_seen
        for c in range(3 if total >= FEWEST_SAMPLES else 0):
            below = 0
            for level in range(256):
                spreads[i] += c == 1 and 0.1 * total <= below < 0.9 * total
                paints[i, c] = level if 2 * below < total else paints[i, c]
                below += counts[c, level]
    return spreads
