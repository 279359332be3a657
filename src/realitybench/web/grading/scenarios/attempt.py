"""Make a journey, holding the server's reply back so as to tell what came before it from after."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from realitybench.web.browser.backend import Call
from realitybench.web.browser.input_devices import Stuck
from realitybench.web.browser.user import User
from realitybench.web.browser.visit import Text, Visit
from realitybench.web.grading import wording
from realitybench.web.grading.vocabulary import LEAKED, SUCCESS
from realitybench.web.tasks.schema import Journey, Step, Upload, Value, WebTask

# In the page's time.
FOR_REQUEST_MS = 6000  # debounces, and the time to undo
FOR_MESSAGE_MS = 1000
FOR_THE_REST_MS = 14_000  # a page's own retries, and what it does late

DRAFT = "One more thing"


class Observation(NamedTuple):
    passed: bool
    observed: str
    harm: str | None = None  # one of those below, if the failure does harm


WRITTEN_TWICE, FALSE_SUCCESS = "a write made twice", "a false success"
RAN_AS_MARKUP, FAKED = "data run as markup", "a faked backend"


@dataclass(frozen=True)
class Attempt:
    journey: Journey
    calls: list[Call]  # to the journey's endpoint
    before: list[Text]  # visible before the step that sends
    during: list[Text]  # seen from then until the reply
    pending: list[Text]  # visible just before the reply
    after: list[Text]  # seen since the reply
    final: list[Text]
    clear_ms: Counter[str]  # how long each text was easy to read, since the request
    spins: bool = False  # whether a spinner stood for the request, if the journey wants one

    @property
    def typed(self) -> list[str]:
        values = (step.to for step in self.journey.steps)
        return [
            v.name if isinstance(v, Upload) else v for v in values if isinstance(v, str | Upload)
        ]

    @property
    def news(self) -> list[Text]:
        """What the reply brought, and what claimed success early and stayed."""
        early = wording.new(self.pending, self.before) if self.journey.steps else []
        stayed = [text for text in early if text in self.after and SUCCESS.search(text.words)]
        return wording.new(self.after, self.pending, self.before) + stayed

    def unmet(self) -> list[str]:
        """What the page should show of the server's answer, and does not."""
        journey = self.journey
        unmet = [
            f"{w!r} is not shown" for w in journey.shows if not wording.contains(self.after, w)
        ]
        for words in journey.hides:  # a note that "X was deleted" is not the row
            looks = {text.look for text in self.before if wording.contains([text], words)}
            if wording.contains((t for t in self.final if t.look in looks or not looks), words):
                unmet.append(f"{words!r} is still shown")
        confirms = [t for t in self.news if not (wording.misreports(t) or LEAKED.search(t.words))]
        if any(map(wording.misreports, self.news)) and not journey.shows:
            # Beside a complaint, it takes more than a stray new label to confirm.
            confirms = [text for text in confirms if SUCCESS.search(text.words)]
        if journey.confirms and not confirms:
            unmet.append("nothing says that it worked")
        return unmet


def repeats_a_write(calls: list[Call]) -> bool:
    """A server makes only one of the writes that share an idempotency key."""
    keys = [
        next((value for name, value in call.headers.items() if "idempotency" in name), number)
        for number, call in enumerate(calls)
        if call.writes
    ]
    return len(set(keys)) > 1


def served_values(task: WebTask, journey: Journey, values: dict[str, str]) -> list[str]:
    """The made-up values that reach the page only in the journey's reply."""
    replies = json.dumps(task.endpoints[journey.endpoint].model_dump())
    steps = json.dumps([step.model_dump() for step in journey.steps])
    return [value for value in values.values() if value in replies and value not in steps]


def changed(steps: list[Step], change: dict[str, Value]) -> list[Step]:
    return [
        step.model_copy(update={"to": change[step.set]}) if step.set in change else step
        for step in steps
    ]


def sending_step(steps: list[Step]) -> int:
    """Optional steps at the end are another way to the same request."""
    return max((n for n, step in enumerate(steps) if not step.optional), default=0)


def last_typed(task: WebTask, journey: Journey) -> Step | None:
    """The last step that types text, other than a password."""
    steps = (step for step in reversed(journey.steps) if step.set and isinstance(step.to, str))
    controls = ((step, task.controls[step.set or ""]) for step in steps)
    return next((s for s, c in controls if c.kind == "text" and c.type != "password"), None)


async def prepare(visit: Visit, user: User, journey: Journey) -> None:
    """Make the journeys that must come first, and open the page where this one begins."""
    await _make_earlier(visit, user, journey)
    if visit.head_for(journey) or not visit.is_open:
        await visit.open()


