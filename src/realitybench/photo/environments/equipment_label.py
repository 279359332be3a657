"""The nameplate of a module, a microinverter or a string inverter."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props.electrical import wall_fixtures
from realitybench.photo.environments.props.electrical.side_yard import WALL, has_room, side_yard
from realitybench.photo.environments.props.solar import equipment, nameplates
from realitybench.photo.environments.props.solar.rooftop import Rooftop
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Place, Rng, at
from realitybench.photo.rendering.scene.pose import Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Scene3D, Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

CAREFUL = Grip((0.17, 0.65), sideways=20, above=14, above_bias=5, wander=8)
HASTY = Grip((0.09, 0.24), sideways=42, above=25, above_bias=10, wander=22, roll=9)
WHOLE_DEVICE = Grip((0.75, 2.0), sideways=24, above=14, above_bias=8, wander=7)
GRIPS = {CAREFUL: 0.12, HASTY: 0.36, WHOLE_DEVICE: 0.52}  # with their shares
COVERED_SHARE = 0.14


class Mounting(NamedTuple):
    scene: Scene3D
    plate: Place
    has_room: Callable[[Array], bool]


def stage(rng: Rng, variety: Variety) -> Stage:
    plate = nameplates.nameplate(rng, pick(rng, nameplates.DEVICES))
    label = wall_fixtures.sticker(plate.art, rng.uniform(0.4, 0.6))
    if chance(rng, COVERED_SHARE):
        label += (
            equipment.hanging_tag if plate.device == nameplates.INVERTER else equipment.stray_leads
        )(rng)
    sites = {
        nameplates.MODULE: _in_the_yard,
        nameplates.MICROINVERTER: _on_the_rail,
        nameplates.INVERTER: _on_the_wall,
    }
    site = sites[plate.device](rng, plate, label)
    serial = plate.art.panel(site.plate, plate.serial_box)
    subject = Subject(plate.art.panel(site.plate), serial, plate.capital / 1000)
    truth = {key: getattr(plate, key) for key in ("brand", "model", "serial", "device")}

    def shoot(rng: Rng) -> Shot:
        grip = pick(rng, list(GRIPS), list(GRIPS.values()))
        return Shot(hand_held(rng, site.plate, grip, allowed), subject, truth)

    def allowed(position: Array) -> bool:
        return site.has_room(position) and site.plate.local(position)[2] > 0.06

    return Stage(site.scene, shoot)


def _in_the_yard(rng: Rng, plate: nameplates.Nameplate, label: Prop) -> Mounting:
    """The module leans on the wall, or lies face down before it."""
    if chance(rng, 0.65):
        lean = rng.uniform(10, 22)
        foot = at(0, 0.015, 0.02 + 1.76 * np.sin(np.radians(lean)), rx=-lean)
    else:
        foot = at(0, 0.016, 2.1, rx=-90, ry=rng.uniform(-8, 8))
    place = foot @ at(0, equipment.MODULE_FOOT)
    work = (equipment.module_back(rng) + label).within(place)
    return Mounting(side_yard(rng, work), WALL @ place, has_room)


def _on_the_rail(rng: Rng, plate: nameplates.Nameplate, label: Prop) -> Mounting:
    """Where the next module will go."""
    roof = Rooftop.sample(rng, rng.uniform(0.08, 0.12), overrun=1.15)
    place = at(roof.right + 0.6, roof.rails[0] + equipment.MICRO_BRACKET, roof.height + 0.02)
    work = roof.array() + (equipment.microinverter(rng) + label).within(place)
    scene = roof.scene(rng, work, place.origin, Sky.sample(rng))
    return Mounting(scene, roof.house.slope @ place, roof.has_room)


def _on_the_wall(rng: Rng, plate: nameplates.Nameplate, label: Prop) -> Mounting:
    y, steel = rng.uniform(1.15, 1.4), wall_fixtures.enamel(rng)
    place, foot = at(0, y, equipment.INVERTER_DEPTH), y - equipment.INVERTER_FOOT
    work = (equipment.inverter(rng, plate) + label).within(place)
    work += wall_fixtures.disconnect(rng, steel).at(0.32, y + 0.05)
    work += wall_fixtures.meter(rng, steel).at(0.72, y + 0.2)
    low = foot - 0.16
    for corners in (
        [(0.02, foot, 0.07), (0.02, low, 0.07), (0.29, low, 0.04), (0.29, y - 0.08, 0.04)],
        [(0.36, y - 0.08, 0.04), (0.36, low, 0.04), (0.72, low, 0.04), (0.72, y + 0.03, 0.04)],
        [(-0.2, foot, 0.07), (-0.2, low, 0.07), (-0.45, low, 0.015), (-0.45, 3.1, 0.015)],
    ):
        work += wall_fixtures.conduit(corners)
    work += wall_fixtures.ground_wire(rng, -0.09, foot + 0.03)
    return Mounting(side_yard(rng, work), WALL @ place, has_room)
