"""The cheapest tab, for a page that needs no frames and asks only its own server for anything."""

from realitybench.web.browser.chromium import Chromium
from realitybench.web.browser.devtools import Session
from realitybench.web.browser.tab import Tab


class PlainTab(Tab):
    """It hears of requests from the server, as the browser's own reports of them are dear.

    The server cannot tell the address of one that goes elsewhere, nor which tab has sent it, so
    such a one ends the visit of every plain tab.
    """

    def __init__(self, chromium: Chromium) -> None:
        super().__init__(chromium, is_still=True)

    async def visit(self, origin: str, size: tuple[int, int]) -> None:
        self._chromium.server.listeners.add(self._hear)
        await super().visit(origin, size)

    async def close(self) -> None:
        self._chromium.server.listeners.discard(self._hear)
        await super().close()

    def _watch_requests(self, session: Session) -> None:
        pass

    def _hear(self, origin: str) -> None:
        if origin == self.origin:
            self._on_request(origin, "other")
        elif not self._is_own(origin):
            self.end("the page asks another server for something")
