"""Materials that many props share."""

from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.place import Rng

ALUMINIUM = Material(colour("#bfc1c4"), 0.42, metallic=0.85, dirt=0.22, dirt_size=0.07)
BLACK_ANODISED = Material(colour("#232326"), 0.38, metallic=0.35, dirt=0.3, dirt_size=0.08)
STAINLESS = Material(colour("#c4c2bc"), 0.3, metallic=0.9, dirt=0.3, dirt_size=0.008)
GALVANISED = Material(
    colour("#aeb2b4"), 0.48, metallic=0.7, grain=0.12, grain_size=0.012, dirt=0.3, dirt_size=0.12
)
COPPER = Material(colour("#d08552"), 0.38, metallic=0.9, dirt=0.4, dirt_size=0.03)
RUBBER = Material(colour("#1c1c1d"), 0.48)
VOID = Material((0.004, 0.004, 0.004), 1.0, specular=0)  # the inside of a hole
CONCRETE = Material(colour("#aaa69c"), 0.9, grain=0.14, grain_size=0.008, dirt=0.45, dirt_size=1.1)
ASPHALT = Material(colour("#58585a"), 0.9, grain=0.35, grain_size=0.008, dirt=0.55, dirt_size=2)
TIMBER = Material(colour("#8f7a60"), 0.85, dirt=0.6, dirt_size=0.08, stretch=(1, 1, 12))
WINDOW = Material(colour("#1a232b"), 0.05, specular=1)


def paint(code: str, dirt: float = 0.2) -> Material:
    """Outdoor paint, streaked by rain."""
    return Material(colour(code), 0.5, dirt=dirt, dirt_size=0.25, stretch=(1, 1, 4))


def plastic(code: str, roughness: float = 0.42) -> Material:
    """Handled, and a little grubby."""
    return Material(colour(code), roughness, dirt=0.25, dirt_size=0.025)


def worn(material: Material, rng: Rng, amount: float, size: float = 0.08) -> Material:
    """Stained and dulled, from as new at 0 to years outdoors at 1. `size` is that of a stain."""
    grime = colour(("#554838", "#6f675a", "#8c8370")[rng.integers(3)])
    return material.but(
        roughness=min(1.0, material.roughness + 0.15 * amount),
        dirt=min(0.9, material.dirt + amount * rng.uniform(0.2, 0.5)),
        dirt_size=size * rng.uniform(0.7, 1.4),
        dirt_colour=grime,
    )


def laminated(material: Material) -> Material:
    """Under clear film or glass, in which the sky, the sun and a flash glare."""
    return material.but(coat=1.0, roughness=min(material.roughness, 0.3))
