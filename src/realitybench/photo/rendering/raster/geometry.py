"""A packed scene as flat arrays, and which triangle each sample of a photo sees."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from realitybench.photo.rendering.raster.compiled import helper, kernel
from realitybench.photo.rendering.raster.vectors import Vector
from realitybench.photo.rendering.scene.material import Material, to_linear
from realitybench.photo.rendering.scene.place import Array
from realitybench.photo.rendering.scene.pose import Pose

NEAREST = 0.005  # in metres, as Blender's camera clips
# Of a pixel's samples: a rotated grid, which gives a nearly level edge four steps.
OFFSETS = np.array([(-1, -3), (3, -1), (1, 3), (-3, 1)]) / 8
_NUMBERS = (
    "roughness",
    "metallic",
    "specular",
    "coat",
    "glow",
    "grain",
    "grain_size",
    "bump",
    "dirt",
)
_LOOK = np.dtype(
    [(name, float) for name in (*_NUMBERS, "dirt_r", "dirt_g", "dirt_b", "sx", "sy", "sz")]
    + [(name, np.int64) for name in ("first", "width", "height", "tiled", "has_alpha")]
)
_LINEAR = to_linear(np.arange(256) / 255)

Edges = tuple[float, float, float, float, float, float, float, float, float, float]


class Triangles(NamedTuple):
    points: Array  # per vertex, from the lens: x right, y down, z ahead
    normals: Array  # per vertex, in the world
    uv: Array
    colours: Array  # per vertex: its tint times its material's colour
    corners: Array  # per triangle
    owners: Array  # per triangle: its place in `looks`
    looks: Array  # a record for each material
    texels: Array  # of all pictures, as rows of RGBA bytes


class Layer(NamedTuple):
    """Each is by offset within a pixel, row and column."""

    seen: Array  # the triangle, or -1
    shown: Array  # how much of the sample it makes up, from 0 to 255


def flattened(parts: Sequence[tuple[Material, Mapping[str, Array]]], pose: Pose) -> Triangles:
    looks, texels, first = [], [np.zeros((1, 4), np.uint8)], 1
    for material, arrays in parts:
        picture = arrays.get("picture", np.zeros((0, 0, 4), np.uint8))
        height, width = picture.shape[:2]
        numbers = (getattr(material, name) for name in _NUMBERS)
        scales = (1 / (material.dirt_size * along) for along in material.stretch)
        where = first, width, height, material.tiled, (picture[..., 3] < 255).any()
        looks.append((*numbers, *material.dirt_colour, *scales, *where))
        texels.append(picture.reshape(-1, 4))
        first += width * height
    counts = [len(arrays["vertices"]) for _, arrays in parts]
    starts = np.cumsum([0, *counts], dtype=np.int32)

    def stacked(name: str, absent: float = 0) -> list[Array]:
        return [
            arrays.get(name, np.broadcast_to(np.float32(absent), (count, 3)))
            for (_, arrays), count in zip(parts, counts, strict=True)
        ]

    tints = zip(parts, stacked("tint", 1), strict=True)
    return Triangles(
        turned(np.vstack(stacked("vertices")) - pose.position, pose.place.axes * [1, -1, -1]),
        np.vstack(stacked("normals")),
        np.vstack(stacked("uv")),
        np.vstack([tint * np.array(material.colour, np.float32) for (material, _), tint in tints]),
        np.vstack([arrays["triangles"] + starts[n] for n, (_, arrays) in enumerate(parts)]),
        np.arange(len(parts), dtype=np.int32).repeat([len(a["triangles"]) for _, a in parts]),
        np.array(looks, _LOOK),
        np.vstack(texels),
    )


def turned(points: Array, axes: Array) -> Array:
    """Not by `@`, after which BLAS keeps every core spinning for longer than this takes."""
    along: Array = np.einsum("ij,jk->ik", points, axes, order="C")
    return along


@helper
def edges_of(points: Array, a: int, b: int, c: int) -> Edges:
    """A row for each corner, and a number that is negative if the triangle faces the lens.

    A row times the ray (x, y, 1) is that corner's share of the point seen, over its depth.
    """
    ax, ay, az = points[a, 0], points[a, 1], points[a, 2]
    bx, by, bz = points[b, 0], points[b, 1], points[b, 2]
    cx, cy, cz = points[c, 0], points[c, 1], points[c, 2]
    x, y, z = by * cz - bz * cy, bz * cx - bx * cz, bx * cy - by * cx
    volume = ax * x + ay * y + az * z
    k = 1 / volume if abs(volume) > 1e-18 else 0.0
    bcx, bcy, bcz = k * x, k * y, k * z
    cax, cay, caz = k * (cy * az - cz * ay), k * (cz * ax - cx * az), k * (cx * ay - cy * ax)
    abx, aby, abz = k * (ay * bz - az * by), k * (az * bx - ax * bz), k * (ax * by - ay * bx)
    return bcx, bcy, bcz, cax, cay, caz, abx, aby, abz, k


@helper
def shares_of(e: Edges, x: float, y: float) -> tuple[float, float, float, float]:
    """Each corner's share of the point on a ray, and its depth."""
    a, b, c = e[0] * x + e[1] * y + e[2], e[3] * x + e[4] * y + e[5], e[6] * x + e[7] * y + e[8]
    depth = 1 / max(a + b + c, 1e-9)
    return a * depth, b * depth, c * depth, depth


@helper
def blended(values: Array, axis: int, corners: Any, shares: Any) -> float:
    a, b, c = corners
    mix: float = values[a, axis] * shares[0] + values[b, axis] * shares[1]
    last: float = values[c, axis] * shares[2]
    return mix + last


