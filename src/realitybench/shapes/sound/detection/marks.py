"""What else is in the picture: black, white and grey objects, lines and writing.

A mark has a sharp edge or a stark contrast, which soft shadows and glows have not. An outline or
a hard shadow has, but it clings to its object.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.pixels.moments import Box
from realitybench.shapes.pixels.outlines import paint
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import COLUMN_MASK, ROW, ROW_SHIFT, Runs, grow
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.detection.contours import trace

MIN_CONTRAST, CONTRAST_OVER_GRAIN = 12, 3.5
MIN_STEP, STEP_OVER_GRAIN = 12, 2.5  # in contrast, over 2 pixels
STARK = 120
MARGIN = 3  # at the picture's edge, where encoders and generators leave a seam
BLUR = 2  # a blob's own edge reaches this far
MIN_AREA, MIN_LENGTH = 20, 8
MOST_MARKS = 300

CLING_SHARE, CLING_PX = 0.2, 6  # of a blob's size: how far its outline and shadow may reach
CLINGING = 0.9  # of a mark's pixels
SOFTER = 0.52  # an edge as sharp as the blob's own would give 0.75
SHADOW_REACH, DARKEST_SHADOW = 1.0, 0.75  # of its blob's size, and of the background's brightness
RINGING = 100  # the most contrast that compression and stray shade leave near an edge
WIDEST_OUTLINE = 10
RULE_LENGTH, RULES_SHARE = 0.25, 0.15  # of the picture: one line's length, and the width of all

FREE, NEAR, ON = 0, 1, 2  # where a pixel is


class StrayMark(NamedTuple):
    runs: Runs
    box: Box
    area: int


def find_marks(canvas: Canvas, blobs: list[Blob]) -> list[StrayMark]:
    grain = canvas.background.grain
    places = np.zeros((canvas.height, canvas.width), np.uint8)
    for blob in blobs:
        _stamp(places, blob.runs, BLUR, ON)
    faintest = round(MIN_CONTRAST + CONTRAST_OVER_GRAIN * grain)
    ink = _ink(canvas.contrast, places, faintest, round(MIN_STEP + STEP_OVER_GRAIN * grain))
    found = pieces(ink, MIN_AREA)[:MOST_MARKS]
    if found:
        for blob in blobs:
            keep_clear(places, blob, NEAR)
    marks = [mark_of(runs) for runs in found]
    return [mark for mark in marks if _is_stray(mark, places, blobs, canvas)]


def keep_clear(places: Bytes, blob: Blob, place: int) -> None:
    """Note where a blob's outline and hard shadow may lie."""
    reach = round(CLING_SHARE * math.sqrt(blob.filled_area)) + CLING_PX
    _stamp(places, grow(blob.runs, reach), 0, place)


