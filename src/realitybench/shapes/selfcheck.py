"""Prove the verifier on a task: its oracle passes, and each counterfactual fails as it should."""

from collections.abc import Iterator, Sequence

from realitybench.core.suite import Proof
from realitybench.core.types import Item
from realitybench.shapes.drawing import draw
from realitybench.shapes.generator.counterfactuals import Counterfactual, counterfactuals
from realitybench.shapes.generator.layout import SIDE, NoLayout, lay_out
from realitybench.shapes.rules.verdict import RULES, Rules, Verdict
from realitybench.shapes.task.parsing import parse_task
from realitybench.shapes.verification import verify


def prove(item: Item, rule_sets: Sequence[Rules] = RULES) -> list[Proof]:
    task = parse_task(item.truth)
    try:
        oracle = lay_out(task)
    except NoLayout as error:
        return [Proof(item.id, None, f"no oracle could be drawn: {error}")]
    proofs = []
    for case in (None, *counterfactuals(task)):
        figures, background = (case.figures, case.background) if case else (oracle, task.background)
        image = draw(figures, background or "white", SIDE)
        problems = [
            f"under the {rules} rules, {fault}"
            for rules in rule_sets
            for fault in _faults(verify(image, item.truth, rules=rules), case)
        ]
        proofs.append(Proof(item.id, case.check if case else None, "; ".join(problems) or None))
    return proofs


def _faults(verdict: Verdict, case: Counterfactual | None) -> Iterator[str]:
    target, related = ((case.check, case.groups), case.related) if case else (None, ())
    if case and (verdict.passed or all((f.name, f.groups) != target for f in verdict.failures)):
        yield "the broken constraint passes"
    for f in verdict.failures:
        if (f.name, f.groups) != target and {f.name, *f.groups}.isdisjoint(related):
            yield f"{f.name} fails (expected {f.expected}; seen: {f.observed})"
