"""The training reward of each image in a batch, with its parts."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from realitybench.core.errors import InputError
from realitybench.core.workers.cluster import Cluster
from realitybench.core.workers.pool import WorkerDied, work_through
from realitybench.shapes.reward.inputs import pixels_of, task_of
from realitybench.shapes.rules.verdict import Rules, Verdict
from realitybench.shapes.task.model import InvalidTask
from realitybench.shapes.task.parsing import parse_task
from realitybench.shapes.verification import verify

log = logging.getLogger(__name__)

Job = TypeVar("Job")
Done = TypeVar("Done")

Parts = dict[str, float]  # reward, base, strict, and gate_NAME for each gate

# The published reward reports these gates too. For a still image, only `valid` can close.
_OPEN_GATES = {"valid": 1.0, "temporal": 1.0, "detection": 1.0}
# The gates that it reports for a task that is not judged. Any other is 0.
_UNJUDGED = {**_OPEN_GATES, "count": 0.4, "shape": 0.4, "relation": 0.5, "extra": 1.0}


def score_batch(
    images: Any, metadata: Sequence[object], rules: Rules, cluster: Cluster | None = None
) -> list[Parts]:
    """An image that is None scores 0, as does one with NaN pixels or an invalid task."""
    if getattr(images, "ndim", 4) != 4:
        raise InputError(f"a batch of images has four axes, and not {tuple(images.shape)}")
    if len(images) != len(metadata):
        raise InputError(f"there are {len(images)} images, and {len(metadata)} tasks for them")
    jobs = (
        (None if image is None else pixels_of(image, rules), image is not None, task)
        for image, task in zip(images, list(map(task_of, metadata)), strict=True)
    )
    done = list(spread(partial(_score, rules), jobs, cluster))
    if causes := [cause for _, cause in done if cause]:
        log.warning("%d of %d images score 0; the first: %s", len(causes), len(images), causes[0])
    return [parts for parts, _ in done]


def spread(
    function: Callable[[Job], Done], jobs: Iterable[Job], cluster: Cluster | None
) -> Iterator[Done]:
    """What the cluster loses is done here, since a trainer must get every reward."""
    if cluster is None:
        yield from map(function, jobs)
        return
    for job, done in work_through(function, jobs, cluster):
        yield function(job) if isinstance(done, WorkerDied) else done


def _score(
    rules: Rules, job: tuple[Any, bool, Mapping[str, Any] | str]
) -> tuple[Parts, str | None]:
    """With the cause, if the trainer's input is at fault for a 0."""
    pixels, was_drawn, task = job
    try:
        if pixels is not None:
            return _parts(verify(pixels, task, rules=rules)), None
        parse_task(task)
    except InvalidTask as error:
        return _unjudged(rules) | {"gate_valid": 0.0}, str(error)
    return _unjudged(rules), "NaN or infinite pixels" if was_drawn else None


@cache
def part_names(rules: Rules) -> tuple[str, ...]:
    """The same for every image, since trainers gather them across batches and machines."""
    task = {"objects": [{"id": "a", "color": "red", "count": 1}]}
    return tuple(_parts(verify(np.zeros((64, 64, 3), np.uint8), task, rules=rules)))


def _parts(verdict: Verdict) -> Parts:
    gates = _OPEN_GATES | verdict._scores.training_gates
    return {
        "reward": float(verdict.training_reward),
        "base": float(verdict.dense),
        "strict": float(verdict.passed),
        **{f"gate_{name}": float(gate) for name, gate in gates.items()},
    }


def _unjudged(rules: Rules) -> Parts:
    return {name: _UNJUDGED.get(name.removeprefix("gate_"), 0.0) for name in part_names(rules)}
