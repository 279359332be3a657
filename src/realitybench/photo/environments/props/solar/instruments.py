"""A tape measure and a digital angle gauge."""

from functools import lru_cache

import numpy as np
from PIL import Image

from realitybench.photo.environments.props.clutter import TOOL_COLOURS, gloved_hand
from realitybench.photo.environments.props.finishes import RUBBER, STAINLESS, plastic
from realitybench.photo.rendering.scene.artwork import BOLD, BRAND, Artwork
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Rect, Rng, at
from realitybench.photo.rendering.scene.sampling import pick
from realitybench.photo.rendering.scene.solids import box, cylinder, sheet, surface

INCH = 0.0254
BLADE_WIDTH, BLADE_CUP, BLADE_INCHES = 0.025, 0.002, 15
NUMERAL = 0.009  # the height of the blade's inch numbers
GAUGE_SIDE, GAUGE_DEPTH = 0.06, 0.032
DIGIT = 0.015  # the height of the gauge's

_BRANDS = ("TRUMARK", "KESTO", "ANGLEX", "NORVIK")
_SEGMENTS = (
    "abcdef",
    "bc",
    "abdeg",
    "abcdg",
    "bcfg",
    "acdfg",
    "acdefg",
    "abc",
    "abcdefg",
    "abcdfg",
)


def tape_measure(rng: Rng) -> Prop:
    """Its hook is on the origin, its blade runs up z with its back at y = 0, and it faces -y."""
    length, across = BLADE_INCHES * INCH, np.linspace(-1, 1, 7)
    blade = [[(u * BLADE_WIDTH / 2, -BLADE_CUP * u * u, z) for u in across] for z in (0, length)]
    uv = np.array([[(along, (1 - u) / 2) for u in across] for along in (0, 1)])
    scale = _scale(pick(rng, ("#f0c419", "#f0c419", "#eceae0", "#c8dc3a")))
    painted = Material(roughness=0.35, picture=scale, dirt=rng.uniform(0.05, 0.3), dirt_size=0.02)
    hook = box(0.02, 0.011, 0.001, STAINLESS).at(0, 0.0045, 0.0005)
    hook += box(0.009, 0.001, 0.02, STAINLESS).at(0, -0.0008, 0.01)
    hook += (
        cylinder(0.0018, 0.001, STAINLESS, 8)
        .at(rx=90)
        .repeated([(0, -0.0012, z) for z in (0.008, 0.016)])
    )
    shell = box(0.04, 0.072, 0.076, plastic(pick(rng, TOOL_COLOURS)), 0.016)
    case = shell + box(0.026, 0.076, 0.08, RUBBER, 0.012)
    held = (case + gloved_hand(rng).at(rz=70).scaled(pick(rng, (-1, 1)), -1, 1)).at(
        0, -0.03, length + 0.036
    )
    return surface(blade, painted, uv=uv) + hook + held


@lru_cache(maxsize=4)
def _scale(background: str) -> Image.Image:
    inch, width = INCH * 1000, BLADE_WIDTH * 1000
    art = Artwork(BLADE_INCHES * inch, width, background, per_mm=12)
    for tick in range(1, 16 * BLADE_INCHES):
        x, fineness = tick * inch / 16, min(tick & -tick, 16)
        reach = {1: 2.4, 2: 3.6, 4: 5.0, 8: 6.6, 16: width}[fineness]
        for top in (0, width - reach):
            art.rectangle((x - 0.21, top, x + 0.21, top + reach), "#141414")
        if fineness == 16:
            ink = "#c01818" if tick == 16 * 12 else "#141414"
            art.text(
                x - 1.1,
                (width + NUMERAL * 1000) / 2,
                str(tick // 16),
                NUMERAL * 1000,
                BOLD,
                ink,
                "r",
            )
    return art.image


def angle_gauge(rng: Rng, reading: float) -> tuple[Prop, Rect, Rect]:
    """It stands on the origin and faces -y. Also gives its display, and the digits on that."""
    side = GAUGE_SIDE * 1000
    art = Artwork(side - 6, side - 6, "#1d1e20", per_mm=14)
    art.text(27, 6.2, pick(rng, _BRANDS), 3, BRAND, "#e8e8e4", "m")
    display, digits = (3, 9, 51, 34), (9, 14, 45, 14 + DIGIT * 1000)
    art.rectangle(display, pick(rng, ("#a9b3a0", "#b4bab0", "#8fd07a", "#9cc7e0")), radius=1.2)
    for left, digit in zip((9, 21, 35.5), f"{reading:04.1f}".replace(".", ""), strict=True):
        _seven_segments(art, left, digits[1], int(digit))
    art.circle(32.4, 28, 1.0, "#15181a")
    art.circle(48, 14.6, 1.5, None, "#15181a", 0.6)
    art.polygon(4.6, 17, 7.4, 17, 6, 14, fill="#15181a")
    face = at(0, -GAUGE_DEPTH / 2 - 3e-4, GAUGE_SIDE / 2, rx=90)
    gauge = box(GAUGE_SIDE, GAUGE_DEPTH, GAUGE_SIDE, plastic(pick(rng, TOOL_COLOURS)), 0.0042)
    gauge = gauge.at(z=GAUGE_SIDE / 2) + box(0.056, 0.0325, 0.003, STAINLESS).at(z=0.0015)
    for x, name in ((11, "ON/OFF"), (27, "HOLD"), (43, "ZERO")):
        art.text(x, 49.5, name, 2.1, BOLD, "#e8e8e4", "m")
        button = box(0.011, 0.006, 0.003, plastic("#b5231d" if x == 11 else "#8d9094"), 0.0014)
        gauge += button.within(face @ at((x - 27) / 1000, -0.0145))
    gauge += sheet(
        art.panel(face), Material(roughness=0.2, picture=art.image, dirt=0.12, dirt_size=0.02)
    )
    return gauge, art.panel(face, display), art.panel(face, digits)


def _seven_segments(art: Artwork, left: float, top: float, digit: int) -> None:
    wide, tall, half = 7.4, DIGIT * 1000 / 2 - 0.9, 0.9
    starts = {
        "a": (0, 0),
        "g": (0, 1),
        "d": (0, 2),
        "f": (0, 0),
        "b": (1, 0),
        "e": (0, 1),
        "c": (1, 1),
    }
    for name in _SEGMENTS[digit]:
        end = (wide if name in "adg" else tall) - 0.2
        bar = np.array(
            [(0.2, 0), (1.1, -half), (end - half, -half), (end, 0), (end - half, half), (1.1, half)]
        )
        points = (bar if name in "adg" else bar[:, ::-1]) + np.multiply(starts[name], (wide, tall))
        art.polygon(*(points + np.array([left + half, top + half])).ravel(), fill="#15181a")
