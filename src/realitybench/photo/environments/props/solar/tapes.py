"""Tape measures: several makes of blade, as new or well used."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from realitybench.photo.environments.props.clutter import TOOL_COLOURS, gloved_hand
from realitybench.photo.environments.props.finishes import RUBBER, STAINLESS, plastic, worn
from realitybench.photo.rendering.scene.artwork import BOLD, NARROW, SANS, Artwork
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Rng
from realitybench.photo.rendering.scene.sampling import mottle, pick
from realitybench.photo.rendering.scene.solids import box, cylinder, surface

INCH = 0.0254
_INK, _RED = "#1b1a18", "#b3221b"


class Blade(NamedTuple):
    """Its left edge is always in sixteenths of an inch. Lengths are in millimetres."""

    width: float
    colour: str
    right_edge: str  # "sixteenths", "thirty-seconds", "eighths" (with fractions) or "metric"
    numeral: float  # the height of the inch numbers
    is_bold: bool = True

    @property
    def cup(self) -> float:
        """How far its middle lies behind its edges, in metres."""
        return 0.00015 * self.width


BLADES = (
    Blade(25, "#e3b81e", "metric", 6.0),
    Blade(25, "#e6e3d6", "metric", 6.2),
    Blade(25, "#dfb526", "thirty-seconds", 7.0, False),
    Blade(27, "#e8c02a", "sixteenths", 7.5),
    Blade(19, "#e4e0d0", "metric", 5.4, False),
    Blade(19, "#dcb21c", "thirty-seconds", 5.8),
    Blade(28, "#c3d23c", "eighths", 6.5),
    Blade(30, "#e3b81e", "eighths", 7.0, False),
    Blade(22, "#d9a91f", "metric", 5.6),
    Blade(22, "#c9d545", "metric", 5.6, False),
)


def tape_measure(rng: Rng, blade: Blade, length: float, wear: float) -> Prop:
    """Its hook is on the origin, its blade runs up z with its edges at y = 0, and it faces -y."""
    across, half = np.linspace(-1, 1, 11), blade.width / 2000
    points = [[(u * half, blade.cup * (1 - u * u), z) for u in across] for z in (0, length)]
    uv = np.array([[(along, (1 - u) / 2) for u in across] for along in (0, 1)])
    art = _scale(blade, 1000 * length)
    _wear(rng, art, blade, wear)
    hollow = (0.86 + 0.14 * across**2)[None, :, None]  # the cup shades its own middle
    painted = Material(roughness=0.3 + 0.15 * wear, picture=art.image)
    steel = worn(STAINLESS.but(metallic=0.6, colour=(0.35, 0.34, 0.32)), rng, wear, 0.005)
    hook = box(1.7 * half, 0.011, 0.001, steel).at(0, blade.cup + 0.004, 0.0005)
    hook += box(0.008, 0.001, 0.019, steel).at(0, blade.cup - 0.001, 0.0095)
    rivet = cylinder(0.0017, 0.0008, STAINLESS, 8).at(rx=90)
    hook += rivet.repeated([(0, blade.cup - 0.0014, z) for z in (0.008, 0.015)])
    shell = worn(plastic(pick(rng, TOOL_COLOURS)), rng, wear, 0.015)
    case = box(0.04, 0.072, 0.076, shell, 0.016) + box(0.03, 0.076, 0.08, RUBBER, 0.012)
    held = case + gloved_hand(rng).at(rz=70).scaled(pick(rng, (-1, 1)), -1, 1)
    return surface(points, painted, uv=uv, tint=hollow) + hook + held.at(0, -0.026, length + 0.036)


def _scale(blade: Blade, length: float) -> Artwork:
    inch, width = INCH * 1000, blade.width
    art, font = Artwork(length, width, blade.colour, per_mm=12), BOLD if blade.is_bold else SANS
    is_metric = blade.right_edge == "metric"

    def mark(x: float, reach: float, is_left: bool, thickness: float = 0.3) -> None:
        top = 0 if is_left else width * (1 - reach)
        art.rectangle((x - thickness / 2, top, x + thickness / 2, top + width * reach), _INK)

    for tick in range(1, int(32 * length / inch)):
        x, fineness = tick * inch / 32, min(tick & -tick, 32)
        reach = {1: 0.06, 2: 0.1, 4: 0.15, 8: 0.2, 16: 0.26, 32: 0.5}[fineness]
        if fineness > 1:
            mark(x, reach, True, 0.42 if fineness == 32 else 0.3)
        if not is_metric and (fineness > 1 or blade.right_edge == "thirty-seconds"):
            mark(x, reach, False, 0.42 if fineness == 32 else 0.24)
        if fineness == 32:
            foot = 0.14 * width + blade.numeral if is_metric else (width + blade.numeral) / 2
            ink = _RED if tick == 32 * 12 else _INK
            art.text(x - 0.9, foot, str(tick // 32), blade.numeral, font, ink, "r")
        elif blade.right_edge == "eighths" and fineness >= 4 and 3 < tick % 32 < 24:
            words = f"{tick % 32 // fineness}/{32 // fineness}"
            art.text(x, width * (0.98 - reach), words, 1.5, NARROW, _INK, "m")
    for tick in range(1, int(length) * is_metric):
        mark(tick, 0.1 if tick % 5 else 0.16 if tick % 10 else 0.2, False, 0.22)
        if tick % 10 == 0:
            ink = _INK if tick % 100 else _RED
            art.text(tick, 0.77 * width, str(tick // 10), 0.17 * width, font, ink, "m")
    return art


def _wear(rng: Rng, art: Artwork, blade: Blade, amount: float) -> None:
    """Print rubs off, grit scratches along the blade, and tar sticks. The hook's end has most."""
    along, across = art.image.size
    for ink, strength, smoothness in ((blade.colour, 120, 0.9), ("#4a4030", 105, 1.2)):
        noise = np.hstack([mottle(rng, 96, smoothness) for _ in range(4)])
        noise += np.linspace(0.5, -0.5, noise.shape[1])
        mask = np.clip(0.1 + 0.4 * noise, 0, 1) * strength * amount
        art.image.paste(ink, mask=Image.fromarray(mask.astype(np.uint8)).resize((along, across)))
    for _ in range(int(45 * amount)):
        x, y = rng.uniform(0, art.width), rng.uniform(0, art.height)
        ink = pick(rng, ("#d8d2bc", "#7d7050", blade.colour))
        art.line(x, y, x + rng.uniform(2, 22), y + rng.normal(0, 0.5), ink=ink, width=0.13)
    for _ in range(int(16 * amount)):
        x, y = rng.uniform(0, art.width), rng.uniform(0, art.height)
        art.circle(x, y, rng.uniform(0.15, 0.55), "#3a3226")
