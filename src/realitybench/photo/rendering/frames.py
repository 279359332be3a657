"""One frame, from its seed to its photo and measurements."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from realitybench.photo.environments import stager
from realitybench.photo.grading.acceptability import Measurements, Rule, judge
from realitybench.photo.rendering.camera import Capture, Developed, develop
from realitybench.photo.rendering.measuring import (
    measure_framing,
    measure_occlusion,
    measure_pixels,
)
from realitybench.photo.rendering.renderer import Render, Renderer, RenderFailed
from realitybench.photo.rendering.scene.place import Rng
from realitybench.photo.rendering.scene.stage import Scene3D, Shot

RANDOM, POSITIVE = "random", "positive"
# How many of each are tried for one positive frame.
MOST_SCENES, MOST_POSES, MOST_SIGHTINGS, MOST_CAPTURES = 60, 300, 4, 5


class FrameSpec(NamedTuple):
    """All that a frame depends on."""

    seed: int
    environment: str
    stratum: str
    number: int

    @property
    def id(self) -> str:
        """A hash, so that it does not tell the stratum."""
        return f"{self.environment}/img_{self._digest('id').hex()[:10]}"

    def rng(self, part: str) -> Rng:
        return np.random.default_rng(list(self._digest(part)))

    def _digest(self, part: str) -> bytes:
        return hashlib.sha256(" ".join(map(str, (*self, part))).encode()).digest()


@dataclass(frozen=True)
class Taken:
    scene: Scene3D
    shot: Shot
    render: Render
    photo: Developed
    measurements: Measurements


def random_shot(recipe: FrameSpec) -> tuple[Scene3D, Shot]:
    stage = stager(recipe.environment)(recipe.rng("scene"))
    return stage.scene, stage.shoot(recipe.rng("pose"))


def promising_shots(recipe: FrameSpec, rule: Rule) -> Iterator[tuple[Scene3D, Shot]]:
    """Shots whose geometry plainly passes, each of another scene. Nothing is rendered."""
    for attempt in range(MOST_SCENES):
        stage = stager(recipe.environment)(recipe.rng(f"scene {attempt}"))
        rng = recipe.rng(f"pose {attempt}")
        shots = (stage.shoot(rng) for _ in range(MOST_POSES))
        framed = (shot for shot in shots if plainly_passes(measure_framing(shot), rule))
        for shot in islice(framed, MOST_SIGHTINGS):
            if plainly_passes(measure_occlusion(stage.scene, shot), rule):
                yield stage.scene, shot
                break


def plainly_passes(measurements: Measurements, rule: Rule) -> bool:
    """By those checks that have been measured."""
    verdict = judge(measurements, {c: limit for c, limit in rule.items() if c in measurements})
    return verdict.acceptable and verdict.clear


def take(recipe: FrameSpec, rule: Rule, renderer: Renderer) -> Taken:
    rng = recipe.rng("capture")
    if recipe.stratum == RANDOM:
        scene, shot = random_shot(recipe)
        return expose(scene, shot, renderer.render(scene, shot.pose), Capture.sample(rng))
    for scene, shot in promising_shots(recipe, rule):
        render = renderer.render(scene, shot.pose)
        for _ in range(MOST_CAPTURES):
            taken = expose(scene, shot, render, Capture.sample(rng))
            if plainly_passes(taken.measurements, rule):
                return taken
    raise RenderFailed(f"none of {MOST_SCENES} scenes gave an acceptable photo")


def expose(scene: Scene3D, shot: Shot, render: Render, capture: Capture) -> Taken:
    pose = shot.pose
    photo = develop(
        render, pose.focal, float(pose.depths(shot.subject.patch.place.origin)), capture
    )
    measured = measure_framing(shot) | measure_occlusion(scene, shot) | measure_pixels(shot, photo)
    rounded = {check: value and round(value, 4) for check, value in measured.items()}
    return Taken(scene, shot, render, photo, rounded)
