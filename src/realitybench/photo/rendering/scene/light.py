"""Sun, sky and lamps. A white surface in full sun has a radiance of about 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from realitybench.photo.rendering.scene.material import Colour
from realitybench.photo.rendering.scene.place import Array, Rect, Rng
from realitybench.photo.rendering.scene.sampling import mottle, pick, spread

SKY_SIZE = (1280, 640)
# Panoramas that come with Blender. They light a scene and show in its reflections.
OPEN, AMONG_THINGS = ("sunrise", "sunset"), ("city", "courtyard", "forest")
_DUSK = np.array([0.062, 0.06, 0.075])


@dataclass(frozen=True)
class Lamp:
    panel: Rect  # shines from its front
    watts: float
    colour: Colour = (1.0, 1.0, 1.0)
    is_daylight: bool = False  # it stands for daylight that few samples find, and so fades at dusk


@dataclass(frozen=True)
class Sky:
    elevation: float  # of the sun, in degrees
    azimuth: float  # anticlockwise from +x
    cloud: float  # from clear at 0 to overcast at 1
    visibility: float  # in metres
    seed: int
    panorama: str = OPEN[0]
    is_dusk: bool = False
    is_raining: bool = False

    @classmethod
    def sample(
        cls, rng: Rng, azimuth: float = -90, swing: float = 100, around: tuple[str, ...] = OPEN
    ) -> "Sky":
        """The sun stands within `swing` degrees of `azimuth`. South is -y."""
        cloud = rng.uniform(*pick(rng, [(0, 0.15), (0.25, 0.6), (0.9, 1)], [4, 4, 2]))
        sun = rng.uniform(14, 68), azimuth + rng.uniform(-swing, swing)
        return cls(
            *sun, cloud, spread(rng, 5000, 16_000), int(rng.integers(2**32)), pick(rng, around)
        )

    @property
    def towards_sun(self) -> Array:
        up, around = np.radians([self.elevation, self.azimuth])
        return np.array([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])

    @property
    def overcast(self) -> float:
        return float(np.clip((self.cloud - 0.6) / 0.35, 0, 1))

    @property
    def sunlight(self) -> Array:
        """A low sun is weaker and warmer, for it shines through more air."""
        air = 1 / np.sin(np.radians(self.elevation))
        light: Array = 3.7 * np.exp(-air * np.array([0.05, 0.09, 0.17]))
        return light * (0 if self.is_dusk else 1 - 0.88 * self.overcast)

    @property
    def sun_width(self) -> float:
        """In degrees. Cloud softens the shadows."""
        return 0.6 + 2 * self.cloud + 35 * self.overcast

    @property
    def casts_shadows(self) -> bool:
        """Whether the sun is a disc. Behind cloud it is only a brighter part of the sky."""
        return not (self.is_dusk or self.overcast)

    @property
    def horizon(self) -> Array:
        return self._horizon_by_day * (_DUSK if self.is_dusk else 1)

    @property
    def skylight(self) -> Array:
        """What a level white surface gives back of the sky alone."""
        upper = self.picture[SKY_SIZE[1] // 2 :, ::16].mean(axis=1)
        light: Array = np.average(upper, 0, np.sin(np.linspace(0, np.pi, len(upper))))
        return light

    @property
    def _horizon_by_day(self) -> Array:
        return _mix(np.array([0.44, 0.54, 0.68]), np.array([0.42, 0.44, 0.47]), self.overcast)

    @cached_property
    def picture(self) -> Array:
        """The whole sphere in linear RGB, bottom row first, as Blender maps it."""
        width, height = SKY_SIZE
        up = np.linspace(0, np.pi / 2, height // 2, dtype=np.float32)[:, None]
        around = np.linspace(np.pi, -np.pi, width, dtype=np.float32)
        x, y, z = np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)
        sun = self.towards_sun.astype(np.float32)
        near_sun = np.exp(5 * (x * sun[0] + y * sun[1] + z * sun[2] - 1))[..., None]
        horizon = self._horizon_by_day.astype(np.float32)
        zenith = np.array([0.07, 0.15, 0.36], np.float32)
        blue = _mix(zenith, horizon, np.exp(-4.5 * z)[..., None])

        noise, reach = mottle(np.random.default_rng(self.seed), 512, 1.65), 55 / (z + 0.13)
        density = ndimage.map_coordinates(noise, [x * reach, y * reach], order=1, mode="grid-wrap")
        density = density[..., None] + (4.4 * self.cloud - 2.1)
        shade = 1 - 0.45 * np.clip(density / (1.8 + 2.5 * self.overcast), 0, 1)
        cloud = shade * np.array([0.68, 0.69, 0.72], np.float32)
        cover = np.clip(density * 1.3, self.overcast, 1) * np.clip(z * 14, 0, 1)[..., None]
        upper = _mix(blue, cloud, cover) * (1 + 0.7 * near_sun)
        if self.is_dusk:
            upper = upper * _DUSK * (1 + near_sun * np.exp(-5 * z)[..., None] * [4, 1.4, 0])
        return np.vstack([np.broadcast_to(upper[0], upper.shape), upper]).astype(np.float32)


def _mix(a: Array, b: Array, share: Array | float) -> Array:
    mixed: Array = a + (b - a) * share
    return mixed
