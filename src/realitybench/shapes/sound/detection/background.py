"""The background: the smooth surface that most of the dull pixels lie on."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.pixels.compiled import compiled

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

SAMPLES = 24  # along each side
CELL = 8  # the surface is tabulated once for each square of this side
DULL_CHROMA, MIN_DULL_SHARE = 75, 0.04  # so a huge coloured object is not taken for the background
DEGREE, STIFFNESS = 4, 0.02  # enough for a gradient and a vignette, too little for an object
FIRST_REACH, MIN_REACH, ROUNDS = 30, 6, 4
HORIZON_ROWS, MIN_HORIZON, MAX_HORIZON = 8, 5, 36
MAX_GRAIN = 9  # or a busy picture would hide its own clutter


class BackgroundFit(NamedTuple):
    surface: NDArray[np.float32]  # RGB for each cell
    colour: tuple[float, float, float]
    spread: float  # of its brightness, without the lightest and darkest tenth
    grain: float  # the standard deviation of noise and texture around the surface
    fine_grain: float  # the part of it that changes from pixel to pixel, which a pattern does not
    mottling: float  # the rest of it, which is uncapped
    cast: float  # how far the tint of any part is from the middle colour's
    horizon: NDArray[np.float32]  # RGB to add to the surface in each row


def fit_background(rgb: NDArray[np.uint8]) -> BackgroundFit:
    height, width = rgb.shape[:2]
    places, terms = _samples(height, width)
    samples = rgb.reshape(-1, 3).take(places, axis=0).astype(np.float64)
    beside = rgb.reshape(-1, 3).take(places + 3 * width + 2, axis=0, mode="clip")
    fine_grain = _median(_largest(np.abs(samples - beside)))
    horizon = _horizon(rgb)
    samples -= horizon[places // width]
    red, green, blue = samples.T
    dull = _largest(samples) - np.minimum(np.minimum(red, green), blue) < DULL_CHROMA
    if np.count_nonzero(dull) >= MIN_DULL_SHARE * len(dull):
        samples, terms = samples.compress(dull, axis=0), terms.compress(dull, axis=0)

    # A real sample, since the medians of the channels may make a colour that is not there.
    middle = samples[np.argsort(samples @ np.ones(3), kind="stable")[len(samples) // 2]]
    weights, used, typical = _fit_surface(samples - middle, terms)
    fitted = terms.compress(used, axis=0) @ weights + middle
    shades = np.sort(fitted, axis=0)
    colour = shades[len(shades) // 2].clip(0, 255)
    # Shade scales a colour and white light adds to it, so neither is a cast.
    tints, own = fitted - fitted.mean(axis=1, keepdims=True), colour - colour.mean()
    along = (tints @ own / (own @ own + 1)).clip(0.3, 1.4)
    cast = np.sort(_largest(np.abs(tints - along[:, None] * own)))[-1 - len(tints) // 50]
    tenth = len(shades) // 10
    table = np.zeros((DEGREE + 1, DEGREE + 1, 3), np.float32)
    table[_Y_POWERS, _X_POWERS] = weights
    table[0, 0] += middle
    down, across = _cells(height), _cells(width)
    surface = down @ (across @ table).reshape(DEGREE + 1, -1)
    return BackgroundFit(
        surface.reshape(len(down), -1, 3),
        tuple(colour.tolist()),
        float((shades[-1 - tenth] - shades[tenth]).max()),
        min(MAX_GRAIN, 1.2 * typical),
        min(MAX_GRAIN, 1.2 * typical, 1.2 * fine_grain),
        math.sqrt(max(0.0, typical**2 - fine_grain**2)),
        float(cast),
        horizon,
    )


def _fit_surface(offsets: Floats, terms: Floats) -> tuple[Floats, Flags, float]:
    """The polynomial's weights, the samples that it was fitted to, and their median miss."""
    misses, reach = _largest(np.abs(offsets)), float(FIRST_REACH)
    products, moments, used = _RIDGE.copy(), np.zeros((len(_RIDGE), 3)), np.zeros(len(terms), bool)
    for _ in range(ROUNDS):
        if not _take_in(products, moments, used, misses <= reach, offsets, terms):
            break
        weights = np.linalg.solve(products, moments).astype(float)
        misses = _misses(offsets, terms @ weights)
        typical = _median(misses[used])
        reach = max(MIN_REACH, 3.5 * typical)
    return weights, used, typical


