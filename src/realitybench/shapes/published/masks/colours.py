"""What one pixel's colour is taken for. Everything is single precision, in the order written.

A pixel's code has one bit for each mask that it belongs to: a class mask and a tolerant mask
per colour, and the foreground.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from realitybench.shapes.pixels.compiled import compiled, inlined
from realitybench.shapes.task.vocabulary import COLOURS


class Hues(NamedTuple):
    start: float  # the class runs from here to the next colour's start
    anchor: float  # the purest hue
    reach: float  # how far from the anchor the tolerant mask goes


HUES = {
    "red": Hues(355, 0, 55),
    "orange": Hues(15, 30, 55),
    "yellow": Hues(43, 58, 55),
    "green": Hues(75, 105, 70),
    "cyan": Hues(170, 180, 55),
    "blue": Hues(195, 220, 55),
    "purple": Hues(245, 275, 55),
    "pink": Hues(290, 330, 55),
}

# A light, washed-out red is pink. A blue on the edge of purple is purple unless it is vivid.
PINKISH_SATURATION = (f32(0.08), f32(0.35))
PINKISH_MIN_VALUE = f32(0.65)
PURPLISH_START = f32(240)
PURPLISH_BELOW = f32(0.85)

FOREGROUND_MIN_CHROMA = f32(5)  # on the 0-255 scale
FOREGROUND_MIN_SATURATION = f32(0.03)
TINTED_MIN_SATURATION = f32(0.05)
STANDS_OUT_TONE = f32(0.06)
STANDS_OUT_CONTRAST = f32(24)

# Confidence is a weighted sum of terms that each reach 1.
FULL_SATURATION, FULL_CONTRAST = f32(0.5), f32(40)
COLOUR_WEIGHTS = (f32(0.65), f32(0.20), f32(0.15))  # hue, saturation, contrast
FOREGROUND_WEIGHTS = (f32(0.40), f32(0.60))  # saturation, contrast

CLASS_BIT = {colour: 1 << index for index, colour in enumerate(COLOURS)}
TOLERANT_BIT = {colour: bit << 8 for colour, bit in CLASS_BIT.items()}
FOREGROUND_BIT = 1 << 16

_RED, _GREEN, _CYAN, _BLUE, _PURPLE, _PINK = (
    COLOURS.index(colour) for colour in ("red", "green", "cyan", "blue", "purple", "pink")
)
_STARTS, _ANCHORS, _REACHES = np.array([HUES[colour] for colour in COLOURS], f32).T.copy()


class Backdrop(NamedTuple):
    """The background as estimated from the image, which every pixel is compared with."""

    red: f32
    green: f32
    blue: f32
    hue: f32
    saturation: f32
    value: f32
    min_contrast: f32  # a foreground pixel has more
    camouflaged: int  # the bits of the masks in which a pixel must also stand out


@inlined
def hue_saturation_value(red: f32, green: f32, blue: f32) -> tuple[f32, f32, f32, f32]:
    """Also gives the chroma. The channels are on the 0-255 scale."""
    r, g, b = red / f32(255), green / f32(255), blue / f32(255)
    value = max(r, g, b)
    chroma = value - min(r, g, b)
    if b == value:
        rise, sector = r - g, f32(4)
    elif g == value:
        rise, sector = b - r, f32(2)
    else:
        rise, sector = g - b, f32(6) if g < b else f32(0)
    hue = f32(60) * (rise / chroma + sector) if chroma > f32(1e-6) else f32(0)
    return hue, chroma / value if value > f32(0) else f32(0), value, chroma


@inlined
def squared_contrast(red: f32, green: f32, blue: f32, backdrop: Backdrop) -> f32:
    r, g, b = red - backdrop.red, green - backdrop.green, blue - backdrop.blue
    return r * r + g * g + b * b


@inlined
def _hue_gap(hue: f32, anchor: f32) -> f32:
    turned = hue - anchor + f32(180)
    if turned < f32(0):
        turned += f32(360)
    elif turned >= f32(360):
        turned -= f32(360)
    return abs(turned - f32(180))


@inlined
def _class_bit(hue: f32, saturation: f32, value: f32) -> np.int32:
    bit = np.int32(1 << _RED)
    for colour in range(1, 8):
        if hue >= _STARTS[colour]:
            bit = np.int32(1 << colour)
    if (hue >= _STARTS[_RED]) | (hue < _STARTS[_RED + 1]):
        washed_out = (saturation >= PINKISH_SATURATION[0]) & (saturation <= PINKISH_SATURATION[1])
        bit = np.int32(1 << _PINK if washed_out & (value >= PINKISH_MIN_VALUE) else 1 << _RED)
    dull = (saturation < PURPLISH_BELOW) | (value < PURPLISH_BELOW)
    if (hue >= PURPLISH_START) & (hue < _STARTS[_PURPLE]) & dull:
        bit = np.int32(1 << _PURPLE)
    return bit


@inlined
def _tolerant_bits(hue: f32) -> np.int32:
    bits = np.int32(0)
    for colour in range(8):
        gap = _hue_gap(hue, _ANCHORS[colour])
        if colour == _CYAN:  # squeezed between green and blue, it takes only the nearest hues
            near = (gap < _hue_gap(hue, _ANCHORS[_GREEN])) & (gap <= _hue_gap(hue, _ANCHORS[_BLUE]))
        else:
            near = gap <= _REACHES[colour]
        if near:
            bits = np.int32(bits | (256 << colour))
    return bits


@compiled
def describe_backdrop(red: f32, green: f32, blue: f32) -> tuple[float, float, float, int]:
    """The hue, saturation, value and camouflaged masks of a background colour."""
    hue, saturation, value, _ = hue_saturation_value(red, green, blue)
    camouflaged = 0
    if saturation >= TINTED_MIN_SATURATION:
        all_but_cyan = 0xFF00 & ~(256 << _CYAN)
        camouflaged = int(_class_bit(hue, saturation, value) | _tolerant_bits(hue) | all_but_cyan)
    return float(hue), float(saturation), float(value), camouflaged


@inlined
def pixel_code(red: f32, green: f32, blue: f32, backdrop: Backdrop) -> np.int32:
    hue, saturation, value, chroma = hue_saturation_value(red, green, blue)
    contrast = np.sqrt(squared_contrast(red, green, blue, backdrop))
    foreground = (
        (contrast > backdrop.min_contrast)
        & (f32(255) * chroma > FOREGROUND_MIN_CHROMA)
        & (saturation > FOREGROUND_MIN_SATURATION)
    )
    stands_out = (
        (abs(saturation - backdrop.saturation) > STANDS_OUT_TONE)
        | (abs(value - backdrop.value) > STANDS_OUT_TONE)
        | (contrast > STANDS_OUT_CONTRAST)
    )
    code = np.int32(_class_bit(hue, saturation, value) | _tolerant_bits(hue) | FOREGROUND_BIT)
    if not stands_out:
        code = np.int32(code & ~backdrop.camouflaged)
    return code if foreground else np.int32(0)


@inlined
def _vividness(red: f32, green: f32, blue: f32, backdrop: Backdrop) -> tuple[f32, f32, f32]:
    """The hue, and the saturation and contrast terms of a confidence."""
    hue, saturation, _, _ = hue_saturation_value(red, green, blue)
    contrast = np.sqrt(squared_contrast(red, green, blue, backdrop))
    return hue, min(saturation / FULL_SATURATION, f32(1)), min(contrast / FULL_CONTRAST, f32(1))


@inlined
def colour_confidence(red: f32, green: f32, blue: f32, backdrop: Backdrop, colour: int) -> f32:
    hue, saturated, contrasting = _vividness(red, green, blue, backdrop)
    pure = max(f32(1) - _hue_gap(hue, _ANCHORS[colour]) / _REACHES[colour], f32(0))
    weights = COLOUR_WEIGHTS
    return weights[0] * pure + weights[1] * saturated + weights[2] * contrasting


@inlined
def foreground_confidence(red: f32, green: f32, blue: f32, backdrop: Backdrop) -> f32:
    _, saturated, contrasting = _vividness(red, green, blue, backdrop)
    return FOREGROUND_WEIGHTS[0] * saturated + FOREGROUND_WEIGHTS[1] * contrasting
