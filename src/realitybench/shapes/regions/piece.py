"""The geometry of a connected set of pixels. What costs time is measured when first read."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels import measuring, outlines
from realitybench.shapes.pixels.runs import Runs


class Piece:
    def __init__(self, runs: Runs) -> None:
        self.runs = runs
        self.area, self.x0, self.y0, self.x1, self.y1, self.x, self.y = measuring.area_box_centroid(
            runs
        )
        self.width, self.height = self.x1 - self.x0 + 1, self.y1 - self.y0 + 1
        self.short_side = min(self.width, self.height)
        self.box_area = self.width * self.height
        self.fill = self.area / self.box_area
        # One ratio, rounded in two ways. Shape scores and multiplicity use the first and all else
        # the second, and ratios of small integers do land on the thresholds.
        self.elongation = max(self.width, self.height) / self.short_side
        self.aspect = max(self.width / self.height, 1 / (self.width / self.height))

    @property
    def centroid(self) -> tuple[float, float]:
        return self.x, self.y

    @property
    def box(self) -> tuple[int, int, int, int]:
        return self.x0, self.y0, self.x1, self.y1

    @property
    def box_centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2

    @property
    def offset(self) -> float:
        """How far the centroid lies from the box's centre, as in a triangle."""
        return math.dist(self.centroid, self.box_centre) / math.sqrt(self.box_area)

    @cached_property
    def holes(self) -> int:
        return measuring.count_holes(self.runs)

    @property
    def corners(self) -> int:
        """Of the convex hull: few for a polygon, many for a curve."""
        return self._hull[0]

    @property
    def solidity(self) -> float:
        """How much of its convex hull the piece fills."""
        corners, hull_area = self._hull
        return min(1.0, self.area / (hull_area + math.sqrt(self.area))) if corners >= 3 else 0.0

    @cached_property
    def _hull(self) -> tuple[int, float]:
        return measuring.convex_hull(self.runs)

    @property
    def profiles(self) -> tuple[measuring.Counts, measuring.Counts]:
        """The number of pixels in each column and in each row."""
        return measuring.profiles(self.runs, self.x0, self.y0, self.width, self.height)

    @cached_property
    def extent(self) -> float:
        """The size that relations compare: a side length that ignores outlying pixels."""
        columns, rows = self.profiles
        across = measuring.spread(columns, self.x0, self.area)
        return math.sqrt(across * measuring.spread(rows, self.y0, self.area))

    @cached_property
    def outline(self) -> outlines.Points:
        return outlines.outline_of(self._padded(), self.x0 - 1, self.y0 - 1)

    def outline_in_flood_order(self) -> outlines.Points:
        x, y = self.outline.T
        ranks = outlines.flood_ranks(self._padded())[y - self.y0 + 1, x - self.x0 + 1]
        return self.outline[np.argsort(ranks)]

    def _padded(self) -> NDArray[np.bool_]:
        return outlines.paint(self.runs, self.x0 - 1, self.y0 - 1, self.width + 2, self.height + 2)
