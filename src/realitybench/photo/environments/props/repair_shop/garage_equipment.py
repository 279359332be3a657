"""What stands about in a repair shop. Each is on z = 0, and faces -y."""

from functools import lru_cache

import numpy as np

from realitybench.photo.environments.props.car.finishes import CHROME, TYRE
from realitybench.photo.environments.props.finishes import RUBBER, TIMBER
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Rect, Rng, at
from realitybench.photo.rendering.scene.sampling import pick
from realitybench.photo.rendering.scene.solids import box, cylinder, lathe, surface

RED, BLUE, GREY, YELLOW, ORANGE, WHITE = (
    Material(colour(code), 0.42, dirt=0.3, dirt_size=0.15)
    for code in ("#a81c18", "#1f4a96", "#55595e", "#d9ac1c", "#e2561a", "#dcdcd6")
)
_CARTON = Material(colour("#a98758"), 0.85)


def block(x: float, y: float, z: float, material: Material) -> Prop:
    """A box without the bevels, which are lost on what stands across the room."""
    return _cube(material).scaled(x, y, z)


@lru_cache
def _cube(material: Material) -> Prop:
    face = Rect(at(z=0.5), 1, 1).grid()[::-1]
    sides = [np.roll(side, axis, 2) for side in (face, face * [-1, 1, -1]) for axis in range(3)]
    return surface(sides, material)


def obstacle(rng: Rng) -> Prop:
    """At least 0.65 m high, and within 0.5 m of the origin."""
    return pick(rng, (tool_chest, drum, tyre_stack))(rng)


def tool_chest(rng: Rng) -> Prop:
    steel = pick(rng, (RED, RED, BLUE))
    levels = (0.25, 0.44, 0.6, 0.73, 0.84, 0.93)
    drawers = together(
        block(0.72, 0.02, height, steel).at(0, -0.235, z)
        for z, height in zip(levels, (0.19, 0.15, 0.13, 0.1, 0.08, 0.07), strict=True)
    )
    pulls = block(0.66, 0.025, 0.016, CHROME).repeated([(0, -0.255, z + 0.02) for z in levels])
    castor = cylinder(0.06, 0.04, RUBBER, 10).at(y=0.02, z=0.06, rx=90)
    return (
        box(0.8, 0.46, 0.88, steel, 0.012).at(z=0.56)
        + block(0.78, 0.44, 0.012, RUBBER).at(z=1.005)
        + drawers
        + pulls
        + castor.repeated([(x, y, 0) for x in (-0.33, 0.33) for y in (-0.17, 0.17)])
        + cylinder(0.033, 0.2, YELLOW, 10).at(rng.uniform(-0.3, 0.3), 0.1, 1.01)
    )


def drum(rng: Rng) -> Prop:
    hoops = [
        (0.285 + out, z + up)
        for z in (0.02, 0.3, 0.58, 0.86)
        for out, up in ((0, -0.02), (0.012, 0), (0, 0.02))
    ]
    return lathe([*hoops, (0.275, 0.86), (0.275, 0.86), (0, 0.86)], pick(rng, (BLUE, RED, GREY)))


def tyre_stack(rng: Rng) -> Prop:
    section = [
        (0.21, 0.02),
        (0.3, 0),
        (0.33, 0.04),
        (0.33, 0.18),
        (0.3, 0.22),
        (0.21, 0.2),
        (0.21, 0.02),
    ]
    count = int(rng.integers(4, 6))
    places = np.column_stack([rng.normal(0, 0.015, (count, 2)), 0.22 * np.arange(count)])
    return lathe(section, TYRE, 22).repeated(places)


def cone() -> Prop:
    body = lathe([(0.14, 0.03), (0.028, 0.71), (0, 0.71)], ORANGE)
    collar = lathe([(0.081, 0.4), (0.056, 0.55)], WHITE)
    return box(0.36, 0.36, 0.035, RUBBER, 0.01).at(z=0.018) + body + collar


def lift(steel: Material, height: float) -> Prop:
    """Two posts, for a car along x whose sills are at `height`."""
    post = box(0.3, 0.24, 3.7, steel, 0.003).at(z=1.85) + block(0.5, 0.45, 0.02, steel).at(z=0.01)
    arms = together(
        block(1.3, 0.11, 0.08, YELLOW).at(0.65).at(z=height - 0.05, rz=-90 + turn)
        for turn in (-42, 42)
    )
    side = (post + arms + block(0.16, 0.01, 0.24, WHITE).at(0, 0.125, 1.5)).at(y=1.5)
    pump = cylinder(0.09, 0.5, RUBBER, 10).at(0.25, -1.5, 1.1)
    return side + side.at(rz=180) + pump + block(0.2, 3.2, 0.14, steel).at(z=3.7)


def bench(rng: Rng) -> Prop:
    legs = block(0.05, 0.05, 0.88, GREY).repeated(
        [(x, y, 0.44) for x in (-0.95, 0.95) for y in (-0.28, 0.28)]
    )
    lengths = rng.uniform(0.12, 0.4, 12)
    tools = together(
        block(0.03, 0.02, long, RED if n % 3 else GREY).at(0.15 * n - 0.82, 0.29, 1.85 - long / 2)
        for n, long in enumerate(lengths)
    )
    tins = cylinder(0.07, 0.18, WHITE, 10).repeated(
        [(x, 0.1, 0.93) for x in rng.uniform(-0.9, 0.9, 3)]
    )
    return (
        legs
        + block(2, 0.66, 0.05, TIMBER).at(z=0.9)
        + block(2, 0.02, 0.9, _CARTON).at(0, 0.32, 1.55)
        + tools
        + tins
    )


def shelving(rng: Rng) -> Prop:
    levels = (0.15, 0.75, 1.35, 1.95)
    posts = block(0.05, 0.05, 2.3, BLUE).repeated(
        [(x, y, 1.15) for x in (-0.9, 0.9) for y in (-0.25, 0.25)]
    )
    stock = together(
        block(rng.uniform(0.25, 0.5), 0.4, tall, pick(rng, (_CARTON, _CARTON, WHITE, GREY))).at(
            x, 0, z + tall / 2
        )
        for z in levels
        for x, tall in zip((-0.58, 0, 0.58), rng.uniform(0.15, 0.45, 3), strict=True)
    )
    return posts + block(1.8, 0.52, 0.05, ORANGE).repeated([(0, 0, z) for z in levels]) + stock
