"""Figures drawn with what is otherwise let pass: grain, an effect, a rim or a hollow.

Each of those is plain. Grain is everywhere, an effect has no holes, and the inner edge of a rim
or a stroke follows the silhouette.
"""

import math

import numpy as np

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.pixels.outlines import paint
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import COLUMN_MASK, ROW, ROW_SHIFT, Runs, area_of, grow
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.detection.contours import spans, trace
from realitybench.shapes.sound.detection.shape_fit import fit_shape
from realitybench.shapes.sound.residual.marks import peak_and_sum, runs_from, stamp

CELLS, CROWD, CROWD_OVER_USUAL = 8, 8, 3  # cells along a side, and dots in one of them
HOLE_LEVELS, MIN_HOLE, LARGEST_HOLE = (24, 60, 130), 14, 0.02  # the last is of the picture
SHARP_STEP = 40  # between the mean levels on either side of an edge
INNER_MISFIT = 1.5  # an inner edge is found less exactly than an outer one
MIN_INNER, MIN_INNER_SHARE = 400, 0.3  # in pixels, and of the object's area
FILL, DEEPEST_SHADE = 45, 0.35  # a fill's contrast, and what a shadow leaves of the brightness
AFLOAT = 0.8  # of the band around a figure, that lies on the surface
CLEAR = 0.95  # the same for one that touches no edge


def crowded(dots: list[Runs], canvas: Canvas) -> list[Runs]:
    """The dots that stand far closer together than in the rest of the picture."""
    if len(dots) <= CROWD:
        return []
    places = np.array([dot[0, 0] for dot in dots])
    rows = (places >> ROW_SHIFT) * CELLS // canvas.height
    cells = rows * CELLS + (places & COLUMN_MASK) * CELLS // canvas.width
    counts = np.bincount(cells, minlength=CELLS**2)
    most = CROWD + CROWD_OVER_USUAL * np.median(counts)
    return [dot for dot, count in zip(dots, counts[cells], strict=True) if count > most]


def holes_in_effects(canvas: Canvas, covered: Bytes, sources: list[Blob]) -> list[Runs]:
    """Sharp gaps within an outline, a shadow or a reflection."""
    contrast, least = canvas.contrast, SHARP_STEP + 2 * canvas.background.grain
    weakness = ~contrast | covered * np.uint8(255)
    strongest = 255 - int(weakness.min())
    for level in (level for level in HOLE_LEVELS if strongest > max(level, least)):
        gaps = pieces(runs_from(weakness, 256 - level), MIN_HOLE, LARGEST_HOLE * contrast.size)
        holes = [
            gap
            for gap in gaps
            if not peak_and_sum(covered, gap)[0]
            and _step_around(gap, contrast)[0] > least
            and not _is_walled_in(gap, sources)
        ]
        if holes:
            return holes
    return []


def _is_walled_in(gap: Runs, sources: list[Blob]) -> bool:
    """Whether it may be a hollow shape's middle, or a pocket between objects."""
    _, (x0, y0, x1, y1), *_ = trace(gap)
    near = []
    for blob in sources:
        (left, top, right, bottom), reach = blob.box, 0.3 * blob.size
        if max(left - x1, x0 - right, top - y1, y0 - bottom) < reach:
            near.append(blob)
    return len(near) > 1 or not all(blob.is_solid_shape for blob in near)


