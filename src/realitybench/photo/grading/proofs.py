"""The scorer's self-check: the true reply scores 1, and one wrong key costs only that key."""

import json
from collections.abc import Iterator
from typing import Any

from realitybench.core.suite import Proof
from realitybench.core.summary import NO_VERDICT
from realitybench.photo.briefs import VERDICT, AnswerKey, Brief
from realitybench.photo.grading.figures import DOCUMENTATION, IN_GRAMMAR, RECALL, key_score
from realitybench.photo.grading.scoring import grade_reply
from realitybench.photo.grading.truth import Truth

_EXAMPLES = {"boolean": True, "integer": 200, "number": 4.88, "text": "AB-1234"}


def prove_scorer(brief: Brief) -> Iterator[Proof]:
    answers = {name: _example(key) for name, key in brief.keys.items()}
    truth = Truth(brief.name, True, True, True, True, answers, own_keys=brief.keys)
    right = {VERDICT: True, **answers}

    def proof(check: str | None, text: str, costs: set[str]) -> Proof:
        scores = grade_reply(truth, brief.prompt, text).scores
        lost = {name for name in scores if scores[name] < 1} - {NO_VERDICT, DOCUMENTATION}
        problem = None if lost == costs else f"it lost {sorted(lost)}, and not {sorted(costs)}"
        return Proof(f"{brief.name} scorer", check, problem)

    yield proof(None, json.dumps(right), set())
    yield proof(VERDICT, json.dumps({**right, VERDICT: False}), {RECALL})
    yield proof(IN_GRAMMAR, f"```json\n{json.dumps(right)}\n```", {IN_GRAMMAR})
    for name, key in brief.keys.items():
        if key.scored != "never":
            text = json.dumps({**right, name: _near_miss(key, answers[name])})
            yield proof(name, text, {key_score(brief.name, name)})


def _example(key: AnswerKey) -> Any:
    if key.type == "list":
        return [{name: _EXAMPLES[kind] for name, kind in key.fields.items()} or _EXAMPLES["text"]]
    return key.choices[0] if key.choices else _EXAMPLES[key.type]


def _near_miss(key: AnswerKey, right: Any) -> Any:
    match key.type:
        case "boolean":
            return not right
        case "integer":
            return right + 1
        case "number":
            return right + key.tolerance + 0.001
        case "choice":
            return key.choices[1]
        case "list":
            return right * 2
        case _:
            return right[:-1]
