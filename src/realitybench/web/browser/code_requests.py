"""The scripts and stylesheets that a page has asked its own server for, as for a lazy route."""

import asyncio

from realitybench.web.browser.deadlines import slowdown
from realitybench.web.browser.devtools import Message

QUIET_SECONDS = 0.06  # after a module has come, for it to run and ask for its own imports


class CodeRequests:
    def __init__(self) -> None:
        self.received = 0
        self._under_way: set[str] = set()
        self._asked = self._settled = 0

    @property
    def are_settled(self) -> bool:
        return self._settled == self._asked

    def begin(self, request: str) -> None:
        self._under_way.add(request)
        self._asked += 1

    def end(self, event: Message) -> None:
        self.received += event["requestId"] in self._under_way
        self._under_way.discard(event["requestId"])

    def abandon(self) -> None:
        self._under_way.clear()

    async def settle(self) -> None:
        while not self.are_settled:
            was_quiet, asked = not self._under_way, self._asked
            await asyncio.sleep(QUIET_SECONDS * slowdown() if was_quiet else 0.01)
            self._settled = asked if was_quiet else self._settled
