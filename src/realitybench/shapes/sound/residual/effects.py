"""The effects that an object may have on its surroundings. Each clears what it explains.

`left` holds the contrast of the pixels that are still unexplained. An effect explains only as much
as the picture shows of it, so an object without a shadow has no room for one.
"""

import math

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.pixels.moments import Box
from realitybench.shapes.sound.detection.canvas import Bytes
from realitybench.shapes.sound.detection.contours import Floats

# Lengths are a share of the object's size, plus pixels.
OUTLINE, OUTLINE_PX = 0.08, 5
SHADOW, SHADOW_PX = 0.22, 6  # how far a sharp shadow is moved
DIRECTIONS, RAYS = 16, 9
LEEWAY, LEEWAY_PX = 1.3, 2.0  # in contrast, and in place
# What compression leaves beside an edge: a share of the object's contrast plus levels, so far out.
RINGING, RINGING_LEVELS, RINGING_PX = 0.07, 9, 12
MIRROR_CONTRAST, MIRROR_GAP, MIRROR_EVENNESS = 0.6, 0.2, 0.4
CELL = 4  # soft effects are followed in squares of this side
SOFT_REACH, SOFT_CONTRAST, SOFTER = 0.9, 200, 0.5
CONTACT, CONTACT_SOFTER = 0.12, 0.62  # a shadow is sharper where its object meets the floor
SOFTEST, SOFTENING_PX = 0.2, 50  # a shadow's edge gets softer with its distance from the object
CREST = 2.5  # a line's contrast, over that 3 px to either side
FLOATING = 0.3  # how far below an object its soft shadow may be darkest


