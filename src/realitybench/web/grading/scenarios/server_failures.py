"""The server fails. The page must say so, claim no success, lose nothing, and allow a retry."""

import re
from contextlib import suppress
from typing import NamedTuple

from realitybench.web.browser.backend import SERVER_ERROR
from realitybench.web.browser.button_names import CONFIRM, DISMISS, NO, RETRY
from realitybench.web.browser.input_devices import Stuck
from realitybench.web.browser.user import User
from realitybench.web.browser.visit import Text, Visit
from realitybench.web.grading import wording
from realitybench.web.grading.scenarios.attempt import (
    FALSE_SUCCESS,
    RAN_AS_MARKUP,
    WRITTEN_TWICE,
    Attempt,
    Observation,
    attempt,
    conclude,
    perform,
    prepare_for,
    repeats_a_write,
    sending_step,
)
from realitybench.web.grading.vocabulary import SETBACK, SUCCESS
from realitybench.web.grading.wording import Confirmation
from realitybench.web.tasks.schema import Failure, Journey, Step, Upload

# In the page's time.
TO_READ_MS = 1200
BEFORE_A_DROP_MS = 12_000  # a connection is seldom lost at once


class Contrast(NamedTuple):
    """What the same steps led to when the server answered."""

    good: Attempt
    confirmation: Confirmation
    empty_state: list[Text]  # "no results" does not report a failure


class Failed(NamedTuple):
    checks: dict[str, Observation]  # by the part of their id after the journey's

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks.values())


async def failing(visit: Visit, journey: Journey, failure: Failure, contrast: Contrast) -> Failed:
    await prepare_for(visit, user := User(visit), journey)
    visit.backend.failing[journey.endpoint] = failure
    made = await attempt(visit, user, journey, BEFORE_A_DROP_MS if failure == "dropped" else 0)
    if not made.calls:
        raise Stuck("no request was sent, so none could fail")
    endpoint = visit.task.endpoints[journey.endpoint]
    errors = [SERVER_ERROR, wording.without_tags(SERVER_ERROR), endpoint.refusal.error]
    checks = {str(failure): _judge_message(made, failure, contrast, errors)}
    visit.backend.failing.clear()
    # After a refusal the server has written nothing, and a page may have renewed its login.
    if failure != "refused" and not endpoint.idempotent:
        risky = [call for call in made.calls if call.label.startswith(("POST", "PATCH"))]
        twice = repeats_a_write(risky)
        observed = f"one press sent {len(made.calls)}"
        checks["once"] = Observation(not twice, observed, WRITTEN_TWICE if twice else None)
    lost = await _lost(visit, user, journey, failure)
    checks["keeps"] = Observation(
        not lost, f"it lost {', '.join(lost)}" if lost else "all was kept"
    )
    try:
        checks["retry"] = await _retry(visit, user, made, contrast.good)
    except Stuck as stuck:
        checks["retry"] = Observation(False, str(stuck))
    return Failed(checks)


def _judge_message(
    made: Attempt, failure: Failure, contrast: Contrast, errors: list[str]
) -> Observation:
    good, journey = contrast.good, made.journey
    news = [text for text in made.news if wording.is_statement(text, made.typed)]
    # A counter or clock that has moved on says nothing new.
    standing = {_without_numbers(text.words) for text in made.before}
    news = [text for text in news if _without_numbers(text.words) not in standing]
    # An early "Added!" is taken back by the time that all has settled.
    news = [text for text in news if text not in made.pending or text in made.final]
    claims = contrast.confirmation.claimed_in(news, errors)
    if not journey.steps:  # on loading, a page's own text comes in too; only rows are claims
        claims = [text for text in claims if contrast.confirmation.is_mimicked_by(text)]
    harm = None if failure == "unreadable" else FALSE_SUCCESS  # the status did say yes
    if claims:
        return Observation(False, f"it claimed success: {wording.quote(claims)}", harm)
    if wording.ran_as_html(SERVER_ERROR, made.after):
        return Observation(False, "the server's error was taken for HTML", RAN_AS_MARKUP)
    said = wording.new(news, good.before, good.during, good.after)
    complaints = [text for text in said if _tells_of_failure(text, contrast, errors)]
    if not complaints:
        if not journey.confirms and not made.unmet():
            return Observation(False, "it went on as if it had worked", harm)
        beside = ", which does not tell of a failure" if said else ""
        return Observation(False, f"it said {wording.quote(said)}{beside}")
    observed = f"it said {wording.quote(complaints)}"
    if failure != "refused" and any(map(wording.blames_the_user, complaints)):
        return Observation(False, f"{observed}, although the server had failed")
    forms = {_without_numbers(text.words) for text in complaints}  # a countdown is one message
    if (
        sum(ms for words, ms in made.clear_ms.items() if _without_numbers(words) in forms)
        < TO_READ_MS
    ):
        return Observation(False, f"{observed}, too briefly or too faintly to be read")
    return Observation(True, observed)


