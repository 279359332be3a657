"""Prove the verifier on a task: its oracle passes, and each counterfactual fails as it should."""

from collections.abc import Iterator, Sequence

from realitybench.core.suite import Proof
from realitybench.core.types import Item
from realitybench.shapes.api import verify
from realitybench.shapes.drawing import draw
from realitybench.shapes.generator.counterfactuals import Counterfactual, counterfactuals
from realitybench.shapes.generator.layout import SIDE, NoLayout, lay_out
from realitybench.shapes.task.parsing import parse_task
from realitybench.shapes.verdict import RULES, Constraint, Rules, Verdict


def prove(item: Item, rule_sets: Sequence[Rules] = RULES) -> list[Proof]:
    task = parse_task(item.truth)
    try:
        oracle = lay_out(task)
    except NoLayout as error:
        return [Proof(item.id, None, f"no oracle could be drawn: {error}")]
    proofs = []
    for twin in (None, *counterfactuals(task)):
        figures, background = (twin.figures, twin.background) if twin else (oracle, task.background)
        image = draw(figures, background or "white", SIDE)
        problems = [
            f"under the {rules} rules, {fault}"
            for rules in rule_sets
            for fault in _faults(verify(image, item.truth, rules=rules), twin)
        ]
        proofs.append(Proof(item.id, twin.check if twin else None, "; ".join(problems) or None))
    return proofs


def _faults(verdict: Verdict, twin: Counterfactual | None) -> Iterator[str]:
    if twin and (verdict.passed or not any(_is_target(f, twin) for f in verdict.failures)):
        yield "the broken constraint passes"
    for failure in verdict.failures:
        if not (twin and (_is_target(failure, twin) or _is_related(failure, twin))):
            yield f"{failure.name} fails (expected {failure.expected}; seen: {failure.observed})"


def _is_target(failure: Constraint, twin: Counterfactual) -> bool:
    return (failure.name, failure.groups) == (twin.check, twin.groups)


def _is_related(failure: Constraint, twin: Counterfactual) -> bool:
    return any(name in twin.related for name in (failure.name, *failure.groups))
