"""Colourless marks on a blob: a label, a black dot, or a core of which it is only the rim."""

import numpy as np

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import COLUMN_MASK, ROW, ROW_SHIFT, Runs, grow
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.detection.marks import ON, StrayMark, keep_clear, mark_of

INSET = 3  # from the blob's edge; also the distance to the paint on either side of a stroke
MIN_CONTRAST = 60  # beyond what the tint explains: the background's colour is a hole, not a mark
COLOURLESS, STROKE = 0.25, 0.68  # the tint, as a share of the blob's and of that on either side
MIN_PIXELS, MIN_AREA = 8, 50  # the area is once grown by a pixel, which joins a letter's strokes
SOLID, CORE = 0.6, 0.3  # of the area within the contour
HIGHLIGHT_LIGHT = 0.85  # of the paint's brightest channel
HIGHLIGHT_SHARE, MOST_HIGHLIGHTS, MOST_STROKES = 0.2, 2, 2.5
TEXTURE = 8  # more light flecks than this are the paper showing through
MOST_BLEMISHES = 50


def find_blemishes(blob: Blob, blobs: list[Blob], canvas: Canvas) -> list[StrayMark]:
    if not blob.shape:
        return []
    inside = grow(_spans(blob.runs), -INSET)
    strength = blob.tint, canvas.contrast_of(blob.rgb)
    ink, area = _ink_within(inside, canvas.tint, canvas.contrast, *strength)
    # A bare outline may have a black line and a shadow on its inner side too.
    if area < (CORE * blob.filled_area if blob.area < SOLID * blob.filled_area else MIN_PIXELS):
        return []
    places = np.zeros((canvas.height, canvas.width), np.uint8)
    for other in blobs:
        if other.filled_area < blob.filled_area and other.meets(blob):
            keep_clear(places, other, ON)
    ink = ink[places[ink[:, 0] >> ROW_SHIFT, (ink.sum(axis=1) // 2) & COLUMN_MASK] != ON]

    dark: list[StrayMark] = []
    light: list[StrayMark] = []
    for runs in pieces(grow(ink, 1), MIN_AREA)[:MOST_BLEMISHES]:
        core = grow(runs, -1)
        colours = canvas.rgb[core[:, 0] >> ROW_SHIFT, (core.sum(axis=1) // 2) & COLUMN_MASK]
        is_light = colours.max(axis=1).mean() > HIGHLIGHT_LIGHT * max(blob.rgb)
        (light if is_light else dark).append(mark_of(runs))
    if any(mark.area > HIGHLIGHT_SHARE * blob.filled_area for mark in light):
        return dark + light
    lettered = len(light) > MOST_HIGHLIGHTS or any(_strokes(m, ink) > MOST_STROKES for m in light)
    flecks = len(pieces(grow(ink, 1), 1))
    return dark + (light if lettered and flecks <= TEXTURE else [])


def _strokes(mark: StrayMark, ink: Runs) -> float:
    """How often a row of the mark meets ink: once or twice on a highlight, more on a word."""
    before, after = np.searchsorted(ink[:, 0], mark.runs).T
    return float((after - before).sum()) / (mark.box[3] - mark.box[1] + 1)


@compiled
def _spans(runs: Runs) -> Runs:
    """Each row from its first pixel to its last."""
    out, count = np.empty((len(runs), 2), np.int64), 0
    for i in range(len(runs)):
        if count == 0 or runs[i, 0] >> ROW_SHIFT != out[count - 1, 0] >> ROW_SHIFT:
            out[count, 0] = runs[i, 0]
            count += 1
        out[count - 1, 1] = runs[i, 1]
    return out[:count]


@compiled
def _ink_within(
    inside: Runs, tint: Bytes, contrast: Bytes, own_tint: float, own_contrast: float
) -> tuple[Runs, int]:
    most = 1
    for i in range(len(inside)):
        most += (inside[i, 1] - inside[i, 0]) // 2 + 1
    out, count, area = np.empty((most, 2), np.int64), 0, 0
    for i in range(len(inside)):
        y, start = inside[i, 0] >> ROW_SHIFT, inside[i, 0] & COLUMN_MASK
        stop, within = inside[i, 1] & COLUMN_MASK, False
        for x in range(start, stop + 1):
            here, inked = tint[y, np.uint64(x)], False
            if x < stop and here < STROKE * own_tint:
                across = min(tint[y, x - INSET], tint[y, x + INSET])
                down = min(tint[y - INSET, x], tint[y + INSET, x])
                inked = here < max(COLOURLESS * own_tint, STROKE * max(across, down))
                inked &= abs(contrast[y, x] - here * own_contrast / own_tint) > MIN_CONTRAST
                area += inked
            if inked != within:
                out[count, int(within)] = y * ROW + x
                count += within
                within = inked
    return out[:count], area