@inlined
def _profile(
    contrast: Bytes,
    covered: Bytes,
    rgb: Bytes,
    contour: Floats,
    dx: float,
    dy: float,
    outline: int,
    light: float,
    out: Floats,
) -> None:
    """At each distance in one direction, the contrast that most of the facing edge has."""
    height, width = contrast.shape
    facing, count = np.empty(len(contour), np.int64), 0
    for i in range(len(contour)):
        x, y = int(contour[i, 0] + 4.5 * dx + 0.5), int(contour[i, 1] + 4.5 * dy + 0.5)
        outwards = contour[i, 2] * dx + contour[i, 3] * dy > 0.3
        if outwards and 0 <= x < width and 0 <= y < height and not covered[y, x]:
            facing[count] = i
            count += 1
    last, origins = np.zeros(RAYS), np.empty((RAYS, 2))
    for ray in range(RAYS if count else 0):
        i = facing[(2 * ray + 1) * count // (2 * RAYS)]
        origins[ray, 0], origins[ray, 1] = contour[i, 0], contour[i, 1]
    for k in range(2, len(out) if count else 0):
        first = second = third = 255.0  # the three lowest
        for ray in range(RAYS):
            x, y = int(origins[ray, 0] + k * dx + 0.5), int(origins[ray, 1] + k * dy + 0.5)
            if 0 < x < width - 1 and 0 < y < height - 1 and (k < 4 or not covered[y, x]):
                last[ray] = level = contrast[y, x]
                if level and k > outline:
                    lighter = max(rgb[y, x, 0], max(rgb[y, x, 1], rgb[y, x, 2])) > light + 8
                    last[ray] = 0 if lighter else level
            third = min(third, max(second, last[ray]))
            second, first = min(second, max(first, last[ray])), min(first, last[ray])
        out[k] = third if k <= OUTLINE_PX else min(third, max(out[k - 1], out[k - 2]))
    for k in range(OUTLINE_PX, 0, -1):
        out[k - 1] = max(out[k - 1], out[k])


@compiled
def clear_halo(
    left: Bytes,
    contrast: Bytes,
    covered: Bytes,
    rgb: Bytes,
    contour: Floats,
    box: Box,
    size: float,
    stroke: float,
    own: float,
    light: float,
    slack: int,
) -> Floats:
    """An outline, a blurred edge or a drop shadow follows the silhouette: along the whole edge
    that faces one way, it is equally deep and dark. Ears, a tile or a letter do not.

    Gives the halo's contrast in each direction, beyond the width of a thin outline.
    """
    height, width = left.shape
    outline = int(min(OUTLINE * size, stroke) + OUTLINE_PX)  # or a hollow shape only lines it
    reach = int(SHADOW * size + SHADOW_PX)
    margin = max(reach + 4, RINGING_PX)
    x0, y0 = max(0, box[0] - margin), max(0, box[1] - margin)
    x1, y1 = min(width, box[2] + margin + 1), min(height, box[3] + margin + 1)
    anything = np.uint8(0)
    for y in range(y0, y1):
        row = left[y, x0:x1]
        for x in range(len(row)):
            anything = max(anything, row[x])
    if not anything:
        return np.zeros(DIRECTIONS)

    cx, cy, half = (x0 + x1) / 2, (y0 + y1) / 2, int(math.hypot(x1 - x0, y1 - y0) / 2) + margin + 8
    spread = 2 + (box[2] - box[0] + box[3] - box[1]) // 120  # so that the contour has no gaps
    profiles, steps = np.zeros((DIRECTIONS, reach + 1)), np.empty((DIRECTIONS, 2))
    # For each direction and each line along it, where the object ends and where it begins.
    fronts, backs = np.full((DIRECTIONS, 2 * half), -1e6), np.full((DIRECTIONS, 2 * half), 1e6)
    for d in range(DIRECTIONS):
        dx, dy = math.cos(2 * math.pi * d / DIRECTIONS), math.sin(2 * math.pi * d / DIRECTIONS)
        steps[d, 0], steps[d, 1] = dx, dy
        _profile(contrast, covered, rgb, contour, dx, dy, outline, light, profiles[d])
        for i in range(len(contour)):
            px, py = contour[i, 0] - cx, contour[i, 1] - cy
            along, line = px * dx + py * dy, int(py * dx - px * dy + half)
            for signed in range(max(0, line - spread), min(2 * half, line + spread + 1)):
                near = np.uint64(signed)
                fronts[d, near], backs[d, near] = (
                    max(fronts[d, near], along),
                    min(backs[d, near], along),
                )
    for d in range(DIRECTIONS // 2):  # beyond an outline's width, a shadow is on one side only
        for k in range(outline + 1, reach + 1):
            a, b = profiles[d, k], profiles[d + DIRECTIONS // 2, k]
            profiles[d, k] = a if a > 2 * b else 0
            profiles[d + DIRECTIONS // 2, k] = b if b > 2 * a else 0

    ringing = max(slack, RINGING_LEVELS + RINGING * own)  # grain hides it, and does not add to it
    ceilings = np.array([LEEWAY * profiles[d].max() + ringing for d in range(DIRECTIONS)])
    ceiling, best = ceilings.max(), 0  # neighbours are mostly explained by the same direction
    for y in range(y0, y1):
        for x in range(x0, x1):
            level = left[np.uint64(y), np.uint64(x)]
            if not 0 < level <= ceiling:
                continue
            for turn in range(DIRECTIONS):
                d = (best + turn) % DIRECTIONS
                if level > ceilings[d]:
                    continue
                along = (x - cx) * steps[d, 0] + (y - cy) * steps[d, 1]
                line = int((y - cy) * steps[d, 0] - (x - cx) * steps[d, 1] + half)
                if along < backs[d, line]:
                    continue
                away = along - fronts[d, line]
                if away < -stroke:  # within a hollow shape
                    away = along - backs[d, line] - stroke
                k = max(0, int(0.92 * away - LEEWAY_PX + 1))
                allowed = LEEWAY * profiles[d, k] if k <= reach else 0.0
                if level <= allowed + (ringing if away < RINGING_PX else slack * (allowed > 0)):
                    left[y, x], best = 0, d
                    break
    return profiles[:, OUTLINE_PX + 1].copy()


@compiled
def clear_reflection(
    left: Bytes, contrast: Bytes, covered: Bytes, box: Box, own: float, slack: int
) -> None:
    """A reflection starts just below its object, is a much weaker copy, and fades evenly."""
    x0, top, x1, foot = box
    height, middle = foot - top + 1, (x0 + x1) // 2
    end = min(len(left) - 1, foot + int((1 + MIRROR_GAP) * height))
    start, peak = foot, 0.0
    for y in range(foot + 3, min(end, foot + int(MIRROR_GAP * height) + 5)):
        if peak < contrast[y, middle] <= MIRROR_CONTRAST * own:
            start, peak = y, float(contrast[y, middle])
    levels = np.full(max(0, end - foot), peak)
    for y in range(start + 1, end if peak else 0):
        level, is_hidden = 0.0, False
        for x in (middle - (x1 - x0) // 3, middle, middle + (x1 - x0) // 3):
            is_hidden |= covered[y, x] > 0
            level = max(level, contrast[y, x])
        faded = max(0.0, levels[y - foot - 1] - peak / height)
        levels[y - foot] = faded if is_hidden else min(levels[y - foot - 1], level)
        if levels[max(0, y - foot - 4)] - levels[y - foot] > 0.45 * peak:
            return
    if not peak or levels[min(len(levels) - 1, start - foot + int(0.7 * height))] > 0.6 * peak:
        return
    for depth in range(height // 10 + 2, height // 5 + 3):  # it is as wide as its object's foot
        y = min(start + depth, end - 1)
        for x in (middle - (x1 - x0) // 3, middle + (x1 - x0) // 3):
            is_mirrored = covered[max(top, foot - depth + 5), x] and not covered[y, x]
            if is_mirrored and contrast[y, x] < MIRROR_EVENNESS * levels[y - foot] - slack / 2:
                return
    for depth, inset in ((1, (x1 - x0) // 16), (height // 2, (x1 - x0) // 5)):  # and no wider
        y, mirror = min(start + depth, end - 1), max(top, foot - depth - height // 12)
        is_bare = not (covered[mirror, x0 + inset] or covered[mirror, x1 - inset])
        beside = min(contrast[y, x0 + inset], contrast[y, x1 - inset])
        if is_bare and beside > MIRROR_CONTRAST * levels[y - foot] + slack:
            return
    for y in range(foot, end):
        row = left[y, max(0, x0 - 3) : x1 + 4]
        for x in range(len(row)):
            if row[x] <= LEEWAY * levels[y - foot] + slack:
                row[x] = 0


@inlined
def _is_soft(contrast: Bytes, covered: Bytes, x: int, y: int, softer: float, step: int) -> bool:
    height, width = contrast.shape
    beside = max(contrast[y, x - 3], contrast[y, x + 3])
    beside = min(beside, max(contrast[y - 3, x], contrast[y + 3, x]))
    if contrast[y, x] >= max(np.int64(beside) + step, CREST * beside):
        return False  # a thin line has no slope along its middle
    across = abs(np.int64(contrast[y, x + 1]) - np.int64(contrast[y, x - 1]))
    steepest = max(across, abs(np.int64(contrast[y + 1, x]) - np.int64(contrast[y - 1, x])))
    wide = abs(np.int64(contrast[y, x + 2]) - np.int64(contrast[y, x - 2]))
    wide = max(wide, abs(np.int64(contrast[y + 2, x]) - np.int64(contrast[y - 2, x])))
    if max(steepest, wide) < step or steepest < softer * contrast[y, x] / 2:
        return True
    most = least = np.int64(contrast[y, x])
    for reach in (-6, -3, 3, 6):
        for row, column in ((y, x + reach), (y + reach, x)):
            if 0 <= row < height and 0 <= column < width and not covered[row, column]:
                most, least = max(most, contrast[row, column]), min(least, contrast[row, column])
    return bool(steepest < softer * (most - least / 2))


@compiled
def clear_soft(
    left: Bytes,
    contrast: Bytes,
    covered: Bytes,
    circles: Floats,
    sharpness: float,
    step: int,
    slack: int,
) -> None:
    """A soft shadow or a glow has no edge, is strongest at its object, and fades away from it.
    A blurred object has a peak of its own. `circles` has each object's x, y, size and foot."""
    height, width = left.shape
    rows, columns = height // CELL, width // CELL
    levels, busy = (
        np.zeros((rows + 2, columns + 2), np.int32),
        np.zeros((rows + 2, columns + 2), np.uint8),
    )
    reached: NDArray[np.int32] = np.zeros((rows + 2, columns + 2), np.int32)
    sums, hidden, wanted = (
        np.empty(width, np.uint16),
        np.empty(width, np.uint8),
        np.empty(width, np.uint8),
    )
    for r in range(rows):
        c0, c1, c2, c3 = (
            contrast[CELL * r],
            contrast[CELL * r + 1],
            contrast[CELL * r + 2],
            contrast[CELL * r + 3],
        )
        l0, l1, l2, l3 = left[CELL * r], left[CELL * r + 1], left[CELL * r + 2], left[CELL * r + 3]
        h0, h3 = covered[CELL * r], covered[CELL * r + 3]
        for x in range(width):
            sums[x] = np.uint16(c0[x]) + np.uint16(c1[x]) + np.uint16(c2[x]) + np.uint16(c3[x])
        for x in range(width):
            wanted[x] = l0[x] | l1[x] | l2[x] | l3[x]
        for x in range(width):
            hidden[x] = h0[x] | h3[x]
        for c in range(columns):
            x = CELL * c
            levels[r + 1, c + 1] = (sums[x] + sums[x + 1] + sums[x + 2] + sums[x + 3]) // 16
            busy[r + 1, c + 1] = wanted[x] | wanted[x + 1] | wanted[x + 2] | wanted[x + 3]
            if hidden[x] | hidden[x + 3]:
                reached[r + 1, c + 1] = 255

    bounds, softer = np.zeros(levels.shape), np.zeros(levels.shape)
    for i in range(len(circles)):
        cx, cy, size, foot = circles[i, 0], circles[i, 1], circles[i, 2], circles[i, 3]
        fade = SOFT_REACH * size + 8
        far = 0.6 * size + fade
        for r in range(max(0, int(cy - far) // CELL), min(rows, int(cy + far) // CELL + 1)):
            for c in range(max(0, int(cx - far) // CELL), min(columns, int(cx + far) // CELL + 1)):
                if busy[r + 1, c + 1]:
                    px, py = CELL * c + 1.5 - cx, CELL * r + 1.5 - cy
                    away = math.sqrt(px * px + py * py)
                    share = min(1.0, (far - away) / fade)
                    bound = SOFT_CONTRAST * share * abs(share)
                    bounds[r + 1, c + 1] = max(bounds[r + 1, c + 1], bound)
                    limit = max(SOFTEST, SOFTER - max(0.0, away - 0.65 * size) / SOFTENING_PX)
                    if abs(px) < 0.8 * size and abs(py + cy - foot) < CONTACT * size:
                        limit = CONTACT_SOFTER
                    elif -FLOATING * size < py + cy - foot < 1.5 * FLOATING * size:  # on the floor
                        limit = SOFTER
                    softer[r + 1, c + 1] = max(softer[r + 1, c + 1], limit)
                    if abs(px) < 0.35 * size and 0 < py + cy - foot < FLOATING * size:
                        reached[r + 1, c + 1] = max(reached[r + 1, c + 1], levels[r + 1, c + 1])

    for sweep in (1, -1, 1):  # spread each object's reach, downhill only
        for r in range(1, rows + 1) if sweep > 0 else range(rows, 0, -1):
            for c in range(1, columns + 1) if sweep > 0 else range(columns, 0, -1):
                if levels[r, c] > reached[r, c] and levels[r, c] > 4:
                    before = max(reached[r - sweep, c - 1], reached[r - sweep, c + 1])
                    before = max(before, max(reached[r - sweep, c], reached[r, c - sweep]))
                    reached[r, c] = max(reached[r, c], min(levels[r, c], before))

    for r in range(1, rows + 1):
        for c in range(1, columns + 1):
            level = 0 if reached[r, c] == 255 else levels[r, c]
            if busy[r, c] and level <= min(reached[r, c], bounds[r, c]) + slack:
                limit = sharpness * (softer[r, c] if level > slack else max(SOFTER, softer[r, c]))
                for y in range(CELL * (r - 1), CELL * r):
                    for x in range(CELL * (c - 1), CELL * c):
                        if left[y, x] and _is_soft(contrast, covered, x, y, limit, step):
                            left[y, x] = 0
