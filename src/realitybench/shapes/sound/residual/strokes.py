"""Effects run along a silhouette. What runs across one is a stroke of some other figure.

From a pixel of an outline, a shadow, a glow or a bevel, a walk parallel to the silhouette meets no
edge in at least one direction. From a letter, a dot or a tile's corner, it soon meets one in both.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes
from realitybench.shapes.sound.detection.contours import Floats

HIDDEN, SEEN, JUDGED = 0, 1, 2  # what a pixel of a zone is
WALK, SHORTEST_WALK, LONGEST_WALK = 0.3, 10, 24  # a share of the object's size, and pixels
STRIDE = 2  # between the pixels that are judged, and between the steps of a walk
SWAY = 1.2  # how far an effect's own edge may stray from the walk
STEEP, STEEP_SHARE = 0.7, 0.45  # an edge's rise in two steps: of the least change, and of its own
SHARP_REACH, SHARP_REACH_PX, SOFT_REACH, SOFT_REACH_PX = 0.22, 9, 0.9, 14
FLOOR_ABOVE, FLOOR_BELOW, FLOOR_WIDTH = 0.3, 0.6, 1.1  # in sizes: where effects lie level
SIDE_END, BULGE = 0.06, 3  # where a side's ends are, and in pixels how much deeper its middle is

Change = tuple[int, int, int]


@inlined
def visibility(red: int, green: int, blue: int) -> int:
    """How plain a change of colour is. The eye sees one of hue alone about half as well."""
    return max(
        abs(5 * red + 9 * green + 2 * blue) >> 4, max(abs(red), max(abs(green), abs(blue))) >> 1
    )


def silhouettes(blobs: Iterable[Blob]) -> Floats:
    """For each shape its x, y, size, foot and radius, then each side's normal and offset."""
    rows = [
        [*form.centre, blob.size, blob.box[3], form.radius, *form.sides(math.inf)]
        for blob in blobs
        if (form := blob.form)
    ]
    return np.array(rows, np.float64).reshape(-1, 17)


@compiled
def zone_of(contrast: Bytes, covered: Bytes, least: int) -> Bytes:
    zone, level = np.empty_like(covered), np.uint8(least)
    for y in range(len(zone)):
        for x in range(zone.shape[1]):
            shown = np.uint8(JUDGED) if contrast[y, x] >= level else np.uint8(SEEN)
            zone[y, x] = np.uint8(HIDDEN) if covered[y, x] else shown
    return zone


@compiled
def _edge_ahead(
    rgb: Bytes,
    zone: Bytes,
    origin: tuple[int, int],
    start: tuple[int, int],
    heading: tuple[float, float, float],
    steps: int,
    least: int,
) -> Change:
    """The change of colour at the edge that a walk meets, or zeros. `heading` ends in its bend."""
    (dx, dy, bend), x, y = heading, start[0] + 0.5, start[1] + 0.5
    cos, row, column = 1 - bend * bend / 2, start[1] + origin[1], start[0] + origin[0]
    pixel = rgb[row, column]
    own = np.int64(pixel[0]), np.int64(pixel[1]), np.int64(pixel[2])
    dx, dy = dx - dy * bend / 2, dy + dx * bend / 2
    change, most, rise, last, before = (0, 0, 0), 0, 0, 0, 0
    for _ in range(steps):
        x, y = x + STRIDE * dx, y + STRIDE * dy
        if not (2 <= x < zone.shape[1] - 2 and 2 <= y < zone.shape[0] - 2 and zone[int(y), int(x)]):
            break
        row, column = int(y) + origin[1], int(x) + origin[0]
        red, green = rgb[row, column, 0] - own[0], rgb[row, column, 1] - own[1]
        blue = rgb[row, column, 2] - own[2]
        if 3 * visibility(red, green, blue) > least:
            for side in (-SWAY, SWAY):
                row, column = int(y + side * dx) + origin[1], int(x - side * dy) + origin[0]
                red = _nearer(red, rgb[row, column, 0] - own[0])
                green = _nearer(green, rgb[row, column, 1] - own[1])
                blue = _nearer(blue, rgb[row, column, 2] - own[2])
        seen = visibility(red, green, blue)
        rise, before, last = max(rise, seen - before), last, seen
        if seen > most:
            change, most = (red, green, blue), seen
        dx, dy = dx * cos - dy * bend, dy * cos + dx * bend
    is_edge = most >= least and rise >= max(STEEP * least, STEEP_SHARE * most)
    return change if is_edge else (0, 0, 0)


