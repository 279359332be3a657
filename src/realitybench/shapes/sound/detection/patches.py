"""Cut the tinted pixels into patches of one hue, and find the edge of each.

Patches grow from their most colourful pixels downhill, so shading, highlights and soft edges join
the patch that they belong to, whichever colour name each single pixel would have.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]

SAME_HUE = 15.0  # degrees
PINK_TURN = 25.0  # light red is pink, so it is turned this far from red's hue
DOWNHILL = 0.85  # a pixel with under this share of its neighbour's tint is on that one's edge
MIN_BODY, FRINGE_CONTACT, FRINGE_WIDTH = 4, 0.4, 4
FOREIGN_HUE, MIN_FOREIGN_AREA = 50.0, 20

LEVEL = 8  # tints are binned by this step
EDGE_SHARE, CREST_SHARE = 0.6, 0.8  # of the steepest slope: on the edge, and in its middle
HIGHEST_EDGE = 0.85  # of the tint of the patch's paint
MIN_LEVEL_PIXELS = 4


class Patches(NamedTuple):
    labels: Ints  # of each pixel, from 1; 0 for none
    boxes: Ints  # by label: x0, y0, x1, y1
    areas: Ints
    edges: Ints  # the tint at which the patch falls off fastest; below it lie blur and glow


def find_patches(canvas: Canvas) -> Patches:
    tint, width = canvas.tint.ravel(), canvas.width
    tinted = np.flatnonzero(tint >= canvas.min_tint)
    slack = 60 * (3 + canvas.background.grain)
    labels, hues = _flood(canvas.rgb.ravel(), tint, tinted, width, slack)
    count = _dissolve_fringes(labels, hues, tinted, width)
    return Patches(labels.reshape(-1, width), *_survey(labels, count, tint, tinted, width))


@inlined
def _hue(red: float, green: float, blue: float) -> tuple[float, float]:
    """With light red turned towards pink, and without."""
    most, least = max(red, max(green, blue)), min(red, min(green, blue))
    scale = 60 / max(most - least, 1.0)
    if most == red:
        hue = (green - blue) * scale
        reddish = min(1.0, max(0.0, min(hue + 35, 18 - hue) / 10))
        lightness = min(1.0, max(0.0, 5 * least / max(most, 1.0) - 1.25))
        return hue - PINK_TURN * reddish * lightness, hue
    hue = 120 + (blue - red) * scale if most == green else 240 + (red - green) * scale
    return hue, hue


@inlined
def _turn(start: float, end: float) -> float:
    turn = end - start
    return turn - 360 if turn > 180 else turn + 360 if turn < -180 else turn


@inlined
def _at(values: NDArray[Any], index: int) -> Any:
    """An unsigned index spares the test for a negative one."""
    return values[np.uint64(index)]


@inlined
def _sole_neighbour(labels: Ints, parents: Ints, p: int, width: int) -> int:
    """The patch beside a pixel if there is plainly just one, and else 0.

    Which sides have a label is hard to predict, so this does not branch on it.
    """
    a, b = _at(parents, _at(labels, p - 1)), _at(parents, _at(labels, p - width))
    c, d = _at(parents, _at(labels, p + 1)), _at(parents, _at(labels, p + width))
    patch = max(max(a, b), max(c, d))
    others = a * (patch - a) | b * (patch - b) | c * (patch - c) | d * (patch - d)
    return int(patch) if (others == 0) & (_at(parents, patch) == patch) else 0


@inlined
def _take_in(
    hues: Floats, weights: Floats, patch: int, hue: float, strength: float, gap: float
) -> None:
    """Add a pixel to a patch's mean hue."""
    at = np.uint64(patch)
    weights[at] += strength * strength
    if gap > 0.5:
        hues[at] += _turn(hues[at], hue) * strength * strength / weights[at]


@compiled
def _flood(
    channels: Bytes, tint: Bytes, tinted: NDArray[np.int64], width: int, slack: float
) -> tuple[Ints, NDArray[np.float64]]:
    """Each pixel's patch, and each patch's mean hue."""
    starts, order = np.zeros(257, np.int32), np.empty(len(tinted), np.int32)
    for p in tinted:
        starts[256 - tint[p]] += 1
    for level in range(256):
        starts[level + 1] += starts[level]
    for p in tinted:
        order[starts[255 - tint[p]]] = p
        starts[255 - tint[p]] += 1

    labels, parents = np.zeros(len(tint), np.int32), np.empty(len(tinted) + 1, np.int32)
    hues, weights = np.empty(len(tinted) + 1), np.empty(len(tinted) + 1)
    count = 0
    parents[0] = hues[0] = 0
    for turn in range(len(order)):
        p = order[turn]
        red, green, blue = _at(channels, 3 * p), _at(channels, 3 * p + 1), _at(channels, 3 * p + 2)
        hue, unturned = _hue(float(red), float(green), float(blue))
        strength = float(_at(tint, p))
        reach = SAME_HUE + slack / strength  # the hue of a faint pixel is less sure
        best, best_gap, best_claim = 0, 360.0, 360.0
        sole = _sole_neighbour(labels, parents, p, width)
        sole_gap = abs(_turn(_at(hues, sole), hue))
        if sole and sole_gap <= reach:
            labels[np.uint64(p)] = sole  # the usual case, which needs no choice
            _take_in(hues, weights, sole, hue, strength, sole_gap)
            continue
        for q in (p - 1, p - width, p + 1, p + width):
            patch = labels[q]
            if patch == 0 or patch == best:
                continue
            while parents[patch] != patch:
                parents[patch] = parents[parents[patch]]
                patch = parents[patch]
            gap = abs(_turn(hues[patch], hue))
            if patch == best or (gap > reach and strength > DOWNHILL * tint[q]):
                continue
            claim = gap
            if strength <= DOWNHILL * tint[q]:  # a red edge looks pink, but is no pink blob's
                claim = min(gap, abs(_turn(hues[patch], unturned)))
            if best and abs(_turn(hues[best], hues[patch])) < SAME_HUE:
                best, patch = min(best, patch), max(best, patch)
                weights[best] += weights[patch]
                hues[best] += _turn(hues[best], hues[patch]) * weights[patch] / weights[best]
                parents[patch], best_gap = best, min(gap, best_gap)
                best_claim = min(claim, best_claim)
            elif claim < best_claim:
                best, best_gap, best_claim = patch, gap, claim
        if best == 0:
            best = count = count + 1
            parents[best], hues[best], weights[best] = best, hue, strength * strength
        elif best_gap <= reach:
            _take_in(hues, weights, best, hue, strength, best_gap)
        labels[p] = best
    for patch in range(1, count + 1):
        parents[patch] = parents[parents[patch]]
    for p in tinted:
        labels[p] = parents[labels[p]]
    return labels, hues[: count + 1]


