"""Answers that need no model."""

import json
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from random import Random
from statistics import fmean
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.types import Item, Outcome, Request, Response
from realitybench.photo.briefs import VERDICT, AnswerKey, problems_key
from realitybench.photo.grading.answer_matching import SLACK, comparable, entry_of, mark
from realitybench.photo.grading.truth import Truth
from realitybench.photo.retakes.advice import INSTRUCTIONS, MOST_INSTRUCTIONS, RETAKE
from realitybench.photo.retakes.jobs import is_job
from realitybench.photo.sets.tape import READING, READING_KEY

MOST_ENTRIES = 60  # that the blind baseline tries in a list


def always_adequate(request: Request) -> Response:
    return _reply({VERDICT: True})


def oracle(request: Request) -> Response:
    if not is_job(item := request.item) or item.truth.acceptable:
        return _advising(item, [])
    from realitybench.photo.retakes.oracle import good_advice

    try:
        return _advising(item, good_advice(item.truth))
    except InputError as error:  # one job's scene, which must not stop the others
        return Response(Outcome.FAILED, detail=str(error))


def accept_at_once(request: Request) -> Response:
    return _advising(request.item, [], accepts=True)


def random_advice(request: Request) -> Response:
    draws = Random(f"{request.item.id} {request.repeat} {len(request.history)}")
    return _advising(request.item, draws.sample(list(INSTRUCTIONS), MOST_INSTRUCTIONS))


def _advising(item: Item, advice: list[str], accepts: bool = False) -> Response:
    """The true answers, and in a job this advice on a photo that is rejected."""
    answers = true_answers(item)
    if accepts and VERDICT in answers:
        answers[VERDICT] = True
    return _reply(
        {**answers, RETAKE: [] if answers[VERDICT] else advice} if is_job(item) else answers
    )


def true_answers(item: Item) -> dict[str, Any]:
    truth = item.truth
    if not isinstance(truth, Truth):
        return {READING: truth}
    asked = truth.asked_keys(item.prompt)
    answers = {name: truth.answers.get(name, key.placeholder) for name, key in asked.items()}
    if truth.has_field_prompt:
        problems = {problems_key(asked): list(truth.known_problems())}
        answers = problems | {name: truth.answers.get(name) for name in asked}
    return {VERDICT: truth.acceptable, **answers}


class Blind:
    """For each environment, the one reply that scores best on the set."""

    def __init__(self) -> None:
        self.study([])

    def study(self, items: Sequence[Item]) -> None:
        self._items = items
        self._replies: Mapping[str | None, Mapping[str, Any]] = {}

    def __call__(self, request: Request) -> Response:
        self._replies = self._replies or _best_replies(self._items)
        truth = request.item.truth
        return _reply(self._replies[truth.environment if isinstance(truth, Truth) else None])

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Blind, ()  # the suite travels to each grading worker, which needs no items


def _reply(values: Mapping[str, Any]) -> Response:
    return Response(Outcome.ANSWERED, json.dumps(values))


def _best_replies(items: Sequence[Item]) -> dict[str | None, dict[str, Any]]:
    if not isinstance(items[0].truth, Truth):
        return {None: {READING: _best_answer(READING_KEY, [item.truth for item in items])}}
    accepted = _worth_accepting([item.truth for item in items])
    asked: dict[str, dict[str, AnswerKey]] = defaultdict(dict)
    truths = defaultdict(list)
    for item in items:
        truth = item.truth
        asked[truth.environment] |= truth.asked_keys(item.prompt)
        for name in truth.scored_keys():
            truths[truth.environment, name].append(truth.answers[name])
    replies: dict[str | None, dict[str, Any]] = {
        environment: {VERDICT: environment in accepted}
        | {name: _best_answer(key, truths[environment, name]) for name, key in keys.items()}
        for environment, keys in asked.items()
    }
    field = [i.truth for i in items if i.truth.has_field_prompt and i.truth.acceptability_scored]
    sizes = Counter(truth.acceptable for truth in field)
    for environment in {item.truth.environment for item in items if item.truth.has_field_prompt}:
        own = [truth for truth in field if truth.environment == environment]
        reply = replies[environment]
        reply |= _best_field_reply(own, reply, sizes, problems_key(asked[environment]))
    return replies


def _best_field_reply(
    truths: Sequence[Truth], usual: Mapping[str, Any], sizes: Mapping[bool, int], listed: str
) -> dict[str, Any]:
    """By `wholly_right`. `sizes` has the whole set's numbers of acceptable and rejected frames."""

    def gain(reply: Mapping[str, Any]) -> float:
        return sum(
            1 / sizes[truth.acceptable]
            for truth in truths
            if truth.acceptable is reply[VERDICT]
            and (not truth.acceptable or _reads_all(truth, reply))
        )

    named = Counter(name for truth in truths for name in truth.known_problems()).most_common(1)
    rejecting = {**usual, VERDICT: False, listed: [name for name, _ in named]}
    readings = [{}, *(truth.answers for truth in truths[:MOST_ENTRIES] if truth.acceptable)]
    accepting = ({**usual, **answers, VERDICT: True, listed: []} for answers in readings)
    return max([rejecting, *accepting], key=gain)


def _reads_all(truth: Truth, reply: Mapping[str, Any]) -> bool:
    return all(mark(k, truth.answers[n], reply[n]) == 1 for n, k in truth.scored_keys().items())


def _worth_accepting(truths: Sequence[Truth]) -> set[str]:
    """Starts by accepting every environment, and changes one at a time while F1 rises."""
    scored = [truth for truth in truths if truth.acceptability_scored]
    random = Counter(truth.environment for truth in scored if truth.random)
    good = Counter(truth.environment for truth in scored if truth.acceptable)
    both = Counter(truth.environment for truth in scored if truth.random and truth.acceptable)

    def f1(accepted: set[str]) -> float:
        said, found, right = (sum(n[name] for name in accepted) for n in (random, good, both))
        return 2 / (said / right + good.total() / found) if right else 0.0

    names = sorted({truth.environment for truth in truths})
    accepted = set(names)
    while f1(changed := max((accepted ^ {name} for name in names), key=f1)) > f1(accepted):
        accepted = changed
    return accepted


def _best_answer(key: AnswerKey, truths: list[Any]) -> Any:
    if not truths:
        return key.placeholder
    if key.type == "number":  # the middle of the window that holds the most
        ordered = sorted(truths)
        ends = [bisect_right(ordered, low + 2 * key.tolerance + SLACK) for low in ordered]
        first = max(range(len(ordered)), key=lambda start: ends[start] - start)
        return (ordered[first] + ordered[ends[first] - 1]) / 2
    if key.type == "list":  # as many of the commonest entries as pay
        entries = [entry for truth in truths for entry in truth]
        by_form = {entry_of(key, entry): entry for entry in entries}
        ranked = Counter(entry_of(key, entry) for entry in entries).most_common(MOST_ENTRIES)
        lists = [[by_form[form] for form, _ in ranked[:n]] for n in range(len(ranked) + 1)]
        return max(lists, key=lambda given: fmean(mark(key, truth, given) for truth in truths))
    counts = Counter(comparable(key.type, truth) for truth in truths)
    return max(truths, key=lambda truth: counts[comparable(key.type, truth)])
