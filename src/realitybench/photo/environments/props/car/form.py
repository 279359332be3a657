"""A car's shape: a lower body and a cabin, each what lies within its side, top and end curves."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from realitybench.photo.environments.props.car.skin import Field
from realitybench.photo.environments.props.car.styles import PICKUP, SUV, VAN, Point, Style
from realitybench.photo.rendering.scene.place import Array

CROWN = 0.055  # by which the hood and the roof fall towards the sides

# How far the surface is set in, against the share of the way from sill to deck.
_SECTION = (
    (-0.1, 0.07),
    (0.1, 0.026),
    (0.5, 0.004),
    (0.72, 0.008),
    (0.79, 0),
    (0.87, 0.02),
    (1.1, 0.075),
)
_FLAT_SECTION = (
    (-0.1, 0.05),
    (0.15, 0.015),
    (0.5, 0),
    (0.74, 0.006),
    (0.8, 0),
    (0.86, 0.012),
    (1.1, 0.025),
)
_NOSE = ((-0.1, 0.05), (0.08, 0.012), (0.25, 0.025), (0.45, 0), (0.62, 0.02), (1.1, 0.11))
_TAIL = (
    (-0.1, 0.16),
    (0.2, 0.035),
    (0.42, 0),
    (0.48, 0.012),
    (0.54, 0.06),
    (0.8, 0.05),
    (0.9, 0.068),
    (1.1, 0.04),
)
_TRUCK_END = ((-0.1, 0.09), (0.15, 0.01), (0.33, 0), (0.38, 0.075), (0.8, 0.06), (1.1, 0.08))


def smooth_max(a: Array, b: Array, reach: float) -> Array:
    """Where two surfaces meet, it rounds the edge with no jump in curvature."""
    near = np.maximum(1 - np.abs(a - b) / reach, 0)
    blended: Array = np.maximum(a, b) + near * near * near * (reach / 6)
    return blended


def spline(points: Sequence[Point], easing: float = 3) -> Callable[[ArrayLike], Array]:
    from scipy.interpolate import PchipInterpolator

    x, y = np.transpose(points)
    dense = np.linspace(x[0] - 0.1, x[-1] + 0.1, 1200)
    table = ndimage.gaussian_filter1d(PchipInterpolator(x, y)(dense), easing, mode="nearest")
    return lambda at: np.interp(np.asarray(at, float), dense, table)


def _bump(offset: Array, width: float) -> Array:
    return np.exp(-np.square(offset / width))


class CarShape:
    """Its fields are roughly the distance to a surface, and negative within the car."""

    def __init__(self, style: Style) -> None:
        self.style, self.half = style, style.width / 2
        self.deck = spline(style.deck, 20)
        self._section = spline(_FLAT_SECTION if style.is_truck else _SECTION, 24)
        self._nose = spline(_TRUCK_END if style.kind is PICKUP else _NOSE, 16)
        self._tail = spline(_TRUCK_END if style.is_truck else _TAIL, 12)
        self.arch_radius = style.tyre + (0.085 if style.kind in (SUV, PICKUP) else 0.04)
        self.squareness = 2.7 if style.kind in (SUV, PICKUP) else 2.0

    def belt(self, x: ArrayLike) -> Array:
        return self.deck(x) - CROWN

    def arch(self, x: Array, y: Array, z: Array) -> Array:
        """Negative within a wheel's opening."""
        along = np.minimum(*(np.abs(x - axle) for axle in self.style.axles))
        up, power = np.maximum(z - self.style.tyre, 0), self.squareness
        reach: Array = (along**power + up**power) ** (1 / power) - self.arch_radius
        return reach

    def top(self, x: Array, y: Array, z: Array) -> Array:
        across = np.abs(y) / self.half
        on_hood = np.clip(self.style.screen[0][0] + 0.4 - x, 0, 0.5) * np.clip(x * 3, 0, 1)
        ridge = 0.026 * on_hood * _bump(across - 0.4 - 0.17 * x, 0.09)
        above: Array = z - self.deck(x) + CROWN * across**2 - ridge
        return above

    def body(self, x: Array, y: Array, z: Array) -> Array:
        style, across = self.style, np.square(y / self.half)
        bow = style.rounding * (0.13 * across + 0.1 * across * across)
        nose = self._nose((z - style.sill) / (style.hood - style.sill)) + bow - x
        tail = x - style.length + self._tail((z - style.sill) / (style.boot - style.sill))
        walls = smooth_max(np.abs(y) - self._flank(x, z), nose, 0.42 * style.rounding)
        walls = smooth_max(walls, tail + self._tail_bow(y), 0.36 * style.rounding)
        overhang = np.maximum(0.5 - x, 0) * 0.06 + np.maximum(x - style.axles[1], 0) * 0.11
        walls = smooth_max(walls, style.sill + overhang - z, 0.06)
        top = self.top(x, y, z)
        if style.kind is VAN:  # behind the windscreen, its walls run straight on up
            top = top - 0.05 * np.clip(x - 2.3, 0, 0.3) / 0.3
        return smooth_max(walls, top, 0.06 + 0.05 * style.rounding)

    def side(self, x: Array, y: Array, z: Array) -> Array:
        rise = np.maximum(z - self.belt(x), -0.03)
        shoulder = {VAN: 0.05, PICKUP: 0.08}.get(self.style.kind, 0.115)
        width = self._plan(x) - shoulder - self.style.lean * rise * (0.75 + 0.7 * rise)
        outside: Array = np.abs(y) - width
        return outside

    def screen(self, x: Array, y: Array, z: Array) -> Array:
        bow = (0.14 + 0.14 * self.style.rounding) * np.square(y / self.half)
        return _slope(self.style.screen, bow - x, z, 1)

    def back(self, x: Array, y: Array, z: Array) -> Array:
        foot = self.style.back[0][1]
        return _slope(self.style.back, x + 1.15 * self._tail_bow(y), np.maximum(z, foot - 0.07), -1)

    def roof(self, x: Array, y: Array, z: Array) -> Array:
        peak, fall = self.style.roof
        above: Array = z - self.style.height + fall * (x - peak) ** 2 + 0.09 * (y / self.half) ** 2
        return above

    def cabin(self, x: Array, y: Array, z: Array) -> Array:
        corner = 0.34 * self.style.rounding if self.style.name != "sedan" else 0.15
        walls = smooth_max(self.side(x, y, z), self.back(x, y, z), corner)
        upper = smooth_max(self.screen(x, y, z), self.roof(x, y, z), 0.09)
        return smooth_max(walls, upper, 0.16 if self.style.kind is VAN else 0.09)

    def whole(self, x: Array, y: Array, z: Array) -> Array:
        cabin = np.maximum(self.cabin(x, y, z), self.belt(x) - 0.08 - z)
        nearest: Array = np.minimum(self.body(x, y, z), cabin)
        return nearest

    def hit(self, starts: ArrayLike, direction: ArrayLike, field: Field | None = None) -> Array:
        """Where rays from outside the car first meet it, within the length of `direction`."""
        origins, steps = np.asarray(starts, float).reshape(-1, 3), 80
        along = np.linspace(0, 1, steps + 1)[:, None] * np.asarray(direction)
        values = (field or self.whole)(*(origins[:, None] + along).transpose(2, 0, 1))
        is_within = values < 0
        first = np.where(is_within.any(1), is_within.argmax(1), values.argmin(1))
        rays = np.arange(len(origins))
        before, after = values[rays, first - 1], values[rays, first]
        share = (first - 1 + np.minimum(before / (before - after + 1e-12), 1)) / steps
        met: Array = origins + share[:, None] * np.asarray(direction)
        return met

    def on_side(self, x: ArrayLike, z: ArrayLike) -> Array:
        """Points of the passenger's side."""
        starts = np.stack(np.broadcast_arrays(x, self.half + 0.05, z), axis=-1)
        return self.hit(starts, (0, -0.6, 0))

    def on_top(self, x: ArrayLike, y: ArrayLike) -> Array:
        starts = np.stack(np.broadcast_arrays(x, y, self.style.height + 0.05), axis=-1)
        return self.hit(starts, (0, 0, 0.5 - self.style.height))

    def _plan(self, x: Array) -> Array:
        """Half the width, which tapers towards both ends."""
        off_centre = np.square(2 * x / self.style.length - 1)
        half: Array = self.half - 0.075 * self.style.rounding**2 * off_centre * off_centre
        return half

    def _tail_bow(self, y: Array) -> Array:
        bow: Array = 0.15 * self.style.rounding**2 * np.square(y / self.half)
        return bow

    def _flank(self, x: Array, z: Array) -> Array:
        style = self.style
        front, rear = style.axles
        # The shoulder line runs straight, and does not dive with the hood.
        belt = 0.65 * self.belt(np.maximum(x, front + 0.5)) + 0.35 * self.belt(x)
        section = self._section((z - style.sill) / (belt - style.sill))
        flare = _bump(np.maximum(self.arch(x, x, z) - 0.015, 0), 0.1)
        scoop = _bump(z - style.sill - 0.16 - 0.045 * (x - front), 0.06)
        scoop = scoop * _bump(np.square((x - (front + rear) / 2) / 0.85), 1)
        half: Array = self._plan(x) - 0.02 - section * (1 - 0.6 * flare) + 0.022 * flare
        return half - 0.016 * style.rounding * scoop


def _slope(line: tuple[Point, Point], outward: Array, z: Array, sign: int) -> Array:
    """From a raked pane that bulges a little. `sign` is 1 if it faces forwards."""
    (foot_x, foot_z), (head_x, head_z) = line
    run, rise = head_x - foot_x, head_z - foot_z
    share = (z - foot_z) / rise
    beyond = outward + sign * (foot_x + run * (share - 0.16 * share * (1 - share)))
    scaled: Array = beyond * rise / np.hypot(run, rise)
    return scaled
