"""A tab at an app's own origin. It serves one visit, since that origin keeps what a page stores."""

import json
from pathlib import Path
from typing import NamedTuple

from realitybench.web.app.addresses import Addresses
from realitybench.web.app.credentials import State
from realitybench.web.app.storage import read_state, write_state
from realitybench.web.browser.chromium import Chromium
from realitybench.web.browser.devtools import BrowserError
from realitybench.web.browser.tab import WORLD, Tab
from realitybench.web.tasks.routes import origin_of


class Storage(NamedTuple):
    state: State
    session_storage: dict[str, str]  # which Playwright's state leaves out


class AppTab(Tab):
    def __init__(self, chromium: Chromium, addresses: Addresses, proxy: str) -> None:
        super().__init__(chromium)
        self.url = addresses.url(None)  # of the next load
        self.storage: Storage | None = None  # of the next visit
        self._addresses, self._proxy = addresses, proxy
        self._is_started = False

    async def visit(self, origin: str, size: tuple[int, int]) -> None:
        await self.close()
        self._context = context = await self._chromium.new_context(self._proxy)
        self._is_started, self._size, self.location = True, size, "about:blank"
        self.origin = origin
        if self.storage:
            await self._guarded(write_state(context, self.storage.state))
        await self.start_in(context, None)
        # The proxy's own. It checks those of the real servers.
        await self.send(("Security.setIgnoreCertificateErrors", {"ignore": True}))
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
                await super().load("about:blank")
            await super().load(url or self.url)
        except BrowserError as error:
            if "net::" not in str(error):
                raise
            self.fail(f"the page did not load: {error}")

    async def close(self) -> None:
        if self._is_started:
            await super().close()

    async def stored(self) -> Storage:
        state = await self._guarded(read_state(self._context, sorted(self._addresses.known)))
        (reply,) = await self.send(
            ("Runtime.evaluate", {"expression": "({ ...sessionStorage })", "returnByValue": True})
        )
        return Storage(state, reply["result"].get("value", {}))

    def _is_own(self, url: str) -> bool:
        return origin_of(url) in self._addresses.known

    def _may_go_to(self, url: str) -> bool:
        return self._is_own(url)

    def _on_request(self, url: str, kind: str) -> None:
        # A dev server sends each module, icon and font by itself, which is no flood.
        if kind in ("fetch", "xhr", "websocket") or not self._is_own(url):
            super()._on_request(url, kind)
