"""Objects as the constraints measure them: whole, even where partly covered, and at full scale."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from realitybench.shapes.pixels.moments import Box, measure
from realitybench.shapes.pixels.runs import COLUMN_MASK, ROW, ROW_SHIFT, Runs
from realitybench.shapes.rules.lazy import lazy
from realitybench.shapes.rules.verdict import Region
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Canvas
from realitybench.shapes.sound.detection.colour_names import everyday_name
from realitybench.shapes.sound.detection.contours import Floats, gap_between
from realitybench.shapes.sound.detection.shape_fit import Point
from realitybench.shapes.sound.residual.marks import StrayMark
from realitybench.shapes.task.model import Relation, Task
from realitybench.shapes.task.vocabulary import CONTAINMENTS, SHAPES

# A size is the published extent of the solid, upright shape with the same area.
EXTENT_PER_ROOT_AREA = {"circle": 0.908, "square": 0.9, "triangle": 1.013, None: 0.9}


WIDEST_OUTLINE, OUTLINE_CONTRAST = 10, 24


class SceneObject:
    def __init__(self, blob: Blob, canvas: Canvas) -> None:
        self.blob, self._canvas = blob, canvas
        self.colour, self.shape = everyday_name(blob.rgb, blob.colour), blob.shape
        self.outline: Blob | None = None  # a coloured one
        self.pixel = scale = canvas.scale  # how finely it was measured
        (x, y), area = blob.centroid, float(blob.filled_area)
        box: tuple[float, ...] = blob.box
        if blob.form and blob.is_covered:
            (x, y), area = blob.form.centre, blob.form.area
            xs, ys = zip(*blob.form.outline, strict=True)
            box = min(xs), min(ys), max(xs), max(ys)
        shift = (scale - 1) / 2
        self.centre: Point = (x * scale + shift, y * scale + shift)
        self.box = [side * scale + shift for side in box]
        root = max(1, math.sqrt(area) - 2 * blob.swell)
        self.size = EXTENT_PER_ROOT_AREA[self.shape] * root * scale

    def __str__(self) -> str:
        return f"{self.colour} {self.shape or 'patch'}"

    def gap_to(self, other: "SceneObject") -> float:
        """The narrowest gap between the two, outlines counted as their objects'."""
        gap = gap_between((self.outline or self.blob).runs, (other.outline or other.blob).runs)
        gap = max(0.0, gap - self._outline_width - other._outline_width)
        # The outline or glow of the one in front may hide the part of the other that meets it.
        for behind, front in ((self, other), (other, self)):
            if gap and behind.blob.is_covered and front.blob.label in behind.blob.neighbours:
                normals, offsets = behind._sides
                beyond = (front.blob.contour[:, :2] @ normals - offsets).max(axis=1)
                gap *= not beyond.min() <= 0 < beyond.max()
        return gap * self.pixel

    def sticks_out_of(self, outer: "SceneObject") -> float:
        """How far its farthest point is beyond the other's outline. Negative if it is within."""
        apart = math.dist(self.centre, outer.centre)
        if apart > 2 * outer.size:
            return apart + (self.size - outer.size) / 2
        normals, offsets = outer._sides
        return float((self.blob.contour[:, :2] @ normals - offsets).max()) * self.pixel

    @lazy
    def region(self) -> Region:
        blob = self.blob
        holes = measure(blob.runs)[3] if blob.area < blob.filled_area else 0
        scores = dict.fromkeys(SHAPES, 0.0)
        if blob.form:
            scores[blob.form.shape] = 1 / (1 + blob.form.misfit**4)
        box, runs = _enlarged(blob.box, blob.runs, self.pixel)
        area = blob.area * self.pixel**2
        return Region(self.colour, box, self.centre, area, holes, scores, runs)

    @lazy
    def _outline_width(self) -> float:
        return outline_width(self.blob, self._canvas)

    @lazy
    def _sides(self) -> tuple[Floats, Floats]:
        """The outward normals of its outline, and their offsets, in the working picture."""
        x0, y0, x1, y1 = self.blob.box
        form = self.blob.form
        corners = np.array(form.outline if form else [(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
        dx, dy = (np.roll(corners, -1, axis=0) - corners).T
        normals = np.array([dy, -dx]) / np.maximum(np.hypot(dx, dy), 1e-9)
        return normals, (corners.T * normals).sum(axis=0)


class RelationSides(NamedTuple):
    relation: Relation
    # The subject's objects, then each other group's or, for an extreme, all others. None is empty.
    sides: list[Sequence[SceneObject]]
    picture_side: int  # the shorter one


def outline_width(blob: Blob, canvas: Canvas) -> float:
    """The width of a black, white or grey line around a blob."""
    steps = np.arange(WIDEST_OUTLINE)[:, None, None] + 0.5
    places = (blob.contour[:, :2] + steps * blob.contour[:, 2:]).astype(np.int64)
    x, y = places.clip(0, (canvas.width - 1, canvas.height - 1)).T
    contrast = np.sort(canvas.contrast[y, x], axis=0)[len(x) // 4]  # a shadow is on one side only
    tint = np.sort(canvas.tint[y, x], axis=0)[len(x) // 2]
    # The blob's own blurred edge has contrast too, but only in step with its tint.
    own = canvas.contrast_of(blob.rgb)
    inked = contrast > tint * (own / blob.tint) + OUTLINE_CONTRAST
    return float(np.flatnonzero(inked)[-1] + 1) if inked[:2].any() and not inked[-1] else 0.0


def region_of_mark(mark: StrayMark, scale: int) -> Region:
    box, runs = _enlarged(mark.box, mark.runs, scale)
    centre = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return Region(None, box, centre, mark.area * scale**2, 0, dict.fromkeys(SHAPES, 0.0), runs)


def _enlarged(box: Box, runs: Runs, scale: int) -> tuple[Box, Runs]:
    if scale == 1:
        return box, runs
    top_rows = ((runs >> ROW_SHIFT) * ROW + (runs & COLUMN_MASK)) * scale
    rows = np.concatenate([top_rows + row * ROW for row in range(scale)])
    x0, y0, x1, y1 = (side * scale for side in box)
    return (x0, y0, x1 + scale - 1, y1 + scale - 1), rows


FILLED_SHARE, WIDEST_PX = 0.7, 5  # either makes the band thin


def without_outlines(bodies: list[SceneObject], task: Task) -> list[SceneObject]:
    """A thin band of another colour around an object is its outline, unless it was asked for."""
    nestings = [r.inner_and_outer for r in task.relations if r.type in CONTAINMENTS]
    asked = {tuple(task.groups[name].colour for name in pair) for pair in nestings}
    by_label: dict[int, list[SceneObject]] = {}
    for body in bodies:
        by_label.setdefault(body.blob.label, []).append(body)
    outlined: dict[SceneObject, SceneObject] = {}
    for body in sorted(bodies, key=lambda body: body.blob.filled_area):
        core = outlined.get(body, body)  # all of its bands together must be thin
        for band in (band for label in body.blob.neighbours for band in by_label.get(label, ())):
            is_outline = _hugs(band.blob, body.blob) and _is_thin(band.blob, core.blob)
            if is_outline and (body.colour, band.colour) not in asked:
                core.outline, outlined[band] = band.blob, core
    return [body for body in bodies if body not in outlined]


def _hugs(band: Blob, blob: Blob) -> bool:
    is_around = band.size > blob.size and band.meets(blob) and blob.lies_on(band)
    return is_around and band.shape == blob.shape


def _is_thin(band: Blob, blob: Blob) -> bool:
    if not blob.is_solid_shape and band.area > blob.area:
        return False  # it is the object, and the hollow shape only lines it
    width = (band.size - blob.size) / 2
    return blob.filled_area > FILLED_SHARE * band.filled_area or width < WIDEST_PX
