"""A dent, scratches or rust on one door of a car."""

import numpy as np

from realitybench.photo.environments.props.car import damage
from realitybench.photo.environments.props.car.assembly import Car
from realitybench.photo.environments.props.car.plates import plate
from realitybench.photo.environments.props.repair_shop.garage import premises
from realitybench.photo.environments.props.repair_shop.garage_equipment import obstacle
from realitybench.photo.rendering.scene.material import colour
from realitybench.photo.rendering.scene.place import Array, Rect, Rng, at
from realitybench.photo.rendering.scene.pose import Grip, Pose, hand_held
from realitybench.photo.rendering.scene.rays import first_hits
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

GRIP = Grip((0.5, 2.9), sideways=25, above=11, above_bias=17, wander=9, portrait=0.3)
CLEAR = (5.5, 3.6)
DETAIL = 0.01  # such as a spot of rust
DARKEST_PAINT = 0.08  # on darker paint, a ding can vanish in flat light
ASTRAY = 0.1  # the share of photos that are of another part of the car


def stage(rng: Rng, variety: Variety) -> Stage:
    car, kind, severity = Car.sample(rng), pick(rng, damage.KINDS), pick(rng, damage.SEVERITIES)
    while max(colour(car.paint[0])) < DARKEST_PAINT:
        car = Car.sample(rng)
    area, work = damage.damaged(rng, car, kind, severity)
    foot = area.place.points([rng.uniform(-0.35, 0.35), 0, 0.45])
    in_the_way = obstacle(rng).at(*foot[:2]) if chance(rng, 0.1) else None
    work += plate(rng).on(car)
    scene = premises(
        rng,
        work + in_the_way if in_the_way else work,
        car.style.length,
        CLEAR,
        90 * area.place.normal[1],
    )
    # A smooth dent has no edge to show blur, so the door's gaps and handle are measured with it.
    is_smooth = kind == damage.DENT and severity != damage.SEVERE
    patch = Rect(area.place, 1.0, 0.7) if is_smooth and not in_the_way else area
    subject = Subject(area, patch, DETAIL, printed=False, relief=0.08)
    truth = {"kind": kind, "severity": severity}

    def has_room(position: Array) -> bool:
        is_in_it = in_the_way and np.linalg.norm((position - foot)[:2]) < 0.65
        return car.has_room(position) and not is_in_it

    def shows_damage(pose: Pose) -> bool:
        centre = area.place.origin
        pixel = pose.pixels(centre)
        is_hidden = in_the_way and first_hits(in_the_way, pose.position, centre[None])[0] < 1
        return bool((pixel > 0).all() and (pixel < pose.size).all() and not is_hidden)

    def shoot(rng: Rng) -> Shot:
        astray = pick(rng, (-1, 1)) * rng.uniform(0.8, 1.3) * chance(rng, ASTRAY)
        pose = hand_held(rng, area.place @ at(astray), GRIP, has_room)
        return Shot(pose, subject, truth, documented=shows_damage(pose))

    return Stage(scene, shoot)
