"""Stripes, checks and dots repeat, which a highlight, a blotch or grain does not."""

import numpy as np

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.detection.contours import Floats
from realitybench.shapes.sound.detection.least_squares import Flags
from realitybench.shapes.sound.residual.marks import runs_from

MIN_SHARED, MIN_SHARED_SHARE = 60, 0.3  # of the surface, that a shifted copy must still cover
BUSY, BUSY_PX = 0.25, 3  # of the swing: the least mean difference between pixels so far apart
MIN_SWING = 24  # the root mean square difference at half a period
DEEP_SHADE = 0.5  # the same for a pattern of shade alone, as a share of the mean brightness
GRAINY, WINDOW = 5, 160  # with so much grain, the emptiest square of this side is looked at
GROUND_SWING = 13  # the background is large, so a fainter pattern shows on it
FRAME_GRAIN, FRAME_STEP, SEAM, FRAME_DEPTH = 2, 14, 3, 32  # two levels, and two distances
CELL, WAVE, WAVE_TURNS = 16, 13, 1.5  # a broad one swings so far, so often in a mean line
SECOND_PAINT, MIN_COVER = 36, 0.12  # its least difference from the first, and share of the surface
DARK_PATCH, STARK = 0.3, 54  # shade alone, of the mean brightness; and for one patch fewer
FEW_TURNS, MANY_TURNS = 0.3, 0.9  # in a mean line, for either test to be worth its time
SMALL = 1500  # in pixels: a larger surface has room for a pattern to repeat
TWO_LEVELS = 0.74  # of the variance lies between them. For a random texture, 0.64 does.
MIN_PATCH, MIN_PATCH_AREA, MIN_PATCHES = 5, 6, 4  # the first is their mean width and height
REPEAT = 0.45  # at a whole period, the difference is under this share of that


def is_patterned(rgb: Bytes, surface: Bytes, x0: int, y0: int) -> bool:
    """Whether an object has a pattern of a second paint, or of shade too deep for a texture."""
    paint, brightness, light, area = _paint_and_shade(rgb, surface, x0, y0)
    if area < MIN_SHARED:
        return False
    for plane, swing, step in (
        (paint, MIN_SWING, SECOND_PAINT),
        (brightness, max(MIN_SWING, DEEP_SHADE * light), max(SECOND_PAINT, DARK_PATCH * light)),
    ):
        turns = _turns(plane, surface, 0.8 * min(swing, step))
        if area <= SMALL and turns >= FEW_TURNS and _alternates(plane, surface, step):
            return True
        if turns >= MANY_TURNS and _repeats(plane, surface > 0, swing):
            return True
    return False


@compiled
def _paint_and_shade(
    rgb: Bytes, surface: Bytes, x0: int, y0: int
) -> tuple[Floats, Floats, float, int]:
    """The most varied channel at one brightness, the brightness, its mean, and the area.

    Shade only scales a colour, so ribs and a weave vanish from the first.
    """
    height, width = surface.shape
    paint, brightness = np.zeros((height, width)), np.zeros((height, width))
    sums, squares, light, area, sampled = np.zeros(3), np.zeros(3), 0.0, 0, 1e-9
    for y in range(height):
        for x in range(width):
            if surface[y, x]:
                pixel = rgb[y0 + y, x0 + x]
                brightness[y, x] = most = max(pixel[0], max(pixel[1], pixel[2])) + 1.0
                light, area = light + most, area + 1
                if not (x | y) & 1:
                    sampled += 1
                    for c in range(3):
                        sums[c] += pixel[c] / most
                        squares[c] += (pixel[c] / most) ** 2
    light, channel = light / max(area, 1), 0
    for c in range(1, 3):
        if squares[c] - sums[c] ** 2 / sampled > squares[channel] - sums[channel] ** 2 / sampled:
            channel = c
    for y in range(height):
        for x in range(width):
            if surface[y, x]:
                paint[y, x] = rgb[y0 + y, x0 + x, channel] * light / brightness[y, x]
    return paint, brightness, light, area


@compiled
def _turns(plane: Floats, surface: Bytes, least: float) -> float:
    """How often a row, or else a column, turns from rising by so much to falling, or back."""
    most = 0.0
    for down in range(2):
        turns, lines = 0, 0
        for line in range(0, plane.shape[down], 2):
            low, high, trend, length = np.inf, -np.inf, 0, 0
            for i in range(plane.shape[1 - down]):
                y, x = (i, line) if down else (line, i)
                if surface[y, x]:
                    level, length = plane[y, x], length + 1
                    low, high = min(low, level), max(high, level)
                    if trend <= 0 and level - low >= least:
                        turns, trend, high = turns + (trend < 0), 1, level
                    elif trend >= 0 and high - level >= least:
                        turns, trend, low = turns + (trend > 0), -1, level
            lines += length > MIN_PATCH
        most = max(most, turns / max(lines, 1))
    return most


