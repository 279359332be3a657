"""Lay a circle, a quadrilateral or a triangle over a contour, at any angle.

Each fit takes the points and which of them are in plain view. The others lie where something
covers the object, so they need only be within the figure.
"""

import math

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.sound.detection.contours import Floats

Flags = NDArray[np.bool_]

ROUNDS = 4
CORNER_SHARE = 0.10  # of the size: this near to a second side, a point is on a corner
FEWEST_RIPPLES, MOST_RIPPLES = 5, 16  # around a polygon, a flower or a gear


@compiled
def fit_circle(points: Floats, seen: Flags) -> tuple[float, float, float, float, float]:
    """The centre and radius, and the root mean square and the worst of the misses."""
    n = mx = my = 0.0
    for i in range(len(points)):
        if seen[i]:
            n, mx, my = n + 1, mx + points[i, 0], my + points[i, 1]
    mx, my = mx / n, my / n
    xx = xy = yy = xz = yz = 0.0
    for i in range(len(points)):
        if seen[i]:
            x, y = points[i, 0] - mx, points[i, 1] - my
            xx, xy, yy = xx + x * x, xy + x * y, yy + y * y
            xz, yz = xz + x * (x * x + y * y), yz + y * (x * x + y * y)
    determinant = max(2 * (xx * yy - xy * xy), 1e-9)
    x, y = (xz * yy - yz * xy) / determinant, (yz * xx - xz * xy) / determinant
    radius = math.sqrt(x * x + y * y + (xx + yy) / n)
    x, y, squares, worst = x + mx, y + my, 0.0, 0.0
    for i in range(len(points)):
        miss = math.sqrt((points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2) - radius
        squares += seen[i] * miss * miss
        worst = max(worst, abs(miss) if seen[i] else miss)
    return x, y, radius, math.sqrt(squares / n), worst


@compiled
def ripples(points: Floats, x: float, y: float, radius: float) -> tuple[float, float]:
    """How a contour departs from its circle in a regular way, as no unsteady hand does.

    Gives the height of its strongest ripple, and the root mean square miss of the regular polygon
    with its corners on that ripple's crests.
    """
    n = len(points)
    reaches, waves = np.empty(n), np.zeros((MOST_RIPPLES + 1, 2))
    for i in range(n):
        dx, dy = points[i, 0] - x, points[i, 1] - y
        reaches[i] = max(math.sqrt(dx * dx + dy * dy), 1e-9)
        dx, dy, real, imaginary = dx / reaches[i], dy / reaches[i], reaches[i] - radius, 0.0
        for crests in range(1, MOST_RIPPLES + 1):
            real, imaginary = real * dx - imaginary * dy, real * dy + imaginary * dx
            waves[crests, 0] += real
            waves[crests, 1] += imaginary
    sides, height = 0, -1.0
    for crests in range(FEWEST_RIPPLES, MOST_RIPPLES + 1):
        found = 2 * math.sqrt(waves[crests, 0] ** 2 + waves[crests, 1] ** 2) / n
        if found > height:
            sides, height = crests, found
    if height < radius / sides**2:  # under half of such a polygon's ripple
        return height, np.inf
    corner, sector = math.atan2(waves[sides, 1], waves[sides, 0]) / sides, 2 * math.pi / sides
    total = squares = 0.0
    for i in range(n):
        angle = math.atan2(points[i, 1] - y, points[i, 0] - x) - corner
        depth = reaches[i] * math.cos(angle % sector - sector / 2)
        total, squares = total + depth, squares + depth * depth
    return height, math.sqrt(max(0.0, squares / n - (total / n) ** 2))


@inlined
def _farthest(points: Floats, x: float, y: float, nx: float, ny: float, round_: float) -> int:
    """The point farthest in a direction or, with `round_`, from a place."""
    best, most = 0, -np.inf
    for i in range(len(points)):
        dx, dy = points[i, 0] - x, points[i, 1] - y
        reach = dx * nx + dy * ny + round_ * (dx * dx + dy * dy)
        if reach > most:
            best, most = i, reach
    return best


@inlined
def _nearest_side(lines: Floats, x: float, y: float) -> tuple[int, float, float]:
    """The side that a point is farthest beyond, how far, and how far beyond the runner-up."""
    best, most, second = 0, -np.inf, -np.inf
    for side in range(len(lines)):
        beyond = lines[side, 0] * x + lines[side, 1] * y - lines[side, 2]
        if beyond > most:
            best, most, second = side, beyond, most
        else:
            second = max(second, beyond)
    return best, most, second


@compiled
def rough_sides(points: Floats, count: int, x: float, y: float) -> Floats:
    """Lines through 3 or 4 outermost points: the outward normal of each, and its offset."""
    a = _farthest(points, x, y, 0.0, 0.0, 1.0)
    c = _farthest(points, points[a, 0], points[a, 1], 0.0, 0.0, 1.0)
    across_x, across_y = points[c, 1] - points[a, 1], points[a, 0] - points[c, 0]
    b = _farthest(points, x, y, across_x, across_y, 0.0)
    d = _farthest(points, x, y, -across_x, -across_y, 0.0)
    towards_b = across_x * (x - points[a, 0]) + across_y * (y - points[a, 1]) >= 0
    corners = (a, b, c, d) if towards_b else (c, d, a, b)
    lines = np.empty((count, 3))
    for side in range(count):
        start, end = corners[side], corners[(side + 1) % count]
        nx, ny = points[end, 1] - points[start, 1], points[start, 0] - points[end, 0]
        length = max(math.sqrt(nx * nx + ny * ny), 1e-9)
        lines[side, 0], lines[side, 1] = nx / length, ny / length
        lines[side, 2] = (nx * points[start, 0] + ny * points[start, 1]) / length
    return lines


@compiled
def fit_sides(points: Floats, seen: Flags, lines: Floats, size: float) -> tuple[float, float]:
    """Move the lines onto the contour. Gives the root mean square and the worst of the misses."""
    sums = np.empty((len(lines), 5))
    for _ in range(ROUNDS):  # regress each side's misses on the place along it
        for side in range(len(lines)):
            for term in range(5):
                sums[side, term] = 0
        for i in range(len(points)):
            side, miss, second = _nearest_side(lines, points[i, 0], points[i, 1])
            if seen[i] and second < -CORNER_SHARE * size:
                along = lines[side, 0] * points[i, 1] - lines[side, 1] * points[i, 0]
                sums[side, 0], sums[side, 1] = sums[side, 0] + 1, sums[side, 1] + along
                sums[side, 2], sums[side, 3] = sums[side, 2] + miss, sums[side, 3] + along * along
                sums[side, 4] += along * miss
        for side in range(len(lines)):
            n, nx, ny = sums[side, 0], lines[side, 0], lines[side, 1]
            if n >= 3:
                middle, shift = sums[side, 1] / n, sums[side, 2] / n
                slope = (sums[side, 4] / n - middle * shift) / (sums[side, 3] / n - middle**2 + 0.1)
                length = math.sqrt(1 + slope * slope)
                lines[side, 0] = (nx + slope * ny) / length
                lines[side, 1] = (ny - slope * nx) / length
                lines[side, 2] = (lines[side, 2] + shift - slope * middle) / length

    count, squares, worst = 0, 0.0, 0.0
    for i in range(len(points)):
        side, miss, second = _nearest_side(lines, points[i, 0], points[i, 1])
        if seen[i] and second < -CORNER_SHARE * size:
            count, squares, worst = count + 1, squares + miss * miss, max(worst, -miss)
        worst = max(worst, miss)
    return math.sqrt(squares / count) if count else np.inf, worst


@compiled
def find_corners(points: Floats, seen: Flags, lines: Floats) -> tuple[Floats, float]:
    """Where the lines meet, and the radius of the most rounded of the corners in view."""
    corners, rounding = np.empty((len(lines), 2)), 0.0
    for side in range(len(lines)):
        p, q = lines[side - 1], lines[side]
        sine = max(p[0] * q[1] - p[1] * q[0], 1e-3)
        x, y = (p[2] * q[1] - p[1] * q[2]) / sine, (p[0] * q[2] - p[2] * q[0]) / sine
        corners[side, 0], corners[side, 1] = x, y
        nearest = _farthest(points, x, y, 0.0, 0.0, -1.0)
        if seen[nearest]:
            gap = math.sqrt((points[nearest, 0] - x) ** 2 + (points[nearest, 1] - y) ** 2)
            half_sine = math.sqrt(max((1 + p[0] * q[0] + p[1] * q[1]) / 2, 1e-6))
            rounding = max(rounding, gap / max(1 / half_sine - 1, 1e-3))
    return corners, rounding
