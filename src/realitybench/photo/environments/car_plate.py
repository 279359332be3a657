"""The licence plate at one end of a car."""

import numpy as np

from realitybench.photo.environments.props.car import inspection_tags
from realitybench.photo.environments.props.car.assembly import Car
from realitybench.photo.environments.props.car.plates import NAME_HEIGHT, STICKER_HEIGHT, plate
from realitybench.photo.environments.props.repair_shop.garage import neighbour, premises
from realitybench.photo.environments.props.repair_shop.garage_equipment import cone
from realitybench.photo.rendering.scene.place import Array, Rng, at
from realitybench.photo.rendering.scene.pose import Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Detail, Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

CLOSE = Grip((1.3, 2.2), sideways=30, above=10, above_bias=17, wander=12, portrait=0.3)
OF_THE_CAR = Grip((2.4, 4.2), sideways=25, above=4, above_bias=13, wander=6, portrait=0.3)
NUMBER_HEIGHT = 0.016  # of the smallest letters in it, which are stacked
CLEAR = (6.0, 4.6)


def stage(rng: Rng, variety: Variety) -> Stage:
    car, licence, is_front = Car.sample(rng, variety), plate(rng, variety, 3), chance(rng, 0.1)
    mount = car.plate_mount(is_front)
    tag, beside = (
        inspection_tags.inspection_tag(rng, variety),
        mount @ at(pick(rng, (-0.212, 0.212))),
    )
    work = car.prop() + licence.on(car) + tag.at(beside)
    foot = mount.points([rng.uniform(-0.15, 0.15), 0, 0.24])
    has_cone = chance(rng, 0.2) and foot[2] < 0.6 and not variety.is_cleared
    if has_cone:
        work += cone().at(*foot[:2])
    for side in (-1, 1):
        if variety.chance(rng, 0.7):
            work += neighbour(rng, variety, car.style.length, side, -1 if is_front else 1)
    scene = premises(rng, work, car.style.length, CLEAR, 180 * is_front, variety)
    panel = licence.art.panel
    # A front plate has no stickers, and must be as large in the photo as a rear one.
    dates = (licence.name_box,) if is_front else licence.date_boxes
    others = (
        Detail(panel(mount, licence.number_box), NUMBER_HEIGHT),
        *(Detail(panel(mount, box), STICKER_HEIGHT) for box in dates),
        *(
            Detail(tag.art.panel(beside, box), inspection_tags.SERIAL_HEIGHT)
            for box in (inspection_tags.SERIAL_BOX, inspection_tags.MONTHS_BOX)
        ),
    )
    outline = np.vstack([panel(mount).grid(), tag.art.panel(beside).grid()]).reshape(-1, 3)
    name = panel(mount, licence.name_box)
    subject = Subject(panel(mount), name, NAME_HEIGHT, relief=0.008, outline=outline, others=others)
    truth = {
        "plate": licence.number,
        "state": licence.state.code,
        "expires": None if is_front else licence.expires,
        "inspection_serial": tag.serial,
        "inspections": tag.checks,
    }

    def has_room(position: Array) -> bool:
        is_in_cone = has_cone and np.linalg.norm((position - foot)[:2]) < 0.3
        # Short of the next stall, so that no other car is the one in the foreground.
        return car.has_room(position) and not is_in_cone and abs(position[1]) < 1.2

    def shoot(rng: Rng) -> Shot:
        grip = CLOSE if chance(rng, 0.8) else OF_THE_CAR
        return Shot(hand_held(rng, mount, grip, has_room), subject, truth)

    return Stage(scene, shoot)
