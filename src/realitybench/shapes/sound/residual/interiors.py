"""On an object: its paint, under shading, a highlight or two, and a fine, even texture.

Shade on a convex body grows towards its rim, so it leaves no valley between two brighter places.
Writing, a face, a hole or a pattern does, or else makes a ridge that is no highlight.
"""

import math

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.pixels.moments import measure
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import ROW, Runs, grow
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.residual import figures, patterns
from realitybench.shapes.sound.residual.figures import CLEAR, SHARP_STEP
from realitybench.shapes.sound.residual.floors import is_floor_shadow
from realitybench.shapes.sound.residual.marks import (
    DUST_AREA,
    StrayMark,
    mark_of,
    peak_and_sum,
    runs_from,
    stamp,
)
from realitybench.shapes.sound.residual.plain import PlainSurface
from realitybench.shapes.sound.residual.surfaces import INSET, Surface, is_flat
from realitybench.shapes.sound.residual.two_tones import drawn_in_two_tones

Levels = NDArray[np.int16]

SMALL, TINY, RIM_INSETS = 64, 36, (2, 4)  # sizes of objects, and narrower insets for those
RELIEF, MOST_RELIEF = 20, 34  # the least depth or height that counts, without and with texture
EIGHTHS = (7, 8, 5)  # how much each channel counts: the eye sees little detail in blue
TEXTURED = 6
SOFT_VALLEY = 48  # light that is reflected onto a rim leaves a shallower one
SHARP = 0.42  # the steepest step over 2 px, as a share of the depth or height
NOISE = 6  # that compression adds to a step
MIN_AREA, MIN_INK, MOST_PIECES = 14, 800, 40  # ink is the sum of the depths or heights
OTHER_HUE, OTHER_HUE_SHARE = 23, 0.15  # in degrees, and of the surface
# A highlight's area is a share of the object's, and its distance from the centre of its size.
GLINT_AREA, SHEEN_AREA, STARK = 0.08, 0.4, 110
SPARKLE = 50  # in pixels: so small a highlight looks sharp even if it is soft
WHITE = 240  # on such a background, a hole and a highlight look the same
OFF_CENTRE, ON_RIM = 0.1, 0.27
CONVEX, CAP, OVAL, MOST_HIGHLIGHTS = 0.8, 0.85, 0.9, 3
SLOT, SLOT_AWAY = 0.7, 0.35  # in sizes: no straight glint is so long, but along the rim
BLOTCH, ONE_SIDED = 0.7, 0.55  # of the least relief; the area of one sign, over the other's
MOST_LIT_CORNERS, TWIN = 4, 0.6


def marks_within(whole: Surface, canvas: Canvas) -> list[StrayMark]:
    blob, footprint, bare, surface, neighbours, on_it, is_all_flat = whole
    x0, y0, *_ = blob.box
    found = []
    if blob.area < blob.filled_area and footprint is blob.runs and not blob.is_covered:
        found += figures.odd_hollow(blob, canvas)
    if not is_all_flat:
        plain = PlainSurface(blob, canvas, bare, surface)
        if not plain.is_blank:
            drawn = plain.figures(neighbours)
            if not is_flat(canvas.rgb, surface, x0, y0):
                drawn = _on_surface(blob, canvas, surface, bool(on_it)) or drawn
            if on_it and not drawn:
                drawn = _detached(blob, canvas, bare, surface)
            found += _without_shadows(drawn, plain, on_it) if drawn and on_it else drawn
    if not found and blob.size < SMALL and all(o.filled_area <= DUST_AREA for o in on_it):
        found = _to_the_rim(blob, footprint, neighbours, canvas)
    return [mark_of(runs + y0 * ROW + x0) for runs in found]