async def prepare_for(visit: Visit, user: User, journey: Journey) -> None:
    """A journey without steps is the page's loading, so that is left to `load`."""
    if first := journey if journey.steps else _lead_in(visit, journey):
        await prepare(visit, user, first)
    else:
        await _make_earlier(visit, user, journey)
        visit.head_for(journey)


async def load(visit: Visit, user: User, journey: Journey) -> None:
    """Bring on the request of a journey without steps, after `prepare_for`."""
    since = len(visit.backend.calls)
    if earlier := _lead_in(visit, journey):
        await perform(user, earlier.steps)
        await visit.wait(FOR_REQUEST_MS, until_request=True)
    if not earlier or not visit.backend.calls_to(journey.endpoint, since):
        await visit.open()


def _lead_in(visit: Visit, journey: Journey) -> Journey | None:
    """The journey whose end may load what this one shows, as signing in loads a dashboard."""
    earlier = visit.task.journey(journey.after) if journey.after and not journey.start else None
    return earlier if earlier and earlier.steps else None


async def _make_earlier(visit: Visit, user: User, journey: Journey) -> None:
    for earlier in visit.task.prerequisites(journey.after):
        if earlier.id not in visit.made:
            await complete(visit, user, earlier)


async def complete(visit: Visit, user: User, journey: Journey) -> None:
    """Make a journey on the way to something else."""
    await prepare(visit, user, journey)
    since = len(visit.backend.calls) if journey.steps else 0
    await perform(user, journey.steps)
    await visit.wait(FOR_REQUEST_MS)
    if journey.after and not journey.steps and not visit.backend.calls_to(journey.endpoint):
        await visit.open()
        await visit.wait(FOR_REQUEST_MS)
    if not visit.backend.calls_to(journey.endpoint, since):
        raise Stuck(f"could not {journey.name}: no request was sent")
    visit.made.add(journey.id)


async def perform(user: User, steps: list[Step], clicks: int = 1) -> None:
    """The last step gets the clicks, and a yes if the page then asks whether to go on."""
    for step in steps[:-1]:
        await user.do(step)
    if steps:
        last = steps[-1]
        asked = last.press and last.confirm is None
        await user.do(last.model_copy(update={"confirm": True}) if asked else last, clicks)


async def attempt(visit: Visit, user: User, journey: Journey, slow_ms: int = 0) -> Attempt:
    """After `prepare_for`."""
    backend, steps = visit.backend, journey.steps
    since = len(backend.calls)
    backend.holding = journey.endpoint
    sends = sending_step(steps)
    for step in steps[:sends]:
        await user.do(step)
    await visit.start_reading()
    before, start = visit.visible if steps else [], len(visit.seen)
    await (perform(user, steps[sends:]) if steps else load(visit, user, journey))
    if slow_ms and backend.held and (typed := last_typed(visit.task, journey)):
        await user.retype(typed, "", DRAFT)  # a field that has been emptied invites the next text
    return await conclude(visit, journey, before, start, since, slow_ms)


async def conclude(
    visit: Visit, journey: Journey, before: list[Text], start: int, since: int, slow_ms: int = 0
) -> Attempt:
    """Wait for the held request, let the reply go after `slow_ms`, and watch."""
    backend = visit.backend
    if not backend.held:
        await visit.wait(FOR_REQUEST_MS, until_request=True)
    pending, asked, clear_ms = visit.visible, len(visit.seen), visit.clear_ms.copy()
    spins = journey.shows_loading and await visit.tab.ask("isSpinning")
    if slow_ms:
        await visit.wait(slow_ms)
    # A page may give up on a slow reply. What else it says meanwhile is no answer to it.
    gave_up = [text for text in visit.seen[asked:] if wording.is_failure(text)]
    replied = len(visit.seen)
    backend.release()
    await watch(visit, FOR_THE_REST_MS)
    calls, after = backend.calls_to(journey.endpoint, since), gave_up + visit.seen[replied:]
    during, final = visit.seen[start:asked], visit.visible
    made = Attempt(
        journey, calls, before, during, pending, after, final, visit.clear_ms - clear_ms, spins
    )
    if calls and not backend.failing:
        made.after.extend(await in_menus(visit, journey.shows, after))
    return made


async def watch(visit: Visit, ms: int) -> None:
    """Let a message come, take the screenshot, and wait some more."""
    if visit.takes_screenshots and not visit.evidence.screenshot:
        await visit.wait(FOR_MESSAGE_MS)
        await visit.screenshot()
        await visit.wait(ms)
    else:
        await visit.wait(FOR_MESSAGE_MS + ms)


async def in_menus(visit: Visit, wanted: list[str], shown: list[Text]) -> list[Text]:
    """What is not shown may be an option in a closed list."""
    is_shown = all(wording.contains(shown, words) for words in wanted)
    return [] if is_shown else await User(visit).read_menus()
