"""The crew member, who follows instructions roughly and never sees a rule or a grade."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from realitybench.core.io.records import load
from realitybench.photo.grading.acceptability import default_rules
from realitybench.photo.grading.truth import Truth
from realitybench.photo.rendering.camera import Capture
from realitybench.photo.rendering.frames import PhotoRecipe, promising_shots
from realitybench.photo.rendering.scene.place import Array, Rng, facing
from realitybench.photo.rendering.scene.stage import Scene3D, Shot
from realitybench.photo.retakes.sites import Site, site_of

# A move has six parts: the logarithm of the distance; degrees round the subject, to the right and
# up; degrees of aim, to the right and up; and 1 for turning the phone.
_PARTS = np.eye(6)
MOVES = {
    "closer": -0.3 * _PARTS[0],
    "much_closer": -0.85 * _PARTS[0],
    "further": 0.29 * _PARTS[0],
    "step_left": -20 * _PARTS[1],
    "step_right": 20 * _PARTS[1],
    "higher": 15 * _PARTS[2],
    "lower": -15 * _PARTS[2],
    "aim_left": -10 * _PARTS[3],
    "aim_right": 10 * _PARTS[3],
    "aim_up": 10 * _PARTS[4],
    "aim_down": -10 * _PARTS[4],
    "turn_phone": _PARTS[5],
}
MISJUDGED = 0.2  # the deviation of a move's size, as a share of it
NOTICED = np.array([0.12, 9, 9, 5, 5, 0.25])  # of each part: errors that feel equally large
LEAST_EFFORT, SHIRKING = 0.35, 16  # less than this share of a move feels as bad as this error


@dataclass(frozen=True)
class Situation:
    """All that a photo depends on."""

    recipe: PhotoRecipe
    shot: int | None = None  # among the site's, once the crew has left the set's own
    is_cleared: bool = False
    is_squared: bool = False
    is_flash_switched: bool = False

    @classmethod
    def of(cls, truth: Truth) -> "Situation":
        return load(cls, truth.situation, "a photo's recipe is damaged")

    @property
    def site(self) -> Site:
        return site_of(self.recipe.scene, self.recipe.attempt, self.is_cleared, self.is_squared)

    @property
    def scene(self) -> Scene3D:
        scene = self.site.stage.scene
        return replace(scene, has_flash=scene.has_flash != self.is_flash_switched)

    @property
    def held(self) -> Shot:
        if self.shot is None:
            return self.site.shot_of_set(self.recipe.lens)
        return self.site.shots[self.shot]


def obey(truth: Truth, advice: Sequence[str]) -> Situation:
    """The same advice on the same photo has the same outcome, whichever model gives it."""
    before = Situation.of(truth)
    rng = before.recipe.scene.rng(f"retake {truth.photos}")
    capture = _next_capture(before.recipe.capture, advice, rng)
    now = replace(before, recipe=replace(before.recipe, capture=capture))
    if "switch_flash" in advice:
        now = replace(now, is_flash_switched=not now.is_flash_switched)
    if "right_subject" in advice and before.recipe.scene.environment != truth.environment:
        return _at_the_subject(now, truth.environment)
    now = tidied(now, truth, advice)
    wanted = move_of(advice) * misjudgement(rng)
    if not wanted.any() and (now.is_cleared, now.is_squared) == (
        before.is_cleared,
        before.is_squared,
    ):
        return now
    return replace(now, shot=int(errors(moves_to(now.site.shots, before.held), wanted).argmin()))


def tidied(situation: Situation, truth: Truth, advice: Sequence[str]) -> Situation:
    """With what the advice changes in the scene itself. Its shot is still to be chosen."""
    has_tool = "lean" in truth.measurements
    return replace(
        situation,
        is_cleared=situation.is_cleared or "clear_view" in advice,
        is_squared=situation.is_squared or (has_tool and "straighten_tool" in advice),
    )


def move_of(advice: Sequence[str]) -> Array:
    move: Array = sum((MOVES[name] for name in advice if name in MOVES), np.zeros(6))
    move[5] %= 2
    return move


def misjudgement(rng: Rng) -> Array:
    """A factor for each part of a move."""
    return np.append(rng.lognormal(0, MISJUDGED, 5), 1)


def moves_to(shots: Sequence[Shot], start: Shot) -> Array:
    """The move that leads to each shot."""
    poses, centre = [shot.pose for shot in (start, *shots)], start.subject.area.place.origin
    positions = np.array([pose.position for pose in poses])
    seen_from = facing(centre, positions[0] - centre, start.pose.place.axes[:, 1]).local(positions)
    axes = np.array([pose.place.axes for pose in poses])
    behind = np.einsum("ni,nij->nj", positions - centre, axes)  # the subject, mirrored in the lens
    is_turned = [pose.size != start.pose.size for pose in poses]
    distances = np.log(np.linalg.norm(seen_from, axis=1))
    parts = np.column_stack([distances, _bearings(seen_from), _bearings(behind), is_turned])
    moves: Array = parts[1:] - parts[0]
    return moves


def errors(moves: Array, wanted: Array) -> Array:
    """How far each of these moves is from the wanted one."""
    asked = wanted != 0
    shirked = (moves[:, asked] / wanted[asked] < LEAST_EFFORT).sum(axis=1)
    found: Array = (((moves - wanted) / NOTICED) ** 2).sum(axis=1) + SHIRKING * shirked
    return found


def _bearings(points: Array) -> Array:
    """Degrees from +z, towards +x and towards +y."""
    x, y, z = points.T
    turns = np.column_stack([np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))])
    return np.asarray(np.degrees(turns))


def _next_capture(last: Capture, advice: Sequence[str], rng: Rng) -> Capture:
    """A fault stays until it is named. A retake comes straight to the office, by no messenger."""
    focus, shake, veil = rng.normal(0, 0.08), rng.uniform(2e-4, 6e-4), rng.uniform(0.002, 0.008)
    capture = replace(last, seed=int(rng.integers(2**32)), stops=rng.normal(0, 0.2), forwarded=1.0)
    if "hold_still" in advice:
        capture = replace(capture, focus_error=focus, shake=shake)
    if "wipe_lens" in advice:
        capture = replace(capture, veil=veil, drops=0)
    return replace(capture, finger=None, stamp=None) if "clear_view" in advice else capture


def _at_the_subject(now: Situation, environment: str) -> Situation:
    """A first try, at a site where an acceptable photo can be had."""
    wrong = now.recipe.scene
    right = wrong._replace(environment=environment, stratum=f"after {wrong.stratum}")
    scene, _ = next(promising_shots(right, default_rules()[environment]))
    capture = now.recipe.capture if scene.sky.is_raining else replace(now.recipe.capture, drops=0)
    return Situation(PhotoRecipe(right, scene.drawn_from[1], (), capture), shot=0)
