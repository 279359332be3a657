"""The happy path, an empty reply, and a double click."""

import base64
from collections import Counter
from typing import NamedTuple

from realitybench.web.browser.user import User, file_content
from realitybench.web.browser.visit import Visit
from realitybench.web.grading import wording
from realitybench.web.grading.scenarios.attempt import (
    FOR_REQUEST_MS,
    Attempt,
    Observation,
    attempt,
    conclude,
    perform,
    prepare,
    prepare_for,
)
from realitybench.web.tasks.schema import Journey, Upload


class HappyResult(NamedTuple):
    attempt: Attempt
    request: Observation
    answer: Observation
    faked: bool
    unnamed: list[str]  # the controls met on the way that have no accessible name


async def happy_path(visit: Visit, journey: Journey) -> HappyResult:
    unnamed: list[str] = []

    async def note_names() -> None:
        unnamed.extend(await visit.tab.ask("unnamed"))

    visit.after_each_step = note_names
    await prepare_for(visit, user := User(visit), journey)
    made = await attempt(visit, user, journey)
    await note_names()
    if not made.calls:
        shown = wording.new(made.during + made.after, made.before)
        others = [str(call) for call in visit.backend.calls if not call.endpoint]
        observed = f"it sent {others[0]}" if others else "it sent no request"
        missed = Observation(False, f"{observed}, and showed {wording.quote(shown)}")
        return HappyResult(made, missed, missed, _claims_unasked(made, visit), unnamed)
    unmet = made.unmet()
    answer = Observation(not unmet, "; ".join([*unmet, f"it showed {wording.quote(made.news)}"]))
    return HappyResult(made, _judge_request(made), answer, False, unnamed)


def _judge_request(made: Attempt) -> Observation:
    journey, call = made.journey, made.calls[-1]
    wrong = call.mismatches(journey.sends)
    if call.typed and len(made.calls) > 1:
        wrong.append(f"one press sent {len(made.calls)} requests")
    for step in journey.steps:
        if journey.uploads and isinstance(step.to, Upload):
            content = file_content(step.to).ljust(step.to.bytes)
            if content not in call.body and base64.b64encode(content) not in call.body:
                wrong.append("the body does not hold the file")
    return Observation(not wrong, "; ".join([*wrong, f"it sent {call}"]))


def _claims_unasked(made: Attempt, visit: Visit) -> bool:
    """Whether a page that sent nothing acted as if the server had answered."""
    journey = made.journey
    if visit.requests_swallowed:
        return True
    # Rows that a page starts with cannot be told from its other text, and a page that has asked
    # this endpoint before may be working with what it got.
    if not journey.steps or visit.backend.calls_to(journey.endpoint):
        return False
    seen = wording.new(made.during + made.after, made.before)
    said = [t for t in seen if not t.on_control and wording.is_statement(t, made.typed)]
    said = [text for text in said if not wording.is_busy(text)]
    calm = [text for text in said if not wording.is_trouble(text)]
    if any(wording.SUCCESS.search(text.words) for text in calm):
        return True
    if any(wording.FAILURE.search(text.words) for text in said):
        return False
    if journey.empty is not None and any(wording.EMPTINESS.search(t.words) for t in said):
        return True
    if calm != said:
        return False
    if not journey.confirms and not made.unmet():
        return True
    return any(not text.alarming and not wording.UNDECIDED.search(text.words) for text in calm)


async def empty_reply(visit: Visit, journey: Journey) -> Attempt:
    await prepare_for(visit, user := User(visit), journey)
    visit.backend.replies[journey.endpoint] = journey.empty
    return await attempt(visit, user, journey)


def judge_empty(made: Attempt, good: Attempt) -> Observation:
    # A page may show its empty state from the start, and take it away when rows come.
    said = [
        text
        for text in wording.new(made.after, good.after)
        if wording.is_statement(text, made.typed)
        and not wording.FAILURE.search(text.words)
        and not wording.is_busy(text)
        and not wording.is_page_number(text)
    ]
    left = [words for words in made.journey.hides if wording.contains(made.final, words)]
    return Observation(bool(made.calls and said and not left), f"it showed {wording.quote(said)}")


async def double_click(visit: Visit, journey: Journey) -> Observation:
    user, backend = User(visit), visit.backend
    await prepare(visit, user, journey.after)
    for step in journey.steps[:-1]:
        await user.do(step)
    await visit.wait(FOR_REQUEST_MS)  # a search while typing is not the button's doing
    since, earlier = len(backend.calls), backend.calls_to(journey.endpoint)
    backend.holding = journey.endpoint
    await perform(user, journey.steps[-1:], clicks=2)
    calls = (await conclude(visit, journey, [], 0, since)).calls
    # Two clicks on Next may well ask for two different pages.
    repeats = Counter("the same" if call.typed else call.label for call in calls)
    sent = max(repeats.values(), default=0)
    needless = bool(earlier) and not earlier[-1].typed
    return Observation(sent == 1 or (sent == 0 and needless), f"it sent {len(calls)}")
