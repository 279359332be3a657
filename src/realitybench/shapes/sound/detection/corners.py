"""Compression smears colour but keeps brightness, which still shows a small polygon's corners."""

import math
from statistics import median

import numpy as np

from realitybench.shapes.pixels.compiled import compiled
from realitybench.shapes.sound.detection.canvas import Bytes
from realitybench.shapes.sound.detection.contours import Floats
from realitybench.shapes.sound.detection.shape_fit import ShapeFit

ANGLES = np.arange(48) * math.pi / 24
ACROSS = np.arange(-4, 4.1, 0.5)  # the edge, in pixels
BRIGHTNESS = np.array([0.3, 0.58, 0.12])
MIN_STEP = 30  # in brightness, for the edge to be placed by it
CORNERS = np.array([5, 6])
RIPPLE, RIPPLE_PX = 0.036, 0.5  # a hexagon's is 0.057 of its radius


def has_corners(circle: ShapeFit, rgb: Bytes) -> bool:
    """Whether the edge in brightness ripples as a pentagon's or a hexagon's does."""
    radius = circle.radius
    levels = _brightness_around(rgb, *circle.centre, radius)
    inner, outer = median(levels[:2].ravel().tolist()), median(levels[-2:].ravel().tolist())
    if abs(inner - outer) < MIN_STEP:
        return False
    edge = ((levels - outer) / (inner - outer)).clip(0, 1).sum(axis=0) * (ACROSS[1] - ACROSS[0])
    ripples = 2 * np.abs(np.fft.rfft(edge)) / len(edge)
    ripple = ripples[CORNERS].max()
    return bool(ripple > max(RIPPLE * radius, RIPPLE_PX) and ripple >= ripples[3:].max())


@compiled
def _brightness_around(rgb: Bytes, x: float, y: float, radius: float) -> Floats:
    (height, width, _), levels = rgb.shape, np.zeros((len(ACROSS), len(ANGLES)))
    for j in range(len(ANGLES)):
        dx, dy = math.cos(ANGLES[j]), math.sin(ANGLES[j])
        for i in range(len(ACROSS)):
            row = min(max(round(y + (radius + ACROSS[i]) * dy), 0), height - 1)
            column = min(max(round(x + (radius + ACROSS[i]) * dx), 0), width - 1)
            for c in range(3):
                levels[i, j] += BRIGHTNESS[c] * rgb[row, column, c]
    return levels
