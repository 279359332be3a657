"""Name a contour's shape: it is a circle, square or triangle if that figure fits it closely.

A misfit is the worst of several faults, each in units of what a hand-drawn shape is allowed.
Up to 1, the shape keeps its name.
"""

import math
from typing import NamedTuple

from realitybench.shapes.sound.detection import least_squares
from realitybench.shapes.sound.detection.contours import Floats
from realitybench.shapes.sound.detection.least_squares import Flags

Point = tuple[float, float]

# Allowances, as a share of the size (the root of the area) plus pixels.
MEAN_MISS, MEAN_MISS_PX = 0.028, 0.25
SIDE_MISS = 0.022
WORST_MISS, WORST_MISS_PX = 0.08, 1.0
RIPPLE, RIPPLE_PX = 0.02, 0.4
# A ripple that is most of the miss may only be lower, since blur rounds a polygon into one.
LONE_RIPPLE, LONE_RIPPLE_PX, FINEST_RIPPLE_PX, LONE_SHARE = 0.012, 0.12, 0.48, 0.85
ROUNDING = {"square": 0.28, "triangle": 0.18}
ROUNDING_PX = 2.0

SQUARE_SIDES, SQUARE_DIAGONALS, SQUARE_PX = 0.20, 0.15, 1.0  # how much longer one may be
THINNEST_TRIANGLE = 0.25  # the height on the longest side, over that side
POLYGON_ADVANTAGE = 1.3  # a regular polygon that fits this much better than a circle is one
MIN_VISIBLE = 0.6  # of the figure's area
CLEAR_FIT = 0.5  # no other figure can fit better than one that fits this well
NEAR_FIT = 1.5  # no caller lets a worse one pass
NO_FIT = 99.0

CIRCLE_CORNERS = [(math.cos(i * math.pi / 24), math.sin(i * math.pi / 24)) for i in range(48)]


class ShapeFit(NamedTuple):
    shape: str
    misfit: float
    centre: Point
    area: float
    corners: list[Point]  # none for a circle

    @property
    def radius(self) -> float:
        """0 for a polygon."""
        return 0.0 if self.corners else math.sqrt(self.area / math.pi)

    def sides(self, far: float) -> list[float]:
        """The outward normal and the offset of four sides. Those that it lacks are so far off."""
        row = []
        for (x, y), (x1, y1) in zip(self.corners, self.corners[1:] + self.corners[:1], strict=True):
            length = max(math.hypot(x1 - x, y1 - y), 1e-9)
            nx, ny = (y1 - y) / length, (x - x1) / length
            row += [nx, ny, nx * x + ny * y]
        return row + [0.0, 0.0, far] * (4 - len(self.corners))

    @property
    def outline(self) -> list[Point]:
        """A convex polygon, clockwise on the screen."""
        (x, y), radius = self.centre, self.radius
        return self.corners or [(x + radius * dx, y + radius * dy) for dx, dy in CIRCLE_CORNERS]


def fit_shape(shape: str, points: Floats, seen: Flags, centre: Point, area: float) -> ShapeFit:
    """`centre` and `area` are those of what the contour encloses."""
    size = math.sqrt(area)
    if shape == "circle":
        form = _circle(points, seen, size)
    else:
        form = _polygon(shape, points, seen, centre, size)
    hidden = (1 - area / max(form.area, 1)) / (1 - MIN_VISIBLE)
    misfit = max(form.misfit, hidden)
    return ShapeFit(shape, misfit if misfit < NO_FIT else NO_FIT, *form[2:])


def _circle(points: Floats, seen: Flags, size: float) -> ShapeFit:
    x, y, radius, miss, worst = least_squares.fit_circle(points, seen)
    misfit = max(
        miss / (MEAN_MISS * size + MEAN_MISS_PX), worst / (WORST_MISS * size + WORST_MISS_PX)
    )
    if misfit <= NEAR_FIT:
        ripple, as_polygon = least_squares.ripples(points[seen], x, y, radius)
        advantage = miss / math.hypot(as_polygon, MEAN_MISS_PX)  # the pixel grid has corners too
        misfit = max(misfit, advantage / POLYGON_ADVANTAGE, ripple / (RIPPLE * size + RIPPLE_PX))
        lone = max(LONE_RIPPLE * size + LONE_RIPPLE_PX, FINEST_RIPPLE_PX)
        misfit = max(misfit, min(ripple / lone, ripple / max(LONE_SHARE * miss, 1e-9)))
    return ShapeFit("circle", misfit, (x, y), math.pi * radius**2, [])


def _polygon(shape: str, points: Floats, seen: Flags, centre: Point, size: float) -> ShapeFit:
    count = 4 if shape == "square" else 3
    lines = least_squares.rough_sides(points, count, *centre)
    miss, worst = least_squares.fit_sides(points, seen, lines, size)
    found, rounding = least_squares.find_corners(points, seen, lines)
    corners = [(x, y) for x, y in found.tolist()]
    edges = list(zip(corners, corners[1:] + corners[:1], strict=True))
    sides = [math.dist(*edge) for edge in edges]
    area = abs(sum(a[0] * b[1] - a[1] * b[0] for a, b in edges)) / 2
    if shape == "square":
        diagonals = [math.dist(corners[i], corners[i + 2]) for i in (0, 1)]
        skew = max(_unequal(sides, SQUARE_SIDES), _unequal(diagonals, SQUARE_DIAGONALS))
    else:
        skew = THINNEST_TRIANGLE * max(sides) ** 2 / max(2 * area, 1)
    misfit = max(
        miss / (SIDE_MISS * size + MEAN_MISS_PX),
        worst / (WORST_MISS * size + WORST_MISS_PX),
        rounding / (ROUNDING[shape] * size + ROUNDING_PX),
        skew,
    )
    xs, ys = zip(*corners, strict=True)
    return ShapeFit(shape, misfit, (sum(xs) / count, sum(ys) / count), area, corners)


def _unequal(lengths: list[float], share: float) -> float:
    return (max(lengths) - min(lengths)) / (share * min(lengths) + SQUARE_PX)
