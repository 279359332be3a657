"""A piece of one colour's mask, with the scores that depend on how it was segmented."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import Runs, at_least
from realitybench.shapes.published.masks.picture import Picture
from realitybench.shapes.published.masks.scanning import quantile
from realitybench.shapes.published.regions.piece import Piece
from realitybench.shapes.published.regions.shape_scores import shape_scores
from realitybench.shapes.rules.lazy import lazy
from realitybench.shapes.rules.measure import X, Y, mean
from realitybench.shapes.task.vocabulary import SHAPES

EDGE_PX = 2

# A region's core is its largest piece of most confident pixels: the shape without its halo.
BOOST_MIN_AREA = 80
CORE_QUANTILE = 0.75
CORE_MIN_CONFIDENCE = 0.72
CORE_MIN_AREA, CORE_MIN_SHARE = 20, 0.08


_OTHER_SHAPES = {shape: [other for other in SHAPES if other != shape] for shape in SHAPES}


class MaskOptions(NamedTuple):
    """How the regions of a segmentation are read."""

    colour: str | None  # None for the foreground, whatever its colour
    lenient: bool
    hint: str | None = None  # the shape that is looked for
    tally: bool = False  # made for counting


class Component(Piece):
    """Regions compare by identity: the same pixels in two segmentations are two regions."""

    def __init__(self, runs: Runs, picture: Picture, mask_options: MaskOptions) -> None:
        super().__init__(runs)
        self.picture = picture
        self.mask_options = mask_options
        self.colour = mask_options.colour

    @property
    def at_edge(self) -> bool:
        beyond = min(self.picture.width - 1 - self.x1, self.picture.height - 1 - self.y1)
        return min(self.x0, self.y0, beyond) <= EDGE_PX

    @lazy
    def confidence(self) -> float:
        return self.picture.confidences(self.runs, self.area, self.colour)[1]

    def most_confident(self, from_quantile: float, floor: float = 0.0) -> Runs:
        confidences, _ = self.picture.confidences(self.runs, self.area, self.colour)
        least = max(np.float32(floor), quantile(confidences, from_quantile))
        return at_least(self.runs, confidences, least)

    @lazy
    def scores(self) -> dict[str, float]:
        lenient, hint = self.mask_options.lenient, self.mask_options.hint
        scores = shape_scores(self, lenient)
        boosted = hint == "triangle" or (hint is not None and lenient)
        if boosted and self.area >= BOOST_MIN_AREA and (core := self._core()):
            for shape, score in shape_scores(core, lenient).items():
                scores[shape] = max(scores[shape], score)
        return scores

    @property
    def best_score(self) -> float:
        return max(self.scores.values())

    def rival(self, shape: str) -> float:
        """The best score for any other shape."""
        first, second = _OTHER_SHAPES[shape]
        return max(self.scores[first], self.scores[second])

    def _core(self) -> Piece | None:
        confident = self.most_confident(CORE_QUANTILE, CORE_MIN_CONFIDENCE)
        large = pieces(confident, max(CORE_MIN_AREA, round(CORE_MIN_SHARE * self.area)))
        return max(map(Piece, large), key=lambda piece: piece.area, default=None)


def centroid(regions: Sequence[Component]) -> tuple[float, float]:
    return mean(region.x for region in regions), mean(region.y for region in regions)


def box_centre(regions: Sequence[Component]) -> tuple[float, float]:
    return mean(r.box_centre[X] for r in regions), mean(r.box_centre[Y] for r in regions)


def extent(regions: Sequence[Component]) -> float:
    return mean(region.extent for region in regions)
