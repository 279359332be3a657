"""Outside the objects: what differs from the background must be an effect of an object."""

from typing import NamedTuple

import numpy as np

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import Runs, area_of, grow
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.residual import effects, figures, patterns, strokes
from realitybench.shapes.sound.residual.floors import is_floor_shadow
from realitybench.shapes.sound.residual.lone_effects import lone_plates, lone_smudges
from realitybench.shapes.sound.residual.marks import (
    StrayMark,
    clusters,
    mark_of,
    peak_and_sum,
    runs_from,
    stamp,
    united,
)

# What can be seen: a contrast at a sharp edge, the step over 2 px that makes it sharp, and a
# contrast without an edge. Each is a level from 0 to 255, and a multiple of the grain.
EDGE, STEP, SMOOTH = (9, 3.5), (7, 3.0), (17, 2.5)
MARGIN = 3  # at the picture's edge, where encoders and generators leave a seam
BLUR = 2  # an object's own edge reaches this far
MIN_AREA, MIN_LENGTH, MIN_INK = 20, 7, 900  # ink is the sum of a mark's contrast
SPECK_INK, MOST_SPECKS = 600, 8  # one wrong pixel has at most 255
DOT = 2  # a smaller speck can be seen if it has this many times a smooth mark's contrast
MIN_PLATE = 200  # in pixels, of a plate behind an object. Compression leaves less.
LETTER_GAP, WORD_INK = 4, 1100  # scraps so near each other are one mark, if they have this ink
MOST_SCRAPS = 30  # more are a speckle all over
MOST_MARKS = 300
SHOWS_SHADOWS = 100  # the least brightness of a background that does
STROKE = 16, 1.5  # the least visibility of a stroke's edges, likewise
MIN_STROKE, MIN_STROKES = 12, 28  # the area of one, and of all


class Surroundings(NamedTuple):
    marks: list[StrayMark]
    has_halos: bool = False  # shadows or glows that reach past a thin outline, or may do so unseen


def look_around(
    canvas: Canvas, footprints: dict[Blob, Runs], dust: list[Runs], sources: list[Blob]
) -> Surroundings:
    grain, contrast = canvas.background.fine_grain, canvas.contrast
    edge, step, smooth = (round(level + times * grain) for level, times in (EDGE, STEP, SMOOTH))
    covered = np.zeros_like(contrast)
    for runs in footprints.values():
        stamp(covered, grow(runs, BLUR), 0, 0, 1)
    objects = covered.copy() if dust else covered
    for runs in dust:
        stamp(covered, grow(runs, BLUR), 0, 0, 1)
    if patterns.is_ground_patterned(canvas, covered, smooth):
        return Surroundings([mark_of(runs_from(1 - covered, 1))])
    light = max(canvas.background.colour)
    left, anything = _visible(contrast, covered, edge, step, smooth)
    if not anything and not dust:
        return Surroundings([], light < SHOWS_SHADOWS)

    circles, halos = np.empty((len(sources), 4)), np.empty((len(sources), effects.DIRECTIONS))
    for row, halo, blob in zip(circles, halos, sources, strict=True):
        own = canvas.contrast_of(blob.rgb)
        stroke = blob.area / (3.5 * blob.size) if blob.area < 0.65 * blob.filled_area else np.inf
        halo[:] = effects.clear_halo(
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
    has_halos = light < SHOWS_SHADOWS or halos.max(initial=0) >= smooth
    has_halos = has_halos or np.count_nonzero(left) > MIN_PLATE  # on the floor
    lone = lone_smudges(left, halos, smooth) + lone_plates(canvas, covered, sources, halos)
    # In a blurred picture, a shadow must be softer still than the objects' own edges.
    sharpness = max((b.step / max(1, canvas.contrast_of(b.rgb)) for b in sources), default=1.0)
    # It compares the means of cells, which grain disturbs less.
    effects.clear_soft(
        left, contrast, covered, circles, min(1.0, sharpness), step, smooth - round(grain)
    )

    marks, specks, dots, scraps = [], [], [], []
    for runs in pieces(runs_from(left, 1), 6)[: 10 * MOST_MARKS]:
        peak, ink = peak_and_sum(left, runs)
        if ink < SPECK_INK:
            dots += [runs] * (peak >= DOT * smooth)
            scraps.append(runs)
            continue
        mark = mark_of(runs)
        x0, y0, x1, y1 = mark.box
        if mark.area < MIN_AREA or ink < MIN_INK or max(x1 - x0, y1 - y0) < MIN_LENGTH:
            specks.append(mark)
            scraps.append(runs)
        else:
            marks.append(mark)

    def without_shadows(marks: list[StrayMark]) -> list[StrayMark]:
        if len(marks) > 3 * len(sources):
            return marks[:MOST_MARKS]
        floor = canvas.rgb, canvas.background.colour, covered
        return [m for m in marks if not any(is_floor_shadow(m, b, *floor) for b in sources)]

    if not (marks := without_shadows(marks or lone)):
        drawn = figures.crowded(dots, canvas) + figures.holes_in_effects(canvas, covered, sources)
        marks = [mark_of(runs) for runs in drawn[:MOST_MARKS]]
    if not marks:
        is_speckled = len(scraps) > MOST_SCRAPS
        drawn = _strokes(canvas, objects, sources, is_speckled)
        if len(scraps) > 1 and not is_speckled:
            words = clusters(united(scraps), LETTER_GAP)
            inky = (runs for runs in words if peak_and_sum(left, runs)[1] >= WORD_INK)
            drawn += [runs for runs in inky if len(pieces(runs, 0)) > 1]
        marks = without_shadows([mark_of(runs) for runs in drawn])
    marks += specks[:MOST_MARKS] if len(specks) > MOST_SPECKS else []
    return Surroundings(marks, bool(has_halos))


def _strokes(canvas: Canvas, covered: Bytes, sources: list[Blob], is_speckled: bool) -> list[Runs]:
    """Figures that are near or faint enough to have been taken for part of an effect."""
    least = round(STROKE[0] + STROKE[1] * canvas.background.fine_grain)
    zone = strokes.zone_of(canvas.contrast, covered, least)
    for blob in sources:
        if _has_plate(blob, canvas, covered, least):
            plate = _band_around(blob, zone)
            if sum(map(area_of, plate)) >= MIN_PLATE:
                return plate
    across = strokes.crosswise(canvas.rgb, zone, 0, 0, strokes.silhouettes(sources), least)
    runs = runs_from(across, 1)
    if is_speckled:  # two dots may happen to lie side by side
        return pieces(runs, MIN_STROKES + MIN_STROKE)
    found = [stroke for stroke in clusters(runs, LETTER_GAP) if area_of(stroke) >= MIN_STROKE]
    return found if sum(map(area_of, found)) >= MIN_STROKES else []


def _has_plate(blob: Blob, canvas: Canvas, covered: Bytes, least: int) -> bool:
    """Whether the band around it has another shape. A shadow makes it deeper on one side only."""
    if not (form := blob.form):
        return False
    if form.corners:
        return strokes.bulging_sides(canvas.contrast, covered, np.array(form.corners), least) > 1
    return strokes.crests(canvas.contrast, covered, *form.centre, form.radius, least) > 2


def _band_around(blob: Blob, zone: Bytes) -> list[Runs]:
    near = np.zeros_like(zone)
    stamp(near, grow(blob.runs, round(0.3 * blob.size + 10)), 0, 0, 1)
    return pieces(runs_from(near * zone, strokes.JUDGED), MIN_STROKE)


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
