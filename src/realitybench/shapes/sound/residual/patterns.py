"""Stripes, checks and dots repeat, which a highlight, a blotch or grain does not."""

import numpy as np

from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.detection.contours import Floats
from realitybench.shapes.sound.detection.least_squares import Flags

MIN_SHARED, MIN_SHARED_SHARE = 60, 0.3  # of the surface, that a shifted copy must still cover
BUSY, BUSY_PX = 6, 3  # the least mean difference between pixels so far apart
MIN_SWING = 24  # the root mean square difference at half a period
DEEP_SHADE = 0.5  # the same for a pattern of shade alone, as a share of the mean brightness
GRAINY, WINDOW = 5, 160  # with so much grain, a square in the background's middle is looked at
REPEAT = 0.45  # at a whole period, the difference is under this share of that


def is_patterned(rgb: Bytes, surface: Bytes) -> bool:
    """Whether an object has a pattern of a second paint, or of shade too deep for a texture."""
    on = surface > 0
    if on[::2, ::2].sum() < MIN_SHARED / 2:
        return False
    # Shade only scales a colour, so ribs and a weave vanish at one brightness.
    brightness = np.maximum(np.maximum(rgb[..., 0], rgb[..., 1]), rgb[..., 2]) + 1.0
    paints = rgb * (brightness[on].mean() / brightness)[..., None]
    plane = paints[..., int(paints[::2, ::2][on[::2, ::2]].var(axis=0).argmax())]
    deep = max(MIN_SWING, DEEP_SHADE * brightness[on].mean())
    return _repeats(plane, on, MIN_SWING) or _repeats(brightness, on, deep)


def is_ground_patterned(canvas: Canvas, covered: Bytes) -> bool:
    """A pattern all over the background is measured as grain, which would then hide it."""
    if canvas.background.grain < GRAINY:
        return False
    y, x = (max(0, (side - WINDOW) // 2) for side in covered.shape)
    window = np.s_[y : y + WINDOW, x : x + WINDOW]
    rgb, on = canvas.rgb[window], covered[window] == 0
    if on.sum() < 2 * MIN_SHARED:
        return False
    return _repeats(rgb[..., int(rgb[on].var(axis=0).argmax())].astype(np.float64), on, MIN_SWING)


def _repeats(plane: Floats, on: Flags, least: float) -> bool:
    """Whether some shift changes the plane by at least so much, and twice that restores it."""
    if np.ptp(plane[on]) < least:
        return False
    changes = (
        np.abs(values[BUSY_PX:] - values[:-BUSY_PX])[mask[BUSY_PX:] & mask[:-BUSY_PX]].sum()
        for values, mask in ((plane, on), (plane.T, on.T))
    )
    if max(changes) < BUSY * on.sum():
        return False

    size = 2 * on.shape[0], 2 * on.shape[1]
    ones, levels, squares = np.fft.rfft2([on, on * plane, on * plane**2], size)
    # For each shift, sums over the pixels that the surface shares with its shifted copy.
    shared, products, sums, powers = np.fft.irfft2(
        [abs(ones) ** 2, abs(levels) ** 2, levels * ones.conj(), squares * ones.conj()], size
    )

    def compare(times: int) -> tuple[Floats, Floats]:
        """The mean square difference between the two, and the lesser of their variances."""
        down, across = (times * np.arange(-(n // 4), n // 4 + 1) for n in size)
        there, back = np.ix_(down, across), np.ix_(-down, -across)
        count = shared[there]
        count[count < max(MIN_SHARED, MIN_SHARED_SHARE * on.sum())] = np.nan
        first, second = (powers[at] / count - (sums[at] / count) ** 2 for at in (there, back))
        difference = (powers[there] + powers[back] - 2 * products[there]) / count
        return difference, np.minimum(first, second)

    (swing, _), (rest, variance) = compare(1), compare(2)
    # A lone highlight is not restored, but only shifted out of the shared part.
    repeats = (rest < REPEAT**2 * np.minimum(swing, 2 * variance)) & (swing < 6 * variance)
    return bool((repeats & (swing > least**2)).any())
