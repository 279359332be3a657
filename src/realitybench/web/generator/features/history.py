"""Back, Forward and deep links: the address names the view."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from realitybench.web.generator.feature import AppFeature, move, require, scenario
from realitybench.web.generator.features.live import cut_stream
from realitybench.web.generator.features.paging import Paging
from realitybench.web.generator.fields import Record, has_words
from realitybench.web.generator.simulation import faults
from realitybench.web.generator.simulation.invariants import check_values
from realitybench.web.generator.simulation.screen import NamedControl, Screen, named
from realitybench.web.generator.simulation.server import GROUPS

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.user import PatientUser

FILTER, DETAILS, CLOSE = "Filter", "Details", "Close"


class History(AppFeature):
    name, letter, heading = "history", "h", "Addresses"

    def settings(self) -> Mapping[str, Any]:
        app, domain = self.app, self.app.domain
        return {
            "filter": FILTER,
            "options": {"": "All", "true": domain.flag, "false": domain.unflagged},
            "flag": app.flag.key,
            "record": app.pick("record parameter", "open", "item", domain.noun),
            "view": app.pick("view", "View", "Open"),
            "details": DETAILS,
            "close": CLOSE,
        }

    def _search_key(self) -> str:
        return str(Paging(self.app).settings()["query"]) if self.app.has("paging") else ""

    def screen(self) -> Mapping[str, str]:
        it, domain = self.settings(), self.app.domain
        return {
            "history.filter": f'A `<select>` named "{FILTER}" has the options "All", '
            f'"{domain.flag}" and "{domain.unflagged}". The list has only the {domain.plural} that '
            "belong under the chosen one.",
            "history.details": f'Each row has a button or link "{it["view"]}", which shows all '
            f"that {domain.noun}'s fields as text, written as in a row, in a region named "
            f'"{DETAILS}". The region is not modal, has a button "{CLOSE}", is as true as the '
            "list, and is absent when no record is open.",
        }

    def needs(self) -> Mapping[str, str]:
        it, search = self.settings(), self._search_key()
        searched = f", and `{search}=TEXT` for the search" if search else ""
        return {
            "history.address": "The address always names the view, and opening an address gives "
            f"that view: its query has `{it['flag']}=true` or `{it['flag']}=false` for the filter, "
            f"`{it['record']}=ID` for the open record{searched}. What is not set is left out. The "
            "open record need not be in the list.",
            "history.steps": "Choosing a filter, opening a record and closing it are one step each "
            "for Back and Forward, and none of this empties a form.",
            "history.missing": 'If the open record does not exist, an element with `role="alert"` '
            "says so, and the list works as usual.",
        }

    def reference(self) -> list[str]:
        key = self.app.flag.key
        return [
            f"With `{key}=true` or `{key}=false`, the list has only the records with that value."
        ]

    def install(self) -> None:
        self._record, self._flag = self.settings()["record"], self.app.flag.key
        self.server.filters.append(self._matches)

    def meet(self, user: "PatientUser") -> None:
        user.regions.append(DETAILS)

    def _matches(self, record: Record, query: dict[str, str]) -> bool:
        return query.get(self._flag) != str(not record[self._flag]).lower()

    def _view_at(self, address: str) -> dict[str, str]:
        query = parse_qsl(urlsplit(address).query)
        return {k: v for k, v in query if k in (self._flag, self._record, self._search_key())}

    def inspect(self, user: "PatientUser", screen: Screen) -> None:
        view = {key: value for key, value in user.view.items() if value}
        seen = f"The address is {screen.address}, and the view is /?{urlencode(view)}."
        require(self._view_at(screen.address) == view, "history.address", seen)
        chosen, wanted = (
            named(screen.fields, FILTER),
            self.settings()["options"][view.get(self._flag, "")],
        )
        seen = f"“{FILTER}” shows “{chosen}” at {screen.address}."
        require(chosen and chosen.startswith(wanted), "history.address", seen)

        text, number = named(screen.regions, DETAILS) or "", view.get(self._record, "")
        title = self.server.titles.get(int(number), "") if number.isdecimal() else ""
        if title in user.ledger.stale:
            return
        if record := self.server.find(title):
            seen = f"“{DETAILS}” does not show “{title}”, which {screen.address} names."
            require(has_words(text, title), "history.details", seen)
            check_values(self.app, f"“{DETAILS}”", text, record, "history.details")
        for other in self.server.titles.values():
            seen = f"“{DETAILS}” shows “{other}” at {screen.address}."
            require(other == title or not has_words(text, other), "history.details", seen)

    async def _choose(self, user: "PatientUser", value: str) -> None:
        option = self.settings()["options"][value]
        await user.leave_editor()
        await user.fill("", {FILTER: option}, "history.filter")
        user.tell(f"chose “{option}” in “{FILTER}”")
        user.view[self._flag] = value
        await user.wait(200)

    async def _view(self, user: "PatientUser", title: str) -> None:
        await user.press(NamedControl(self.settings()["view"], row=title), "history.details")
        user.view[self._record] = str(next(n for n, t in self.server.titles.items() if t == title))

    async def _travel(
        self, user: "PatientUser", steps: int, to: dict[str, str] | None = None
    ) -> None:
        """`to` is the view that it must lead to, where that is known."""
        button = "Back" if steps < 0 else "Forward"
        has_moved = await user.tab.tab.ask("travel", steps)
        if has_moved or to is not None:
            user.tell(f"pressed the browser's {button} button")
        require(has_moved or to is None, "history.steps", f"There is no step for {button}.")
        await user.wait(200)
        address = (await user.look()).address
        user.view = self._view_at(address) if has_moved else user.view
        seen = f"{button} led to {address}, and not to /?{urlencode(to or {})}."
        require(to is None or user.view == to, "history.steps", seen)

    @scenario(
        "The filter and the open record show, and are in the address",
        "history.address",
        "no-address",
        demo=True,
    )
    async def views(self, user: "PatientUser") -> None:
        await self._view(user, self.server.title_at(0))
        await self._choose(user, "true")
        await user.rest()
        await user.press(NamedControl(CLOSE), "history.details")
        del user.view[self._record]
        await user.rest()

    @scenario(
        "Back and Forward give each view again, and keep a draft", "history.steps", "ignores-back"
    )
    async def back(self, user: "PatientUser") -> None:
        await user.draft()
        await self._choose(user, "false")
        filtered = dict(user.view)
        await self._view(user, self.server.titles[self.server.listed(filtered)[0]["id"]])
        opened = dict(user.view)
        await self._travel(user, -1, filtered)
        await self._travel(user, -1, {})
        await user.rest()
        await self._travel(user, 1, filtered)
        await self._travel(user, 1, opened)
        await user.rest()

    @scenario(
        "A deep link gives its view, and a dead one says so",
        "history.address",
        "ignores-address",
        opens=False,
    )
    async def deep_link(self, user: "PatientUser") -> None:
        for feature in self.server.features:
            feature.make_harder()
        user.view = {self._flag: "false", self._record: str(self.server.first_id)}
        user.view |= {self._search_key(): GROUPS[1]} if self._search_key() else {}
        await user.open(f"/?{urlencode(user.view)}")
        await user.rest()
        user.view = {self._record: "7"}
        user.tell(f"opened /?{urlencode(user.view)}, where there is no such record")
        user.alerts.clear()
        await user.show(user.tab, f"/?{urlencode(user.view)}")
        await user.expect_alert("history.missing", "No alert said that the record does not exist.")
        screen = await user.look()
        require(screen.rows, "history.missing", "The list has no rows.")

    @scenario("A late reply for an earlier view is not shown", "history.address", "takes-any-reply")
    async def late_reply(self, user: "PatientUser") -> None:
        self.server.arm(faults.slow_reply(lambda call: call.kind == "record"))
        await self._view(user, self.server.title_at(0))
        await self._view(user, self.server.title_at(2))
        self.server.arm(faults.slow_reply(faults.reads))
        before = dict(user.view)
        await self._choose(user, "true")
        await self._travel(user, -1, before)
        await user.rest()

    @scenario(
        "A late reply does not bring a deleted record back into the details",
        "overlap.late",
        "takes-any-record",
        "overlap",
        opens=False,
    )
    async def late_record(self, user: "PatientUser") -> None:
        late = faults.slow_reply(lambda call: call.kind == "record", 4800, lasts=1000)
        await user.open(f"/?{self._record}={self.server.first_id}", late)
        cut_stream(self.server, 10_000)
        user.colleague.delete(title := self.server.titles[self.server.first_id])
        await user.try_press(user.refresh_button)

        async def is_shown_as_alive(after: float) -> bool:
            await user.wait(after)
            screen = await user.look()
            return not screen.alerts and has_words(named(screen.regions, DETAILS) or "", title)

        if not await is_shown_as_alive(1500) and user.alerts:
            self.server.story.append(f"The page said “{user.alerts[-1]}”.")
            seen = (
                f"The late reply took that alert down, and put the deleted “{title}” into "
                f"“{DETAILS}”, where it still is 2 s later."
            )
            require(not await is_shown_as_alive(3800), "overlap.late", seen)

    @scenario("The view follows changes to its records", "history.filter", "filters-on-server-only")
    async def follows(self, user: "PatientUser") -> None:
        await self._choose(user, "false")
        first, second = (self.server.titles[r["id"]] for r in self.server.listed(user.view)[:2])
        await self._view(user, first)
        await user.edit(first)
        await user.tick(first)
        user.colleague.edit(second, self.app.flag, True)
        await user.rest()
        user.colleague.edit(first, self.app.person)
        await user.rest()
        user.alerts.clear()
        user.colleague.delete(first)
        if not self.app.has("live"):
            await user.refresh()
        await user.wait(3000)
        if has_words(named((await user.look()).regions, DETAILS) or "", first):
            seen = (
                f"“{DETAILS}” still shows the deleted “{first}”, and no alert says that it is gone."
            )
            await user.expect_alert("history.missing", seen)

    @move("action", 3)
    async def look_around(self, user: "PatientUser", number: int) -> None:
        await user.leave_editor()
        if number % 3 == 0:
            await self._choose(user, ("", "true", "false", "false")[number // 3 % 4])
        elif number % 3 == 1:
            await self._view(user, await user.some_row(number // 3))
        else:
            await self._travel(user, -1)
