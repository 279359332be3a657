"""The scenarios that a task spells out: invalid input, replies out of order, and its own."""

import re
from contextlib import suppress

from realitybench.web.browser.button_names import DISMISS
from realitybench.web.browser.input_devices import Keyboard, Stuck
from realitybench.web.browser.user import User
from realitybench.web.browser.visit import Text, Visit
from realitybench.web.grading import wording
from realitybench.web.grading.scenarios.accessibility import overflows, shown_focus
from realitybench.web.grading.scenarios.attempt import (
    FOR_MESSAGE_MS,
    FOR_REQUEST_MS,
    FOR_THE_REST_MS,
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
from realitybench.web.tasks.schema import (
    Invalid,
    Journey,
    Race,
    Scenario,
    Step,
    Upload,
    Value,
    WebTask,
)


async def invalid_input(visit: Visit, case: Invalid) -> Observation:
    user, journey = User(visit), visit.task.journey(case.journey)
    visit.tab.utc_offset = case.utc_offset
    await prepare(visit, user, journey)
    if to_explain := _to_explain(case):
        await visit.start_reading()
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
    reacts = barred or {text for text in visit.seen[start:] if not text.in_field} - set(before)
    if not reacts and await _needs_a_reason(user, to_explain):
        return Observation(False, "it sent nothing, and did not say why")
    if await _drop_instead(visit, user, journey, case) and (
        calls := visit.backend.calls_to(journey.endpoint, since)
    ):
        return Observation(False, f"once the file was dropped on it, it sent {calls[0]}")
    return Observation(True, f"it sent nothing{barred}")


async def _drop_instead(visit: Visit, user: User, journey: Journey, case: Invalid) -> bool:
    """A page with a drop zone has two ways in for a file, and each needs its guard."""
    steps = changed(journey.steps, case.change)
    for number, step in enumerate(steps):
        if step.set in case.change and step.set and isinstance(step.to, Upload):
            await user.drop(step.set, step.to)
            with suppress(Stuck):
                await perform(user, steps[number + 1 :])
            await visit.wait(FOR_REQUEST_MS)
            return True
    return False


def _to_explain(case: Invalid) -> dict[str, Value]:
    """An empty field speaks for itself."""
    return {
        name: value
        for name, value in case.change.items()
        if not isinstance(value, bool | list) and str(value).strip()
    }


async def _needs_a_reason(user: User, entered: dict[str, Value]) -> bool:
    """A field that the page has corrected needs none."""
    for name, value in entered.items():
        if isinstance(value, Upload) or await user.holds(name, value):
            return True
    return False


async def out_of_order(visit: Visit, race: Race) -> Observation:
    user, backend, journey = User(visit), visit.backend, visit.task.journey(race.journey)

    async def asks(steps: list[Step]) -> bool:
        since = len(backend.calls)
        await perform(user, steps)
        await visit.wait(FOR_MESSAGE_MS * 2)
        return bool(backend.calls_to(journey.endpoint, since))

    visit.tab.utc_offset = race.utc_offset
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
    await visit.start_reading()
    shown = visit.visible + await in_menus(visit, race.shows, visit.visible)
    faults = _unmet(race.shows, race.hides, shown, shown)
    return Observation(not faults, "; ".join(faults) or "it shows the newest")


async def own_scenario(visit: Visit, case: Scenario, user: User | None = None) -> Observation:
    user, backend, journey = user or User(visit), visit.backend, visit.task.journey(case.journey)
    visit.tab.utc_offset = case.utc_offset
    if case.after is not None:
        journey = journey.model_copy(update={"after": case.after or None})
    await prepare_for(visit, user, journey)
    if case.reply is not None:
        backend.replies[journey.endpoint] = case.reply
    if case.fails:
        backend.failing[journey.endpoint] = "500"
    if any((case.shows, case.hides, case.cells, case.says, case.as_text, case.notice)):
        await visit.start_reading()
    since, before, start = len(backend.calls), visit.visible, len(visit.seen)
    if not journey.steps:
        await load(visit, user, journey)
    if case.steps is None:
        await perform(user, changed(journey.steps, case.change))
    faults = await _take_steps(visit, user, case)
    await watch(visit, FOR_REQUEST_MS)
    calls, seen = backend.calls_to(journey.endpoint, since), visit.seen[start:] + visit.visible
    if not calls and (case.sends is not None or case.reply is not None):
        raise Stuck("no request was sent")

    shown, left = seen if calls else visit.visible, seen if case.reply else visit.visible
    listed = await in_menus(visit, case.shows, shown)
    faults += _unmet(case.shows, case.hides, shown + listed, left + listed)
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


def with_other_controls(task: WebTask) -> list[Scenario]:
    """Enough scenarios to work every control that no journey does, such as Back."""
    worked = {step.set or step.press for journey in task.journeys for step in journey.steps}
    cases = []
    for case in task.scenarios:
        own = {step.set or step.press for step in case.steps or [] if not step.optional}
        if own - worked - {None}:
            cases.append(case)
            worked |= own
    return cases


async def by_keyboard(visit: Visit, case: Scenario) -> Observation:
    found = await own_scenario(visit, case, user := User(visit, Keyboard))
    return shown_focus(user) if found.passed else found._replace(harm=None)


async def _take_steps(visit: Visit, user: User, case: Scenario) -> list[str]:
    """The scenario's own. Gives what is amiss on the way."""
    faults, before, notices = [], visit.visible, set[str]()
    markers = [await visit.tab.ask("stepMarkers")] if case.shows_progress else []
    for step in changed(case.steps or [], case.change):
        calls = len(visit.backend.calls)
        await user.do(step)
        if case.fails and len(visit.backend.calls) > calls:
            await visit.wait(FOR_THE_REST_MS)
            await user.press_new(DISMISS, [])
        if case.shows_progress and step.press:
            await visit.wait(FOR_MESSAGE_MS)
            markers.append(await visit.tab.ask("stepMarkers"))
        if case.notice and step.notice is not None:
            await visit.wait(FOR_REQUEST_MS)
            said = [t for t in wording.new(visit.visible, before) if not wording.is_label(t)]
            fitting = {t.words for t in said if re.search(case.notice.like, t.words, re.IGNORECASE)}
            done = f"setting the {step.set}" if step.set else f"pressing {step.press or step.key}"
            if step.notice and not fitting:
                faults.append(f"after {done} no notice stands: it says {wording.quote(said)}")
            if not step.notice and (stale := fitting & notices):
                faults.append(f"after {done} it still says {min(stale)!r}")
            notices |= fitting
    if markers and not any(
        len({states.get(key) for states in markers} - {None}) == len(markers) for key in markers[0]
    ):
        faults.append("no words, row of steps or bar tell which step this is")
    return faults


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