def odd_hollow(blob: Blob, canvas: Canvas) -> list[Runs]:
    """A hollow shape's middle, if that has another shape, or a fill that is no shadow."""
    x0, y0, x1, y1 = blob.box
    empty = np.zeros((y1 - y0 + 1, x1 - x0 + 1), np.uint8)
    stamp(empty, spans(blob.runs), x0, y0, 1)
    stamp(empty, blob.runs, x0, y0, 0)
    window, light, found = np.s_[y0 : y1 + 1, x0 : x1 + 1], max(canvas.background.colour), []
    for hole in pieces(runs_from(empty, 1), int(MIN_INNER_SHARE * blob.filled_area)):
        within = paint(hole, 0, 0, *empty.shape[::-1])
        if np.median(canvas.tint[window][within]) >= canvas.min_tint:
            continue  # another object, or a glow
        is_filled = bool(np.median(canvas.contrast[window][within]) > FILL)
        if is_filled and DEEPEST_SHADE * light < np.median(canvas.rgb[window][within]) < light:
            is_filled = False
        if is_filled or (area_of(hole) >= MIN_INNER and not _has_shape_of(blob, hole)):
            found.append(hole)
    return found


def odd_face(blob: Blob, canvas: Canvas, surface: Bytes) -> list[Runs]:
    """A large, bright figure of another shape, for which the rest of the object is a dark rim."""
    if np.count_nonzero(surface) <= MIN_INNER:
        return []
    x0, y0, x1, y1 = blob.box
    levels = canvas.rgb[y0 : y1 + 1, x0 : x1 + 1, int(np.argmax(blob.rgb))] * surface
    shades = np.sort(levels[::3, ::3][surface[::3, ::3] > 0])
    if not len(shades):
        return []
    dark, light = int(shades[len(shades) // 20]), int(shades[len(shades) * 3 // 4])
    if light - dark < SHARP_STEP:
        return []
    return [
        face
        for face in pieces(runs_from(levels, (dark + light) // 2), _least_inner(blob))
        if is_afloat(face, surface)
        and -_step_around(face, levels)[0] > max(SHARP_STEP, (light - dark) / 2)
        and not _has_shape_of(blob, face)
    ]


def is_afloat(runs: Runs, surface: Bytes, share: float = AFLOAT) -> bool:
    """Whether the surface goes on around it. A facet ends at the surface's edge."""
    return _step_around(runs, surface)[1] >= share


def ovalness(runs: Runs) -> float:
    """Its area over that of the ellipse with its moments: 0.95 for a square, 0.83 a triangle."""
    _, (x0, y0, x1, y1), area, *_ = trace(runs)
    places = np.nonzero(paint(runs, x0, y0, x1 - x0 + 1, y1 - y0 + 1))
    spread = np.cov(places, bias=True) + np.eye(2) / 12
    return area / (4 * math.pi * math.sqrt(np.linalg.det(spread)))


def is_compact(runs: Runs) -> bool:
    """Whether it covers its own centre, and spreads about as far in every direction."""
    _, (x0, y0, x1, y1), *_ = trace(runs)
    places = np.nonzero(mask := paint(runs, x0, y0, x1 - x0 + 1, y1 - y0 + 1))
    least, most = np.linalg.eigvalsh(np.cov(places, bias=True))
    return bool(mask[round(places[0].mean()), round(places[1].mean())] and most < 2 * least)


def _least_inner(blob: Blob) -> int:
    return max(MIN_INNER, int(MIN_INNER_SHARE * blob.filled_area))


def _has_shape_of(blob: Blob, runs: Runs) -> bool:
    contour, _, _, area, x, y = trace(runs)
    seen = np.ones(len(contour), np.bool_)
    return fit_shape(str(blob.shape), contour, seen, (x, y), area).misfit <= INNER_MISFIT


@compiled
def _step_around(runs: Runs, values: Bytes) -> tuple[float, float]:
    """How much higher the mean is in a band around the runs than in them, and the band's mean."""
    height, width = values.shape
    wide = grow(runs, 2)
    area, within, total = area_of(runs), peak_and_sum(values, runs)[1], 0
    for i in range(len(wide)):
        y = (wide[i, 0] + ROW // 2) >> ROW_SHIFT  # a grown run may start left of the picture
        if 0 <= y < height:
            for x in range(max(0, wide[i, 0] - y * ROW), min(width, wide[i, 1] - y * ROW)):
                total += values[y, x]
    around = (total - within) / (area_of(wide) - area)
    return around - within / area, around
