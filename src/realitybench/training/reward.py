"""One suite's reward for batches of answers, through the grading pool."""

import math
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from realitybench.api import suite_and_judges
from realitybench.core.errors import InputError
from realitybench.core.io.images import UnreadableImage, as_png
from realitybench.core.io.reasoning import text_response
from realitybench.core.registry import suite_names
from realitybench.core.run.grading import Answer, Graded, grading_pool, prepare_grading
from realitybench.core.store.folder import open_calls
from realitybench.core.suite import Suite
from realitybench.core.training import training_of
from realitybench.core.types import (
    FunctionModel,
    Grade,
    Item,
    ItemSet,
    Model,
    Outcome,
    Response,
    Slot,
)
from realitybench.core.workers.pool import Pool, Threads, Workers, choose_workers, work_through
from realitybench.models.drawing import drawing
from realitybench.training.client import own_rows, warn_of_unscored
from realitybench.training.rows import SOURCE

_suites = cache(suite_names)  # which reads every installed package's entry points
_LATE = Grade(unscored="the batch ran out of time")


def suite_of(data_source: object) -> str | None:
    """From a row's `realitybench/web`, a suite's own name, or a set's such as `web:v1`."""
    name = str(data_source).removeprefix(SOURCE).partition(":")[0]
    return name if name in _suites() else None


