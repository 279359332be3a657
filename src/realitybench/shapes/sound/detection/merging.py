"""One object may come out as several blobs, and objects that touch as one."""

import math
from itertools import combinations, permutations, product

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.outlines import paint
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import Runs, greatest_depth, grow, there_and_back
from realitybench.shapes.rules.measure import hue_gap
from realitybench.shapes.sound.detection.blob import SURROUNDING, Blob
from realitybench.shapes.sound.detection.canvas import Canvas
from realitybench.shapes.sound.detection.colour_names import hsv
from realitybench.shapes.sound.detection.contours import runs_of
from realitybench.shapes.sound.detection.patches import Patches
from realitybench.shapes.sound.detection.shape_fit import NEAR_FIT

SAME_PAINT, RELATED_PAINT = 12, 40  # gaps in hue
SOFT_STEP = 0.55  # of the whole difference in colour, across the border
HIGHLIGHT_HUE, HIGHLIGHT_SHARE, WHITE_HIGHLIGHT_SHARE = 8, 0.05, 0.2  # of the object's area
SEAM_DEPTH, SEAM_DETOUR = 3, 1.2
FACET, CRUMB, SPECK = 0.5, 0.1, 0.02  # of the object's area
MOST_NEIGHBOURS, MOST_HALVES = 6, 60


def join_parts(blobs: list[Blob], canvas: Canvas, patches: Patches) -> list[Blob]:
    """Join each part to its object, the smallest first."""
    if not any(blob.neighbours for blob in blobs):
        return blobs
    blobs = sorted(blobs, key=lambda blob: blob.area)
    holders: dict[int, list[int]] = {}  # the blobs that have pixels of each patch
    for index, blob in enumerate(blobs):
        holders.setdefault(blob.label, []).append(index)
    kept = []
    for index in range(len(blobs)):
        part = blobs[index]
        labels = sorted(part.neighbours, key=part.neighbours.__getitem__, reverse=True)
        larger = (i for label in labels for i in holders.get(label, ()) if i > index)
        near = [i for i in larger if part.meets(blobs[i])][:MOST_NEIGHBOURS] if labels else []
        owner = next((i for i in near if _is_part(part, blobs[i], canvas, patches)), None)
        if owner is None and near:
            owner = _owner_of_seam(index, blobs)
        if owner is None:
            kept.append(index)
            continue
        blobs[owner] = _joined(part, blobs[owner], canvas, patches)
        holders[part.label].append(owner)
    return [blobs[index] for index in kept]


def _union(part: Blob, whole: Blob, canvas: Canvas, patches: Patches) -> Blob:
    return Blob(_united_runs(part, whole), whole.label, canvas, patches)


def _united_runs(part: Blob, whole: Blob) -> Runs:
    runs = np.concatenate([part.runs, whole.runs])
    runs = runs[np.argsort(runs[:, 0], kind="stable")]
    # Runs that abut must become one, or an erosion would open the seam and hide what lies there.
    apart = runs[1:, 0] > runs[:-1, 1]
    starts, stops = runs[np.r_[True, apart], 0], runs[np.r_[apart, True], 1]
    return np.column_stack([starts, stops])


def _joined(part: Blob, whole: Blob, canvas: Canvas, patches: Patches) -> Blob:
    joined = _union(part, whole, canvas, patches)
    spoilt = whole.shape and not joined.shape and part.area < CRUMB * whole.area
    return whole if spoilt else joined


def _is_part(part: Blob, whole: Blob, canvas: Canvas, patches: Patches) -> bool:
    gap = hue_gap(hsv(part.rgb)[0], hsv(whole.rgb)[0])
    both_shapes = part.shape and whole.shape and not part.is_covered
    if gap >= RELATED_PAINT:
        return bool(both_shapes) and _blends_into(part, whole, canvas)
    if not both_shapes and (gap < SAME_PAINT or part.colour == whole.colour):
        return True
    if not part.shape and part.area < SPECK * whole.area:
        return True
    within = part.lies_on(whole)
    if within and gap < HIGHLIGHT_HUE and min(part.rgb) > min(whole.rgb):
        share = WHITE_HIGHLIGHT_SHARE if part.area < part.filled_area else HIGHLIGHT_SHARE
        if part.filled_area < share * whole.filled_area:
            return True
    # Strong light shifts a facet's hue. It lies on the rim, and completes the shape.
    on_rim = not within and not part.shape and part.area < FACET * whole.area
    if on_rim and _union(part, whole, canvas, patches).shape:
        return True
    return _blends_into(part, whole, canvas)


def _blends_into(part: Blob, whole: Blob, canvas: Canvas) -> bool:
    difference = max(abs(a - b) for a, b in zip(part.rgb, whole.rgb, strict=True))
    return _border_step(part, whole, canvas) < SOFT_STEP * difference


def _border_step(part: Blob, whole: Blob, canvas: Canvas) -> float:
    """The step in colour over 7 pixels, where the two meet."""
    points = part.contour[part.beyond == whole.label]
    if not len(points):
        return math.inf
    limits = (canvas.width - 1, canvas.height - 1)
    (x0, y0), (x1, y1) = (
        (points[:, :2] + reach * points[:, 2:]).astype(np.int64).clip(0, limits).T
        for reach in (-3.5, 3.5)
    )
    steps = np.abs(canvas.rgb[y0, x0].astype(np.int64) - canvas.rgb[y1, x1])
    return float(steps.max(axis=1).mean())