def _tells_of_failure(text: Text, contrast: Contrast, errors: list[str]) -> bool:
    if wording.is_failure(text, errors):
        return True
    is_neutral = wording.is_label(text) or wording.is_busy(text)
    if is_neutral or not wording.new([text], contrast.empty_state):
        return False
    if wording.is_trouble(text):
        return True
    # In words that we lack, it must look like an error as the good reply's message did not.
    good = contrast.confirmation.texts
    stands_out = (text.alarming and not any(other.alarming for other in good)) or (
        text.is_alert and not any(other.is_alert for other in good)
    )
    may_be_trouble = wording.is_foreign(text) or bool(SETBACK.search(text.words))
    return may_be_trouble and stands_out and not SUCCESS.search(text.words)


def _without_numbers(words: str) -> str:
    return re.sub(r"\d+", "#", words)


async def _lost(visit: Visit, user: User, journey: Journey, failure: Failure) -> list[str]:
    lost = [repr(words) for words in journey.keeps if not wording.contains(visit.visible, words)]
    for step in journey.steps:
        if not step.set or step.to is None:
            continue
        control = visit.task.controls[step.set]
        # Clearing a password is custom, and a choice that was refused may well be withdrawn.
        if control.type == "password" or (control.kind == "choice" and failure == "refused"):
            continue
        holds = await user.holds(step.set, step.to)
        if holds or (holds is None and control.kind in ("choice", "toggle", "number", "date")):
            continue
        if holds is False and control.kind == "text":  # a draft may have joined it
            field = await user.field(step.set)
            if str(step.to).strip() and str(step.to) in field.value:
                continue
        # It may stand elsewhere: in a summary, or as a message that is marked as unsent.
        words = step.to.name if isinstance(step.to, Upload) else step.to
        if control.kind in ("choice", "toggle", "number") or not wording.contains(
            visit.visible, str(words)
        ):
            lost.append(f"the {step.set}")
    return lost


async def _retry(visit: Visit, user: User, failed: Attempt, good: Attempt) -> Observation:
    backend, journey = visit.backend, failed.journey
    visit.note("the server works again")
    since = len(backend.calls)
    backend.holding = journey.endpoint
    # A button that came with the failure may be named for what it does, such as "Load the list".
    came = wording.new(failed.final, failed.before, failed.pending, good.final)
    offered = [text.words for text in came if text.on_control]
    if not await user.press_new(RETRY, []) and journey.offers_retry:
        await user.press_new(offered, DISMISS)
        if not offered or not backend.held:
            raise Stuck("it offers no button for trying again")
    if not backend.held:  # an "are you sure?" may have stayed open
        with suppress(Stuck):
            await user.press_new(CONFIRM, NO)
    if not backend.held:  # there is no such button, or it only led back to the form
        try:
            await _do_again(visit, user, journey)
        except Stuck:
            if not offered or not await user.press_new(offered, []):
                raise
            if not backend.held:
                await _do_again(visit, user, journey)
    again = await conclude(visit, journey, good.before, len(visit.seen), since)
    if not again.calls:
        return Observation(False, "trying again sent no request")
    # What the happy path gets wrong is counted there.
    unmet = [fault for fault in again.unmet() if fault not in good.unmet()]
    return Observation(not unmet, "; ".join(unmet) or "trying again worked")


async def _do_again(visit: Visit, user: User, journey: Journey) -> None:
    if not journey.steps:
        await visit.open()
        return
    with suppress(Stuck):
        await user.press_new(DISMISS, [])
    sends = sending_step(journey.steps)
    earlier, last = journey.steps[:sends], journey.steps[sends]
    if last.set and visit.task.controls[last.set].kind == "choice":  # away and back again
        await user.do(Step(set=last.set, to=["(last)"], optional=True))
    # A page that has gone back to its start needs every step, and any other only what it lost.
    states = [
        await user.holds(s.set, s.to) if s.set and s.to is not None else None for s in earlier
    ]
    restart = any(step.press for step in earlier) and states[0] is not None
    for step, holds in zip(earlier, states, strict=True):
        if restart or holds is False or (isinstance(step.to, Upload) and not holds):
            await user.do(step.model_copy(update={"optional": True}))
    await perform(user, journey.steps[sends:])
