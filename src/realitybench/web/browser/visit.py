"""One scenario's visit to a page, on a fresh origin, with a record of what is seen."""

import json
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from realitybench.web.browser.backend import Backend
from realitybench.web.browser.deadlines import within
from realitybench.web.browser.tab import DESKTOP, Misbehaved, Tab
from realitybench.web.tasks.schema import Journey

MAX_CONSOLE_CALLS = 10_000
ALERT_MS = 5000  # an alert stays until it has been read
FIRST_LOOK_MS = 1500  # of the page's time, for splash screens and entrance animations
AFTER_CODE_MS = 1000  # for a route that has just been loaded to draw itself
MOST_ROUNDS_OF_CODE = 10


class Text(NamedTuple):
    """A block of text that a user could read."""

    words: str
    look: str  # equal for blocks that are styled alike
    on_control: bool = False
    alarming: bool = False  # set in red
    is_alert: bool = False  # by its role
    language: str = ""
    in_field: bool = False  # the page has put it in a field that can be edited


@dataclass
class Evidence:
    actions: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # uncaught, in the page's scripts
    screenshot: bytes | None = None  # a JPEG


class Visit:
    def __init__(self, tab: Tab, origin: str, backend: Backend) -> None:
        self.tab, self.backend, self.task = tab, backend, backend.task
        self.size, tab.utc_offset = DESKTOP, 0
        self.evidence = Evidence()
        self.seen: list[Text] = []  # since `start_reading`, in order, with repeats
        self.visible: list[Text] = []
        self.clear_ms = Counter[str]()  # how long each text has been easy to read
        self.awaits_reply = False  # to a request that is held back
        self.takes_screenshots = True
        self.questions = 0  # native "are you sure?" dialogs
        self.uses_frames = False  # something on the page happens only as a frame is drawn
        self.fetch_replaced = False
        self.requests_swallowed = False  # by the page's own fetch or XHR
        self.made: set[str] = set()  # the journeys that are done
        self.after_each_step: Callable[[], Awaitable[None]] | None = None
        self.is_open = False
        self._origin = origin
        self._reads = False

    def note(self, action: str) -> None:
        self.evidence.actions.append(action)

    def need_frames(self) -> None:
        self.uses_frames = True
        if self.tab.is_still:
            raise Misbehaved("the page needs frames to be drawn")

    def head_for(self, journey: Journey) -> bool:
        """Make `open` lead to where the journey begins. True if an open page is elsewhere."""
        return False  # only an app has more than one place

    async def open(self) -> None:
        """Or reload."""
        self.note(f"{'reloaded' if self.is_open else 'opened'} the page at {self.size[0]} px")
        await (self.tab.load() if self.is_open else self.tab.visit(self._origin, self.size))
        self.is_open = True
        await self.wait(FIRST_LOOK_MS, until_request=True)

    async def start_reading(self) -> None:
        """Keep `visible`, `seen` and `clear_ms` from now on, which makes each wait dearer."""
        if self.is_open and not self._reads:
            self.visible = _texts(json.loads(await self.tab.ask("visible")))
        self._reads = True

    async def wait(
        self, ms: float, until_request: bool = False, first: Sequence[object] = ()
    ) -> bool:
        """Let the page's time pass. `until_request` ends the wait shortly after a held request.

        `first` is a call of the agent to make in the same round trip. If that gives false, so does
        this, and no time passes.
        """
        await self.tab.let_code_load()
        if not await self._pass(ms, until_request, first):
            return False
        for _ in range(MOST_ROUNDS_OF_CODE):
            if not await self.tab.let_code_load():
                break
            await self._pass(min(ms, AFTER_CODE_MS), until_request)
        return True

    async def _pass(self, ms: float, until_request: bool, first: Sequence[object] = ()) -> bool:
        soon = 200 if until_request else None
        while reply := await self.tab.ask(
            "pass", ms, self.backend.parked, soon, self._reads, first
        ):
            await self._take_in(state := json.loads(reply))
            if (ms := state["left"]) <= 0:
                return True
            first = ()
        return False

    async def _take_in(self, state: dict[str, Any]) -> None:
        backend = self.backend
        if state["usesFrames"]:
            self.need_frames()
        if backend.dead_end:
            self.tab.fail(f"the page navigated away, to {backend.dead_end}")
        if state["consoleCalls"] > MAX_CONSOLE_CALLS:
            self.tab.fail("the page flooded the console")
        if state["waiting"]:
            with suppress(TimeoutError):  # the page may have lied about what it sent
                await within(10, backend.await_held(state["waiting"]))
        self.awaits_reply = bool(state["waiting"])
        self.fetch_replaced |= state["replaced"]
        self.requests_swallowed = state["swallowed"]
        self.visible = _texts(state["visible"])
        self.seen += _texts(state["seen"])
        self.clear_ms.update(state["clearFor"])
        for kind, message in self.tab.dialogs:
            self.questions += kind != "alert"
            self.note(f"saw a dialog: {message[:200]!r}")
            if kind == "alert":
                self.seen.append(text := Text(" ".join(message.split()), "dialog"))
                self.clear_ms[text.words] += ALERT_MS
        self.tab.dialogs.clear()

    async def screenshot(self) -> None:
        if self.takes_screenshots:
            self.evidence.screenshot = await self.tab.picture()


def _texts(found: list[dict[str, Any]]) -> list[Text]:
    return [Text(**{key: text[key] for key in Text._fields if key in text}) for text in found]
