"""One scenario's visit to a page, on a fresh origin, with a record of all that is seen."""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from realitybench.web.browser.backend import Backend
from realitybench.web.browser.tab import DESKTOP, Tab

MAX_CONSOLE_CALLS = 10_000
FIRST_LOOK_MS = 1500  # of the page's time, for splash screens and entrance animations


class Text(NamedTuple):
    """A block of text that a user could read."""

    words: str
    look: str  # equal for blocks that are styled alike
    on_control: bool = False
    alarming: bool = False  # set in red


@dataclass
class Evidence:
    actions: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)
    screenshot: bytes | None = None  # a JPEG


class Visit:
    def __init__(self, tab: Tab, origin: str, backend: Backend) -> None:
        self.tab, self.backend, self.task = tab, backend, backend.task
        self.size = DESKTOP
        self.evidence = Evidence()
        self.seen: list[Text] = []  # in order, with repeats
        self.visible: list[Text] = []
        self.questions = 0  # native "are you sure?" dialogs
        self.fetch_replaced = False
        self.requests_swallowed = False  # by the page's own fetch or XHR
        self.made: set[str] = set()  # the journeys that are done
        self.after_each_step: Callable[[], Awaitable[None]] | None = None
        self.is_open = False
        self._origin, self._has_files = origin, backend.site.folder is not None

    def note(self, action: str) -> None:
        self.evidence.actions.append(action)

    async def open(self) -> None:
        """Or reload."""
        self.note(f"{'reloaded' if self.is_open else 'opened'} the page at {self.size[0]} px")
        await (self.tab.load() if self.is_open else self.tab.visit(self._origin, self.size))
        self.is_open = True
        await self.wait(FIRST_LOOK_MS, until_request=True)

    async def wait(self, ms: float, until_request: bool = False) -> None:
        """Let the page's time pass. `until_request` ends the wait shortly after a held request."""
        backend, files = self.backend, self.backend.files_served
        if self._has_files:
            await self._let_files_load()
        state = await self.tab.ask("pass", ms, backend.parked, 200 if until_request else None)
        if backend.dead_end:
            self.tab.fail(f"the page navigated away, to {backend.dead_end}")
        if state["consoleCalls"] > MAX_CONSOLE_CALLS:
            self.tab.fail("the page flooded the console")
        with suppress(TimeoutError):  # the page may have lied about what it sent
            await asyncio.wait_for(backend.await_held(state["waiting"]), 10)
        self.fetch_replaced |= state["replaced"]
        self.requests_swallowed = state["swallowed"]
        self.visible = [Text(**text) for text in state["visible"]]
        self.seen += [Text(**text) for text in state["seen"]]
        for kind, message in self.tab.dialogs:
            self.questions += kind != "alert"
            self.note(f"saw a dialog: {message[:200]!r}")
            self.seen += [Text(" ".join(message.split()), "dialog")] if kind == "alert" else []
        self.tab.dialogs.clear()
        if self._has_files and backend.files_served > files and backend.files_served < 200:
            await self.wait(0)

    async def screenshot(self) -> None:
        options = {"format": "jpeg", "quality": 60, "optimizeForSpeed": True}
        (shot,) = await self.tab.send(("Page.captureScreenshot", options))
        self.evidence.screenshot = base64.b64decode(shot["data"])

    async def _let_files_load(self) -> None:
        """No event tells of a module that is being imported, so this one wait is by the clock."""
        served = -1
        while served != self.backend.files_served and served < 200:
            served = self.backend.files_served
            await asyncio.sleep(0.03)
