"""A rail's foot on a shingle roof, where the modules have yet to go on."""

from dataclasses import replace

import numpy as np

from realitybench.photo.environments.props.finishes import GALVANISED, paint, worn
from realitybench.photo.environments.props.residential.roofing import (
    COURSE,
    SHINGLE,
    Roofing,
    heights,
    lifted_tab,
)
from realitybench.photo.environments.props.solar import attachments
from realitybench.photo.environments.props.solar.attachments import BOLT, DECK, LAP, REACH, Foot
from realitybench.photo.environments.props.solar.rooftop import Rooftop
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Rect, Rng, at
from realitybench.photo.rendering.scene.pose import Grip, Pose, unsteady
from realitybench.photo.rendering.scene.rays import first_hits
from realitybench.photo.rendering.scene.sampling import chance, pick, spread
from realitybench.photo.rendering.scene.stage import Detail, Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

GRIP = Grip((0.52, 1.7), wander=11, roll=8)
SLANTS = (40, 76)  # from straight down; from nearer to it, a loose bolt's head would hide its shank
APART = 4.5  # in pixels; holes that are closer run together
# The bolt and the flashing, with how often they go together. In about half, both are sound.
WORK = {
    ("seated", "under"): 48,
    ("seated", "on_top"): 7,
    ("seated", "none"): 2,
    ("loose", "under"): 10,
    ("loose", "on_top"): 12,
    ("loose", "none"): 6,
    ("missing", "under"): 3,
    ("missing", "on_top"): 7,
    ("missing", "none"): 5,
}


def stage(rng: Rng, variety: Variety) -> Stage:
    site = Rooftop.sample(rng, rng.uniform(0.085, 0.115), SHINGLE, overrun=rng.uniform(2.2, 3))
    slope = site.house.slope
    # All feet are alike, so the answer does not depend on which one a viewer picks.
    bolt, flashing = pick(rng, list(WORK), list(WORK.values()))
    design = variety.pick(rng, attachments.FEET)
    metal = worn(site.metal.but(dirt=0.05), rng, 0.3 * variety.mess, 0.03)
    foot = attachments.foot(design, site.height, metal)
    foot += _fixing(rng, variety, design, bolt) + _sealing(
        rng, variety, site.house.roofing, flashing
    )

    # The rail moves down the slope, so that it hides neither the bolt nor the course's edge.
    site = replace(site, bottom=site.bottom - (site.rails[0] + REACH + LAP) % COURSE)
    bare = site.feet[site.feet[:, 0] > site.right + 0.3] + [0, REACH, 0]
    has_rails = chance(rng, 0.6)
    railed = site if has_rails else replace(site, overrun=0.08)
    work = railed.array(foot.at(0, REACH)) + foot.repeated(bare[:0] if has_rails else bare)
    chosen = pick(rng, list(bare))
    is_sound = bolt == "seated" and flashing == "under"
    is_sealed = chance(rng, 0.65 if is_sound else 0.05)
    row, spots, left_open = _pilot_holes(rng, variety, site.house.roofing, is_sealed)
    work, holes = work + row.at(*chosen), slope.points(spots + chosen)
    scene = site.scene(rng, work, chosen, Sky.sample(rng), mess=variety.mess)
    strip = Rect(slope @ at(*(spots.mean(axis=0) + chosen)), float(np.ptp(spots[:, 0])), 0.008)
    # A leaf may have blown over one.
    eyes = slope.points(chosen + np.array([(-0.5, 0.1, 0.35), (0.5, 0.1, 0.35)]))
    tops = holes + 0.002 * slope.normal
    is_row_bare = all(first_hits(scene.things, eye, tops).min() >= 1 for eye in eyes)

    def subject(x: float, y: float) -> Subject:
        area = Rect(slope @ at(x, y + 0.05, DECK + 0.002), 0.25, 0.13)
        head = Rect(slope @ at(x, y, DECK + design.thickness + 0.016), 0.026, 0.022)
        lap = Detail(Rect(slope @ at(x, y + LAP, DECK), 0.25, 0.04), BOLT, printed=False)
        base = Rect(slope @ at(x, y - 0.006, DECK), design.width, 0.064).grid().reshape(4, 3)
        outline = np.vstack([base, lap.patch.place.origin])
        return Subject(area, head, BOLT, False, 0.016, outline=outline, others=(lap,))

    subjects = [subject(x, y) for x, y, _ in bare]
    target = slope @ at(chosen[0], chosen[1] + 0.11, DECK)

    def shoot(rng: Rng) -> Shot:
        around = rng.choice([-1, 1]) * (rng.uniform(76, 98) if has_rails else rng.uniform(48, 90))
        towards = target @ at(rx=rng.uniform(*SLANTS), rz=around)
        position = towards.points([0, 0, spread(rng, *GRIP.distance)])
        pose = unsteady(rng, Pose.looking(position, target.origin), GRIP)

        def badness(one: Subject) -> tuple[bool, float]:
            centre = one.patch.place.origin
            is_outside = (np.abs(pose.pixels(centre) / pose.size - 0.5) > 0.5).any()
            return bool(is_outside), float(np.linalg.norm(centre - pose.position))

        def shows(points: Array, border: float = 0) -> bool:
            return bool((np.abs(pose.pixels(points) / pose.size - 0.5) < 0.5 - border).all())

        nearest = min(subjects, key=badness)
        head = nearest.patch.place
        is_chosen = np.linalg.norm(head.origin - target.origin) < 0.2
        # Fingers and time stamps keep to the border.
        is_row_plain = is_chosen and is_row_bare and shows(holes, 0.1)
        is_row_plain &= np.linalg.norm(np.diff(pose.pixels(holes), axis=0), axis=1).min() > APART
        truth = {
            "lag_bolt": bolt == "seated",
            # A flashing that lies on top is told by its upper edge.
            "flashing": flashing == "under" if shows(head.points([0, 0.15, -0.02])) else None,
            "open_holes": left_open if is_row_plain else None,
        }
        if is_row_plain and left_open:  # so that a raindrop over the row counts as blur
            nearest = replace(nearest, others=(*nearest.others, Detail(strip, BOLT, printed=False)))
        return Shot(pose, nearest, truth)

    return Stage(scene, shoot)


