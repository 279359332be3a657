"""A list that comes in pages and can be searched, while rows come and go."""

import base64
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from realitybench.web.generator.feature import AppFeature, Broken, move, require, scenario
from realitybench.web.generator.fields import Record
from realitybench.web.generator.simulation import faults
from realitybench.web.generator.simulation.calls import ApiCall, ApiReply
from realitybench.web.generator.simulation.faults import reads
from realitybench.web.generator.simulation.screen import NamedControl, Screen, named
from realitybench.web.generator.simulation.server import GROUPS

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.user import PatientUser

SEARCH = "Search"
DEBOUNCE_MS = 1100


class Paging(AppFeature):
    name, letter, heading = "paging", "p", "A long list"

    def settings(self) -> Mapping[str, Any]:
        app = self.app
        by_offset = app.pick("paging by offset", True, False)
        return {
            "size": app.pick("page size", 5, 6),
            "byOffset": by_offset,
            "place": "offset" if by_offset else app.pick("cursor", "cursor", "after"),
            "next": "total" if by_offset else app.key("next cursor"),
            "query": app.pick("search parameter", "q", "search"),
            "more": app.pick("more", "Load more", "Show more"),
            "search": SEARCH,
        }

    def screen(self) -> Mapping[str, str]:
        return {
            "paging.more": "The list begins with the first page. While the server has further "
            f'rows, a button "{self.settings()["more"]}" adds the next page to it.',
            "paging.search": f'A field "{SEARCH}" narrows the list to the {self.app.domain.plural} '
            f"whose {self.app.title.label} contains its text, within a second of the last key.",
        }

    def needs(self) -> Mapping[str, str]:
        return {
            "paging.whole": "Rows come and go between any two requests, by this user's hand or "
            "another's. The list never has a row twice, never skips a row that was there all "
            "along, and never mixes in the results of an earlier search.",
            "paging.place": "Bringing the list up to date keeps as many pages as the user had "
            "loaded.",
        }

    def reference(self) -> list[str]:
        it = self.settings()
        how = (
            f"It takes `{it['place']}`, and also has `{it['next']}`: an opaque string to send for "
            "the next page, or null on the last. A page may begin with a row that ended the one "
            "before."
        )
        if it["byOffset"]:
            how = (
                "It takes `offset`, the number of rows to leave out, which is counted in the list "
                "as it is at that moment. It also has `total`, the number of rows that match."
            )
        return [
            f"The list gives at most {it['size']} rows at a time. {how} With `{it['query']}=TEXT` "
            f"it has only the records whose `{self.app.title.key}` contains TEXT, in either case."
        ]

    def install(self) -> None:
        self.server.first_records = 14
        self._query, self._size = self.settings()["query"], self.settings()["size"]
        self._more = NamedControl(self.settings()["more"])
        self.server.filters.append(self._matches)
        self.server.list_steps.append(self._cut)

    def meet(self, user: "PatientUser") -> None:
        user.more = self._more.name

    def _matches(self, record: Record, query: dict[str, str]) -> bool:
        return query.get(self._query, "").lower() in record[self.app.title.key].lower()

    def _cut(self, body: Record, call: ApiCall) -> ApiReply | None:
        it, key = self.settings(), self.app.contract.list_key
        rows, place = body[key], call.query.get(it["place"], "")
        try:
            if it["byOffset"]:
                body[it["next"]], rows = len(rows), rows[max(0, int(place or 0)) :]
            else:
                newest = int(base64.urlsafe_b64decode(place)) if place else None
                rows = [row for row in rows if newest is None or row["id"] <= newest]
                last = str(rows[self._size - 1]["id"]) if len(rows) > self._size else ""
                body[it["next"]] = base64.urlsafe_b64encode(last.encode()).decode() or None
        except ValueError:
            return self.server.error(400, f"`{it['place']}` is not valid")
        body[key] = rows[: self._size]
        return None

    def inspect(self, user: "PatientUser", screen: Screen) -> None:
        held, wanted = named(screen.fields, SEARCH), user.view.get(self._query, "")
        seen = f"“{SEARCH}” holds “{held}”, and the view is that of “{wanted}”."
        require(held == wanted, "paging.search", seen)

    async def _search(self, user: "PatientUser", text: str) -> None:
        await user.leave_editor()
        await user.fill("", {SEARCH: text}, "paging.search")
        user.tell(f"typed “{text}” into “{SEARCH}”" if text else f"emptied “{SEARCH}”")
        await user.key("End", 35)  # for a page that listens for keys
        user.view[self._query] = text
        await user.wait(DEBOUNCE_MS)

    async def _load_more(self, user: "PatientUser") -> None:
        """If a page fails to come, pressing the same button again is a way to retry."""
        before = set((await user.look()).titles)
        for _ in range(3):
            await user.press(self._more, "paging.more")
            await user.wait(300)
            screen = await user.look()
            if set(screen.titles) - before or not screen.has_button(self._more.name):
                return
            if set((await user.rest()).titles) - before:
                return
        raise Broken("paging.more", f"{self._more} adds no rows.")

    async def _is_whole(self, user: "PatientUser") -> Screen:
        try:
            return await user.rest()
        except Broken as broken:
            raise Broken(
                "paging.whole" if broken.sentence == "true" else broken.sentence, broken.seen
            ) from None

    @scenario("The list comes in pages, and can be searched", "paging.more", "one-page", demo=True)
    async def pages(self, user: "PatientUser") -> None:
        count = len((await user.look()).rows)
        require(count <= 2 * self._size, "paging.more", f"It begins with {count} rows.")
        await self._load_more(user)
        await user.rest()
        await self._search(user, GROUPS[1].lower())
        await user.rest()

    @scenario("Rows that come and go between pages upset nothing", "paging.whole", "appends-pages")
    async def shifting(self, user: "PatientUser") -> None:
        user.colleague.delete(self.server.title_at(1))
        await user.delete(self.server.title_at(2))
        user.colleague.delete(self.server.title_at(0))
        await self._load_more(user)
        await self._is_whole(user)
        for _ in range(2):
            user.colleague.add()
        await user.wait(200)
        await user.try_press(self._more)
        await self._is_whole(user)

    @scenario("A late reply to an earlier view is not shown", "paging.whole", "takes-any-reply")
    async def late_reply(self, user: "PatientUser") -> None:
        self.server.arm(faults.slow_reply(reads))
        await user.press(self._more, "paging.more")
        self.server.arm(faults.slow_reply(reads, 4500))
        await self._search(user, GROUPS[0])
        await self._search(user, GROUPS[1])
        await self._is_whole(user)

    @scenario(
        "A search holds for new records, and may have any character",
        "paging.search",
        "filters-on-server-only",
    )
    async def searching(self, user: "PatientUser") -> None:
        user.colleague.add("R&D #1")
        self.server.arm(faults.unavailable(reads))
        await self._search(user, "r&d #")
        await user.try_press(self._more)
        await user.add(GROUPS[0])
        await user.rest()

    @scenario("A refresh keeps the pages that were loaded", "paging.place", "starts-over")
    async def place(self, user: "PatientUser") -> None:
        self.server.arm(faults.unavailable(reads))
        await self._load_more(user)
        user.colleague.delete(self.server.title_at(self._size + 1))
        await user.refresh()
        count = len((await user.rest()).rows)
        require(count > self._size, "paging.place", f"The list has gone back to {count} rows.")

    @scenario(
        "Events while a page is on its way are not undone by it", "true", "trusts-replies", "live"
    )
    async def events_meanwhile(self, user: "PatientUser") -> None:
        self.server.arm(
            faults.slow_reply(
                lambda call: (
                    reads(call)
                    and self.settings()["place"] in call.query
                    and call.query[self.settings()["place"]] not in ("", "0")
                )
            )
        )
        await user.press(self._more, "paging.more")
        user.colleague.edit(self.server.title_at(self._size + 1), self.app.person)
        user.colleague.edit(self.server.title_at(-1), self.app.person)
        user.colleague.delete(self.server.title_at(self._size))
        await user.rest()

    @move("event", 3)
    async def turn_page(self, user: "PatientUser", number: int) -> None:
        if number % 2:
            self.server.arm(faults.slow_reply(reads))
        await user.try_press(self._more)

    @move("action", 2)
    async def search(self, user: "PatientUser", number: int) -> None:
        if number % 2:
            self.server.arm(faults.slow_reply(reads))
        await self._search(user, (*GROUPS, "")[number % 3])
