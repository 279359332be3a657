"""The geometry of a connected set of pixels."""

import math

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels import moments, outlines
from realitybench.shapes.pixels.runs import Runs
from realitybench.shapes.rules.lazy import lazy


class Piece:
    def __init__(self, runs: Runs) -> None:
        self.runs = runs
        area, self.box, self.centroid, self.holes, hull, extent = moments.measure(runs)
        self.area = area
        self.x0, self.y0, self.x1, self.y1 = x0, y0, x1, y1 = self.box
        self.x, self.y = self.centroid
        self.width, self.height = width, height = x1 - x0 + 1, y1 - y0 + 1
        self.short_side = min(width, height)
        self.box_area = width * height
        self.box_centre = (x0 + x1) / 2, (y0 + y1) / 2
        self.fill = area / self.box_area
        # The size that relations compare: a side length that ignores outlying pixels.
        self.extent = extent
        # The convex hull has few corners for a polygon and many for a curve.
        self.corners, hull_area = hull
        self.solidity = min(1.0, area / (hull_area + math.sqrt(area))) if self.corners >= 3 else 0.0
        # A triangle's centroid lies off the centre of its box.
        self.offset = math.dist(self.centroid, self.box_centre) / math.sqrt(self.box_area)
        self.elongation = max(width, height) / self.short_side

    @property
    def aspect(self) -> float:
        """The elongation, rounded in another way.

        Shape scores and multiplicity use that one and all else this one, and ratios of small
        integers do land on the thresholds.
        """
        return max(self.width / self.height, 1 / (self.width / self.height))

    @property
    def profiles(self) -> tuple[moments.Counts, moments.Counts]:
        """The number of pixels in each column and in each row."""
        return moments.profiles(self.runs, self.x0, self.y0, self.width, self.height)

    @lazy
    def outline(self) -> outlines.Points:
        return outlines.outline_of(self._padded(), self.x0 - 1, self.y0 - 1)

    def outline_in_flood_order(self) -> outlines.Points:
        x, y = self.outline.T
        ranks = outlines.flood_ranks(self._padded())[y - self.y0 + 1, x - self.x0 + 1]
        return self.outline[np.argsort(ranks)]

    def _padded(self) -> NDArray[np.bool_]:
        return outlines.paint(self.runs, self.x0 - 1, self.y0 - 1, self.width + 2, self.height + 2)
