"""The band along each edge that an outline, blur or a wobbly hand takes. It is not repainted."""

import math

import numpy as np
from numpy import float32 as f32

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.sound.detection.canvas import Bytes
from realitybench.shapes.sound.residual.repainting.layers import (
    Indices,
    Layers,
    Singles,
    beyond,
    beyond_side,
    reach_of,
)

RAYS, DEEPEST = 20, 14
SEEN = 14  # the least difference that belongs to a rim
THINNEST, UNEVEN, SPARE = 1.0, 1.25, 0.4  # in pixels; how much deeper than mostly; in pixels
OUTLINE, OUTLINE_PX = 0.1, 4.5  # so deep a rim may show on one object alone, by its colours
CORNER = 0.1  # of the size: so near two sides, a corner may be rounded off


def clear_rims(difference: Bytes, layers: Layers) -> Singles:
    """Gives each rim's depth, inwards and outwards."""
    depths = _depths(difference, layers.figures)
    # A rim is as wide on all objects, or grows with them.
    usual = np.sort(depths, axis=0)[(len(depths) - 1) // 2]
    growth = np.maximum(1, layers.sizes / layers.sizes[len(depths) // 2])
    deepest = np.maximum((usual + 0.5) * growth[:, None], OUTLINE_PX)
    deepest[:, 0] = np.minimum(deepest[:, 0], np.maximum(usual[0], OUTLINE * layers.sizes))
    depths = UNEVEN * np.clip(depths, usual, deepest) + SPARE
    _clear(difference, layers.figures, layers.boxes, layers.sizes, depths)
    return depths


@compiled
def _depths(difference: Bytes, figures: Singles) -> Singles:
    """How far the difference mostly reaches from each object's edge, inwards and outwards."""
    height, width = difference.shape
    depths, rays = np.empty((len(figures), 2), f32), np.empty(RAYS, f32)
    for i in range(len(figures)):
        figure = figures[i]
        for side in range(2):
            for ray in range(RAYS):
                angle = 2 * math.pi * (ray + 0.5) / RAYS
                dx, dy = f32(math.cos(angle)), f32(math.sin(angle))
                edge, way = reach_of(figure, dx, dy, 0), 2 * side - 1
                rays[ray] = THINNEST
                for step in range(2 * DEEPEST):
                    away = edge + way * step
                    x, y = int(figure[0] + away * dx + 0.5), int(figure[1] + away * dy + 0.5)
                    depth = way * beyond(figure, f32(x), f32(y))
                    if not (0 <= x < width and 0 <= y < height) or depth > rays[ray] + 2:
                        break
                    if difference[y, x] >= SEEN:
                        rays[ray] = max(rays[ray], depth + 0.3)
            depths[i, side] = np.sort(rays)[2 * RAYS // 3]
    return depths


@inlined
def _in_corner(figure: Singles, x: f32, y: f32, reach: f32) -> bool:
    near = 0
    for side in range(4):
        near += int(beyond_side(figure, side, x, y) > -reach)
    return near > 1


@compiled
def _clear(
    difference: Bytes, figures: Singles, boxes: Indices, sizes: Singles, depths: Singles
) -> None:
    height, width = difference.shape
    places = np.arange(width).astype(f32)
    for i in range(len(figures)):
        figure, inner, outer = figures[i], depths[i, 0], depths[i, 1]
        margin, corner = int(2 * outer) + 1, f32(CORNER) * sizes[i] * (figure[2] == 0)
        x0, x1 = max(0, boxes[i, 0] - margin), max(0, min(width, boxes[i, 2] + margin + 1))
        for y in range(max(0, boxes[i, 1] - margin), min(height, boxes[i, 3] + margin + 1)):
            row, xs = difference[y, x0:x1], places[x0:x1]
            for x in range(len(row)):
                gap = beyond(figure, xs[x], f32(y))
                is_rim = (-inner < gap) | _in_corner(figure, xs[x], f32(y), corner)
                row[x] = 0 if is_rim & (gap < outer) else row[x]
