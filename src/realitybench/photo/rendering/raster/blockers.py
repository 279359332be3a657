"""What stands in the way of rays towards the sun, found in a tree of boxes.

Coordinates here have z towards the sun, so that a ray runs along the boxes and meets few.
"""

from typing import Any, NamedTuple

import numpy as np

from realitybench.photo.rendering.raster.compiled import helper, kernel
from realitybench.photo.rendering.raster.geometry import Triangles, blended, texel
from realitybench.photo.rendering.raster.vectors import Vector, cross, dot, plus, row_of, times
from realitybench.photo.rendering.scene.place import Array

# Rays are the columns of an array with these rows. LIGHT is the share that gets through, and
# DISTANCE how far the rest got, times its share.
X, Y, Z, SLOPE_X, SLOPE_Y, LIGHT, DISTANCE, ROWS = range(8)
LANES = 8  # rays that a processor takes at once
DEEPEST = 96  # levels of the tree
_IN_A_LEAF = 4  # triangles
_ZERO, _TINY, _ONE = np.float32(0), np.float32(1e-20), np.float32(1)


class Bundle(NamedTuple):
    """Rays that start close together."""

    length: int  # how many; a multiple of LANES
    centre: Vector  # from which their X, Y and Z are measured, so that 32 bits are enough
    reach: Vector  # how far from it they start
    slope: float  # the most that any has


class Blockers(NamedTuple):
    points: Array  # per vertex
    order: Array  # the triangles' numbers, with those of a node together
    sides: Array  # in that order: the least x and y, and the greatest x, y and z, negated
    boxes: Array  # the same for each node
    spans: Array  # per node: a leaf's start and end in `order`, or its first child and 0


@kernel
def blockers_of(points: Array, corners: Array) -> Blockers:
    """Splits by whichever side of their boxes varies most, which also parts large from small."""
    count = len(corners)
    sides, order = np.empty((count, 5), np.float32), np.arange(count).astype(np.int32)
    for number in range(count):
        a, b, c = row_of(corners, number)
        for axis in range(3):
            along = points[a, axis], points[b, axis], points[c, axis]
            sides[number, 2 + axis] = -max(along)
            if axis < 2:
                sides[number, axis] = min(along)
    boxes, spans = np.empty((2 * count, 5), np.float32), np.empty((2 * count, 2), np.int32)
    due, nodes = [(0, 0, count, 1)], 1
    while due:
        node, start, end, level = due.pop()
        widest, side, middle = 0.0, 0, 0.0
        for n in range(5):
            low = high = sides[start, n]
            for place in range(start, end):
                low, high = min(low, sides[place, n]), max(high, sides[place, n])
            boxes[node, n], spread = low, (high - low) * (0.25 if n == 4 else 1.0)
            if spread > widest:
                widest, side, middle = spread, n, (low + high) / 2
        split = start
        if end - start > _IN_A_LEAF and level < DEEPEST and widest > 0:
            for place in range(start, end):
                is_first = sides[place, side] < middle
                other = split if is_first else place
                order[place], order[other] = order[other], order[place]
                for n in range(5):
                    sides[place, n], sides[other, n] = sides[other, n], sides[place, n]
                split += is_first
        if start < split < end:
            spans[node, 0], spans[node, 1] = nodes, 0
            due.append((nodes, start, split, level + 1))
            due.append((nodes + 1, split, end, level + 1))
            nodes += 2
        else:
            spans[node, 0], spans[node, 1] = start, end
    return Blockers(points, order, sides, boxes, spans)


@helper
def block(scene: Triangles, tree: Blockers, rays: Array, bundle: Bundle, due: Array) -> None:
    """Gives each ray the distance to anything in its way. `due` is room to work in."""
    points, order, sides, boxes, spans = tree
    due[0], left = 0, 1
    while left:
        left -= 1
        node = due[left]
        if spans[node, 1]:
            for place in range(spans[node, 0], spans[node, 1]):
                if _meets(bundle, sides, place) and _all_blocked(
                    scene, points, order[place], rays, bundle
                ):
                    return
            continue
        for child in range(spans[node, 0], spans[node, 0] + 2):
            due[left] = child
            left += _meets(bundle, boxes, child)


