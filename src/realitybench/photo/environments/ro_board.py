"""A repair-order board on a car's windscreen, hood or door."""

import numpy as np

from realitybench.photo.environments.props.car import boards
from realitybench.photo.environments.props.car.assembly import Car
from realitybench.photo.environments.props.car.plates import plate
from realitybench.photo.environments.props.car.skin import gradient
from realitybench.photo.environments.props.car.styles import PICKUP, VAN
from realitybench.photo.environments.props.finishes import RUBBER
from realitybench.photo.environments.props.repair_shop.garage import premises
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import UP, Array, Place, Rect, Rng, at, facing, unit
from realitybench.photo.rendering.scene.pose import Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.solids import box, surface
from realitybench.photo.rendering.scene.stage import Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

GRIP = Grip((0.6, 4.6), sideways=34, above=13, wander=16, portrait=0.3)
CLEAR = (6.4, 4.6)


def stage(rng: Rng, variety: Variety) -> Stage:
    car, order = Car.sample(rng), boards.board(rng)
    is_tall = car.style in (PICKUP, VAN)
    place, support = pick(rng, (_on_door, _on_hood, _on_windscreen), (1, 1, 0 if is_tall else 2))(
        rng, car
    )
    extras = order.prop + support + (_rag(rng) if chance(rng, 0.13) else Prop())
    work = car.prop() + plate(rng).on(car) + extras.within(place)
    azimuth = np.degrees(np.arctan2(place.normal[1], place.normal[0]))
    scene = premises(rng, work, car.style.length, CLEAR, azimuth)
    subject = Subject(
        order.art.panel(place), order.art.panel(place, order.vin_box), boards.VIN_HEIGHT
    )
    truth = {"ro_number": order.ro_number, "vin": order.vin, "body_style": car.style.name}
    # People stand on the floor, however far back the board leans.
    level = unit(place.normal * [1, 1, 0])
    target = facing(place.origin, level + UP * (0.1 + 0.5 * place.normal[2]))

    def shoot(rng: Rng) -> Shot:
        return Shot(hand_held(rng, target, GRIP, car.has_room, UP), subject, truth)

    return Stage(scene, shoot)


def _on_door(rng: Rng, car: Car) -> tuple[Place, Prop]:
    """Held by magnets, below the handle."""
    x = car.style.doors[0] + rng.uniform(0.42, 0.5)
    spot = car.form.on_side(x, car.form.belt(x) - 0.36)[0] * [1, pick(rng, (-1, 1)), 1]
    return _resting(rng, car, spot, np.array([0, np.sign(spot[1]), 0.02])), Prop()


def _on_windscreen(rng: Rng, car: Car) -> tuple[Place, Prop]:
    spot = car.form.on_top(car.style.screen[0][0] + 0.33, rng.uniform(-0.4, 0.4))
    return _resting(rng, car, spot[0], unit(gradient(car.form.cabin, spot)[0])), Prop()


def _on_hood(rng: Rng, car: Car) -> tuple[Place, Prop]:
    """On a folding stand."""
    foot = car.form.on_top(0.3, rng.uniform(-0.2, 0.2))[0]
    place = at(*foot, rx=68, rz=rng.normal(-90, 6)) @ at(
        0, boards.HEIGHT / 2 + 0.012, boards.THICKNESS
    )
    leg = box(0.2, 0.26, 0.005, RUBBER).at(y=-0.13).at(0, 0.11, -boards.THICKNESS, rx=48)
    return place, leg


def _resting(rng: Rng, car: Car, spot: Array, normal: Array) -> Place:
    """As near to the car as a flat board can lie."""
    place = facing(spot, normal) @ at(rz=rng.normal(0, 3))
    starts = Rect(place @ at(z=0.15), boards.WIDTH, boards.HEIGHT).grid(5, 7)
    proudest = place.local(car.form.hit(starts, -0.3 * place.normal))[:, 2].max()
    return place @ at(z=proudest + boards.THICKNESS + 0.003)


def _rag(rng: Rng) -> Prop:
    """A shop towel, hung over the board's top edge and down across its writing."""
    across, down = np.meshgrid(np.linspace(-1, 1, 21), np.linspace(1, 0, 12))
    x = rng.uniform(-0.08, 0.08) + across * (0.065 + 0.02 * down)
    y = boards.HEIGHT / 2 + 0.012 - down * (0.24 + 0.02 * across + 0.008 * np.sin(5 * across))
    z = (
        0.014
        + 0.008 * down * np.sin(9 * across + 2 * down + rng.uniform(0, 6))
        - 0.025 * (down == 0)
    )
    cloth = Material(
        colour(pick(rng, ("#b0322c", "#3d6db5"))), 0.95, grain=0.2, dirt=0.5, dirt_size=0.04
    )
    return surface(np.dstack([x, y, z]), cloth)
