"""A rail's foot on a shingle roof, where the modules have yet to go on."""

import numpy as np

from realitybench.photo.environments.props.finishes import BLACK_ANODISED, GALVANISED, paint
from realitybench.photo.environments.props.residential.roofing import SHINGLE
from realitybench.photo.environments.props.solar.racking import FLASHING_WIDTH
from realitybench.photo.environments.props.solar.rooftop import Rooftop
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.place import Rect, Rng, at
from realitybench.photo.rendering.scene.pose import Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.solids import ball
from realitybench.photo.rendering.scene.stage import Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

GRIP = Grip((0.3, 3.0), sideways=36, above=20, wander=12, roll=8)
BOLT = 0.0135  # across the lag bolt's head
BOLT_Y = -0.053  # from the rail


def stage(rng: Rng, variety: Variety) -> Stage:
    site = Rooftop.sample(rng, rng.uniform(0.085, 0.115), SHINGLE, overrun=rng.uniform(2.2, 3))
    slope, top = site.house.slope, site.house.roofing.top
    # All feet are alike, so the answer does not depend on which one a viewer picks.
    has_bolt, has_flashing = chance(rng), chance(rng)
    plate = pick(rng, (GALVANISED, GALVANISED, BLACK_ANODISED, paint("#4a3b30", 0.4)))
    foot = site.foot(has_bolt, plate if has_flashing else None, rng.uniform(0, 60))
    if not has_flashing and chance(rng, 0.6):  # sealant in its place
        mastic = Material(colour(pick(rng, ("#202022", "#8b8c88"))), 0.35)
        rim = [(x, y, top) for x in (-0.026, 0.026) for y in np.linspace(-0.075, -0.02, 6)]
        rim += [(x, -0.078, top) for x in np.linspace(-0.02, 0.02, 5)]
        jitter = rng.normal(0, [0.0015, 0.002, 0.0006], (len(rim), 3))
        foot += ball(0.009, mastic, 8).scaled(1, 1.1, 0.45).repeated(rim + jitter)

    bare = site.feet[site.feet[:, 0] > site.right + 0.15]
    chosen = pick(rng, list(bare))
    scene = site.scene(rng, site.array(foot), chosen, Sky.sample(rng))
    # People stand below the foot and look down at it.
    target = slope @ at(chosen[0], chosen[1] + BOLT_Y, top, rx=32)

    def subject(x: float, y: float) -> Subject:
        area = Rect(slope @ at(x, y - 0.083, top + 0.005), FLASHING_WIDTH, 0.104)
        bolt = Rect(slope @ at(x, y + BOLT_Y, top + 0.011), 0.03, 0.03)
        return Subject(area, bolt, BOLT, printed=False, relief=0.012)

    subjects = [subject(x, y) for x, y, _ in bare]

    def shoot(rng: Rng) -> Shot:
        pose = hand_held(rng, target, GRIP, lambda position: site.has_room(position, 0.12))

        def badness(one: Subject) -> tuple[bool, float]:
            centre = one.patch.place.origin
            is_outside = (np.abs(pose.pixels(centre) / pose.size - 0.5) > 0.5).any()
            return bool(is_outside), float(np.linalg.norm(centre - pose.position))

        truth = {"lag_bolt": has_bolt, "flashing": has_flashing}
        return Shot(pose, min(subjects, key=badness), truth)

    return Stage(scene, shoot)