@inlined
def _nearer(a: int, b: int) -> int:
    """The value between the two that is nearest to 0."""
    return max(min(a, b), min(max(a, b), 0))


@compiled
def crosswise(rgb: Bytes, zone: Bytes, x0: int, y0: int, shapes: Floats, least: int) -> Bytes:
    """1 for each judged pixel that follows no silhouette near it. The zone starts at (x0, y0)."""
    height, width = zone.shape
    out, gaps = np.zeros((height, width), np.uint8), np.empty(len(shapes))
    ways = np.empty((5 * len(shapes), 4))  # to walk in: the heading, its bend, and the size
    for y in range(0, height - 1, STRIDE):
        row, most = zone[y], np.uint8(0)
        for x in range(width):
            most = max(most, row[x])
        for x in range(0, width - 1 if most == JUDGED else 0, STRIDE):
            if row[x] != JUDGED:
                continue
            px, py, nearest, count = x + x0, y + y0, np.inf, 0
            for i in range(len(shapes)):
                dx, dy, gaps[i] = px - shapes[i, 0], py - shapes[i, 1], np.inf
                if dx * dx + dy * dy > (2 * shapes[i, 2] + SOFT_REACH_PX) ** 2:
                    continue
                gap = math.sqrt(dx * dx + dy * dy) - shapes[i, 4] if shapes[i, 4] else -np.inf
                for k in range(5, 5 if shapes[i, 4] else 17, 3):
                    gap = max(gap, shapes[i, k] * px + shapes[i, k + 1] * py - shapes[i, k + 2])
                if gap < SOFT_REACH * shapes[i, 2] + SOFT_REACH_PX:
                    gaps[i], nearest = gap, min(nearest, abs(gap))
            for i in range(len(shapes)):
                if gaps[i] == np.inf:
                    continue
                dx, dy, size = px - shapes[i, 0], py - shapes[i, 1], shapes[i, 2]
                below = (py - shapes[i, 3]) / size
                is_on_floor = -FLOOR_ABOVE < below < FLOOR_BELOW and abs(dx) < FLOOR_WIDTH * size
                if is_on_floor and gaps[i] > 0:
                    count = _add(ways, count, 1.0, 0.0, 0.0, size)
                if abs(gaps[i]) > max(nearest, SHARP_REACH * size + SHARP_REACH_PX):
                    continue
                if shapes[i, 4]:
                    radius = max(gaps[i] + shapes[i, 4], 1e-9)
                    bend = STRIDE / max(radius, 4.0)
                    count = _add(ways, count, -dy / radius, dx / radius, bend, size)
                for k in range(5, 5 if shapes[i, 4] else 17, 3):
                    beyond = shapes[i, k] * px + shapes[i, k + 1] * py - shapes[i, k + 2]
                    if beyond >= min(gaps[i], 0.0) - 2:
                        count = _add(ways, count, -shapes[i, k + 1], shapes[i, k], 0.0, size)
            is_across = count > 0
            for i in range(count):
                dx, dy, bend = ways[i, 0], ways[i, 1], ways[i, 2]
                steps = int(min(max(WALK * ways[i, 3], SHORTEST_WALK), LONGEST_WALK) / STRIDE)
                a = _edge_ahead(rgb, zone, (x0, y0), (x, y), (dx, dy, bend), steps, least)
                b = a
                if a[0] or a[1] or a[2]:
                    b = _edge_ahead(rgb, zone, (x0, y0), (x, y), (-dx, -dy, -bend), steps, least)
                if a[0] * b[0] + a[1] * b[1] + a[2] * b[2] <= 0:
                    is_across = False
                    break
            if is_across:
                out[y, x] = out[y, x + 1] = out[y + 1, x] = out[y + 1, x + 1] = 1
    return out


