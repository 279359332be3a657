"""Where things are: a position with an orientation, and a rectangle there."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Rng = np.random.Generator

UP = np.array([0.0, 0.0, 1.0])


def unit(vectors: ArrayLike) -> Array:
    array = np.asarray(vectors, float)
    scaled: Array = array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-20)
    return scaled


def degrees_between(a: ArrayLike, b: ArrayLike) -> float:
    return float(np.degrees(np.arccos(np.clip(unit(a) @ unit(b), -1, 1))))


@dataclass(frozen=True, eq=False)
class Place:
    origin: Array = field(default_factory=lambda: np.zeros(3))
    axes: Array = field(default_factory=lambda: np.eye(3))  # its x, y and z, as columns

    def points(self, local: ArrayLike) -> Array:
        placed: Array = np.asarray(local, float) @ self.axes.T + self.origin
        return placed

    def local(self, points: ArrayLike) -> Array:
        within: Array = (np.asarray(points, float) - self.origin) @ self.axes
        return within

    def __matmul__(self, inner: "Place") -> "Place":
        """`inner` is given in this place's own coordinates."""
        return Place(self.points(inner.origin), self.axes @ inner.axes)

    @property
    def normal(self) -> Array:
        return self.axes[:, 2]


def at(
    x: float = 0, y: float = 0, z: float = 0, *, rx: float = 0, ry: float = 0, rz: float = 0
) -> Place:
    """Turned about x, then y, then z, in degrees, and then moved.

    `rx=90` stands a flat thing upright, facing -y.
    """
    (cx, cy, cz), (sx, sy, sz) = np.cos(angles := np.radians([rx, ry, rz])), np.sin(angles)
    about_x = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    about_z = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
    return Place(np.array([x, y, z], float), about_z @ about_y @ about_x)


def facing(origin: ArrayLike, normal: ArrayLike, up: ArrayLike = UP) -> Place:
    """Its z is `normal`, and its y as near to `up` as that allows."""
    z = unit(normal)
    x = np.cross(np.asarray(up, float), z)
    x = unit(x if np.linalg.norm(x) > 1e-6 else np.cross([0.6, 0.8, 0.01], z))
    return Place(np.asarray(origin, float), np.column_stack([x, np.cross(z, x), z]))


@dataclass(frozen=True)
class Rect:
    """A rectangle about a place's origin, in its xy plane, seen from its +z."""

    place: Place
    width: float
    height: float

    def grid(self, columns: int = 2, rows: int = 2) -> Array:
        """Points from edge to edge, as rows × columns × 3, starting at the top left."""
        x, y = np.meshgrid(np.linspace(-0.5, 0.5, columns), np.linspace(0.5, -0.5, rows))
        return self.place.points(np.dstack([x * self.width, y * self.height, 0 * x]))

    def part(self, left: float, top: float, right: float, bottom: float) -> "Rect":
        """In shares of the width and height from the top left, as in a picture on the panel."""
        x, y = ((left + right) / 2 - 0.5) * self.width, (0.5 - (top + bottom) / 2) * self.height
        size = (right - left) * self.width, (bottom - top) * self.height
        return Rect(self.place @ at(x, y), *size)

    def within(self, outer: Place) -> "Rect":
        return Rect(outer @ self.place, self.width, self.height)
