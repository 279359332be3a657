"""The wiring under an array, in a slope's coordinates."""

import numpy as np

from realitybench.photo.environments.props.finishes import COPPER, RUBBER, STAINLESS
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Array, Rng, facing
from realitybench.photo.rendering.scene.sampling import chance
from realitybench.photo.rendering.scene.solids import box, lathe, tube

WIRE_RADIUS = 0.0036
CLIP_SPACING = 0.26

_BLACK = Material(colour("#141415"), 0.4, specular=0.15)
_RED = Material(colour("#b3201a"), 0.36)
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


def clipped_run(rng: Rng, left: float, right: float, y: float, z: float, sag: float) -> Array:
    """A wire's path along x, hanging by up to `sag` between clips. The first is at `left`."""
    x = np.arange(left, right, CLIP_SPACING / 13)
    span, within = np.divmod((x - left) / CLIP_SPACING, 1)
    hang = rng.uniform(0.15, 1, int(span[-1]) + 1)[span.astype(int)] * np.sin(np.pi * within) ** 2
    return np.column_stack([x, y - 0.3 * sag * hang, z - sag * hang])


def dropped(path: Array, middle: float, reach: float, floor: float, forward: float) -> Array:
    """The path with its clips off for `reach` either side of `middle`, lying at z = `floor`."""
    fallen = np.clip(1.6 * (1 - np.abs(path[:, 0] - middle) / reach), 0, 1)
    fallen = fallen * fallen * (3 - 2 * fallen)
    bow = np.clip(1 - ((path[:, 0] - middle) / reach) ** 2, 0, 1) ** 2
    z = path[:, 2] + (floor + WIRE_RADIUS - path[:, 2]) * fallen
    return np.column_stack([path[:, 0], path[:, 1] - forward * bow, z])


def wires(rng: Rng, paths: list[Array], near: float) -> Prop:
    """The first is red or black, and has a connector on the way down from x = `near`."""
    colours = [_RED if chance(rng, 0.6) else _BLACK, _BLACK, _RED]
    laid = together(tube(path, WIRE_RADIUS, m, 6) for path, m in zip(paths, colours, strict=False))
    first = paths[0]
    at = int(np.abs(first[:, 0] - near - rng.uniform(-0.3, 0.3)).argmin())
    connector = lathe(np.divide(_CONNECTOR, 1000), RUBBER, 10)
    return laid + connector.within(facing(first[at] + [0, 0, 0.004], first[at + 2] - first[at - 2]))


def clips(left: float, right: float, y: float, z: float) -> Prop:
    """Where `clipped_run` is held, with the bare copper ground wire above."""
    places = [(x, y, z) for x in np.arange(left, right, CLIP_SPACING)]
    ground = tube([(left, y + 0.003, z + 0.02), (right, y + 0.003, z + 0.02)], 0.002, COPPER, 5)
    return box(0.009, 0.013, 0.026, STAINLESS, 0.002).repeated(places) + ground
