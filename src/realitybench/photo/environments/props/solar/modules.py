"""Solar modules. One lies from the origin along +x and +y, with its frame's foot on z = 0."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image

from realitybench.photo.environments.props.finishes import ALUMINIUM, BLACK_ANODISED, RUBBER
from realitybench.photo.rendering.scene.artwork import Artwork
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Rect, Rng, at
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.solids import box, quads, sheet

WIDTH, LENGTH = 1.045, 1.76
LIP = 0.011  # of the frame, over the glass
_ETCHED = 0.28  # solar glass is matt; and Cycles speckles a diffuse surface with a finer gloss
_COLUMNS, _ROWS = 6, 20  # of half-cut cells


@dataclass(frozen=True)
class Module:
    thickness: float
    frame: Material
    backsheet: str
    cell: str
    dust: float

    @classmethod
    def sample(cls, rng: Rng) -> "Module":
        is_black = chance(rng, 0.55)
        return cls(
            pick(rng, (0.03, 0.035, 0.04)),
            BLACK_ANODISED if is_black else ALUMINIUM,
            "#17181b" if is_black and chance(rng, 0.4) else "#d5d7d8",
            pick(rng, ("#101624", "#13203f", "#14171d")),
            rng.uniform(0.05, 0.25),
        )

    @property
    def glass(self) -> float:
        """The height of its surface."""
        return self.thickness - 0.0015

    def build(self) -> Prop:
        t, x, y = self.thickness, WIDTH / 2, LENGTH / 2
        long_sides = box(LIP, LENGTH - 2 * LIP, t, self.frame, 0.0008)
        short_sides = box(WIDTH, LIP, t, self.frame, 0.0008)
        frame = long_sides.repeated([(s * (x - LIP / 2), 0, t / 2) for s in (-1, 1)])
        frame += short_sides.repeated([(0, s * (y - LIP / 2), t / 2) for s in (-1, 1)])
        frame += box(0.03, LENGTH - 0.004, 0.002, self.frame).repeated(
            [(s * (x - 0.017), 0, 0.0012) for s in (-1, 1)]
        )
        # Extruded grooves, too fine for the light to show.
        groove = Material(specular=0).but(colour=tuple(0.3 * part for part in self.frame.colour))
        frame += box(WIDTH - 0.004, 0.0004, 0.0007, groove).repeated(
            [(0, s * y, z) for s in (-1, 1) for z in (t - 0.006, t - 0.009)]
        )
        dusty = {"dirt": self.dust, "dirt_size": 0.2, "dirt_colour": colour("#77705f")}
        margin = Material(colour(self.backsheet), _ETCHED).but(**dusty)
        cells = Material(roughness=_ETCHED, picture=_cell(self.cell, self.backsheet), tiled=True)
        corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
        uv = (corners[:, :2] + 1) / 2 * [_COLUMNS, _ROWS]
        face = quads(corners * [x - 0.02, y - 0.024, 0], cells.but(**dusty), uv).at(z=self.glass)
        face += sheet(Rect(at(z=self.glass - 2e-4), WIDTH - 0.01, LENGTH - 0.01), margin)
        back = Rect(at(z=t - 0.007, rx=180), WIDTH - 0.01, LENGTH - 0.01)
        underside = sheet(back, Material(colour("#d9dad6"), 0.45))
        junction = box(0.11, 0.09, 0.018, RUBBER, 0.004).at(0, y - 0.16, t - 0.016)
        return (frame + face + underside + junction).at(x, y)


@lru_cache(maxsize=8)
def _cell(shade: str, backsheet: str) -> Image.Image:
    art = Artwork(168, 86, backsheet, per_mm=3)
    art.polygon(1, 1, 167, 1, 167, 78, 160, 85, 8, 85, 1, 78, fill=shade)
    for x in np.linspace(0, 168, 19)[1::2]:  # the busbars
        art.line(x, 0, x, 86, ink="#7b828c", width=0.6)
    return art.image
