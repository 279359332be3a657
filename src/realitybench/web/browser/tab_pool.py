"""Run a page's scenarios, a few at a time, each on a fresh origin."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Generic, NamedTuple, Protocol, TypeVar

from realitybench.web.browser.backend import Backend
from realitybench.web.browser.chromium import MAX_PAGE_BYTES, Chromium
from realitybench.web.browser.deadlines import within
from realitybench.web.browser.devtools import BrowserError
from realitybench.web.browser.input_devices import Stuck
from realitybench.web.browser.plain_tab import PlainTab
from realitybench.web.browser.tab import MAY_BE_OURS, TOO_SLOW, Misbehaved, Tab
from realitybench.web.browser.visit import Evidence, Visit
from realitybench.web.submission import Site
from realitybench.web.tasks.schema import WebTask


class _Judged(Protocol):
    @property
    def passed(self) -> bool: ...


T = TypeVar("T", bound=_Judged)

TABS = 2
MOST_VISITS = 200  # by one tab, which keeps the storage of every origin that it has seen
MAX_SCENARIO_SECONDS = 120
MOST_REQUESTS_KEPT, MOST_ERRORS_KEPT = 30, 5


class Visited(NamedTuple, Generic[T]):
    result: T | str  # text says why the scenario could not be played out
    evidence: Evidence

    @property
    def passed(self) -> bool:
        return not isinstance(self.result, str) and self.result.passed


class TabPool:
    """Each graded page gets a new pool. It may take over the last one's tabs, now blank."""

    def __init__(self, chromium: Chromium, task: WebTask, site: Site) -> None:
        self.blocked: dict[str, str] = {}
        self.fetch_replaced = False
        self._chromium, self._task, self._site = chromium, task, site
        self._free = asyncio.Semaphore(TABS)
        self._still_tabs, self._drawn_tab = asyncio.Semaphore(TABS), asyncio.Lock()
        self._needs_frames = not chromium.has_still_tabs
        self._idle: list[Tab] = []
        self.takes_screenshots = True
        # A dev server sends each module by itself, at every load.
        self._most_seconds = MAX_SCENARIO_SECONDS * (5 if site.url else 1)
        self._has_failed = False
        self._stalls_itself = False

    async def start(self) -> None:
        """Whatever must come before the first scenario."""

    async def play(
        self,
        scenario: Callable[[Visit], Awaitable[T]],
        screenshots: bool = False,
        frames: bool = False,
    ) -> Visited[T]:
        """Screenshots and frames are dear, so unless asked for they begin with the first failure.

        Frames also begin once the page makes any use of them. No failure counts without them.
        """
        if screenshots or frames:
            async with self._drawn_tab:
                if self._is_plain:  # it has too few such visits to be worth a second process
                    return await self._play_with_frames(scenario, screenshots)
        else:
            async with self._still_tabs:
                if self._is_plain:
                    if (still := await self._visit(scenario, False, is_still=True)).passed:
                        return still
                    screenshots = self._needs_frames = True
        async with self._free:
            return await self._play_with_frames(scenario, screenshots)

    @property
    def _is_plain(self) -> bool:
        """One file that has passed so far, with no use for frames or for other servers."""
        return not (self._site.folder or self._needs_frames or self._has_failed or self.blocked)

    async def _play_with_frames(
        self, scenario: Callable[[Visit], Awaitable[T]], screenshots: bool
    ) -> Visited[T]:
        screenshots = self.takes_screenshots and (screenshots or self._has_failed)
        pauses = self._chromium.pauses
        first = await self._visit(scenario, screenshots)
        if first.passed:
            return first
        stalled = first.result in MAY_BE_OURS and not self._stalls_itself
        if stalled or pauses != self._chromium.pauses:  # the page is blamed only the second time
            await self._close_idle()
            again = await self._visit(scenario, True)
            self._stalls_itself |= again.result in MAY_BE_OURS
            return again
        self._has_failed = True
        if self.takes_screenshots and not screenshots:
            first.evidence.screenshot = (await self._visit(scenario, True)).evidence.screenshot
        return first

    async def _visit(
        self, scenario: Callable[[Visit], Awaitable[T]], screenshots: bool, is_still: bool = False
    ) -> Visited[T]:
        async with self._fresh_visit(is_still) as visit:
            tab, backend, evidence = visit.tab, visit.backend, visit.evidence
            visit.takes_screenshots = screenshots
            try:
                result = await self._play(scenario, visit)
            except BaseException:
                tab.end("the grader failed")
                raise
            finally:
                evidence.requests = [c.with_reply() for c in backend.calls[:MOST_REQUESTS_KEPT]]
                errors = dict.fromkeys(error[:300] for error in tab.errors)
                evidence.errors = list(errors)[:MOST_ERRORS_KEPT]
                backend.release()
                self.blocked |= tab.blocked
                self.fetch_replaced |= visit.fetch_replaced
                self._needs_frames |= visit.uses_frames
        return Visited(result, evidence)

    @asynccontextmanager
    async def _fresh_visit(self, is_still: bool) -> AsyncIterator[Visit]:
        kind = PlainTab if is_still else Tab
        tab = self._take_ready(is_still) or await kind(self._chromium).start(None)
        backend, server = Backend(self._task, self._site), self._chromium.server
        origin = server.add_origin(backend.handle)
        try:
            yield Visit(tab, origin, backend)
        finally:
            server.remove_origin(origin)
            if tab.fault:
                await tab.close()
            else:
                self._idle.append(tab)

    def _take_ready(self, is_still: bool) -> Tab | None:
        for ready in (self._idle, self._chromium.spare_tabs):
            if found := next((tab for tab in reversed(ready) if tab.is_still == is_still), None):
                ready.remove(found)
                return found
        return None

    async def close(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*map(self._hand_on, idle))

    async def _hand_on(self, tab: Tab) -> None:
        """A new tab is a new process, which costs more than a visit."""
        if tab.visits < MOST_VISITS and self._chromium.page_bytes < MAX_PAGE_BYTES / 3:
            with suppress(Misbehaved, BrowserError):
                await tab.clear()
                self._chromium.spare_tabs.append(tab)
                return
        await tab.close()

    async def _close_idle(self) -> None:
        idle = [*self._idle, *self._chromium.spare_tabs]
        self._idle, self._chromium.spare_tabs = [], []
        await asyncio.gather(*(tab.close() for tab in idle))

    async def _play(self, scenario: Callable[[Visit], Awaitable[T]], visit: Visit) -> T | str:
        result: T | str
        try:
            result = await within(self._most_seconds, scenario(visit))
        except (Stuck, Misbehaved) as error:
            result = str(error)
        except TimeoutError:
            visit.tab.end(result := TOO_SLOW)
        if visit.tab.is_still:
            return visit.tab.fault or result  # which may have come after the last step
        if not visit.evidence.screenshot and not visit.tab.fault:
            with suppress(Misbehaved):
                await visit.screenshot()
        return result
