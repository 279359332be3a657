"""Outside the objects: what differs from the background must be an effect of an object."""

import numpy as np

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import COLUMN_MASK, ROW_SHIFT, Runs, grow
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.residual import effects, figures, patterns
from realitybench.shapes.sound.residual.marks import (
    StrayMark,
    mark_of,
    peak_and_sum,
    runs_from,
    stamp,
)

# What can be seen: a contrast at a sharp edge, the step over 2 px that makes it sharp, and a
# contrast without an edge. Each is a level from 0 to 255, and a multiple of the grain.
EDGE, STEP, SMOOTH = (9, 3.5), (7, 3.0), (17, 2.5)
MARGIN = 3  # at the picture's edge, where encoders and generators leave a seam
BLUR = 2  # an object's own edge reaches this far
MIN_AREA, MIN_LENGTH, MIN_INK = 20, 7, 900  # ink is the sum of a mark's contrast
SPECK_INK, MOST_SPECKS = 600, 8  # one wrong pixel has at most 255
DOT = 2  # a smaller speck can be seen if it has this many times a smooth mark's contrast
MOST_MARKS = 300
DARKEST_SHADOW = 0.7  # of the background's brightness


def marks_around(
    canvas: Canvas, footprints: dict[Blob, Runs], sources: list[Blob]
) -> list[StrayMark]:
    grain, contrast = canvas.background.fine_grain, canvas.contrast
    edge, step, smooth = (round(level + times * grain) for level, times in (EDGE, STEP, SMOOTH))
    covered = np.zeros_like(contrast)
    for runs in footprints.values():
        stamp(covered, grow(runs, BLUR), 0, 0, 1)
    if patterns.is_ground_patterned(canvas, covered):
        return [mark_of(runs_from(1 - covered, 1))]
    left, anything = _visible(contrast, covered, edge, step, smooth)
    if not anything:
        return []

    light = max(canvas.background.colour)
    circles = np.empty((len(sources), 4))
    for row, blob in zip(circles, sources, strict=True):
        own = canvas.contrast_of(blob.rgb)
        stroke = blob.area / (3.5 * blob.size) if blob.area < 0.65 * blob.filled_area else np.inf
        effects.clear_halo(
            left,
            contrast,
            covered,
            canvas.rgb,
            blob.contour,
            blob.box,
            blob.size,
            stroke,
            own,
            light,
            edge,
        )
        effects.clear_reflection(left, contrast, covered, blob.box, own, edge)
        row[:] = *blob.centroid, blob.size, blob.box[3]
    # In a blurred picture, a shadow must be softer still than the objects' own edges.
    sharpness = max((b.step / max(1, canvas.contrast_of(b.rgb)) for b in sources), default=1.0)
    # It compares the means of cells, which grain disturbs less.
    effects.clear_soft(
        left, contrast, covered, circles, min(1.0, sharpness), step, smooth - round(grain)
    )

    marks, specks, dots = [], [], []
    for runs in pieces(runs_from(left, 1), 6)[: 10 * MOST_MARKS]:
        peak, ink = peak_and_sum(left, runs)
        if ink < SPECK_INK:
            dots += [runs] * (peak >= DOT * smooth)
            continue
        mark = mark_of(runs)
        x0, y0, x1, y1 = mark.box
        if mark.area < MIN_AREA or ink < MIN_INK or max(x1 - x0, y1 - y0) < MIN_LENGTH:
            specks.append(mark)
        else:
            marks.append(mark)
    marks = marks[:MOST_MARKS]
    if marks and len(marks) <= 3 * len(sources):
        marks = [
            m for m in marks if not any(_is_floor_shadow(m, b, canvas, covered) for b in sources)
        ]
    if not marks:
        drawn = figures.crowded(dots, canvas) + figures.holes_in_effects(canvas, covered, sources)
        marks = [mark_of(runs) for runs in drawn[:MOST_MARKS]]
    return marks + (specks[:MOST_MARKS] if len(specks) > MOST_SPECKS else [])


def _is_floor_shadow(mark: StrayMark, blob: Blob, canvas: Canvas, covered: Bytes) -> bool:
    """Whether the mark is part of one flat, even, darker ellipse at the object's foot."""
    left, _, right, foot = blob.box
    size, (x0, y0, x1, y1) = blob.size, mark.box
    box = left - 0.6 * size, foot - 0.3 * size - 3, right + 0.6 * size, foot + 0.4 * size + 3
    if x0 < box[0] or y0 < box[1] or x1 > box[2] or y1 > box[3]:
        return False
    a, b, c, d = (max(0, round(side)) for side in box)
    window, hidden = canvas.contrast[b:d, a:c], covered[b:d, a:c] > 0
    peak, light = peak_and_sum(canvas.contrast, mark.runs)[0], max(canvas.background.colour)
    y, x = (
        mark.runs[len(mark.runs) // 2, 0] >> ROW_SHIFT,
        mark.runs[len(mark.runs) // 2, 0] & COLUMN_MASK,
    )
    if peak > DARKEST_SHADOW * light or canvas.rgb[y, x].max() > light:
        return False
    dark = (window > peak / 2) & ~hidden
    rows, columns = np.nonzero(dark)
    if len(rows) < MIN_AREA:
        return False
    # The smallest ellipse that could be: as wide as the dark, and widest where the dark is.
    half_width, middle = np.ptp(columns) / 2 + 0.5, (columns.min() + columns.max()) / 2
    level = rows[np.abs(columns - middle) > 0.85 * half_width - 1].mean()
    half_height = max(rows.max() - level, level - rows.min()) + 0.5
    ys, xs = np.ogrid[: dark.shape[0], : dark.shape[1]]
    ellipse = (((xs - middle) / half_width) ** 2 + ((ys - level) / half_height) ** 2 <= 1) & ~hidden
    alike = (ellipse & dark).sum() / (ellipse | dark).sum()
    return bool(
        alike > 0.82 and half_width > 2.2 * half_height and left < a + middle < right + 0.3 * size
    )


@compiled
def _visible(
    contrast: Bytes, covered: Bytes, edge: int, step: int, smooth: int
) -> tuple[Bytes, bool]:
    """The contrast of each pixel that needs explaining, and whether there is one."""
    height, width = contrast.shape
    left, anything = np.zeros((height, width), np.uint8), np.uint8(0)
    low, steep, high = np.uint8(edge), np.uint8(step), np.uint8(smooth)
    for y in range(MARGIN, height - MARGIN):
        above, row, below = contrast[y - 1, MARGIN:], contrast[y, MARGIN:], contrast[y + 1, MARGIN:]
        before, after = contrast[y, MARGIN - 1 :], contrast[y, MARGIN + 1 :]
        hidden, out = covered[y, MARGIN:], left[y, MARGIN:]
        for x in range(width - 2 * MARGIN):
            across = np.uint8(max(before[x], after[x]) - min(before[x], after[x]))
            down = np.uint8(max(above[x], below[x]) - min(above[x], below[x]))
            seen = ((row[x] >= low) & (max(across, down) >= steep)) | (row[x] >= high)
            out[x] = row[x] if seen & (hidden[x] == 0) else np.uint8(0)
            anything = np.uint8(anything | out[x])
    return left, bool(anything > 0)
