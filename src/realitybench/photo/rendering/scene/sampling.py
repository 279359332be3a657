"""Small helpers for drawing from a random generator."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np

from realitybench.photo.rendering.scene.place import Array, Rng

T = TypeVar("T")


def pick(rng: Rng, options: Sequence[T], weights: Sequence[float] | None = None) -> T:
    shares = None if weights is None else np.divide(weights, sum(weights))
    return options[int(rng.choice(len(options), p=shares))]


def chance(rng: Rng, share: float = 0.5) -> bool:
    return bool(rng.random() < share)


def spread(rng: Rng, low: float, high: float) -> float:
    """Even in ratios, as distances and sizes are."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def characters(rng: Rng, alphabet: str, count: int) -> str:
    return "".join(pick(rng, alphabet) for _ in range(count))


def mottle(rng: Rng, size: int = 256, smoothness: float = 1.5) -> Array:
    """A square of cloud-like noise that tiles, with a mean of 0 and a deviation of 1."""
    spectrum = np.fft.rfft2(rng.standard_normal((size, size), np.float32))
    noise = np.fft.irfft2(spectrum * _falloff(size, smoothness), (size, size))
    scaled: Array = noise / noise.std()
    return scaled


@lru_cache
def _falloff(size: int, smoothness: float) -> Array:
    waves = size * np.hypot(np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size))
    return np.where(waves > 0, np.maximum(waves, 2) ** -smoothness, 0).astype(np.float32)
