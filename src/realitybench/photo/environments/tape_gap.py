"""A tape stands on the roof against the lower edge of the array."""

import numpy as np

from realitybench.photo.environments.props.finishes import BLACK_ANODISED
from realitybench.photo.environments.props.residential import roofing
from realitybench.photo.environments.props.solar.instruments import (
    BLADE_WIDTH,
    INCH,
    NUMERAL,
    tape_measure,
)
from realitybench.photo.environments.props.solar.rooftop import Rooftop
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.place import Array, Rect, Rng, at
from realitybench.photo.rendering.scene.pose import Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

GRIP = Grip((0.2, 0.72), sideways=14, above=10, above_bias=14, wander=6, portrait=0.6)


def stage(rng: Rng, variety: Variety) -> Stage:
    site = Rooftop.sample(
        rng, rng.uniform(0.07, 0.16), pick(rng, (roofing.SHINGLE, roofing.METAL), (3, 1))
    )
    # Between two seams, where a metal roof is flat.
    x = roofing.SEAM_SPACING * (
        np.floor(rng.uniform(site.left + 0.5, site.right - 0.5) / roofing.SEAM_SPACING) + 0.5
    )
    y = site.bottom - 0.0003
    roof = roofing.height_at(site.house.covering, x, y)
    is_tilted = chance(rng, 0.48)
    lean = rng.uniform(11, 27) * rng.choice([-1, 1]) if is_tilted else rng.uniform(-1.2, 1.2)
    # A leaning tape rests on a corner of its hook, which lifts the middle.
    lift = BLADE_WIDTH / 2 * abs(np.sin(np.radians(lean)))
    stand = at(x, y, roof + lift, ry=lean)
    gap = site.height - roof
    reading = (gap - lift) / np.cos(np.radians(lean))

    blade = site.house.slope @ stand @ at(rx=90)
    seen = reading + INCH  # from the hook to the next number
    area = Rect(blade @ at(0, seen / 2 + 0.002), BLADE_WIDTH, seen)
    number = Rect(blade @ at(0, round(reading / INCH + 0.15) * INCH - 0.0045), 0.012, 0.011)
    beside = (site.house.slope @ at(x + side, y, site.height, rx=90) for side in (-0.024, 0.024))
    edges = tuple(Rect(place, 0.016, 0.007) for place in beside)
    subject = Subject(area, number, NUMERAL, relief=0.004, edges=edges)
    truth = {
        "reading_in": round(float(reading) / INCH, 2),
        "gap_in": round(gap / INCH, 2),
        "tilted": is_tilted,
    }
    work = site.array() + tape_measure(rng).within(stand)
    sky = Sky.sample(rng)
    # A black frame's edge shows only against a lit roof, and a bright one's best against the dark.
    lamps = (site.daylight_below(x, sky),) if site.module.frame is BLACK_ANODISED else ()
    scene = site.scene(rng, work, stand.origin, sky, lamps)
    target = site.house.slope @ at(*stand.points([0, 0, 0.7 * reading]), rx=90)

    def is_above_the_edge(position: Array) -> bool:
        return site.has_room(position) and site.house.slope.local(position)[2] > site.height

    def shoot(rng: Rng) -> Shot:
        return Shot(
            hand_held(rng, target, GRIP, is_above_the_edge),
            subject,
            truth,
            {"lean": float(abs(lean))},
        )

    return Stage(scene, shoot)
