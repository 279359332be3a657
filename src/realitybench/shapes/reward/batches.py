"""The training reward of each image in a batch, with its parts."""

import logging
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial
from typing import Any

import numpy as np

from realitybench.core.errors import InputError
from realitybench.core.io.images import ImageLike
from realitybench.core.run.grading import SCORED, Answer, grading_pool
from realitybench.core.types import Check, Grade, Item, Outcome, Response, Slot
from realitybench.core.workers.cluster import Cluster
from realitybench.core.workers.pool import Threads
from realitybench.shapes.options import Options
from realitybench.shapes.reward.inputs import pixels_of, task_of
from realitybench.shapes.rules.verdict import Rules, Verdict
from realitybench.shapes.suite import Shapes
from realitybench.shapes.task.model import InvalidTask
from realitybench.shapes.task.parsing import parse_task

log = logging.getLogger(__name__)

Parts = dict[str, float]  # reward, base, strict, and gate_NAME for each gate

# The published reward reports these gates too. For a still image, only `valid` can close.
_OPEN_GATES = {"valid": 1.0, "temporal": 1.0, "detection": 1.0}
# The gates that it reports for a task that is not judged. Any other is 0.
_UNJUDGED = {**_OPEN_GATES, "count": 0.4, "shape": 0.4, "relation": 0.5, "extra": 1.0}


class TrainingShapes(Shapes):
    """Its scores are the reward's parts, so the published rules spend no time on the sound ones."""

    def grade(self, item: Item, response: Response) -> Grade:
        try:
            if response.image is not None:
                return super().grade(item, response)
            parse_task(item.truth)
        except InvalidTask as error:
            return self._zero(str(error), gate_valid=0.0)
        return self._zero(response.detail)

    def _zero(self, cause: str | None, **parts: float) -> Grade:
        """With the cause, if the trainer's input is at fault."""
        names = part_names(self.rules)
        scores = {name: _UNJUDGED.get(name.removeprefix("gate_"), 0.0) for name in names}
        return Grade(
            scores | parts, [Check("input", False, "", cause)] if cause else [], reward=0.0
        )

    def _scores(self, item: Item, image: ImageLike, verdict: Verdict) -> Parts:
        gates = _OPEN_GATES | verdict._scores.training_gates
        parts = {"reward": verdict.training_reward, "base": verdict.dense, "strict": verdict.passed}
        parts |= {f"gate_{name}": gate for name, gate in gates.items()}
        return {name: float(value) for name, value in parts.items()}


class _PartsOnly(TrainingShapes):
    """A batch gives only numbers, so it spends no time on evidence."""

    def _checks(self, verdict: Verdict) -> list[Check]:
        return []


def score_batch(
    images: Any, metadata: Sequence[object], rules: Rules, cluster: Cluster | None = None
) -> list[Parts]:
    """An image that is None scores 0, as does one with NaN pixels or an invalid task."""
    if getattr(images, "ndim", 4) != 4:
        raise InputError(f"a batch of images has four axes, and not {tuple(images.shape)}")
    if len(images) != len(metadata):
        raise InputError(f"there are {len(images)} images, and {len(metadata)} tasks for them")
    answers = map(partial(_answer, rules), images, list(map(task_of, metadata)))
    suite = _PartsOnly(Options(rules))
    with closing(grading_pool(suite, cluster or Threads(0))) as pool:
        # A trainer must get every reward, so what the pool lost is graded here, or raises here.
        grades = [
            suite.grade(slot.item, response) if result.status != SCORED else grade
            for (slot, response), (result, grade) in pool.map(answers)
        ]
    if causes := [c.observed for grade in grades for c in grade.checks if c.name == "input"]:
        log.warning("%d of %d images score 0; the first: %s", len(causes), len(images), causes[0])
    return [dict(grade.scores) for grade in grades]


def _answer(rules: Rules, image: Any, task: object) -> Answer:
    pixels: Any = None if image is None else pixels_of(image, rules)
    fault = "NaN or infinite pixels" if pixels is None and image is not None else None
    return Slot(Item("", "", task)), Response(Outcome.ANSWERED, image=pixels, detail=fault)


@cache
def part_names(rules: Rules) -> tuple[str, ...]:
    """The same for every image, since trainers gather them across batches and machines."""
    task = {"objects": [{"id": "a", "color": "red", "count": 1}]}
    return tuple(score_batch([np.zeros((64, 64, 3), np.uint8)], [task], rules)[0])
