"""A job site: a house in its neighbourhood, with an array on its front slope."""

from dataclasses import dataclass

import numpy as np

from realitybench.photo.environments.props.clutter import dead_leaves, tool
from realitybench.photo.environments.props.finishes import ALUMINIUM, BLACK_ANODISED
from realitybench.photo.environments.props.residential.house import House, house, roof_vent
from realitybench.photo.environments.props.residential.litter import litter
from realitybench.photo.environments.props.residential.neighbourhood import neighbourhood
from realitybench.photo.environments.props.residential.roofing import (
    COURSE,
    METAL,
    SEAM_SPACING,
    SHINGLE,
    Roofing,
)
from realitybench.photo.environments.props.solar import attachments, racking
from realitybench.photo.environments.props.solar.modules import LENGTH, WIDTH, Module
from realitybench.photo.rendering.scene.light import Lamp, Sky
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Array, Rect, Rng, at
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Scene3D

PITCH_X = WIDTH + 0.02  # from one module to the next
RAIL_INSET = 0.22  # from a module's short side
FOOT_SPACING = 3 * SEAM_SPACING


@dataclass(frozen=True)
class Rooftop:
    """Props and lengths are in the front slope's coordinates."""

    house: House
    module: Module
    metal: Material  # of the racking
    left: float  # the array's lower left corner
    bottom: float
    columns: int
    height: float  # of the frames' lower edges and the rails' tops, above the deck
    overrun: float  # how far the rails stick out on the right, where work goes on

    @classmethod
    def sample(
        cls, rng: Rng, clearance: float, kind: str | None = None, overrun: float = 0.08
    ) -> "Rooftop":
        """`clearance` is the room between the roofing's top and the frames."""
        built = house(rng, Roofing.sample(rng, kind), pick(rng, (1, 2), (2, 1)))
        columns = int(rng.integers(3, 6))
        # The rails lie so that each foot is in the middle of a course.
        bottom = COURSE * int(rng.integers(12, 17)) + 0.105 - RAIL_INSET
        left = rng.uniform(-0.6, 0.6) - (columns * PITCH_X + overrun) / 2
        metal = ALUMINIUM if chance(rng, 0.65) else BLACK_ANODISED
        height = built.roofing.top + clearance
        return cls(built, Module.sample(rng), metal, left, bottom, columns, height, overrun)

    @property
    def right(self) -> float:
        return self.left + self.columns * PITCH_X - 0.02

    @property
    def rails(self) -> tuple[float, float]:
        return self.bottom + RAIL_INSET, self.bottom + RAIL_INSET + 9 * COURSE

    @property
    def feet(self) -> Array:
        """n × 3, on the deck under the rails."""
        last = self.right + self.overrun - 0.3
        if self.house.roofing.kind == METAL:  # they grip its seams
            last = SEAM_SPACING * round(last / SEAM_SPACING)
        along = np.arange(last, self.left, -FOOT_SPACING)
        return np.array([(x, y, 0) for y in self.rails for x in along])

    def array(self, foot: Prop | None = None) -> Prop:
        """`foot` stands in for the usual, sound one."""
        corners = [(self.left + n * PITCH_X, self.bottom, self.height) for n in range(self.columns)]
        length = self.right - self.left + 0.08 + self.overrun
        starts = [(self.left - 0.08, y, self.height) for y in self.rails]
        joints = [
            (self.left - 0.01 + n * PITCH_X, y, self.height)
            for n in range(self.columns + 1)
            for y in self.rails
        ]
        return (
            self.module.build().repeated(corners)
            + racking.rail(length, self.metal).repeated(starts)
            + racking.clamp(self.module.thickness, self.metal).repeated(joints)
            + (foot or self.foot()).repeated(self.feet)
        )

    def foot(self) -> Prop:
        """A sound one, of the kind that suits the roofing, for a rail at y = 0."""
        roofing = self.house.roofing
        if roofing.kind == METAL:
            return attachments.seam_clamp(self.height, self.metal)
        if roofing.kind != SHINGLE:
            return attachments.tile_hook(self.height, roofing.top)
        design = attachments.FEET[0]
        foot = attachments.foot(design, self.height, self.metal) + attachments.lag_bolt(design)
        plate = attachments.flashing(attachments.PLATES[0], ALUMINIUM)
        return foot.at(0, -attachments.REACH, rz=180) + plate.at(0, -0.022)

    def has_room(self, position: Array, above: float = 0.04) -> bool:
        """Whether a phone can be at this point of the world."""
        x, y, z = self.house.slope.local(position)
        over_array = self.left - 0.05 < x < self.right + 0.05 and -0.05 < y - self.bottom < LENGTH
        floor = self.height + self.module.thickness if over_array else self.house.roofing.top
        return bool(z > floor + above)

    def daylight_below(self, x: float, sky: Sky, share: float = 1) -> Lamp:
        """Stands for the light that the roof throws under the array, which few samples miss."""
        middle = (self.height + self.house.roofing.top) / 2
        opening = Rect(
            self.house.slope @ at(x, self.bottom + 0.035, middle + 0.02, rx=-130), 2.4, 0.06
        )
        return Lamp(
            opening, share * (0.5 + 0.3 * float(sky.sunlight.mean())), (1.0, 0.97, 0.92), True
        )

    def scene(
        self,
        rng: Rng,
        work: Prop,
        focus: Array,
        sky: Sky,
        lamps: tuple[Lamp, ...] = (),
        mess: float = 0.5,
    ) -> Scene3D:
        """Adds `work`, and clutter that keeps clear of the point `focus`."""
        built, top = self.house, self.house.roofing.top
        spots = focus[:2] + rng.uniform(-1.6, 1.6, (14, 2))
        x, y = spots.T
        is_free = (y < self.bottom - 0.3) | (x > self.right + 0.35)
        is_free &= (np.abs(y[:, None] - self.rails).min(axis=1) > 0.3) & (y > 0.3)
        is_free &= np.linalg.norm(spots - focus[:2], axis=1) > 0.55
        tools = [tool(rng).at(spot[0], spot[1], top) for spot in spots[is_free][::3][:2]]
        vents = [
            roof_vent(rng, built.pitch).at(x, built.length - rng.uniform(0.4, 0.7), top)
            for x in np.linspace(-4, 4, 4) + rng.uniform(-0.8, 0.8, 4)
        ]
        blown = focus[:2] + rng.normal(0, 0.9, (int(rng.uniform(1, 2 + 40 * mess)), 2))
        blown = blown[(blown[:, 1] > 0.05) & (np.linalg.norm(blown - focus[:2], axis=1) > 0.14)]
        resting = top if built.roofing.kind == SHINGLE else 0.002
        leaves = [dead_leaves(rng, np.insert(blown, 2, resting, axis=1))] if len(blown) else []
        if built.roofing.kind == SHINGLE:
            leaves.append(litter(rng, built.covering, focus[:2], mess))
        on_roof = (work + together([*tools, *vents, *leaves])).within(built.slope)
        return Scene3D(on_roof + built.prop + neighbourhood(rng), sky, lamps)
