"""From patches to things. One object is one thing, however it is lit, outlined or joined."""

import numpy as np

from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.sound.seeing.canvas import Canvas
from realitybench.shapes.sound.seeing.contours import runs_of
from realitybench.shapes.sound.seeing.joining import join_parts
from realitybench.shapes.sound.seeing.patches import Patches
from realitybench.shapes.sound.seeing.splitting import split_at_necks
from realitybench.shapes.sound.seeing.thing import Thing

MIN_AREA = 10
MOST_THINGS, MOST_SCRAPS = 600, 150  # more are counted, but not looked at
SCRAP_AREA = 30
MOST_SECOND_LOOKS = 24

REAL_EDGE = 0.55  # of the step in colour at a patch's edge level, for a lower level to be used
KEPT_SHARE = 0.35  # of the area at that lower level, that the edge level has too
FAINT_TINT, HAZE_BLUR = 90, 10  # a glow, a reflection or a blush of the background
TRACE_TINT, TRACE_AREA = 45, 150  # so weak a thing counts only if it is a shape, or else a mark
ECHO_TINT, ECHO_REACH = 0.45, 16  # of its source's tint, and in pixels from that one's box


def find_things(canvas: Canvas, patches: Patches) -> tuple[list[Thing], int]:
    """The things, and how many patches were left unexamined."""
    labels = np.flatnonzero(patches.areas[1:] >= MIN_AREA) + 1
    largest = labels[np.argsort(-patches.areas[labels], kind="stable")].tolist()
    things: list[Thing] = []
    scraps = 0
    for looked, label in enumerate(largest):
        if len(things) >= MOST_THINGS or scraps >= MOST_SCRAPS:
            return things, len(largest) - looked
        found = _of_patch(label, canvas, patches, MOST_THINGS - len(things))
        scraps += sum(not t.shape and t.tint >= FAINT_TINT and t.area > SCRAP_AREA for t in found)
        things += found
    things = [thing for thing in things if not _is_haze(thing) and not _is_echo(thing, things)]
    things = join_parts(things, canvas, patches)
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
    main = max(things, key=lambda thing: thing.area, default=None)
    if not main or edge <= canvas.min_tint or _is_haze(main):
        return things
    for level in ((edge + canvas.min_tint) // 2, canvas.min_tint):
        if len(whole := above(level)) == 1:
            kept = sum(thing.area for thing in things) >= KEPT_SHARE * whole[0].area
            if kept and whole[0].shape and whole[0].step >= REAL_EDGE * main.step:
                whole[0].swell = _swell(whole[0], things)
                return whole
    return things


def _swell(whole: Thing, parts: list[Thing]) -> float:
    """By how many pixels a thing reaches beyond its parts, on the sides that have no bite."""
    growths = [min(part.box[i] for part in parts) - whole.box[i] for i in (0, 1)]
    growths += [whole.box[i] - max(part.box[i] for part in parts) for i in (2, 3)]
    return sum(sorted(growths)[:3]) / 3


def _is_haze(thing: Thing) -> bool:
    if thing.tint < TRACE_TINT and not (thing.shape and thing.filled_area > TRACE_AREA):
        return True
    return thing.tint < FAINT_TINT and thing.blur > HAZE_BLUR and not thing.is_solid_shape


def _is_echo(thing: Thing, things: list[Thing]) -> bool:
    """Glow, compression and sharpening leave faint bands of colour along a strong edge."""
    if thing.tint >= FAINT_TINT or thing.is_solid_shape:
        return False
    return any(
        thing.tint < ECHO_TINT * source.tint
        and all(source.box[i] - ECHO_REACH <= thing.box[i] for i in (0, 1))
        and all(source.box[i] + ECHO_REACH >= thing.box[i] for i in (2, 3))
        for source in things
    )
