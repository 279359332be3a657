"""Grade a stream of responses in workers."""

import logging
import marshal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

from realitybench.core.errors import InputError
from realitybench.core.images import UnreadableImage
from realitybench.core.judges import JudgedSuite
from realitybench.core.suite import Suite
from realitybench.core.types import Grade, Model, Outcome, Response, Slot
from realitybench.core.workers import Cluster, WorkerDied, Workers, call_where_work_is, work_through

log = logging.getLogger(__name__)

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
        values = marshal.dumps([bool(v) if v in (0, 1) else float(v) for v in self.scores.values()])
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


def prepare_grading(suite: Suite, workers: Workers, model: str = "") -> None:
    if not isinstance(suite, JudgedSuite):
        suite.prepare_for(model, partial(call_where_work_is, workers=workers))
        return
    if isinstance(workers, Cluster):
        log.warning("The judges of %s are asked from here, so Ray has nothing to do.", suite.name)
    suite.prepare()


def grade_all(
    suite: Suite, responses: Iterable[tuple[Slot, Response] | None], workers: Workers
) -> Iterator[tuple[Slot, Result, Grade]]:
    grade: Callable[[tuple[Slot, Response]], tuple[Result, Grade]] = partial(grade_one, suite)
    if isinstance(workers, Cluster):
        grade = partial(_grade_on_node, suite, dict(suite.grader))
    for (slot, _), done in work_through(grade, responses, workers):
        if isinstance(done, WorkerDied):
            yield slot, Result(UNSCORED, {}, str(done)), Grade()
        else:
            yield slot, *done


def _grade_on_node(
    suite: Suite, grader: Mapping[str, str], job: tuple[Slot, Response]
) -> tuple[Result, Grade]:
    if suite.grader != grader:  # as an outside suite of another version has
        raise InputError(f"the suite {suite.name} has another grader there")
    return grade_one(suite, job)


def grade_one(
    suite: Suite, job: tuple[Slot, Response], judges: Mapping[str, Model] | None = None
) -> tuple[Result, Grade]:
    slot, response = job
    is_judged = isinstance(suite, JudgedSuite)
    # A judged suite also sees the black image that came with a refusal, and counts it.
    if response.outcome is not Outcome.ANSWERED and not (is_judged and _is_blocked(response)):
        return Result(response.outcome.value, {}, response.detail), Grade()
    try:
        if isinstance(suite, JudgedSuite):
            grade = suite.grade(slot.item, response, judges or {})
        else:
            grade = suite.grade(slot.item, response)
    except UnreadableImage as error:
        return Result(Outcome.MISSING.value, {}, str(error)), Grade()
    except Exception as error:  # a grader's fault must cost neither the run nor the model
        if is_judged and isinstance(error, InputError | OSError):  # a missing key, a full disk
            raise
        grade = Grade(unscored=f"the grader failed: {type(error).__name__}: {error}")
    if grade.unscored:
        return Result(UNSCORED, grade.scores if is_judged else {}, grade.unscored), grade
    if grade.refused:
        return Result(Outcome.REFUSED.value, grade.scores, grade.refused), grade
    return Result(SCORED, grade.scores), grade


def _is_blocked(response: Response) -> bool:
    return response.outcome is Outcome.REFUSED and response.image is not None
