"""The licence plate at one end of a car."""

import numpy as np

from realitybench.photo.environments.props.car.assembly import Car
from realitybench.photo.environments.props.car.plates import NAME_HEIGHT, plate
from realitybench.photo.environments.props.repair_shop.garage import premises
from realitybench.photo.environments.props.repair_shop.garage_equipment import cone
from realitybench.photo.rendering.scene.place import Array, Rng
from realitybench.photo.rendering.scene.pose import Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance
from realitybench.photo.rendering.scene.stage import Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

CLOSE = Grip((0.45, 2.2), sideways=35, above=11, above_bias=17, wander=14, portrait=0.3)
OF_THE_CAR = Grip((2.9, 4.6), sideways=30, above=4, above_bias=13, wander=6, portrait=0.3)
CLEAR = (6.0, 4.6)


def stage(rng: Rng, variety: Variety) -> Stage:
    car, licence, is_front = Car.sample(rng), plate(rng, 3), chance(rng, 0.35)
    mount = car.plate_mount(is_front)
    work = car.prop() + licence.on(car)
    foot = mount.points([rng.uniform(-0.15, 0.15), 0, 0.24])
    has_cone = chance(rng, 0.25) and foot[2] < 0.6
    if has_cone:
        work += cone().at(*foot[:2])
    scene = premises(rng, work, car.style.length, CLEAR, 180 * is_front)
    subject = Subject(
        licence.art.panel(mount),
        licence.art.panel(mount, licence.name_box),
        NAME_HEIGHT,
        relief=0.008,
    )
    truth = {"plate": licence.number, "state": licence.state.code}

    def has_room(position: Array) -> bool:
        is_in_cone = has_cone and np.linalg.norm((position - foot)[:2]) < 0.3
        return car.has_room(position) and not is_in_cone

    def shoot(rng: Rng) -> Shot:
        grip = CLOSE if chance(rng, 0.65) else OF_THE_CAR
        return Shot(hand_held(rng, mount, grip, has_room), subject, truth)

    return Stage(scene, shoot)
