"""A digital angle gauge stands on a module, or wrongly on the rail beside it."""

from realitybench.photo.environments.props.solar.instruments import DIGIT, angle_gauge
from realitybench.photo.environments.props.solar.modules import LENGTH
from realitybench.photo.environments.props.solar.rooftop import Rooftop
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.place import UP, Rng, at, degrees_between
from realitybench.photo.rendering.scene.pose import Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance
from realitybench.photo.rendering.scene.stage import Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

GRIP = Grip((0.16, 1.3), sideways=26, above=16, above_bias=27, wander=11, roll=6)


def stage(rng: Rng, variety: Variety) -> Stage:
    site = Rooftop.sample(rng, rng.uniform(0.08, 0.12), overrun=rng.uniform(0.6, 1.1))
    is_on_module = chance(rng)
    if is_on_module:
        x, y = site.right - rng.uniform(0.06, 0.3), site.bottom + rng.uniform(0.1, 0.7) * LENGTH
        z = site.height + site.module.glass
    else:
        x, y, z = site.right + rng.uniform(0.25, site.overrun - 0.05), site.rails[0], site.height
    # Its face is square to the eave, so it reads the whole slope.
    stand = at(x, y, z, rz=90)
    placed = site.house.slope @ stand
    reading = round(degrees_between(placed.normal, UP), 1)
    gauge, display, digits = angle_gauge(rng, reading)

    whole = display.part(-0.12, -0.45, 1.12, 1.9)  # the gauge, down to what it stands on
    subject = Subject(whole.within(placed), digits.within(placed), DIGIT)
    work = site.array() + gauge.within(stand)
    scene = site.scene(rng, work, stand.origin, Sky.sample(rng, azimuth=-60))
    truth = {"reading_deg": reading, "on_module": is_on_module}

    def shoot(rng: Rng) -> Shot:
        return Shot(hand_held(rng, subject.area.place, GRIP, site.has_room, UP), subject, truth)

    return Stage(scene, shoot)
