"""The one way to a grade, for runs, gates, Inspect and rewards."""

import marshal
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from realitybench.core.errors import InputError
from realitybench.core.io.images import UnreadableImage
from realitybench.core.suite import Suite, grader_of
from realitybench.core.types import Check, Grade, Model, Outcome, Response, Slot
from realitybench.core.workers.cluster import Cluster
from realitybench.core.workers.pool import Pool, Workers, call_where_work_is, start_pool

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


Answer = tuple[Slot, Response]
Graded = tuple[Result, Grade]
JudgesOf = Callable[[Slot], Mapping[str, Model]]


def prepare_grading(suite: Suite, workers: Workers, model: str = "") -> None:
    suite.prepare_for(model, partial(call_where_work_is, workers=workers))


def grading_pool(
    suite: Suite, workers: Workers, judges: JudgesOf | None = None
) -> Pool[Answer, Graded]:
    """Takes an answer and gives the future of its grade. Close it when done."""
    grade: Callable[[Answer], Graded] = partial(grade_one, suite, judges=judges)
    if isinstance(workers, Cluster):
        grade = partial(_grade_on_node, suite, grader_of(suite))
    return start_pool(grade, workers, lambda died: _graded(suite, Grade(unscored=str(died))))


def _grade_on_node(suite: Suite, grader: Mapping[str, str], answer: Answer) -> Graded:
    if grader_of(suite) != grader:  # as an outside suite of another version has
        raise InputError(f"the suite {suite.name} has another grader there")
    return grade_one(suite, answer)


def grade_one(suite: Suite, answer: Answer, judges: JudgesOf | None = None) -> Graded:
    slot, response = answer
    # A suite with judges also sees the black image that came with a refusal, and counts it.
    is_blocked = judges and response.outcome is Outcome.REFUSED and response.image is not None
    if response.outcome is not Outcome.ANSWERED and not is_blocked:
        return _without_answer(response.outcome, response.detail)
    if response.unscored:
        return _graded(suite, Grade(unscored=response.unscored))
    try:
        grade = suite.grade_with(slot.item, response, judges(slot) if judges else {})
    except UnreadableImage as error:
        return _without_answer(Outcome.MISSING, str(error))
    except Exception as error:  # a grader's fault must cost neither the run nor the model
        grade = Grade(unscored=f"the grader failed: {type(error).__name__}: {error}")
    return _graded(suite, replace(grade, scores={}) if grade.unscored and not judges else grade)


def _without_answer(outcome: Outcome, detail: str | None) -> Graded:
    if outcome is Outcome.FAILED:
        return Result(outcome.value, {}, detail), Grade(unscored=detail or "the call failed")
    check = Check("answer", False, "a whole answer", detail or f"it is {outcome}")
    return Result(outcome.value, {}, detail), Grade(checks=[check], reward=0.0)


def _graded(suite: Suite, grade: Grade) -> Graded:
    if grade.unscored:
        return Result(UNSCORED, grade.scores, grade.unscored), replace(grade, reward=None)
    if grade.reward is None:
        first = next((grade.scores[name] for name in suite.headline if name in grade.scores), 0.0)
        grade = replace(grade, reward=float(first))
    status = Outcome.REFUSED.value if grade.refused else SCORED
    return Result(status, grade.scores, grade.refused), grade
