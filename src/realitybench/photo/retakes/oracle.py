"""Good advice. It knows the scene and the rule, but not by how much the crew will misjudge."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np

from realitybench.photo.grading.acceptability import Rule, default_rules
from realitybench.photo.grading.truth import Truth
from realitybench.photo.rendering.frames import plainly_passes
from realitybench.photo.rendering.measuring import measure_framing, measure_occlusion
from realitybench.photo.rendering.scene.place import Array
from realitybench.photo.rendering.scene.stage import Shot
from realitybench.photo.retakes import crew
from realitybench.photo.retakes.advice import MOST_INSTRUCTIONS
from realitybench.photo.retakes.crew import Situation
from realitybench.photo.retakes.sites import Site

MOST_SIGHTINGS = 40  # of the nearest good shots, where the view is blocked
_SIZES = [crew.misjudgement(np.random.default_rng(n)) for n in range(12)]


def good_advice(truth: Truth) -> list[str]:
    now, rule = Situation.of(truth), default_rules()[truth.environment]
    if now.recipe.scene.environment != truth.environment:
        return ["right_subject"]
    doubtful = {c for c in rule if not plainly_passes({c: truth.measurements[c]}, rule)}
    needed, helpful = _fixes(now, truth, doubtful)
    then = crew.tidied(now, truth, needed)
    is_blocked = "unoccluded" in doubtful and not _is_in_view(then, now.held, rule)
    if needed and not is_blocked and _is_well_framed(now.held, rule):
        return [*needed, *helpful][:MOST_INSTRUCTIONS]
    needed = needed[: MOST_INSTRUCTIONS - 1]
    good = _well_framed(then.site, truth.environment).copy()
    moves = crew.moves_to(then.site.shots, now.held)
    if is_blocked:
        nearest = [at for at in np.argsort(crew.errors(moves, np.zeros(6))) if good[at]]
        good[:] = False
        for at in nearest[:MOST_SIGHTINGS]:
            good[at] = _is_in_view(then, then.site.shots[at], rule)
    if _is_well_framed(now.held, rule):  # and yet it will not do, so try from elsewhere
        good[crew.errors(moves, np.zeros(6)) < 1] = False
    best = _best_moves(moves, good, MOST_INSTRUCTIONS - len(needed))
    return [*needed, *best, *helpful][:MOST_INSTRUCTIONS]


def _fixes(now: Situation, truth: Truth, doubtful: set[str]) -> tuple[list[str], list[str]]:
    """Those that a measurement calls for, and those that may spare a later photo."""
    capture, measured = (
        now.recipe.capture,
        {c for c in doubtful if truth.measurements[c] is not None},
    )
    is_covered = bool(capture.finger or capture.stamp)
    is_unsteady = abs(capture.focus_error) > 0.2 or capture.shake > 6e-4
    is_dirty = capture.veil > 0.008 or capture.drops > 0
    is_plainly_dim = capture.veil < 0.1 and not now.is_flash_switched
    is_in_sight = not doubtful & {"in_frame", "unoccluded"}
    needed = {
        "straighten_tool": "lean" in measured,
        "clear_view": "unoccluded" in measured and (is_covered or not now.is_cleared),
        "hold_still": is_unsteady and is_in_sight and "sharpness" in measured,
        "wipe_lens": is_dirty and is_in_sight and bool(measured & {"contrast", "sharpness"}),
        "switch_flash": is_plainly_dim and measured == {"contrast"},
    }
    helpful = {"hold_still": is_unsteady, "wipe_lens": is_dirty}
    return [n for n in needed if needed[n]], [n for n in helpful if helpful[n] and not needed[n]]


@lru_cache(2)
def _well_framed(site: Site, environment: str) -> Array:
    return np.array([_is_well_framed(shot, default_rules()[environment]) for shot in site.shots])


def _is_well_framed(shot: Shot, rule: Rule) -> bool:
    """A tool's lean is no matter of where the crew stands."""
    return shot.documented and plainly_passes(
        {c: value for c, value in measure_framing(shot).items() if c != "lean"}, rule
    )


def _is_in_view(situation: Situation, shot: Shot, rule: Rule) -> bool:
    return plainly_passes(measure_occlusion(situation.scene, shot), rule)


def _best_moves(moves: Array, good: Array, most: int) -> Sequence[str]:
    """The likeliest to end on a good shot, or failing that near one.

    It goes by several shots around where a move leads, and not by the one that the crew will pick.
    """

    def worth(advice: Sequence[str]) -> float:
        wanted = crew.move_of(advice)
        near = np.argsort(errors := crew.errors(moves, wanted))[:30]
        ends = [near[crew.errors(moves[near], wanted * size).argsort()[:3]] for size in _SIZES]
        # Advice must mean what it says, and not count on how the crew would miss it.
        astray = errors[good].min(initial=500)
        return float(good[ends].mean() - 0.05 * astray - 0.05 * len(advice))

    every = (one for n in range(most) for one in combinations_with_replacement(crew.MOVES, n + 1))
    return max(filter(_is_consistent, every), key=worth)


def _is_consistent(advice: Sequence[str]) -> bool:
    """Whether no instruction undoes another."""
    return bool(np.allclose(abs(crew.move_of(advice)), sum(abs(crew.MOVES[n]) for n in advice)))
