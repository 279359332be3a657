"""A look under the array's lower edge, at the wires along the first rail and their slack."""

from dataclasses import replace

import numpy as np

from realitybench.photo.environments.props.residential.roofing import SHINGLE, TILE, heights
from realitybench.photo.environments.props.solar import wiring
from realitybench.photo.environments.props.solar.racking import RAIL_HEIGHT, RAIL_WIDTH
from realitybench.photo.environments.props.solar.rooftop import FOOT_SPACING, Rooftop
from realitybench.photo.environments.props.solar.wiring import WIRE_RADIUS, Loop
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Rect, Rng, at
from realitybench.photo.rendering.scene.pose import Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Detail, Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

GRIP = Grip((0.46, 1.4), sideways=20, above=6, above_bias=13, wander=7, portrait=0.15)
SPAN = 0.4  # of the run that the photo must show
TOUCH = 0.002  # a wire that is nearer than this lies on the roof
DARKNESS = 0.3  # of the usual light under an array


def stage(rng: Rng, variety: Variety) -> Stage:
    site = Rooftop.sample(rng, rng.uniform(0.125, 0.16), pick(rng, (SHINGLE, TILE), (9, 1)))
    slope, roofing = site.house.slope, site.house.roofing
    between = site.feet[:, 0] - FOOT_SPACING / 2
    x = pick(rng, list(between[(site.left + 0.5 < between) & (between < site.right - 0.5)]))
    # Near the edge, where daylight shows a wire's shadow, and clear of a course's step.
    y = site.bottom + 0.045
    loops = _loops(rng, variety, site, x, y)
    work = site.array() + _along_the_rail(rng, variety, site, x)
    for loop in loops:
        joint = pick(rng, (None, 13, 67), (4, 1, 1))
        work += wiring.lead(loop.path, chance(rng, 0.2), joint) + wiring.shade_under(loop)

    top, foot = site.height - 0.035, roofing.top + 0.004
    area = Rect(slope @ at(x, y - 0.01, (top + foot) / 2, rx=90), SPAN, top - foot)
    nearest, *others = (Rect(slope @ at(*loop.lowest, rx=90), 0.05, 0.012) for loop in loops)
    details = tuple(Detail(patch, 2 * WIRE_RADIUS, printed=False) for patch in others)
    lows = slope.points([(*loop.lowest[:2], roofing.top) for loop in loops])
    paths = np.vstack([loop.path[::4] for loop in loops])
    subject = Subject(area, nearest, 2 * WIRE_RADIUS, False, 0.05, others=details)
    sky = Sky.sample(rng)
    fill = site.daylight_below(x, sky, variety.between(1, DARKNESS))
    scene = site.scene(rng, work, np.array([x, site.bottom - 0.3]), sky, (fill,), variety.mess / 4)

    touches = [np.flatnonzero(loop.clearances < TOUCH) for loop in loops]
    count = sum(len(points) > 0 for points in touches)
    # A loop that rests on two crests could be counted twice.
    is_plain = all(np.diff(points).max(initial=0) < 8 for points in touches)
    truth = {
        "touching_roof": count > 0,
        "loops": len(loops),
        "loops_touching": count if is_plain else None,
    }

    def sees_the_roof(position: Array) -> bool:
        """From lower down, a shadow on it is too foreshortened to see."""
        return site.has_room(position, 0.2 * float(np.linalg.norm(position - area.place.origin)))

    def shoot(rng: Rng) -> Shot:
        pose = hand_held(rng, area.place, GRIP, sees_the_roof)
        # What the module's frame hides of a loop cannot be seen to run out of the photo.
        eye = slope.local(pose.position)
        share = (site.bottom - eye[1]) / (paths[:, 1] - eye[1])
        shown = paths[eye[2] + share * (paths[:, 2] - eye[2]) < site.height]
        outline = np.vstack([slope.points(shown), lows])
        return Shot(pose, replace(subject, outline=outline), truth)

    return Stage(scene, shoot)


def _loops(rng: Rng, variety: Variety, site: Rooftop, x: float, y: float) -> list[Loop]:
    """Sound work has as many as faulty work, so that slack tells nothing."""
    count = rng.integers(int(variety.between(2, 4)), int(variety.between(4, 9)))
    spots = list(np.linspace(-1, 1, count) * max(0.1, 0.033 * count))
    if site.house.roofing.kind == TILE:  # over a crest, since a trough hides what lies in it
        along = np.linspace(-0.14, 0.14, 29)
        spots = [along[heights(site.house.covering, [(x + dx, y) for dx in along]).argmax()]]
    touching = rng.integers(1, min(len(spots), 4) + 1) * chance(rng, 0.6)
    loops = []
    for spot, rank in zip(spots, rng.permutation(len(spots)), strict=True):
        clearance = rng.uniform(variety.between(0.05, 0.022), variety.between(0.08, 0.05))
        middle = [
            x + spot + rng.normal(0, 0.005),
            y + rng.uniform(-0.012, 0.004),
            site.height + 0.012,
        ]
        clearance *= rank >= touching
        loops.append(wiring.slack_loop(rng, site.house.covering, np.array(middle), clearance))
    return loops


def _along_the_rail(rng: Rng, variety: Variety, site: Rooftop, x: float) -> Prop:
    """All of it is well clear of the roof."""
    y, z = site.rails[0] - RAIL_WIDTH / 2 - 0.012, site.height - RAIL_HEIGHT + 0.014
    ends, sag = (site.left, site.right), variety.between(0.008, 0.022)
    made = wiring.clips(*ends, y, z)
    for n in range(rng.integers(1, 3)):
        path = wiring.clipped_run(rng, *ends, y - 0.005 * n, z - 0.006 * n, sag)
        joint = int(np.abs(path[2:-2, 0] - x - rng.uniform(-0.3, 0.3)).argmin()) + 2
        made += wiring.lead(path, chance(rng, 0.3), joint)
    trunk = wiring.clipped_run(rng, *ends, y - 0.014, z + 0.004, sag)
    made += wiring.trunk_cable(trunk, trunk[::13])
    inverter = wiring.microinverter(rng, variety.pick(rng, wiring.INVERTERS))
    along = x + rng.uniform(-0.3, 0.3) + np.arange(-2, 3) * 1.065
    along = along[(site.left + 0.3 < along) & (along < site.right - 0.3)]
    return made + inverter.repeated([(spot, site.rails[0], site.height) for spot in along])
