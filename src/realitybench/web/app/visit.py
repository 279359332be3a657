"""A visit to an app, whose journeys begin at routes of their own, signed in or not."""

from contextlib import suppress
from urllib.parse import urlsplit

from realitybench.web.app.addresses import Addresses
from realitybench.web.app.backend import AppBackend
from realitybench.web.app.masking import Masker
from realitybench.web.app.tab import AppTab, Storage
from realitybench.web.browser.tab import Misbehaved
from realitybench.web.browser.visit import Visit
from realitybench.web.tasks.routes import origin_of
from realitybench.web.tasks.schema import Journey


class AppVisit(Visit):
    tab: AppTab
    backend: AppBackend

    def __init__(
        self,
        tab: AppTab,
        backend: AppBackend,
        addresses: Addresses,
        session: Storage,
        masker: Masker,
    ) -> None:
        super().__init__(tab, addresses.origin, backend)
        self._addresses, self._session, self._masker = addresses, session, masker
        self._next: str | None = addresses.url(None)  # without one, `open` reloads
        tab.storage = session

    def head_for(self, journey: Journey) -> bool:
        url = self._addresses.url(journey.start)
        if journey.after:
            self._next = url if journey.start else self._next
            return bool(journey.start)
        storage = self._session if self.task.is_signed_in(journey) else None
        is_elsewhere = (url, storage) != (self.tab.url, self.tab.storage)
        if self.is_open and (is_elsewhere or (journey.start and self.made)):
            self.is_open = False  # so it begins as it does in a visit of its own
            self.made.clear()
            self.backend.replies.clear()
        if not self.is_open:
            self._next, self.tab.storage = url, storage
        return False

    async def open_at(self, route: str | None) -> None:
        self._next = self._addresses.url(route)
        await self.open()

    async def open(self) -> None:
        self.tab.url, self._next = self._next or self.tab.location, None
        self.note(f"went to {self.tab.url.removeprefix(self._addresses.origin)}")
        await super().open()

    def is_at(self, route: str) -> bool:
        """Whatever the query, which may say where to return to."""
        return _place(self.tab.location) == _place(self._addresses.url(route))

    async def screenshot(self) -> None:
        if not (self.is_open and self.takes_screenshots):
            return
        await self.tab.ask("hide", sorted(self._masker.starts))
        await super().screenshot()
        with suppress(Misbehaved):
            await self.tab.ask("hide", [])


def _place(url: str) -> tuple[str, str, str]:
    parts = urlsplit(url)
    hash_route = parts.fragment.partition("?")[0].lstrip("!")
    return (
        origin_of(url),
        parts.path.rstrip("/"),
        hash_route.rstrip("/") * hash_route.startswith("/"),
    )
