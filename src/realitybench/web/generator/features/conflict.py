"""Someone else edits a record, and an edit of the older version gets 412."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from realitybench.web.generator.feature import AppFeature, Broken, require, scenario
from realitybench.web.generator.fields import Record, has_words
from realitybench.web.generator.simulation import faults
from realitybench.web.generator.simulation.calls import ApiCall, ApiReply, Write
from realitybench.web.generator.simulation.screen import EDITOR, NamedControl, Screen

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.user import PatientUser

MINE, THEIRS = "Keep mine", "Keep theirs"


class Conflict(AppFeature):
    name, letter, heading = "conflict", "c", "Two people, one record"

    def screen(self) -> Mapping[str, str]:
        return {"conflict.buttons": f'A conflict has the buttons "{MINE}" and "{THEIRS}".'}

    def needs(self) -> Mapping[str, str]:
        return {
            "conflict.merge": "When someone else has changed other fields of a record in the "
            "meantime, both people's changes end up on the server, and the user is asked nothing. "
            "Nor is the user ever asked about a change of their own.",
            "conflict.ask": "It is a conflict when someone else has given a field that the user "
            "changed a different value, at any time after the editor opened and before the edit "
            "reaches the server. The page then shows that value and lets the user choose, and it "
            "never overwrites such a value that it has not shown.",
            "conflict.choice": "The choice is about the fields in conflict alone: the rest of the "
            "user's edit is saved either way.",
        }

    def reference(self) -> list[str]:
        contract = self.app.contract
        current = " Its body also has `current`, the RECORD as it is now." * self._tells_current
        return [
            f'`{contract.edit_method}` needs `If-Match: "N"`, where N is the `{contract.version}` '
            "that it builds on, and gets 428 without. If the record has moved on, the reply is 412 "
            f"and nothing changes.{current} `DELETE` needs no such header."
        ]

    @property
    def _tells_current(self) -> bool:
        return bool(self.app.pick("412 tells the record", True, False))

    def settings(self) -> Mapping[str, Any]:
        return {"mine": MINE, "theirs": THEIRS}

    def install(self) -> None:
        self._expects_one = False
        self.server.preconditions.append(self._check_version)

    def _check_version(self, call: ApiCall, record: Record) -> ApiReply | None:
        version = call.headers.get("if-match", "").removeprefix("W/").strip('"')
        if not version.isdigit():
            return self.server.error(428, "If-Match must give the version")
        if version != str(record[self.app.contract.version]):
            more = {"current": record} if self._tells_current else {}
            return self.server.error(412, "The record has changed", **more)
        return None

    async def respond(self, user: "PatientUser", screen: Screen) -> bool:
        seen = f"It offers “{MINE}”, though nobody else has changed a field that the user changed."
        require(self._expects_one or not screen.has_button(MINE), "conflict.merge", seen)
        return False

    async def _submit(self, user: "PatientUser", edit: Write) -> None:
        """A page that hears of the conflict at once may ask before the user has saved."""
        await user.wait(300)
        if (await user.look()).has_button(MINE):
            user.mean(edit, EDITOR)
        else:
            await user.submit(edit)

    async def _is_asked(self, user: "PatientUser", title: str, theirs: str) -> None:
        def is_overwritten() -> bool:
            return bool((self.server.find(title) or {})[self.app.note.key] != theirs)

        def is_asking(screen: Screen) -> bool:
            return screen.has_button(MINE) and has_words(screen.text, theirs)

        self._expects_one = True
        seen = f"It never showed the other person's “{theirs}” with a button “{MINE}”."
        await user.until(lambda s: is_overwritten() or is_asking(s), "conflict.ask", seen)
        seen = f"It overwrote the other person's “{theirs}” without asking."
        require(not is_overwritten(), "conflict.ask", seen)
        self._expects_one = False

    @scenario("Edits of different fields are both kept", "conflict.merge", "overwrites")
    async def merge(self, user: "PatientUser") -> None:
        title = self.server.title_at(1)
        edit = await user.begin_edit(title)
        user.colleague.edit(title, self.app.person)
        self.server.arm(faults.slow_request(faults.writes))
        await user.submit(edit)
        user.colleague.edit(
            title, self.app.flag, not (self.server.find(title) or {})[self.app.flag.key]
        )
        await user.rest()
        self.server.arm(faults.slow_request(faults.writes))
        await user.tick(title)
        user.colleague.edit(title, self.app.note)
        await user.rest()

    @scenario(
        "Keeping theirs still saves the rest of the edit", "conflict.choice", "drops-the-rest"
    )
    async def keep_theirs(self, user: "PatientUser") -> None:
        title, person = self.server.title_at(1), self.app.person
        edit = await user.begin_edit(title, person, self.app.note)
        theirs = user.colleague.edit(title, self.app.note)
        await self._submit(user, edit)
        await self._is_asked(user, title, theirs)
        (intent,) = user.ledger.of_user()
        intent.write = edit._replace(values={person.key: edit.values[person.key]})
        del intent.typed[self.app.note.label]
        await user.press(NamedControl(THEIRS), "conflict.buttons")
        await user.rest()

    @scenario("Keeping mine overwrites only what was shown", "conflict.ask", "asks-once")
    async def keep_mine(self, user: "PatientUser") -> None:
        title = self.server.title_at(2)
        edit = await user.begin_edit(title)
        theirs = user.colleague.edit(title, self.app.note)
        await self._submit(user, edit)
        await self._is_asked(user, title, theirs)
        newer = user.colleague.edit(title, self.app.note)
        await user.wait(300)
        if not has_words((await user.look()).text, newer):
            await user.press(NamedControl(MINE), "conflict.buttons")
            await self._resave(user, edit)
            await self._is_asked(user, title, newer)
        await self._keep_mine(user, edit)

    async def _resave(self, user: "PatientUser", edit: Write) -> None:
        """Some pages put the choice into the editor, to be saved from there."""
        if not (await user.look()).has_button(MINE):
            await user.resubmit(user.ledger.of_user(edit.title)[0])

    async def _keep_mine(self, user: "PatientUser", edit: Write) -> None:
        first = user.ledger.of_user(edit.title)[0]
        user.ledger.mean(edit, form=EDITOR, typed=first.typed)
        for _ in range(2):  # it may ask again, about a value that it has so far only shown
            await user.press(NamedControl(MINE), "conflict.buttons")
            await user.wait(1000)
            if not (await user.look()).has_button(MINE):
                break
        await user.rest()

    @scenario("An edit of a deleted record keeps its text", "typed", "forgets-refused")
    async def deleted(self, user: "PatientUser") -> None:
        edit = await user.begin_edit(title := self.server.title_at(1))
        user.colleague.delete(title)
        await user.wait(300)
        await user.try_press(NamedControl(self.app.names.save, form=EDITOR))
        await user.wait(8000)
        text = edit.values[self.app.note.key]
        require(has_words((await user.look()).text, text), "typed", f"The typed “{text}” is lost.")

    @scenario("A lost reply is no conflict with oneself", "conflict.merge", "overwrites", "lost")
    async def lost_reply(self, user: "PatientUser") -> None:
        self.server.arm(faults.lost_reply(faults.writes, lasts=1000))
        await user.edit(title := self.server.title_at(1), *self.app.editable[1:])
        user.colleague.edit(title, self.app.person)
        await user.rest()

    @scenario(
        "An edit that has waited meets its conflict, and neither overtakes nor fails with the next",
        "conflict.choice",
        "choice-goes-last",
        "offline",
    )
    async def later_edit(self, user: "PatientUser") -> None:
        await self._choose_amid_edit(user, self.server.title_at(1), is_refused=False)
        await self._choose_amid_edit(user, self.server.title_at(2), is_refused=True)

    async def _choose_amid_edit(self, user: "PatientUser", title: str, is_refused: bool) -> None:
        """The first edit is in conflict over its note, and the second changes its person again."""
        person, note = self.app.person, self.app.note
        await user.set_online(False)
        first = await user.edit(title, person, note)
        edit, meant = first.write, first.write.values[person.key]
        first.write, noted = (edit._replace(values={k: v}) for k, v in edit.values.items())
        user.ledger.mean(noted, form=EDITOR, typed={note.label: first.typed.pop(note.label)})
        second = (await user.edit(title, person)).write
        theirs = user.colleague.edit(title, note)
        await user.reload()

        def is_second(call: ApiCall) -> bool:
            record = self.server.find(title) or {}
            is_current = not self._check_version(call, record)
            return is_current and call.carries(second)

        refusal = replace(faults.refusal(self.server, 4500), meets=is_second)
        self.server.arm(refusal if is_refused else faults.slow_reply(is_second, 4500))
        await user.set_online(True)
        await self._is_asked(user, title, theirs)
        try:
            await self._keep_mine(user, noted)
        except Broken as broken:
            if (self.server.find(title) or {})[person.key] == meant and not is_refused:
                raise Broken("offline.order", broken.seen) from None
            raise
        has = (self.server.find(title) or {})[person.key]
        seen = (
            f"The first edit set {person.label} of “{title}” to “{meant}”, and only the second "
            f"was refused. Yet the server still has “{has}”."
        )
        require(has == meant or not is_refused, "conflict.choice", seen)
