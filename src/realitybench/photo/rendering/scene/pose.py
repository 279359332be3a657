"""Where the phone is, and how people hold one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from realitybench.photo.rendering.scene.place import UP, Array, Place, Rng, at, facing
from realitybench.photo.rendering.scene.sampling import chance, spread

LONG_SIDE, SHORT_SIDE = 1280, 960
FOCAL = 962.5  # in pixels: a phone's main lens, as wide as 26 mm on film
MOST_TRIES = 500


@dataclass(frozen=True)
class Pose:
    place: Place  # the camera looks along its -z, with its y up
    size: tuple[int, int] = (LONG_SIDE, SHORT_SIDE)
    focal: float = FOCAL

    @classmethod
    def looking(cls, position: ArrayLike, target: ArrayLike, up: ArrayLike = UP) -> "Pose":
        return cls(facing(position, np.subtract(position, target), up))

    @property
    def position(self) -> Array:
        return self.place.origin

    def depths(self, points: ArrayLike) -> Array:
        return -self.place.local(points)[..., 2]

    def pixels(self, points: ArrayLike) -> Array:
        """x and y from the top left corner. What is behind the lens lands far outside."""
        local = self.place.local(points)
        flat = local[..., :2] * [1, -1] / np.maximum(-local[..., 2:], 1e-6)
        projected: Array = flat * self.focal + np.divide(self.size, 2)
        return projected

    def turned(self, left: float = 0, up: float = 0, roll: float = 0) -> "Pose":
        return Pose(self.place @ at(rx=up, ry=left) @ at(rz=roll), self.size, self.focal)

    def scaled(self, factor: float) -> "Pose":
        """The same view, with more or fewer pixels."""
        width, height = (round(side * factor) for side in self.size)
        return Pose(self.place, (width, height), self.focal * factor)


@dataclass(frozen=True)
class Grip:
    """How a crew photographs one kind of subject. Angles are deviations, in degrees."""

    distance: tuple[float, float]  # the nearest and the furthest
    sideways: float = 25  # how far round from square on they stand
    above: float = 15  # and how far above or below
    above_bias: float = 0
    wander: float = 8  # how far the aim strays from the subject
    roll: float = 5
    portrait: float = 0.4  # the share of photos that are upright


def hand_held(
    rng: Rng,
    target: Place,
    grip: Grip,
    allowed: Callable[[Array], bool] = lambda position: True,
    up: ArrayLike | None = None,
) -> Pose:
    """A pose in front of `target`, from a position that is `allowed`. Up is the target's y."""
    for _ in range(MOST_TRIES):
        around, above = rng.normal(0, grip.sideways), rng.normal(grip.above_bias, grip.above)
        position = (target @ at(rx=-above, ry=around)).points([0, 0, spread(rng, *grip.distance)])
        if max(abs(around), abs(above)) < 80 and allowed(position):
            aimed = Pose.looking(position, target.origin, target.axes[:, 1] if up is None else up)
            return unsteady(rng, aimed, grip)
    raise RuntimeError("the scene leaves no room for the camera")


def unsteady(rng: Rng, aimed: Pose, grip: Grip) -> Pose:
    """As a hand holds it: a little off target and askew, on one of several phones."""
    size = (SHORT_SIDE, LONG_SIDE) if chance(rng, grip.portrait) else (LONG_SIDE, SHORT_SIDE)
    held = Pose(aimed.place, size, FOCAL * rng.uniform(0.94, 1.1))
    left, up = rng.normal(0, grip.wander, 2)
    return held.turned(left, up, rng.normal(0, grip.roll))
