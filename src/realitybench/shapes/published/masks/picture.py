"""An image after its one full pass, from which masks are made as the rules ask for them."""

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.runs import Runs, area_of, crop, there_and_back
from realitybench.shapes.published.masks import scanning
from realitybench.shapes.published.masks.border import estimate_backdrop
from realitybench.shapes.published.masks.colours import CLASS_BIT
from realitybench.shapes.task.vocabulary import COLOURS

OPENING_RADIUS = 1  # every mask loses what is thinner than 3 px
CLOSING_RADIUS = 2  # closed masks also bridge gaps under 5 px

# Only pixels this vivid count towards a median hue.
HUE_MIN_SATURATION = np.float32(0.20)
HUE_MIN_VALUE = np.float32(0.15)

Confidences = tuple[scanning.Floats, float]  # each pixel's, and their mean


class Picture:
    def __init__(self, rgb: NDArray[np.uint8]) -> None:
        self.height: int = rgb.shape[0]
        self.width: int = rgb.shape[1]
        self.backdrop = estimate_backdrop(rgb)
        self._rgb = rgb
        self._channels = np.ascontiguousarray(rgb).reshape(-1)
        self._channels.flags.writeable = False  # or Numba would compile for both kinds of array
        self._starts, self._codes, self._present = scanning.scan(self._channels, self.backdrop)
        self._opened: dict[int, Runs] = {}
        self._ground = np.array(self.backdrop[:3], np.float32)  # quicker to pass than the tuple
        self._confidences: dict[tuple[bytes, str | None], Confidences] = {}

    def has(self, bit: int) -> bool:
        return bool(self._present & bit)

    def opened(self, bit: int) -> Runs:
        if bit not in self._opened:
            self._opened[bit] = there_and_back(self._raw(bit), -OPENING_RADIUS)
        return self._opened[bit]

    def closed(self, bit: int) -> Runs:
        # The published closing takes all outside the image as empty, which clears a margin.
        closed = there_and_back(self.opened(bit), CLOSING_RADIUS)
        return crop(closed, self.width, self.height, CLOSING_RADIUS)

    def share(self, colour: str) -> float:
        """The colour's part of all coloured pixels."""
        areas = {name: area_of(self._raw(bit)) for name, bit in CLASS_BIT.items() if self.has(bit)}
        return areas[colour] / sum(areas.values()) if colour in areas else 0.0

    def confidences(self, runs: Runs, area: int, colour: str | None) -> Confidences:
        """How surely each pixel is of the colour or, given None, of the foreground."""
        key = runs.tobytes(), colour  # segmentations often find the same pixels
        if key not in self._confidences:
            index = scanning.ANY_COLOUR if colour is None else COLOURS.index(colour)
            each = scanning.confidences(self._channels, self.width, runs, area, self._ground, index)
            self._confidences[key] = each, float(np.add.reduce(each) / np.float32(area))
        return self._confidences[key]

    def median_hue(self, x0: int, y0: int, x1: int, y1: int) -> float | None:
        box = self._rgb[y0 : y1 + 1, x0 : x1 + 1].flatten()
        hues = scanning.vivid_hues(box, HUE_MIN_SATURATION, HUE_MIN_VALUE)
        hues = hues[hues >= 0]
        return float(np.median(hues)) if len(hues) else None

    def _raw(self, bit: int) -> Runs:
        return scanning.mask_of(self._starts, self._codes, bit, self.width, self.height)
