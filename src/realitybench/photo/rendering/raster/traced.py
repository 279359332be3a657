"""The light that Cycles traces at fewer pixels, carried over to each pixel on the same surface."""

import numpy as np

from realitybench.photo.rendering.raster.compiled import helper, kernel
from realitybench.photo.rendering.raster.denoising import COATED, GLOSSY, MATT, denoised
from realitybench.photo.rendering.raster.geometry import (
    Triangles,
    between,
    edges_of,
    shares_of,
    visible,
)
from realitybench.photo.rendering.raster.vectors import Vector, dot, plus, read, row_of, times, unit
from realitybench.photo.rendering.raster.view import View, ray_of
from realitybench.photo.rendering.scene.place import Array
from realitybench.photo.rendering.scene.pose import Pose

# What is known of each traced sample, by its place in the last axis.
_DIFFUSE, _GLOSSY, _POSITION, _NORMAL, _OWNER = 0, 3, 6, 9, 12
_FAINTEST_VEIL = 50  # of 255, whose light a sample is taken to hold


def samples_of(light: Array, scene: Triangles, traced: Pose, view: View) -> Array:
    """`light` has the diffuse and the glossy light at `traced`'s pixels, with all their noise."""
    focal = float(traced.focal)
    solid, veil = visible(scene, *traced.size, focal, np.zeros((1, 2)))
    seen = np.where(veil.shown > _FAINTEST_VEIL, veil.seen, solid.seen)[0]
    surfaces, planes = _surfaces(seen, scene, view), light.transpose(2, 0, 1).astype(np.float32)
    diffuse = denoised(planes[_DIFFUSE:_GLOSSY], surfaces, focal, MATT)
    glossy = denoised(planes[_GLOSSY:], surfaces, focal, GLOSSY)
    is_coated = scene.looks["coat"][scene.owners[seen]] > 0
    if is_coated.any():
        glossy = np.where(is_coated, denoised(planes[_GLOSSY:], surfaces, focal, COATED), glossy)
    return np.ascontiguousarray(np.dstack([*diffuse, *glossy, *surfaces]))


@kernel
def _surfaces(seen: Array, scene: Triangles, view: View) -> Array:
    """Planes of the position, the normal and the material that each sample lies on."""
    (height, width), pixel = seen.shape, view.step / view.focal
    surfaces = np.zeros((7, height, width), np.float32)
    for row in range(height):
        for column in range(width):
            number = seen[row, column]
            surfaces[6, row, column] = -1 if number < 0 else scene.owners[number]
            if number < 0:
                continue
            own = row_of(scene.corners, number)
            e = edges_of(scene.points, *own)
            x, y = (column + 0.5 - width / 2) * pixel, (row + 0.5 - height / 2) * pixel
            shares = shares_of(e, x, y)
            position = times(ray_of(view, x, y), shares[3])
            normal = unit(times(between(scene.normals, own, shares), -1.0 if e[9] > 0 else 1.0))
            for plane, value in enumerate(position + normal):
                surfaces[plane, row, column] = value
    return surfaces


@helper
def gathered(
    samples: Array, x: float, y: float, position: Vector, normal: Vector, owner: int, size: float
) -> tuple[Vector, Vector]:
    """The mean of the samples near (x, y) that lie on a like surface. `size` is one's width."""
    diffuse, glossy, total = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), 1e-30
    height, width = samples.shape[:2]
    tightness = 1 / (size * size)
    for reach in (1, 3):  # a thin wire may have no sample close by
        falloff, weight = 1 / (reach + 0.5) ** 2, 1.0 if reach == 1 else 0.05
        for row in range(max(int(y) - reach, 0), min(int(y) + reach + 1, height)):
            down = weight * max(1 - (row + 0.5 - y) ** 2 * falloff, 0.0) ** 3
            for column in range(max(int(x) - reach, 0), min(int(x) + reach + 1, width)):
                theirs = samples[row, column, _OWNER]
                if theirs < 0:
                    continue
                alike = max(dot(normal, read(samples, row, column, _NORMAL)), 0.0) ** 32 + 0.001
                off = dot(plus(read(samples, row, column, _POSITION), position, -1.0), normal)
                k = down * max(1 - (column + 0.5 - x) ** 2 * falloff, 0.0) ** 3 * alike
                k *= (1.0 if theirs == owner else 0.3) / (1 + off * off * tightness)
                diffuse = plus(diffuse, read(samples, row, column, _DIFFUSE), k)
                glossy = plus(glossy, read(samples, row, column, _GLOSSY), k)
                total += k
        if total > 0.06:
            break
    return times(diffuse, 1 / total), times(glossy, 1 / total)
