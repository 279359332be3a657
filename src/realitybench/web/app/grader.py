"""Grade an app: sign in once, give each scenario a fresh copy of that session, mask the secrets."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from urllib.parse import parse_qsl, urlsplit

from realitybench.core.types import Grade
from realitybench.web.app.addresses import Addresses
from realitybench.web.app.backend import AppBackend
from realitybench.web.app.credentials import (
    SHORTEST_SECRET,
    first_state,
    read_credentials,
    stored_in,
    written_in,
)
from realitybench.web.app.masking import Masker
from realitybench.web.app.proxy import Proxy
from realitybench.web.app.tab import AppTab, Storage
from realitybench.web.app.upstream import Upstream
from realitybench.web.app.visit import AppVisit
from realitybench.web.browser.chromium import Chromium
from realitybench.web.browser.tab_pool import T, TabPool, Visited
from realitybench.web.browser.visit import Visit
from realitybench.web.grading.page_grader import grade_in
from realitybench.web.grading.scenarios.attempt import Observation
from realitybench.web.grading.scenarios.session import SignedIn, sign_in
from realitybench.web.submission import Site
from realitybench.web.tasks.placeholders import with_values
from realitybench.web.tasks.schema import WebTask


async def grade_app(chromium: Chromium, written: WebTask, site: Site) -> Grade:
    secrets, state = read_credentials(written)
    task, values = with_values(written, f"{written.id} {site.seed}", secrets)
    drawn = [value for name, value in values.items() if value != written.values[name]]
    given = [text for text in written_in(task) if not any(value in text for value in drawn)]
    masker = Masker([*secrets.values(), *(text for text in given if len(text) >= SHORTEST_SECRET)])
    masker.guess(value for _, value in parse_qsl(urlsplit(site.url or "").query))
    tabs = _AppPool(chromium, task, site, masker)
    tabs.keep(Storage(first_state(task, state, tabs.addresses), {}))
    grade = await grade_in(tabs, chromium, task, values)
    if tabs.app_lost:
        grade = Grade(unscored=f"the app's server stopped answering: {tabs.app_lost}")
    return masker.grade(grade)


class _AppPool(TabPool):
    def __init__(self, chromium: Chromium, task: WebTask, site: Site, masker: Masker) -> None:
        super().__init__(chromium, task, site)
        self.addresses = Addresses(task, site)
        self.app_lost: str | None = None
        self._masker, self._upstream = masker, Upstream()
        self._failed_login: Visited[SignedIn] | None = None
        self._needs_frames = True

    def keep(self, session: Storage) -> None:
        """What came from the task's own replies is made up, and stays readable in evidence."""
        self._session = session
        made_up = json.dumps(
            self._task.model_dump(include={"endpoints", "journeys"}), ensure_ascii=False
        )
        held = [*stored_in(session.state), *stored_in(session.session_storage, "value")]
        self._masker.guess(text for text in held if text not in made_up)

    async def start(self) -> None:
        if self._site.url:  # a dev server builds a route at its first visit, and may then reload
            for route in dict.fromkeys(journey.start for journey in self._task.journeys):
                await self._visit(partial(_look_at, route=route), screenshots=False)
        if self._task.session.login:
            visited = await self.play(sign_in, screenshots=True)
            if isinstance(visited.result, str):
                self._failed_login = visited
            else:
                self.keep(visited.result.session)

    async def play(
        self,
        scenario: Callable[[Visit], Awaitable[T]],
        screenshots: bool = False,
        frames: bool = False,
    ) -> Visited[T]:
        if failed := self._failed_login:
            return Visited(f"could not sign in: {failed.result}", failed.evidence)
        return await super().play(scenario, screenshots, frames)

    @asynccontextmanager
    async def _fresh_visit(self, is_still: bool) -> AsyncIterator[Visit]:
        addresses = self.addresses
        backend = AppBackend(self._task, self._site, addresses, self._upstream)
        may_talk = partial(backend.passes_on, "WS")
        await (proxy := Proxy(addresses.origin, addresses.known, backend.route, may_talk)).start()
        tab = AppTab(self._chromium, addresses, proxy.address)
        try:
            yield AppVisit(tab, backend, addresses, self._session, self._masker)
        finally:
            await tab.close()
            await proxy.close()
            self.blocked |= backend.refused
            self.app_lost = self.app_lost or backend.app_lost


async def _look_at(visit: Visit, route: str | None) -> Observation:
    assert isinstance(visit, AppVisit)
    await visit.open_at(route)
    return Observation(True, "it loads")
