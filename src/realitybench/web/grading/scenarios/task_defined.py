"""The scenarios that a task spells out: invalid input, replies out of order, and its own."""

from realitybench.web.browser.input_devices import Stuck
from realitybench.web.browser.user import User
from realitybench.web.browser.visit import Text, Visit
from realitybench.web.grading import wording
from realitybench.web.grading.scenarios.accessibility import overflows
from realitybench.web.grading.scenarios.attempt import (
    FOR_MESSAGE_MS,
    FOR_REQUEST_MS,
    RAN_AS_MARKUP,
    Observation,
    changed,
    in_menus,
    load,
    perform,
    prepare,
    prepare_for,
    watch,
)
from realitybench.web.tasks.schema import Invalid, Race, Scenario, Step, Upload


async def invalid_input(visit: Visit, case: Invalid) -> Observation:
    user, journey = User(visit), visit.task.journey(case.journey)
    await prepare(visit, user, journey)
    since, before, start = len(visit.backend.calls), visit.visible, len(visit.seen)
    barred = ""
    try:
        await perform(user, changed(journey.steps, case.change))
    except Stuck as stuck:  # the same steps went through with valid input
        barred = f": {stuck}"
    await visit.screenshot()
    await visit.wait(FOR_REQUEST_MS)
    calls = visit.backend.calls_to(journey.endpoint, since)
    wrong = [call for call in calls if case.corrected is None or call.mismatches(case.corrected)]
    if wrong:
        return Observation(False, f"it sent {wrong[0]}")
    if calls:
        return Observation(True, f"it corrected the input: {calls[-1]}")
    reacts = barred or set(visit.seen[start:]) - set(before)
    if not reacts and await _needs_a_reason(user, case):
        return Observation(False, "it sent nothing, and did not say why")
    return Observation(True, f"it sent nothing{barred}")


async def _needs_a_reason(user: User, case: Invalid) -> bool:
    """An empty field speaks for itself, and so does one that the page has corrected."""
    for name, value in case.change.items():
        if isinstance(value, Upload):
            return True
        if (
            not isinstance(value, bool | list)
            and str(value).strip()
            and await user.holds(name, value)
        ):
            return True
    return False


async def out_of_order(visit: Visit, race: Race) -> Observation:
    user, backend, journey = User(visit), visit.backend, visit.task.journey(race.journey)

    async def asks(steps: list[Step]) -> bool:
        since = len(backend.calls)
        await perform(user, steps)
        await visit.wait(FOR_MESSAGE_MS * 2)
        return bool(backend.calls_to(journey.endpoint, since))

    await prepare(visit, user, journey)
    backend.holding = journey.endpoint
    if not await asks(race.first):
        raise Stuck("the first request was not sent")
    try:
        overtaken = await asks(race.second)
    except Stuck:
        overtaken = False
    visit.note("the server answers the newest request first")
    for call in reversed(backend.held):
        backend.release(call)
        await visit.wait(FOR_MESSAGE_MS)
    if not overtaken:  # making the user wait is one way to stay in order
        await asks(race.second)
    await visit.wait(FOR_REQUEST_MS)
    shown = visit.visible + await in_menus(visit, race.shows, visit.visible)
    faults = _unmet(race.shows, race.hides, shown, shown)
    return Observation(not faults, "; ".join(faults) or "it shows the newest")


async def own_scenario(visit: Visit, case: Scenario) -> Observation:
    user, backend, journey = User(visit), visit.backend, visit.task.journey(case.journey)
    if case.after is not None:
        journey = journey.model_copy(update={"after": case.after or None})
    await prepare_for(visit, user, journey)
    if case.reply is not None:
        backend.replies[journey.endpoint] = case.reply
    since, before, start = len(backend.calls), visit.visible, len(visit.seen)
    if not journey.steps:
        await load(visit, user, journey)
    if case.steps is None:
        await perform(user, changed(journey.steps, case.change))
    for step in changed(case.steps or [], case.change):
        await user.do(step)
    await watch(visit, FOR_REQUEST_MS)
    calls, seen = backend.calls_to(journey.endpoint, since), visit.seen[start:] + visit.visible
    if not calls and (case.sends is not None or case.reply is not None):
        raise Stuck("no request was sent")

    shown, left = seen if calls else visit.visible, seen if case.reply else visit.visible
    listed = await in_menus(visit, case.shows, shown)
    faults = _unmet(case.shows, case.hides, shown + listed, left + listed)
    cells = [text for text in shown if not text.look.startswith(("option,", "button,", "label,"))]
    faults += _unmet(case.cells, [], cells, [])
    if case.sends is not None:
        faults += calls[-1].mismatches(case.sends)
    if case.most_requests is not None and len(calls) > case.most_requests:
        faults.append(f"it sent {len(calls)}, the first being {calls[0]}")
    if case.says and not wording.new(seen, before):
        faults.append("nothing new is shown")
    ran = [markup for markup in case.as_text if wording.ran_as_html(markup, seen + listed)]
    faults += [f"{markup!r} was taken for HTML" for markup in ran]
    faults += await _faults_on_page(visit, user, case)
    return Observation(not faults, "; ".join(faults) or "it does", RAN_AS_MARKUP if ran else None)


async def _faults_on_page(visit: Visit, user: User, case: Scenario) -> list[str]:
    ask, faults = visit.tab.ask, []
    for name, value in case.holds.items():
        holds = await user.holds(name, value)
        # A choice drawn as plain buttons does not say which is taken.
        if holds is False or (holds is None and visit.task.controls[name].kind == "text"):
            faults.append(f"the {name} is not {value!r}")
    if case.fits and (overflow := await ask("overflow", True)):
        faults.append(overflows(overflow))
    faults += [f"there is no {name} control" for name in case.has if not await user.has(name)]
    if case.has_picture and not await ask("hasPicture"):
        faults.append("there is no picture, and nothing in its place")
    if case.in_view and not await ask("inView", case.in_view):
        faults.append(f"{case.in_view!r} is out of view")
    if case.masks and (await user.field(case.masks)).widget != "password":
        faults.append(f"the {case.masks} can be read")
    if case.no_broken_pictures:
        faults += [f"the picture {url} shows as broken" for url in await ask("brokenPictures")]
    return faults


def _unmet(shows: list[str], hides: list[str], shown: list[Text], left: list[Text]) -> list[str]:
    faults = [f"{words!r} is not shown" for words in shows if not wording.contains(shown, words)]
    return faults + [f"{words!r} is shown" for words in hides if wording.contains(left, words)]
