"""A surface of two flat tones. Light divides a body simply, and a drawing or a pattern does not.

This needs no wide margin or calm surroundings, so it sees what is drawn on a small object,
and what reaches the rim of a large one.
"""

import math
from collections.abc import Iterator

import numpy as np

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.pixels.moments import measure
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import Runs, area_of, grow
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes
from realitybench.shapes.sound.detection.contours import Floats
from realitybench.shapes.sound.residual import figures
from realitybench.shapes.sound.residual.marks import peak_and_sum, runs_from, stamp
from realitybench.shapes.sound.residual.strokes import visibility

MIN_SURFACE, MIN_FIGURE, MOST_PATCHES = 40, 50, 60
FAINTEST, PLAIN, BLOTCHY, STARK = 17, 21, 27, 42  # the visibility of the change between the tones
# The share of the variance that lies between the tones. A random texture has 0.64, a soft
# highlight about 0.7, and an even gradient 0.75.
MIXED, PARTED, FLAT = 0.6, 0.77, 0.79
MIN_CROSSINGS = 3  # where the tones blend, fewer are only a highlight or a shaded side
MILD_SHADE, OTHER_PAINT = 0.75, 20  # of the brightness; in levels, beyond what shade explains
DEEP_SHADE, STRONG_PAINT = 0.65, 30  # likewise, for a narrower patch to count
DARKEST, DARK_SHARE = 0.4, 0.15  # a darker tone, on so much of the surface, is no shaded side
MIN_PATCH, MIN_TILE, SQUAT = 14, 30, 3.3  # areas, and a patch's diagonal squared over its area
OPPOSED, OPPOSED_SHARE = 22, 0.12  # neither light nor shade raises one channel and lowers another
# Tiles: their number, their likeness in area and, unless the tones are flat, their share.
MANY, ALIKE, TILED = 5, 0.7, 0.18
SECOND = 0.045  # of the surface: a smaller second patch of one tone is a glint
EVEN = 0.45  # of the main tone's broad patches, for the other's to take turns with them
FACE, SPOT = 0.6, 0.3  # of the object's area: a face within a rim, and a highlight
CONVEX, OVAL = 0.82, 0.93
OFF_CENTRE, ON_RIM = 0.1, 0.25  # in sizes, from the centre


def drawn_in_two_tones(blob: Blob, rgb: Bytes, surface: Bytes) -> list[Runs]:
    sides, tones, parted = _split(rgb, surface, *blob.box[:2])
    if parted < MIXED or (parted < PARTED and _most_crossings(sides) < MIN_CROSSINGS):
        return []
    dark, light = tones
    if (seen := _visibility(change := light - dark)) < FAINTEST:
        return []
    whole, lighter = runs_from(sides, 1), runs_from(sides, 2)
    parts = runs_from((sides == 1).view(np.uint8), 1), lighter
    area = area_of(whole)
    if parted >= FLAT and (found := _figures(blob, surface, parts)):
        return found
    shade = dark.max() / light.max()
    is_dark = shade < DARKEST and area_of(parts[0]) > DARK_SHARE * area
    if parted >= FLAT and is_dark and blob.area > (1 - DARK_SHARE) * blob.filled_area:  # or hollow
        return [parts[0]]
    repainted = np.abs(light - dark / shade).max()
    if shade > MILD_SHADE and repainted < OTHER_PAINT:
        return []  # ribs, a weave or facets
    if _is_tiled(parts, *((MIN_PATCH, 0) if parted >= FLAT else (MIN_TILE, TILED * area))):
        return [whole]
    is_opposed = min(change.max(), -change.min()) > OPPOSED
    is_stark = parted >= PARTED and (seen >= STARK or is_opposed)
    is_plain = is_stark or (parted >= FLAT and seen >= PLAIN)
    radius = 1 if is_plain and (shade < DEEP_SHADE or repainted > STRONG_PAINT) else 2
    inner = np.zeros_like(surface)
    stamp(inner, grow(whole, -2), 0, 0, 1)
    minor, major = sorted((_broad_patches(p, radius, inner, is_stark) for p in parts), key=sum)
    take_turns = min(len(minor), len(major)) > 1 and sum(minor) > EVEN * sum(major)
    is_drawn = take_turns and (parted >= PARTED or seen > BLOTCHY)
    if is_plain:
        # A sheen may cut a corner off the main tone, so a second patch of that must be larger.
        is_drawn |= sum(own > SECOND * area for own in minor) > 1
        is_drawn |= bool(minor) and sum(own > 2 * SECOND * area for own in major) > 1
        is_drawn |= is_opposed and sum(minor) > OPPOSED_SHARE * area
    return [whole] * bool(is_drawn)


def _patches(part: Runs, radius: int) -> Iterator[tuple[Runs, int, bool]]:
    """Each patch that is broader than twice the radius: its core, its area, and if it is squat."""
    for core in pieces(grow(part, -radius), 1)[:MOST_PATCHES]:
        area, (x0, y0, x1, y1), *_ = measure(grow(core, radius))
        yield core, area, (x1 - x0 + 1) ** 2 + (y1 - y0 + 1) ** 2 < SQUAT * area


def _is_tiled(parts: tuple[Runs, Runs], least: int, cover: float) -> bool:
    """Whether it has many squat patches of one size. A texture's flecks differ."""
    areas = [own for part in parts for _, own, is_squat in _patches(part, 1) if is_squat]
    sets = ([a for a in areas if ALIKE * most < a <= most] for most in areas if most >= least)
    return any(len(tiles) >= MANY and sum(tiles) > cover for tiles in sets)


