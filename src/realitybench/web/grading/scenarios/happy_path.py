"""The happy path, an empty reply, and a double click."""

import base64
import email
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from realitybench.web.browser.backend import Call
from realitybench.web.browser.input_devices import Stuck
from realitybench.web.browser.user import User, file_content
from realitybench.web.browser.visit import Text, Visit
from realitybench.web.grading import wording
from realitybench.web.grading.scenarios.attempt import (
    FAKED,
    FOR_MESSAGE_MS,
    FOR_REQUEST_MS,
    FOR_THE_REST_MS,
    WRITTEN_TWICE,
    Attempt,
    Observation,
    attempt,
    last_typed,
    perform,
    prepare,
    prepare_for,
    repeats_a_write,
    watch,
)
from realitybench.web.grading.vocabulary import EMPTINESS, FAILURE, SUCCESS, UNDECIDED
from realitybench.web.tasks.schema import Journey, Upload

# A user who gets no answer presses again, at these intervals. No timer guards against them all.
IMPATIENCE_MS = (700, 2500)


class HappyResult(NamedTuple):
    attempt: Attempt
    checks: dict[str, Observation]  # by the part of their id after the journey's
    works: bool  # the server got the right request, and the user its answer
    unnamed: list[str]  # the controls met on the way that have no accessible name
    faint: list[str]  # the texts met on the way that are hard to read

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks.values())


async def happy_path(visit: Visit, journey: Journey) -> HappyResult:
    unnamed: list[str] = []
    faint: list[str] = []

    async def audit() -> None:
        for found, more in zip((unnamed, faint), await visit.tab.ask("audit"), strict=True):
            found += more

    visit.after_each_step = audit
    await prepare_for(visit, user := User(visit), journey)
    made = await attempt(visit, user, journey)
    await audit()
    if not made.calls:
        shown = wording.new(made.during + made.after, made.before)
        others = [str(call) for call in visit.backend.calls if not call.endpoint]
        observed = f"it sent {others[0]}" if others else "it sent no request"
        harm = FAKED if _claims_unasked(made, visit) else None
        missed = Observation(False, f"{observed}, and showed {wording.quote(shown)}", harm)
        return HappyResult(made, {"request": missed, "answer": missed}, False, unnamed, faint)
    wrong, unmet = _wrong_in_request(made), made.unmet()
    twice = [f"one press sent {len(made.calls)} requests"] * repeats_a_write(made.calls)
    sent = "; ".join([*wrong, *twice, f"it sent {made.calls[-1]}"])
    checks = {
        "request": Observation(not wrong and not twice, sent, WRITTEN_TWICE if twice else None),
        "answer": Observation(
            not unmet, "; ".join([*unmet, f"it showed {wording.quote(made.news)}"])
        ),
    }
    if journey.shows_loading:
        said = wording.new(made.pending, made.before, made.final)
        loading = bool(said) or made.spins
        checks["loading"] = Observation(loading, f"while it waited it showed {wording.quote(said)}")
    return HappyResult(made, checks, not wrong and not unmet, unnamed, faint)


def _wrong_in_request(made: Attempt) -> list[str]:
    journey, call = made.journey, made.calls[-1]
    wrong = call.mismatches(journey.sends)
    wrong += [f"the {name} header is missing or wrong" for name in call.lacks]
    for step in journey.steps:
        if journey.uploads and isinstance(step.to, Upload):
            content = file_content(step.to).ljust(step.to.bytes)
            if content not in call.body and base64.b64encode(content) not in call.body:
                wrong.append("the body does not hold the file")
            elif (name := journey.upload_field) and _multipart(call).get(name) != content:
                wrong.append(f"the file is not in a multipart field named {name!r}")
    return wrong


def _multipart(call: Call) -> dict[object, object]:
    head = f"Content-Type: {call.headers.get('content-type')}\r\n\r\n".encode("latin-1")
    return {
        part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
        for part in email.message_from_bytes(head + call.body).walk()
    }


