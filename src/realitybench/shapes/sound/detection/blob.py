"""One coloured blob: its pixels, its colour and its shape."""

import math
from functools import cached_property

import numpy as np

from realitybench.shapes.pixels.runs import Runs
from realitybench.shapes.sound.detection import colour_names, contours, shape_fit
from realitybench.shapes.sound.detection.canvas import Canvas
from realitybench.shapes.sound.detection.corners import has_corners
from realitybench.shapes.sound.detection.least_squares import Flags
from realitybench.shapes.sound.detection.patches import Patches
from realitybench.shapes.task.vocabulary import SHAPES

MIN_SHAPE_AREA, MIN_SHAPE_SHARE = 36, 0.00025  # of the picture: a smaller blob is only a dot
MIN_HUE_AGREEMENT = 0.93  # hues with a standard deviation of about 22°
BARE_FILL = 0.3  # of the box
FRAME_MARGIN, FRAME_FILL = 0.04, 0.9  # a line so near the picture's edge all round is its frame
CROPPED = 0.6  # of the contour: the picture's edges do not make a shape
MIN_SEEN = 0.45  # of the contour, to name a partly covered shape
SURROUNDING = 0.6  # a neighbour along this much of the contour is behind the blob, not on it
HAZE_EDGE = 36  # a patch whose edge has less tint is a glow or a fringe, and hides nothing
SEAM_SLACK = 1.25  # between two paints, an edge is found less exactly than against the background
SEAM_DOT = 1.6  # so a shape must be larger there, to be told from a scrap
SEAM_CONTRAST = 105  # about what two paints of neighbouring hues differ by
BLUR_SHARE, BLUR_PX = 0.17, 7  # of the size: an edge that takes longer to fade is no edge
# An outline can make a small object's edge seem as slow, but then no tint goes on beyond it.
FADING_SHARE, FADING_PX, SKIRT, SKIRT_PX = 0.4, 9.5, 0.3, 4


