"""What a rule returns, and the piecewise linear curves that its credit is made of."""

from collections.abc import Iterable
from typing import NamedTuple

X, Y = 0, 1
FULL_CREDIT = 0.99  # what passes, where a rule has no test of its own


class Measure(NamedTuple):
    credit: float
    passed: bool
    observed: str

    def opposite(self) -> "Measure":
        return Measure(1 - self.credit, not self.passed, self.observed)


EPSILON = 1e-6


def clip(x: float) -> float:
    return 0.0 if x < 0 else 1.0 if x > 1 else x


def up(x: float, start: float, width: float) -> float:
    """0 up to `start`, and 1 from `start + width` on."""
    y = (x - start) / width
    return 0.0 if y < 0 else 1.0 if y > 1 else y


def down(x: float, end: float, width: float) -> float:
    """1 up to `end - width`, and 0 from `end` on."""
    y = (end - x) / width
    return 0.0 if y < 0 else 1.0 if y > 1 else y


def tent(x: float, peak: float, width: float) -> float:
    """1 at `peak`, and 0 from `width` away."""
    y = 1 - abs(x - peak) / width
    return 0.0 if y < 0 else y


def hue_gap(hue: float, other: float) -> float:
    return abs((hue - other + 180) % 360 - 180)


def mean(values: Iterable[float], empty: float = 0.0) -> float:
    listed = list(values)
    return sum(listed) / len(listed) if listed else empty