def outline_width(blob: Blob, canvas: Canvas) -> float:
    """The width of a black, white or grey line around a blob."""
    steps = np.arange(WIDEST_OUTLINE)[:, None, None] + 0.5
    places = (blob.contour[:, :2] + steps * blob.contour[:, 2:]).astype(np.int64)
    x, y = places.clip(0, (canvas.width - 1, canvas.height - 1)).T
    contrast = np.sort(canvas.contrast[y, x], axis=0)[len(x) // 4]  # a shadow is on one side only
    tint = np.sort(canvas.tint[y, x], axis=0)[len(x) // 2]
    # The blob's own blurred edge has contrast too, but only in step with its tint.
    own = canvas.contrast_of(blob.rgb)
    inked = contrast > tint * (own / blob.tint) + 2 * MIN_CONTRAST
    return float(np.flatnonzero(inked)[-1] + 1) if inked[:2].any() and not inked[-1] else 0.0


def is_ruled(mark: StrayMark, canvas: Canvas) -> bool:
    """Whether a mark is only long, thin lines across and down the picture, as a grid's are."""
    x0, y0, x1, y1 = mark.box
    mask = paint(mark.runs, x0, y0, x1 - x0 + 1, y1 - y0 + 1)
    rows = mask.sum(axis=1) > RULE_LENGTH * canvas.width
    columns = mask.sum(axis=0) > RULE_LENGTH * canvas.height
    thin = max(rows.sum() / canvas.height, columns.sum() / canvas.width) < RULES_SHARE
    return bool(thin and mask[~rows][:, ~columns].sum() <= (1 - CLINGING) * mark.area)


def mark_of(runs: Runs) -> StrayMark:
    _, box, area, *_ = trace(runs)
    return StrayMark(runs, box, area)


def _is_stray(mark: StrayMark, places: Bytes, blobs: list[Blob], canvas: Canvas) -> bool:
    x0, y0, x1, y1 = mark.box
    if max(x1 - x0, y1 - y0) < MIN_LENGTH:
        return False
    free, touching, contrast, step = _tally(mark.runs, places, canvas.contrast)
    if free <= (1 - CLINGING) * mark.area and (touching or contrast < RINGING):
        return False
    if contrast > DARKEST_SHADOW * max(canvas.background.colour):
        return True
    return not any(_may_cast(blob, mark, step / contrast, canvas) for blob in blobs)


def _may_cast(blob: Blob, shadow: StrayMark, sharpness: float, canvas: Canvas) -> bool:
    """A cast shadow is near its blob, and softer than that blob's own edge."""
    reach = SHADOW_REACH * math.sqrt(blob.filled_area) + CLING_PX
    middle = [(shadow.box[i] + shadow.box[i + 2]) / 2 for i in (0, 1)]
    near = all(blob.box[i] - reach <= middle[i] <= blob.box[i + 2] + reach for i in (0, 1))
    return near and sharpness < SOFTER * min(1, blob.step / max(1, canvas.contrast_of(blob.rgb)))


@compiled
def _stamp(places: Bytes, runs: Runs, reach: int, place: int) -> None:
    height, width = places.shape
    for i in range(len(runs)):
        y = (runs[i, 0] + ROW // 2) >> ROW_SHIFT  # a grown run may start left of the picture
        start, stop = runs[i, 0] - y * ROW - reach, runs[i, 1] - y * ROW + reach
        for row in range(max(0, y - reach), min(height, y + reach + 1)):
            line = places[row, max(0, start) : max(0, min(width, stop))]
            for x in range(len(line)):
                line[x] = max(line[x], np.uint8(place))


@compiled
def _ink(contrast: Bytes, places: Bytes, faintest: int, step: int) -> Runs:
    height, width = contrast.shape
    out, count = np.empty((height * (width // 2 + 1), 2), np.int64), 0
    inked: NDArray[np.uint8] = np.zeros(width, np.uint8)
    low, steep = np.int16(faintest), np.int16(step)
    for y in range(MARGIN, height - MARGIN):
        above, row, below = contrast[y - 1, MARGIN:], contrast[y, MARGIN:], contrast[y + 1, MARGIN:]
        left, right, where = (
            contrast[y, MARGIN - 1 :],
            contrast[y, MARGIN + 1 :],
            places[y, MARGIN:],
        )
        some = np.uint8(0)
        for x in range(width - 2 * MARGIN):
            across = np.int16(max(left[x], right[x]) - min(left[x], right[x]))
            down = np.int16(max(above[x], below[x]) - min(above[x], below[x]))
            sharp = (row[x] >= low) & (max(across, down) >= steep)
            inked[x] = (sharp | (row[x] >= STARK)) & (where[x] != ON)
            some = np.uint8(some | inked[x])
        within = 0
        for x in range(width - MARGIN if some else 0):
            if inked[x] != within:
                out[count, within] = y * ROW + x + MARGIN
                count += within
                within = 1 - within
    return out[:count]


@compiled
def _tally(runs: Runs, places: Bytes, contrast: Bytes) -> tuple[int, bool, int, int]:
    """How many pixels are clear of all blobs, whether one touches a blob, the greatest contrast,
    and the steepest step, which is among the clear pixels if there are any."""
    free, touching, most, steepest = 0, False, 0, 0
    for i in range(len(runs)):
        y, start = runs[i, 0] >> ROW_SHIFT, runs[i, 0] & COLUMN_MASK
        for x in range(start, start + runs[i, 1] - runs[i, 0]):
            beside = max(places[y, x - 2], places[y, x + 2])
            touching |= max(beside, max(places[y - 2, x], places[y + 2, x])) == ON
            for dx, dy in ((0, 0), (-MARGIN, 0), (MARGIN, 0), (0, -MARGIN), (0, MARGIN)):
                if places[y + dy, x + dx] != ON:  # the edge's pixels are not the mark's darkest
                    most = max(most, int(contrast[y + dy, x + dx]))
            if places[y, x] == FREE or not free:
                across = abs(np.int64(contrast[y, x + 1]) - np.int64(contrast[y, x - 1]))
                down = abs(np.int64(contrast[y + 1, x]) - np.int64(contrast[y - 1, x]))
                first = places[y, x] == FREE and not free
                steepest = max(0 if first else steepest, int(max(across, down)))
                free += places[y, x] == FREE
    return free, touching, most, steepest
