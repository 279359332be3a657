"""The loops over pixels. `channels` is the image as one flat array of R, G, B bytes.

Inner loops run over a slice from index 0, with no early exit: that lets them be vectorised.
"""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.pixels.runs import COLUMN_MASK, ROW, ROW_SHIFT, Runs, append, new_runs
from realitybench.shapes.published.masks import colours
from realitybench.shapes.published.masks.colours import Backdrop

Bytes = NDArray[np.uint8]
Codes = NDArray[np.int32]
Floats = NDArray[np.float32]

ANY_COLOUR = -1
_BLOCK = 32  # pixels that are skipped together when all are background


@inlined
def _rgb(channels: Bytes, i: int) -> tuple[f32, f32, f32]:
    at = np.uint64(3 * i)
    return f32(channels[at]), f32(channels[at + np.uint64(1)]), f32(channels[at + np.uint64(2)])


@compiled
def scan(channels: Bytes, backdrop: Backdrop) -> tuple[Codes, Codes, int]:
    """The one pass over the whole image.

    Gives the index at which each stretch of pixels with one code starts (and the image's end),
    the stretches' codes, and the union of the codes.
    """
    total = len(channels) // 3
    starts, codes = np.empty(total + 2, np.int32), np.empty(total + 2, np.int32)
    block = np.empty(_BLOCK, np.int32)
    faint = backdrop.min_contrast * backdrop.min_contrast * f32(0.99)  # surely background
    starts[0] = codes[0] = 0
    count, current, present = 1, np.int32(0), 0
    for first in range(0, total, _BLOCK):
        size = min(_BLOCK, total - first)
        contrasting = False
        for i in range(size):
            red, green, blue = _rgb(channels, first + i)
            contrasting |= bool(colours.squared_contrast(red, green, blue, backdrop) > faint)
        if not contrasting and not current:
            continue
        changes = False
        for i in range(size):
            red, green, blue = _rgb(channels, first + i)
            block[i] = colours.pixel_code(red, green, blue, backdrop)
            changes |= block[i] != current
        if changes:
            for i in range(size):
                if block[i] != current:
                    current = block[i]
                    starts[count], codes[count] = first + i, current
                    present |= current
                    count += 1
    starts[count] = total
    return starts[: count + 1], codes[:count], present


@compiled
def mask_of(starts: Codes, codes: Codes, bit: int, width: int, height: int) -> Runs:
    """The pixels whose code has the bit."""
    out, count = new_runs(len(codes) // 2 + height + 1), 0
    i = y = 0
    while i < len(codes):
        if codes[i] & bit:
            start = starts[i]
            while i < len(codes) and codes[i] & bit:
                i += 1
            while start < starts[i]:  # a stretch may go on in the next row
                while start >= (y + 1) * width:
                    y += 1
                stop = min(starts[i], (y + 1) * width)
                count = append(out, count, start + y * (ROW - width), stop + y * (ROW - width))
                start = stop
        i += 1
    return out[:count]


@compiled
def confidences(
    channels: Bytes, width: int, runs: Runs, area: int, ground: Floats, colour: int
) -> Floats:
    """Each pixel's confidence for a colour (by index) or for ANY_COLOUR, in raster order.

    `ground` is the background's R, G and B.
    """
    # Runs are short, so gathering them first keeps the arithmetic in one long vectorised loop.
    gathered, filled = np.empty(3 * area, np.uint8), 0
    for run in range(len(runs)):
        first = 3 * ((runs[run, 0] >> ROW_SHIFT) * width + (runs[run, 0] & COLUMN_MASK))
        size = 3 * (runs[run, 1] - runs[run, 0])
        for i in range(size):
            gathered[np.uint64(filled + i)] = channels[np.uint64(first + i)]
        filled += size
    out, zero = np.empty(area, f32), f32(0)
    backdrop = Backdrop(ground[0], ground[1], ground[2], zero, zero, zero, zero, 0)
    if colour == ANY_COLOUR:
        for i in range(area):
            red, green, blue = _rgb(gathered, i)
            out[i] = colours.foreground_confidence(red, green, blue, backdrop)
    else:
        for i in range(area):
            red, green, blue = _rgb(gathered, i)
            out[i] = colours.colour_confidence(red, green, blue, backdrop, colour)
    return out


@compiled
def vivid_hues(channels: Bytes, min_saturation: f32, min_value: f32) -> Floats:
    """Each pixel's hue, or -1 where it is too dull or dark to have one."""
    out = np.empty(len(channels) // 3, f32)
    for i in range(len(out)):
        red, green, blue = _rgb(channels, i)
        hue, saturation, value, _ = colours.hue_saturation_value(red, green, blue)
        out[i] = hue if (saturation >= min_saturation) & (value >= min_value) else f32(-1)
    return out


@compiled
def channel_medians(channels: Bytes) -> tuple[float, float, float]:
    total = len(channels) // 3
    counts = np.zeros((3, 256), np.int64)
    for i in range(total):
        for channel in range(3):
            counts[channel, channels[np.uint64(3 * i + channel)]] += 1
    medians = np.empty(3, np.float64)
    for channel in range(3):
        lower = upper = seen = 0  # the two middle values, which are one if the total is odd
        for level in range(256):
            seen += counts[channel, level]
            lower += seen <= (total - 1) // 2
            upper += seen <= total // 2
        medians[channel] = (lower + upper) / 2
    return medians[0], medians[1], medians[2]


@compiled
def contrasts(channels: Bytes, backdrop: Backdrop) -> Floats:
    out = np.empty(len(channels) // 3, f32)
    for i in range(len(out)):
        red, green, blue = _rgb(channels, i)
        out[i] = np.sqrt(colours.squared_contrast(red, green, blue, backdrop))
    return out


def quantile(values: NDArray[np.float32], share: float) -> np.float32:
    """NumPy's linear quantile, without the overhead that would dominate on a small region."""
    position = share * (len(values) - 1)
    rank = int(position)
    ordered = values.copy()
    ordered.partition(rank)
    low = ordered[rank]
    if rank == position:
        return np.float32(low)
    return np.float32(
        low + (np.minimum.reduce(ordered[rank + 1 :]) - low) * np.float32(position - rank)
    )
