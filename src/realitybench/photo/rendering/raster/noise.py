"""Perlin noise on the lattice that Cycles uses, so that a stain lies where its light was traced."""

import math

import numpy as np

from realitybench.photo.rendering.raster.compiled import helper
from realitybench.photo.rendering.scene.place import Array

_WORD = 0xFFFFFFFF


def memory(scales: int) -> Array:
    """For each scale, the last lattice cell and its corners' gradients. Neighbours share them."""
    return np.full((scales, 9, 3), 0.5)


@helper
def _stirred(a: int, b: int, turn: int) -> int:
    return ((a ^ b) - ((b << turn) | (b >> (32 - turn)))) & _WORD


@helper
def _hash(x: int, y: int, z: int) -> int:
    """The last round of Jenkins's lookup3."""
    start = 0xDEADBEEF + 25
    a, b, c = (start + x) & _WORD, (start + y) & _WORD, (start + z) & _WORD
    c = _stirred(c, b, 14)
    a = _stirred(a, c, 11)
    b = _stirred(b, a, 25)
    c = _stirred(c, b, 16)
    a = _stirred(a, c, 4)
    b = _stirred(b, a, 14)
    return _stirred(c, b, 24)


def _gradients() -> Array:
    table = np.zeros((16, 3))
    for code, row in enumerate(table):
        row[0 if code < 8 else 1] += -1 if code & 1 else 1
        row[1 if code < 4 else 0 if code in (12, 14) else 2] += -1 if code & 2 else 1
    return table


_GRADIENTS = _gradients()


@helper
def _fade(t: float) -> float:
    return t * t * t * (t * (t * 6 - 15) + 10)


@helper
def perlin(x: float, y: float, z: float, known: Array, scale: int) -> float:
    """From about -1 to 1."""
    i, j, k = math.floor(x), math.floor(y), math.floor(z)
    if known[scale, 8, 0] != i or known[scale, 8, 1] != j or known[scale, 8, 2] != k:
        known[scale, 8, 0], known[scale, 8, 1], known[scale, 8, 2] = i, j, k
        for corner in range(8):
            code = _hash(i + (corner & 1), j + (corner >> 1 & 1), k + (corner >> 2)) & 15
            for axis in range(3):
                known[scale, corner, axis] = _GRADIENTS[code, axis]
    x, y, z = x - i, y - j, z - k
    u, v, w, total = _fade(x), _fade(y), _fade(z), 0.0
    for corner in range(8):
        a, b, c = corner & 1, corner >> 1 & 1, corner >> 2
        slope = known[scale, corner, 0] * (x - a) + known[scale, corner, 1] * (y - b)
        slope += known[scale, corner, 2] * (z - c)
        total += slope * (u if a else 1 - u) * (v if b else 1 - v) * (w if c else 1 - w)
    return 0.982 * total