@helper
def _meets(bundle: Bundle, boxes: Array, box: int) -> bool:
    centre, reach = bundle.centre, bundle.reach
    above = reach[2] - centre[2] - boxes[box, 4]
    x = max(boxes[box, 0] - centre[0], boxes[box, 2] + centre[0]) - reach[0]
    y = max(boxes[box, 1] - centre[1], boxes[box, 3] + centre[1]) - reach[1]
    return bool(max(x, y, 0.0) <= bundle.slope * above)


@helper
def _all_blocked(scene: Triangles, points: Array, number: int, rays: Array, bundle: Bundle) -> bool:
    """Once they have been tried against this triangle."""
    own = row_of(scene.corners, number)
    a, b, c = row_of(points, own[0]), row_of(points, own[1]), row_of(points, own[2])
    a, b, c = (
        plus(a, bundle.centre, -1.0),
        plus(b, bundle.centre, -1.0),
        plus(c, bundle.centre, -1.0),
    )
    above = max(a[2], b[2], c[2]) + bundle.reach[2]
    ab, ac = plus(b, a, -1.0), plus(c, a, -1.0)
    normal, astray = cross(ab, ac), bundle.slope * above
    area = dot(normal, normal)
    if area < 1e-30:
        return False
    x, y = bundle.reach[0] + astray, bundle.reach[1] + astray
    if _is_beyond(a, b, c, x, y) or _is_beyond(b, c, a, x, y) or _is_beyond(c, a, b, x, y):
        return False
    planes = (
        _plane(times(normal, area**-0.5), a),
        _plane(times(cross(ac, normal), 1 / area), a),
        _plane(times(cross(normal, ab), 1 / area), a),
    )
    look, is_any_lit = scene.looks[scene.owners[number]], False
    nearest = np.float32(1e-5 + 1e-4 * max(bundle.reach))  # or a surface would shade itself
    if look.has_alpha:
        for ray in range(bundle.length):
            distance, u, v = _met(planes, rays, ray)
            if distance > nearest and min(u, v, 1 - u - v) >= 0:
                shares = 1.0 - u - v, np.float64(u), np.float64(v)
                across, up = blended(scene.uv, 0, own, shares), blended(scene.uv, 1, own, shares)
                lost = rays[LIGHT, ray] * texel(scene.texels, look, across, up)[3]
                rays[DISTANCE, ray] += lost * distance
                rays[LIGHT, ray] -= lost
        return False
    for ray in range(bundle.length):
        distance, u, v = _met(planes, rays, ray)
        hits = (distance > nearest) & (u >= _ZERO) & (v >= _ZERO) & (u + v <= _ONE)
        # As sums, since a store that depends on a test is very slow on some processors.
        lost = rays[LIGHT, ray] * np.float32(hits)
        rays[DISTANCE, ray] += lost * distance
        rays[LIGHT, ray] -= lost
        is_any_lit |= rays[LIGHT, ray] > _ZERO
    return not is_any_lit


@helper
def _is_beyond(a: Vector, b: Vector, c: Vector, x: float, y: float) -> bool:
    """Whether, seen from the sun, the box ±x by ±y lies to one side of abc, across the edge ab."""
    across, up = b[1] - a[1], a[0] - b[0]
    edge, corner = across * a[0] + up * a[1], across * c[0] + up * c[1]
    return max(min(edge, corner), -max(edge, corner)) > abs(across) * x + abs(up) * y


@helper
def _plane(slope: Vector, through: Vector) -> Any:
    x, y, z = slope
    return np.float32(x), np.float32(y), np.float32(z), np.float32(-dot(slope, through))


@helper
def _met(planes: Any, rays: Array, ray: int) -> Any:
    """How far a ray goes to a triangle's plane, and the shares of its last two corners there."""
    n, b, c = planes
    x, y, z = rays[X, ray], rays[Y, ray], rays[Z, ray]
    across, up = rays[SLOPE_X, ray], rays[SLOPE_Y, ray]
    rise = n[0] * across + n[1] * up + n[2]
    distance = -(n[0] * x + n[1] * y + n[2] * z + n[3]) * rise / (rise * rise + _TINY)
    x, y, z = x + distance * across, y + distance * up, z + distance
    return distance, b[0] * x + b[1] * y + b[2] * z + b[3], c[0] * x + c[1] * y + c[2] * z + c[3]
