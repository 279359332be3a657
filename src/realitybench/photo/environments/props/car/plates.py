"""Licence plates. The numbers follow each state's format, and the designs are our own."""

from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props.car.assembly import Car
from realitybench.photo.environments.props.finishes import STAINLESS
from realitybench.photo.rendering.scene.artwork import BOLD, BRAND, NARROW, SANS, Artwork, Box
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Place, Rng
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.solids import ball, sheet

NAME_HEIGHT = 0.018  # of the state's name, the smallest print that has to be read
STICKER = (269, 11, 295, 33)

# No I, O or Q, which could be taken for digits.
_SYMBOLS = {"A": "ABCDEFGHJKLMNPRSTUVWXYZ", "0": "0123456789", "9": "6789"}


class State(NamedTuple):
    code: str
    name: str
    pattern: str  # in the terms of _SYMBOLS
    ground: str
    ink: str
    accent: str


STATES = (
    State("CA", "CALIFORNIA", "9AAA000", "#f1f0ea", "#16265c", "#f0cf9a"),
    State("TX", "TEXAS", "AAA-0000", "#eeeeea", "#151515", "#c5d3e4"),
    State("NY", "NEW YORK", "AAA-0000", "#f0c04a", "#14204a", "#e59f2e"),
    State("FL", "FLORIDA", "AAA A00", "#f2f1e8", "#14573a", "#f4c48c"),
    State("PA", "PENNSYLVANIA", "AAA-0000", "#f0f0ec", "#182a66", "#ecd777"),
    State("IL", "ILLINOIS", "AA 00000", "#edf0f2", "#861820", "#b4d0e8"),
    State("OH", "OHIO", "AAA 0000", "#f2efe6", "#1a2a58", "#e6b9b0"),
    State("GA", "GEORGIA", "AAA0000", "#f3f0e6", "#161616", "#c3dcae"),
    State("MI", "MICHIGAN", "AAA 0000", "#1c3c80", "#f2f2ee", "#2c58a4"),
    State("WA", "WASHINGTON", "AAA0000", "#e9eff3", "#172858", "#b0cde2"),
    State("CO", "COLORADO", "AAA-A00", "#1b4d34", "#f2f2ee", "#2f6b4b"),
    State("NJ", "NEW JERSEY", "A00-AAA", "#f1e7b8", "#141414", "#e8d27c"),
    State("VA", "VIRGINIA", "AAA-0000", "#f1f1ee", "#172a62", "#d5dae6"),
    State("OR", "OREGON", "000 AAA", "#e3ecef", "#1a2450", "#b2d2b4"),
    State("NV", "NEVADA", "000-A00", "#c6def0", "#141414", "#e2c9a0"),
)


class Plate(NamedTuple):
    state: State
    number: str
    art: Artwork
    name_box: Box

    def on(self, car: Car) -> Prop:
        """At both ends."""
        face = Material(roughness=0.45, specular=0.3, picture=self.art.image)
        screws = ball(0.006, STAINLESS, 8).repeated([(x, -0.062, 0) for x in (-0.089, 0.089)])
        plate = sheet(self.art.panel(Place()), face) + screws
        return plate.within(car.plate_mount(True)) + plate.within(car.plate_mount(False))


def plate(rng: Rng, per_mm: float = 1.5) -> Plate:
    state = pick(rng, STATES)
    number = "".join(pick(rng, _SYMBOLS.get(symbol, symbol)) for symbol in state.pattern)
    art = Artwork(305, 152, "#19191a", per_mm)
    art.rectangle((0, 0, 305, 152), state.ground, radius=12)
    # Each state has a skyline of its own.
    hills = np.random.default_rng(STATES.index(state)).uniform(92, 128, 9)
    skyline = np.column_stack([np.linspace(5, 300, 9), hills]).ravel()
    art.polygon(*skyline, 300, 147, 5, 147, fill=state.accent)
    art.rectangle((3, 3, 302, 149), None, state.ink, 1.6, 10)
    font = BRAND if STATES.index(state) % 2 else BOLD
    name_box = art.text(152.5, 32, state.name, NAME_HEIGHT * 1000, font, state.ink, "m")
    _emboss(art, number, state.ink)
    art.text(152.5, 141, "PASSENGER", 7, SANS, state.ink, "m")
    art.rectangle(STICKER, pick(rng, ("#d8b21c", "#c8452e", "#4d9ac8", "#62a855")), radius=2)
    art.text(282, 27, str(rng.integers(24, 29)), 10, BOLD, align="m")
    art.weather(rng, rng.uniform(0.3, 0.8) if chance(rng, 0.3) else rng.uniform(0, 0.25))
    return Plate(state, number, art, name_box)


def _emboss(art: Artwork, number: str, ink: str) -> None:
    """The dies are narrower than any of our fonts, so the line is drawn wide and squeezed."""
    per_mm = art.image.width / art.width
    pitches = np.array([24 if symbol in " -" else 52 for symbol in number])
    line = Artwork(float(pitches.sum()), 80, (0, 0, 0, 0), per_mm)
    for symbol, x in zip(number, np.cumsum(pitches) - pitches / 2, strict=True):
        if symbol == "-":
            line.rectangle((x - 7, 36, x + 7, 44), ink)
        else:
            line.text(x + 1.2, 73.4, symbol, 64, NARROW, (0, 0, 0, 90), "m", 0.9)
            line.text(x, 72, symbol, 64, NARROW, ink, "m", 0.6)
        if symbol == "1":  # the font's is a bare stroke, like an I
            line.line(x - 15, 23, x, 10, ink=ink, width=7.5)
            line.rectangle((x - 15, 65, x + 15, 72.6), ink)
    squeezed = line.image.resize((round(0.71 * line.image.width), line.image.height))
    art.image.alpha_composite(
        squeezed, ((art.image.width - squeezed.width) // 2, round(43 * per_mm))
    )
