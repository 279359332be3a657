"""One face of a car at check-in."""

from dataclasses import replace
from functools import cache

import numpy as np

from realitybench.photo.environments.props.car.assembly import Car
from realitybench.photo.environments.props.car.damage.defects import (
    with_broken_lamp,
    with_flat_tyre,
)
from realitybench.photo.environments.props.car.panels import shell
from realitybench.photo.environments.props.car.plates import plate
from realitybench.photo.environments.props.car.styles import HATCHBACK, SEDAN, Style
from realitybench.photo.environments.props.car.wheels import sidewall
from realitybench.photo.environments.props.repair_shop.garage import neighbour, premises
from realitybench.photo.environments.props.repair_shop.garage_equipment import obstacle
from realitybench.photo.rendering.scene.place import Array, Rect, Rng, degrees_between, facing
from realitybench.photo.rendering.scene.pose import Grip, Pose, unsteady
from realitybench.photo.rendering.scene.sampling import chance, pick, spread
from realitybench.photo.rendering.scene.stage import Detail, Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

FACES = {"front": (-1, 0, 0), "rear": (1, 0, 0), "driver": (0, -1, 0), "passenger": (0, 1, 0)}
END_GRIP = Grip((2.5, 5.6), sideways=19, wander=6, roll=3, portrait=0.3)
SIDE_GRIP = Grip((4.2, 6.8), sideways=21, wander=4, roll=3, portrait=0.12)
END_CLEAR, SIDE_CLEAR = (7.0, 4.4), (5.6, 6.6)
SIDES = {-1: "driver", 1: "passenger"}  # by the sign of y
FAULTY = 0.5
# So 10 pixels each when an end spans a quarter of the photo's longer side, or a side half of it.
DETAILS_ACROSS_END, DETAILS_ACROSS_SIDE = 32, 64
SPOKES = range(9, 17)
ODD_WHEEL = 0.5  # the share of cars whose front and rear wheels differ


def stage(rng: Rng, variety: Variety) -> Stage:
    car, face = Car.sample(rng, variety), pick(rng, tuple(FACES), (2, 2, 3, 3))
    front = pick(rng, SPOKES)
    rear = pick(rng, SPOKES) if variety.chance(rng, ODD_WHEEL) else front
    car = replace(car, spokes=(front, rear))
    style, outward = car.style, np.array(FACES[face], float)
    is_end = face in ("front", "rear")
    width, grip = (style.width, END_GRIP) if is_end else (style.length, SIDE_GRIP)
    # Below the windows, where the whole of a rectangle is car.
    middle = np.array([style.length / 2, 0, (style.hood + style.sill) / 2])
    place = facing(middle + outward * [style.length / 2, style.width / 2, 0], outward)
    area = Rect(place, width, style.hood - style.sill)
    detail = width / (DETAILS_ACROSS_END if is_end else DETAILS_ACROSS_SIDE)
    wheels = () if is_end else tuple(Detail(w, detail, False) for w in _wheels(style, outward))
    subject = Subject(area, area, detail, printed=False, relief=0.1, others=wheels)

    work, defect = car.prop() + plate(rng, variety).on(car), "none"
    if chance(rng, FAULTY):
        if is_end:
            side = pick(rng, tuple(SIDES))
            work, defect = with_broken_lamp(rng, work, face == "front", side), f"{SIDES[side]}_lamp"
        else:
            end = pick(rng, ("front", "rear"))
            work, defect = (
                with_flat_tyre(work, style, end == "front", int(outward[1])),
                f"{end}_tyre",
            )
    for side in (-1, 1):
        if side != outward[1] and variety.chance(rng, 0.8):
            work += neighbour(
                rng, variety, style.length, side, int(outward[0]) or pick(rng, (-1, 1))
            )
    if is_obstructed := chance(rng, 0.14):
        for along in np.array([0.0] if is_end else [-0.5, 0.5]) + rng.uniform(-0.2, 0.2) * width:
            standing = variety.in_the_way(obstacle(rng)).at(rz=rng.uniform(0, 360))
            work += standing.at(*place.points([along, 0, 0.55])[:2])
    azimuth = np.degrees(np.arctan2(outward[1], outward[0]))
    scene = premises(rng, work, style.length, END_CLEAR if is_end else SIDE_CLEAR, azimuth, variety)
    # From straight ahead, nothing shows whether a low car has a trunk.
    body_style = None if face == "front" and style.kind in (SEDAN, HATCHBACK) else style.name
    is_hidden = is_obstructed and not variety.is_cleared
    truth = {
        "face": face,
        "body_style": body_style,
        "defect": None if is_hidden else defect,
        "front_spokes": None if is_end else front,
        "rear_spokes": None if is_end else rear,
    }

    def shoot(rng: Rng) -> Shot:
        # Never so far round that another face is the one seen square on.
        around = np.radians(np.clip(rng.normal(0, grip.sideways), -50, 50))
        position = place.points(
            spread(rng, *grip.distance) * np.array([np.sin(around), 0, np.cos(around)])
        )
        position[2] = rng.uniform(1.25, 1.7)
        aimed = Pose.looking(position, [*place.origin[:2], 0.47 * style.height])
        pose = unsteady(rng, aimed, grip)
        pixels = pose.pixels(_outline(style))
        room = min(pixels.min(), (pose.size - pixels).min()) / min(pose.size)
        # The car's own outline must fit, and looking down from eye level is still square on.
        measured = {
            "in_frame": max(float(room), -1.0),
            "view_angle": degrees_between((position - place.origin) * [1, 1, 0], outward),
        }
        return Shot(pose, subject, truth, measured)

    return Stage(scene, shoot)


def _wheels(style: Style, outward: Array) -> list[Rect]:
    """A square within each rim on that side."""
    side, y = 1.4 * (style.tyre - sidewall(style)), outward[1] * style.width / 2
    return [Rect(facing((axle, y, style.tyre), outward), side, side) for axle in style.axles]


@cache
def _outline(style: Style) -> Array:
    """The outermost points of the body, and where the tyres stand."""
    from scipy.spatial import ConvexHull

    form, body, cabin, *_ = shell(style, False)
    treads = [(axle, form.half - 0.03, 0) for axle in style.axles]
    half = np.vstack([(body + cabin).corners[::3, 0, :3], treads])
    points = np.vstack([half, half * [1, -1, 1]])
    outermost: Array = points[ConvexHull(points).vertices]
    return outermost