@compiled
def _dissolve_fringes(
    labels: Ints, hues: NDArray[np.float64], tinted: NDArray[np.int64], width: int
) -> int:
    """Give thin patches that line others to their neighbours, and number the rest from 1.

    Where two colours meet, their mix has a third hue. A thin patch of a foreign hue within one
    other patch is no such mix, but a drawing on it.
    """
    n = len(hues)
    areas, bodies, numbers = np.zeros(n, np.int32), np.zeros(n, np.int32), np.zeros(n, np.int32)
    free, shared, hosts = np.zeros(n, np.int32), np.zeros(n, np.int32), np.zeros(n, np.int32)
    for p in tinted:
        patch = labels[p]
        areas[patch] += 1
        if bodies[patch] >= MIN_BODY:
            continue
        deep = True
        for step in (-1, -width, 1, width):
            other = labels[p + step]
            deep = deep and other == patch and labels[p + 2 * step] == patch
            if other == 0:
                free[patch] += 1
            elif other != patch:
                shared[patch] += 1
                hosts[patch] = other if hosts[patch] == 0 or hosts[patch] == other else -1
        bodies[patch] += deep
    count = 0
    for patch in range(1, n):
        lining = shared[patch] > FRINGE_CONTACT * (shared[patch] + free[patch])
        drawn = hosts[patch] > 0 and not free[patch] and areas[patch] >= MIN_FOREIGN_AREA
        drawn = drawn and abs(_turn(hues[patch], hues[hosts[patch]])) > FOREIGN_HUE
        if areas[patch] and (bodies[patch] >= MIN_BODY or not lining or drawn):
            numbers[patch] = count = count + 1

    loose, heirs, left = np.empty(len(tinted), np.int32), np.empty(len(tinted), np.int32), 0
    for p in tinted:
        labels[p] = numbers[labels[p]]
        if labels[p] == 0:
            loose[left] = p
            left += 1
    for _ in range(FRINGE_WIDTH):
        for i in range(left):
            p = loose[i]
            beside = max(labels[p - 1], labels[p + 1])
            heirs[i] = labels[p] or max(beside, max(labels[p - width], labels[p + width]))
        for i in range(left):
            labels[loose[i]] = heirs[i]
    return count


@compiled
def _survey(
    labels: Ints, count: int, tint: Bytes, tinted: NDArray[np.int64], width: int
) -> tuple[Ints, Ints, Ints]:
    """Each patch's box, area and edge level."""
    boxes, areas = np.zeros((count + 1, 4), np.int32), np.zeros(count + 1, np.int32)
    edges = np.zeros(count + 1, np.int32)
    pixels = np.zeros((count + 1, 256 // LEVEL), np.int32)
    slopes = np.zeros((count + 1, 256 // LEVEL), np.int32)
    y = 0
    for p in tinted:
        while p >= (y + 1) * width:
            y += 1
        patch, x = labels[p], p - y * width
        if areas[patch] == 0:
            boxes[patch, 0], boxes[patch, 1] = x, y
        boxes[patch, 0], boxes[patch, 2] = min(boxes[patch, 0], x), max(boxes[patch, 2], x)
        boxes[patch, 3] = y
        areas[patch] += 1
        pixels[patch, tint[p] // LEVEL] += 1
        left, right, up, down = tint[p - 1], tint[p + 1], tint[p - width], tint[p + width]
        across, along = abs(np.int32(right) - np.int32(left)), abs(np.int32(down) - np.int32(up))
        slopes[patch, tint[p] // LEVEL] += max(across, along) + min(across, along) // 3

    for patch in range(1, count + 1):
        paint, most = 0, 0  # the commonest level, but a wide glow must not outweigh its object
        for level in range(256 // LEVEL):
            if pixels[patch, level] * level**2 > most:
                paint, most = level, pixels[patch, level] * level**2
        levels, steepest = int(HIGHEST_EDGE * (paint + 1)), 0.0
        for level in range(levels):
            if pixels[patch, level] >= MIN_LEVEL_PIXELS:
                steepest = max(steepest, slopes[patch, level] / pixels[patch, level])
        first = last = -1  # the lowest stretch of steep levels, since shading may make others
        crested = False
        for level in range(levels):
            if pixels[patch, level] < MIN_LEVEL_PIXELS:
                continue
            slope = slopes[patch, level] / pixels[patch, level]
            if slope >= EDGE_SHARE * steepest:
                first, last = level if first < 0 else first, level
                crested |= slope >= CREST_SHARE * steepest
            elif crested:
                break
        edges[patch] = max(0, (first + last + 1) * LEVEL // 2)
    return boxes, areas, edges
