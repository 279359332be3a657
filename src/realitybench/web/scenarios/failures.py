"""The server fails. The page must say so, claim no success, lose nothing, and allow a retry."""

import re
from contextlib import suppress
from dataclasses import dataclass

from realitybench.web import messages
from realitybench.web.backend import SERVER_ERROR, Failure
from realitybench.web.hands import Stuck
from realitybench.web.messages import Confirmation
from realitybench.web.scenarios.attempt import (
    Attempt,
    Verdict,
    attempt,
    conclude,
    perform,
    prepare,
)
from realitybench.web.task import Journey, Step, Upload
from realitybench.web.user import DISMISS, NO, RETRY, User
from realitybench.web.visit import Text, Visit


@dataclass(frozen=True)
class Contrast:
    """What the same steps led to when the server answered."""

    good: Attempt
    confirmation: Confirmation
    empty_state: list[Text]  # "no results" does not report a failure


@dataclass(frozen=True)
class Failed:
    says: Verdict
    keeps: Verdict
    retry: Verdict
    faked: bool = False


async def failing(visit: Visit, journey: Journey, failure: Failure, contrast: Contrast) -> Failed:
    user = User(visit)
    if journey.steps:
        await prepare(visit, user, journey.after)
    visit.backend.failing[journey.endpoint] = failure
    made = await attempt(visit, user, journey)
    if not made.calls:
        raise Stuck("no request was sent, so none could fail")
    errors = [SERVER_ERROR, visit.task.endpoints[journey.endpoint].refusal.error]
    says, faked = _judge_message(made, contrast, errors)
    visit.backend.failing.clear()
    lost = await _lost(visit, user, journey, failure)
    keeps = Verdict(not lost, f"it lost {', '.join(lost)}" if lost else "all was kept")
    try:
        retry = await _retry(visit, user, journey, contrast.good)
    except Stuck as stuck:
        retry = Verdict(False, str(stuck))
    return Failed(says, keeps, retry, faked)


def _judge_message(made: Attempt, contrast: Contrast, errors: list[str]) -> tuple[Verdict, bool]:
    good, journey = contrast.good, made.journey
    news = [text for text in made.news if messages.is_statement(text, made.typed)]
    # A counter or clock that has moved on says nothing new.
    standing = {re.sub(r"\d+", "#", text.words) for text in made.before}
    news = [text for text in news if re.sub(r"\d+", "#", text.words) not in standing]
    # An early "Added!" is taken back by the time that all has settled.
    news = [text for text in news if text not in made.pending or text in made.final]
    claims = contrast.confirmation.claimed_in(news, errors)
    if not journey.steps:  # on loading, a page's own text comes in too; only rows are claims
        claims = [text for text in claims if contrast.confirmation.is_mimicked_by(text)]
    said = messages.new(news, good.before, good.during, good.after, claims)
    plain = messages.new(said, contrast.empty_state)

    def reports_failure(text: Text) -> bool:
        if messages.FAILURE.search(text.words) or any(messages.contains([text], e) for e in errors):
            return True
        is_label = text.on_control and len(text.words.split()) <= 3  # a bare Retry button
        is_idle = messages.is_busy(text) and not messages.is_trouble(text)
        return text in plain and not (is_label or is_idle or messages.is_page_number(text))

    said = list(filter(reports_failure, said))
    if claims:
        return Verdict(False, f"it claimed success: {messages.quote(claims)}"), True
    if not said:
        pretends = not journey.confirms and not made.unmet()
        return Verdict(
            False, "it went on as if it had worked" if pretends else "it said nothing"
        ), pretends
    return Verdict(True, f"it said {messages.quote(said)}"), False


async def _lost(visit: Visit, user: User, journey: Journey, failure: Failure) -> list[str]:
    lost = [repr(words) for words in journey.keeps if not messages.contains(visit.visible, words)]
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
        if control.kind in ("choice", "toggle", "number") or not messages.contains(
            visit.visible, str(words)
        ):
            lost.append(f"the {step.set}")
    return lost


async def _retry(visit: Visit, user: User, journey: Journey, good: Attempt) -> Verdict:
    backend = visit.backend
    visit.note("the server works again")
    since = len(backend.calls)
    backend.holding = journey.endpoint
    await user.press_new(RETRY, [])
    if not backend.held:  # an "are you sure?" may have stayed open
        with suppress(Stuck):
            await user.press_new(["yes", "confirm", "delete", "remove"], NO)
    if not backend.held:  # there is no such button, or it only led back to the form
        await _do_again(visit, user, journey)
    again = await conclude(visit, journey, good.before, len(visit.seen), since)
    if not again.calls:
        return Verdict(False, "trying again sent no request")
    # What the happy path gets wrong is counted there.
    unmet = [fault for fault in again.unmet() if fault not in good.unmet()]
    return Verdict(not unmet, "; ".join(unmet) or "trying again worked")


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
