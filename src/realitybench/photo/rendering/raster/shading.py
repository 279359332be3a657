"""Each pixel's own colour and normal, under the light of the traced samples on its surface.

Light is slow to trace, and varies slowly across a surface. Print and outlines are the reverse.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from realitybench.photo.rendering.raster.compiled import helper, kernel
from realitybench.photo.rendering.raster.geometry import (
    Triangles,
    blended,
    edges_of,
    shares_of,
    texel,
    visible,
)
from realitybench.photo.rendering.raster.noise import memory, perlin
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.place import Array
from realitybench.photo.rendering.scene.pose import Pose

SKY_DEPTH = 1e8
# A rotated grid, which gives a nearly level edge four steps.
OFFSETS = np.array([(-1, -3), (3, -1), (-3, 1), (1, 3)]) / 8

Vector = tuple[float, float, float]
# What is known of each traced sample, by its place in the last axis.
_DIFFUSE, _GLOSSY, _POSITION, _NORMAL, _OWNER, _SUNLIT, _SUN_SHARE, _KNOWN = (
    0,
    3,
    6,
    9,
    12,
    13,
    14,
    15,
)


class _View(NamedTuple):
    eye: Vector
    right: Vector
    down: Vector
    ahead: Vector
    focal: float
    step: float  # pixels from one traced sample to the next
    towards_sun: Vector
    sunlight: Vector  # what a white surface that faces the sun gives back of it
    skylight: float
    haze: Vector
    visibility: float


def shade(
    scene: Triangles, pose: Pose, traced: Pose, light: Array, sky: Sky
) -> tuple[Array, Array]:
    """Radiance and depth. `light` has the diffuse and the glossy light at `traced`'s pixels."""

    def vector(values: Array) -> Vector:
        return float(values[0]), float(values[1]), float(values[2])

    right, down, ahead = map(vector, (pose.place.axes * [1, -1, -1]).T)
    view = _View(
        *(vector(pose.position), right, down, ahead, float(pose.focal), pose.focal / traced.focal),
        *(vector(sky.towards_sun), vector(sky.sunlight / np.pi), float(sky.skylight.mean())),
        *(vector(sky.horizon), float(sky.visibility)),
    )
    samples = np.pad(light.astype(np.float32), ((0, 0), (0, 0), (0, _KNOWN - light.shape[2])))
    centres = visible(scene, *traced.size, float(traced.focal), np.zeros((1, 2)))
    _describe(samples, centres[0], scene, view)
    seen = visible(scene, *pose.size, float(pose.focal), OFFSETS)
    return _shaded(seen, scene, samples, view, sky.picture, memory(4))


@helper
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def _times(a: Vector, k: float) -> Vector:
    return a[0] * k, a[1] * k, a[2] * k


