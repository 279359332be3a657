"""Grade one sample, and say why in the Markdown that Inspect's viewer shows."""

import json
import re

from inspect_ai.scorer import Score
from inspect_ai.solver import TaskState

from realitybench.core.run.grading import SCORED
from realitybench.core.summary import is_non_answer
from realitybench.core.types import Check, Grade, Slot
from realitybench.inspect_tasks.context import context_of
from realitybench.inspect_tasks.replies import response_of


def score_of(state: TaskState) -> Score:
    """Blocks while the answer is drawn and graded."""
    context = context_of(state.metadata)
    suite, slot = context.suite, Slot(context.by_id[str(state.sample_id)], state.epoch - 1)
    response = response_of(state.output, suite.medium, context.setup.svg_size)
    result, grade = context.graders.submit((slot, response)).result()
    kept = {"status": result.status, "scores": dict(result.scores), "detail": result.detail}
    scores = dict(result.scores)
    why = _explanation(grade) if result.status == SCORED else f"{result.status}: {result.detail}"
    if is_non_answer(result.status, scores):
        scores = {**suite.forfeit(slot.item), **scores}
    elif result.status != SCORED:
        return Score.unscored(reason=result.status, explanation=why, metadata=kept)
    shown = {name: scores[name] for name in suite.labels if name in scores}
    return Score(value=shown, explanation=why, metadata=kept)


def _explanation(grade: Grade) -> str:
    failed = [check for check in grade.checks if not check.passed]
    head = f"{len(grade.checks) - len(failed)} of {len(grade.checks)} checks passed."
    return "\n\n".join([head, *map(_failure, failed)])


def _failure(check: Check) -> str:
    lines = [f"expected: {check.expected}", f"observed: {check.observed}"]
    for name, value in check.evidence.items():
        if not isinstance(value, list | tuple):
            lines.append(f"{name}: {_text(value)}")
        elif value:
            lines += [f"{name}:", *(f"  {_text(entry)}" for entry in value)]
    body = "\n".join(lines)
    # The evidence quotes the model, which must not be able to close the fence.
    fence = "`" + max(["``", *re.findall("`+", body)], key=len)
    return f"Failed `{check.name}`\n\n{fence}text\n{body}\n{fence}"


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
