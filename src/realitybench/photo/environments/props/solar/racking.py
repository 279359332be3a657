"""Rails, feet and clamps, in a slope's coordinates. A rail runs along x."""

import numpy as np

from realitybench.photo.environments.props.finishes import RUBBER, STAINLESS, VOID
from realitybench.photo.environments.props.solar.hardware import hex_bolt
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.solids import box, cylinder, lathe, prism, quads

RAIL_WIDTH, RAIL_HEIGHT = 0.038, 0.046
FOOT_BASE = 0.058  # how far a foot's base reaches down the slope from its rail
FLASHING_WIDTH = 0.21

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


def l_foot(rail_top: float, material: Material, lag_bolt: bool = True, turn: float = 0) -> Prop:
    """It stands on z = 0 and holds a rail at y = 0, from the side that faces down the slope."""
    y, upright = -RAIL_WIDTH / 2, rail_top - 0.006
    foot = box(0.05, 0.006, upright, material, 0.0015).at(0, y - 0.003, upright / 2)
    foot += box(0.05, FOOT_BASE, 0.007, material, 0.0015).at(0, y - FOOT_BASE / 2, 0.0035)
    slot = box(0.0105, 0.001, 0.04, VOID, 4e-4).at(0, y - 0.0058, max(rail_top - 0.038, 0.036))
    clamp = hex_bolt(0.013).at(0, y - 0.006, rail_top - 0.024, rx=90)
    if lag_bolt:
        fixing = cylinder(0.0125, 0.0015, RUBBER) + hex_bolt(0.0135).at(z=0.0015, rz=turn)
    else:  # the hole's chamfer catches the light
        fixing = cylinder(0.0058, 3e-4, VOID) + lathe([(0.0068, 5e-4), (0.0056, 1e-4)], STAINLESS)
    return foot + slot + clamp + fixing.at(0, y - 0.034, 0.007)


def flashing(low: float, high: float, lift: float, material: Material) -> Prop:
    """A plate from y = `low`, where it is `lift` high, to `high`, where it goes under a course."""
    x = FLASHING_WIDTH / 2
    top = np.array([(-x, low, lift), (x, low, lift), (x, high, 0.0032), (-x, high, 0.0032)])
    foot = top * [1, 1, 0]
    edges = [[foot[i], foot[(i + 1) % 4], top[(i + 1) % 4], top[i]] for i in (0, 1, 3)]
    return quads([top], material) + quads(edges, material, tint=np.array(0.35))


def clamp(height: float, material: Material) -> Prop:
    """On a rail's top, beside a module's frame of this height."""
    cap = box(0.036, 0.04, 0.004, material).at(z=height + 0.002)
    return cap + cylinder(0.004, height, STAINLESS, 8) + hex_bolt(0.011).at(z=height + 0.004)
