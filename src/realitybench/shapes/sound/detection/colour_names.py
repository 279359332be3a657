"""The names of colours, for objects and for backgrounds."""

import colorsys

from realitybench.shapes.rules.measure import down, hue_gap, up

RGB = tuple[float, float, float]

# Each name's hue runs up to its bound. `_by_hue` has the exceptions.
_BANDS = (
    *(("red", 15), ("orange", 43), ("yellow", 72), ("green", 165)),
    *(("cyan", 197), ("blue", 252), ("purple", 300), ("pink", 345), ("red", 360)),
)
TYPICAL_HUES = {
    "red": 0,
    "orange": 30,
    "yellow": 56,
    "green": 120,
    "cyan": 182,
    "blue": 222,
    "purple": 275,
    "pink": 330,
}
MIN_CHROMA, MIN_SATURATION = 0.13, 0.2  # below either, a colour is black, grey or white
DARK = 0.6  # the value under which orange is brown, yellow is olive and pink is not pink
LIGHT_RED_SATURATION, LIGHT_ROSE_SATURATION = 0.45, 0.68  # under these, a light red is pink

# The least value and chroma at which a hue has its name, and what it is called below them.
_CLEAR = {
    "red": (0.42, 0.33, "brown"),
    "orange": (0.74, 0.40, "tan"),
    "yellow": (0.74, 0.33, "khaki"),
    "green": (0.30, 0.20, "grayish green"),
    "cyan": (0.56, 0.22, "teal or gray"),
    "blue": (0.33, 0.245, "grayish blue"),
    "purple": (0.34, 0.20, "grayish purple"),
    "pink": (0.72, 0.19, "mauve"),
}

# A background's range of hue (if it has one), chroma and value, from 0 to 1. Neighbours overlap
# where people would accept either name.
BACKGROUNDS = {
    "white": (None, (0, 0.085), (0.88, 1)),
    "light gray": (None, (0, 0.085), (0.58, 0.955)),
    "dark gray": (None, (0, 0.085), (0.12, 0.47)),
    "black": (None, (0, 0.085), (0, 0.17)),
    "beige": ((18, 64), (0.045, 0.32), (0.66, 1)),
    "pale pink": ((305, 378), (0.04, 0.36), (0.72, 1)),
    "pale cyan": ((158, 208), (0.04, 0.36), (0.72, 1)),
}
YELLOWISH, YELLOWISH_BEIGE_CHROMA = 53, 0.2  # past this hue, more chroma is pale yellow
BRIGHT, DUSK = 0.92, 0.3  # the further below this value, the more chroma a tint needs to be no grey
HUE_FADE, CHROMA_FADE, VALUE_FADE = 90, 0.6, 0.8  # how far out of range the likeness reaches 0


def hsv(rgb: RGB) -> tuple[float, float, float]:
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    return 360 * hue, saturation, value / 255


def colour_name(rgb: RGB) -> str:
    """One of the eight colours of tasks, or another plain name."""
    hue, saturation, value = hsv(rgb)
    if saturation * value < MIN_CHROMA or saturation < MIN_SATURATION:
        return "black" if value < 0.2 else "white" if value > 0.9 else "gray"
    name = next(name for name, bound in _BANDS if hue <= bound)
    if value < DARK:
        darker = {"orange": "brown", "yellow": "olive", "pink": "purple" if hue < 330 else "red"}
        return darker.get(name, name)
    if name == "red":
        rosy = 180 < hue < 352
        light = saturation < (LIGHT_ROSE_SATURATION if rosy else LIGHT_RED_SATURATION)
        return "pink" if light and value > 0.7 else "red"
    return "purple" if name == "pink" and hue < 315 and value < 0.75 else name


def everyday_name(rgb: RGB, name: str) -> str:
    """A hue's name fits only a colour that is bright and strong enough: dull orange is tan."""
    if name not in _CLEAR:
        return name
    hue, saturation, value = hsv(rgb)
    least_value, least_chroma, dull = _CLEAR[name]
    if name == "red" and value < 0.68 and (saturation < 0.62 or 10 < hue < 180):
        return "brown"
    if name == "green" and hue < 88 and value < DARK:
        return "olive"
    return name if value >= least_value and saturation * value >= least_chroma else dull


def colour_likeness(rgb: RGB, name: str) -> float:
    """How near a colour is to one of the eight, from 0 to 1."""
    hue, saturation, value = hsv(rgb)
    return down(hue_gap(hue, TYPICAL_HUES[name]), 120, 120) * up(saturation * value, 0, 0.5)


def background_likeness(rgb: RGB, name: str) -> float:
    """1 if the name fits, and less the further off the colour is."""
    hue, saturation, value = hsv(rgb)
    hues, chromas, values = BACKGROUNDS[name]
    if name == "beige" and hue > YELLOWISH:
        chromas = (chromas[0], YELLOWISH_BEIGE_CHROMA)
    if hues:
        chromas = (chromas[0] + DUSK * max(0.0, BRIGHT - value), chromas[1])
    likeness = _within(saturation * value, *chromas, CHROMA_FADE)
    if hues:
        beyond = hue_gap(hue, sum(hues) / 2) - (hues[1] - hues[0]) / 2
        likeness *= 0.5 + 0.5 * down(beyond, HUE_FADE, HUE_FADE)
    return likeness * _within(value, *values, VALUE_FADE)


def _within(x: float, low: float, high: float, fade: float) -> float:
    return down(max(low - x, x - high), fade, fade)
