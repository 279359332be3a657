"""A dent, scratches or rust on one panel of a car."""

import numpy as np

from realitybench.photo.environments.props.car.assembly import Car
from realitybench.photo.environments.props.car.damage.bodywork import DENT, KINDS, damaged
from realitybench.photo.environments.props.car.damage.marks import LIGHT, MODERATE, SEVERITIES
from realitybench.photo.environments.props.car.plates import plate
from realitybench.photo.environments.props.repair_shop.garage import premises
from realitybench.photo.environments.props.repair_shop.garage_equipment import obstacle
from realitybench.photo.rendering.scene.material import colour
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Rect, Rng, at
from realitybench.photo.rendering.scene.pose import Grip, Pose, hand_held
from realitybench.photo.rendering.scene.rays import first_hits
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

GRIP = Grip((1.25, 4.4), sideways=27, above=11, above_bias=17, wander=9, portrait=0.3)
CLEAR = (6.8, 5.4)
DETAIL = 0.01  # such as a spot of rust
DARKEST_PAINT = 0.08  # on darker paint, a dent can vanish in flat light
ASTRAY = 0.1  # the share of photos that are of another part of the car


def stage(rng: Rng, variety: Variety) -> Stage:
    kind, severity, side = (
        pick(rng, KINDS),
        pick(rng, SEVERITIES, (6, 1.5, 2.5)),
        pick(rng, (-1, 1)),
    )
    car = Car.sample(rng, variety)
    needs_pale = kind == DENT and severity == LIGHT  # on other paint, dings cannot be counted
    while max(colour(car.paint[0])) < DARKEST_PAINT or (needs_pale and not car.is_pale):
        car = Car.sample(rng, variety)
    area, work, panel, count = damaged(rng, variety, car, kind, severity, side)
    foot = area.place.points([rng.uniform(-0.35, 0.35), 0, 0.45])
    in_the_way = obstacle(rng).at(*foot[:2]) if chance(rng, 0.1) else None
    in_the_way = None if variety.is_cleared else in_the_way
    work += plate(rng, variety).on(car) + (in_the_way or Prop())
    azimuth = np.degrees(np.arctan2(area.place.normal[1], area.place.normal[0]))
    scene = premises(rng, work, car.style.length, CLEAR, azimuth, variety)
    # A smooth dent has no edge to show blur, so the gaps and trim near it are measured with it.
    is_smooth = kind == DENT and severity == MODERATE
    patch = Rect(area.place, 0.7, 0.4) if is_smooth and not in_the_way else area
    subject = Subject(area, patch, DETAIL, printed=False, relief=0.08)
    landmarks = [points * [1, side, 1] for points in _landmarks(car)]

    def truth(pose: Pose) -> dict[str, str | int | None]:
        is_placed = any(_in_view(pose, points, 25) for points in landmarks)
        return {
            "kind": kind,
            "severity": severity,
            "marks": count,
            "panel": panel if is_placed else None,
            "side": ("passenger" if side > 0 else "driver") if is_placed else None,
        }

    def has_room(position: Array) -> bool:
        is_in_it = in_the_way and np.linalg.norm((position - foot)[:2]) < 0.65
        return car.has_room(position) and not is_in_it

    def shows_damage(pose: Pose) -> bool:
        centre = area.place.origin
        is_hidden = in_the_way and first_hits(in_the_way, pose.position, centre[None])[0] < 1
        return _in_view(pose, centre) and not is_hidden

    def shoot(rng: Rng) -> Shot:
        astray = pick(rng, (-1, 1)) * rng.uniform(0.8, 1.3) * chance(rng, ASTRAY)
        pose = hand_held(rng, area.place @ at(astray), GRIP, has_room)
        return Shot(pose, subject, truth(pose), documented=shows_damage(pose))

    return Stage(scene, shoot)


def _in_view(pose: Pose, points: Array, border: float = 0) -> bool:
    pixels = pose.pixels(points)
    return bool((pixels > border).all() and (pixels < np.subtract(pose.size, border)).all())


def _landmarks(car: Car) -> list[Array]:
    """Each tells which way the car faces: a lamp, the mirror, or a wheel and the glass above it."""
    style, form = car.style, car.form
    tail, mirror, edge = style.length - 0.22, style.doors[0] + 0.2, style.doors[2]
    screen = style.screen[0][0] + 0.3
    return [
        form.on_side([screen, style.axles[0]], [float(form.belt(screen)), style.tyre]),
        form.on_side(0.3, form.belt(0.3) - 0.1),
        form.on_side(tail, form.belt(tail) - 0.14),
        form.on_side(mirror, form.belt(mirror) + 0.08) + np.array([0, 0.15, 0]),
        form.on_side(
            [edge - 0.15, style.axles[1]], [float(form.belt(edge)) + 0.1, 2 * style.tyre + 0.1]
        ),
    ]
