"""How visibly each pixel differs from the copy: from 1 up, and 0 where it is not judged."""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.sound.detection.background import CELL
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.residual.repainting.casts import Casts, cover
from realitybench.shapes.sound.residual.repainting.layers import (
    GROUND,
    Indices,
    Layers,
    Singles,
    beyond,
)
from realitybench.shapes.sound.residual.surroundings import MARGIN

RED, GREEN, BLUE, DOUBT = range(4)  # the planes of a row. The last is by how much it may be off.
CAST_DOUBT = 0.12  # of a cast's strength
EDGE_DOUBT, EDGE_DOUBT_PX = 0.06, 0.7  # how far its edge may be off: of its move, plus pixels
ANYTHING = 255
FAINT = 8  # a smaller difference counts for nothing
LANES = 16  # a loop over a multiple of this leaves no pixels to be done one by one
TILE = 32  # so many pixels of bare ground are passed over at once


def difference(canvas: Canvas, layers: Layers, casts: Casts) -> Bytes:
    ground, rows = canvas.background, canvas.rgb.reshape(canvas.height, -1)
    return _difference(rows, canvas.contrast, ground.surface, ground.horizon, layers, *casts)


@compiled
def _difference(
    rows: Bytes,
    contrast: Bytes,
    surface: Singles,
    horizon: Singles,
    layers: Layers,
    colours: Singles,
    casts: Singles,
) -> Bytes:
    height, width = contrast.shape
    figures, boxes, _, paints, holders, are_hollow, are_flat = layers
    out, owners = np.ones((height, width), np.uint8), np.full(width, GROUND, np.int32)
    ground, row = np.zeros((4, width + CELL), f32), np.zeros((4, width + CELL), f32)
    # With no flat paint there is only the ground to judge, where every second row will do.
    shares, is_coarse = np.empty(width, f32), not are_flat.any()
    places, spans = np.arange(width).astype(f32), np.empty((width // TILE + 2, 2), np.int64)
    for y in range(MARGIN, height - MARGIN):
        if y == MARGIN or y % CELL == 0 or horizon[y, 1] != horizon[y - 1, 1]:
            for c in range(3):
                for cell in range(surface.shape[1]):
                    level = surface[y // CELL, cell, c] + horizon[y, c]
                    for x in range(CELL):
                        ground[c, np.uint64(CELL * cell + x)] = level
        if y % 2 == 0 and is_coarse:
            for x in range(width):
                out[y, x] = out[y - 1, x]
            continue
        count = _find_spans(contrast[y], boxes, y, spans)
        for k in range(count):
            start, stop = np.uint64(spans[k, 0]), np.uint64(spans[k, 1])
            for c in range(4):
                for x in range(start, stop):
                    row[c, x] = ground[c, x]
            for x in range(start, stop):
                owners[x] = GROUND
        for i in range(len(figures)):
            x0, x1 = max(0, boxes[i, 0]), max(0, min(width, boxes[i, 2] + 1))
            if boxes[i, 1] <= y <= boxes[i, 3]:
                x1 = min(width, x0 + (x1 - x0 + LANES - 1) // LANES * LANES)
                figure, xs = figures[i], places[x0:x1]
                for x in range(len(xs)):
                    shares[x] = beyond(figure, xs[x], f32(y))
                _fill(row, owners[x0:x1], x0, shares, paints[i], i, holders[i], are_flat[i])
        for i in range(len(figures)):
            dx, dy, opacity = casts[i, 0], casts[i, 1], casts[i, 3]
            off = f32(EDGE_DOUBT) * np.sqrt(dx * dx + dy * dy) + f32(EDGE_DOUBT_PX)
            blur = max(casts[i, 2], off)
            reach = 2.5 * blur + 1
            x0 = max(0, int(boxes[i, 0] + dx - reach))
            x1 = max(0, min(width, int(boxes[i, 2] + dx + reach)))
            if opacity and boxes[i, 1] - reach <= y - dy <= boxes[i, 3] + reach:
                x1 = min(width, x0 + (x1 - x0 + LANES - 1) // LANES * LANES)
                figure, xs = figures[i], places[x0:x1]
                for x in range(len(xs)):
                    share = cover(figure, xs[x] - dx, f32(y - dy), blur)
                    shares[x] = share if beyond(figure, xs[x], f32(y)) > 0 else f32(0)
                floor = GROUND - 1 if are_hollow[i] else holders[i]
                _cast(row, owners[x0:x1], x0, shares, colours[i], opacity, off / blur, floor)
        for k in range(count):
            _compare(rows[y], row, owners, contrast[y], out[y], spans[k, 0], spans[k, 1])
    out[:MARGIN] = out[height - MARGIN :] = out[:, :MARGIN] = out[:, width - MARGIN :] = 0
    return out


@inlined
def _find_spans(contrast: Bytes, boxes: Indices, y: int, spans: Indices) -> int:
    """The stretches of a row that have more than bare ground. Gives their number."""
    count, is_open, left, right = 0, False, len(contrast), -1
    for i in range(len(boxes)):
        if boxes[i, 1] <= y <= boxes[i, 3]:
            left, right = min(left, boxes[i, 0]), max(right, boxes[i, 2])
    for start in range(0, len(contrast), TILE):
        stop, most = min(len(contrast), start + TILE), np.uint8(0)
        for x in range(np.uint64(start), np.uint64(stop)):
            most = max(most, contrast[x])
        is_busy = bool(most >= FAINT)
        for i in range(0 if is_busy or stop <= left or start > right else len(boxes)):
            if boxes[i, 1] <= y <= boxes[i, 3]:
                is_busy |= boxes[i, 0] < stop and start <= boxes[i, 2]
        if is_busy and not is_open:
            spans[count, 0] = start
            count += 1
        if is_busy:
            spans[count - 1, 1] = stop
        is_open = is_busy
    return count


@inlined
def _fill(
    row: Singles,
    owners: NDArray[np.int32],
    x0: int,
    gaps: Singles,
    paint: Singles,
    index: int,
    holder: int,
    is_flat: bool,
) -> None:
    """Where two objects overlap, either may be in front."""
    for c in range(3):
        plane, level = row[c, x0:], paint[c]
        for x in range(len(owners)):
            plane[x] = level if gaps[x] < 0 else plane[x]
    doubts = row[DOUBT, x0:]
    for x in range(len(owners)):
        doubt = f32(0) if is_flat & (owners[x] == holder) else f32(ANYTHING)
        doubts[x] = doubt if gaps[x] < 0 else doubts[x]
        owners[x] = index if gaps[x] < 0 else owners[x]


@inlined
def _cast(
    row: Singles,
    owners: NDArray[np.int32],
    x0: int,
    shares: Singles,
    colour: Singles,
    opacity: f32,
    sharpness: f32,
    floor: int,
) -> None:
    """It falls on what the object lies on. On a neighbour, it may or may not."""
    reds, greens, blues, doubts = row[RED, x0:], row[GREEN, x0:], row[BLUE, x0:], row[DOUBT, x0:]
    red, green, blue, steepest = colour[0], colour[1], colour[2], f32(2.4) * sharpness
    for x in range(len(owners)):
        share = shares[x]
        dr, dg, db = red - reds[x], green - greens[x], blue - blues[x]
        is_sure = owners[x] == floor
        doubt = f32(CAST_DOUBT) * share + steepest * share * (f32(1) - share)
        doubts[x] += opacity * (doubt if is_sure else doubt + share) * _visibility(dr, dg, db)
        laid = opacity * share if is_sure else f32(0)
        reds[x] += laid * dr
        greens[x] += laid * dg
        blues[x] += laid * db


@inlined
def _visibility(red: f32, green: f32, blue: f32) -> f32:
    brightness = abs(f32(0.3) * red + f32(0.58) * green + f32(0.12) * blue)
    return f32(max(brightness, f32(0.5) * max(abs(red), max(abs(green), abs(blue)))))


@inlined
def _compare(
    pixels: Bytes,
    row: Singles,
    owners: NDArray[np.int32],
    contrast: Bytes,
    out: Bytes,
    start: int,
    stop: int,
) -> None:
    """Bare ground needs no explaining, even where we have painted a shadow."""
    reds, greens, blues = row[RED, start:], row[GREEN, start:], row[BLUE, start:]
    doubts, pixels, owners = row[DOUBT, start:], pixels[3 * start :], owners[start:]
    contrast, out = contrast[start:], out[start:stop]
    for x in range(len(out)):
        red, green = f32(pixels[3 * x]) - reds[x], f32(pixels[3 * x + 1]) - greens[x]
        seen = _visibility(red, green, f32(pixels[3 * x + 2]) - blues[x])
        # Reading the contrast on both branches lets the loop be vectorised.
        most = max(f32(contrast[x]), f32(0) if owners[x] == GROUND else f32(255))
        out[x] = np.int32(max(min(seen - doubts[x], most), f32(1)))
