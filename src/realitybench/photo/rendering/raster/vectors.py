"""Vectors and colours as tuples, which a kernel keeps in registers."""

import math
from typing import Any

import numpy as np

from realitybench.photo.rendering.raster.compiled import helper
from realitybench.photo.rendering.scene.place import Array

Vector = tuple[float, float, float]


def vector(values: Array) -> Vector:
    return float(values[0]), float(values[1]), float(values[2])


@helper
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def times(a: Vector, k: float) -> Vector:
    return a[0] * k, a[1] * k, a[2] * k


@helper
def product(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@helper
def plus(a: Vector, b: Vector, k: float) -> Vector:
    return a[0] + k * b[0], a[1] + k * b[1], a[2] + k * b[2]


@helper
def unit(a: Vector) -> Vector:
    return times(a, 1 / math.sqrt(dot(a, a) + 1e-30))


@helper
def row_of(values: Array, row: int) -> Any:
    return values[row, 0], values[row, 1], values[row, 2]


@helper
def read(values: Array, row: int, column: int, first: int) -> Vector:
    return (
        np.float64(values[row, column, first]),
        np.float64(values[row, column, first + 1]),
        np.float64(values[row, column, first + 2]),
    )
