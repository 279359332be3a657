"""From patches to things. One object is one thing, however it is lit, outlined or joined."""

import math

import numpy as np

from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import Runs
from realitybench.shapes.sound.seeing.canvas import Canvas
from realitybench.shapes.sound.seeing.contours import runs_of
from realitybench.shapes.sound.seeing.naming import hsv, hue_gap
from realitybench.shapes.sound.seeing.patches import Patches
from realitybench.shapes.sound.seeing.splitting import split_at_necks
from realitybench.shapes.sound.seeing.thing import SURROUNDING, Thing

MIN_AREA = 10
MOST_THINGS = 600  # more are counted, but not looked at
MOST_SECOND_LOOKS = 24

FAINT_TINT = 70  # a hazy thing under this is a reflection, a glow or a blush of the background
SAME_PAINT, RELATED_PAINT = 12, 40  # gaps in hue
SOFT_STEP = 0.45  # of the whole difference in colour, across the border
HIGHLIGHT_SHARE, HIGHLIGHT_HUE = 0.08, 8
OUTLINE_SHARE = 0.62  # of the area within an outline, that its object fills


def find_things(canvas: Canvas, patches: Patches) -> tuple[list[Thing], int]:
    """The things, and how many patches were left unexamined."""
    labels = np.flatnonzero(patches.areas[1:] >= MIN_AREA) + 1
    largest = labels[np.argsort(-patches.areas[labels], kind="stable")].tolist()
    things: list[Thing] = []
    for looked, label in enumerate(largest):
        if len(things) >= MOST_THINGS:
            return things, len(largest) - looked
        things += _of_patch(label, canvas, patches, MOST_THINGS - len(things))
    things = _join_parts(things, canvas, patches)
    things = [thing for thing in things if not _is_haze(thing)]
    shapeless = [thing for thing in things if not thing.shape][:MOST_SECOND_LOOKS]
    for thing in shapeless:
        if parts := split_at_necks(thing, canvas, patches):
            things.remove(thing)
            things += parts
    return things, 0


def _of_patch(label: int, canvas: Canvas, patches: Patches, most: int) -> list[Thing]:
    def above(level: int) -> list[Thing]:
        mask = runs_of(patches.labels, canvas.tint, label, level, patches.boxes[label])
        return [Thing(runs, label, canvas, patches) for runs in pieces(mask, MIN_AREA)[:most]]

    edge = int(patches.edges[label])
    things = above(edge)
    if all(thing.shape for thing in things) and things:
        return things
    # Deep shade or a pale texture can reach below the edge's level, and bite into the shape.
    for level in sorted({(edge + canvas.min_tint) // 2, canvas.min_tint}, reverse=True):
        if level < edge and len(whole := above(level)) == 1 and whole[0].shape:
            if sum(thing.area for thing in things) >= whole[0].area / 2:
                return whole
    return things


def _is_haze(thing: Thing) -> bool:
    return thing.is_hazy and thing.tint < FAINT_TINT


def _join_parts(things: list[Thing], canvas: Canvas, patches: Patches) -> list[Thing]:
    """Join facets, highlights and coloured outlines to their objects, the smallest first."""
    if not any(thing.neighbours for thing in things):
        return things
    things = sorted(things, key=lambda thing: thing.filled_area)
    holders: dict[int, list[int]] = {}
    for index, thing in enumerate(things):
        holders.setdefault(thing.label, []).append(index)
    kept = []
    for index in range(len(things)):
        part = things[index]
        near = sorted(part.neighbours, key=part.neighbours.__getitem__, reverse=True)
        larger = (i for label in near for i in holders.get(label, ()) if i > index)
        for i in (i for i in larger if _boxes_meet(part, things[i])):
            if joined := _joined(part, things[i], canvas, patches):
                things[i] = joined
                holders[part.label].append(i)
                break
        else:
            kept.append(part)
    return kept


def _joined(part: Thing, whole: Thing, canvas: Canvas, patches: Patches) -> Thing | None:
    gap = hue_gap(hsv(part.rgb)[0], hsv(whole.rgb)[0])
    within = part.neighbours.get(whole.label, 0) > SURROUNDING * len(part.contour)
    difference = max(abs(a - b) for a, b in zip(part.rgb, whole.rgb, strict=True))
    facet = gap < SAME_PAINT and not (part.shape and whole.shape and not part.is_covered)
    blend = gap < RELATED_PAINT and _border_step(part, whole, canvas) < SOFT_STEP * difference
    highlight = (
        within
        and gap < HIGHLIGHT_HUE
        and min(part.rgb) > min(whole.rgb)
        and part.filled_area < HIGHLIGHT_SHARE * whole.filled_area
    )
    outlined = (
        within
        and part.shape == whole.shape
        and part.filled_area > OUTLINE_SHARE * whole.filled_area
    )
    if not (facet or blend or highlight or outlined) or _is_haze(part) or _is_haze(whole):
        return None
    joined = Thing(_union(part.runs, whole.runs), whole.label, canvas, patches)
    if outlined:
        joined.rgb, joined.colour = part.rgb, part.colour
    return joined


def _border_step(part: Thing, whole: Thing, canvas: Canvas) -> float:
    """The step in colour over 3 pixels, where the two meet."""
    points = part.contour[part.beyond == whole.label]
    if not len(points):
        return math.inf
    limits = (canvas.width - 1, canvas.height - 1)
    (x0, y0), (x1, y1) = (
        (points[:, :2] + reach * points[:, 2:]).astype(np.int64).clip(0, limits).T
        for reach in (-1.5, 1.5)
    )
    steps = np.abs(canvas.rgb[y0, x0].astype(np.int64) - canvas.rgb[y1, x1])
    return float(steps.max(axis=1).mean())


def _boxes_meet(a: Thing, b: Thing) -> bool:
    return all(a.box[i] <= b.box[i + 2] + 2 and b.box[i] <= a.box[i + 2] + 2 for i in (0, 1))


def _union(first: Runs, second: Runs) -> Runs:
    runs = np.concatenate([first, second])
    return runs[np.argsort(runs[:, 0], kind="stable")]