class Blob:
    def __init__(self, runs: Runs, label: int, canvas: Canvas, patches: Patches) -> None:
        self.runs, self.label = runs, label
        self.contour, self.box, self.area, self.filled_area, x, y = contours.trace(runs)
        self.size = math.sqrt(self.filled_area)
        self.centroid: shape_fit.Point = (x, y)
        red, green, blue, self.tint, agreement = contours.paint_of(runs, canvas.rgb, canvas.tint)
        self.rgb = (red, green, blue)
        self.colour = (
            colour_names.colour_name(self.rgb) if agreement >= MIN_HUE_AGREEMENT else "mottled"
        )
        x0, y0, x1, y1 = self.box
        self._box_area = (x1 - x0 + 1) * (y1 - y0 + 1)
        # Where something covers a bare outline, the contour drops to the outline's far side.
        inside = self.box if self.area < BARE_FILL * self._box_area else (x1, y1, x0, y0)
        self.beyond, self.bordered, self.step = contours.look_around(
            self.contour, inside, label, patches.labels, patches.edges, canvas.rgb, canvas.tint
        )
        # How many pixels the tint takes to fade into the background, at its rate on the contour.
        self.blur = 0 if self.bordered > SURROUNDING else 3 * self.tint / max(self.step, 1)
        least = max(MIN_SHAPE_AREA, MIN_SHAPE_SHARE * min(canvas.height, canvas.width) ** 2)
        self._is_dot = self.filled_area < least * (SEAM_DOT if self.bordered > SURROUNDING else 1)
        self._patches, self._rgb = patches, canvas.rgb
        self._forms: dict[str, shape_fit.ShapeFit] = {}
        self.is_covered = False
        self.swell = 0.0  # how far the mask reaches into the blur beyond the true edge
        margin = FRAME_MARGIN * min(canvas.height, canvas.width)
        is_frame = max(x0, y0, canvas.width - x1, canvas.height - y1) < margin
        is_frame = is_frame and self.area < BARE_FILL * self._box_area
        is_frame = is_frame and self.filled_area > FRAME_FILL * self._box_area
        is_backdrop = np.count_nonzero(self.beyond == contours.FRAME) > CROPPED * len(self.contour)
        is_shapeless = is_frame or is_backdrop or self._is_dot or self._is_smudge(canvas)
        self.form = None if is_shapeless else self._best_form()  # None if no shape fits
        self.shape = self.form.shape if self.form else None

    @property
    def is_solid_shape(self) -> bool:
        return bool(self.shape) and 2 * self.area > self.filled_area

    def meets(self, other: "Blob", gap: int = 2) -> bool:
        """Whether their boxes do, or nearly."""
        a, b = self.box, other.box
        return (
            a[0] - gap <= b[2] and b[0] - gap <= a[2] and a[1] - gap <= b[3] and b[1] - gap <= a[3]
        )

    def lies_on(self, other: "Blob") -> bool:
        """Whether the other runs along so much of its contour as to be behind it."""
        return self.neighbours.get(other.label, 0) > SURROUNDING * len(self.contour)

    def misfit(self, shape: str) -> float:
        return shape_fit.NO_FIT if self._is_dot else self.fit(shape).misfit

    @cached_property
    def neighbours(self) -> dict[int, int]:
        """For each patch along the contour, at how many points."""
        if not self.bordered:
            return {}
        counts = np.bincount(self.beyond[self.beyond > 0])
        return {label: int(counts[label]) for label in np.flatnonzero(counts).tolist()}

    def fit(self, shape: str) -> shape_fit.ShapeFit:
        if shape not in self._forms:
            self._forms[shape] = self._fit_to(shape, np.ones(len(self.contour), np.bool_))
        return self._forms[shape]

    def _fit_to(self, shape: str, seen: Flags) -> shape_fit.ShapeFit:
        form = shape_fit.fit_shape(shape, self.contour, seen, self.centroid, self.filled_area)
        misfit = form.misfit / (SEAM_SLACK if self.bordered > SURROUNDING else 1)
        is_doubtful = shape == "circle" and shape_fit.CLEAR_FIT < misfit <= 1
        if is_doubtful and has_corners(form, self._rgb):
            misfit = shape_fit.NEAR_FIT
        return form._replace(misfit=misfit)

    def _is_smudge(self, canvas: Canvas) -> bool:
        blur = self.blur or 3 * min(self.tint, SEAM_CONTRAST) / max(self.step, 1)
        if blur > (most := BLUR_SHARE * self.size + BLUR_PX):
            return True
        if self.blur < FADING_PX:
            return False
        reaches = np.array([-SKIRT_PX, 0, SKIRT_PX])[:, None, None]
        places = (self.contour[:, :2] + reaches * self.contour[:, 2:]).round().astype(np.int64)
        x, y = places.clip(0, (canvas.width - 1, canvas.height - 1)).T
        inner, edge, skirt = np.median(canvas.tint[y, x], axis=0)
        # Grain makes a step between near pixels, but none between medians further apart.
        is_slow = 2 * SKIRT_PX * self.tint > (most + 2 * SKIRT_PX) * abs(inner - skirt)
        is_slow = is_slow and 2 * self.area > self.filled_area
        return bool(skirt > SKIRT * edge and (is_slow or blur > FADING_SHARE * self.size))

    def _best_form(self) -> shape_fit.ShapeFit | None:
        fill = self.filled_area / self._box_area
        for shape in sorted(SHAPES, key=lambda shape: abs(_UPRIGHT_FILL[shape] - fill)):
            if self.fit(shape).misfit <= shape_fit.CLEAR_FIT:
                return self.fit(shape)
        best = min(self._forms.values(), key=lambda form: form.misfit)
        if self.bordered and (seen := self._in_plain_view()).mean() >= MIN_SEEN:
            partial = min((self._fit_to(s, seen) for s in SHAPES), key=lambda form: form.misfit)
            if partial.misfit < best.misfit:
                best = self._forms[partial.shape] = partial
                self.is_covered = best.misfit <= 1
        return best if best.misfit <= 1 else None

    def _in_plain_view(self) -> Flags:
        seen: Flags = self.beyond == 0
        areas, edges = self._patches.areas, self._patches.edges
        for label, points in self.neighbours.items():
            # Labels past the areas are parts of a split blob, whose edge is not known.
            is_haze = label < len(areas) and edges[label] < min(HAZE_EDGE, self.tint / 4)
            if is_haze or points > SURROUNDING * len(self.contour):
                seen |= self.beyond == label
        return seen


_UPRIGHT_FILL = {"circle": math.pi / 4, "square": 1.0, "triangle": 0.5}  # only to try one first
