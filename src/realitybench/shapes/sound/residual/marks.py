"""Stray marks, and the masks that they are looked for in."""

from typing import NamedTuple

import numpy as np

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.pixels.moments import Box
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import (
    COLUMN_MASK,
    ROW,
    ROW_SHIFT,
    Runs,
    area_of,
    grow,
    there_and_back,
)
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes
from realitybench.shapes.sound.detection.contours import spans, trace

WORD, ALL_SET = 8, np.uint64(0x0101010101010101)  # so many flags are passed over at once
DUST_AREA = 22
PINCHED = 0.95  # of its area, that a shape's rows fill from end to end
WIDEST_STROKE = 0.16  # of its size, for a shape that is drawn as an outline


class StrayMark(NamedTuple):
    runs: Runs
    box: Box
    area: int


def mark_of(runs: Runs) -> StrayMark:
    _, box, area, *_ = trace(runs)
    return StrayMark(runs, box, area)


def united(parts: list[Runs]) -> Runs:
    """The parts do not touch."""
    return np.sort(np.concatenate(parts), axis=0)


def clusters(runs: Runs, gap: int) -> list[Runs]:
    """The runs in groups, each joined across gaps of up to so many pixels."""
    if not len(runs):
        return []
    groups = []
    for group in pieces(grow(runs, gap // 2), 0):
        last = np.searchsorted(group[:, 0], runs[:, 0], "right") - 1
        groups.append(runs[(last >= 0) & (runs[:, 0] < group[last, 1])])
    return groups


def footprint(blob: Blob) -> Runs:
    """The pixels that belong to an object. Holes do, unless it is hollow all through."""
    if not blob.shape or blob.area == blob.filled_area:
        return blob.runs
    filled = spans(blob.runs)
    if area_of(filled) < PINCHED * blob.filled_area and not blob.is_covered:
        reach = round(blob.size / 4)  # a hole that is open to one side is still within
        filled = there_and_back(filled, reach)
    if blob.area > 0.65 * blob.filled_area:
        return filled
    core = grow(filled, -round(WIDEST_STROKE * blob.size + 1))
    return filled if _shared(core, blob.runs) > 0.03 * area_of(core) else blob.runs


@compiled
def _shared(first: Runs, second: Runs) -> int:
    i = j = area = 0
    while i < len(first) and j < len(second):
        area += max(0, min(first[i, 1], second[j, 1]) - max(first[i, 0], second[j, 0]))
        if first[i, 1] < second[j, 1]:
            i += 1
        else:
            j += 1
    return area


@compiled
def stamp(mask: Bytes, runs: Runs, x0: int, y0: int, value: int) -> None:
    """Set the pixels of the runs, in a mask whose first pixel is (x0, y0)."""
    height, width = mask.shape
    for i in range(len(runs)):
        y = (runs[i, 0] + ROW // 2) >> ROW_SHIFT  # a grown run may start left of the picture
        if 0 <= y - y0 < height:
            start, stop = runs[i, 0] - y * ROW - x0, runs[i, 1] - y * ROW - x0
            line = mask[y - y0, max(0, start) : max(0, min(width, stop))]
            for x in range(len(line)):
                line[x] = value


@compiled
def runs_from(values: Bytes, least: int) -> Runs:
    """The pixels with at least this value."""
    height, width = values.shape
    out, count = np.empty((height * (width // 2 + 1), 2), np.int64), 0
    flags, level = np.zeros((width // WORD + 1) * WORD, np.uint8), np.uint8(min(least, 255))
    words = flags.view(np.uint64)
    for y in range(height if least < 256 else 0):
        row, within = values[y], False
        for x in range(width):
            flags[x] = row[x] >= level
        for word in range(len(words)):
            if words[word] == (ALL_SET if within else np.uint64(0)):
                continue
            for x in range(WORD * word, WORD * (word + 1)):
                if within != (flags[x] > 0):
                    out[count, int(within)] = y * ROW + x
                    count += within
                    within = not within
    return out[:count]


@compiled
def peak_and_sum(values: Bytes, runs: Runs) -> tuple[int, int]:
    peak = total = np.int64(0)
    for i in range(len(runs)):
        y, start = runs[i, 0] >> ROW_SHIFT, runs[i, 0] & COLUMN_MASK
        for value in values[y, start : start + runs[i, 1] - runs[i, 0]]:
            peak, total = max(peak, np.int64(value)), total + np.int64(value)
    return int(peak), int(total)
