"""What the copy lacks at one object, while it has all of the others, is a stray mark.

If it lacks as much at the others, the picture is in a richer style than we can paint.
"""

import math
from collections import defaultdict
from functools import cached_property

import numpy as np

from realitybench.shapes.pixels.outlines import paint
from realitybench.shapes.pixels.runs import Runs, area_of, grow
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.residual.effects import OUTLINE, OUTLINE_PX
from realitybench.shapes.sound.residual.floors import is_floor_shadow
from realitybench.shapes.sound.residual.marks import (
    StrayMark,
    clusters,
    mark_of,
    peak_and_sum,
    runs_from,
    united,
)
from realitybench.shapes.sound.residual.peers import PEER_SHARE, ROOMY, is_oval
from realitybench.shapes.sound.residual.repainting.casts import fit_casts
from realitybench.shapes.sound.residual.repainting.difference import FAINT, difference
from realitybench.shapes.sound.residual.repainting.layers import Indices, Layers, layers_of
from realitybench.shapes.sound.residual.repainting.rims import clear_rims
from realitybench.shapes.sound.residual.repainting.zones import (
    BESIDE,
    ON,
    SHADE,
    inks_of,
    survey,
)

PLAIN, PALE = (16, 8), (11, 200)  # the least difference and area of a part, of two kinds
GAP, MOST_PARTS = 8, 12  # scraps so near each other are one part
MIN_INK, MIN_AREA, MIN_SHARE = 700, 48, 0.07  # the last is of a tiny object's area
MIN_AREA_AT_RIM, ROUNDED = 32, 0.007  # the second is the share that a wobble or a corner may leave
MIN_TIPS, TIP = 3, 0.4  # so many parts at one rim, each so short, belong to something behind it
OVER_PEERS, SPOT_OVER_PEERS = 8, 4  # its ink over theirs. Shade is broad, or beside an object.
SHARED = 0.3  # of a part's ink in one zone, for it to be in a second
SHARP = 0.3  # the steepest step over 2 px, as a share of the peak
SHADED = 0.04  # of an object's area: it has light of its own, judged elsewhere
BROAD, FLAT = 0.7, 1.8  # a cast's least length: in sizes, and on the floor in its own heights
SIMPLE, ALONG, ALONG_PX = 2.2, 0.3, 4  # its most runs in a mean row, and how far it reaches
HAIR = 2  # in pixels: so thin a line is what is left of an outline or of a shadow's edge
BULK, BULK_PX = 0.2, 8  # half a thickness
SLIVER, SLIVER_PX, SLENDER = 0.04, 3, 9  # its most width, and its least length over that


def marks_beyond_style(canvas: Canvas, blobs: list[Blob], has_halos: bool) -> list[StrayMark]:
    """The blobs all have a shape."""
    if len(blobs) < 2:
        return []
    blobs = sorted(blobs, key=lambda blob: -blob.filled_area)
    layers = layers_of(blobs, canvas.rgb)
    if not (has_halos or layers.are_flat.any()):
        return []  # there is nothing that we can paint
    comparison = _Comparison(canvas, blobs, layers)
    marks = comparison.marks(*PLAIN)
    return marks if marks or not layers.are_flat.any() else comparison.marks(*PALE)


def _length(mark: StrayMark) -> float:
    return math.dist(mark.box[:2], mark.box[2:])


def _is_simple(mark: StrayMark) -> bool:
    return len(mark.runs) <= SIMPLE * (mark.box[3] - mark.box[1] + 1)