@compiled
def _take_in(
    products: Floats, moments: Floats, used: Flags, wanted: Flags, offsets: Floats, terms: Floats
) -> int:
    """Update the normal equations, as a round adds or drops few samples. Gives how many."""
    changed = 0
    for i in range(len(used)):
        if used[i] != wanted[i]:
            used[i], changed = wanted[i], changed + 1
            for j in range(len(products)):
                term = terms[i, j] if used[i] else -terms[i, j]
                for k in range(len(products)):
                    products[j, k] += term * terms[i, k]
                for c in range(3):
                    moments[j, c] += term * offsets[i, c]
    return changed


@compiled
def _misses(offsets: Floats, fitted: Floats) -> Floats:
    misses = np.zeros(len(offsets))
    for i in range(len(offsets)):
        for c in range(3):
            misses[i] = max(misses[i], abs(offsets[i, c] - fitted[i, c]))
    return misses


def _horizon(rgb: NDArray[np.uint8]) -> NDArray[np.float32]:
    """One mild step from side to side, where a wall meets a floor. A second one is a stripe."""
    height, width = rgb.shape[:2]
    shift = np.zeros((height, 3), np.float32)
    if height < 8 * HORIZON_ROWS:
        return shift
    places = (np.arange(15) * 2 + 1) * width // 30
    top, step = _highest_step(rgb, places)
    if MIN_HORIZON <= step <= MAX_HORIZON:
        columns = rgb[:, places].astype(np.int16)
        top, end = max(0, top - HORIZON_ROWS // 2), min(height, top + 2 * HORIZON_ROWS)
        rise = np.median(columns[top:end] - columns[top], axis=1)
        if abs(rise).max() <= MAX_HORIZON and np.ptp(rise[-1]) <= MAX_HORIZON / 2:
            shift[top:end], shift[end:] = rise, rise[-1]
            shift -= shift[height // 2]
    return shift


@compiled
def _highest_step(rgb: NDArray[np.uint8], places: NDArray[np.int64]) -> tuple[int, int]:
    """The row and the height of the greatest step in green that two thirds of the columns share."""
    top = highest = 0
    for y in range(len(rgb) - HORIZON_ROWS):
        while True:
            up = down = 0
            for x in places:
                step = np.int64(rgb[y + HORIZON_ROWS, x, 1]) - np.int64(rgb[y, x, 1])
                up, down = up + int(step > highest), down + int(-step > highest)
            if 3 * max(up, down) <= 2 * len(places):
                break
            top, highest = y, highest + 1
    return top, highest


def _largest(colours: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.maximum(np.maximum(colours[:, 0], colours[:, 1]), colours[:, 2])


def _median(values: NDArray[np.float64]) -> float:
    return float(np.sort(values)[len(values) // 2])


_POWERS = [(i, j) for i in range(DEGREE + 1) for j in range(DEGREE + 1 - i)]
_Y_POWERS, _X_POWERS = np.array(_POWERS).T
_RIDGE = np.diag([STIFFNESS * (i + j) ** 2 + 1e-9 for i, j in _POWERS])


@lru_cache(maxsize=8)
def _samples(height: int, width: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The pixels of an even grid, and the polynomial's terms at each."""
    shares = (np.arange(SAMPLES) + 0.5) / SAMPLES
    rows, columns = (shares * height).astype(np.int64), (shares * width).astype(np.int64)
    terms = [np.outer((2 * shares - 1) ** i, (2 * shares - 1) ** j).ravel() for i, j in _POWERS]
    return (rows[:, None] * width + columns).ravel(), np.stack(terms, axis=1)


@lru_cache(maxsize=8)
def _cells(length: int) -> NDArray[np.float32]:
    """The powers of each cell's place along one side, which runs from -1 to 1."""
    places = np.minimum(1, (np.arange(0, length, CELL) + CELL / 2) / length) * 2 - 1
    return np.vander(places, DEGREE + 1, increasing=True).astype(np.float32)
