"""Each pixel's own colour, normal and sunlight, with the traced light of the samples near it.

Light from the sky, from lamps and from other surfaces is slow to trace, and varies slowly across a
surface. Print, outlines and the sun's shadows are the reverse.
"""

import math
from typing import Any

import numpy as np

from realitybench.photo.rendering.raster.compiled import helper, kernel
from realitybench.photo.rendering.raster.geometry import (
    OFFSETS,
    Layer,
    Triangles,
    between,
    blended,
    edges_of,
    shares_of,
    texel,
    visible,
)
from realitybench.photo.rendering.raster.noise import memory, perlin
from realitybench.photo.rendering.raster.reflectance import reflected
from realitybench.photo.rendering.raster.shadows import sunlit
from realitybench.photo.rendering.raster.traced import gathered, samples_of
from realitybench.photo.rendering.raster.vectors import (
    Vector,
    dot,
    plus,
    product,
    read,
    row_of,
    times,
    unit,
)
from realitybench.photo.rendering.raster.view import View, ray_of, view_of
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.place import Array
from realitybench.photo.rendering.scene.pose import Pose

SKY_DEPTH = 1e8
_COUNT = len(OFFSETS)


def shade(
    scene: Triangles, pose: Pose, traced: Pose, light: Array, sky: Sky
) -> tuple[Array, Array]:
    """Radiance and depth. `light` has the diffuse and the glossy light at `traced`'s pixels."""
    view = view_of(pose, traced, sky)
    samples = samples_of(light, scene, traced, view)
    layers = visible(scene, *pose.size, float(pose.focal), OFFSETS)
    radiance = np.zeros((*pose.size[::-1], 3), np.float32)
    depths = np.full(pose.size[::-1], SKY_DEPTH, np.float32)
    for layer, lit in zip(layers, sunlit(scene, layers, pose, sky), strict=True):
        _add(radiance, depths, layer, lit, scene, samples, view, sky.picture, memory(4))
    return radiance, depths


@helper
def _kept(look: Any, size: float) -> float:
    """How much of the grain shows in a sample of this size."""
    return math.exp(-0.93 * (size / look.grain_size) ** 2) if size < 2 * look.grain_size else 0.0


@helper
def _speckle(look: Any, at: Vector, kept: float, known: Array) -> float:
    if not (look.grain and kept):
        return 1.0
    x, y, z = times(at, 1 / look.grain_size)
    shade: float = 1 + look.grain * kept * min(max(2 * perlin(x, y, z, known, 3), -1.0), 1.0)
    return shade


@helper
def _bumped(look: Any, at: Vector, normal: Vector, kept: float, known: Array) -> Vector:
    """The normal under the grain's relief."""
    if not (look.bump and kept):
        return normal
    x, y, z = times(at, 1 / look.grain_size)
    level = perlin(x, y, z, known, 3)
    rises = (
        perlin(x + 0.05, y, z, known, 3) - level,
        perlin(x, y + 0.05, z, known, 3) - level,
        perlin(x, y, z + 0.05, known, 3) - level,
    )
    tilted = unit(plus(normal, plus(rises, normal, -dot(rises, normal)), -10 * kept))
    return unit(plus(times(normal, 1 - look.bump), tilted, look.bump))


@helper
def _stain(look: Any, at: Vector, known: Array) -> float:
    if not look.dirt:
        return 0.0
    level, weight, where = 0.0, 1.0, product(at, (look.sx, look.sy, look.sz))
    for octave in range(3):
        level += weight * perlin(where[0], where[1], where[2], known, octave)
        weight, where = 0.65 * weight, times(where, 3.1)
    stain: float = look.dirt * min(max((0.5 * level / 2.0725 + 0.08) / 0.3, 0.0), 1.0)
    return stain


@helper
def _sun_on(seen: Array, lit: Array, row: int, column: int, number: int) -> float:
    """The share of the sun that this triangle gets within a pixel."""
    light, count = 0.0, 0
    for sample in range(_COUNT):
        if seen[sample, row, column] == number:
            light, count = light + float(lit[sample, row, column]), count + 1
    return light / (255 * count)


