"""A power line that passes the house."""

import numpy as np

from realitybench.photo.environments.props.finishes import RUBBER, TIMBER
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Array, Rng
from realitybench.photo.rendering.scene.solids import box, cylinder, tube

SPAN = 56.0


def power_line(rng: Rng, count: int, lowest: float) -> tuple[Prop, Array]:
    """Three spans along x, and the paths of its wires. No wire crosses another."""
    heights = lowest + np.cumsum(rng.choice([0.16, 0.17, 0.18, 0.2, 0.4], count))
    x = np.linspace(-1.5, 1.5, 145) * SPAN
    hang = 1 - (2 * ((x / SPAN + 0.5) % 1) - 1) ** 2
    sags = 0.9 + np.cumsum(rng.uniform(-0.04, 0.02, count))
    z = heights[:, None] + sags[:, None] * (1 - hang)
    paths = np.dstack(np.broadcast_arrays(x, 0, z))
    wires = together(tube(path, rng.uniform(0.014, 0.021), RUBBER, 5) for path in paths)
    insulators = box(0.3, 0.4, 0.07, RUBBER).repeated([(0, 0.1, top) for top in z[:, 0]])
    pole = cylinder(0.19, z.max() + 0.4, TIMBER, 8).at(0, 0.3) + insulators
    return wires + pole.repeated([(end, 0, 0) for end in x[::48]]), paths
