"""An event stream that repeats, skips and reconnects, while the user types."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from realitybench.web.generator.feature import AppFeature, Broken, move, require, scenario
from realitybench.web.generator.features.conflict import MINE
from realitybench.web.generator.fields import Field, Record, has_words
from realitybench.web.generator.simulation import faults
from realitybench.web.generator.simulation.calls import ApiCall, ApiReply
from realitybench.web.generator.simulation.screen import EDITOR, NamedControl, named
from realitybench.web.generator.simulation.server import LATENCY_MS, ApiServer, Commit, Route

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.ledger import Intent
    from realitybench.web.generator.simulation.user import PatientUser

FIRST_SEQ = 100


def _streams(call: ApiCall) -> bool:
    return call.kind == "stream"


def cut_stream(server: ApiServer, lasts: float) -> None:
    """If the app has one."""
    if server.app.has("live"):
        server.story.append("The stream closed.")
        server.troubled_at = server.now
        server.end_streams()
        server.arm(*[faults.unavailable(_streams, lasts)] * bool(lasts))


class Live(AppFeature):
    name, letter, heading = "live", "l", "Live updates"

    def settings(self) -> Mapping[str, Any]:
        pick = self.app.pick
        return {
            "path": pick("stream path", "/api/events", "/api/stream", "/api/changes"),
            "event": pick("event name", "message", "change"),
            "replays": pick("stream replays", True, False),
        }

    def needs(self) -> Mapping[str, str]:
        return {
            "live.true": "Other people's changes appear within 2 seconds while the event stream "
            "works. Whatever the stream does, the list comes right again without "
            f'"{self.app.names.refresh}".',
            "live.focus": "An update never disturbs the user: the keyboard focus stays on its "
            "field or its row's control, and a draft keeps its text and its cursor.",
        }

    def reference(self) -> list[str]:
        it = self.settings()
        named = (
            "have no `event:` name" if it["event"] == "message" else f"are named `{it['event']}`"
        )
        past = "It has only what happens while it is open."
        if it["replays"]:
            past = (
                "With `since=SEQ`, or the header `Last-Event-ID`, which wins, it first sends the "
                "changes after that one. Otherwise it has only what happens while it is open."
            )
        signed = (
            " It takes the access token as `token=…` or in the usual header, and closes when that "
            "token expires."
        )
        return [
            "Every change on the server, by anyone, has the next `seq` number. The list's reply "
            "also has `seq`, that of the last change which it reflects.",
            f"`GET {it['path']}` is a server-sent event stream, whose events {named}. A change has "
            'its `seq` as its `id:`, and the data `{"seq": 8, "type": "upsert", "record": RECORD}` '
            f'or `{{"seq": 9, "type": "delete", "id": 17}}`. {past} Before any new change, a '
            'connection says `{"seq": 7, "type": "ready"}`, which gives the server\'s latest `seq` '
            f"and is no change.{signed * self.app.has('session')}",
            "The stream may repeat earlier events, leave one out (the next one's `seq` shows it), "
            "close, or answer 503 for a while. An event may arrive before or after the reply to "
            "the request that caused it.",
        ]

    def install(self) -> None:
        self._events: list[Record] = []
        self._is_skipping = False
        self.server.routes.append(Route("GET", self.settings()["path"], "stream", self._open))
        self.server.list_steps.append(lambda body, call: body.update(seq=self._seq))
        self.server.listeners.append(self._announce)

    @property
    def _seq(self) -> int:
        return FIRST_SEQ + len(self._events)

    def _text(self, event: Record) -> str:
        name = self.settings()["event"]
        lines = [f"id: {event['seq']}"] * (event["type"] != "ready")
        lines += [f"event: {name}"] * (name != "message")
        return "\n".join([*lines, f"data: {json.dumps(event)}", "", ""])

    def _open(self, call: ApiCall) -> ApiReply:
        since = call.headers.get("last-event-id") or call.query.get("since", "")
        first = int(since) if self.settings()["replays"] and since.isdecimal() else self._seq
        events = [
            *(e for e in self._events if e["seq"] > first),
            {"seq": self._seq, "type": "ready"},
        ]
        text = "".join(map(self._text, events))
        return ApiReply(200, text, {"content-type": "text/event-stream"}, "open")

    def _announce(self, change: Commit) -> None:
        what: Record = {"type": "upsert", "record": change.record}
        if change.write.kind == "delete":
            what = {"type": "delete", "id": change.record["id"]}
        self._events.append({"seq": self._seq + 1, **what})
        if not self._is_skipping:
            self._send(self._events[-1])

    def _send(self, event: Record) -> None:
        for stream in self.server.streams():
            self.server.push(stream, LATENCY_MS / 2, text=self._text(event))

    def _skip(self, user: "PatientUser", title: str, deletes: bool) -> None:
        """One change has no event, and the next has."""
        self._is_skipping = True
        if deletes:
            user.colleague.delete(title)
        else:
            user.colleague.edit(title, self.app.person)
        self._is_skipping, self.server.troubled_at = False, self.server.now
        self.server.story.append("The stream left that event out.")
        user.colleague.add()

    def _repeat(self, count: int) -> None:
        self.server.story.append("The stream repeated earlier events.")
        for event in self._events[:count]:
            self._send(event)

    async def _appears(self, user: "PatientUser") -> None:
        title = user.colleague.add()
        await user.wait(2200)
        require((await user.look()).row(title), "live.true", f"“{title}” did not appear in 2 s.")

    @scenario(
        "Other people's changes appear by themselves", "live.true", "never-listens", demo=True
    )
    async def updates(self, user: "PatientUser") -> None:
        user.colleague.edit(self.server.title_at(1), self.app.note)
        user.colleague.delete(self.server.title_at(2))
        await self._appears(user)
        await user.rest()

    @scenario("Repeated events change nothing", "live.true", "trusts-events")
    async def repeats(self, user: "PatientUser") -> None:
        title, added = self.server.title_at(1), user.colleague.add()
        for _ in range(2):
            user.colleague.edit(title, self.app.note)
        user.colleague.delete(added)
        await user.wait(1000)
        self._repeat(2)
        await user.rest()

    @scenario("A gap in the stream is made good, despite more trouble", "live.true", "ignores-gaps")
    async def gap(self, user: "PatientUser") -> None:
        self.server.arm(faults.slow_reply(faults.reads))
        self._skip(user, self.server.title_at(1), deletes=True)
        await user.wait(1500)
        self._skip(user, self.server.title_at(2), deletes=False)
        await user.rest()

    @scenario("The stream is taken up again after an outage", "live.true", "never-reconnects")
    async def outage(self, user: "PatientUser") -> None:
        cut_stream(self.server, 8000)
        user.colleague.delete(self.server.title_at(1))
        await user.wait(30_000)
        await user.rest()
        await user.wait(40_000)
        await self._appears(user)

    @scenario(
        "Changes while the list is loading are not lost", "live.true", "trusts-replies", opens=False
    )
    async def slow_start(self, user: "PatientUser") -> None:
        await user.open(trouble=faults.slow_reply(faults.reads, lasts=1000))
        user.colleague.delete(self.server.title_at(0))
        user.colleague.edit(self.server.title_at(1), self.app.person)
        user.colleague.add()
        await user.rest()

    @scenario("Updates keep the focus, the draft and the cursor", "live.focus", "draws-anew")
    async def focus(self, user: "PatientUser") -> None:
        title, note = self.server.title_at(1), self.app.note
        await user.reach(NamedControl(self.app.names.edit, row=title), "edit", focus=True)
        user.tell(f"moved the focus to “{self.app.names.edit}” in the row of “{title}”")
        await self._disturb(user, title)
        name, row = (await user.look()).focus
        is_kept = row == title and has_words(name, self.app.names.edit)
        require(is_kept, "live.focus", f"The focus is now on {f'“{name}”' if name else 'nothing'}.")

        begun = (await user.begin_edit(title)).values[note.key]
        await user.key("ArrowLeft", 37)
        await self._disturb(user, title)
        await user.type_on("123")
        user.tell("went on typing “123”, one letter before the end of the draft")
        await user.wait(100)
        held = (await user.look()).forms.get(EDITOR, {}).get(note.label)
        require(
            held == f"{begun[:-1]}123{begun[-1]}", "live.focus", f"{note.label} holds “{held}”."
        )

    async def _disturb(self, user: "PatientUser", title: str) -> None:
        user.colleague.edit(title, self.app.person)
        user.colleague.delete(self.server.title_at(0))
        user.colleague.add()
        await user.wait(2200)

    @scenario("A gap is made good on every loaded page", "live.true", "ignores-gaps", "paging")
    async def gap_on_page_two(self, user: "PatientUser") -> None:
        await user.press(NamedControl(user.more), "paging.more")
        await user.wait(1000)
        self._skip(user, self.server.title_at(7), deletes=False)
        count = len((await user.rest()).rows)
        require(count > 7, "paging.place", f"The list has gone back to {count} rows.")

    @scenario(
        "What happened while offline is caught up on", "live.true", "never-reconnects", "offline"
    )
    async def after_offline(self, user: "PatientUser") -> None:
        await user.set_online(False)
        user.colleague.delete(self.server.title_at(1))
        await user.wait(5000)
        self.server.arm(faults.slow_reply(faults.reads))
        await user.set_online(True)
        user.colleague.edit(self.server.title_at(0), self.app.person)
        await user.rest()

    @scenario(
        "A change whose reply is lost neither hides nor undoes a later one",
        "live.true",
        "waits-for-the-reply",
        "lost",
    )
    async def overtaken(self, user: "PatientUser") -> None:
        """The stream tells of both changes in their order, so the page can know of them."""
        note, flag = self.app.note, self.app.flag
        self.server.arm(faults.lost_reply(faults.writes, lasts=7000))
        edit = await user.edit(self.server.title_at(1))
        theirs = await self._overtake(user, edit, note, None)
        screen = await user.look()
        await user.retry(edit)
        if (self.server.find(edit.title) or {})[note.key] != theirs:
            seen = f"A retry made the edit a second time, over the other person's “{theirs}”."
            raise Broken("lost.once", seen, "a write made twice")
        # An editor that is still open may have the row's place.
        is_shown = EDITOR in screen.forms or has_words(screen.text, theirs)
        require(is_shown, "live.true", f"6 s after those events, it did not show “{theirs}”.")
        screen = await user.look()
        if screen.has_button(MINE) or EDITOR in screen.forms:  # to ask is safe, and may block all
            return

        # A tick may be made again, as nothing in an event says whose tick it was.
        self.server.arm(faults.lost_reply(faults.writes, lasts=7000))
        tick = await user.tick(title := self.server.title_at(2))
        theirs = await self._overtake(user, tick, flag, not tick.write.values[flag.key])
        row = (screen := await user.look()).row(title)
        is_shown = bool(row and named(row.boxes, flag.label) == theirs) or screen.has_button(MINE)
        is_undone = (self.server.find(title) or {})[flag.key] != theirs
        seen = (
            f"6 s after those events, {flag.label} of “{title}” was still {flag.typed(not theirs)}"
            ", and the server has the opposite."
        )
        require(is_shown or is_undone, "live.true", seen)

    @scenario(
        "The editor has the current values while an earlier reply is slow",
        "edit",
        "edits-own-value",
    )
    async def slow_confirmation(self, user: "PatientUser") -> None:
        note = self.app.note
        self.server.arm(faults.slow_reply(faults.writes, 4800))
        edit = await user.edit(self.server.title_at(1))
        theirs = await self._overtake(user, edit, note, None, 2200)
        is_waiting = EDITOR in (await user.look()).forms
        if is_waiting or not await user.try_press(
            NamedControl(self.app.names.edit, row=edit.title)
        ):
            return
        await user.wait(5000)
        held = (await user.look()).forms.get(EDITOR, {}).get(note.label)
        seen = (
            f"The editor opened 2 s after those events. 5 s later it holds “{held}”, though "
            f"{note.label} has been “{theirs}” since before it opened."
        )
        require(held != edit.write.values[note.key], "edit", seen)

    async def _overtake(
        self, user: "PatientUser", intent: "Intent", field: Field, value: Any, ms: float = 6000
    ) -> Any:
        await user.until_made(intent)
        theirs = user.colleague.edit(intent.title, field, value)
        self.server.story.append(
            "The stream worked, and sent the page the user's own change and then that later one."
        )
        await user.wait(ms)
        return theirs

    @move("event", 5)
    async def misbehave(self, user: "PatientUser", number: int) -> None:
        if number % 3 == 0:
            self._skip(user, self.server.title_at(number // 3 % 4), deletes=False)
        elif number % 3 == 1:
            self._repeat(1 + number % 4)
        else:
            cut_stream(self.server, 5000 * (number % 2))
        await user.wait(100)
