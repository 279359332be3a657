"""Where on each panel there is room for damage, clear of gaps, handles, lamps and cladding."""

from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props.car.form import CarShape
from realitybench.photo.environments.props.car.panels import bumper_top
from realitybench.photo.environments.props.car.styles import HATCHBACK, PICKUP, SUV, VAN
from realitybench.photo.rendering.scene.place import Array


class Zone(NamedTuple):
    """On the passenger's half. Corners are (x, z) on the car's side, and (y, z) on its tail."""

    panel: str
    low: Array
    high: Array
    is_on_tail: bool = False

    @property
    def room(self) -> Array:
        return self.high - self.low


def zones(form: CarShape) -> list[Zone]:
    style = form.style
    (first, second, third), (front, rear) = style.doors, style.axles
    floor = style.sill + {VAN: 0.25, SUV: 0.14}.get(style.kind, 0.11)
    handles = float(form.belt(first)) - 0.2
    arch = form.arch_radius + (0.07 if style.kind in (SUV, PICKUP) else 0.015)
    over = style.tyre + arch
    bed = style.back[0][0] + 0.1 if style.kind is PICKUP else third + 0.05
    shoulder = min(float(form.belt(rear)) - 0.06, 1.2 if style.kind is VAN else 9)
    corners = {
        "front_door": (first + 0.09, floor, second - 0.07, handles),
        "rear_door": (second + 0.06, floor, min(rear - arch - 0.09, third - 0.06), handles),
        "front_fender": (front - 0.05, over, first - 0.04, float(form.belt(front)) - 0.035),
        "rear_fender": (bed, over, min(rear + 0.22, style.length - 0.6), shoulder),
    }
    if not style.is_truck:  # whose bumpers are not painted
        seam = float(bumper_top(style, np.array(front - arch)))
        corners["front_bumper"] = (0.25, floor + 0.02, front - arch - 0.02, seam - 0.05)
        valance = style.sill + (0.3 if style.kind is SUV else 0.2)
        step = style.sill + 0.52 * (style.boot - style.sill)
        inner = 0.2 if style.kind is HATCHBACK else 0.12
        corners["rear_bumper"] = (inner, valance + 0.07, form.half - 0.25, step - 0.015)
    return [
        Zone(panel, np.array(box[:2]), np.array(box[2:]), panel == "rear_bumper")
        for panel, box in corners.items()
    ]