class _Comparison:
    def __init__(self, canvas: Canvas, blobs: list[Blob], layers: Layers) -> None:
        self.canvas, self.blobs, self.layers = canvas, blobs, layers
        self.left = difference(canvas, layers, fit_casts(canvas, layers))
        self.rims = clear_rims(self.left, layers)

    def marks(self, level: int, least: int) -> list[StrayMark]:
        parts = [p for p in clusters(runs_from(self.left, level), GAP) if area_of(p) >= least]
        marks, scraps, tips = [], list[Runs](), defaultdict[int, list[Runs]](list)
        for part in sorted(parts, key=area_of, reverse=True)[:MOST_PARTS]:
            own, mark = self._inks_of(part)[:, :SHADE], mark_of(part)
            places = [(int(own[:, zone].argmax()), zone) for zone in (ON, BESIDE)]
            places = [place for place in places if own[place] >= SHARED * own.max()]
            index, zone = places[0]
            if level < PLAIN[0] and (zone == BESIDE or not _is_simple(mark)):
                continue  # shade on the ground, and a texture, vary too much to be judged so finely
            if zone == BESIDE and self._is_bulky(part, index):
                return [mark]
            ink = self._ink(part)
            usual = max(self._ink_of_peers(own, *place) for place in places)
            if ink < SPOT_OVER_PEERS * usual:
                continue
            rim = next((place for place in places[::-1] if self._is_at_rim(part, place[0])), None)
            is_spot = zone == ON and _length(mark) < BROAD * self.layers.sizes[index]
            is_effect = not is_spot and ink < OVER_PEERS * usual
            is_effect = is_effect or any(self._is_effect(mark, *p, usual) for p in places)
            is_effect = is_effect or (zone == ON and self._is_neighbours_outline(mark, index))
            if not is_effect and ink >= MIN_INK and mark.area >= self._least_area(places[0], rim):
                marks.append(mark)
            elif rim and rim[1] == BESIDE:
                if _length(mark) < TIP * self.layers.sizes[rim[0]]:
                    tips[rim[0]].append(part)
            elif not is_effect:
                scraps.append(part)
        figures = [united(found) for found in tips.values() if len(found) >= MIN_TIPS]
        if len(scraps) > 1:
            figures += [f for f in clusters(united(scraps), 2 * GAP) if area_of(f) >= MIN_AREA]
        return marks + [mark_of(runs) for runs in figures if self._ink(runs) >= MIN_INK]

    def _least_area(self, place: tuple[int, int], rim: tuple[int, int] | None) -> float:
        """A mark is larger than dust, which seldom falls on a rim or covers much of an object."""
        index, zone = rim or place
        area = float(self.layers.sizes[index]) ** 2
        if not rim:
            return min(MIN_AREA, MIN_SHARE * area) if zone == ON else MIN_AREA
        return min(max(MIN_AREA_AT_RIM, ROUNDED * area), MIN_AREA, MIN_SHARE * area)

    def _ink(self, runs: Runs) -> int:
        return peak_and_sum(self.left, runs)[1] - FAINT * area_of(runs)

    def _inks_of(self, runs: Runs) -> Indices:
        return inks_of(self.left, runs, self.layers.figures, self.layers.sizes)

    @cached_property
    def _inks(self) -> Indices:
        return self._inks_of(runs_from(self.left, FAINT))

    @cached_property
    def _coloured(self) -> Bytes:
        return (self.canvas.tint >= self.canvas.min_tint).view(np.uint8)

    def _ink_of_peers(self, own: Indices, index: int, zone: int) -> float:
        """What a quarter of them have at least, if they were of this object's size."""
        sizes = self.layers.sizes
        peers = np.arange(len(sizes)) != index
        if zone == ON:
            peers &= self.layers.are_flat
        for fitter in (own[:, zone] == 0, sizes > min(PEER_SHARE * sizes[index], ROOMY)):
            peers = peers & fitter if (peers & fitter).any() else peers
        inks = (self._inks[:, zone] - own[:, zone]) * np.maximum(1, sizes[index] / sizes) ** 2
        return float(np.sort(inks[peers])[3 * peers.sum() // 4]) if peers.any() else math.inf

    def _is_effect(self, mark: StrayMark, index: int, zone: int, usual: float) -> bool:
        """One object may have soft light, a highlight, or an edge that is not quite true."""
        length, size = _length(mark), float(self.layers.sizes[index])
        sharpness, nearest, furthest = survey(self.left, mark.runs, self.layers.figures[index])
        is_sliver = furthest - nearest < min(SLIVER * size + SLIVER_PX, length / SLENDER)
        is_sliver &= zone == BESIDE or usual > 0 or length > size  # or else it is a notch
        is_hair = length > size and mark.area < HAIR * length
        is_along = (nearest if length > BROAD * size else furthest) < ALONG * size + ALONG_PX
        if is_along and (sharpness < SHARP or is_sliver or is_hair):
            return True
        if zone == BESIDE:
            return nearest > 0 and self._may_be_cast(mark, index, furthest)
        if size > ROOMY and self._inks[index, SHADE] > SHADED * size**2:
            return sharpness < 1.5 * SHARP or _is_simple(mark)
        return -furthest > float(self.rims[index, ON]) + 1 and self._may_be_highlight(mark, index)

    def _may_be_highlight(self, mark: StrayMark, index: int) -> bool:
        """A ball may have one among flat shapes, but not among flat circles."""
        own, (x0, y0, x1, y1) = self.blobs[index], mark.box
        least = min(PEER_SHARE * own.size, ROOMY)
        if any(b.shape == own.shape and b.size > least for b in self.blobs if b is not own):
            return False
        if not is_oval(mark.runs):
            return False
        within = paint(mark.runs, x0, y0, x1 - x0 + 1, y1 - y0 + 1)
        colour = self.canvas.rgb[y0 : y1 + 1, x0 : x1 + 1][within].mean(axis=0)
        return bool((colour > self.layers.paints[index] - FAINT).all())

    def _may_be_cast(self, mark: StrayMark, index: int, furthest: float) -> bool:
        """A shadow or a reflection is one broad patch, along one side of its object or below it."""
        (x0, y0, x1, y1), size = mark.box, self.layers.sizes[index]
        left, top, right, foot = self.layers.boxes[index]
        canvas, blob = self.canvas, self.blobs[index]
        if is_floor_shadow(mark, blob, canvas.rgb, canvas.background.colour, self._coloured):
            return True
        if max(x1 - x0, y1 - y0) < BROAD * size or not _is_simple(mark):
            return False
        if y0 > (top + foot) / 2 and x1 - x0 > FLAT * (y1 - y0) and x0 < (left + right) / 2 < x1:
            return True
        is_all_round = x0 < left and y0 < top and x1 > right and y1 > foot
        return furthest < min(ALONG * size + ALONG_PX, ALONG * _length(mark)) and not is_all_round

    def _is_neighbours_outline(self, mark: StrayMark, index: int) -> bool:
        holders = self.layers.holders
        for i, other in enumerate(self.blobs):
            width = OUTLINE * other.size + OUTLINE_PX
            if i != index and holders[i] == holders[index]:
                _, _, furthest = survey(self.left, mark.runs, self.layers.figures[i])
                if furthest < min(width, _length(mark) / SLENDER + SLIVER_PX):
                    return True
        return False

    def _is_bulky(self, part: Runs, index: int) -> bool:
        """Whether it is too thick for a shadow in any style. A reflection has colour."""
        core = grow(part, -round(BULK * self.layers.sizes[index] + BULK_PX))
        return bool(len(core)) and peak_and_sum(self.canvas.tint, core)[0] < self.canvas.min_tint

    def _is_at_rim(self, part: Runs, index: int) -> bool:
        _, nearest, furthest = survey(self.left, part, self.layers.figures[index])
        inner, outer = self.rims[index] + 1
        return bool(nearest < outer and furthest > -inner)
