"""`grade`, for callers that are not async. A process keeps one browser for all its pages."""

import asyncio
import atexit
from concurrent.futures import ThreadPoolExecutor

from playwright.async_api import Error, async_playwright

from realitybench.core.errors import first_line
from realitybench.web.browser.chromium import Chromium, find_chromium
from realitybench.web.grader import grade_page
from realitybench.web.report import Report
from realitybench.web.site import Site
from realitybench.web.task import Task


class BrowserLost(Exception):
    """Our fault and not the page's, so the page gets no score."""


def require_browser() -> None:
    """Raises InputError, with how to get one."""

    async def look() -> None:
        async with async_playwright() as playwright:
            find_chromium(playwright)

    with ThreadPoolExecutor(1) as thread:  # the caller's own may have an event loop running
        thread.submit(asyncio.run, look()).result()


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

    def grade(self, task: Task, site: Site) -> Report:
        for _ in range(2):
            self.start()
            assert self._loop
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
