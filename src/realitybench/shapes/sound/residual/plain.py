"""On flat paint there is no texture or shading to hide in, so a fainter figure can be seen."""

import numpy as np

from realitybench.shapes.pixels.moments import measure
from realitybench.shapes.pixels.outlines import paint
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import Runs, area_of
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.detection.contours import spans
from realitybench.shapes.sound.residual import figures, strokes
from realitybench.shapes.sound.residual.marks import peak_and_sum, runs_from

# Levels are those of `strokes.visibility`.
FLAT, CALM = 4, 12  # the most that half of such a surface departs from its paint
UNSEEN = 12  # and all of a blank one
FAINTEST, OVER_USUAL = 15, 4.5  # a figure's least departure: as a level, and over the median one
MIN_PART, MIN_STROKES, MIN_ISLAND, MOST_PARTS = 8, 24, 40, 40
FULL = 0.8  # of its rows from end to end, that a light island fills if it is no ring
WHITENING = 20  # light lowers no channel by more
CONVEX, OVAL, SPARKLE, MOST_HIGHLIGHTS = 0.88, 0.92, 40, 3
SOFT = 0.36  # a soft highlight's steepest step over 2 px, as a share of its height
BRANCHED, SPOT = 0.8, 0.08  # of its hull, and of the object
ACROSS = 0.3  # of a light part, for it to be no streak or sheen along the rim


class PlainSurface:
    """`bare` is the blob's surface, and `clear` that without the room for others' effects."""

    def __init__(self, blob: Blob, canvas: Canvas, bare: Bytes, clear: Bytes) -> None:
        self.blob, self.canvas, self.bare, self.clear = blob, canvas, bare, clear
        self.departure, self.usual, self.paint = strokes.off_paint(canvas.rgb, bare, *blob.box[:2])
        self.is_blank = np.count_nonzero(self.departure >= UNSEEN) < MIN_PART

    def figures(self, neighbours: list[Blob]) -> list[Runs]:
        """The parts of another colour that neither follow a silhouette nor are highlights."""
        grain = self.canvas.background.fine_grain
        if self.usual > CALM:
            return []
        least = round(max(FAINTEST + grain, OVER_USUAL * self.usual))
        parts = pieces(runs_from(self.departure, least), MIN_PART)[:MOST_PARTS]
        if not parts:
            return []
        zone, shapes = self.bare + (self.departure >= least), [self.blob, *neighbours]
        across = strokes.crosswise(
            self.canvas.rgb, zone, *self.blob.box[:2], strokes.silhouettes(shapes), least
        )
        drawn, spots, islands = [], [], []
        for part in parts:
            area, crossing = area_of(part), peak_and_sum(across, part)[1]
            peak = peak_and_sum(self.departure, part)[0]
            is_island = (
                area >= MIN_ISLAND
                and peak > 1.4 * least
                and figures.is_afloat(part, self.clear, figures.CLEAR)
            )
            if not is_island and crossing < MIN_PART:
                continue
            is_light = self._is_light(part)
            if is_light and self.usual > FLAT + grain / 2:
                continue  # a fleck of crayon, or one of the highlights that `interiors` judges
            if is_island and (not is_light or area < FULL * area_of(spans(part))):
                islands.append(part)
            elif is_light and (cores := self._spots(part, peak, across)) is not None:
                spots += [(part, crossing)] * cores
            else:
                drawn.append((part, crossing))
        drawn += spots * (len(spots) > MOST_HIGHLIGHTS)
        is_drawn = sum(crossing for _, crossing in drawn) >= MIN_STROKES
        return islands + [part for part, _ in drawn] * is_drawn

    def _is_light(self, part: Runs) -> bool:
        x0, y0, x1, y1 = self.blob.box
        own = paint(part, 0, 0, *self.bare.shape[::-1])
        change = self.canvas.rgb[y0 : y1 + 1, x0 : x1 + 1][own].mean(axis=0) - self.paint
        return bool(change.sum() > 0 and change.min() > -WHITENING)

    def _spots(self, part: Runs, peak: int, across: Bytes) -> int | None:
        """How many sharp highlights a light part has, or None if it has another figure."""
        own = self.departure * paint(part, 0, 0, *self.bare.shape[::-1])
        planes = [self.departure, self.bare, own]
        steps = (
            np.abs(a[2:].astype(np.int16) - a[:-2])[(on[2:] & on[:-2] > 0) & (within[1:-1] > 0)]
            for a, on, within in (planes, [plane.T for plane in planes])
        )
        steepest = max(step.max(initial=0) for step in steps)
        if steepest < SOFT * peak + self.canvas.background.fine_grain:
            return 0
        for level in (peak // 3, peak // 2):
            count = 0
            for core in pieces(runs_from(own, level), MIN_PART):
                area, box, _, holes, (_, hull), _ = measure(core)
                if (crossing := peak_and_sum(across, core)[1]) < ACROSS * area:
                    is_ragged = area < min(BRANCHED * hull, SPOT * self.blob.filled_area)
                    if is_ragged and crossing >= MIN_PART and figures.is_compact(core):
                        return None  # it has arms, where a streak has one bend
                    continue
                if holes or len(core) > 1.15 * (box[3] - box[1] + 1) or area < CONVEX * hull:
                    return None
                is_whole = area > SPARKLE and figures.is_afloat(core, self.bare)
                if is_whole and figures.ovalness(core) < OVAL:
                    return None
                count += 1
        return count
