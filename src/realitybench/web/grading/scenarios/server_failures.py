"""The server fails. The page must say so, claim no success, lose nothing, and allow a retry."""

import re
from contextlib import suppress
from typing import NamedTuple

from realitybench.web.browser.backend import SERVER_ERROR
from realitybench.web.browser.input_devices import Stuck
from realitybench.web.browser.user import CONFIRM, DISMISS, NO, RETRY, User
from realitybench.web.browser.visit import Text, Visit
from realitybench.web.grading import wording
from realitybench.web.grading.scenarios.attempt import (
    Attempt,
    Observation,
    attempt,
    conclude,
    perform,
    prepare_for,
)
from realitybench.web.grading.wording import Confirmation
from realitybench.web.tasks.schema import Failure, Journey, Step, Upload


class Contrast(NamedTuple):
    """What the same steps led to when the server answered."""

    good: Attempt
    confirmation: Confirmation
    empty_state: list[Text]  # "no results" does not report a failure


class Failed(NamedTuple):
    says: Observation
    keeps: Observation
    retry: Observation
    faked: bool = False


async def failing(visit: Visit, journey: Journey, failure: Failure, contrast: Contrast) -> Failed:
    await prepare_for(visit, user := User(visit), journey)
    visit.backend.failing[journey.endpoint] = failure
    made = await attempt(visit, user, journey)
    if not made.calls:
        raise Stuck("no request was sent, so none could fail")
    errors = [SERVER_ERROR, visit.task.endpoints[journey.endpoint].refusal.error]
    says, faked = _judge_message(made, contrast, errors)
    visit.backend.failing.clear()
    lost = await _lost(visit, user, journey, failure)
    keeps = Observation(not lost, f"it lost {', '.join(lost)}" if lost else "all was kept")
    try:
        retry = await _retry(visit, user, journey, contrast.good)
    except Stuck as stuck:
        retry = Observation(False, str(stuck))
    return Failed(says, keeps, retry, faked)


def _judge_message(
    made: Attempt, contrast: Contrast, errors: list[str]
) -> tuple[Observation, bool]:
    good, journey = contrast.good, made.journey
    news = [text for text in made.news if wording.is_statement(text, made.typed)]
    # A counter or clock that has moved on says nothing new.
    standing = {re.sub(r"\d+", "#", text.words) for text in made.before}
    news = [text for text in news if re.sub(r"\d+", "#", text.words) not in standing]
    # An early "Added!" is taken back by the time that all has settled.
    news = [text for text in news if text not in made.pending or text in made.final]
    claims = contrast.confirmation.claimed_in(news, errors)
    if not journey.steps:  # on loading, a page's own text comes in too; only rows are claims
        claims = [text for text in claims if contrast.confirmation.is_mimicked_by(text)]
    said = wording.new(news, good.before, good.during, good.after, claims)
    plain = wording.new(said, contrast.empty_state)

    def reports_failure(text: Text) -> bool:
        if wording.FAILURE.search(text.words) or any(wording.contains([text], e) for e in errors):
            return True
        is_label = text.on_control and len(text.words.split()) <= 3  # a bare Retry button
        is_idle = wording.is_busy(text) and not wording.is_trouble(text)
        return text in plain and not (is_label or is_idle or wording.is_page_number(text))

    said = list(filter(reports_failure, said))
    if claims:
        return Observation(False, f"it claimed success: {wording.quote(claims)}"), True
    if not said:
        pretends = not journey.confirms and not made.unmet()
        observed = "it went on as if it had worked" if pretends else "it said nothing"
        return Observation(False, observed), pretends
    return Observation(True, f"it said {wording.quote(said)}"), False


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
        # It may stand elsewhere: in a summary, or as a message that is marked as unsent.
        words = step.to.name if isinstance(step.to, Upload) else step.to
        if control.kind in ("choice", "toggle", "number") or not wording.contains(
            visit.visible, str(words)
        ):
            lost.append(f"the {step.set}")
    return lost


async def _retry(visit: Visit, user: User, journey: Journey, good: Attempt) -> Observation:
    backend = visit.backend
    visit.note("the server works again")
    since = len(backend.calls)
    backend.holding = journey.endpoint
    await user.press_new(RETRY, [])
    if not backend.held:  # an "are you sure?" may have stayed open
        with suppress(Stuck):
            await user.press_new(CONFIRM, NO)
    if not backend.held:  # there is no such button, or it only led back to the form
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
    *earlier, last = journey.steps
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
    await perform(user, [last])