@inlined
def _add(ways: Floats, count: int, dx: float, dy: float, bend: float, size: float) -> int:
    ways[count, 0], ways[count, 1], ways[count, 2], ways[count, 3] = dx, dy, bend, size
    return count + 1


@compiled
def bulging_sides(contrast: Bytes, covered: Bytes, corners: Floats, least: int) -> int:
    """Along how many sides a sharp band is deepest in the middle, as a plate behind it is.

    A band that does not reach a side's ends counts only if it is on more sides than a shadow.
    """
    count = partly = 0
    for i in range(len(corners)):
        x, y, x1, y1 = corners[i - 1, 0], corners[i - 1, 1], corners[i, 0], corners[i, 1]
        length = max(math.hypot(x1 - x, y1 - y), 1e-9)
        normal, depths = ((y1 - y) / length, (x - x1) / length), np.zeros(3)
        for k, along in enumerate((SIDE_END, 0.5, 1 - SIDE_END)):
            place = x + along * (x1 - x), y + along * (y1 - y)
            depths[k] = _band_depth(contrast, covered, place, normal, 0.3 * length + 10, least)
        if depths[1] >= max(depths[0], depths[2]) + BULGE:
            count += min(depths[0], depths[2]) > 0
            partly += depths[1] > 2 * BULGE
    return partly if partly > 2 else count


@compiled
def crests(contrast: Bytes, covered: Bytes, x: float, y: float, radius: float, least: int) -> int:
    """In how many places a sharp band around a circle is deepest, as a tile's corners are."""
    depths, count = np.zeros(16), 0
    for k in range(16):
        normal = math.cos(k * math.pi / 8), math.sin(k * math.pi / 8)
        place = x + radius * normal[0], y + radius * normal[1]
        depths[k] = _band_depth(contrast, covered, place, normal, 0.6 * radius + 12, least)
    for k in range(16):
        before, after, own = depths[k - 2], depths[k - 14], depths[k]
        is_highest = depths[k - 1] < own >= depths[k - 15]
        count += is_highest and min(before, after) > 0 and own >= max(before, after) + BULGE
    return count


@inlined
def _band_depth(
    contrast: Bytes,
    covered: Bytes,
    place: tuple[float, float],
    normal: tuple[float, float],
    reach: float,
    least: int,
) -> int:
    """How far beyond the object the contrast last falls sharply. 0 if it never does."""
    steps = depth = last = before = 0
    for k in range(-2, int(reach)):
        x, y = int(place[0] + k * normal[0] + 0.5), int(place[1] + k * normal[1] + 0.5)
        if not (0 < x < contrast.shape[1] - 1 and 0 < y < len(contrast) - 1):
            return 0
        if covered[y, x] and steps:
            break
        if not covered[y, x]:
            level, steps = np.int64(contrast[y, x]), steps + 1
            if before - level >= max(STEEP * least, before / 2):
                depth = steps
            before, last = last, level  # type: ignore[assignment]
    return depth


@compiled
def off_paint(rgb: Bytes, surface: Bytes, x0: int, y0: int) -> tuple[Bytes, int, Change]:
    """How visibly each pixel departs from the median colour, the median of that, and the colour."""
    height, width = surface.shape
    counts, total = np.zeros((4, 256), np.int64), 0
    for y in range(0, height, STRIDE):
        for x in range(0, width, STRIDE):
            if surface[y, x]:
                total += 1
                for c in range(3):
                    counts[c, rgb[y0 + y, x0 + x, c]] += 1
    red, green = _median(counts[0], total), _median(counts[1], total)
    blue, out = _median(counts[2], total), np.zeros((height, width), np.uint8)
    for y in range(height):
        row, on, line = rgb[y0 + y].reshape(-1)[3 * x0 :], surface[y], out[y]
        for x in range(width):
            seen = visibility(row[3 * x] - red, row[3 * x + 1] - green, row[3 * x + 2] - blue)
            line[x] = seen * on[x]
        for x in range(0, 0 if y % STRIDE else width, STRIDE):
            counts[3, line[x]] += on[x]
    return out, _median(counts[3], total), (red, green, blue)


@inlined
def _median(counts: NDArray[np.int64], total: int) -> int:
    level, seen = 0, counts[0]
    while 2 * seen < total:
        level += 1
        seen += counts[level]
    return level