class Reward:
    """A TRL reward function. It is safe across threads, and pickles as its arguments."""

    def __init__(self, suite: str | Suite, options: Mapping[str, Any]) -> None:
        self._arguments = suite, dict(options)
        given = dict(options)
        self._count, self._ray = given.pop("workers", None), given.pop("ray", None)
        loaded, self._models = suite_and_judges(suite, given)
        if loaded.no_judge and not loaded.judges:
            raise InputError(f"the {loaded.name} reward needs a judge, as in judge='openai/NAME'")
        if self._models.limits.max_cost is not None:
            raise InputError("a reward takes no max_cost; set a limit on the judge's key")
        self.training = training_of(loaded)
        self.suite = self.training.grader
        self.__name__ = f"realitybench_{loaded.name}"  # which TRL logs it by
        self._workers: Workers = Threads(0)
        self._pool: Pool[Answer, Graded] | None = None
        self._is_prepared, self._lock = False, threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Reward, self._arguments

    def __call__(
        self, prompts: object = None, completions: Sequence[Any] = (), **columns: Any
    ) -> list[float | None]:
        """None is for our own fault, and for a row of another data source."""
        places, truths, replies = own_rows(self.suite.name, completions, columns)
        grades = dict(zip(places, self.grades(truths, replies), strict=True))
        return [grades[n].reward if n in grades else None for n in range(len(completions))]

    def prepare(self) -> None:
        """Raises InputError if grading cannot work here, as without a browser or a judge's key."""
        with self._lock:
            if self._is_prepared:
                return
            if self._count or self._ray:
                self._workers = choose_workers(self._count, self._ray, 1)
            prepare_grading(self.suite, self._workers)
            for judge in self._models.judges.values():
                judge.prepare()
            # Each batch has calls of its own, which would load a local judge's weights again.
            ready = {
                n: FunctionModel(j.identity, j.respond) for n, j in self._models.judges.items()
            }
            self._models = replace(self._models, judges=ready)
            if not ready:
                self.suite = self.suite.in_run(ItemSet("", []), {}, {})
                self._pool = grading_pool(self.suite, self._workers)
            self._is_prepared = True

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def grades(
        self, truths: Sequence[str], answers: Sequence[Any], seconds: float | None = None
    ) -> list[Grade]:
        """An answer is a reply, an image, or None. Text is never taken for a file's name.

        Raises InputError for a truth that is not of this suite. Any later fault is ours, and
        leaves its answers unscored, as are those that workers have not graded within `seconds`.
        """
        if len(truths) != len(answers):
            raise InputError(f"there are {len(answers)} answers for {len(truths)} tasks")
        if self.suite.medium == "text" and not all(isinstance(a, str | None) for a in answers):
            raise InputError(f"the {self.suite.name} suite takes text, and no images")
        items = {truth: self._item(truth) for truth in set(truths)}
        slots = [Slot(items[truth], place) for place, truth in enumerate(truths)]
        try:
            self.prepare()
            grades = self._graded(slots, answers, seconds) if slots else []
        except Exception as error:
            grades = [_unscored(error)] * len(slots)
        warn_of_unscored([grade.unscored for grade in grades])
        return grades

    def _item(self, truth: str) -> Item:
        try:
            return self.training.unpack(truth)
        except (ValueError, TypeError) as error:
            raise InputError(f"a ground_truth is no {self.suite.name} item: {error}") from None

    def _graded(
        self, slots: list[Slot], answers: Sequence[Any], seconds: float | None
    ) -> list[Grade]:
        threads = Threads(self._count or 0)  # a drawing is made in a process of its own
        responses: Any = (done for _, done in work_through(self._response, answers, threads))
        jobs = zip(slots, responses, strict=True)
        if not (pool := self._pool):
            return self._judged(slots, jobs, seconds)
        grades = _within(seconds, pool, jobs, len(slots))
        with self._lock:
            if seconds and _LATE in grades and pool is self._pool:
                # Its workers may be stuck for good. They end once every other batch is due.
                self._pool = grading_pool(self.suite, self._workers)
                closer = threading.Timer(seconds, pool.close)
                closer.daemon = True
                closer.start()
        return grades

    def _response(self, answer: Any) -> Response:
        if not isinstance(answer, str | None):
            return Response(Outcome.ANSWERED, image=answer)
        if self.suite.medium == "text":
            return text_response(answer or "")
        drawn = drawing(answer or "")
        return Response(Outcome.ANSWERED, image=drawn.image, unscored=drawn.unscored)

    def _judged(
        self, slots: list[Slot], jobs: Iterable[Answer], seconds: float | None
    ) -> list[Grade]:
        """Each batch has its own calls, so that a judge that was down is asked again."""
        items = ItemSet("", [slot.item for slot in slots])
        suite = self.suite.in_run(items, self._models.identities, {})
        with (
            TemporaryDirectory() as folder,
            open_calls(Path(folder), {"model": "reward"}, self._models) as (_, calls),
        ):

            def judges(slot: Slot) -> dict[str, Model]:
                return {name: calls.judge(one, slot) for name, one in suite.identities.items()}

            threads = Threads(self._models.concurrency(of_judges=True))
            with closing(grading_pool(suite, threads, judges)) as pool:
                in_files = (_in_file(Path(folder), *job) for job in jobs)
                return _within(seconds, pool, in_files, len(slots))


def _within(
    seconds: float | None, pool: Pool[Answer, Graded], jobs: Iterable[Answer], count: int
) -> list[Grade]:
    end = time.monotonic() + (seconds or math.inf)
    futures = [pool.submit(job) for job in takewhile(lambda _: time.monotonic() < end, jobs)]
    wait(futures, seconds and max(0, end - time.monotonic()))
    return [*map(_grade, futures), *[_LATE] * (count - len(futures))]


def _grade(future: Future[Graded]) -> Grade:
    if not future.done():
        return _LATE
    if error := future.exception():
        return _unscored(error)
    result, grade = future.result()
    # An image that cannot be read was damaged on its way here, and not by the policy.
    return Grade(unscored=result.detail) if result.status == Outcome.MISSING else grade


def _unscored(error: BaseException) -> Grade:
    return Grade(unscored=f"{type(error).__name__}: {error}"[:300])


def _in_file(folder: Path, slot: Slot, response: Response) -> Answer:
    """A judge is shown files."""
    if response.image is None:
        return slot, response
    try:
        content = as_png(response.image)
    except UnreadableImage as error:
        return slot, Response(Outcome.MISSING, detail=str(error))
    (path := folder / f"{slot.repeat}.png").write_bytes(content)
    return slot, replace(response, image=path)
