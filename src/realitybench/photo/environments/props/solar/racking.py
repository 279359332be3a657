"""Rails and clamps, in a slope's coordinates. A rail runs along x."""

import numpy as np

from realitybench.photo.environments.props.finishes import RUBBER, STAINLESS
from realitybench.photo.environments.props.solar.hardware import hex_bolt
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.solids import box, cylinder, prism

RAIL_WIDTH, RAIL_HEIGHT = 0.038, 0.046

# In millimetres: a channel in the top for clamps, and one in the side for feet.
_PROFILE = np.array(
    [
        *[(-17, -46), (17, -46), (19, -44), (19, -2), (17, 0), (5, 0), (5, -3), (10, -3)],
        *[(10, -12), (-10, -12), (-10, -3), (-5, -3), (-5, 0), (-17, 0), (-19, -2), (-19, -19)],
        *[(-9, -19), (-9, -29), (-19, -29), (-19, -44)],
    ]
)


def rail(length: float, material: Material) -> Prop:
    """From the origin, which is in the middle of its top."""
    body = prism(_PROFILE / 1000, length, material, capped=False).at(rx=90, rz=90)
    ends = [(0, 0, 0), (length, 0, 0)]
    cap = box(0.004, RAIL_WIDTH + 0.001, RAIL_HEIGHT + 0.001, RUBBER).at(z=-RAIL_HEIGHT / 2)
    return body + cap.repeated(ends)


def clamp(height: float, material: Material) -> Prop:
    """On a rail's top, beside a module's frame of this height."""
    cap = box(0.036, 0.04, 0.004, material).at(z=height + 0.002)
    return cap + cylinder(0.004, height, STAINLESS, 8) + hex_bolt(0.011).at(z=height + 0.004)