def _to_the_rim(blob: Blob, footprint: Runs, neighbours: list[Blob], canvas: Canvas) -> list[Runs]:
    """The inset would hide half of a small object, and so most of what is drawn on it."""
    x0, y0, x1, y1 = blob.box
    for inset in RIM_INSETS:  # the second is clear of a blurred edge or an outline
        surface = np.zeros((y1 - y0 + 1, x1 - x0 + 1), np.uint8)
        stamp(surface, grow(footprint, -inset - int(blob.swell)), x0, y0, 1)
        for other in neighbours:
            stamp(surface, grow(other.runs, inset), x0, y0, 0)
        if drawn := drawn_in_two_tones(blob, canvas.rgb, surface):
            return drawn
        is_tight = inset == RIM_INSETS[0] and not neighbours and blob.size < TINY
        if is_tight and patterns.is_patterned(canvas.rgb, surface, x0, y0):
            return [runs_from(surface, 1)]
    return []


def _without_shadows(drawn: list[Runs], floor: PlainSurface, on_it: list[Blob]) -> list[Runs]:
    """An object is the floor for those that lie on it."""
    if len(drawn) > 3 * len(on_it):
        return drawn
    (x0, y0, *_), canvas = floor.blob.box, floor.canvas
    covered = np.ones_like(canvas.contrast)
    stamp(covered, runs_from(floor.bare, 1), -x0, -y0, 0)
    return [
        runs
        for runs in drawn
        if not any(
            is_floor_shadow(mark_of(runs + y0 * ROW + x0), other, canvas.rgb, floor.paint, covered)
            for other in on_it
        )
    ]


def _detached(blob: Blob, canvas: Canvas, bare: Bytes, surface: Bytes) -> list[Runs]:
    """Around an object that lies on another, an outline or a shadow starts at that object."""
    valleys, ridges, *_ = _relief(canvas.rgb, bare, *blob.box[:2])
    room, found, bare = bare - surface, [], bare.copy()
    for rim in pieces(runs_from(ridges, RELIEF), MIN_AREA)[:MOST_PIECES]:
        if not figures.is_afloat(rim, bare, CLEAR):  # a light outline, whose shadow starts there
            stamp(bare, grow(rim, INSET), 0, 0, 0)
    for relief, allowed in ((valleys, 0), (ridges, MOST_HIGHLIGHTS)):
        islands = [
            runs
            for runs in pieces(runs_from(relief, SOFT_VALLEY), MIN_AREA)[:MOST_PIECES]
            if peak_and_sum(room, runs)[0]
            and peak_and_sum(relief, runs)[1] > 2 * MIN_INK
            and figures.is_afloat(runs, bare, CLEAR)
        ]
        found += islands * (len(islands) > allowed)
    return found