@compiled
def _two_levels(plane: Floats, surface: Bytes) -> tuple[float, float, float, float]:
    """The level between two means, their difference, the upper one's share, and the variance."""
    levels, count, total, squares = np.empty(plane.size), 0, 0.0, 0.0
    for y in range(plane.shape[0]):
        for x in range(plane.shape[1]):
            if surface[y, x]:
                levels[count] = plane[y, x]
                count, total, squares = count + 1, total + plane[y, x], squares + plane[y, x] ** 2
    middle, step, above = total / count, 0.0, 0
    for turn in range(3):
        above, upper = 0, 0.0
        for level in levels[:count]:
            above, upper = above + int(level > middle), upper + level * (level > middle)
        if turn < 2:
            high, low = upper / max(above, 1), (total - upper) / max(count - above, 1)
            middle, step = (high + low) / 2, high - low
    return middle, step, above / count, squares / count - (total / count) ** 2


def _alternates(plane: Floats, surface: Bytes, least: float) -> bool:
    """Whether two levels take turns in broad patches, even if too few to be seen to repeat."""
    middle, step, share, variance = _two_levels(plane, surface)
    if step < least or 2.4**2 * variance < least**2 or min(share, 1 - share) < MIN_COVER:
        return False
    if share * (1 - share) * step**2 < TWO_LEVELS * variance:
        return False
    on = surface > 0
    upper = plane > middle
    for side, mask in ((upper, on), (upper.T, on.T)):
        if ((side[1:] != side[:-1]) & mask[1:] & mask[:-1]).sum() * MIN_PATCH > on.sum():
            return False
    masks = ((side & on).view(np.uint8) for side in (upper, ~upper))
    count = sum(len(pieces(runs_from(mask, 1), MIN_PATCH_AREA)) for mask in masks)
    is_stark = step > STARK and min(share, 1 - share) > 2 * MIN_COVER
    return bool(count >= MIN_PATCHES - is_stark)


def is_ground_patterned(canvas: Canvas, covered: Bytes, unseen: int) -> bool:
    """A pattern all over the background is taken for grain or, if it is broad, for lighting."""
    if _undulates(canvas, covered, unseen) or _is_framed(canvas):
        return True
    if canvas.background.grain < GRAINY:
        return False
    tops, lefts = ({max(0, (side - WINDOW) * n // 2) for n in range(3)} for side in covered.shape)
    windows = (np.s_[y : y + WINDOW, x : x + WINDOW] for y in sorted(tops) for x in sorted(lefts))
    window = min(windows, key=lambda window: np.count_nonzero(covered[window]))
    rgb, on = canvas.rgb[window], covered[window] == 0
    if on.sum() < 2 * MIN_SHARED:
        return False
    plane = rgb[..., int(rgb[on].var(axis=0).argmax())].astype(np.float64)
    return _repeats(plane, on, GROUND_SWING)


def _is_framed(canvas: Canvas) -> bool:
    """Grain hides a faint frame from pixel to pixel, but not along its whole length."""
    if canvas.background.fine_grain < FRAME_GRAIN or min(canvas.rgb.shape[:2]) < 4 * FRAME_DEPTH:
        return False
    across = canvas.rgb.swapaxes(0, 1)
    for side in (canvas.rgb, canvas.rgb[::-1], across, across[::-1]):
        lines = np.median(side[SEAM:FRAME_DEPTH, :: len(side[0]) // 24], axis=1)
        if np.abs(lines[BUSY_PX:] - lines[:-BUSY_PX]).max() < FRAME_STEP:
            return False
    return True


def _undulates(canvas: Canvas, covered: Bytes, unseen: int) -> bool:
    """Light rises and falls once across the picture. Waves do so again and again."""
    planes, on = _ground_cells(canvas.rgb, canvas.contrast, covered, unseen)
    return any(_turns(plane, on, WAVE) >= WAVE_TURNS for plane in planes)


@compiled
def _ground_cells(rgb: Bytes, contrast: Bytes, covered: Bytes, unseen: int) -> tuple[Floats, Bytes]:
    """Each channel's mean in each cell, and the cells that are mostly taken for background."""
    rows, columns = len(covered) // CELL, covered.shape[1] // CELL
    planes, on = np.zeros((3, rows, columns)), np.zeros((rows, columns), np.uint8)
    for r in range(rows):
        for c in range(columns):
            red = green = blue = count = 0
            for y in range(CELL * r + 2, CELL * (r + 1), CELL // 3 + 1):
                for x in range(CELL * c + 2, CELL * (c + 1), CELL // 3 + 1):
                    if not covered[y, x] and contrast[y, x] < unseen:
                        red, green = red + rgb[y, x, 0], green + rgb[y, x, 1]
                        blue, count = blue + rgb[y, x, 2], count + 1
            on[r, c], count = count > 4, max(count, 1)
            planes[0, r, c], planes[1, r, c] = red / count, green / count
            planes[2, r, c] = blue / count
    return planes, on


def _repeats(plane: Floats, on: Flags, least: float) -> bool:
    """Whether some shift changes the plane by at least so much, and twice that restores it."""
    if np.ptp(plane[on]) < least:
        return False
    changes = (
        np.abs(values[BUSY_PX:] - values[:-BUSY_PX])[mask[BUSY_PX:] & mask[:-BUSY_PX]].sum()
        for values, mask in ((plane, on), (plane.T, on.T))
    )
    if max(changes) < BUSY * least * on.sum():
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