@helper
def _product(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@helper
def _plus(a: Vector, b: Vector, k: float) -> Vector:
    return a[0] + k * b[0], a[1] + k * b[1], a[2] + k * b[2]


@helper
def _unit(a: Vector) -> Vector:
    return _times(a, 1 / math.sqrt(_dot(a, a) + 1e-30))


@helper
def _read(values: Array, row: int, column: int, first: int) -> Vector:
    a, b, c = (
        values[row, column, first],
        values[row, column, first + 1],
        values[row, column, first + 2],
    )
    return np.float64(a), np.float64(b), np.float64(c)


@helper
def _between(values: Array, own: Any, shares: Any) -> Vector:
    return (
        blended(values, 0, own, shares),
        blended(values, 1, own, shares),
        blended(values, 2, own, shares),
    )


@helper
def _ray(view: _View, x: float, y: float) -> Vector:
    return _plus(_plus(view.ahead, view.right, x), view.down, y)


@kernel
def _describe(samples: Array, seen: Array, scene: Triangles, view: _View) -> None:
    """Adds the surface that each traced sample lies on."""
    (height, width), pixel = seen.shape, view.step / view.focal
    sun = sum(view.sunlight) / 3
    for row in range(height):
        for column in range(width):
            number, sample = seen[row, column], samples[row, column]
            sample[_OWNER] = -1 if number < 0 else scene.owners[number]
            if number < 0:
                continue
            own = scene.corners[number, 0], scene.corners[number, 1], scene.corners[number, 2]
            e = edges_of(scene.points, *own)
            x, y = (column + 0.5 - width / 2) * pixel, (row + 0.5 - height / 2) * pixel
            shares = shares_of(e, x, y)
            position = _times(_ray(view, x, y), shares[3])
            normal = _unit(_times(_between(scene.normals, own, shares), -1.0 if e[9] > 0 else 1.0))
            for axis in range(3):
                sample[_POSITION + axis], sample[_NORMAL + axis] = position[axis], normal[axis]
            # What is brighter than the sky could make it is taken to be in the sun.
            facing = max(_dot(normal, view.towards_sun), 0.0)
            beyond = (sample[0] + sample[1] + sample[2]) / 3 - view.skylight
            sample[_SUNLIT] = min(max(beyond / (sun * facing + 0.05), 0.0), 1.0) * (facing > 0)
            sample[_SUN_SHARE] = sample[_SUNLIT] * facing


@helper
def _gathered(
    samples: Array, x: float, y: float, position: Vector, normal: Vector, owner: int, size: float
) -> tuple[Vector, Vector, float, float]:
    """The mean of the samples near (x, y) that lie on a like surface. `size` is one's width."""
    diffuse, glossy, sunlit, share, total = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), 0.0, 0.0, 1e-30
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
                alike = max(_dot(normal, _read(samples, row, column, _NORMAL)), 0.0) ** 24 + 0.001
                off = _dot(_plus(_read(samples, row, column, _POSITION), position, -1.0), normal)
                k = down * max(1 - (column + 0.5 - x) ** 2 * falloff, 0.0) ** 3 * alike
                k *= (1.0 if theirs == owner else 0.15) / (1 + off * off * tightness)
                diffuse = _plus(diffuse, _read(samples, row, column, _DIFFUSE), k)
                glossy = _plus(glossy, _read(samples, row, column, _GLOSSY), k)
                sunlit += k * samples[row, column, _SUNLIT]
                share += k * samples[row, column, _SUN_SHARE]
                total += k
        if total > 0.15:
            break
    k = 1 / total
    return _times(diffuse, k), _times(glossy, k), sunlit * k, share * k


@helper
def _grained(
    look: Any, at: Vector, normal: Vector, size: float, known: Array
) -> tuple[float, Vector]:
    """The speckle's shade, and the normal under its relief. Both fade below a pixel's `size`."""
    if not (look.grain or look.bump) or size > 2 * look.grain_size:
        return 1.0, normal
    x, y, z = _times(at, 1 / look.grain_size)
    kept, level = math.exp(-0.93 * (size / look.grain_size) ** 2), perlin(x, y, z, known, 3)
    if look.bump:
        rises = (
            perlin(x + 0.05, y, z, known, 3) - level,
            perlin(x, y + 0.05, z, known, 3) - level,
            perlin(x, y, z + 0.05, known, 3) - level,
        )
        tilted = _unit(_plus(normal, _plus(rises, normal, -_dot(rises, normal)), -10 * kept))
        normal = _unit(_plus(_times(normal, 1 - look.bump), tilted, look.bump))
    return 1 + look.grain * kept * min(max(2 * level, -1.0), 1.0), normal


@helper
def _stain(look: Any, at: Vector, known: Array) -> float:
    if not look.dirt:
        return 0.0
    level, weight, where = 0.0, 1.0, _product(at, (look.sx, look.sy, look.sz))
    for octave in range(3):
        level += weight * perlin(where[0], where[1], where[2], known, octave)
        weight, where = 0.65 * weight, _times(where, 3.1)
    stain: float = look.dirt * min(max((0.5 * level / 2.0725 + 0.08) / 0.3, 0.0), 1.0)
    return stain


@helper
def _reflected(
    look: Any, stain: float, cosine: float, diffuse: Vector, glossy: Vector
) -> tuple[Vector, Vector]:
    """The radiance is the surface's colour times the first, plus the second."""
    smoothness, grazing = (1 - look.roughness) * (1 - stain), (1 - cosine) ** 5
    head_on = 0.08 * look.specular
    gloss = head_on + max(smoothness**2 * min(50 * head_on, 1.0) - head_on, 0.0) * grazing
    coat, rim = look.coat * (0.04 + 0.96 * grazing), smoothness**2 * grazing
    metal, other = look.metallic * (1 - coat), (1 - look.metallic) * (1 - coat)
    coloured = _plus(_times(diffuse, other * (1 - gloss)), glossy, metal * (1 - rim))
    white = _times(glossy, coat + other * gloss + metal * rim)
    return _plus(coloured, (1.0, 1.0, 1.0), look.glow), white


