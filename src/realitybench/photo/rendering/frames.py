"""One frame, from its seed to its photo and measurements."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from realitybench.photo.environments import stager
from realitybench.photo.grading.acceptability import Measurements, Rule, default_rules, judge
from realitybench.photo.problems import WRONG_SUBJECT, problems_of
from realitybench.photo.rendering.camera import APERTURE, Capture, Developed, develop
from realitybench.photo.rendering.conditions import in_conditions
from realitybench.photo.rendering.measuring import (
    PIXEL_CHECKS,
    measure_framing,
    measure_occlusion,
    measure_pixels,
)
from realitybench.photo.rendering.overlays import Finger
from realitybench.photo.rendering.renderer import Render, Renderer, RenderFailed
from realitybench.photo.rendering.scene.place import Rng
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Scene3D, Shot, Stage
from realitybench.photo.rendering.scene.variety import FIELD, Variety

# Of balanced frames, the even numbers are acceptable, and each odd one is rejected for one reason.
RANDOM, POSITIVE, BALANCED = "random", "positive", "balanced"
# How many of each are tried for one frame.
MOST_SCENES, MOST_POSES, MOST_SIGHTINGS, MOST_CAPTURES = 60, 300, 4, 4
SCENES_FOR_A_MISS = 3
# Of `in_frame`, in a frame that is meant to be cut off. A slighter cut may take only a bare corner.
FURTHEST_CUT, SLIGHTEST_CUT = -0.3, -0.04
WRONG_SHARE = 0.04  # of random frames, in the field
# What a crew sends in an environment's place. None of these scenes holds its subject.
MISTAKEN_FOR = {
    "breaker_label": ("slope_gauge", "rail_attachment"),
    "equipment_label": ("tape_gap", "rail_attachment"),
    "horizon_peak": ("breaker_label", "equipment_label"),
    "rail_attachment": ("breaker_label",),
    "slope_gauge": ("tape_gap", "rail_attachment"),
    "tape_gap": ("slope_gauge", "wire_adequacy"),
    "wire_adequacy": ("breaker_label", "horizon_peak"),
    "car_plate": ("slope_gauge",),
    "car_view": ("equipment_label",),
    "damage_view": ("breaker_label",),
    "ro_board": ("car_plate", "car_view"),
}


class FrameSpec(NamedTuple):
    """All that a frame depends on."""

    seed: int
    environment: str
    stratum: str
    number: int
    level: str = FIELD

    @property
    def variety(self) -> Variety:
        return Variety.of(self.level, self.seed)

    @property
    def id(self) -> str:
        """A hash, so that it does not tell the stratum."""
        return f"{self.environment}/img_{self._digest('id').hex()[:10]}"

    def rng(self, part: str) -> Rng:
        return np.random.default_rng(list(self._digest(part)))

    def _digest(self, part: str) -> bytes:
        return hashlib.sha256(" ".join(map(str, (*self[:4], part))).encode()).digest()


@dataclass(frozen=True)
class Taken:
    scene: Scene3D
    shot: Shot
    render: Render
    photo: Developed
    measurements: Measurements
    capture: Capture

    @property
    def recipe(self) -> "PhotoRecipe":
        spec, attempt = self.scene.drawn_from
        return PhotoRecipe(spec, attempt, lens_of(self.shot), self.capture)


@dataclass(frozen=True)
class PhotoRecipe:
    """What a set keeps of how a photo was taken, so that it can be taken again."""

    scene: FrameSpec  # another environment's, for a photo of the wrong thing
    attempt: int
    lens: tuple[float, ...]  # tells the shot from the others of `shots_tried`
    capture: Capture


def lens_of(shot: Shot) -> tuple[float, ...]:
    """Where it is, and which way it points."""
    return tuple(round(float(x), 5) for x in (*shot.pose.position, *shot.pose.place.normal))


def stage_of(recipe: FrameSpec, attempt: int = 0, variety: Variety | None = None) -> Stage:
    """The scene in its weather. `photograph` takes any number of shots of it."""
    variety = variety or recipe.variety
    stage = stager(recipe.environment)(recipe.rng(f"scene {attempt}"), variety)
    stage = in_conditions(stage, recipe.rng(f"conditions {attempt}"), variety)
    return replace(stage, scene=replace(stage.scene, drawn_from=(recipe, attempt)))


def shots_tried(stage: Stage) -> Iterator[Shot]:
    """Every shot that `take` can have chosen of this stage."""
    recipe, attempt = stage.scene.drawn_from
    yield stage.shoot(recipe.rng("pose"))
    aimed, astray = (recipe.rng(f"pose {attempt}") for _ in range(2))
    for _ in range(MOST_POSES):
        yield stage.shoot(aimed)
        yield _badly_aimed(stage).shoot(astray)


def photograph(scene: Scene3D, shot: Shot, capture: Capture, renderer: Renderer) -> Taken:
    return expose(scene, shot, renderer.render(scene, shot.pose), capture)


def expose(scene: Scene3D, shot: Shot, render: Render, capture: Capture) -> Taken:
    """Another capture of the same render takes no Blender."""
    pose = shot.pose
    photo = develop(
        render, pose.focal, float(pose.depths(shot.subject.patch.place.origin)), capture
    )
    measured = measure_framing(shot) | measure_occlusion(scene, shot, capture)
    rounded = {c: v and round(v, 4) for c, v in (measured | measure_pixels(shot, photo)).items()}
    return Taken(scene, shot, render, photo, rounded, capture)


def random_shot(recipe: FrameSpec) -> tuple[Scene3D, Shot]:
    stage = stage_of(recipe)
    return stage.scene, stage.shoot(recipe.rng("pose"))


def promising_shots(recipe: FrameSpec, rule: Rule) -> Iterator[tuple[Scene3D, Shot]]:
    """Shots whose geometry plainly passes, each of another scene. Nothing is rendered."""
    for attempt in range(MOST_SCENES):
        stage = stage_of(recipe, attempt)
        if shot := _shot_failing((), stage, recipe.rng(f"pose {attempt}"), rule):
            yield stage.scene, shot


def plainly_passes(measurements: Measurements, rule: Rule) -> bool:
    """By those checks that have been measured."""
    verdict = judge(measurements, {c: limit for c, limit in rule.items() if c in measurements})
    return verdict.acceptable and verdict.clear


def take(recipe: FrameSpec, rule: Rule, renderer: Renderer) -> Taken:
    rng = recipe.rng("capture")
    if recipe.stratum == RANDOM:
        if recipe.variety.chance(rng, WRONG_SHARE):
            return _of_something_else(recipe, rule, renderer)
        scene, shot = random_shot(recipe)
        capture = Capture.sample(rng, recipe.variety, scene.sky.is_raining)
        return photograph(scene, shot, capture, renderer)
    if recipe.stratum == POSITIVE or recipe.number % 2 == 0:
        return _acceptable(recipe, rule, renderer)
    # The reasons take turns, so that a small set has them all.
    reasons = [*rule, *[WRONG_SUBJECT] * bool(recipe.variety.mess), *rule]
    reason = reasons[recipe.number // 2 % len(reasons)]
    if reason == WRONG_SUBJECT:
        return _of_something_else(recipe, rule, renderer)
    return _rejected(reason, recipe, rule, renderer)


def _shot_failing(checks: tuple[str, ...], stage: Stage, rng: Rng, rule: Rule) -> Shot | None:
    """One that plainly fails these checks, and has no other problem in its geometry."""
    wanted = set(problems_of(checks))
    others = {c: limit for c, limit in rule.items() if not wanted & set(problems_of([c]))}

    def fits(measured: Measurements) -> bool:
        rooms = (rule[c].room(c, measured[c]) + rule[c].margin for c in checks if c in measured)
        inside = measured.get("in_frame")
        is_there = inside is None or (inside > FURTHEST_CUT and not SLIGHTEST_CUT < inside < 0)
        return is_there and all(room < 0 for room in rooms) and plainly_passes(measured, others)

    shots = (stage.shoot(rng) for _ in range(MOST_POSES))
    framed = islice((shot for shot in shots if fits(measure_framing(shot))), MOST_SIGHTINGS)
    return next((shot for shot in framed if fits(measure_occlusion(stage.scene, shot))), None)


def _careful(recipe: FrameSpec, scene: Scene3D, shot: Shot, rule: Rule, rng: Rng) -> Capture:
    """With no finger or stamp over the subject."""
    capture = Capture.careful(rng, recipe.variety, scene.sky.is_raining)
    if plainly_passes(measure_occlusion(scene, shot, capture), rule):
        return capture
    return replace(capture, finger=None, stamp=None)


def _acceptable(recipe: FrameSpec, rule: Rule, renderer: Renderer) -> Taken:
    rng = recipe.rng("capture")
    for scene, shot in promising_shots(recipe, rule):
        render, usual = renderer.render(scene, shot.pose), _careful(recipe, scene, shot, rule, rng)
        best = replace(usual, focus_error=0, shake=0, veil=0, stops=0, drops=0, forwarded=1)
        for capture in (usual, best):
            if plainly_passes((taken := expose(scene, shot, render, capture)).measurements, rule):
                return taken
    raise RenderFailed(f"none of {MOST_SCENES} scenes gave an acceptable photo")


def _rejected(check: str, recipe: FrameSpec, rule: Rule, renderer: Renderer) -> Taken:
    """By the pose or the scene if one of a few will do, and otherwise by the capture."""
    rng, left = recipe.rng("capture"), 0 if check in PIXEL_CHECKS else SCENES_FOR_A_MISS
    for attempt in range(MOST_SCENES):
        stage, poses = stage_of(recipe, attempt), recipe.rng(f"pose {attempt}")
        if left:
            aimed = _badly_aimed(stage) if check == "in_frame" and attempt else stage
            if shot := _shot_failing((check,), aimed, poses, rule):
                capture = _careful(recipe, stage.scene, shot, rule, rng)
                return photograph(stage.scene, shot, capture, renderer)
            # A scene that no pose can make acceptable, as of a leaning tape, was no fair try.
            left -= _shot_failing((), stage, poses, rule) is not None
        elif shot := _shot_failing((), stage, poses, rule):
            render = renderer.render(stage.scene, shot.pose)
            capture = _careful(recipe, stage.scene, shot, rule, rng)
            for tries in range(MOST_CAPTURES):
                spoiled = _spoiled(check, capture, shot, 1.6**tries, rng)
                taken = expose(stage.scene, shot, render, spoiled)
                if (verdict := judge(taken.measurements, rule)).clear and verdict.failed:
                    return taken
    raise RenderFailed(f"none of {MOST_SCENES} scenes gave a photo that fails {check}")


def _badly_aimed(stage: Stage) -> Stage:
    def shoot(rng: Rng) -> Shot:
        shot = stage.shoot(rng)
        return replace(shot, pose=shot.pose.turned(*rng.normal(0, 18, 2)))

    return replace(stage, shoot=shoot)


def _spoiled(check: str, capture: Capture, shot: Shot, strength: float, rng: Rng) -> Capture:
    pose = shot.pose
    if check == "unoccluded":
        x, y = pose.pixels(shot.subject.patch.place.origin) / pose.size
        outward = 1 + 0.25 / strength  # so that it hides a part
        tip = 0.5 + (x - 0.5) * outward, 0.5 + (y - 0.5) * outward
        return replace(capture, finger=Finger.sample(rng, tip))
    if check == "contrast":
        return replace(capture, veil=1 - rng.uniform(0.05, 0.1) / strength**2)
    detail = measure_framing(shot)["resolution"] * rng.uniform(0.9, 1.4) * strength / pose.focal
    if chance(rng):
        return replace(capture, shake=detail)
    return replace(capture, focus_error=detail / APERTURE)


def _of_something_else(recipe: FrameSpec, rule: Rule, renderer: Renderer) -> Taken:
    """A good photo of another environment. It has no truth, and nothing can be measured."""
    other = pick(recipe.rng("other"), MISTAKEN_FOR[recipe.environment])
    mistaken = recipe._replace(
        environment=other, stratum=f"for {recipe.environment} {recipe.stratum}"
    )
    scene, shot = next(promising_shots(mistaken, default_rules()[other]))
    capture = Capture.careful(recipe.rng("other capture"), recipe.variety, scene.sky.is_raining)
    taken = photograph(scene, replace(shot, measured={}), capture, renderer)
    nothing = dict.fromkeys([*taken.measurements, *rule])
    return replace(taken, shot=replace(shot, truth={}, documented=False), measurements=nothing)
