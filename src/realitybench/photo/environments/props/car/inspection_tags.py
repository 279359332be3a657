"""A fleet's tag of monthly safety checks, on a bracket beside a licence plate."""

from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props.car.finishes import CLADDING
from realitybench.photo.rendering.scene.artwork import BOLD, NARROW, SANS, Artwork, Box
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Place, Rng
from realitybench.photo.rendering.scene.sampling import characters, pick
from realitybench.photo.rendering.scene.solids import box, sheet
from realitybench.photo.rendering.scene.variety import Variety

WIDTH, HEIGHT = 90, 172
SERIAL_HEIGHT = 0.015
SERIAL_BOX: Box = (65, 8, 83, 164)
MONTHS_BOX: Box = (6, 8, 58, 164)
YEARS = 4  # each is a column of boxes, 13 mm square
# Fonts, with added weight. None has a dotted zero, which passes for an 8 from a distance.
_DESIGNS = ((BOLD, 0.0), (SANS, 0.25), (NARROW, 0.35))
_PAPERS = ("#e6cf5a", "#e8e6de", "#a9cfe6", "#b2d6a0", "#eeb48e")
_INK, _RULING, _PER_MM = "#1c1c20", "#6c6c70", 4


class InspectionTag(NamedTuple):
    serial: str
    checks: int  # how many boxes are punched
    art: Artwork

    def at(self, place: Place) -> Prop:
        # Reduced, since a pixel's few samples would break up finer strokes.
        face = Material(roughness=0.5, specular=0.25, picture=self.art.image.reduce(3))
        bracket = box(WIDTH / 1000 + 0.02, HEIGHT / 1000 + 0.006, 0.06, CLADDING, 0.004)
        return (sheet(self.art.panel(Place()), face) + bracket.at(z=-0.031)).within(place)


def inspection_tag(rng: Rng, variety: Variety) -> InspectionTag:
    serial, checks = _serial(rng), round(rng.uniform(12, 34) * variety.between(0.3, 1))
    (font, weight), paper = variety.pick(rng, _DESIGNS), pick(rng, _PAPERS)
    art = Artwork(WIDTH, HEIGHT, paper, _PER_MM)

    left, top, right, bottom = MONTHS_BOX
    across, down = np.linspace(left, right, YEARS + 1), np.linspace(top, bottom, 13)
    for y in down:
        art.line(left, y, right, y, ink=_RULING, width=1.2)
    for x in across:
        art.line(x, top, x, bottom, ink=_RULING, width=1.2)
    for cell in rng.choice(12 * YEARS, checks, replace=False):
        year, month = divmod(int(cell), 12)
        x, y = rng.uniform(-1.2, 1.2, 2) * variety.mess
        # The black bracket shows through the hole.
        art.circle(across[year] + 6.5 + x, down[month] + 6.5 + y, 3.6, "#0c0c0d")

    left, top, right, bottom = SERIAL_BOX
    height = SERIAL_HEIGHT * 1000
    step = art.text_width("8", height, font) + 2
    line = Artwork(step * len(serial), height + 6, paper, _PER_MM)
    for index, symbol in enumerate(serial):
        line.text((index + 0.5) * step, height + 3, symbol, height, font, _INK, "m", weight)
    line.width = bottom - top  # squeezed to fit when it is stuck on
    art.stick(line, (left + right) / 2, (top + bottom) / 2, pick(rng, (90, -90)))
    art.weather(rng, variety.mess * rng.uniform(0.3, 1))
    return InspectionTag(serial, checks, art)


def _serial(rng: Rng) -> str:
    """A letter and digits, many of which come in runs."""
    digits = characters(rng, "0123456789" + "0368", 14)
    runs = "".join(digit * pick(rng, (1, 2, 3, 4), (5, 3, 2, 1)) for digit in digits)
    return pick(rng, "AEHKNRTX") + runs[: rng.integers(12, 15)]