@helper
def between(values: Array, corners: Any, shares: Any) -> Vector:
    return (
        blended(values, 0, corners, shares),
        blended(values, 1, corners, shares),
        blended(values, 2, corners, shares),
    )


@helper
def texel(texels: Array, look: Any, u: float, v: float) -> tuple[float, float, float, float]:
    """Linear RGB and alpha, between the four nearest."""
    if look.tiled:
        u, v = u - math.floor(u), v - math.floor(v)
    x, y = min(max(u, 0.0), 1.0) * look.width + 0.5, min(max(v, 0.0), 1.0) * look.height + 0.5
    left, low = int(x) - 1, int(y) - 1
    x, y, right, high = x - int(x), y - int(y), left + 1, low + 1
    if left < 0:
        left = look.width - 1 if look.tiled else 0
    if low < 0:
        low = look.height - 1 if look.tiled else 0
    if right == look.width:
        right = 0 if look.tiled else right - 1
    if high == look.height:
        high = 0 if look.tiled else high - 1
    low, high = look.first + low * look.width, look.first + high * look.width
    places = low + left, low + right, high + left, high + right
    shares = (1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y
    red = green = blue = alpha = 0.0
    for n in range(4):
        red += shares[n] * texels[places[n], 0]
        green += shares[n] * texels[places[n], 1]
        blue += shares[n] * texels[places[n], 2]
        alpha += shares[n] * texels[places[n], 3]
    # As Cycles does, it blends the stored levels and only then makes them linear.
    return _LINEAR[int(red + 0.5)], _LINEAR[int(green + 0.5)], _LINEAR[int(blue + 0.5)], alpha / 255


@helper
def _narrowed(left: float, right: float, slope: float, level: float) -> tuple[float, float]:
    """To where slope × x + level is not negative."""
    if abs(slope) < 1e-30:
        return (left, right) if level >= 0 else (1.0, 0.0)
    return (max(left, -level / slope), right) if slope > 0 else (left, min(right, -level / slope))


@kernel
def visible(
    scene: Triangles, width: int, height: int, focal: float, offsets: Array
) -> tuple[Layer, Layer]:
    """The nearest solid surface or the sky, and the nearest see-through one before it."""
    points, corners, uv, texels = scene.points, scene.corners, scene.uv, scene.texels
    owners, looks, count, pixel = scene.owners, scene.looks, len(offsets), 1 / focal
    seen = np.full((count, height, width), -1, np.int32)
    nearness = np.zeros((count, height, width), np.float32)
    veils, cover = np.full(seen.shape, -1, np.int32), np.zeros(seen.shape, np.uint8)
    veil_nearness = np.zeros_like(nearness)
    for number in range(len(corners)):
        own = corners[number, 0], corners[number, 1], corners[number, 2]
        top, bottom, first, last, behind = 1e30, -1e30, 1e30, -1e30, 0
        for corner in own:
            behind += points[corner, 2] < NEAREST
            scale = focal / max(points[corner, 2], NEAREST)
            x, y = points[corner, 0] * scale + width / 2, points[corner, 1] * scale + height / 2
            top, bottom, first, last = min(top, y), max(bottom, y), min(first, x), max(last, x)
        if behind == 3 or (
            not behind and (bottom < 0 or top > height or last < 0 or first > width)
        ):
            continue
        top, bottom = (0.0, float(height)) if behind else (max(top, 0.0), min(bottom, height))
        e, look = edges_of(points, *own), looks[owners[number]]
        if e[9] == 0:
            continue
        for sample in range(count):
            across, down = 0.5 + offsets[sample, 0], 0.5 + offsets[sample, 1]
            start, rise = (across - width / 2) * pixel, (e[0] + e[3] + e[6]) * pixel
            for row in range(math.ceil(top - down), math.floor(bottom - down) + 1):
                y, left, right, base = (row + down - height / 2) * pixel, 0.0, width - 1.0, 0.0
                for n in (0, 3, 6):
                    level = e[n] * start + e[n + 1] * y + e[n + 2]
                    left, right = _narrowed(left, right, e[n] * pixel, level)
                    base += level
                if left > right:
                    continue
                for column in range(math.ceil(left), math.floor(right) + 1):
                    near = base + rise * column
                    if near <= nearness[sample, row, column] or near > 1 / NEAREST:
                        continue
                    at, solid, alpha = (sample, row, column), number, 255
                    if look.has_alpha:
                        shares = shares_of(e, start + column * pixel, y)
                        u, v = blended(uv, 0, own, shares), blended(uv, 1, own, shares)
                        alpha = round(255 * texel(texels, look, u, v)[3])
                    if 0 < alpha < 255 and near > veil_nearness[at]:
                        solid, veils[at] = veils[at], number
                        alpha, cover[at] = cover[at], alpha
                        near, veil_nearness[at] = veil_nearness[at], near
                    if alpha < 255:  # behind a veil, a pixel's samples share out what shows through
                        dither = (0.7548777 * column + 0.5698403 * row) % 1
                        if alpha / 255 * count <= sample + dither or near <= nearness[at]:
                            continue
                    nearness[at], seen[at] = near, solid
    for sample in range(count):
        for row in range(height):
            for column in range(width):
                at = sample, row, column
                if cover[at] and veil_nearness[at] <= nearness[at]:
                    veils[at], cover[at] = -1, 0
    return Layer(seen, ~cover), Layer(veils, cover)