def _broad_patches(part: Runs, radius: int, inner: Bytes, is_stark: bool) -> list[int]:
    """Their areas. On the rim, a line is an outline, and a faint patch is a shaded corner."""
    return [
        area
        for core, area, is_squat in _patches(part, radius)
        if peak_and_sum(inner, core)[0] or (is_stark and is_squat and area >= MIN_PATCH)
    ]


def _figures(blob: Blob, surface: Bytes, parts: tuple[Runs, Runs]) -> list[Runs]:
    """Clear of the rim, a patch is a convex face, or else an oval highlight off the centre."""
    centre = blob.centroid[0] - blob.box[0], blob.centroid[1] - blob.box[1]
    found = []
    for part in parts:
        patches = pieces(part, MIN_FIGURE, FACE * blob.filled_area)
        for patch in patches if len(patches) < MANY else ():
            area, _, middle, holes, (_, hull), _ = measure(patch)
            if hull > FACE * blob.filled_area or not figures.is_afloat(
                patch, surface, figures.CLEAR
            ):
                continue
            away = math.dist(middle, centre) / blob.size
            if away > ON_RIM:
                continue  # a streak of light may be bent along the rim
            is_drawn = bool(holes) or area < CONVEX * hull
            if not is_drawn and area < SPOT * blob.filled_area:
                is_drawn = away < OFF_CENTRE or figures.ovalness(patch) < OVAL
            found += [patch] * is_drawn
    return found


@compiled
def _most_crossings(sides: Bytes) -> int:
    """How often a row or a column passes from one tone to the other, at most."""
    most, columns = 0, np.zeros(sides.shape[1], np.int64)
    for y in range(1, sides.shape[0]):
        row = 0
        for x in range(1, sides.shape[1]):
            row += sides[y, x] + sides[y, x - 1] == 3
            columns[x] += sides[y, x] + sides[y - 1, x] == 3
            most = max(most, max(row, columns[x]))
    return most


@compiled
def _visibility(change: Floats) -> int:
    return visibility(int(change[0]), int(change[1]), int(change[2]))


@compiled
def _split(rgb: Bytes, surface: Bytes, x0: int, y0: int) -> tuple[Bytes, Floats, float]:
    """1 for the darker tone and 2 for the lighter, their colours, and how well they are parted."""
    height, width = surface.shape
    sides, tones = np.zeros((height, width), np.uint8), np.zeros((2, 3))
    pixels, count, reds, greens, blues = np.empty((3, height * width), np.uint8), 0, 0, 0, 0
    for y in range(height):
        row = rgb[y0 + y].reshape(-1)[3 * x0 :]
        for x in range(width):
            if surface[y, x]:
                r, g, b, at = row[3 * x], row[3 * x + 1], row[3 * x + 2], np.uint64(count)
                pixels[0, at], pixels[1, at], pixels[2, at] = r, g, b
                reds, greens, blues, count = reds + r, greens + g, blues + b, count + 1
    if count < MIN_SURFACE:
        return sides, tones, 0.0

    rr = rg = rb = gg = gb = bb = 0.0
    for i in range(0, count, 3):
        dr, dg = pixels[0, i] - reds / count, pixels[1, i] - greens / count
        db = pixels[2, i] - blues / count
        rr, rg, rb = rr + dr * dr, rg + dr * dg, rb + dr * db
        gg, gb, bb = gg + dg * dg, gb + dg * db, bb + db * db
    red, green, blue = 0.5, 0.8, 0.3  # the power method, for the direction that varies most
    for _ in range(8):
        red, green, blue = (
            rr * red + rg * green + rb * blue,
            rg * red + gg * green + gb * blue,
            rb * red + gb * green + bb * blue,
        )
        length = math.copysign(
            max(math.hypot(math.hypot(red, green), blue), 1e-9), red + green + blue
        )
        red, green, blue = red / length, green / length, blue / length
    levels, variance = np.empty(count), 0.0
    usual = (reds * red + greens * green + blues * blue) / count
    for i in range(count):
        levels[i] = pixels[0, i] * red + pixels[1, i] * green + pixels[2, i] * blue - usual
        variance += levels[i] * levels[i] / count
    if variance < 1:
        return sides, tones, 0.0

    middle = between = 0.0
    before = -1
    for _ in range(4):  # two means. The levels sum to 0, so one side's sum gives the other's.
        above, total = 0, 0.0
        for level in levels:
            above, total = above + int(level > middle), total + level * (level > middle)
        if above == before:
            break
        before = above
        high, low = total / above, -total / (count - above)
        middle, between = (high + low) / 2, -high * low
    i = above = light_reds = light_greens = light_blues = 0
    for y in range(height):
        for x in range(width):
            if surface[y, x]:
                at = np.uint64(i)
                side = int(levels[at] > middle)
                light_reds += side * pixels[0, at]
                light_greens += side * pixels[1, at]
                light_blues += side * pixels[2, at]
                sides[y, x], above, i = 1 + side, above + side, i + 1
    tones[0] = reds - light_reds, greens - light_greens, blues - light_blues
    tones[1] = light_reds, light_greens, light_blues
    for c in range(3):
        tones[0, c], tones[1, c] = tones[0, c] / (count - above), tones[1, c] / above
    return sides, tones, between / variance
