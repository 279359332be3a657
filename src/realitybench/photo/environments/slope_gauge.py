"""An angle gauge stands on a module, or wrongly on a rail beside it."""

from dataclasses import replace

import numpy as np

from realitybench.photo.environments.props.solar import gauges, racking, serials
from realitybench.photo.environments.props.solar.gauges import Gauge
from realitybench.photo.environments.props.solar.modules import LENGTH
from realitybench.photo.environments.props.solar.rooftop import Rooftop
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.place import UP, Array, Rng, at
from realitybench.photo.rendering.scene.pose import Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Detail, Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

GRIP = Grip((0.24, 1.1), sideways=24, above=15, above_bias=24, wander=10, roll=6)
DIAL_GRIP = replace(GRIP, distance=(0.21, 0.9))
MOST_PARALLAX = 1.2  # in degrees; beyond it, readers differ in how much they allow for it


def stage(rng: Rng, variety: Variety) -> Stage:
    site = Rooftop.sample(rng, rng.uniform(0.08, 0.12), overrun=rng.uniform(0.6, 1.1))
    reading, wear = round(site.house.pitch, 1), variety.mess * rng.uniform(0.4, 1)
    kind = pick(rng, ("cube", "dial", "phone"), (1.6, 7.6, 0.8))
    serial = serials.serial(rng, 2) if kind == "dial" else None
    if kind == "cube":
        gauge = gauges.cube(rng, variety.pick(rng, gauges.CUBES), reading, wear)
    elif serial:
        gauge = gauges.dial(rng, variety.pick(rng, gauges.DIALS), reading, wear, serial)
    else:
        gauge = gauges.phone(rng, variety.pick(rng, gauges.APPS), reading, wear)

    work, is_on_module = site.array(), chance(rng, 0.52)
    if is_on_module:
        x, y = site.right - rng.uniform(0.03, 0.2), site.bottom + rng.uniform(0.1, 0.7) * LENGTH
        z = site.height + site.module.glass
    elif kind == "cube":
        x, y, z = site.right + rng.uniform(0.08, 0.5), site.rails[0], site.height
    else:  # too long to stand across a rail, so it stands along a spare one
        x, y = site.right + rng.uniform(0.07, 0.3), site.rails[0] + rng.uniform(0.2, 1)
        z = site.height + racking.RAIL_HEIGHT
        work += racking.rail(1.7, site.metal).at(x, site.rails[0] - 0.2, z, rz=90)
    # Its face is square to the eave, so it reads the whole slope.
    stand = at(x, y, z, rz=90)
    placed = site.house.slope @ stand
    outline = placed.points(gauge.prop.outline())
    face, patch = gauge.face.within(placed), gauge.patch.within(placed)
    subject = Subject(
        face.part(0.1, 0.1, 0.9, 0.9), patch, gauge.detail, relief=0.006, outline=outline
    )
    if line := gauge.serial_line:
        # Its strokes are read where a digit of this height is.
        small_print = Detail(line.within(placed), 1.7 * gauges.SERIAL_HEIGHT / 1000)
        subject = replace(subject, others=(small_print,))
    sky = Sky.sample(rng, azimuth=-60)
    scene = site.scene(rng, work + gauge.prop.within(stand), stand.origin, sky, mess=variety.mess)

    def shoot(rng: Rng) -> Shot:
        pose = hand_held(rng, face.place, DIAL_GRIP if kind == "dial" else GRIP, site.has_room, UP)
        seen = reading if gauge.tip is None else needle_seen(gauge, placed.local(pose.position))
        is_plain = abs(seen - reading) <= MOST_PARALLAX
        truth = {
            "reading_deg": seen if is_plain else None,
            "on_module": is_on_module,
            "dial_serial": serial,
        }
        return Shot(pose, subject, truth)

    return Stage(scene, shoot)


def needle_seen(gauge: Gauge, eye: Array) -> float:
    """The mark that the needle's tip covers, from an eye in the gauge's own coordinates."""
    tip, lens = (gauge.face.place.local(np.asarray(point)) for point in (gauge.tip, eye))
    x, y, _ = lens + (tip - lens) * lens[2] / (lens[2] - tip[2])
    return round(float(np.degrees(np.arctan2(x, y))), 1)
