"""The one browser of a process. It has a thread of its own, so any caller may use it."""

import asyncio
import atexit
import threading
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, NamedTuple, TypeVar

from realitybench.core.errors import InputError, first_line
from realitybench.core.types import Grade
from realitybench.web.app.grader import grade_app
from realitybench.web.browser.chromium import Chromium
from realitybench.web.browser.devtools import BrowserError
from realitybench.web.grading.page_grader import grade_page
from realitybench.web.options import NO_SANDBOX
from realitybench.web.submission import Site
from realitybench.web.tasks.schema import WebTask

T = TypeVar("T")


class BrowserLost(Exception):
    """Our fault and not the page's, so the page gets no score."""


class Installed(NamedTuple):
    program: str
    major: str  # of its version
    sandboxed: bool


class _SharedBrowser:
    def __init__(self) -> None:
        self.chromium: Chromium | None = None
        self.lock = threading.RLock()  # one page at a time, as limits on CPU are for all its tabs
        self._loop: asyncio.AbstractEventLoop | None = None

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        if not self._loop:
            self._loop = asyncio.new_event_loop()
            threading.Thread(target=self._loop.run_forever, daemon=True).start()
            atexit.register(self.stop)
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C

    def start(self) -> Chromium:
        """Raises InputError if there is no Chromium."""
        with self.lock:
            if not self.chromium:
                self.run((chromium := Chromium()).start())
                self.chromium = chromium
            return self.chromium

    def grade(
        self, task: WebTask, site: Site, major: str = "", sandbox: bool = False, only: str = ""
    ) -> Grade:
        """`only` names the one check of a page that is wanted."""
        grader = grade_app if site.url or task.describes_an_app else partial(grade_page, only=only)
        return self.use(lambda chromium: grader(chromium, task, site), major, sandbox)

    def use(
        self,
        grader: Callable[[Chromium], Coroutine[Any, Any, T]],
        major: str = "",
        sandbox: bool = False,
    ) -> T:
        """Only with that `major` version, if one is given, and in the `sandbox` if that is set."""
        with self.lock:
            for _ in range(2):
                try:
                    chromium = self.start()
                except InputError:  # its message names paths, and this one may reach a report
                    cause = "Chromium does not start; see 'realitybench doctor'"
                    raise BrowserLost(cause) from None
                if sandbox and not chromium.sandboxed:
                    raise InputError(NO_SANDBOX)
                if major and major != chromium.major:
                    raise BrowserLost(f"Chromium is {chromium.major} here, and {major} in this run")
                try:
                    grade = self.run(grader(chromium))
                    if chromium.connection.is_open:
                        return grade
                    cause = "it has quit"
                except (BrowserError, RuntimeError) as error:
                    cause = first_line(error)
                self.stop()
        raise BrowserLost(f"the browser or the grader failed: {cause}")

    def stop(self) -> None:
        if chromium := self.chromium:
            self.chromium = None
            self.run(chromium.stop())


BROWSER = _SharedBrowser()


def require_browser() -> Installed:
    """Raises InputError, with how to get one. A process that grades nothing keeps no browser."""
    with BROWSER.lock:
        was_running, chromium = BROWSER.chromium, BROWSER.start()
        if not was_running:
            BROWSER.stop()
    return Installed(chromium.program, chromium.major, chromium.sandboxed)
