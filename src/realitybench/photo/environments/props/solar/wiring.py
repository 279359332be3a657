"""The wiring under an array, in a slope's coordinates."""

from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from realitybench.photo.environments.props.finishes import COPPER, RUBBER, STAINLESS, plastic
from realitybench.photo.environments.props.residential.roofing import heights
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Rng, facing
from realitybench.photo.rendering.scene.solids import box, curve, lathe, surface, tube

WIRE_RADIUS = 0.0032
CLIP_SPACING = 0.26

_BLACK = Material(colour("#141415"), 0.55, specular=0.2, dirt=0.15, dirt_size=0.03)
_RED = Material(colour("#8f1d18"), 0.36)
# A mated pair of connectors, as (radius, length) in millimetres.
_CONNECTOR = [
    (4, -52),
    (8, -50),
    (8, -32),
    (6, -31),
    (9, -26),
    (9.5, -2),
    (7, 0),
    (9.5, 2),
    (9, 26),
    (6, 31),
    (8, 32),
    (8, 50),
    (4, 52),
]


class Inverter(NamedTuple):
    width: float
    depth: float
    height: float
    colour: str
    fins: int


INVERTERS = (
    Inverter(0.21, 0.11, 0.03, "#1d1d1f", 0),
    Inverter(0.18, 0.1, 0.032, "#26272a", 0),
    Inverter(0.25, 0.1, 0.028, "#8f9296", 16),
    Inverter(0.23, 0.11, 0.034, "#a4a6a8", 11),
    Inverter(0.14, 0.09, 0.028, "#3a3c40", 8),
    Inverter(0.26, 0.09, 0.03, "#1d1d1f", 20),
)


def clipped_run(rng: Rng, left: float, right: float, y: float, z: float, sag: float) -> Array:
    """A wire's path along x, hanging by up to `sag` between clips. The first is at `left`."""
    x = np.arange(left, right, CLIP_SPACING / 13)
    span, within = np.divmod((x - left) / CLIP_SPACING, 1)
    hang = rng.uniform(0.15, 1, int(span[-1]) + 1)[span.astype(int)] * np.sin(np.pi * within) ** 2
    return np.column_stack([x, y - 0.3 * sag * hang, z - sag * hang])


class Loop(NamedTuple):
    path: Array
    floor: Array  # the roof's height under each of its points

    @property
    def clearances(self) -> Array:
        below: Array = self.path[:, 2] - WIRE_RADIUS - self.floor
        return below

    @property
    def lowest(self) -> Array:
        """The middle of where it comes nearest to the roof."""
        near = np.flatnonzero(self.clearances < self.clearances.min() + 0.001)
        point: Array = self.path[near[len(near) // 2]]
        return point


def slack_loop(rng: Rng, covering: Prop, middle: Array, clearance: float) -> Loop:
    """It hangs from the height of the point `middle`, until it is `clearance` above the roof."""
    t = np.linspace(-1, 1, 81)
    hang = np.cos(np.pi / 2 * t**2) ** 2 * (1 - 0.55 * t**2)
    reach, skew = rng.uniform(0.07, 0.13), rng.uniform(-0.3, 0.3)
    x = middle[0] + reach * (t + skew * t**2)
    y = middle[1] + rng.uniform(0.02, 0.1) * t**2 + rng.uniform(-0.015, 0.015) * t
    floor = heights(covering, np.column_stack([x, y]))
    # A wire bridges the steps between shingles, and does not sink into them.
    rest = np.maximum(floor, ndimage.uniform_filter1d(floor, 7)) + WIRE_RADIUS
    depth = ((middle[2] - rest - clearance) / np.maximum(hang, 1e-6)).min()
    depth += 0 if clearance else rng.uniform(0.001, 0.003)  # so that it lies along the roof
    return Loop(np.column_stack([x, y, np.maximum(middle[2] - depth * hang, rest)]), floor)


def lead(path: Array, is_red: bool, joint: int | None = None) -> Prop:
    """With a mated pair of connectors at the point of its path numbered `joint`."""
    wire = tube(path, WIRE_RADIUS, _RED if is_red else _BLACK)
    if joint is None:
        return wire
    connector = lathe(np.divide(_CONNECTOR, 1000) * 0.9, RUBBER, 10)
    return wire + connector.within(facing(path[joint], path[joint + 2] - path[joint - 2]))


def shade_under(loop: Loop) -> Prop:
    """The skylight that a wire keeps from the roof, which is too fine a shadow to be traced.

    It is narrow and dark where the wire touches, and widens and fades as the wire rises.
    """
    above = loop.clearances
    spread = (3.2 * WIRE_RADIUS + 0.2 * above)[None, :, None] * np.array([-1, 1])[:, None, None]
    ground = np.column_stack([loop.path[:, :2], ndimage.maximum_filter1d(loop.floor, 3) + 0.0007])
    strength = np.clip(np.exp(-above / 0.055) * 1.25 - 0.25, 0.02, 0.98)
    uv = np.dstack(np.broadcast_arrays(strength, np.array([[0.02], [0.98]])))
    return surface(ground + spread * [0, 1, 0], _shade(), uv=uv)


@cache
def _shade() -> Material:
    """Darker to the right, and fading towards the top and the bottom."""
    alpha = np.outer(np.sin(np.linspace(0, np.pi, 32)), np.linspace(0, 235, 32))
    pixels = np.dstack([np.zeros((32, 32, 3)), alpha]).astype(np.uint8)
    return Material(roughness=1, specular=0, picture=Image.fromarray(pixels))


def trunk_cable(path: Array, ties: Array) -> Prop:
    tie = box(0.005, 0.02, 0.024, RUBBER, 0.002) + box(0.004, 0.001, 0.03, RUBBER).at(
        0, -0.01, -0.02, ry=25
    )
    return tube(path, 0.0055, _BLACK) + tie.repeated(ties)


def microinverter(rng: Rng, design: Inverter) -> Prop:
    """It hangs from a rail's top at the origin, on the side that faces down the slope."""
    width, tall, y = design.width, design.height, -0.03 - design.depth / 2
    case = plastic(design.colour)
    made = box(width, design.depth, tall, case, 0.006).at(0, y, -0.004 - tall / 2)
    made += box(0.07, 0.06, 0.003, STAINLESS).at(0, -0.015, 0.001)
    front = y - design.depth / 2
    fins = [(x, y, -tall - 0.006) for x in np.linspace(-0.4, 0.4, design.fins) * width]
    made += box(0.002, 0.8 * design.depth, 0.008, case).repeated(fins)
    made += box(0.04, 0.001, 0.013, plastic("#cfcfc8")).at(-0.2 * width, front, -0.004 - tall / 2)
    for side in (-1, 1):
        start = np.array([side * width / 2, y, -0.004 - tall / 2])
        ahead = [
            (0, 0, 0),
            (0.05, 0, -0.002),
            (0.11, 0.02, -rng.uniform(0.005, 0.025)),
            (0.2, -y, -0.015),
        ]
        made += lead(curve(start + np.multiply(ahead, [side, 1, 1])), False, 3)
    return made


def clips(left: float, right: float, y: float, z: float) -> Prop:
    """Where `clipped_run` is held, with the bare copper ground wire above."""
    places = [(x, y, z) for x in np.arange(left, right, CLIP_SPACING)]
    ground = tube([(left, y + 0.003, z + 0.02), (right, y + 0.003, z + 0.02)], 0.002, COPPER, 5)
    return box(0.009, 0.013, 0.026, STAINLESS, 0.002).repeated(places) + ground
