"""What Inspect registers for scoring. The library is loaded on first use.

There are two scorers because Inspect hides unscored samples from a scorer's metrics, and a summary
must see them: it counts failed calls, and gives an unfinished web run no headline.
"""

from collections.abc import Callable

import anyio
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import TaskState

MOST_AT_ONCE = 256  # `inspect score` hands over a whole log at once


def _unprefixed(factory: Callable[[], Scorer]) -> Callable[[], Scorer]:
    """A log names a scorer without its package, and `inspect score` looks for just that name."""
    factory.__module__ = ""
    return factory


@metric(scores="unreduced")
def graded() -> Metric:
    """With a metric, the scorer is listed in the results, which count its unscored samples."""

    def count(scores: list[SampleScore]) -> Value:
        return len(scores)

    return count


@metric(scores="unreduced")  # F1 is no mean, so an item's epochs must not be averaged first
def summary() -> Metric:
    def figures(scores: list[SampleScore]) -> Value:
        from realitybench.inspect_tasks.figures import figures_of

        return figures_of(scores)

    return figures


@scorer(metrics=[graded()])
@_unprefixed
def realitybench_grade() -> Scorer:
    """An answer's scores and failed checks. A non-answer is wrong, and a failed call unscored."""
    threads = anyio.CapacityLimiter(MOST_AT_ONCE)  # our own, or Inspect's would all be waiting

    async def score(state: TaskState, target: Target) -> Score:
        from realitybench.inspect_tasks.scores import score_of

        return await anyio.to_thread.run_sync(
            score_of, state, limiter=threads, abandon_on_cancel=True
        )

    return score


@scorer(metrics=[summary()])
@_unprefixed
def realitybench_summary() -> Scorer:
    """Every sample's status. It follows `realitybench_grade`, and passes that result on."""

    async def score(state: TaskState, target: Target) -> Score:
        from realitybench.inspect_tasks.figures import status_of

        return status_of(state)

    return score
