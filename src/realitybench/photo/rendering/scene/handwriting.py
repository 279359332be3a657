"""Handwriting, drawn stroke by stroke, so that hands differ in their letters' very shapes."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from realitybench.photo.rendering.scene.artwork import Artwork, Box
from realitybench.photo.rendering.scene.place import Array, Rng

# The ways to write each character. A stroke is a curve through points of two figures each, x and y.
# A capital is 8 high, and a, b and c lie 1, 2 and 3 below the line. Every way keeps look-alikes
# apart: Z has a bar, U a stem, D an overhang, G a ledge, and 5 a flat top.
_WAYS = {
    "A": ("0038 3860 1353", "0016385660 0363", "0048 4850 0363"),
    "B": ("1810 0848574525 2554625000",),
    "C": ("57381704113051", "5648260311305162"),
    "D": ("1810 084765624000",),
    "E": ("0800 0858 0444 0050", "0802103050 0858 0444", "4728072535 3513012051"),
    "F": ("0800 0858 0444", "1810 0868 0454"),
    "G": ("5738170411305153 2363", "57381704113052 2363 5350"),
    "H": ("0800 5850 0454", "0800 4840 0354"),
    "I": ("0800", "2820 0848 0040"),
    "J": ("585351301003 2878", "484441200103"),
    "K": ("0800 5803 1550", "0800 4804 0450"),
    "L": ("0800 0050", "1800 002151"),
    "M": ("0008 0833 3368 6860", "0018 1842 4268 6880"),
    "N": ("0008 0850 5058", "0018 1850 505568"),
    "O": ("38170411305164573827", "4827041130515548"),
    "P": ("0800 0838574403", "1810 0748665413"),
    "Q": ("381704113051645738 3270",),
    "R": ("0800 0838574514 1450", "1810 0738574514 143260"),
    "S": ("573818063453513001", "5738172543412001"),
    "T": ("3830 0868", "3830 0778"),
    "U": ("0803113053 585160",),
    "V": ("0830 3068", "0820 204568"),
    "W": ("0820 2045 4560 6088", "0802203245 4551708388"),
    "X": ("0850 5800",),
    "Y": ("0834 6834 3430", "0834 6820"),
    "Z": ("0858 5800 0050 0454",),
    "0": ("2806022042462817", "38160220414538"),
    "1": ("1810", "0628 2820 0040"),
    "2": ("06183847452200 0050", "0728473300 002151"),
    "3": ("0728473525 2544423001", "0848 4825 2544423001"),
    "4": ("4803 0363 4840", "1803 0353 4840"),
    "5": ("1805 053553412001 1858", "0804 043543412000 0858"),
    "6": ("482603103042341302", "3815021030423312"),
    "7": ("0858 5820", "0858 5820 1454"),
    "8": ("4728071533412001133547",),
    "9": ("472807052446 4840", "472807052446 47443110"),
    "a": ("442503012043 454150",),
    "b": ("0800 032544422001",),
    "c": ("442503012041",),
    "d": ("442503012043 4840", "442503012043 484250"),
    "e": ("0233442503012041",),
    "f": ("47382620 0545",),
    "g": ("442503012043 45403c1c0b",),
    "h": ("0800 03254440",),
    "i": ("0500 0718",),
    "j": ("25201c0b 2738",),
    "k": ("0800 4502 1340",),
    "l": ("0800", "080210"),
    "m": ("0500 03153430 33456460",),
    "n": ("0500 03254440",),
    "o": ("25030120424425",),
    "p": ("050c 032544422001",),
    "q": ("442503012043 454c",),
    "r": ("0500 032545",),
    "s": ("45250423412000",),
    "t": ("2820 0545", "28233041 0545"),
    "u": ("0502103143 4540",),
    "v": ("0520 2045",),
    "w": ("0510 1034 3450 5065",),
    "x": ("0540 4500",),
    "y": ("0521 451c", "0502113143 45403c0b"),
    "z": ("0545 4500 0040",),
    "-": ("0434",),
    "+": ("0444 2622",),
    "/": ("0048",),
    ".": ("0001",),
    ",": ("110b",),
    '"': ("1703 4733",),
    "#": ("2810 4830 0555 0353",),
}
_STEP = 0.025  # between the pen's dabs, in capitals' heights


class Hand(NamedTuple):
    habit: int  # settles which way it writes each character
    slant: float
    width: float
    gap: float  # between letters
    wobble: float
    has_lower_case: bool = False


HANDS = (
    Hand(0, 0.02, 0.95, 0.24, 0.8),
    Hand(1, 0.1, 1.0, 0.22, 0.8),
    Hand(2, 0.28, 0.85, 0.2, 1.1),
    Hand(3, 0.33, 0.9, 0.22, 1.0, True),
    Hand(4, -0.13, 1.0, 0.2, 1.1, True),
    Hand(5, -0.08, 0.82, 0.24, 1.2),
    Hand(6, 0.16, 1.12, 0.2, 1.3),
    Hand(7, 0.2, 1.15, 0.18, 1.3),
    Hand(8, 0.22, 0.95, 0.2, 1.0, True),
    Hand(9, 0.0, 1.05, 0.22, 1.1, True),
    Hand(10, 0.07, 0.78, 0.26, 1.3),
    Hand(11, 0.25, 0.8, 0.25, 0.9),
)


@dataclass(frozen=True)
class Pen:
    hand: Hand
    ink: str
    nib: float  # the line's width, in millimetres
    dryness: float = 0.2  # how much paler the line is where it is palest

    def write(
        self,
        rng: Rng,
        art: Artwork,
        x: float,
        y: float,
        words: str,
        height: float,
        room: float = np.inf,
    ) -> Box:
        """`y` is the baseline. The letters crowd together where they would overrun `room`."""
        hand, letters, right = self.hand, [], 0.0
        for symbol in words:
            if symbol == " ":
                right += 0.45
                continue
            points = _letter(symbol, hand.habit).copy()
            waves = np.sin(points[:, :2] @ rng.normal(0, 3, (2, 2)) + rng.uniform(0, 7, 2))
            points[:, :2] += 0.042 * hand.wobble * waves
            points[:, :2] *= (1 + hand.wobble * rng.uniform(-0.06, 0.14, 2)) * (hand.width, 1)
            points[:, 0] += right - points[:, 0].min()
            closest = 0.45 if symbol.isalpha() else 0.9  # no word helps to part two digits
            gap = hand.gap * rng.uniform(closest, closest + 0.65) + self.nib / height / 2
            right = points[:, 0].max() + gap
            points[:, 0] += (hand.slant + rng.normal(0, 0.06 * hand.wobble)) * points[:, 1]
            points[:, 1] += rng.normal(0, 0.04 * hand.wobble)
            letters.append(points)
        across, up, pressure = np.vstack(letters).T
        up = up + 0.05 * hand.wobble * np.sin(across * rng.uniform(0.2, 0.6) + rng.uniform(0, 7))
        up += np.clip(rng.normal(0, 0.1), -0.15, 0.15) * np.linspace(-1, 1, len(up)) * (right > 3)
        across = x + across * min(height, room / across.max())
        self._draw(rng, art, across, y - up * height, pressure)
        return x, y - height, float(across.max()), y

    def line(self, rng: Rng, art: Artwork, *xy: float) -> None:
        """Freehand, through these points."""
        x, y = _curve(np.reshape(xy, (-1, 2)), self.nib / 3).T
        self._draw(rng, art, x, y, _pressure(len(x)))

    def cross_out(self, rng: Rng, art: Artwork, box: Box) -> None:
        """With two strokes or a scribble, which no ruled line could be taken for."""
        left, top, right, bottom = box
        height = bottom - top
        if rng.random() < 0.5:
            x = np.linspace(left, right, max(6, int(2.2 * (right - left) / height)))
            y = top + height * (0.15 + 0.7 * (np.arange(len(x)) % 2) + rng.normal(0, 0.08, len(x)))
            self.line(rng, art, *np.column_stack([x, y]).ravel())
            return
        for level in (0.33, 0.66):
            x = np.linspace(left - 0.2 * height, right + 0.2 * height, 4)
            y = top + height * rng.normal(level, 0.06, 4)
            self.line(rng, art, *np.column_stack([x, y]).ravel())

    def blot(self, rng: Rng, art: Artwork, box: Box) -> None:
        """Scribbles over one character until it is gone."""
        left, top, right, bottom = box
        x = np.resize([left, right + self.nib], 13) + rng.normal(0, self.nib / 2, 13)
        self.line(rng, art, *np.column_stack([x, np.linspace(top, bottom, 13)]).ravel())

    def _draw(self, rng: Rng, art: Artwork, x: Array, y: Array, pressure: Array) -> None:
        flow = 0.5 + 0.5 * np.sin(np.cumsum(rng.normal(0.03, 0.1, len(x))))
        radii = self.nib / 2 * (0.6 + 0.45 * pressure)
        art.dabs(x, y, radii, 1 - self.dryness * flow * (1.5 - pressure), self.ink)


@cache
def _letter(symbol: str, habit: int) -> Array:
    """Rows of x, y and pressure. A hand makes the same slips each time."""
    rng, ways, strokes = np.random.default_rng([habit, ord(symbol)]), _WAYS[symbol], []
    for stroke in ways[rng.integers(len(ways))].split():
        through = np.reshape(["cba0123456789".index(figure) - 3 for figure in stroke], (-1, 2)) / 8
        points = _curve(through + rng.normal(0, 0.022, through.shape), _STEP)
        strokes.append(np.column_stack([points, _pressure(len(points))]))
    return np.vstack(strokes)


def _curve(through: Array, step: float) -> Array:
    from scipy.interpolate import CubicSpline

    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(through, axis=0), axis=1)))
    spline = CubicSpline(along, through, bc_type="natural")
    return np.asarray(spline(np.linspace(0, along[-1], int(along[-1] / step) + 2)))


def _pressure(count: int) -> Array:
    """The pen lands firmly, and lifts as it leaves."""
    return np.asarray(1 - 0.55 * np.linspace(0, 1, count) ** 4)
