"""Axes, and room for labels. Positions are in percent, so type keeps its size at any width."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

HEIGHT = 300  # the least of a plot, in pixels, as in the style sheet
LETTER, LINE, MARK = 6.7, 15, 7  # a label's letter and height, and a mark's reach, in pixels

# Where a label may stand, best first: on which side of its mark, and how far from it.
_PLACES = [
    (side, side * dx, dy)
    for dx, dy in ((9, -9), (10, 0), (9, 10), (22, -26), (22, 27), (30, -42), (30, 43))
    for side in (1, -1)
]


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    step: float
    written: Callable[[float], str]

    def at(self, value: float) -> float:
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        steps = range(round((self.high - self.low) / self.step) + 1)
        values = (round(self.low + n * self.step, 12) for n in steps)
        return [(self.at(value), self.written(value)) for value in values]


def axis(label: str, values: Iterable[float], written: Callable[[float], str]) -> Axis:
    """From one round number to another, in about five steps."""
    low, *_, high = sorted([*values] * 2)
    least = (high - low or abs(high) or 1) / 6
    power = 10 ** math.floor(math.log10(least))
    step = next(n * power for n in (1, 2, 5, 10) if n * power >= least)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return Axis(label, first * step, max(last, first + 1) * step, step, written)


def share_axis(label: str, values: Iterable[float] = (0, 1)) -> Axis:
    """It spans 20 points at least, so that a small difference never fills the plot."""
    low, *_, high = sorted([*values] * 2)
    middle = min(max((low + high) / 2, 0.1), 0.9)
    return axis(label, (low, high, middle - 0.1, middle + 0.1), "{:.0%}".format)


class PointLabel(NamedTuple):
    mark: int
    text: str
    x: float  # of its mark
    y: float
    dx: float  # from there, in pixels
    dy: float
    anchor: str


Box = tuple[float, float, float, float]


def place_labels(marks: Sequence[tuple[str, float, float]], width: int) -> list[PointLabel]:
    """Each beside its mark and clear of all else. One that has no room is left to the legend."""
    centres = [(x * width / 100, y * HEIGHT / 100) for _, x, y in marks]
    taken = [(x - MARK, y - MARK, x + MARK, y + MARK) for x, y in centres]
    taken.append((0, -2 * LINE, 100, -MARK))  # the name of the upright axis
    labels = []
    for mark, ((text, *at), (x, y)) in enumerate(zip(marks, centres, strict=True)):
        length = LETTER * len(text)
        for side, dx, dy in _PLACES:
            left = x + dx + (side - 1) * length / 2
            box = (left, y + dy - LINE / 2, left + length, y + dy + LINE / 2)
            inside = box[0] >= 0 and box[2] <= width + 12 and -20 <= box[1] <= HEIGHT - LINE
            if inside and not any(_overlap(box, other) for other in taken):
                taken.append(box)
                labels.append(
                    PointLabel(mark, text, at[0], at[1], dx, dy, "start" if side > 0 else "end")
                )
                break
    return labels


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
