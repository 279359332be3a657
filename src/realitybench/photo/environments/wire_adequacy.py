"""A look under the array's lower edge, at the wires along the first rail."""

import numpy as np

from realitybench.photo.environments.props.residential.roofing import SHINGLE, TILE
from realitybench.photo.environments.props.solar import wiring
from realitybench.photo.environments.props.solar.racking import RAIL_HEIGHT, RAIL_WIDTH
from realitybench.photo.environments.props.solar.rooftop import Rooftop
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.place import Rect, Rng, at
from realitybench.photo.rendering.scene.pose import Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

GRIP = Grip((0.36, 1.1), sideways=18, above=9, above_bias=11, wander=8, portrait=0.15)
SPAN = 0.4  # of the run that the photo must show


def stage(rng: Rng, variety: Variety) -> Stage:
    site = Rooftop.sample(rng, rng.uniform(0.13, 0.19), pick(rng, (SHINGLE, TILE), (4, 1)))
    slope, roofing = site.house.slope, site.house.roofing
    # Midway between two feet.
    x = pick(rng, [x - 0.61 for x, _, _ in site.feet if site.left + 1.2 < x < site.right - 0.2])
    y, z = site.rails[0] - RAIL_WIDTH / 2 - 0.016, site.height - RAIL_HEIGHT + 0.004
    floor = roofing.top if roofing.kind == SHINGLE else roofing.top - 0.022

    is_touching = chance(rng)
    sag = rng.uniform(0.012, 0.035)
    paths = [
        wiring.clipped_run(rng, site.left, site.right, y - 0.004 * n, z - 0.007 * n, sag)
        for n in range(rng.integers(2, 4))
    ]
    for n in range(rng.integers(1, 3) if is_touching else 0):
        fall = x + rng.uniform(-0.05, 0.05), rng.uniform(0.27, 0.4), floor, rng.uniform(0.01, 0.05)
        paths[n] = wiring.dropped(paths[n], *fall)
    work = site.array() + wiring.wires(rng, paths, x) + wiring.clips(site.left, site.right, y, z)

    top, foot = z + 0.006, roofing.top + 0.004
    area = Rect(slope @ at(x, y - 0.01, (top + foot) / 2, rx=90), SPAN, top - foot)
    subject = Subject(
        area, area.part(0, 0, 1, 0.5), 2 * wiring.WIRE_RADIUS, printed=False, relief=0.07
    )
    sky = Sky.sample(rng)
    fill = site.daylight_below(x, sky)
    scene = site.scene(rng, work, np.array([x, site.bottom - 0.3]), sky, (fill,))

    def shoot(rng: Rng) -> Shot:
        pose = hand_held(rng, area.place, GRIP, lambda position: site.has_room(position, 0.06))
        return Shot(pose, subject, {"touching_roof": is_touching})

    return Stage(scene, shoot)