def _on_surface(blob: Blob, canvas: Canvas, surface: Bytes, is_partly_hidden: bool) -> list[Runs]:
    x0, y0, *_ = blob.box
    valleys, ridges, steps, texture = _relief(canvas.rgb, surface, x0, y0)
    least = min(MOST_RELIEF, RELIEF + texture // 2)
    if texture >= TEXTURED:  # the blur that calms a texture has softened every edge
        steps = np.minimum(steps, 127) * 2
    found = []
    for runs in pieces(runs_from(valleys, least), MIN_AREA)[:MOST_PIECES]:
        depth, ink = peak_and_sum(valleys, runs)
        if ink < MIN_INK * (least / RELIEF) ** 2:
            continue
        is_sharp = depth > 1.3 * least and peak_and_sum(steps, runs)[0] > SHARP * depth + NOISE
        if depth > SOFT_VALLEY + least - RELIEF or (is_sharp and not _is_facet(runs, blob)):
            found.append(runs)
    found += _not_highlights(canvas, blob, surface, is_partly_hidden, ridges, steps, least)
    if not found and blob.size > SMALL and not is_partly_hidden:
        found = _soft_strokes(valleys, ridges, surface, least)
    foreign, share = _other_hues(canvas.rgb, surface, x0, y0, *blob.rgb)
    if share > OTHER_HUE_SHARE:
        found += pieces(runs_from(foreign, 1), 4 * MIN_AREA)[:MOST_PIECES]
    if not found and patterns.is_patterned(canvas.rgb, surface, x0, y0):
        return [runs_from(surface, 1)]
    if found or texture >= TEXTURED:
        return found
    if blob.size >= SMALL and not is_partly_hidden and steps[surface > 0].max() > SHARP_STEP:
        found = drawn_in_two_tones(blob, canvas.rgb, surface)
    return found or figures.odd_face(blob, canvas, surface)


def _soft_strokes(valleys: Bytes, ridges: Bytes, surface: Bytes, least: int) -> list[Runs]:
    """Blurred writing is darker or lighter, and bends. Blotches are both, and a streak is one."""
    (lesser, _), (greater, relief) = sorted(
        ((np.count_nonzero(plane >= BLOTCH * least), plane) for plane in (valleys, ridges)),
        key=lambda counted: counted[0],
    )
    if lesser >= ONE_SIDED * greater:
        return []
    bent, is_figure = [], False
    for runs in pieces(runs_from(relief, least), SPARKLE)[:MOST_PIECES]:
        area, _, _, holes, (_, hull), _ = measure(runs)
        if area < CONVEX * hull and figures.is_afloat(runs, surface):
            bent.append(runs)
            is_figure |= bool(holes) or figures.is_compact(runs)
    return bent if len(bent) > 1 or is_figure else []


def _is_facet(runs: Runs, blob: Blob) -> bool:
    """Whether it is a long strip near the rim, as a bevel's shaded side is."""
    area, (x0, y0, x1, y1), (x, y), *_ = measure(runs)
    away = math.dist((x + blob.box[0], y + blob.box[1]), blob.centroid)
    length = math.hypot(x1 - x0, y1 - y0)
    return away > ON_RIM * blob.size and length > blob.size / 4 and area < length**2 / 4


def _may_glint(blob: Blob, canvas: Canvas, place: tuple[float, float]) -> bool:
    """A sharp spot is a dot if it is in the middle, and a hole if it has a background's colour."""
    x0, y0, x1, y1 = blob.box
    x, y, ground = x0 + place[0], y0 + place[1], canvas.background.colour
    middles = blob.centroid, ((x0 + x1) / 2, (y0 + y1) / 2)
    noise = NOISE + canvas.background.grain
    is_hole = min(ground) < WHITE and canvas.contrast[round(y), round(x)] < noise
    return not is_hole and all(math.dist((x, y), m) > OFF_CENTRE * blob.size for m in middles)


def _not_highlights(
    canvas: Canvas,
    blob: Blob,
    surface: Bytes,
    is_partly_hidden: bool,
    ridges: Bytes,
    steps: Bytes,
    least: int,
) -> list[Runs]:
    """A highlight is one simple spot. If it has a sharp edge, it is small and off the centre."""
    centre = blob.centroid[0] - blob.box[0], blob.centroid[1] - blob.box[1]
    wrong, soft, glints, lit = [], [], [], []
    raised = pieces(runs_from(ridges, least), MIN_AREA)[:MOST_PIECES]
    may_be_flecks = len(raised) > 1 and least >= RELIEF + TEXTURED // 2  # of a texture
    for ridge in raised:
        height, ink = peak_and_sum(ridges, ridge)
        if height < 1.3 * least or ink < MIN_INK * (least / RELIEF) ** 2:
            continue
        own = np.zeros_like(ridges)
        stamp(own, ridge, 0, 0, 1)
        for runs in pieces(runs_from(own * ridges, max(least, height // 2)), MIN_AREA):
            area, box, middle, holes, (_, hull), _ = measure(runs)
            share, away = area / blob.filled_area, math.dist(middle, centre) / blob.size
            is_faint_cap = height < STARK / 2 and area > CAP * hull  # a sheen that fades downwards
            is_simple = not holes and (is_faint_cap or len(runs) < 1.3 * (box[3] - box[1] + 1))
            is_spot = is_simple and area > CONVEX * hull
            is_sharp = peak_and_sum(steps, runs)[0] >= SHARP * height + NOISE
            is_plain = is_sharp and is_spot and not may_be_flecks
            is_loose = is_plain and figures.is_afloat(runs, surface, CLEAR)
            if is_loose and area > SPARKLE and figures.ovalness(runs) < OVAL:
                wrong.append(runs)  # a figure with corners
                continue
            is_long = math.dist(box[:2], box[2:]) > SLOT * blob.size
            if is_plain and is_long and height >= STARK and away < SLOT_AWAY:
                wrong.append(runs)  # a bar across it
                continue
            if away > ON_RIM and height < STARK and is_simple:
                lit += [runs] * (is_plain and not _is_facet(runs, blob))
                continue  # a lit facet or edge
            is_sheen = is_partly_hidden and not holes and height < STARK and share > GLINT_AREA / 2
            fits = is_spot or is_sheen or (is_simple and away > ON_RIM)
            if not is_sharp:
                fits = (fits or is_partly_hidden or height < SOFT_VALLEY + least - RELIEF) and (
                    height < STARK or share < SHEEN_AREA / 2
                )
                soft += [runs] * (fits and height >= STARK / 2)
            else:
                fits = (
                    fits
                    and (area < SPARKLE or _may_glint(blob, canvas, middle))
                    and share < (SHEEN_AREA if height < STARK else GLINT_AREA)
                )
                glints += [(area, height, runs)] * fits
            wrong += [runs] * (not fits)
    brightest = max((height for _, height, _ in glints), default=0)
    areas = sorted(area for area, height, _ in glints if height > TWIN * brightest)
    # Two glints of one size and brightness are a pair of eyes, or of letters.
    are_twins = sum(areas[:-1]) > TWIN * sum(areas[-1:])
    are_twins |= len(areas) > 2 and areas[0] > max(SPARKLE, TWIN * areas[1])
    if len(soft) + len(glints) > MOST_HIGHLIGHTS or are_twins:
        wrong += soft + [runs for *_, runs in glints]
    return wrong + lit * (len(lit) > MOST_LIT_CORNERS)


@inlined
def _quantile(counts: NDArray[np.int64], share: float) -> int:
    wanted, level = share * counts.sum(), 0
    while level < len(counts) - 1 and wanted > counts[level]:
        wanted -= counts[level]
        level += 1
    return level


@inlined
def _texture(planes: Levels, surface: Bytes) -> int:
    """How rough the calmest quarter of the surface is. Writing leaves that much untouched."""
    counts = np.zeros(256, np.int64)
    for y in range(2, surface.shape[0] - 2, 3):
        for x in range(2, surface.shape[1] - 2, 3):
            if surface[y, x]:
                most = 0
                for c in range(3):
                    twice = 2 * planes[c, y, x]
                    most = max(most, abs(planes[c, y, x - 2] + planes[c, y, x + 2] - twice))
                    most = max(most, abs(planes[c, y - 2, x] + planes[c, y + 2, x] - twice))
                counts[min(most, 255)] += 1
    return _quantile(counts, 0.25)


@inlined
def _blur_down(plane: Levels, surface: Bytes, radius: int) -> Levels:
    """The mean of the surface's pixels up and down each column, transposed."""
    height, width = plane.shape
    out = np.empty((width, height), np.int16)
    sums, counts = np.empty(width, np.float32), np.empty(width, np.float32)
    for y in range(height):
        for x in range(width):
            sums[x], counts[x] = 0, 1e-3
        for row in range(max(0, y - radius), min(height, y + radius + 1)):
            for x in range(width):
                sums[x] += plane[row, x] * surface[row, x]
                counts[x] += surface[row, x]
        for x in range(width):
            out[x, y] = np.int16(sums[x] / counts[x])
    return out


@compiled
def _relief_down(
    plane: Levels, surface: Bytes, usual: int, valleys: Bytes, ridges: Bytes, steps: Bytes
) -> None:
    """Along each column, how far a pixel is below or above both sides and the usual level."""
    height, width = plane.shape
    size, level, zero = np.uint64(width), np.int16(usual), np.int16(0)
    own, on = plane.ravel(), surface.ravel()
    # Flat loops are long enough to vectorise, so only the running extremes go row by row.
    highs, lows = np.empty(len(own), np.int16), np.empty(len(own), np.int16)
    for i in range(len(own)):
        highs[i], lows[i] = own[i] * (on[i] > 0), own[i] if on[i] else np.int16(255)
    high_above, low_above = np.zeros(len(own), np.int16), np.full(len(own), 255, np.int16)
    for at in range(len(own) - width):
        high_above[np.uint64(at) + size] = max(high_above[at], highs[at])
    for at in range(len(own) - width):
        low_above[np.uint64(at) + size] = min(low_above[at], lows[at])
    for y in range(height - 3, 0, -1):
        first = np.uint64(y * width)
        for at in range(first, first + size):
            highs[at], lows[at] = max(highs[at], highs[at + size]), min(lows[at], lows[at + size])
    valley, ridge, step = valleys.ravel(), ridges.ravel(), steps.ravel()
    start, stop = size, np.uint64(max(0, len(own) - width))
    for at in range(start, stop):
        depth = np.int16(min(level, min(highs[at], high_above[at])) - own[at])
        valley[at] = max(np.int16(valley[at]), depth if on[at] else zero)
    for at in range(start, stop):
        rise = np.int16(own[at] - max(level, max(lows[at], low_above[at])))
        ridge[at] = max(np.int16(ridge[at]), rise if on[at] else zero)
    for at in range(start, stop):
        up, down = own[at - size], own[at + size]
        step[at] = max(np.int16(step[at]), np.int16(max(up, down) - min(up, down)))


@inlined
def _transposed(values: Bytes) -> Bytes:
    out = np.empty((values.shape[1], values.shape[0]), values.dtype)
    for y in range(values.shape[0]):
        for x in range(values.shape[1]):
            out[x, y] = values[y, x]
    return out


@compiled
def _relief(rgb: Bytes, surface: Bytes, x0: int, y0: int) -> tuple[Bytes, Bytes, Bytes, int]:
    """Each pixel's valley, ridge and step in its worst channel, and the surface's texture."""
    height, width = surface.shape
    planes, counts = np.empty((3, height, width), np.int16), np.zeros((3, 256), np.int64)
    for y in range(height):
        row = rgb[y0 + y].reshape(-1)[3 * x0 :]
        for x in range(width):
            planes[0, y, x] = row[3 * x] * EIGHTHS[0] >> 3
            planes[1, y, x] = row[3 * x + 1] * EIGHTHS[1] >> 3
            planes[2, y, x] = row[3 * x + 2] * EIGHTHS[2] >> 3
    for y in range(0, height, 2):
        for x in range(0, width, 2):
            for c in range(3):
                counts[c, planes[c, y, x]] += surface[y, x]
    texture, turned = _texture(planes, surface), _transposed(surface)
    found, across = np.zeros((3, height, width), np.uint8), np.zeros((3, width, height), np.uint8)
    for c in range(3):
        plane, usual = planes[c], _quantile(counts[c], 0.5)
        if texture >= TEXTURED:
            radius = 2 if texture < 2 * TEXTURED else 3
            plane = _blur_down(_blur_down(plane, surface, radius), turned, radius)
        _relief_down(plane, surface, usual, found[0], found[1], found[2])
        _relief_down(_transposed(plane), turned, usual, across[0], across[1], across[2])  # type: ignore[arg-type]
    for kind in range(3):
        for y in range(height):
            for x in range(width):
                found[kind, y, x] = max(found[kind, y, x], across[kind, x, y])
    return found[0], found[1], found[2], texture


@compiled
def _other_hues(
    rgb: Bytes, surface: Bytes, x0: int, y0: int, red: float, green: float, blue: float
) -> tuple[Bytes, float]:
    """The colourful pixels whose hue is far from the paint's, and their share of the surface."""
    own_u, own_v = red - (green + blue) / 2, 0.866 * (green - blue)
    own, limit = own_u**2 + own_v**2, math.cos(math.radians(OTHER_HUE)) ** 2
    out, foreign, total = np.zeros(surface.shape, np.uint8), 0, 1
    for y in range(surface.shape[0]):
        for x in range(surface.shape[1]):
            if surface[y, x]:
                r, g, b = (
                    float(rgb[y0 + y, x0 + x, 0]),
                    float(rgb[y0 + y, x0 + x, 1]),
                    float(rgb[y0 + y, x0 + x, 2]),
                )
                u, v = r - (g + b) / 2, 0.866 * (g - b)
                along, chroma = u * own_u + v * own_v, u * u + v * v
                out[y, x] = chroma > own / 4 and along * abs(along) < limit * own * chroma
                foreign, total = foreign + out[y, x], total + 1
    return out, foreign / total