def _owner_of_seam(index: int, blobs: list[Blob]) -> int | None:
    """A seam is a thin band between two blobs, in a mix of their colours."""
    seam = blobs[index]
    if seam.bordered < SURROUNDING or greatest_depth(seam.runs, SEAM_DEPTH) >= SEAM_DEPTH:
        return None
    near = [i for i in range(index + 1, len(blobs)) if seam.meets(blobs[i])][-MOST_NEIGHBOURS:]
    away = {i: math.dist(seam.rgb, blobs[i].rgb) for i in near}
    for a, b in combinations(near, 2):
        if away[a] + away[b] < SEAM_DETOUR * math.dist(blobs[a].rgb, blobs[b].rgb):
            return min(a, b, key=away.__getitem__)
    return None


STRAIGHT = 1.02  # a line's length, over the distance between its ends
WIDEST_BLEND = 10  # between opposite hues a blend is grey, and so belongs to neither patch


def join_halves(blobs: list[Blob], canvas: Canvas, patches: Patches) -> list[Blob]:
    """Two triangles that make one shape are seen as that shape, in two colours."""
    kept = list(blobs)
    halves = [b for b in blobs if b.shape == "triangle" and b.bordered < SURROUNDING]
    for first, second in combinations(halves[:MOST_HALVES], 2):
        are_near = first.meets(second, WIDEST_BLEND) and first in kept and second in kept
        if are_near and (one := _as_one_shape(first, second, canvas, patches)):
            kept = [one if blob is first else blob for blob in kept if blob is not second]
    return kept


def _as_one_shape(first: Blob, second: Blob, canvas: Canvas, patches: Patches) -> Blob | None:
    if min(first.area, second.area) <= FACET * max(first.area, second.area):
        return None
    runs = there_and_back(_united_runs(first, second), WIDEST_BLEND // 2)
    if len(pieces(runs, 1)) != 1:
        return None
    one = Blob(runs, first.label, canvas, patches)
    if first.colour != second.colour:
        one.colour = "mottled"
    # The seam may have taken the tip.
    if not one.shape and (one.misfit("triangle") < NEAR_FIT or _stand_back_to_back(first, second)):
        one.form, one.shape = one.fit("triangle"), "triangle"
    return one if one.shape else None


def _stand_back_to_back(first: Blob, second: Blob) -> bool:
    """Whether two triangles face each other along a side, and have their bases in one line."""
    assert first.form and second.form
    for (top, foot, end), (other_top, other_foot, other_end) in product(
        permutations(first.form.corners), permutations(second.form.corners)
    ):
        gap = max(math.dist(top, other_top), math.dist(foot, other_foot))
        around = sum(map(math.dist, (end, foot, other_foot), (foot, other_foot, other_end)))
        if gap <= WIDEST_BLEND + 2 and around < STRAIGHT * math.dist(end, other_end):
            return True
    return False


MIN_DEPTH = 4
NECKS = (0.25, 0.5, 0.8)  # of the greatest depth: how far to wear the patch down
MOST_PARTS = 16


def split_at_necks(blob: Blob, canvas: Canvas, patches: Patches) -> list[Blob]:
    """The parts, if the blob falls into parts that all have a shape."""
    x0, y0, x1, y1 = blob.box
    depth = greatest_depth(blob.runs, min(x1 - x0, y1 - y0) // 2 + 1)
    if depth < MIN_DEPTH:
        return []
    tried = 1
    for neck in NECKS:
        cores = pieces(grow(blob.runs, -round(neck * depth)), 4)
        if tried < len(cores) <= MOST_PARTS:
            tried = len(cores)
            parts = _share_out(blob, cores, canvas, patches)
            if all(part.shape for part in parts):
                return parts
    return []


def _share_out(blob: Blob, cores: list[Runs], canvas: Canvas, patches: Patches) -> list[Blob]:
    """Give each pixel to the nearest core."""
    from scipy.ndimage import distance_transform_edt  # slow to import, and few pictures need it

    x0, y0, x1, y1 = blob.box

    def mask(runs: Runs) -> NDArray[np.bool_]:
        return paint(runs, x0, y0, x1 - x0 + 1, y1 - y0 + 1)

    first = len(patches.edges)  # the parts get new labels, so that each sees the others
    seeds = np.sum([mask(core) * label for label, core in enumerate(cores, first)], axis=0)
    rows, columns = distance_transform_edt(seeds == 0, return_distances=False, return_indices=True)
    labels, own = patches.labels.copy(), mask(blob.runs)
    labels[y0 : y1 + 1, x0 : x1 + 1][own] = seeds[rows, columns][own]
    shared = patches._replace(labels=labels, edges=np.pad(patches.edges, (0, len(cores))))
    box = np.array(blob.box, np.int32)
    return [
        Blob(runs_of(labels, canvas.tint, label, 0, box), label, canvas, shared)
        for label in range(first, first + len(cores))
    ]
