"""What a surface looks like. One kind of material serves all."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from realitybench.photo.rendering.scene.place import Array

Colour = tuple[float, float, float]  # linear light


def to_linear(levels: ArrayLike) -> Array:
    shown = np.asarray(levels)
    return np.asarray(np.where(shown < 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4))


def colour(code: str) -> Colour:
    """From a code such as "#a03020"."""
    red, green, blue = to_linear(np.array(list(bytes.fromhex(code.lstrip("#")))) / 255).tolist()
    return red, green, blue


@dataclass(frozen=True, eq=False)
class Material:
    colour: Colour = (1.0, 1.0, 1.0)  # multiplies the picture and each vertex's tint
    roughness: float = 0.6
    metallic: float = 0.0
    specular: float = 0.5
    coat: float = 0.0  # a clear gloss on top, as on a car or under glass
    glow: float = 0.0  # seen, but too noisy to light a scene: that takes a Lamp
    picture: Image.Image | None = field(default=None, repr=False)  # alpha lets light through
    tiled: bool = False
    grain: float = 0.0  # how strongly a fine speckle varies the colour, up to 1
    grain_size: float = 0.002
    bump: float = 0.0  # the grain's relief, up to 1; it is slow to render
    dirt: float = 0.0  # how strongly stains cover the colour and dull the gloss, up to 1
    dirt_size: float = 0.3
    dirt_colour: Colour = (0.09, 0.075, 0.055)
    stretch: tuple[float, float, float] = (1.0, 1.0, 1.0)  # of the stains, along the world's axes

    def but(self, **changes: Any) -> "Material":
        return replace(self, **changes)
