"""What collects on shingles: pine needles, twigs and grit."""

import numpy as np

from realitybench.photo.environments.props.residential.roofing import heights
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Array, Rng
from realitybench.photo.rendering.scene.solids import ball, tube

_NEEDLE = Material(colour("#7d5a36"), 0.8)
_GRIT = Material(colour("#9a9484"), 0.9)


def litter(rng: Rng, covering: Prop, around: Array, mess: float) -> Prop:
    """About a spot of a slope, in its coordinates."""
    needles = int(70 * mess * rng.random() ** 2)
    spots = around + rng.uniform(-0.5, 0.5, (needles + 1 + int(90 * mess), 2))
    points = np.column_stack([spots, np.maximum(heights(covering, spots), 0) + 0.001])
    along = np.linspace(-1, 1, 4)[:, None]
    fallen = (
        tube(
            rng.uniform(0.015, 0.04) * (along * [1, 0, 0] + along**2 * [0, 0.12, 0]),
            6e-4,
            _NEEDLE,
            3,
        ).at(*point, rz=rng.uniform(0, 360))
        for point in points[:needles]
    )
    return together(fallen) + ball(0.0013, _GRIT, 4).repeated(points[needles:])
