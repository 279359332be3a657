"""Grade a stream of responses on all cores."""

import marshal
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

from realitybench.core.images import UnreadableImage
from realitybench.core.suite import Suite
from realitybench.core.types import Grade, Outcome, Response, Slot
from realitybench.core.workers import WorkerDied, work_through

SCORED, UNSCORED = "scored", "unscored"


@dataclass(frozen=True, slots=True)
class Result:
    """What became of a slot, without the evidence, so that a run can keep all in memory."""

    status: str  # scored, unscored, or an outcome other than answered
    scores: Mapping[str, float]
    detail: str | None = None

    def slimmed(self) -> "Result":
        """For keeping: a tenth of the size that unpickling or parsing gives, or less."""
        # Most scores are 0 or 1, and a bool takes one byte.
        values = marshal.dumps([v == 1 if v in (0, 1) else float(v) for v in self.scores.values()])
        return _kept(sys.intern(self.status), _shared(tuple(self.scores)), values, self.detail)


@lru_cache(maxsize=1024)  # many answers come to the same result
def _kept(status: str, names: tuple[str, ...], values: bytes, detail: str | None) -> Result:
    return Result(status, _PackedScores(names, values), detail)


class _PackedScores(Mapping[str, float]):
    __slots__ = ("_names", "_values")

    def __init__(self, names: tuple[str, ...], values: bytes) -> None:
        self._names, self._values = names, values

    def __getitem__(self, name: str) -> float:
        if name not in self._names:
            raise KeyError(name)
        return float(marshal.loads(self._values)[self._names.index(name)])

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@lru_cache(maxsize=4096)
def _shared(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(sys.intern, names))


def grade_all(
    suite: Suite, responses: Iterable[tuple[Slot, Response] | None], workers: int
) -> Iterator[tuple[Slot, Result, Grade]]:
    for (slot, _), done in work_through(partial(grade_one, suite), responses, workers):
        if isinstance(done, WorkerDied):
            yield slot, Result(UNSCORED, {}, str(done)), Grade()
        else:
            yield slot, *done


def grade_one(suite: Suite, job: tuple[Slot, Response]) -> tuple[Result, Grade]:
    slot, response = job
    if response.outcome is not Outcome.ANSWERED:
        return Result(response.outcome.value, {}, response.detail), Grade()
    try:
        grade = suite.grade(slot.item, response)
    except UnreadableImage as error:
        return Result(Outcome.MISSING.value, {}, str(error)), Grade()
    except Exception as error:  # a grader's fault must cost neither the run nor the model
        grade = Grade(unscored=f"the grader failed: {type(error).__name__}: {error}")
    if grade.unscored:
        return Result(UNSCORED, {}, grade.unscored), grade
    return Result(SCORED, grade.scores), grade
