"""The camera and the sky, as plain numbers that a kernel can take."""

import math
from typing import NamedTuple

import numpy as np

from realitybench.photo.rendering.raster.compiled import helper
from realitybench.photo.rendering.raster.vectors import Vector, plus, vector
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.pose import Pose


class View(NamedTuple):
    eye: Vector
    right: Vector
    down: Vector
    ahead: Vector
    focal: float
    step: float  # pixels from one traced sample to the next
    towards_sun: Vector
    sunlight: Vector  # what a white surface that faces the sun gives back of it
    sun_radius: float  # in radians
    haze: Vector
    visibility: float


def view_of(pose: Pose, traced: Pose, sky: Sky) -> View:
    right, down, ahead = map(vector, (pose.place.axes * [1, -1, -1]).T)
    return View(
        *(vector(pose.position), right, down, ahead, float(pose.focal), pose.focal / traced.focal),
        *(vector(sky.towards_sun), vector(sky.sunlight / np.pi), math.radians(sky.sun_width) / 2),
        *(vector(sky.horizon), float(sky.visibility)),
    )


@helper
def ray_of(view: View, x: float, y: float) -> Vector:
    """In the world, to the point (x, y) at a depth of 1."""
    return plus(plus(view.ahead, view.right, x), view.down, y)
