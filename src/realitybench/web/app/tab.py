"""A tab at an app's own origin. It serves one visit, since that origin keeps what a page stores."""

import asyncio
import json
from pathlib import Path
from typing import Any, NamedTuple

from playwright.async_api import Error, Request

from realitybench.core.errors import first_line
from realitybench.web.app.addresses import Addresses
from realitybench.web.app.credentials import State
from realitybench.web.browser.chromium import Chromium
from realitybench.web.browser.tab import DESKTOP, WORLD, Tab
from realitybench.web.tasks.routes import origin_of

QUIET_SECONDS = 0.06  # after a module has come, for its own imports to be asked for
_CODE = ("script", "stylesheet")


class Storage(NamedTuple):
    state: State
    session_storage: dict[str, str]  # which Playwright's state leaves out


class AppTab(Tab):
    def __init__(self, chromium: Chromium, addresses: Addresses, proxy: str) -> None:
        super().__init__(chromium)
        self.url = addresses.url(None)  # of the next load
        self.storage: Storage | None = None  # of the next visit
        self._addresses, self._proxy = addresses, proxy
        self._loading: set[Request] = set()
        self._code_requests = self._code_settled = 0
        self._is_started = False

    @property
    def location(self) -> str:
        return self._page.url

    async def visit(self, origin: str, size: tuple[int, int]) -> None:
        await self.close()
        await self.start(
            time_zone=None,
            proxy={"server": self._proxy, "bypass": "<-loopback>"},
            ignore_https_errors=True,  # the proxy's own; it checks those of the real servers
            storage_state=self.storage and self.storage.state,
        )
        self._is_started, self.origin = True, origin
        self._loading.clear()
        self._page.on("requestfinished", self._on_finished)
        self._page.on("requestfailed", self._on_finished)
        if size != DESKTOP:
            await self._page.set_viewport_size({"width": size[0], "height": size[1]})
        hiding = Path(__file__).with_name("hide_secrets.js").read_text(encoding="utf-8")
        stored = json.dumps(self.storage.session_storage if self.storage else {})
        restore = f"if (origin === {json.dumps(origin)}) Object.assign(sessionStorage, {stored})"
        _, restoring = await self.send(
            *(
                ("Page.addScriptToEvaluateOnNewDocument", {"source": source, "worldName": WORLD})
                for source in (hiding, restore)
            )
        )
        await self.load()
        await self.send(("Page.removeScriptToEvaluateOnNewDocument", restoring))

    async def load(self, url: str | None = None) -> None:
        try:
            if "#" in self.url and self.location != "about:blank":  # or it would only scroll
                await self._guarded(self._page.goto("about:blank"))
            await super().load(url or self.url)
        except Error as error:
            if "net::" not in str(error):
                raise
            self.fail(f"the page did not load: {first_line(error).removeprefix('Page.goto: ')}")

    async def close(self) -> None:
        if self._is_started:
            await super().close()

    async def stored(self) -> Storage:
        state: Any = await self._guarded(self._context.storage_state(indexed_db=True))
        return Storage(state, await self._guarded(self._page.evaluate("({ ...sessionStorage })")))

    async def let_code_load(self) -> bool:
        """Whether any has been asked for since the last call."""
        before = self._code_settled
        await self._guarded(self._until_quiet())
        return self._code_settled > before

    async def _until_quiet(self) -> None:
        while not self.fault and (self._loading or self._code_settled < self._code_requests):
            was_quiet = not self._loading
            asked = self._code_requests
            await asyncio.sleep(QUIET_SECONDS if was_quiet else 0.01)
            self._code_settled = asked if was_quiet else self._code_settled

    def _on_finished(self, request: Request) -> None:
        self._files_received += request in self._loading
        self._loading.discard(request)

    def _is_own(self, url: str) -> bool:
        return origin_of(url) in self._addresses.known

    def _may_go_to(self, url: str) -> bool:
        return self._is_own(url)

    def _on_page_request(self, request: Request) -> None:
        if request.resource_type in _CODE and self._is_own(request.url):
            self._loading.add(request)
            self._code_requests += 1
        # A dev server sends each module, icon and font by itself, which is no flood.
        if request.resource_type in ("fetch", "xhr") or not self._is_own(request.url):
            super()._on_page_request(request)
