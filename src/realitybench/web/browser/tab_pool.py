"""Run a page's scenarios, a few at a time, each on a fresh origin."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from realitybench.web.browser.backend import Backend
from realitybench.web.browser.chromium import Chromium
from realitybench.web.browser.input_devices import Stuck
from realitybench.web.browser.tab import Misbehaved, Tab
from realitybench.web.browser.visit import Evidence, Visit
from realitybench.web.submission import Site
from realitybench.web.tasks.schema import WebTask

T = TypeVar("T")

TABS = 2
MAX_SCENARIO_SECONDS = 120
MOST_REQUESTS_KEPT = 30


class Visited(NamedTuple, Generic[T]):
    result: T | str  # text says why the scenario could not be played out
    evidence: Evidence


class TabPool:
    """Each graded page gets a new pool, so that what it leaves running cannot affect the next."""

    def __init__(self, chromium: Chromium, task: WebTask, site: Site) -> None:
        self.blocked: dict[str, str] = {}
        self.fetch_replaced = False
        self._chromium, self._task, self._site = chromium, task, site
        self._free = asyncio.Semaphore(TABS)
        self._idle: list[Tab] = []

    async def play(self, scenario: Callable[[Visit], Awaitable[T]]) -> Visited[T]:
        async with self._free:
            tab = self._idle.pop() if self._idle else await Tab(self._chromium).start()
            backend, server = Backend(self._task, self._site), self._chromium.server
            origin = server.add_origin(backend.handle)
            visit = Visit(tab, origin, backend)
            try:
                result = await self._play(scenario, visit)
            except BaseException:
                tab.end("the grader failed")
                raise
            finally:
                server.remove_origin(origin)
                visit.evidence.requests = list(map(str, backend.calls[:MOST_REQUESTS_KEPT]))
                backend.release()
                self.blocked |= tab.blocked
                self.fetch_replaced |= visit.fetch_replaced
                if tab.fault:
                    await tab.close()
                else:
                    self._idle.append(tab)
            return Visited(result, visit.evidence)

    async def close(self) -> None:
        await asyncio.gather(*(tab.close() for tab in self._idle))

    async def _play(self, scenario: Callable[[Visit], Awaitable[T]], visit: Visit) -> T | str:
        result: T | str
        try:
            result = await asyncio.wait_for(scenario(visit), MAX_SCENARIO_SECONDS)
        except (Stuck, Misbehaved) as error:
            result = str(error)
        except TimeoutError:
            visit.tab.end(result := f"the page took over {MAX_SCENARIO_SECONDS} s")
        if not visit.evidence.screenshot and not visit.tab.fault:
            with suppress(Misbehaved):
                await visit.screenshot()
        return result
