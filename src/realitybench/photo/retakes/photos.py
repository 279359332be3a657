"""Render the next photo of a job."""

import json
import threading
import weakref
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.types import Item, Observation
from realitybench.core.workers.local import all_cores
from realitybench.photo.grading.acceptability import (
    Measurements,
    default_rules,
    judge,
    shortcomings,
)
from realitybench.photo.grading.truth import Truth
from realitybench.photo.rendering.frames import photograph
from realitybench.photo.rendering.measuring import measure_framing, measure_occlusion
from realitybench.photo.rendering.renderer import Renderer, RenderFailed
from realitybench.photo.rendering.scene.stage import Shot
from realitybench.photo.rendering.worker_env import require_python
from realitybench.photo.retakes.crew import Situation, obey
from realitybench.photo.retakes.jobs import PhotoFacts, is_job
from realitybench.photo.retakes.sites import SceneChanged

CHECKED = 2  # jobs of each environment, before a run. Each takes the building of its scene.

_threads = threading.local()
_working: set[Path] = set()  # Pythons in which Blender has rendered


def retake(truth: Truth, advice: Sequence[str]) -> Observation:
    if truth.photos == 1:
        check_scene(truth)
    now = obey(truth, advice)
    taken = photograph(now.scene, now.held, now.recipe.capture, _own_renderer())
    return Observation([taken.photo.jpeg], facts_of(truth, now, taken.measurements))


def facts_of(last: Truth, now: Situation, measured: Measurements) -> dict[str, Any]:
    """Of the photo that follows the last, as they read back from a run's folder."""
    rule, shot = default_rules()[last.environment], now.held
    is_of_subject = now.recipe.scene.environment == last.environment
    measured = measured if is_of_subject else dict.fromkeys(last.measurements)
    verdict, (problems, arguable) = judge(measured, rule), shortcomings(measured, rule)
    facts = PhotoFacts(
        photos=last.photos + 1,
        situation=asdict(now),
        acceptable=verdict.acceptable,
        acceptability_scored=verdict.clear,
        documentation_asked=is_of_subject and shot.documented,
        answers=_answers(shot) if is_of_subject else {},
        measurements=measured,
        problems=problems,
        arguable_problems=arguable,
    )
    return _as_json(facts)


def check_can_retake(items: Sequence[Item]) -> None:
    if not all(map(is_job, items)):
        raise InputError("a photo's episode needs an item from realitybench.items(..., turns=N)")
    python, checked = require_python(), Counter[str]()
    for item in items:
        checked[item.truth.environment] += 1
        if checked[item.truth.environment] <= CHECKED:
            check_scene(item.truth)
    if items:
        _check_blender(python, Situation.of(items[0].truth))


def check_scene(truth: Truth) -> None:
    """That today's code builds the scene of the set's photo."""
    first = Situation.of(truth)
    shot = first.held
    if first.recipe.scene.environment != truth.environment:
        return
    measured = measure_framing(shot) | measure_occlusion(first.scene, shot, first.recipe.capture)
    stored = ((truth.measurements.get(check), value) for check, value in measured.items())
    is_alike = all(then is not None and abs(then - now) < 0.02 for then, now in stored)
    if not is_alike or _answers(shot) != truth.answers:
        raise SceneChanged(first.recipe.scene)


def _answers(shot: Shot) -> dict[str, Any]:
    return _as_json({key: answer for key, answer in shot.truth.items() if answer is not None})


def _as_json(data: object) -> dict[str, Any]:
    return dict(json.loads(json.dumps(data, default=lambda number: number.item())))


def _check_blender(python: Path, situation: Situation) -> None:
    if python in _working:
        return
    renderer = Renderer(1)
    try:
        renderer.render(situation.scene, situation.held.pose.scaled(0.03))
    except RenderFailed as error:
        raise InputError(f"retakes cannot be rendered here: {error}") from None
    finally:
        renderer.close()
    _working.add(python)


def _own_renderer() -> Renderer:
    """Each thread has a Blender, which ends after it."""
    if not hasattr(_threads, "renderer"):
        _threads.renderer = Renderer(all_cores())
        weakref.finalize(threading.current_thread(), _threads.renderer.close)
    renderer: Renderer = _threads.renderer
    return renderer
