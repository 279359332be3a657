"""The view outward from the roof's peak, for a shading survey."""

from dataclasses import replace

import numpy as np

from realitybench.photo.environments.props.residential.house import chimney, house, roof_vent
from realitybench.photo.environments.props.residential.landscape import (
    COUNTRIES,
    hills,
    open_country,
    woods,
)
from realitybench.photo.environments.props.residential.neighbourhood import neighbourhood
from realitybench.photo.environments.props.residential.power_lines import power_line
from realitybench.photo.environments.props.residential.roofing import Roofing
from realitybench.photo.environments.props.residential.trees import tree
from realitybench.photo.environments.props.solar.modules import LENGTH, Module
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.mesh import together
from realitybench.photo.rendering.scene.place import Array, Rect, Rng, at
from realitybench.photo.rendering.scene.pose import Grip, Pose, unsteady
from realitybench.photo.rendering.scene.sampling import chance, pick, spread
from realitybench.photo.rendering.scene.stage import Scene3D, Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

GRIP = Grip((0, 0), wander=0, roll=0, portrait=0.15)
NEAR = 12.0  # what is within this many metres is in the way
VIEW = Rect(at(0, NEAR, rx=90), 9.5, 2.2)  # 43° by 10° about the horizon, from an eye facing +y
DETAIL = 0.25  # at that distance: the outline of a far tree or roof
SWING = 25  # degrees by which a shot's heading strays
MOST_ROLL = 4  # the brief's limit, in degrees
# By how much people misjudge a roll against each kind of skyline.
ROLL_ERROR = {"flat": 1.0, "hills": 2.0, "woods": 3.5}


def stage(rng: Rng, variety: Variety) -> Stage:
    built = house(rng, Roofing.sample(rng), storeys=2)
    heading = -90 + rng.uniform(-65, 65)
    land = pick(rng, ("flat", "hills", "woods"), (3.5, 1.5, 5))
    is_open, country = land != "woods", variety.pick(rng, COUNTRIES)
    things = built.prop + neighbourhood(rng, tallest=7 if is_open else 13, lots=2)
    things += open_country(rng, country, heading) if is_open else woods(rng, heading)
    if land == "hills":
        things += hills(rng, country, rng.uniform(4, 7))
    if chance(rng):
        row = [
            (1.065 * n, built.length - LENGTH - 1.2, built.roofing.top + 0.1) for n in range(-4, 4)
        ]
        things += Module.sample(rng).build().repeated(row).within(built.slope)
    things += together(
        roof_vent(rng, built.pitch).within(
            built.slope @ at(x, rng.uniform(0.5, 0.85) * built.length, built.roofing.top)
        )
        for x in (-3, 0.8, 3.5)
    )
    x = rng.uniform(-2, 2)
    ahead = at(x, 0, rz=heading - 90)
    obstacle = pick(rng, ("chimney", "tree", "none"), (2, 1.5, 6.5))
    if obstacle == "chimney":
        foot = ahead.points([rng.normal(0, 0.3), rng.uniform(1.9, 3), built.peak - 2.4])
        things += chimney(rng, rng.uniform(4.2, 4.7)).at(*foot)
    elif obstacle == "tree":
        foot = ahead.points([rng.normal(0, 1.5), rng.uniform(9, 10), 0])
        things += tree(rng, rng.uniform(12, 14), 40_000).scaled(0.75, 0.75, 1).at(*foot)
    # Against the sky, since woods and hills would swallow a wire.
    count = int(rng.integers(int(variety.between(3, 6)), int(variety.between(6, 14))))
    passing = at(rz=heading - 90) @ at(rng.uniform(-20, 20), 27, rz=rng.uniform(-12, 12))
    line, paths = power_line(rng, count, built.peak + (5.4 if land == "hills" else 2.6))
    if is_open:
        things += line.within(passing)
    wires = passing.points(paths)[: count * is_open]
    if variety.is_cleared and obstacle != "none":  # the crew walks along the ridge
        x = -3.8 * np.sign(x)
    sky = Sky.sample(rng, azimuth=heading + 180, swing=130)
    sky = replace(sky, visibility=spread(rng, variety.between(8000, 3000), 14_000))
    if variety.chance(rng, 0.35):
        sky = replace(sky, elevation=rng.uniform(6, 15))
    scene, error = Scene3D(things, sky), ROLL_ERROR[land]

    def shoot(rng: Rng) -> Shot:
        # Some never climb to the peak, and shoot from the back slope.
        back = rng.uniform(3.2, 4.2) if chance(rng, 0.2) else rng.uniform(0, 0.9)
        height = rng.uniform(0.6, 0.9) if back > 1 else rng.uniform(1.25, 1.65)
        eye = np.array([x, back, built.peak - back * np.tan(np.radians(built.pitch)) + height])
        standing = at(*eye, rz=heading - 90 + rng.uniform(-SWING, SWING))
        if is_level := chance(rng):
            roll = rng.uniform(-1, 1) * variety.between(0.5, MOST_ROLL - error)
        else:
            beyond = error + variety.between(3, 0) + rng.uniform(0, 3)
            roll = (MOST_ROLL + beyond) * rng.choice([-1, 1])
        pitch = rng.normal(-10, 18)
        pose = unsteady(rng, Pose(standing @ at(rx=90)), GRIP).turned(up=pitch, roll=roll)
        view = VIEW.within(standing)
        subject = Subject(view, view, DETAIL, printed=False)
        blocks = bool(back > 1 or pitch < -25)
        truth = {
            "horizon_visible": is_open,
            "level": is_level,
            # A camera that turns anticlockwise sees the horizon fall to the right.
            "roll_deg": round(-float(roll), 1) if land == "flat" else None,
            "overhead_wires": _wires_seen(pose, wires) if obstacle == "none" else None,
            "own_roof_blocks": blocks,
        }
        return Shot(pose, subject, truth)

    return Stage(scene, shoot)


def _wires_seen(pose: Pose, wires: Array) -> int | None:
    """None unless a good stretch of the photo has them all."""
    pixels = pose.pixels(wires)
    is_inside = ((pixels > 8) & (pixels < np.subtract(pose.size, 8))).all(axis=(0, 2))
    return len(wires) if is_inside.sum() >= 10 else None
