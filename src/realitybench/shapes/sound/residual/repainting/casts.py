"""The one shadow or glow that all objects cast, fitted to what lies around them."""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.sound.detection.background import CELL
from realitybench.shapes.sound.detection.canvas import Bytes, Canvas
from realitybench.shapes.sound.residual.effects import SHADOW, SHADOW_PX
from realitybench.shapes.sound.residual.repainting.layers import (
    GROUND,
    Indices,
    Layers,
    Singles,
    beyond,
    beyond_side,
    reach_of,
)

RAYS, DEPTHS = 12, (2.5, 4.0, 6.0, 9.0, 14.0)  # where an object of up to `USUAL` px is sampled
USUAL, APART = 70, 4  # the last is a sample's least distance from another object
MOST_FITTED = 8  # objects, to find the style by
X, Y, CHANGE, FULL = range(4)  # a sample's place, its change towards the cast's colour, and all
FAINTEST = 7  # the least change that is worth a fit
SHARPEST, SOFTEST = 0.9, 0.2  # its blur: in pixels, and of the size
MOVES, BLURS = (0.0, 0.04, 0.08, 0.13), (0.0, 0.05, 0.11)  # tried first, as shares of the size
ROUNDS, MOST_STEPS = 3, 5
SCALES = 9  # tried for each object


class Casts(NamedTuple):
    """Each array has a row for each object."""

    colours: Singles
    shapes: Singles  # how far it is moved across and down, its blur, and its opacity