def _pilot_holes(
    rng: Rng, variety: Variety, roofing: Roofing, is_sealed: bool
) -> tuple[Prop, Array, int]:
    """The row that found the rafter, about a foot's bolt: where each is, and how many are open."""
    count = int(rng.integers(int(variety.between(2, 4)), int(variety.between(4, 11))))
    x = np.cumsum(rng.uniform(0.007, 0.011, count))
    flat = np.column_stack([x - x.mean(), rng.normal(0.035, 0.001, count)])
    # All are in one tab, since the step to another would hide a hole.
    tab = lifted_tab(roofing.material, -0.14, 0.14, -0.003, 1.25)
    spots = np.column_stack([flat, heights(tab, flat) + 2e-4])
    is_open = (rng.random(count) > rng.uniform(0.1, 0.4)) & (not is_sealed)
    mastic = Material(colour(pick(rng, ("#c9c8c2", "#d8d2c0"))), 0.4)
    made = tab + attachments.pilot_hole().repeated(spots[is_open])
    made += attachments.dab(mastic).repeated(spots[~is_open])
    course = at(0, LAP + COURSE)
    return made.within(course), course.points(spots), int(is_open.sum())


def _fixing(rng: Rng, variety: Variety, design: Foot, bolt: str) -> Prop:
    if bolt == "missing":
        return Prop()
    proud = rng.uniform(variety.between(0.018, 0.007), variety.between(0.024, 0.012))
    return attachments.lag_bolt(design, proud * (bolt == "loose"), rng.uniform(0, 60))


def _sealing(rng: Rng, variety: Variety, roofing: Roofing, flashing: str) -> Prop:
    """Any foot may have sealant around it, so that sealant tells nothing."""
    mastic = Material(colour(pick(rng, ("#1d1d1f", "#77787a", "#96948c"))), 0.3, dirt=0.2)
    made, design = Prop(), variety.pick(rng, attachments.PLATES)
    if variety.chance(rng, 0.85 if flashing == "none" else 0.4):
        turns = np.radians(np.linspace(rng.uniform(-70, 0), rng.uniform(180, 250), 12))
        ring = np.column_stack([0.038 * np.cos(turns), 0.036 * np.sin(turns) - 0.006])
        made += attachments.sealant(rng, ring, mastic, rng.uniform(0.004, 0.008))
    if flashing == "none":
        return made
    matching = Material(roofing.material.colour, 0.45, dirt=0.2)
    finish = pick(rng, (GALVANISED, paint("#2a2a2c"), paint("#4a3b30"), matching), (3, 2, 1, 2))
    over = rng.uniform(variety.between(0.08, 0.04), 0.085) * (flashing == "on_top")
    made += attachments.flashing(
        design, worn(finish.but(dirt=0.06), rng, 0.3 * variety.mess, 0.09), over
    )
    if flashing == "under":
        split, reach = rng.uniform(-0.06, 0.06), design.width / 2 + rng.uniform(0.02, 0.08, 2)
        for left, right, low in zip(
            (-reach[0], split),
            (split + 0.001, reach[1]),
            rng.permutation([-0.003, -0.009]),
            strict=True,
        ):
            made += lifted_tab(roofing.material, left, right, low, rng.uniform(0.8, 1.1)).at(0, LAP)
    for side in (-1, 1):
        if variety.chance(rng, 0.3):
            x = side * design.width / 2
            made += attachments.sealant(
                rng, np.array([(x, rng.uniform(-0.04, 0)), (x, LAP)]), mastic
            )
    return made
