"""Where a group's objects lie. Each listed place needs an object of its own."""

import math
from collections.abc import Sequence

import numpy as np

from realitybench.shapes.rules.margins import CENTRE, FAR_SIDE, NEAR_SIDE
from realitybench.shapes.rules.measure import Measure, X, Y, mean
from realitybench.shapes.rules.relations import best_pairing
from realitybench.shapes.sound.matching.credit import graded, nearness
from realitybench.shapes.sound.matching.objects import SceneObject
from realitybench.shapes.sound.matching.positions import in_line
from realitybench.shapes.task.model import Layout
from realitybench.shapes.task.phrases import describe_cells

Place = tuple[float, float, float, float]  # x0, y0, x1, y1, as shares of the picture

PLACE_SCALE = 0.2
LEAST_STEP = 0.1  # along one axis, of that along the other
DIAGONAL_CORRELATION, DIAGONAL_SLOPES = 0.95, (1 / 3, 3)

_SPANS: dict[str | None, tuple[float, float]] = {
    "left": (-math.inf, NEAR_SIDE),
    "top": (-math.inf, NEAR_SIDE),
    "right": (FAR_SIDE, math.inf),
    "bottom": (FAR_SIDE, math.inf),
    "center": CENTRE,
    None: (-math.inf, math.inf),
}


def layout(wanted: Layout, bodies: Sequence[SceneObject], width: int, height: int) -> Measure:
    if not bodies:
        return Measure(0.0, False, "no such object")
    if wanted.type == "diagonal_down":
        return _diagonal(bodies)
    if wanted.type in ("horizontal_row", "vertical_column"):
        return in_line(bodies, Y if wanted.type == "horizontal_row" else X, min(width, height))
    if wanted.type == "regions":
        places = [_zone(zone) for zone in dict.fromkeys(wanted.zones)]
    else:
        across, down = 1 / wanted.columns, 1 / wanted.rows
        places = [(c * across, r * down, (c + 1) * across, (r + 1) * down) for r, c in wanted.cells]
    if not places:
        return Measure(1.0, True, "no cells are listed")
    points = [(body.centre[X] / width, body.centre[Y] / height) for body in bodies]
    near = np.array([[nearness(_away(*p, place), PLACE_SCALE) for place in places] for p in points])
    # One object may fill several zones only where there are too few to go round.
    shared = wanted.type == "regions" and len(bodies) < len(places)
    filled, total = (
        (int((near.max(axis=0) >= 1).sum()), float(near.max(axis=0).sum()))
        if shared
        else best_pairing(near)
    )
    placed = near.max(axis=1)
    crowded = wanted.type == "grid_cells" and len(bodies) > len(places)
    passed = filled == len(places) and bool((placed >= 1).all()) and not crowded
    observed = f"{(placed >= 1).sum()} of {len(bodies)} there, in {filled} of {len(places)} places"
    if wanted.type == "grid_cells":
        occupied = {(int(y * wanted.rows), int(x * wanted.columns)) for x, y in points}
        observed = f"{len(points)} in {describe_cells(occupied)}"
    return graded(passed, min(float(placed.mean()), total / len(places)), observed)


def _zone(name: str) -> Place:
    words = name.split("_")
    x0, x1 = _SPANS[next((w for w in words if w in ("left", "right", "center")), None)]
    y0, y1 = _SPANS[next((w for w in words if w in ("top", "bottom", "center")), None)]
    return x0, y0, x1, y1


def _away(x: float, y: float, place: Place) -> float:
    x0, y0, x1, y1 = place
    return math.hypot(max(0, x0 - x, x - x1), max(0, y0 - y, y - y1))


def _diagonal(bodies: Sequence[SceneObject]) -> Measure:
    if len(bodies) == 1:
        return Measure(1.0, True, "only one object")
    xs, ys = ([body.centre[axis] for body in bodies] for axis in (X, Y))
    x, y = np.array(xs) - mean(xs), np.array(ys) - mean(ys)
    across, down = max(math.sqrt(x @ x), 1), max(math.sqrt(y @ y), 1)
    correlation, slope = float(x @ y) / (across * down), down / across
    passed = (
        correlation >= DIAGONAL_CORRELATION and DIAGONAL_SLOPES[0] <= slope <= DIAGONAL_SLOPES[1]
    )
    # Two distant clumps correlate too, so each step must go both right and down.
    order = np.argsort(x / across + y / down)
    steps = np.diff([x[order] / across, y[order] / down])
    passed = passed and bool((steps.min(axis=0) > LEAST_STEP * steps.max(axis=0)).all())
    observed = (
        f"{'on' if passed else 'not on'} a falling diagonal "
        f"[x and y correlate by {correlation:.2f}, at a slope of {slope:.2f}]"
    )
    return graded(passed, (1 + correlation) / 2 * min(slope, 1 / slope) ** 0.25, observed)
