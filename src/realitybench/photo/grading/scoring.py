"""Grade one reply to one photo."""

import json
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from realitybench.core.summary import NO_VERDICT
from realitybench.core.types import Check, Grade
from realitybench.photo.briefs import VERDICT, AnswerKey, problems_key
from realitybench.photo.grading import field_scores, figures
from realitybench.photo.grading.answer_matching import has_form, mark
from realitybench.photo.grading.replies import ParsedReply, read_reply
from realitybench.photo.grading.truth import Truth
from realitybench.photo.problems import PROBLEMS, reasons

MOST_SHOWN = 1000  # characters of a value, in a check


def grade_reply(truth: Truth, prompt: str, text: str) -> Grade:
    asked = truth.asked_keys(prompt)
    reply = read_reply(text, [VERDICT, *asked])
    said = reply.values.get(VERDICT)
    listed = problems_key(asked) if truth.has_field_prompt else None
    fault = _grammar_fault(reply, asked, prompt, listed)
    scores = {figures.IN_GRAMMAR: float(not fault), NO_VERDICT: float(not isinstance(said, bool))}
    checks = []
    if isinstance(said, bool):
        scores |= _verdict_scores(truth, said)
    if truth.acceptability_scored:
        is_right = said is truth.acceptable
        expected = shown(truth.acceptable) + ("" if is_right else _why(truth))
        checks.append(Check(VERDICT, is_right, expected, _seen(reply, VERDICT)))

    marks = {}
    for name, key in truth.scored_keys().items():
        marks[name] = credit = mark(key, truth.answers[name], reply.values.get(name))
        expected = shown(truth.answers[name]) + (f" within {key.tolerance:g}" * bool(key.tolerance))
        checks.append(Check(name, credit == 1, expected, _seen(reply, name), {"credit": credit}))
    credits = list(marks.values())
    if listed:
        scores |= field_scores.scores(truth, reply.values if isinstance(said, bool) else None)
        if (named := scores.get(figures.PROBLEMS_NAMED)) is not None:
            credits.append(named)
            expected, seen = shown(truth.problems), _seen(reply, listed)
            checks.append(Check(listed, named == 1, expected, seen, {"credit": named}))
    wanted = "one bare JSON object with the asked keys and types"
    checks.append(Check(figures.IN_GRAMMAR, not fault, wanted, fault or "that"))
    scores |= _documentation_scores(truth, marks)
    # The two losses are added, so that what a verdict costs does not depend on the readings.
    is_wrong = truth.acceptability_scored and said is not truth.acceptable
    loss = is_wrong * truth.wrong_verdict_cost + 1 - fmean(credits or [1.0])
    return Grade(scores, checks, reward=1 - loss / 2 if isinstance(said, bool) else 0.0)


def forfeit(truth: Truth) -> dict[str, float]:
    """The wrong verdict, and no right answer."""
    marks = dict.fromkeys(truth.scored_keys(), 0.0)
    wrong = _verdict_scores(truth, not truth.acceptable)
    wrong |= field_scores.scores(truth, None) if truth.has_field_prompt else {}
    return {figures.IN_GRAMMAR: 0.0, **wrong, **_documentation_scores(truth, marks)}


def shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:MOST_SHOWN]


def _why(truth: Truth) -> str:
    if truth.acceptable:
        return ". The photo meets every part of the requirement."
    return f". {reasons(problems)}" if (problems := truth.known_problems()) else ""


def _verdict_scores(truth: Truth, said: bool) -> dict[str, float]:
    """A frame has only the scores whose means it belongs in."""
    scores = {}
    if truth.acceptability_scored and truth.random and said:
        scores[figures.PRECISION] = float(truth.acceptable)
    if truth.acceptability_scored and truth.acceptable:
        scores[figures.RECALL] = float(said)
    return scores


def _documentation_scores(truth: Truth, marks: Mapping[str, float]) -> dict[str, float]:
    by_key = {figures.key_score(truth.environment, name): credit for name, credit in marks.items()}
    return {figures.DOCUMENTATION: fmean(marks.values()), **by_key} if marks else {}


def _seen(reply: ParsedReply, name: str) -> str:
    return shown(reply.values[name]) if name in reply.values else "no answer"


def _grammar_fault(
    reply: ParsedReply, asked: Mapping[str, AnswerKey], prompt: str, listed: str | None
) -> str | None:
    """`listed` is the key for the problems, if the prompt is a field prompt."""
    if not reply.bare:
        return "other text, or a key given twice" if reply.values else "no one JSON object"
    keys = {
        VERDICT: AnswerKey("boolean"),
        **({listed: AnswerKey("list")} if listed else {}),
        **asked,
    }
    if extra := [name for name in reply.values if name not in keys]:
        return f"{shown(extra[0])} was not asked for"
    for name, key in keys.items():
        if name not in reply.values:
            return f"{shown(name)} is missing"
        if listed and name in asked and reply.values[name] is None:
            continue
        if not has_form(key, reply.values[name]):
            return f"{shown(name)} has another type"
        if name == listed and not set(reply.values[name]) <= PROBLEMS.keys():
            return f"{shown(name)} names one that is not on its list"
        # Only our own prompt is known to offer these choices.
        is_offered = key.choices and f"({key.form}{', or null' * bool(listed)})" in prompt
        if is_offered and reply.values[name] not in key.choices:
            return f"{shown(name)} is none of its choices"
    return None