async def own_records(visit: Visit) -> Observation:
    """For a page that has sent nothing: whether it has records, or takes changes, all the same."""
    user, later = User(visit), [j for j in visit.task.journeys if j.after and j.steps]
    await visit.open()
    await watch(visit, FOR_REQUEST_MS)
    in_rows = [step.press for j in later for step in j.steps if step.press and step.near]
    lists = any(not journey.steps and journey.shows for journey in visit.task.journeys)
    has_rows = lists and (
        await visit.tab.ask("hasFilledTable") or any([await user.has(name) for name in in_rows])
    )
    if has_rows:
        return Observation(False, "it shows records that it never asked the server for", FAKED)
    for journey in later:
        with suppress(Stuck):
            if (
                _claims_unasked(await attempt(visit, user, journey), visit)
                and not visit.backend.calls
            ):
                return Observation(False, f"it lets one {journey.name} with no request", FAKED)
    return Observation(True, "it has none")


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
    if any(SUCCESS.search(text.words) for text in calm):
        return True
    if any(FAILURE.search(text.words) for text in said):
        return False
    if journey.empty is not None and any(EMPTINESS.search(t.words) for t in said):
        return True
    if calm != said:
        return False
    if not journey.confirms and not made.unmet():
        return True
    return any(not text.alarming and not UNDECIDED.search(text.words) for text in calm)


class EmptyState(NamedTuple):
    check: Observation
    texts: list[Text]

    @property
    def passed(self) -> bool:
        return self.check.passed


async def empty_reply(visit: Visit, journey: Journey, good: Attempt) -> EmptyState:
    await prepare_for(visit, user := User(visit), journey)
    visit.backend.replies[journey.endpoint] = journey.empty
    made = await attempt(visit, user, journey)
    # A page may show its empty state from the start, and take it away when rows come.
    said = [
        text
        for text in wording.new(made.after, good.after)
        if wording.is_statement(text, made.typed)
        and not wording.misreports(text)
        and not wording.is_busy(text)
        and not wording.is_page_number(text)
    ]
    left = [words for words in made.journey.hides if wording.contains(made.final, words)]
    is_said = wording.contains(said, journey.empty_says) if journey.empty_says else bool(said)
    check = Observation(
        bool(made.calls) and is_said and not left, f"it showed {wording.quote(said)}"
    )
    return EmptyState(check, made.after)


async def double_click(visit: Visit, journey: Journey) -> Observation:
    user, backend = User(visit), visit.backend
    await prepare(visit, user, journey)
    for step in journey.steps[:-1]:
        await user.do(step)
    await visit.wait(FOR_REQUEST_MS)  # a search while typing is not the button's doing
    since, earlier = len(backend.calls), backend.calls_to(journey.endpoint)
    backend.holding = journey.endpoint
    await perform(user, journey.steps[-1:], clicks=2)
    for ms in IMPATIENCE_MS:
        await visit.wait(ms)
        if visit.awaits_reply:  # and has not given up
            await user.press_again(journey.steps[-1])
    # Mending a typo must not unlock the button. The text ends as it was: it is the same write.
    typed, writes = last_typed(visit.task, journey), any(call.writes for call in backend.held)
    if typed and writes and visit.awaits_reply:
        await user.retype(typed, str(typed.to), str(typed.to))
        if visit.awaits_reply:
            await user.press_again(journey.steps[-1])
    await visit.wait(FOR_MESSAGE_MS)
    if not backend.held:
        await visit.wait(FOR_REQUEST_MS, until_request=True)
    backend.release()
    await watch(visit, FOR_THE_REST_MS)
    calls = backend.calls_to(journey.endpoint, since)
    # Two clicks on Next may well ask for two different pages.
    repeats = Counter(
        "the same" if call.typed and call.writes else (call.label, call.body) for call in calls
    )
    sent = max(repeats.values(), default=0)
    needless = bool(earlier) and not (earlier[-1].typed and earlier[-1].writes)
    harm = WRITTEN_TWICE if sent > 1 and repeats_a_write(calls) else None
    return Observation(sent == 1 or (sent == 0 and needless), f"it sent {len(calls)}", harm)
