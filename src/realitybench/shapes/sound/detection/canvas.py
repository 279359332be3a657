"""The working picture, and how far each of its pixels is from being background."""

import math

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.sound.detection.background import CELL, fit_background

Bytes = NDArray[np.uint8]

WORKING_SIDE = 480  # larger pictures are shrunk by a whole factor, to no less than this
MIN_TINT, TINT_OVER_GRAIN = 20, 2


class Canvas:
    """`tint` is colour that no mix of the background, shadow and white light can make.

    `contrast` is the plain difference from the background, which grey blobs have too.
    """

    def __init__(self, rgb: Bytes) -> None:
        self.full_height: int = rgb.shape[0]
        self.full_width: int = rgb.shape[1]
        side = math.isqrt(self.full_height * self.full_width)
        self.scale = max(1, min(side // WORKING_SIDE, self.full_height, self.full_width))
        self.height, self.width = self.full_height // self.scale, self.full_width // self.scale
        rows = np.ascontiguousarray(rgb).reshape(self.full_height, -1)
        rows.flags.writeable = False  # or Numba would compile for both kinds of array
        if self.scale > 1:
            rows = _shrink(rows, self.scale)
            rows.flags.writeable = False
        rows = _smooth(rows)
        self.rgb = rows.reshape(self.height, self.width, 3)
        self.background = fit_background(self.rgb)
        self.tint, self.contrast = _departures(
            rows, self.background.surface, self.background.horizon, CELL
        )
        self.min_tint = round(MIN_TINT + TINT_OVER_GRAIN * self.background.grain)

    def contrast_of(self, rgb: tuple[float, float, float]) -> float:
        red, green, blue = self.background.colour
        return max(abs(rgb[0] - red), abs(rgb[1] - green), abs(rgb[2] - blue))


@compiled
def _shrink(rows: Bytes, scale: int) -> Bytes:
    height, width = len(rows) // scale, rows.shape[1] // 3 // scale
    out, sums = np.empty((height, 3 * width), np.uint8), np.empty(rows.shape[1], np.uint32)
    share = f32(1 / scale**2)
    for y in range(height):
        for i in range(len(sums)):
            sums[i] = 0
        for step in range(scale):
            row = rows[y * scale + step]
            for i in range(len(sums)):
                sums[i] += row[i]
        for x in range(width):
            red = green = blue = 0
            for step in range(scale):
                at = np.uint64(3 * (x * scale + step))
                red += sums[at]
                green += sums[at + np.uint64(1)]
                blue += sums[at + np.uint64(2)]
            out[y, 3 * x] = np.uint8(f32(red) * share + f32(0.5))
            out[y, 3 * x + 1] = np.uint8(f32(green) * share + f32(0.5))
            out[y, 3 * x + 2] = np.uint8(f32(blue) * share + f32(0.5))
    return out


@compiled
def _smooth(rows: Bytes) -> Bytes:
    """A 3×3 binomial blur: it calms noise, and gives every edge a slope to measure."""
    height, length = rows.shape
    out, sums = np.empty((height, length), np.uint8), np.empty(length + 6, np.uint16)
    for y in range(height):
        above, row, below, line = rows[max(y - 1, 0)], rows[y], rows[min(y + 1, height - 1)], out[y]
        for i in range(length):
            sums[i + 3] = above[i] + 2 * row[i] + below[i]
        for i in range(3):
            sums[i], sums[length + 3 + i] = sums[i + 3], sums[length + i]
        for i in range(length):
            line[i] = np.uint16(sums[i] + 2 * sums[i + 3] + sums[i + 6] + 8) >> 4
    return out


@compiled
def _departures(
    rows: Bytes, surface: NDArray[np.float32], horizon: NDArray[np.float32], cell: int
) -> tuple[Bytes, Bytes]:
    """The tint and the contrast. Both are 0 on the outermost pixels, so all others have sides."""
    height, width = len(rows), rows.shape[1] // 3
    tint, contrast = np.zeros((height, width), np.uint8), np.zeros((height, width), np.uint8)
    back = np.empty((6, width), f32)
    reds, greens, blues, us, vs, inverses = back[0], back[1], back[2], back[3], back[4], back[5]
    half, sine = f32(0.5), f32(0.866)
    for y in range(1, height - 1):
        if y == 1 or y % cell == 0 or horizon[y, 1] != horizon[y - 1, 1]:
            for column in range(surface.shape[1]):
                flat, shift = surface[y // cell, column], horizon[y]
                colour = flat[0] + shift[0], flat[1] + shift[1], flat[2] + shift[2]
                u, v = colour[0] - half * (colour[1] + colour[2]), sine * (colour[1] - colour[2])
                inverse = f32(1) / (u * u + v * v + f32(1))
                for x in range(column * cell, min(width, (column + 1) * cell)):
                    reds[x], greens[x], blues[x] = colour[0], colour[1], colour[2]
                    us[x], vs[x], inverses[x] = u, v, inverse
        row, tints, contrasts = rows[y], tint[y], contrast[y]
        for x in range(width):
            red, green, blue = f32(row[3 * x]), f32(row[3 * x + 1]), f32(row[3 * x + 2])
            # In the plane of hue and chroma, the distance to the line from grey to the background.
            u, v = red - half * (green + blue), sine * (green - blue)
            along = min(max((u * us[x] + v * vs[x]) * inverses[x], f32(0)), f32(1))
            u, v = u - along * us[x], v - along * vs[x]
            tints[x] = np.int32(min(np.sqrt(u * u + v * v), f32(255)))
            most = max(abs(red - reds[x]), abs(green - greens[x]))
            contrasts[x] = np.int32(max(most, abs(blue - blues[x])))
        tints[0] = tints[width - 1] = contrasts[0] = contrasts[width - 1] = 0
    return tint, contrast
