"""How much of the sun each sample of a photo sees.

A sample sends a ray to one spot of the sun's disc, and its neighbours send theirs to others. Where
a shadow's edge is soft, their mean stands for the whole disc.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from realitybench.photo.rendering.raster.blockers import (
    DEEPEST,
    DISTANCE,
    LANES,
    LIGHT,
    ROWS,
    SLOPE_X,
    SLOPE_Y,
    Blockers,
    Bundle,
    X,
    Y,
    Z,
    block,
    blockers_of,
)
from realitybench.photo.rendering.raster.compiled import helper, kernel
from realitybench.photo.rendering.raster.geometry import (
    OFFSETS,
    Layer,
    Triangles,
    between,
    edges_of,
    shares_of,
    turned,
)
from realitybench.photo.rendering.raster.vectors import Vector, dot, plus, row_of, times, vector
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.place import Array, facing
from realitybench.photo.rendering.scene.pose import Pose

_PERIOD = 4  # pixels each way, after which the spots repeat
_TILE = 8  # pixels each way, whose rays go together
_REACH = 10  # of a bundle, in pixels; a tile's other samples lie on a surface far from it
_COUNT = len(OFFSETS)


def _spots() -> tuple[Array, Array]:
    """By row, column and sample: x and y on a disc of radius 1.

    Any square of 1, 2 or 4 pixels has spots all over the disc.
    """
    rank: Array = np.zeros((1, 1), int)
    while len(rank) < 2 * _PERIOD:  # Bayer's order
        rank = np.block([[4 * rank, 4 * rank + 2], [4 * rank + 3, 4 * rank + 1]])
    rank = rank.reshape(_PERIOD, 2, _PERIOD, 2).swapaxes(1, 2).reshape(_PERIOD, _PERIOD, _COUNT)
    # If a pixel's left sample always looked left, it would widen some edges and narrow others.
    quarter = rank.size // _COUNT
    rank = (rank + quarter * (rank % quarter // _COUNT)) % rank.size
    share = (rank + 0.5) / rank.size
    mirrored = sum((rank >> bit & 1) / 2 ** (bit + 1) for bit in range(6))
    radius, turn = np.sqrt((mirrored + share) % 1), 2 * np.pi * share
    return radius * np.cos(turn), radius * np.sin(turn)


_SPOTS_X, _SPOTS_Y = _spots()


def sunlit(scene: Triangles, layers: Sequence[Layer], pose: Pose, sky: Sky) -> list[Array]:
    """From 0 to 255, for each sample of each layer."""
    if not sky.casts_shadows:
        return [np.zeros_like(layer.shown) for layer in layers]
    to_sun = (pose.place.axes * [1, -1, -1]).T @ facing((0, 0, 0), sky.towards_sun).axes
    tree = blockers_of(turned(scene.points, to_sun), scene.corners)
    sun, radius = vector(sky.towards_sun), math.radians(sky.sun_width) / 2
    return [_softened(*_cast(scene, tree, seen, 1 / pose.focal, sun, radius)) for seen, _ in layers]


class _Tile(NamedTuple):
    """Those of a tile's samples that face the sun."""

    starts: Array  # of their rays
    depths: Array
    places: Array  # the offset within a pixel, the row and the column
    order: Array  # their numbers, with those of a bundle together


@kernel
def _cast(
    scene: Triangles, tree: Blockers, seen: Array, pixel: float, sun: Vector, radius: float
) -> tuple[Array, Array, Array]:
    """And by pixel: 1 / depth if it faces the sun, and the width in pixels of its shadow's edge."""
    _, height, width = seen.shape
    lit = np.zeros(seen.shape, np.uint8)
    nearness = np.zeros((height, width), np.float32)
    softness = np.zeros((height, width), np.float32)
    most = _COUNT * _TILE**2
    tile = _Tile(
        np.empty((most, 3)), np.empty(most), np.empty((most, 3), np.int32), np.arange(most)
    )
    rays, due = np.zeros((ROWS, most), np.float32), np.empty(DEEPEST + 2, np.int32)
    for top in range(0, height, _TILE):
        for left in range(0, width, _TILE):
            end = _fill(tile, scene, tree.points, seen, top, left, pixel, sun)
            while end:
                first, centre, reach = _bundled(tile, end, pixel)
                length = _aim(rays, tile, first, end, centre, radius)
                block(scene, tree, rays, Bundle(length, centre, reach, radius), due)
                for ray in range(end - first):
                    n = tile.order[first + ray]
                    (sample, row, column), near = row_of(tile.places, n), 1 / tile.depths[n]
                    lit[sample, row, column] = int(255 * rays[LIGHT, ray])
                    edge = 2 * radius * rays[DISTANCE, ray] * near / pixel
                    nearness[row, column] = near
                    softness[row, column] = max(softness[row, column], edge)
                end = first
    return lit, nearness, softness


