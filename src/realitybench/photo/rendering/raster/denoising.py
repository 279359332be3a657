"""Smooth light of few samples along the surfaces that it falls on, and not across their edges.

Each pass reaches twice as far as the last, and keeps differences that the noise cannot explain.
Images are planes × height × width.
"""

from typing import Any, NamedTuple

import numpy as np

from realitybench.photo.rendering.raster.compiled import helper, kernel
from realitybench.photo.rendering.scene.place import Array

_F = np.float32  # a plain number would double the width of a whole sum, and halve its speed


class Smoothing(NamedTuple):
    passes: int
    deviations: float  # of the noise, by which two samples may differ and still be averaged
    stiffness: float  # how much a turn of the surface parts two samples


MATT = Smoothing(passes=5, deviations=8.0, stiffness=10.0)
GLOSSY = Smoothing(passes=3, deviations=4.0, stiffness=20.0)
COATED = Smoothing(passes=4, deviations=3.5, stiffness=100.0)  # a dent shows in what it mirrors


def denoised(light: Array, surfaces: Array, focal: float, how: Smoothing) -> Array:
    """`surfaces` has each sample's position from the lens, its normal and its material, or -1."""
    # The planes are red, green, blue and the noise's variance. A first pass finds that from the
    # mean square, and takes no difference for an edge.
    total = light.sum(axis=0)
    means = _passed(np.array([*light, total**2]), surfaces, focal, 1, how, is_first=True)
    variance = np.maximum(means[3] - means[:3].sum(axis=0) ** 2, 0)
    planes = np.array([*light, variance + _F(0.05) * means[:3].sum(axis=0) ** 2])
    for number in range(how.passes):
        planes = _passed(planes, surfaces, focal, 2**number, how, is_first=False)
    return planes[:3]


@helper
def _falling(x: Any) -> Any:
    """Close to exp(-x), and far quicker."""
    y = max(_F(1) - x * _F(0.125), _F(0))
    y *= y
    y *= y
    return y * y


@kernel
def _passed(
    planes: Array, surfaces: Array, focal: float, step: int, how: Smoothing, is_first: bool
) -> Array:
    """The weighted mean of 5 × 5 samples that are `step` apart."""
    _, height, width = planes.shape
    result, weights, sums = np.empty_like(planes), np.empty(width, _F), np.empty((5, width), _F)
    strictness, stiffness = _F(0 if is_first else how.deviations**-2), _F(how.stiffness)
    flatness = _F(0.5 * focal**2)
    for row in range(height):
        sums[:] = 0
        for down in range(-2, 3):
            for across in range(-2, 3):
                other, shift = row + down * step, across * step
                count = width - abs(shift)
                if not 0 <= other < height or count <= 0:
                    continue
                ours, theirs = np.uint64(max(-shift, 0)), np.uint64(max(shift, 0))
                far = _F(0.35 * (down**2 + across**2))
                for n in range(np.uint64(count)):
                    a, b = ours + n, theirs + n
                    cosine = off = distance = gap = _F(0)
                    for axis in range(3):
                        at, normal = surfaces[axis, row, a], surfaces[3 + axis, row, a]
                        cosine += normal * surfaces[3 + axis, other, b]
                        off += normal * (surfaces[axis, other, b] - at)
                        distance += at * at
                        gap += planes[axis, row, a] - planes[axis, other, b]
                    noise = planes[3, row, a] + planes[3, other, b] + _F(1e-9)
                    unlike = far + stiffness * (_F(1) - cosine) + strictness * gap * gap / noise
                    weight = (
                        _falling(unlike) * distance / (distance + flatness * off * off + _F(1e-12))
                    )
                    same = surfaces[6, row, a] == surfaces[6, other, b]
                    weights[n] = weight if same else _F(0.1) * weight
                for plane in range(4):
                    is_variance = plane == 3 and not is_first
                    for n in range(np.uint64(count)):
                        weight = weights[n] * weights[n] if is_variance else weights[n]
                        sums[plane, ours + n] += weight * planes[plane, other, theirs + n]
                for n in range(np.uint64(count)):
                    sums[4, ours + n] += weights[n]
        for plane in range(4):
            for column in range(width):
                total = sums[4, column] + _F(1e-9)
                result[plane, row, column] = sums[plane, column] / (
                    total * total if plane == 3 and not is_first else total
                )
    return result
