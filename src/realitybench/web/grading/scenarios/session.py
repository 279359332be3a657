"""An app behind a login: signing in once, and a session that ends in the middle of a journey."""

from typing import NamedTuple

from realitybench.web.app.tab import Storage
from realitybench.web.app.visit import AppVisit
from realitybench.web.browser.input_devices import Stuck
from realitybench.web.browser.user import User
from realitybench.web.browser.visit import Visit
from realitybench.web.grading import wording
from realitybench.web.grading.scenarios.attempt import (
    FOR_REQUEST_MS,
    Observation,
    attempt,
    perform,
    prepare_for,
)
from realitybench.web.tasks.schema import Journey


class SignedIn(NamedTuple):
    session: Storage
    passed: bool = True


async def sign_in(visit: Visit) -> SignedIn:
    login = visit.task.session.login
    assert login and isinstance(visit, AppVisit)
    await visit.open_at(login.start)
    await visit.start_reading()
    accepted, start = visit.backend.writes_accepted, len(visit.seen)
    await perform(User(visit), login.steps)
    await visit.wait(FOR_REQUEST_MS)
    if visit.backend.writes_accepted == accepted:
        writes = [call for call in visit.backend.calls if call.writes]
        raise Stuck(f"it sent {writes[-1]}" if writes else "no request was sent")
    for words in login.shows:
        if not wording.contains(visit.seen[start:], words):
            raise Stuck(f"{words!r} is not shown")
    return SignedIn(await visit.tab.stored())


async def session_ends(visit: Visit, journey: Journey) -> Observation:
    page = visit.task.session.login_page
    assert page and isinstance(visit, AppVisit)
    await prepare_for(visit, user := User(visit), journey)
    visit.backend.session_ends_at = journey.endpoint
    made = await attempt(visit, user, journey)
    if not made.calls:
        raise Stuck("no request was sent, so none could fail")
    visit.evidence.screenshot = None
    if visit.is_at(page):
        return Observation(True, f"it went to {page}")
    shown = wording.quote(made.news)
    return Observation(False, f"it stayed at {visit.tab.location}, and showed {shown}")
