"""What else is in the picture: black, white and grey objects, lines and writing.

A mark has a sharp edge or a stark contrast, which soft shadows and glows have not. An outline or
a hard shadow has, but it clings to its object.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.pixels.outlines import paint
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import COLUMN_MASK, ROW, ROW_SHIFT, Runs, area_of, grow
from realitybench.shapes.sound.seeing.canvas import Bytes, Canvas
from realitybench.shapes.sound.seeing.contours import Box, trace
from realitybench.shapes.sound.seeing.thing import Thing

MIN_CONTRAST, CONTRAST_OVER_GRAIN = 12, 3.5
MIN_STEP, STEP_OVER_GRAIN = 12, 2.5  # in contrast, over 2 pixels
STARK = 120
MARGIN = 3  # at the picture's edge, where encoders and generators leave a seam
BLUR = 2  # a thing's own edge reaches this far
MIN_AREA, MIN_LENGTH = 20, 8
MOST_MARKS = 300

CLING_SHARE, CLING_PX = 0.3, 5  # of a thing's size: how far its outline and shadow may reach
CLINGING = 0.9  # of a mark's pixels
SOLID = 0.6  # of the area within a thing's contour
HIGHLIGHT_SHARE, MOST_HIGHLIGHTS = 0.15, 2
BLEMISH_CONTRAST, MIN_BLEMISH = 60, 14
WIDEST_OUTLINE = 10
RULE_LENGTH, RULES_SHARE = 0.25, 0.15  # of the picture: one line's length, and the width of all

FREE, NEAR, ON = 0, 1, 2  # where a pixel is


class Mark(NamedTuple):
    runs: Runs
    box: Box
    area: int


def find_marks(canvas: Canvas, things: list[Thing]) -> list[Mark]:
    grain = canvas.backdrop.grain
    places = np.zeros((canvas.height, canvas.width), np.uint8)
    for thing in things:
        _stamp(places, thing.runs, BLUR, ON)
    faintest = round(MIN_CONTRAST + CONTRAST_OVER_GRAIN * grain)
    ink = _ink(canvas.contrast, places, faintest, round(MIN_STEP + STEP_OVER_GRAIN * grain))
    found = pieces(ink, MIN_AREA)[:MOST_MARKS]
    if found:
        for thing in things:
            reach = round(CLING_SHARE * math.sqrt(thing.filled_area)) + CLING_PX
            _stamp(places, grow(thing.runs, reach), 0, NEAR)
    marks = [_mark(runs) for runs in found if not _clings(runs, places, canvas.contrast)]
    marks = [m for m in marks if max(m.box[2] - m.box[0], m.box[3] - m.box[1]) >= MIN_LENGTH]
    return marks + [mark for thing in things for mark in _blemishes(thing, things, canvas)]


def outline_width(thing: Thing, canvas: Canvas) -> float:
    """The width of a black, white or grey line around a thing."""
    steps = np.arange(WIDEST_OUTLINE)[:, None, None] + 0.5
    places = (thing.contour[:, :2] + steps * thing.contour[:, 2:]).astype(np.int64)
    x, y = places.clip(0, (canvas.width - 1, canvas.height - 1)).T
    contrast = np.sort(canvas.contrast[y, x], axis=0)[len(x) // 4]  # a shadow is on one side only
    tint = np.sort(canvas.tint[y, x], axis=0)[len(x) // 2]
    # The thing's own blurred edge has contrast too, but only in step with its tint.
    own = max(abs(a - b) for a, b in zip(thing.rgb, canvas.backdrop.colour, strict=True))
    inked = contrast > tint * (own / thing.tint) + 2 * MIN_CONTRAST
    return float(np.flatnonzero(inked)[-1] + 1) if inked[:2].any() and not inked[-1] else 0.0


def is_ruled(mark: Mark, canvas: Canvas) -> bool:
    """Whether a mark is only long, thin lines across and down the picture, as a grid's are."""
    x0, y0, x1, y1 = mark.box
    mask = paint(mark.runs, x0, y0, x1 - x0 + 1, y1 - y0 + 1)
    rows = mask.sum(axis=1) > RULE_LENGTH * canvas.width
    columns = mask.sum(axis=0) > RULE_LENGTH * canvas.height
    thin = max(rows.sum() / canvas.height, columns.sum() / canvas.width) < RULES_SHARE
    return bool(thin and mask[~rows][:, ~columns].sum() <= (1 - CLINGING) * mark.area)


def _mark(runs: Runs) -> Mark:
    _, box, area, *_ = trace(runs)
    return Mark(runs, box, area)


def _clings(runs: Runs, places: Bytes, contrast: Bytes) -> bool:
    near, touching, most = _tally(runs, places, contrast)
    return near >= CLINGING * area_of(runs) and (touching or most < BLEMISH_CONTRAST)


def _blemishes(thing: Thing, things: list[Thing], canvas: Canvas) -> list[Mark]:
    """Colourless marks on a solid thing. A highlight or two are none."""
    if not thing.shape or not SOLID * thing.filled_area < thing.area < thing.filled_area - 10:
        return []
    x0, y0, x1, y1 = thing.box
    window = np.s_[y0 : y1 + 1, x0 : x1 + 1]
    own = paint(thing.runs, x0, y0, x1 - x0 + 1, y1 - y0 + 1)
    inked = ~own & (canvas.tint[window] < thing.tint / 2)
    inked &= canvas.contrast[window] > BLEMISH_CONTRAST
    for axis in (0, 1):
        inked &= np.logical_or.accumulate(own, axis)
        inked &= np.flip(np.logical_or.accumulate(np.flip(own, axis), axis), axis)
    if inked.sum() < MIN_BLEMISH:
        return []
    places, contrast = np.zeros((2, canvas.height, canvas.width), np.uint8)
    for other in things:
        left, top, right, bottom = other.box
        if (
            other.filled_area < thing.filled_area
            and left < x1
            and right > x0
            and top < y1
            and bottom > y0
        ):
            reach = round(CLING_SHARE * math.sqrt(other.filled_area)) + CLING_PX
            _stamp(places, grow(other.runs, reach), 0, ON)
    contrast[window] = inked * np.uint8(255)
    dark, light = [], []
    for runs in pieces(_ink(contrast, places, 1, 0), MIN_BLEMISH)[:MOST_MARKS]:
        y, x = divmod(int(runs[len(runs) // 2].sum()) // 2, ROW)
        is_light = canvas.rgb[y, x].mean() > sum(thing.rgb) / 3
        (light if is_light else dark).append(_mark(runs))
    shine = sum(mark.area for mark in light) / thing.filled_area
    return dark + (light if len(light) > MOST_HIGHLIGHTS or shine > HIGHLIGHT_SHARE else [])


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
def _tally(runs: Runs, places: Bytes, contrast: Bytes) -> tuple[int, bool, int]:
    """How many pixels are near a thing, whether one touches it, and the greatest contrast."""
    near, touching, most = 0, False, 0
    for i in range(len(runs)):
        y, start = runs[i, 0] >> ROW_SHIFT, runs[i, 0] & COLUMN_MASK
        for x in range(start, start + runs[i, 1] - runs[i, 0]):
            near += places[y, x] != FREE
            most = max(most, np.int64(contrast[y, x]))
            beside = max(places[y, x - 2], places[y, x + 2])
            touching |= max(beside, max(places[y - 2, x], places[y + 2, x])) == ON
    return near, touching, most