def fit_casts(canvas: Canvas, layers: Layers) -> Casts:
    ground = canvas.background
    samples, starts, is_glow = _sample(canvas.rgb, ground.surface, ground.horizon, layers)
    colours, shapes = layers.paints * is_glow, np.zeros((len(layers.sizes), 4), f32)
    if np.count_nonzero(samples[CHANGE, : starts[-1]] > FAINTEST) < RAYS // 2:
        return Casts(colours, shapes)

    # A cast may be the same for all objects, or grow with them.
    seen, usual = (samples, starts, layers.figures), layers.sizes[len(layers.sizes) // 2]
    ratios = layers.sizes / usual
    guesses = ((s, *_first_guess(*seen, s, float(usual))) for s in (ratios**0, ratios.copy()))
    scales, _, cast = min(guesses, key=lambda guess: guess[1])
    _refine(*seen, scales, cast, 2.0)
    _rescale(*seen, scales, cast, ratios)
    _refine(*seen, scales, cast, 0.7)

    shapes[:, :3], shapes[:, 3] = scales[:, None] * cast[:3], min(max(cast[3], 0), 1)
    shapes[:, 2] = shapes[:, 2].clip(SHARPEST, SOFTEST * layers.sizes + SHADOW_PX)
    shapes[np.hypot(shapes[:, 0], shapes[:, 1]) > SHADOW * layers.sizes + SHADOW_PX, 3] = 0
    # All shadows may have been laid first, so that none falls on a holder.
    for i in np.flatnonzero(layers.holders != GROUND):
        own = samples, starts[i], starts[i + 1], layers.figures[i]
        shapes[i, 3] *= _miss(*own, 0 * cast, scales[i]) > 0.6 * _miss(*own, cast, scales[i])
    return Casts(colours, shapes)


@inlined
def _edge(gap: f32, steepness: f32) -> f32:
    """Nearly the normal distribution's tail, which is what a blurred edge looks like."""
    t = min(max(f32(0.5) - gap * steepness, f32(0)), f32(1))
    return f32(t * t * t * (f32(10) + t * (f32(6) * t - f32(15))))


@inlined
def cover(figure: Singles, x: f32, y: f32, blur: f32) -> f32:
    """How much of the figure shows at a point, once it is blurred."""
    steepness = f32(0.2) / blur
    if figure[2]:
        return _edge(beyond(figure, x, y) + blur * blur / (f32(2) * figure[2]), steepness)
    return f32(
        _edge(beyond_side(figure, 0, x, y), steepness)
        * _edge(beyond_side(figure, 1, x, y), steepness)
        * _edge(beyond_side(figure, 2, x, y), steepness)
        * _edge(beyond_side(figure, 3, x, y), steepness)
    )


@compiled
def _sample(
    rgb: Bytes,
    surface: Singles,
    horizon: Singles,
    layers: Layers,
) -> tuple[Singles, Indices, bool]:
    """The samples, where each object's begin, and whether they are of a glow or of a shadow."""
    height, width, _ = rgb.shape
    figures, boxes, sizes, paints, holders, are_hollow, _ = layers
    samples = np.empty((2, 4, len(figures) * RAYS * len(DEPTHS)), f32)
    starts, count, misses = np.zeros(len(figures) + 1, np.int64), 0, np.zeros(2)
    for i in range(len(figures)):
        figure, holder = figures[i], holders[i]
        near = [j for j in range(len(figures)) if j != i and _are_near(boxes, i, j, sizes[i])]
        holder = GROUND if holder != GROUND and are_hollow[holder] else holder
        for ray in range(RAYS):
            angle = 2 * math.pi * (ray + 0.37 * i) / RAYS
            dx, dy = f32(math.cos(angle)), f32(math.sin(angle))
            for depth in DEPTHS:
                away = reach_of(figure, dx, dy, depth * max(1.0, sizes[i] / USUAL))
                x, y = int(figure[0] + away * dx + 0.5), int(figure[1] + away * dy + 0.5)
                is_clear = 0 < x < width - 1 and 0 < y < height - 1
                for j in near:
                    gap = beyond(figures[j], f32(x), f32(y))
                    is_clear &= gap < -APART if j <= holders[i] and gap < APART else gap > APART
                    is_clear &= j != holders[i] or gap < 0
                if not is_clear:
                    continue
                for kind in range(2):
                    along, full, squares = 0.0, 1.0, 0.0
                    for c in range(3):
                        under = surface[y // CELL, x // CELL, c] + horizon[y, c]
                        under = under if holder == GROUND else paints[holder, c]
                        change, whole = rgb[y, x, c] - under, kind * paints[i, c] - under
                        along, full = along + change * whole, full + whole * whole
                        squares += change * change
                    misses[kind] += math.sqrt(max(0.0, squares - max(along, 0.0) ** 2 / full))
                    samples[kind, X, count], samples[kind, Y, count] = x, y
                    samples[kind, CHANGE, count] = along / math.sqrt(3 * full)
                    samples[kind, FULL, count] = math.sqrt(full / 3)
                count += 1
        starts[i + 1] = count
    is_glow = misses[1] < misses[0]
    return samples[int(is_glow)], starts, is_glow


@inlined
def _are_near(boxes: Indices, i: int, j: int, size: float) -> bool:
    gap = max(boxes[i, 0] - boxes[j, 2], boxes[j, 0] - boxes[i, 2])
    return bool(max(gap, max(boxes[i, 1] - boxes[j, 3], boxes[j, 1] - boxes[i, 3])) < size + USUAL)


@compiled
def _miss(
    samples: Singles, start: int, stop: int, figure: Singles, cast: Singles, scale: f32
) -> int:
    """The sum of the differences between one object's samples and a cast."""
    xs, ys = samples[X, start:stop], samples[Y, start:stop]
    changes, fulls = samples[CHANGE, start:stop], samples[FULL, start:stop]
    dx, dy, blur = scale * cast[0], scale * cast[1], max(scale * cast[2], f32(SHARPEST))
    opacity, total = cast[3], 0
    for k in range(len(xs)):
        painted = opacity * fulls[k] * cover(figure, xs[k] - dx, ys[k] - dy, blur)
        total += int(np.int32(f32(8) * abs(changes[k] - painted)))  # integers add up in lanes
    return total


@compiled
def _miss_of_all(
    samples: Singles, starts: Indices, figures: Singles, scales: Singles, cast: Singles
) -> int:
    total = 0
    for i in range(0, len(figures), 1 + (len(figures) - 1) // MOST_FITTED):
        total += _miss(samples, starts[i], starts[i + 1], figures[i], cast, scales[i])
    return total


@compiled
def _first_guess(
    samples: Singles, starts: Indices, figures: Singles, scales: Singles, size: float
) -> tuple[int, Singles]:
    """The best of a few casts that lie to the side with the most change, and its miss."""
    across = down = 1e-9
    for i in range(len(figures)):
        for k in range(starts[i], starts[i + 1]):
            dx, dy = samples[X, k] - figures[i, 0], samples[Y, k] - figures[i, 1]
            weight = samples[CHANGE, k] / math.hypot(dx, dy)
            across, down = across + weight * dx, down + weight * dy
    length, trial = math.hypot(across, down), np.zeros(4, f32)
    best, cast = _miss_of_all(samples, starts, figures, scales, trial), trial.copy()
    for move in MOVES:
        for blur in BLURS:
            trial[0], trial[1] = move * size * across / length, move * size * down / length
            trial[2], trial[3] = max(SHARPEST, blur * size), 0.35
            miss = _miss_of_all(samples, starts, figures, scales, trial)
            if miss < best or not cast[3]:
                best, cast = miss, trial.copy()
    return best, cast


@compiled
def _refine(
    samples: Singles, starts: Indices, figures: Singles, scales: Singles, cast: Singles, step: float
) -> None:
    """Move each of the cast's numbers while that helps, in ever smaller steps."""
    best = _miss_of_all(samples, starts, figures, scales, cast)
    for _ in range(ROUNDS):
        for k in range(3, -1, -1):
            move = step / 12 if k == 3 else step
            for turn in range(MOST_STEPS):
                cast[k] += move
                miss = _miss_of_all(samples, starts, figures, scales, cast)
                if miss < best:
                    best = miss
                    continue
                cast[k] -= move
                if turn:
                    break
                move = -move
        step *= 0.6


@compiled
def _rescale(
    samples: Singles,
    starts: Indices,
    figures: Singles,
    scales: Singles,
    cast: Singles,
    ratios: Singles,
) -> None:
    """Whether a triangle's cast goes by its side, its radius or its area, we cannot know."""
    trial = np.empty(1, f32)
    for i in range(len(figures)):
        low, high = 0.7 * min(1.0, ratios[i]), 1.5 * max(1.0, ratios[i])
        best = 0.9 * _miss(samples, starts[i], starts[i + 1], figures[i], cast, scales[i])
        for step in range(SCALES):
            trial[0] = low * (high / low) ** (step / (SCALES - 1))
            miss = _miss(samples, starts[i], starts[i + 1], figures[i], cast, trial[0])
            if miss < best:
                best, scales[i] = miss, trial[0]