@helper
def _sky_along(sky: Array, ray: Vector) -> Vector:
    height, width = sky.shape[:2]
    x = (0.5 - math.atan2(ray[1], ray[0]) / (2 * math.pi)) * (width - 1.001)
    y = (0.5 + math.asin(0.99999 * _unit(ray)[2]) / math.pi) * (height - 1.001)
    row, column = int(y), int(x)
    x, y = x - column, y - row
    low = _plus(_times(_read(sky, row, column, 0), 1 - x), _read(sky, row, column + 1, 0), x)
    high = _plus(
        _times(_read(sky, row + 1, column, 0), 1 - x), _read(sky, row + 1, column + 1, 0), x
    )
    return _plus(_times(low, 1 - y), high, y)


@kernel
def _shaded(
    seen: Array, scene: Triangles, samples: Array, view: _View, sky: Array, known: Array
) -> tuple[Array, Array]:
    count, height, width = seen.shape
    points, normals, uv, colours, corners, owners, looks, texels = scene
    radiance = np.empty((height, width, 3), np.float32)
    depths = np.empty((height, width), np.float32)
    own = corners[0, 0], corners[0, 1], corners[0, 2]
    pixel, current, e = 1 / view.focal, 0, edges_of(points, *own)
    for row in range(height):
        for column in range(width):
            x, y = (column + 0.5 - width / 2) * pixel, (row + 0.5 - height / 2) * pixel
            total = gain = rest = (0.0, 0.0, 0.0)
            last, nearest, is_whole = -2, SKY_DEPTH, True
            for sample in range(1, count):
                is_whole &= seen[sample, row, column] == seen[0, row, column]
            for sample in range(count):
                number = seen[sample, row, column]
                sx, sy = x + OFFSETS[sample, 0] * pixel, y + OFFSETS[sample, 1] * pixel
                if number < 0:
                    rest = rest if last == number else _sky_along(sky, _ray(view, x, y))
                    total, last = _plus(total, rest, 1.0), number
                    continue
                if number != current:
                    own = corners[number, 0], corners[number, 1], corners[number, 2]
                    current, e = number, edges_of(points, *own)
                look = looks[owners[number]]
                if number != last:  # all but the picture is worked out once for a triangle
                    ax, ay = (x, y) if is_whole else (sx, sy)
                    shares, ray = shares_of(e, ax, ay), _ray(view, ax, ay)
                    depth, last = shares[3], number
                    position, nearest = _times(ray, depth), min(nearest, depth)
                    normal = _unit(
                        _times(_between(normals, own, shares), -1.0 if e[9] > 0 else 1.0)
                    )
                    cosine = min(max(-_dot(normal, _unit(ray)), 0.02), 1.0)
                    tx = ax * view.focal / view.step + samples.shape[1] / 2
                    ty = ay * view.focal / view.step + samples.shape[0] / 2
                    diffuse, glossy, sunlit, share = _gathered(
                        samples, tx, ty, position, normal, owners[number], depth * pixel * view.step
                    )
                    at, size = _plus(view.eye, position, 1.0), depth * pixel / math.sqrt(cosine)
                    speckle, normal = _grained(look, at, normal, size, known)
                    # The sun falls on this pixel's own slope, and not on its samples'.
                    more = sunlit * max(_dot(normal, view.towards_sun), 0.0) - share
                    diffuse, stain = _plus(diffuse, view.sunlight, more), _stain(look, at, known)
                    coloured, white = _reflected(look, stain, cosine, diffuse, glossy)
                    clear = math.exp(-2 * depth / view.visibility)
                    colour = _times(_between(colours, own, shares), speckle * (1 - stain) * clear)
                    dirt = _product((look.dirt_r, look.dirt_g, look.dirt_b), coloured)
                    gain = _product(colour, coloured)
                    rest = _plus(_times(_plus(white, dirt, stain), clear), view.haze, 1 - clear)
                ink = (1.0, 1.0, 1.0)
                if look.width:
                    shares = shares_of(e, sx, sy)
                    u, v = blended(uv, 0, own, shares), blended(uv, 1, own, shares)
                    ink = texel(texels, look, u, v)[:3]
                total = _plus(_plus(total, rest, 1.0), _product(gain, ink), 1.0)
            depths[row, column] = nearest
            for channel in range(3):
                radiance[row, column, channel] = max(total[channel] / count, 0.0)
    return radiance, depths
