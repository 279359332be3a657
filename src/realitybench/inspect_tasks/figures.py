"""A log's samples go through the runner's own summary, and come out as Inspect's metrics."""

import math
from collections.abc import Sequence

from inspect_ai.scorer import SampleScore, Score
from inspect_ai.solver import TaskState

from realitybench.core.errors import InputError
from realitybench.core.run.grading import Result
from realitybench.core.summary import summarize
from realitybench.core.types import Slot
from realitybench.inspect_tasks.context import context_of, plain_errors

FIRST = ("solved", "reality_score")  # Inspect lists a log by its first metric; web has Demo first


@plain_errors()
def status_of(state: TaskState) -> Score:
    """Carries the newest grade's result. Inspect numbers the names of appended scores."""
    grades = [
        s for name, s in (state.scores or {}).items() if name.startswith("realitybench_grade")
    ]
    if not grades or not (kept := grades[-1].metadata):
        raise InputError("realitybench_summary needs the score of realitybench_grade")
    metadata = {"scores": kept["scores"], "repeat": state.epoch - 1}
    return Score(value=kept["status"], explanation=grades[-1].explanation, metadata=metadata)


def figures_of(samples: Sequence[SampleScore]) -> dict[str, float]:
    if not samples:
        return {}
    context, results = context_of(samples[0].sample_metadata), []
    for sample in samples:
        kept = sample.score.metadata or {}
        slot = Slot(context.by_id[str(sample.sample_id)], kept["repeat"])
        results.append((slot, Result(sample.score.as_str(), kept["scores"])))
    summary = summarize(context.suite, "", context.items, results)

    values = {name: estimate.value for name, estimate in summary.metrics.items()}
    values = values or dict.fromkeys(context.suite.headline, math.nan)
    figures = dict(sorted(values.items(), key=lambda pair: pair[0] not in FIRST))
    for name, estimate in summary.metrics.items():
        figures |= {f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    for name, estimate in summary.answered_only.items():
        if estimate.value != values.get(name):
            figures[f"{name}_answered_only"] = estimate.value
    return {**figures, **summary.tallies, **{s: n for s, n in summary.counts.items() if n}}