@helper
def _sky_along(sky: Array, ray: Vector) -> Vector:
    height, width = sky.shape[:2]
    x = (0.5 - math.atan2(ray[1], ray[0]) / (2 * math.pi)) * (width - 1.001)
    y = (0.5 + math.asin(0.99999 * unit(ray)[2]) / math.pi) * (height - 1.001)
    row, column = int(y), int(x)
    x, y = x - column, y - row
    low = plus(times(read(sky, row, column, 0), 1 - x), read(sky, row, column + 1, 0), x)
    high = plus(times(read(sky, row + 1, column, 0), 1 - x), read(sky, row + 1, column + 1, 0), x)
    return plus(times(low, 1 - y), high, y)


@kernel
def _add(
    radiance: Array,
    depths: Array,
    layer: Layer,
    lit: Array,
    scene: Triangles,
    samples: Array,
    view: View,
    sky: Array,
    known: Array,
) -> None:
    (seen, shown), (height, width) = layer, depths.shape
    points, normals, uv, colours, corners, owners, looks, texels = scene
    own = row_of(corners, 0)
    pixel, current, e = 1 / view.focal, 0, edges_of(points, *own)
    for row in range(height):
        for column in range(width):
            is_shown, is_whole = False, True
            for sample in range(_COUNT):
                is_shown |= shown[sample, row, column] > 0
                is_whole &= seen[sample, row, column] == seen[0, row, column]
            if not is_shown:
                continue
            x, y = (column + 0.5 - width / 2) * pixel, (row + 0.5 - height / 2) * pixel
            total = gain = rest = (0.0, 0.0, 0.0)
            last, kept, is_fine = -2, 0.0, False
            for sample in range(_COUNT):
                number = seen[sample, row, column]
                weight = shown[sample, row, column] / (255 * _COUNT)
                sx, sy = x + OFFSETS[sample, 0] * pixel, y + OFFSETS[sample, 1] * pixel
                if weight == 0:
                    continue
                if number < 0:
                    rest = rest if last == number else _sky_along(sky, ray_of(view, x, y))
                    total, last = plus(total, rest, weight), number
                    continue
                if number != current:
                    own = row_of(corners, number)
                    current, e = number, edges_of(points, *own)
                look = looks[owners[number]]
                if number != last:  # all but the finest detail is worked out once for a triangle
                    ax, ay = (x, y) if is_whole else (sx, sy)
                    shares, ray = shares_of(e, ax, ay), ray_of(view, ax, ay)
                    depth, last = shares[3], number
                    depths[row, column] = min(depths[row, column], depth)
                    position, back = times(ray, depth), times(unit(ray), -1.0)
                    normal = unit(times(between(normals, own, shares), -1.0 if e[9] > 0 else 1.0))
                    tx = ax * view.focal / view.step + samples.shape[1] / 2
                    ty = ay * view.focal / view.step + samples.shape[0] / 2
                    light = gathered(
                        samples, tx, ty, position, normal, owners[number], depth * pixel * view.step
                    )
                    at = plus(view.eye, position, 1.0)
                    size = depth * pixel / math.sqrt(max(dot(normal, back), 0.02))
                    # Grain that is nearly as fine as a pixel is taken at each sample.
                    is_fine = look.grain > 0 and 0.5 < size / look.grain_size < 4
                    kept = _kept(look, size / 2 if is_fine else size)
                    speckle = 1.0 if is_fine else _speckle(look, at, kept, known)
                    normal = _bumped(look, at, normal, kept, known)
                    stain, sun = _stain(look, at, known), _sun_on(seen, lit, row, column, number)
                    coloured, white = reflected(look, stain, view, normal, back, light, sun)
                    clear = math.exp(-2 * depth / view.visibility)
                    colour = times(between(colours, own, shares), speckle * (1 - stain) * clear)
                    gain = product(colour, coloured)
                    dirt = product((look.dirt_r, look.dirt_g, look.dirt_b), coloured)
                    rest = plus(times(plus(white, dirt, stain), clear), view.haze, 1 - clear)
                ink = (1.0, 1.0, 1.0)
                if look.width or is_fine:
                    shares = shares_of(e, sx, sy)
                    if look.width:
                        u, v = blended(uv, 0, own, shares), blended(uv, 1, own, shares)
                        ink = texel(texels, look, u, v)[:3]
                    if is_fine:
                        at = plus(view.eye, ray_of(view, sx, sy), shares[3])
                        ink = times(ink, _speckle(look, at, kept, known))
                total = plus(total, plus(rest, product(gain, ink), 1.0), weight)
            for channel in range(3):
                radiance[row, column, channel] += max(total[channel], 0.0)
