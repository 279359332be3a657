"""Compression smears colour but keeps brightness, which still shows a small polygon's corners."""

import math

import numpy as np

from realitybench.shapes.sound.detection.canvas import Bytes
from realitybench.shapes.sound.detection.shape_fit import ShapeFit

ANGLES = np.arange(48) * math.pi / 24
ACROSS = np.arange(-4, 4.1, 0.5)  # the edge, in pixels
BRIGHTNESS = np.array([0.3, 0.58, 0.12])
MIN_STEP = 30  # in brightness, for the edge to be placed by it
CORNERS = np.array([5, 6])
RIPPLE, RIPPLE_PX = 0.036, 0.5  # a hexagon's is 0.057 of its radius


def has_corners(circle: ShapeFit, rgb: Bytes) -> bool:
    """Whether the edge in brightness ripples as a pentagon's or a hexagon's does."""
    radius, (height, width, _) = math.sqrt(circle.area / math.pi), rgb.shape
    reaches = radius + ACROSS[:, None]
    x = (circle.centre[0] + reaches * np.cos(ANGLES)).round().astype(int).clip(0, width - 1)
    y = (circle.centre[1] + reaches * np.sin(ANGLES)).round().astype(int).clip(0, height - 1)
    levels = rgb[y, x] @ BRIGHTNESS
    inner, outer = np.median(levels[:2]), np.median(levels[-2:])
    if abs(inner - outer) < MIN_STEP:
        return False
    edge = ((levels - outer) / (inner - outer)).clip(0, 1).sum(axis=0) * (ACROSS[1] - ACROSS[0])
    ripples = 2 * np.abs(np.fft.rfft(edge)) / len(edge)
    ripple = ripples[CORNERS].max()
    return bool(ripple > max(RIPPLE * radius, RIPPLE_PX) and ripple >= ripples[3:].max())
