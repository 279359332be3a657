"""From patches to blobs. One object is one blob, however it is lit, outlined or joined.

Faint patches that may be effects are left out. `residual` then has to explain their pixels.
"""

import numpy as np

from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.rules.measure import hue_gap
from realitybench.shapes.sound.detection.blob import Blob
from realitybench.shapes.sound.detection.canvas import Canvas
from realitybench.shapes.sound.detection.colour_names import hsv
from realitybench.shapes.sound.detection.contours import FRAME, runs_of
from realitybench.shapes.sound.detection.merging import join_halves, join_parts, split_at_necks
from realitybench.shapes.sound.detection.patches import Patches

MIN_AREA = 10
MOST_BLOBS, MOST_SCRAPS = 600, 150  # more are counted, but not looked at
SCRAP_AREA = 30
MOST_SECOND_LOOKS = 24

REAL_EDGE = 0.55  # of the step in colour at a patch's edge level, for a lower level to be used
KEPT_SHARE = 0.35  # of the area at that lower level, that the edge level has too
FAINT_TINT, HAZE_BLUR = 90, 10  # a glow, a reflection or a blush of the background
TRACE_TINT, TRACE_AREA = 45, 150  # so weak a blob counts only if it is a shape, or else a mark
MIRRORED_TINT, MIRRORED_HUE, MIRRORED_GAP = 0.55, 25, 0.2  # the gap is in heights of the source
MIRRORED_MIX = 0.97  # the cosine between their differences from the background
HIDDEN = 0.85  # if less of a shape's area shows, something must lie on it
ECHO_TINT, ECHO_REACH = 0.45, 16  # of its source's tint, and in pixels from that one's box


def find_blobs(canvas: Canvas, patches: Patches) -> tuple[list[Blob], int]:
    """The blobs, and how many patches were left unexamined."""
    labels = np.flatnonzero(patches.areas[1:] >= MIN_AREA) + 1
    largest = labels[np.argsort(-patches.areas[labels], kind="stable")].tolist()
    blobs: list[Blob] = []
    scraps = 0
    for looked, label in enumerate(largest):
        if len(blobs) >= MOST_BLOBS or scraps >= MOST_SCRAPS:
            return blobs, len(largest) - looked
        found = _of_patch(label, canvas, patches, MOST_BLOBS - len(blobs))
        scraps += sum(not t.shape and t.tint >= FAINT_TINT and t.area > SCRAP_AREA for t in found)
        blobs += found
    blobs = [blob for blob in blobs if not _is_haze(blob) and not _is_echo(blob, blobs)]
    blobs = [blob for blob in blobs if not any(_may_mirror(blob, other, canvas) for other in blobs)]
    blobs = join_parts(blobs, canvas, patches)
    shapeless = [blob for blob in blobs if not blob.shape][:MOST_SECOND_LOOKS]
    for blob in shapeless:
        if parts := split_at_necks(blob, canvas, patches):
            blobs.remove(blob)
            blobs += parts
    blobs = join_halves(blobs, canvas, patches)
    for blob in blobs:
        if _is_hidden_by_nothing(blob, blobs):
            blob.form = blob.shape = None
    return blobs, 0


def _is_hidden_by_nothing(blob: Blob, blobs: list[Blob]) -> bool:
    """Whether it has its shape only thanks to a cover that was then left out or joined."""
    if not (blob.is_covered and blob.form and blob.filled_area < HIDDEN * blob.form.area):
        return False
    others = (other for other in blobs if other is not blob and not blob.lies_on(other))
    is_behind = any(other.label in blob.neighbours or other.meets(blob) for other in others)
    return not is_behind and FRAME not in blob.beyond


def _of_patch(label: int, canvas: Canvas, patches: Patches, most: int) -> list[Blob]:
    def above(level: int) -> list[Blob]:
        mask = runs_of(patches.labels, canvas.tint, label, level, patches.boxes[label])
        return [Blob(runs, label, canvas, patches) for runs in pieces(mask, MIN_AREA)[:most]]

    edge = int(patches.edges[label])
    blobs = above(edge)
    if all(blob.shape for blob in blobs) and blobs:
        return blobs
    # Deep shade or a pale texture can reach below the edge's level, and bite into the shape.
    main = max(blobs, key=lambda blob: blob.area, default=None)
    if not main or edge <= canvas.min_tint or _is_haze(main):
        return blobs
    for level in ((edge + canvas.min_tint) // 2, canvas.min_tint):
        if len(whole := above(level)) == 1:
            kept = sum(blob.area for blob in blobs) >= KEPT_SHARE * whole[0].area
            if kept and whole[0].shape and whole[0].step >= REAL_EDGE * main.step:
                whole[0].swell = _swell(whole[0], blobs)
                return whole
    return blobs


def _swell(whole: Blob, parts: list[Blob]) -> float:
    """By how many pixels a blob reaches beyond its parts, on the sides that have no bite."""
    growths = [min(part.box[i] for part in parts) - whole.box[i] for i in (0, 1)]
    growths += [whole.box[i] - max(part.box[i] for part in parts) for i in (2, 3)]
    return sum(sorted(growths)[:3]) / 3


def _is_haze(blob: Blob) -> bool:
    if blob.tint < TRACE_TINT and not (blob.shape and blob.filled_area > TRACE_AREA):
        return True
    return blob.tint < FAINT_TINT and blob.blur > HAZE_BLUR and not blob.is_solid_shape


def _may_mirror(blob: Blob, source: Blob, canvas: Canvas) -> bool:
    """Whether it lies where the source's reflection in a glossy floor would, and is as faint."""
    if blob.tint >= MIRRORED_TINT * source.tint:
        return False
    (x0, y0, x1, y1), (left, top, right, bottom) = blob.box, source.box
    if blob.shape not in (None, source.shape) and x1 - x0 < 1.5 * (y1 - y0):
        return False
    below = -6 <= y0 - bottom <= MIRRORED_GAP * (bottom - top) + 3
    if not (below and left - 4 <= x0 and x1 <= right + 4):
        return False
    # A tinted floor shows through, and shifts the hue.
    own, full = (np.subtract(b.rgb, canvas.background.colour) for b in (blob, source))
    is_mix = own @ full > MIRRORED_MIX * np.linalg.norm(own) * np.linalg.norm(full)
    return bool(is_mix) or hue_gap(hsv(blob.rgb)[0], hsv(source.rgb)[0]) < MIRRORED_HUE


def _is_echo(blob: Blob, blobs: list[Blob]) -> bool:
    """Glow, compression and sharpening leave faint bands of colour along a strong edge."""
    if blob.tint >= FAINT_TINT or blob.is_solid_shape:
        return False
    return any(
        blob.tint < ECHO_TINT * source.tint
        and all(source.box[i] - ECHO_REACH <= blob.box[i] for i in (0, 1))
        and all(source.box[i] + ECHO_REACH >= blob.box[i] for i in (2, 3))
        for source in blobs
    )