@helper
def _fill(
    tile: _Tile,
    scene: Triangles,
    points: Array,
    seen: Array,
    top: int,
    left: int,
    pixel: float,
    sun: Vector,
) -> int:
    """Returns how many samples the tile holds."""
    (_, height, width), (starts, depths, places, order) = seen.shape, tile
    own, count = row_of(scene.corners, 0), 0
    current, e = 0, edges_of(scene.points, *own)
    for row in range(top, min(top + _TILE, height)):
        for column in range(left, min(left + _TILE, width)):
            for sample in range(_COUNT):
                number = seen[sample, row, column]
                if number < 0:
                    continue
                if number != current:
                    own = row_of(scene.corners, number)
                    current, e = number, edges_of(scene.points, *own)
                x = column + 0.5 + OFFSETS[sample, 0] - width / 2
                y = row + 0.5 + OFFSETS[sample, 1] - height / 2
                shares = shares_of(e, x * pixel, y * pixel)
                if dot(between(scene.normals, own, shares), sun) * e[9] < 0:
                    start = between(points, own, shares)
                    starts[count, 0], starts[count, 1], starts[count, 2] = start
                    places[count, 0], places[count, 1], places[count, 2] = sample, row, column
                    depths[count], order[count] = shares[3], count
                    count += 1
    return count


@helper
def _bundled(tile: _Tile, end: int, pixel: float) -> tuple[int, Vector, Vector]:
    """Moves a sample and those near it to just before `end`.

    Returns where they begin, and the centre and half the size of the box around them.
    """
    order, first = tile.order, end
    seed = low = high = row_of(tile.starts, order[end // 2])
    furthest = _REACH * pixel * tile.depths[order[end // 2]]
    for place in range(end - 1, -1, -1):
        x, y, z = row_of(tile.starts, order[place])
        if max(abs(x - seed[0]), abs(y - seed[1]), abs(z - seed[2]) / 2) <= furthest:
            first -= 1
            order[first], order[place] = order[place], order[first]
            low = min(low[0], x), min(low[1], y), min(low[2], z)
            high = max(high[0], x), max(high[1], y), max(high[2], z)
    return first, times(plus(high, low, 1.0), 0.5), times(plus(high, low, -1.0), 0.5)


@helper
def _aim(rays: Array, tile: _Tile, first: int, end: int, centre: Vector, radius: float) -> int:
    """Returns how many rays there are, with the dark ones that fill the last lanes."""
    for ray in range(end - first):
        n = tile.order[first + ray]
        sample, row, column = row_of(tile.places, n)
        at = row & (_PERIOD - 1), column & (_PERIOD - 1), sample
        rays[X, ray], rays[Y, ray], rays[Z, ray] = plus(row_of(tile.starts, n), centre, -1.0)
        rays[SLOPE_X, ray], rays[SLOPE_Y, ray] = radius * _SPOTS_X[at], radius * _SPOTS_Y[at]
        rays[LIGHT, ray], rays[DISTANCE, ray] = 1, 0
    length = -((first - end) // LANES) * LANES
    for ray in range(end - first, length):
        rays[LIGHT, ray] = 0
    return length


@kernel
def _softened(lit: Array, nearness: Array, softness: Array) -> Array:
    """Averages over a square that is narrower than the edge itself, and so hardly widens it."""
    _, height, width = lit.shape
    result, means = lit.copy(), np.zeros((height, width), np.float32)
    for own in lit:
        means += own * np.float32(1 / _COUNT)
    for row in range(height):
        for column in range(width):
            widest, brightest = np.float32(0), np.float32(0)
            for y in (max(row - 1, 0), row, min(row + 1, height - 1)):
                for x in (max(column - 1, 0), column, min(column + 1, width - 1)):
                    widest, brightest = max(widest, softness[y, x]), max(brightest, means[y, x])
            reach = min(int(widest / 3), _PERIOD // 2)
            if reach and brightest and nearness[row, column]:
                result[:, row, column] = round(_mean_about(means, nearness, row, column, reach))
    return result


@helper
def _mean_about(values: Array, nearness: Array, row: int, column: int, reach: int) -> float:
    """Of the pixels on this one's plane. The square's rim counts half, so each spot counts once."""
    (height, width), near = values.shape, nearness[row, column]
    tall, wide = min(reach, row, height - 1 - row), min(reach, column, width - 1 - column)
    total = weights = 0.0
    for down in range(-tall, tall + 1):
        for across in range(-wide, wide + 1):
            here, opposite = (row + down, column + across), (row - down, column - across)
            # On a plane, however slanting, nearness is the mean of that on either side.
            if abs(nearness[here] + nearness[opposite] - 2 * near) < 0.03 * near:
                weight = 1 / ((1 + (abs(down) == reach)) * (1 + (abs(across) == reach)))
                total, weights = total + weight * values[here], weights + weight
    return total / weights
