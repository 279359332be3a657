"""A tape stands on the roof before the lower edge of the array."""

import numpy as np

from realitybench.photo.environments.props.finishes import BLACK_ANODISED
from realitybench.photo.environments.props.residential import roofing
from realitybench.photo.environments.props.solar import serials
from realitybench.photo.environments.props.solar.rooftop import PITCH_X, Rooftop
from realitybench.photo.environments.props.solar.tapes import BLADES, INCH, tape_measure
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.place import UP, Array, Rect, Rng, at, degrees_between
from realitybench.photo.rendering.scene.pose import Grip, Pose, hand_held
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Detail, Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

GRIP = Grip((0.29, 0.72), sideways=15, above=10, above_bias=14, wander=7, portrait=0.6)
MOST_LEAN, LEAN_ERROR = 6, 2  # in degrees: the brief's limit, and by how much people misjudge it
STEEP = 37  # from this far round, a photo is plainly rejected, whatever the lean looks like
LEAST_GAP = 3 * INCH  # the brief's fault
MOST_PARALLAX = 0.15 * INCH  # beyond this, the photo shows a reading but not the gap


def stage(rng: Rng, variety: Variety) -> Stage:
    if chance(rng, 0.46):
        site = Rooftop.sample(rng, rng.uniform(0.052, 0.063), roofing.SHINGLE)
    else:
        kind = pick(rng, (roofing.SHINGLE, roofing.METAL), (3, 2))
        site = Rooftop.sample(rng, rng.uniform(0.085, 0.145), kind)
    slope, blade = site.house.slope, variety.pick(rng, BLADES)
    width = blade.width / 1000
    # Between two seams, where a metal roof is flat.
    x = roofing.SEAM_SPACING * (
        np.floor(rng.uniform(site.left + 0.5, site.right - 0.5) / roofing.SEAM_SPACING) + 0.5
    )
    sideways, forwards = _lean(rng, variety)
    if variety.is_squared:
        sideways, forwards = sideways / 8, forwards / 8
    clear = rng.uniform(0.001, 0.02) if variety.chance(rng, 0.7) else 0.0005
    # However it leans, the blade stays before the frame.
    reach = site.height + site.module.thickness * (forwards < 0)
    y = site.bottom - blade.cup - clear + min(0, reach * np.tan(np.radians(forwards)))
    roof = float(roofing.heights(site.house.covering, [(x, y + blade.cup + 0.004)])[0])
    # A leaning tape rests on a corner of its hook, which lifts the middle.
    lift = width / 2 * abs(np.sin(np.radians(sideways)))
    stand = at(x, y, roof + lift, rx=forwards, ry=sideways)
    lean, gap = degrees_between(stand.normal, UP), site.height - roof

    face = slope @ stand @ at(rx=90)
    target = face @ at(0, 0.7 * gap)
    edge = slope.points([(x + side, site.bottom, site.height) for side in (-0.05, 0.05)])
    length = gap + rng.uniform(0.085, variety.between(0.25, 0.17))
    wear = variety.mess * rng.uniform(0.3, 1)
    work = site.array() + tape_measure(rng, blade, length, wear).within(stand)
    serial = serials.serial(rng, 3)
    inwards = 1 if (x - site.left) % PITCH_X < PITCH_X / 2 else -1  # away from a joint
    aside, turn = inwards * rng.uniform(0.09, 0.1), 180 * variety.chance(rng, 0.8)
    on_frame = at(x + aside, site.bottom - 4e-4, site.height + 0.014, rx=90) @ at(rz=turn)
    sticker, line = serials.sticker(rng, variety, serial, on_frame)
    work += sticker
    # Its strokes are read where a numeral of this height is.
    small_print = Detail(line.within(slope), 1.75 * serials.CAPITAL / 1000)
    sky = Sky.sample(rng)
    # A black frame's edge shows only against a lit roof, and a bright one's best against the dark.
    lamps = (site.daylight_below(x, sky, 0.6),) if site.module.frame is BLACK_ANODISED else ()
    scene = site.scene(rng, work, stand.origin, sky, lamps, variety.mess)

    def looks_as_it_is(position: Array) -> bool:
        """Perspective skews a right angle, and can hide a lean or feign one."""
        pose = Pose.looking(position, target.origin)
        ends = pose.pixels([edge, face.points([(0, 0, 0), (0, gap, 0)])])
        seen = abs(90 - degrees_between(*(ends[:, 1] - ends[:, 0])))
        return seen > MOST_LEAN + LEAN_ERROR if lean > MOST_LEAN else seen < MOST_LEAN - 1

    def is_allowed(position: Array) -> bool:
        is_steep = degrees_between(position - target.origin, face.normal) > STEEP + 3
        is_above = site.has_room(position) and slope.local(position)[2] > site.height
        return is_above and (is_steep or looks_as_it_is(position))

    def shoot(rng: Rng) -> Shot:
        pose = hand_held(rng, target, GRIP, is_allowed)
        # The blade is read where it cuts the plane through the lens and the frame's edge.
        sight = np.cross(*(edge - pose.position))
        reading = float((pose.position - face.origin) @ sight / (face.axes[:, 1] @ sight))
        seen = reading + INCH  # from the hook to the next number
        area = Rect(face @ at(0, seen / 2 + 0.002), width, seen)
        number = Rect(face @ at(0, round(reading / INCH + 0.15) * INCH - 0.004), 0.012, 0.7 * width)
        eye, crossing = slope.local([pose.position, face.points([0, reading, 0])])
        behind = eye[0] + (crossing - eye)[0] * (site.bottom - eye[1]) / (crossing - eye)[1]
        beside = (at(behind + s, site.bottom, site.height, rx=90) for s in (-0.028, 0.028))
        edges = tuple(Rect(slope @ place, 0.016, 0.007) for place in beside)
        is_gap_plain = abs(reading - gap) < MOST_PARALLAX and abs(gap - LEAST_GAP) > INCH / 4
        is_lean_plain = abs(lean - MOST_LEAN) > LEAN_ERROR and looks_as_it_is(pose.position)
        truth = {
            "reading_in": round(reading / INCH, 2),
            "gap_in": round(gap / INCH, 2) if is_gap_plain else None,
            "tilted": lean > MOST_LEAN if is_lean_plain else None,
            "module_serial": serial,
        }
        outline = np.vstack([area.grid(), small_print.patch.grid()]).reshape(-1, 3)
        subject = Subject(
            area, number, blade.numeral / 1000, True, 0.004, edges, outline, (small_print,)
        )
        return Shot(pose, subject, truth, {"lean": lean})

    return Stage(scene, shoot)


def _lean(rng: Rng, variety: Variety) -> tuple[float, float]:
    """Sideways and towards the lens. The second hardly shows, so it alone never breaks the rule."""
    if chance(rng, 0.45):
        sideways = rng.uniform(variety.between(11, 8.5), variety.between(27, 15))
        return sideways * rng.choice([-1, 1]), variety.mess * rng.uniform(-9, 6)
    lean, way = rng.uniform(0, variety.between(1.2, 3.9)), rng.uniform(0, 2 * np.pi)
    return lean * np.cos(way), lean * np.sin(way)
