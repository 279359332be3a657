"""Fasteners. Each stands on the origin and points up z."""

import numpy as np

from realitybench.photo.environments.props.finishes import STAINLESS, VOID
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.solids import box, cylinder, lathe, prism


def hex_bolt(across: float, material: Material = STAINLESS) -> Prop:
    """A head of this width across its flats, on a washer."""
    turns = np.radians(np.arange(0, 360, 60))
    hexagon = across / np.sqrt(3) * np.column_stack([np.cos(turns), np.sin(turns)])
    washer, head = 0.14 * across, 0.45 * across
    return (
        cylinder(0.9 * across, washer, material)
        + prism(hexagon, head, material).at(z=washer)
        + cylinder(0.48 * across, 0.05 * across, material, 12).at(z=washer + head)
    )


def screw(diameter: float, material: Material = STAINLESS) -> Prop:
    """A slotted pan head."""
    dome = np.array([(0.5, 0), (0.5, 0.15), (0.38, 0.28), (0, 0.32)]) * diameter
    slot = box(0.8 * diameter, 0.14 * diameter, 0.1 * diameter, VOID, bevel=1e-4)
    return lathe(dome, material, 12) + slot.at(z=0.28 * diameter)
