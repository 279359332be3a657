"""`grade`, for callers that are not async. A process keeps one browser for all its pages."""

import asyncio
import atexit
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from playwright.async_api import Error

from realitybench.core.errors import InputError, first_line
from realitybench.web.browser.chromium import Chromium
from realitybench.web.grading.page_grader import grade_page
from realitybench.web.grading.weights import Report
from realitybench.web.options import NO_SANDBOX
from realitybench.web.submission import Site
from realitybench.web.tasks.schema import WebTask


class BrowserLost(Exception):
    """Our fault and not the page's, so the page gets no score."""


class Installed(NamedTuple):
    program: str
    major: str  # of its version
    sandboxed: bool


def require_browser() -> Installed:
    """Starts it once. Raises InputError, with how to get one."""

    async def look() -> Installed:
        await (chromium := Chromium()).start()
        await chromium.stop()
        return Installed(chromium.program, chromium.major, chromium.sandboxed)

    with ThreadPoolExecutor(1) as thread:  # the caller's own may have an event loop running
        return thread.submit(asyncio.run, look()).result()


class _Browser:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None

    def start(self) -> None:
        """Raises InputError if there is no Chromium."""
        if self._loop:
            return
        loop, self.chromium = asyncio.new_event_loop(), Chromium()
        try:
            loop.run_until_complete(self.chromium.start())
        except BaseException:
            loop.close()
            raise
        self._loop = loop
        atexit.register(self.stop)

    def grade(self, task: WebTask, site: Site, major: str = "", sandbox: bool = False) -> Report:
        """Only with that `major` version, if one is given, and in the `sandbox` if that is set."""
        for _ in range(2):
            try:
                self.start()
            except InputError:  # its message names paths, and this one may reach a report
                raise BrowserLost("Chromium does not start; see 'realitybench doctor'") from None
            assert self._loop
            if sandbox and not self.chromium.sandboxed:
                raise InputError(NO_SANDBOX)
            if major and major != self.chromium.major:
                raise BrowserLost(
                    f"Chromium is {self.chromium.major} here, and {major} in this run"
                )
            try:
                report = self._loop.run_until_complete(grade_page(self.chromium, task, site))
                if self.chromium.browser.is_connected():
                    return report
                cause = "it has quit"
            except (Error, RuntimeError) as error:
                cause = first_line(error)
            self.stop()
        raise BrowserLost(f"the browser or the grader failed: {cause}")

    def stop(self) -> None:
        if loop := self._loop:
            self._loop = None
            atexit.unregister(self.stop)
            loop.run_until_complete(self.chromium.stop())
            for task in (left := asyncio.all_tasks(loop)):
                task.cancel()
            if left:
                loop.run_until_complete(asyncio.wait(left))
            loop.close()


BROWSER = _Browser()
