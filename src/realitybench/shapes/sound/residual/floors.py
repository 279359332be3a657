"""A shadow on the floor: one flat, darker ellipse at an object's foot, or a little below it."""

import numpy as np

from realitybench.shapes.pixels.outlines import paint
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes
from realitybench.shapes.sound.detection.least_squares import Flags
from realitybench.shapes.sound.residual.marks import StrayMark, runs_from

BESIDE, ABOVE, BELOW = 0.7, 0.3, 0.6  # how far it reaches from the foot, in sizes
DARKEST = 0.7  # of the floor's brightness
MIN_AREA, ALIKE, FLAT = 20, 0.82, 2.2


def is_floor_shadow(
    mark: StrayMark, blob: Blob, rgb: Bytes, floor: tuple[float, ...], covered: Bytes
) -> bool:
    """Whether the mark is part of the blob's shadow on a floor of that colour."""
    left, _, right, foot = blob.box
    size, (x0, y0, x1, y1) = blob.size, mark.box
    wide, high, low = BESIDE * size + 3, ABOVE * size + 3, BELOW * size + 6
    a, b, c, d = (
        max(0, round(side)) for side in (left - wide, foot - high, right + wide, foot + low)
    )
    if x0 < a or y0 < b or x1 >= c or y1 >= d:
        return False
    light, seen = max(floor), covered[b:d, a:c] == 0
    shade = (light - rgb[b:d, a:c, floor.index(light)].astype(np.float32)) * seen
    own = paint(mark.runs, a, b, *seen.shape[::-1])
    peak = shade[:, max(0, x0 - a - 4) : x1 - a + 5].max()
    if np.median(shade[own]) <= 0 or peak > DARKEST * light:
        return False
    dark = np.zeros_like(seen)
    for runs in pieces(runs_from((shade > peak / 2).view(np.uint8), 1), MIN_AREA // 2):
        part = paint(runs, 0, 0, *seen.shape[::-1])
        if part[:, left - a : right - a + 1].any():  # others' shadows lie further off
            dark |= part
    columns, middle = np.flatnonzero(dark.any(axis=0)), (left + right) // 2 - a
    if dark.sum() < MIN_AREA:
        return False
    centre = (columns[0] + columns[-1]) / 2
    if left < a + centre < right + 0.3 * size and _is_ellipse(dark, seen, centre, own):
        return True
    # One end may run into a neighbour's shadow.
    half = (np.arange(dark.shape[1]) > middle) == ((x0 + x1) / 2 - a > middle)
    return (dark & half).sum() >= MIN_AREA and _is_ellipse(dark & half, seen & half, middle, own)


def _is_ellipse(dark: Flags, seen: Flags, middle: float, mark: Flags) -> bool:
    """Whether what is seen fits a flat ellipse, and the mark lies in that or on its soft edge."""
    rows, columns = np.nonzero(dark)
    # The smallest ellipse that could be: as wide as the dark, and widest where the dark is.
    half_width = np.abs(columns - middle).max() + 0.5
    level = rows[np.abs(columns - middle) > 0.85 * half_width - 1].mean()
    half_height = max(rows.max() - level, level - rows.min()) + 0.5
    ys, xs = np.ogrid[: dark.shape[0], : dark.shape[1]]

    def within(margin: int) -> Flags:
        across, down = (xs - middle) / (half_width + margin), (ys - level) / (half_height + margin)
        return np.asarray(across**2 + down**2 <= 1)

    ellipse = within(0) & seen
    alike = (ellipse & dark).sum() / (ellipse | dark).sum()
    return bool(alike > ALIKE and half_width > FLAT * half_height and within(8)[mark].mean() > 0.9)
