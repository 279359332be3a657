"""The nameplate of a module, a microinverter or a string inverter."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props import finishes
from realitybench.photo.environments.props.electrical import wall_fixtures
from realitybench.photo.environments.props.electrical.side_yard import WALL, has_room, side_yard
from realitybench.photo.environments.props.orientation import as_stored, stored_turn
from realitybench.photo.environments.props.solar import equipment, nameplates, ratings
from realitybench.photo.environments.props.solar.rooftop import Rooftop
from realitybench.photo.rendering.scene.handwriting import HANDS
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Place, Rng, at
from realitybench.photo.rendering.scene.pose import Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.solids import sheet
from realitybench.photo.rendering.scene.stage import Detail, Scene3D, Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

CAREFUL = Grip((0.21, 0.26), sideways=20, above=14, above_bias=5, wander=7, roll=14)
HASTY = Grip((0.09, 0.17), sideways=42, above=25, above_bias=10, wander=20, roll=9)
WHOLE_DEVICE = Grip((0.62, 1.6), sideways=24, above=14, above_bias=8, wander=7)
GRIPS = {CAREFUL: 0.3, HASTY: 0.3, WHOLE_DEVICE: 0.4}  # with their shares
COVERED_SHARE = 0.14
READINGS = ("serial", "model", "part_number", "lot", "watts")


class Mounting(NamedTuple):
    scene: Scene3D
    plate: Place
    has_room: Callable[[Array], bool]


def stage(rng: Rng, variety: Variety) -> Stage:
    plate = nameplates.nameplate(rng, variety, pick(rng, ratings.DEVICES))
    film = Material(roughness=rng.uniform(0.3, 0.6), picture=plate.art.image)
    film = finishes.laminated(film) if variety.chance(rng, 0.4) else film
    askew = _turn(rng, variety, plate.device)
    stuck = at(z=0.0003, rz=rng.normal(0, 0.6) + askew)
    label = sheet(plate.art.panel(stuck), film)
    if variety.chance(rng, 0.7):
        label += _beside(rng, variety, plate, stuck)
    if chance(rng, COVERED_SHARE):
        if plate.device == ratings.INVERTER:
            label += variety.in_the_way(equipment.hanging_tag(rng, variety.pick(rng, HANDS)))
        else:
            label += variety.in_the_way(equipment.stray_leads(rng))
    sites = {
        ratings.MODULE: _in_the_yard,
        ratings.MICROINVERTER: _on_the_rail,
        ratings.INVERTER: _on_the_wall,
    }
    site = sites[plate.device](rng, plate, label, variety.mess * rng.uniform(0.4, 1))
    serial, *others = (
        Detail(plate.art.panel(site.plate @ stuck, plate.boxes[key]), nameplates.CAPITAL / 1000)
        for key in READINGS
    )
    area = plate.art.panel(site.plate @ stuck)
    subject = Subject(area, serial.patch, serial.detail, others=tuple(others))
    truth = {key: getattr(plate, key) for key in ("brand", "device", *READINGS)}
    turn = 0 if askew else stored_turn(rng, variety, 0.25)

    def shoot(rng: Rng) -> Shot:
        grip = pick(rng, list(GRIPS), list(GRIPS.values()))
        return Shot(as_stored(hand_held(rng, site.plate, grip, allowed), turn), subject, truth)

    def allowed(position: Array) -> bool:
        return site.has_room(position) and site.plate.local(position)[2] > 0.06

    return Stage(site.scene, shoot)


def _turn(rng: Rng, variety: Variety, device: str) -> float:
    """A module's plate may run along its length, and a microinverter's face the ridge."""
    if device == ratings.INVERTER or not variety.chance(rng, 0.25):
        return 0
    return pick(rng, (90, -90)) if device == ratings.MODULE else 180


def _beside(rng: Rng, variety: Variety, plate: nameplates.Nameplate, stuck: Place) -> Prop:
    art = nameplates.neighbour(rng, variety, plate.device)
    down = (plate.art.height + art.height) / 2000
    x, y = rng.uniform(-0.02, 0.02), -down - 0.003
    if plate.art.height > plate.art.width:
        across = (plate.art.width + art.height) / 2000
        return wall_fixtures.sticker(art).within(
            stuck @ at(across + 0.004, x, rz=rng.normal(90, 2))
        )
    return wall_fixtures.sticker(art).within(stuck @ at(x, y, rz=rng.normal(0, 2)))


def _in_the_yard(rng: Rng, plate: nameplates.Nameplate, label: Prop, wear: float) -> Mounting:
    """The module leans on the wall, or lies face down before it."""
    if chance(rng, 0.65):
        lean = rng.uniform(10, 22)
        foot = at(0, 0.015, 0.02 + 1.76 * np.sin(np.radians(lean)), rx=-lean)
    else:
        foot = at(0, 0.016, 2.1, rx=-90, ry=rng.uniform(-8, 8))
    place = foot @ at(0, equipment.MODULE_FOOT)
    work = (equipment.module_back(rng, wear) + label).within(place)
    return Mounting(side_yard(rng, work), WALL @ place, has_room)


def _on_the_rail(rng: Rng, plate: nameplates.Nameplate, label: Prop, wear: float) -> Mounting:
    """Where the next module will go."""
    roof = Rooftop.sample(rng, rng.uniform(0.08, 0.12), overrun=1.15)
    place = at(roof.right + 0.6, roof.rails[0] + equipment.MICRO_BRACKET, roof.height + 0.02)
    work = roof.array() + (equipment.microinverter(rng, wear) + label).within(place)
    scene = roof.scene(rng, work, place.origin, Sky.sample(rng))
    return Mounting(scene, roof.house.slope @ place, roof.has_room)


def _on_the_wall(rng: Rng, plate: nameplates.Nameplate, label: Prop, wear: float) -> Mounting:
    y, steel = rng.uniform(1.15, 1.4), wall_fixtures.enamel(rng)
    place, foot = at(0, y, equipment.INVERTER_DEPTH), y - equipment.INVERTER_FOOT
    work = (equipment.inverter(rng, plate, wear) + label).within(place)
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
