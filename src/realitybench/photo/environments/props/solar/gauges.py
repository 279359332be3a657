"""Angle gauges: digital cubes, dials and phone apps. Each stands on the origin and faces -y."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from realitybench.photo.environments.props.clutter import TOOL_COLOURS
from realitybench.photo.environments.props.finishes import (
    RUBBER,
    STAINLESS,
    laminated,
    plastic,
    worn,
)
from realitybench.photo.rendering.scene.artwork import BOLD, BRAND, NARROW, SANS, Artwork
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Place, Rect, Rng, at
from realitybench.photo.rendering.scene.sampling import mottle, pick
from realitybench.photo.rendering.scene.solids import (
    box,
    cylinder,
    lathe,
    polygon,
    prism,
    rounded_outline,
    sheet,
    surface,
)

SERIAL_HEIGHT = 2.5  # in millimetres
NEEDLE_HEIGHT = 0.002  # above the dial, which gives it parallax
_BRANDS = ("TRUMARK", "KESTO", "ANGLEX", "NORVIK")
_SEGMENTS = "abcdef bc abdeg abcdg bcfg acdfg acdefg abc abcdefg abcdfg".split()  # noqa: SIM905
_STARTS = {
    "a": (0, 0),
    "g": (0, 1),
    "d": (0, 2),
    "f": (0, 0),
    "b": (1, 0),
    "e": (0, 1),
    "c": (1, 1),
}


class Gauge(NamedTuple):
    prop: Prop
    face: Rect
    patch: Rect  # where it is read
    detail: float
    tip: Array | None = None  # of a dial's needle, whose pivot is the middle of the face
    serial_line: Rect | None = None  # where a dial's serial number is


class Cube(NamedTuple):
    """Lengths of this and the other designs are in millimetres."""

    width: float
    height: float
    digit: float
    glass: str
    ink: str


class Dial(NamedTuple):
    radius: float
    paper: str
    ink: str
    needle: str
    font: Path
    inner: str  # a second scale: "pitch" in twelfths, "percent", or degrees from "plumb"


class App(NamedTuple):
    paper: str
    ink: str
    accent: str
    digit: float
    row: int  # where the degrees stand among the three figures


CUBES = (
    Cube(57, 57, 11, "#8f9a86", "#23292a"),
    Cube(60, 60, 13, "#7fb56c", "#1d2a1d"),
    Cube(84, 52, 10, "#1b2220", "#86c9a0"),
    Cube(78, 56, 11, "#202226", "#d9dde0"),
    Cube(52, 52, 9, "#9ba39a", "#2d3236"),
    Cube(92, 48, 10, "#8db2c9", "#1e2a36"),
)
DIALS = (
    Dial(48, "#e6e3d8", "#1b1b1b", "#b81f18", BOLD, "pitch"),
    Dial(50, "#e2c22e", "#1b1b1b", "#171717", SANS, "pitch"),
    Dial(46, "#1f2022", "#e4e2da", "#e8671c", SANS, "plumb"),
    Dial(47, "#dfe2e2", "#20242c", "#c22a1a", NARROW, "plumb"),
    Dial(50, "#dcc044", "#22201c", "#a81c16", NARROW, "percent"),
    Dial(45, "#232a36", "#e8e8e4", "#e9c22a", BOLD, "percent"),
)
APPS = (
    App("#101114", "#e8e8ea", "#4bc46a", 5.0, 1),
    App("#ecebe6", "#222428", "#2f6fd0", 5.5, 0),
    App("#e4e8ea", "#30343a", "#d9601a", 4.6, 2),
    App("#14202e", "#dfe6ee", "#e9c22a", 5.0, 2),
)


def cube(rng: Rng, design: Cube, reading: float, wear: float) -> Gauge:
    wide, tall, depth, scale = design.width - 6, design.height - 6, 0.03, design.digit / 15
    art = Artwork(wide, tall, "#1d1e20", per_mm=14)
    art.text(wide / 2, 5, pick(rng, _BRANDS), 2.6, BRAND, "#d8d8d4", "m")
    art.rectangle((3, 7, wide - 3, 17 + design.digit), design.glass, radius=1.2)
    left, top = wide / 2 - 18 * scale, 14
    # Unlit segments show faintly, the more so on an old display.
    lit, unlit = (np.array(list(bytes.fromhex(code[1:]))) for code in (design.ink, design.glass))
    ghost = tuple(int(part) for part in unlit + (lit - unlit) * 0.17 * wear)
    for x, digit in zip((0, 12, 26.5), f"{reading:04.1f}".replace(".", ""), strict=True):
        for name in _STARTS:
            points = _segment(name) * scale + np.array([left + x * scale, top])
            art.polygon(
                *points.ravel(), fill=design.ink if name in _SEGMENTS[int(digit)] else ghost
            )
    art.circle(left + 23.8 * scale, top + 14 * scale, scale, design.ink)
    art.circle(left + 39 * scale, top + scale, 1.5 * scale, None, design.ink, 0.6 * scale)
    art.polygon(4.6, 18, 7.4, 18, 6, 15, fill=design.ink)
    art.text(5, 11.4, "ABS", 2.2, BOLD, design.ink)
    art.text(wide - 5, 11.6, f"{_percent(reading):.1f}%", 2.8, SANS, design.ink, "r")
    face = at(0, -depth / 2 - 3e-4, design.height / 2000, rx=90)
    shell = worn(plastic(pick(rng, TOOL_COLOURS)), rng, wear, 0.012)
    made = box(design.width / 1000, depth, design.height / 1000, shell, 0.0042).at(z=face.origin[2])
    made += box(wide / 1000, depth + 5e-4, 0.003, STAINLESS).at(z=0.0015)
    for x, name in ((-0.3, "ON/OFF"), (0, "HOLD"), (0.3, "ZERO")):
        art.text(wide * (0.5 + x), tall - 2.5, name, 1.8, BOLD, "#d8d8d4", "m")
        button = box(0.009, 0.005, 0.003, plastic("#a3231d" if x < 0 else "#74777b"), 0.0014)
        made += button.within(face @ at(x * wide / 1000, 0.009 - tall / 2000))
    made += sheet(art.panel(face), _behind_glass(rng, art, wear))
    digits = art.panel(face, (left, top, left + 36 * scale, top + design.digit))
    return Gauge(made, art.panel(face), digits, design.digit / 1000)


def _segment(name: str) -> Array:
    """Of a digit that is 15 high."""
    wide, tall, half = 7.4, 6.6, 0.9
    end = (wide if name in "adg" else tall) - 0.2
    bar = np.array(
        [(0.2, 0), (1.1, -half), (end - half, -half), (end, 0), (end - half, half), (1.1, half)]
    )
    start = np.multiply(_STARTS[name], (wide, tall))
    points: Array = (bar if name in "adg" else bar[:, ::-1]) + start + half
    return points


def dial(rng: Rng, design: Dial, reading: float, wear: float, serial: str = "") -> Gauge:
    """Its weighted needle points straight up, and so `reading` degrees right of the zero."""
    art, radius = _dial_face(rng, design, serial), design.radius / 1000
    face = at(0, -0.008, radius + 0.014, rx=90)
    around = np.linspace(0, -2 * np.pi, 65)
    disc = np.array([0, 1])[:, None, None] * np.column_stack([np.cos(around), np.sin(around)])
    paper = np.dstack([disc * radius, np.zeros((2, 65))])
    made = surface(paper, _behind_glass(rng, art, wear), uv=(disc + 1) / 2)
    shell = worn(plastic(pick(rng, ("#1f1f21", "#d9601a", "#d9a514"))), rng, wear, 0.015)
    rim = np.array([(-40, -16), (6, -16), (6, -16), (6, 2), (5, 4), (2, 4), (0.5, 2), (0, -1)])
    made += lathe(rim / 1000 + [radius, 0], shell, 64)
    tip = radius - 0.0028
    blade = [
        (-0.002, -0.016),
        (0.002, -0.016),
        (0.0011, 0.6 * tip),
        (1.5e-4, tip),
        (-1.5e-4, tip),
        (-0.0011, 0.6 * tip),
    ]
    needle = polygon(
        np.insert(blade, 2, NEEDLE_HEIGHT, axis=1), Material(colour(design.needle), 0.4)
    )
    needle += cylinder(0.006, 0.0024, plastic(design.needle)).at(0, -0.016)
    swung = face @ at(rz=-reading)
    made = (made + cylinder(0.003, 0.0035, STAINLESS)).within(face) + needle.within(swung)
    made += box(2 * radius + 0.012, 0.024, 0.012, shell, 0.002).at(0, -0.001, 0.006)
    made += box(0.011, 0.022, 1.7 * radius, shell, 0.002).at(-radius - 0.006, 0, 0.85 * radius)
    made += box(1.3 * radius, 0.014, 0.5 * radius, shell, 0.002).at(0, 0.001, 0.25 * radius)
    patch = Rect(swung @ at(0, radius - 0.006), 0.016, 0.011)
    # Where a detail of five marks is resolved, single marks can be counted.
    detail = radius * np.radians(5)
    line = Rect(face @ at(0, 0.0195 - radius), 0.032, 0.007)
    point = swung.points([0, tip, NEEDLE_HEIGHT])
    return Gauge(made, art.panel(face), patch, detail, point, line)


def _dial_face(rng: Rng, design: Dial, serial: str) -> Artwork:
    radius, ink = design.radius, design.ink
    art = Artwork(2 * radius, 2 * radius, design.paper, per_mm=14)

    def spot(degrees: float, inset: float) -> tuple[float, float]:
        turn = np.radians(degrees)
        return radius + (radius - inset) * np.sin(turn), radius - (radius - inset) * np.cos(turn)

    def label(degrees: float, inset: float, words: str, height: float) -> None:
        tile = Artwork(12, 12, (0, 0, 0, 0), per_mm=14)
        tile.text(6, 6 + height / 2, words, height, design.font, "#ffffff", "m")
        mask = tile.image.getchannel("A").rotate(-degrees, Image.Resampling.BICUBIC)
        x, y = spot(degrees, inset)
        art.image.paste(ink, (round(14 * (x - 6)), round(14 * (y - 6))), mask)

    for degrees in range(360):
        reach = 3.6 if degrees % 5 else 5.2 if degrees % 10 else 6.6
        thickness = 0.24 if degrees % 5 else 0.36
        art.line(*spot(degrees, 1), *spot(degrees, reach), ink=ink, width=thickness)
        if degrees % 10 == 0:
            label(degrees, 8.8, str(90 - abs(90 - degrees % 180)), 2.7)
    name, marks = {
        "pitch": ("RISE IN 12", {np.degrees(np.arctan(n / 12)): n for n in range(0, 13, 2)}),
        "percent": ("GRADE %", {np.degrees(np.arctan(n / 100)): n for n in range(0, 101, 20)}),
        "plumb": ("FROM PLUMB", {n: 90 - n for n in range(0, 91, 15)}),
    }[design.inner]
    art.circle(radius, radius, radius - 13, None, ink, 0.2)
    for angle, number in marks.items():
        for side in (-1, 1):
            art.line(*spot(side * angle, 13), *spot(side * angle, 15.5), ink=ink, width=0.3)
            label(side * angle, 17.5, str(number), 1.9)
    art.text(radius - 3, 24, name, 1.7, SANS, ink, "m")
    art.text(radius - 6, radius - 3, pick(rng, _BRANDS), 2.4, BRAND, ink, "r")
    # It runs on round the dial as the scale does, and so stands on its head.
    words = f"No. {serial}" * bool(serial)
    widths = np.array([art.text_width(one, SERIAL_HEIGHT, design.font) + 0.15 for one in words])
    for character, along in zip(words, np.cumsum(widths) - widths / 2, strict=True):
        turn = np.degrees((along - widths.sum() / 2) / (radius - 17.5))
        label(180 + turn, 16.4, character, SERIAL_HEIGHT)
    return art


def phone(rng: Rng, design: App, reading: float, wear: float) -> Gauge:
    """On its long edge, in a thick case."""
    art = Artwork(144, 66, design.paper, per_mm=10)
    art.text(7, 5, f"{rng.integers(7, 13)}:{rng.integers(60):02}", 2, BOLD, design.ink)
    art.text(137, 5, f"LTE  {rng.integers(12, 99)}%", 2, SANS, design.ink, "r")
    art.circle(36, 35, 24, None, design.ink, 0.3)
    rise = np.array([np.cos(np.radians(reading)), np.sin(np.radians(reading))])
    art.line(12, 35, 60, 35, ink=design.ink, width=0.25)
    art.line(*((36, 35) - 24 * rise), *((36, 35) + 24 * rise), ink=design.accent, width=0.9)
    rows = [("Grade", f"{_percent(reading):.1f}%"), ("Pitch", f"{0.12 * _percent(reading):.1f}/12")]
    rows.insert(design.row, ("Angle", f"{reading:.1f}°"))
    boxes = []
    for row, (name, figure) in enumerate(rows):
        art.text(72, 18 + 12 * row, name, 2.4, SANS, design.accent)
        boxes.append(art.text(92, 18 + 12 * row, figure, design.digit, SANS, design.ink))
    saved = f"Last saved {reading + rng.choice([-1, 1]) * rng.uniform(2, 9):.1f}°"
    art.text(72, 51, saved, 2.8, SANS, design.ink)
    for x, name in ((72, "Hold"), (94, "Zero"), (116, "Save")):
        art.rectangle((x, 55, x + 19, 62), None, design.accent, 0.3, 3)
        art.text(x + 9.5, 59.6, name, 2.2, SANS, design.accent, "m")
    face = at(0, -0.0064, 0.039, rx=90)
    shell = worn(plastic(pick(rng, ("#1f1f21", "#2a3f5f", "#5a5d52"))), rng, wear, 0.015)
    made = prism(rounded_outline(0.158, 0.078, 0.011), 0.012, shell).at(z=-0.0124)
    made += prism(rounded_outline(0.151, 0.072, 0.008), 2e-4, laminated(RUBBER)).at(z=-4e-4)
    made += sheet(art.panel(Place()), _behind_glass(rng, art, wear).but(glow=0.08))
    patch = art.panel(face, boxes[design.row])
    return Gauge(made.within(face), art.panel(face), patch, design.digit / 1000)


def _percent(degrees: float) -> float:
    return float(100 * np.tan(np.radians(degrees)))


def _behind_glass(rng: Rng, art: Artwork, wear: float) -> Material:
    """Dust, scratches, and a band of glare from the sky."""
    for _ in range(int(14 * wear)):
        x, y = rng.uniform(0, art.width), rng.uniform(0, art.height)
        art.line(x, y, x + rng.normal(0, 6), y + rng.normal(0, 4), ink="#9a9a94", width=0.08)
    y, x = np.mgrid[-1:1:128j, -1:1:128j]
    way = rng.uniform(0, np.pi)
    band = np.exp(-(((x * np.cos(way) + y * np.sin(way) - rng.normal(0, 0.3)) / 0.4) ** 4))
    glare = wear * (rng.uniform(30, 105) * band + 9 * np.clip(1 + mottle(rng, 128, 1.2), 0, 3))
    art.image.paste("#cfd6de", mask=Image.fromarray(glare.astype(np.uint8)).resize(art.image.size))
    return laminated(Material(picture=art.image))
