"""A picture has one style. Where like objects are flat, none has a texture, a bevel or a sheen.

So an object among flat ones may have only the plainest light: soft shade, and one oval highlight.
"""

import math
from statistics import median

import numpy as np

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.pixels.moments import measure
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import ROW, Runs, grow
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.detection.least_squares import Flags
from realitybench.shapes.sound.residual import figures, strokes
from realitybench.shapes.sound.residual.marks import (
    StrayMark,
    mark_of,
    peak_and_sum,
    runs_from,
    stamp,
)
from realitybench.shapes.sound.residual.surfaces import INSET, Surface

# Levels are those of `strokes.visibility`.
CALM, PLAIN, OVER_PEERS = 12, 20, 2.5  # the most unevenness of the peers, and the least of the one
MIN_AREA, MIN_PART, SLIVER = 20, 12, 3  # the last is half a width
RIM, RIM_SHARE = 4, 0.08  # beyond the inset, where an outline or compression may still show
PEER_SHARE, ROOMY = 0.75, 36  # an object under both sizes may be too small to show the style
SHARP = 0.3  # the steepest step over 2 px, as a share of the depth or height
CONVEX, OVAL, OFF_CENTRE = 0.9, 0.94, 0.08


def marks_unlike_peers(surfaces: list[Surface], canvas: Canvas) -> list[StrayMark]:
    solid = [s for s in surfaces if s.blob.is_solid_shape or s.footprint is not s.blob.runs]
    if all(surface.is_flat for surface in solid):
        return []
    levels = [_unevenness(surface, canvas) for surface in solid]
    if all(level is None or level > CALM for level in levels):
        return []
    marks = []
    for own, level in zip(solid, levels, strict=True):
        if level is None or level < PLAIN:
            continue
        peers = [
            (other.blob.shape, theirs)
            for other, theirs in zip(solid, levels, strict=True)
            if other is not own and theirs is not None
            if other.blob.size > min(PEER_SHARE * own.blob.size, ROOMY)
            if not _may_hide_style(other)
        ]
        calm = min(CALM, level / OVER_PEERS)
        if peers and median(theirs for _, theirs in peers) <= calm:
            twins = [theirs for shape, theirs in peers if shape == own.blob.shape]
            may_shine = not twins or max(twins) > calm  # it may be a ball among flat shapes
            x0, y0, *_ = own.blob.box
            drawn = _not_light(own, canvas, level, may_shine)
            marks += [mark_of(runs + y0 * ROW + x0) for runs in drawn]
    return marks


def is_oval(runs: Runs) -> bool:
    area, _, _, holes, (_, hull), _ = measure(runs)
    return not holes and area >= CONVEX * hull and figures.ovalness(runs) >= OVAL


def _may_hide_style(surface: Surface) -> bool:
    """An object that lies on it may cover its highlight."""
    return any(other.shape for other in surface.on_it)


def _unevenness(surface: Surface, canvas: Canvas) -> int | None:
    """How far its most different pixels are from its paint. None if too little of it shows."""
    if np.count_nonzero(surface.clear) < 2 * MIN_AREA:
        return None
    if surface.is_flat:
        return 0
    departure, *_ = strokes.off_paint(canvas.rgb, surface.clear, *surface.blob.box[:2])
    return int(np.partition(departure, -MIN_AREA, axis=None)[-MIN_AREA])


def _not_light(surface: Surface, canvas: Canvas, level: int, may_shine: bool) -> list[Runs]:
    (x0, y0, x1, y1), on = surface.blob.box, surface.clear
    departure, _, own = strokes.off_paint(canvas.rgb, on, x0, y0)
    rgb = canvas.rgb[y0 : y1 + 1, x0 : x1 + 1]
    is_lighter, steps = rgb.sum(axis=2) > sum(own), _steps(canvas.rgb, on, x0, y0)
    least = max(CALM, level // 2)
    inner, rim = np.zeros_like(on), int(min(RIM, RIM_SHARE * surface.blob.size))
    stamp(inner, grow(surface.footprint, -INSET - rim), x0, y0, 1)

    def parts(side: Flags) -> list[Runs]:
        found = pieces(runs_from(departure * side, least), MIN_PART)
        return [part for part in found if peak_and_sum(inner, part)[0]]

    def is_soft(part: Runs) -> bool:
        return peak_and_sum(steps, part)[0] < SHARP * peak_and_sum(departure, part)[0] + CALM / 4

    def is_shade(part: Runs) -> bool:
        # Of the shadow of an object that lies on it, a sliver may show.
        is_sliver = bool(surface.on_it) and not len(grow(part, -SLIVER))
        return (is_sliver or is_soft(part)) and not figures.is_afloat(part, on, figures.CLEAR)

    def is_highlight(part: Runs) -> bool:
        if not figures.is_afloat(part, on):
            return is_soft(part)
        _, _, (x, y), *_ = measure(part)
        away = math.dist((x + x0, y + y0), surface.blob.centroid) / surface.blob.size
        return may_shine and is_oval(part) and (away > OFF_CENTRE or is_soft(part))

    lights = parts(is_lighter)
    wrong = [part for part in lights if len(lights) > 1 or not is_highlight(part)]
    return wrong + [part for part in parts(~is_lighter) if not is_shade(part)]


@compiled
def _steps(rgb: Bytes, on: Bytes, x0: int, y0: int) -> Bytes:
    """How visibly the colour changes across each pixel, within the surface."""
    (height, width), steps = on.shape, np.zeros_like(on)
    for dy, dx in ((1, 0), (0, 1)):
        for y in range(dy, height - dy):
            for x in range(dx, width - dx):
                if on[y - dy, x - dx] and on[y + dy, x + dx]:
                    a, b = rgb[y0 + y + dy, x0 + x + dx], rgb[y0 + y - dy, x0 + x - dx]
                    red, green = np.int64(a[0]) - b[0], np.int64(a[1]) - b[1]
                    seen = strokes.visibility(red, green, np.int64(a[2]) - b[2])
                    steps[y, x] = max(steps[y, x], seen)
    return steps
