"""One action on many records, of which some succeed."""

import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from realitybench.web.generator.feature import AppFeature, move, require, scenario
from realitybench.web.generator.fields import Field
from realitybench.web.generator.simulation import faults
from realitybench.web.generator.simulation.calls import ApiCall, ApiReply, Write, json_reply
from realitybench.web.generator.simulation.screen import NamedControl, Screen, named
from realitybench.web.generator.simulation.server import Route

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.ledger import Intent
    from realitybench.web.generator.simulation.user import PatientUser

SELECT, MOST_IDS = "Select", 3


class Tally(Field):
    kind, json_type, sample = "tally", "a count that only the server changes", 0

    def typed(self, value: Any) -> str:
        return f"{self.label}: {value}"

    def is_shown(self, value: Any, text: str) -> bool:
        return bool(re.search(rf"{self.label} ?:? ?{value}(?!\d)", text, re.IGNORECASE))


class Bulk(AppFeature):
    name, letter, heading = "bulk", "b", "Many at once"

    def tallies(self) -> list[Field]:
        return [self.app.field(Tally, self.app.domain.tally)]

    def settings(self) -> Mapping[str, Any]:
        action = self.app.domain.action
        return {
            "path": f"{self.app.contract.path}/{action.lower()}",
            "button": f"{action} selected",
            "select": SELECT,
            "most": MOST_IDS,
            "status": self.app.pick("bulk status", 200, 207),
        }

    def screen(self) -> Mapping[str, str]:
        domain = self.app.domain
        return {
            "bulk.controls": f"Each row also shows the text `{domain.tally}: <count>`, and has a "
            f'checkbox "{SELECT}". A button "{self.settings()["button"]}" applies the action '
            f'"{domain.action}" to every selected {domain.noun}, however many there are.'
        }

    def needs(self) -> Mapping[str, str]:
        return {
            "bulk.which": "For each selected record the action is a change of its own, with its "
            "own messages. Those that went through are unselected. Those that the server turned "
            f'down stay selected, all with their "{self.app.names.rejected}" messages on the '
            "screen together, so that pressing the button again tries only these.",
            "bulk.once": "No record gets the action twice because of a retry, even if the user "
            "selects more rows and presses the button while an outcome is unknown.",
            "bulk.selection": "The selection lasts when the list is brought up to date.",
        }

    def reference(self) -> list[str]:
        it, (tally,) = self.settings(), self.tallies()
        results = [
            {"id": 17, "ok": True, "record": "RECORD"},
            {"id": 18, "ok": False, "message": "…"},
        ]
        sample = json.dumps({"results": results}, ensure_ascii=False).replace('"RECORD"', "RECORD")
        return [
            f'`POST {it["path"]}` takes `{{"ids": [17, 18]}}`, with at most {MOST_IDS} ids, as '
            f"numbers or as strings. It gives {it['status']} with `{sample}`, in any order. Each "
            f"success is a change to that record, and adds one to its `{tally.key}`. A record that "
            "is turned down may succeed later."
        ]

    def install(self) -> None:
        self._locked: set[str] = set()
        self._button = NamedControl(self.settings()["button"])
        self.server.routes.append(
            Route("POST", self.settings()["path"], "bulk", self._act, self._writes)
        )

    def _write(self, title: str) -> Write:
        return Write("tally", title, {self.app.tallies[0].key: 1})

    def _ids(self, call: ApiCall) -> list[int]:
        ids = call.body.get("ids")
        is_valid = isinstance(ids, list) and all(re.fullmatch("[0-9]{1,30}", str(n)) for n in ids)
        return [int(number) for number in ids or ()] if is_valid else []

    def _writes(self, call: ApiCall) -> list[Write]:
        titles = self.server.titles
        return [self._write(titles[number]) for number in self._ids(call) if number in titles]

    def _act(self, call: ApiCall) -> ApiReply:
        server, results = self.server, list[dict[str, Any]]()
        if not 1 <= len(ids := self._ids(call)) <= MOST_IDS:
            return server.error(self.app.contract.refusal, f"`ids` must have 1 to {MOST_IDS} ids")
        for number in ids:
            record, title = server.records.get(number), server.titles.get(number, "")
            if record and title not in self._locked:
                record = server.commit(self._write(title), record, call)
                results.append({"id": number, "ok": True, "record": record})
            else:
                message = "It is locked by another job" if record else "It does not exist"
                results.append({"id": number, "ok": False, "message": message})
        return json_reply(self.settings()["status"], {"results": results[1:] + results[:1]})

    async def respond(self, user: "PatientUser", screen: Screen) -> bool:
        """The button itself is a way to retry, if the page offers no other."""
        owed = [
            i for i in user.ledger.of_user() if i.write.kind == "tally" and user.ledger.is_owed(i)
        ]
        is_left = any(self._is_selected(screen, intent.title) for intent in owed)
        is_only_way = is_left and not screen.has_button(self.app.names.retry)
        return is_only_way and await user.try_press(self._button)

    def inspect(self, user: "PatientUser", screen: Screen) -> None:
        for intent in (intent for intent in user.ledger.of_user() if intent.write.kind == "tally"):
            seen = f"“{intent.title}” is still selected, after the action on it went through."
            require(not self._is_selected(screen, intent.title), "bulk.which", seen)

    def _is_selected(self, screen: Screen, title: str) -> bool:
        row = screen.row(title)
        return bool(row and named(row.boxes, SELECT))

    async def _select(self, user: "PatientUser", titles: list[str]) -> None:
        for title in titles:
            await user.press(NamedControl(SELECT, "box", title), "bulk.controls")

    async def _press(self, user: "PatientUser", titles: list[str]) -> list["Intent"]:
        place = await user.reach(self._button, "bulk.controls")
        user.tell(f"pressed {self._button}")
        intents = [user.mean(self._write(title)) for title in titles]
        await user.click(place)
        return intents

    def _titles(self, *places: int) -> list[str]:
        return [self.server.title_at(place) for place in places]

    def _lock(self, titles: list[str]) -> None:
        self._locked = set(titles)
        locked = " and ".join(f"“{title}”" for title in titles)
        self.server.story.append(f"Another job locked {locked}." if titles else "The locks ended.")

    @scenario("The action reaches every selected record", "bulk.controls", "acts-on-one", demo=True)
    async def action(self, user: "PatientUser") -> None:
        await self._select(user, titles := self._titles(0, 2))
        await self._press(user, titles)
        await user.rest()

    @scenario(
        "The user learns which failed, and retries only those", "bulk.which", "all-or-nothing"
    )
    async def partial(self, user: "PatientUser") -> None:
        await self._select(user, titles := self._titles(0, 1, 2, 4))
        self._lock(locked := titles[1::2])
        for intent in (await self._press(user, titles))[1::2]:
            await user.expect_message(intent, self.app.names.rejected)
        screen = await user.look()
        for title in locked:
            seen = f"“{title}” was turned down, and is no longer selected."
            require(self._is_selected(screen, title), "bulk.which", seen)
        self._lock([])
        await user.try_press(self._button)
        await user.rest()

    @scenario("A selection lasts through a refresh", "bulk.selection", "forgets-selection")
    async def selection(self, user: "PatientUser") -> None:
        await self._select(user, titles := self._titles(1, 3))
        user.colleague.edit(titles[0], self.app.person)
        user.colleague.add()
        await user.refresh()
        screen = await user.rest()
        for title in titles:
            require(self._is_selected(screen, title), "bulk.selection", f"“{title}” is unselected.")

    @scenario(
        "A lost reply and a wider selection act on none twice", "bulk.once", "acts-again", "lost"
    )
    async def lost_reply(self, user: "PatientUser") -> None:
        *titles, further = self._titles(0, 1, 3)
        await self._select(user, titles)
        self.server.arm(faults.lost_reply(faults.writes, lasts=1500))
        await self._press(user, titles)
        await self._select(user, [further])
        await self._press(user, [further])
        await user.rest()

    @scenario(
        "A lost reply that was a partial failure is got past",
        "bulk.which",
        "all-or-nothing",
        "lost",
    )
    async def lost_partial(self, user: "PatientUser") -> None:
        await self._select(user, titles := self._titles(0, 2))
        self._lock(titles[1:])
        self.server.arm(faults.lost_reply(faults.writes))
        await self._press(user, titles)
        self._lock([])
        await user.rest()

    @move("action", 2)
    async def act(self, user: "PatientUser", number: int) -> None:
        """It comes between two rests, as a selection need not outlast a view or a reload."""
        waiting, self.server.faults = self.server.faults, []
        if titles := (await user.rest()).titles[number % 2 : 2 + number % 3]:
            await self._select(user, titles)
            self.server.arm(*waiting)
            await self._press(user, titles)
            await user.rest()
