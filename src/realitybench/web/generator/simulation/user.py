"""A patient user, who does whatever a page's design asks of them to get their changes through."""

from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

from realitybench.web.generator.feature import Broken, require
from realitybench.web.generator.fields import Field, Record
from realitybench.web.generator.simulation import invariants
from realitybench.web.generator.simulation.browsing import (
    AFTER_AN_ACT_MS,
    FIRST_LOOK_MS,
    Browsing,
)
from realitybench.web.generator.simulation.calls import Write
from realitybench.web.generator.simulation.colleague import Colleague
from realitybench.web.generator.simulation.ledger import Intent
from realitybench.web.generator.simulation.network import Network
from realitybench.web.generator.simulation.screen import EDITOR, NEW, NamedControl, Screen
from realitybench.web.generator.simulation.server import GROUPS
from realitybench.web.generator.simulation.tab import SimulatedTab

# The ticket allows a minute after the last trouble, and 15 seconds for a message.
PATIENCE_MS, NOTICE_MS = 75_000, 16_000
CALM_MS, LONGEST_PAUSE_MS, MOST_LOOKS = 4000, 20_000, 40


class RowGone(Exception):
    """In a schedule, the row that the user was after may rightly have left the view."""


class PatientUser(Browsing):
    def __init__(self, network: Network, tab: SimulatedTab, origin: str) -> None:
        super().__init__(network, tab, origin)
        self.colleague = Colleague(self.ledger)
        self.drafts: dict[str, dict[str, str]] = {}  # typed and not submitted, by form and label
        self.view: dict[str, str] = {}  # the list's query that the user has chosen
        self.more = ""  # the button for the list's next page, once a feature names one
        self.is_in_schedule = False
        self.refresh_button = NamedControl(self.app.names.refresh)
        self._tries = 0
        for feature in self.server.features:
            feature.meet(self)

    async def add(self, group: str = GROUPS[0], clicks: int = 1) -> Intent:
        return await self.submit(await self.draft(group), clicks)

    async def draft(
        self, group: str = GROUPS[0], values: Record | None = None, typed: Record | None = None
    ) -> Write:
        """Fill in the form for a new record. `typed` is by key, where it is not the usual text."""
        values = self.server.draw(group) | (values or {})
        await self._fill_form(NEW, values, typed or {})
        return Write("add", values[self.app.title.key], values)

    async def edit(self, title: str, *fields: Field) -> Intent:
        return await self.submit(await self.begin_edit(title, *fields))

    async def begin_edit(self, title: str, *fields: Field) -> Write:
        await self.leave_editor()
        await self.press(NamedControl(self.app.names.edit, row=title), "edit")
        values = {field.key: field.draw(self.server.rng) for field in fields or [self.app.note]}
        await self._fill_form(EDITOR, values, {})
        return Write("edit", title, values)

    async def submit(self, write: Write, clicks: int = 1) -> Intent:
        button = self.button_of(NEW if write.kind == "add" else EDITOR)
        place = await self.reach(button, write.kind, byMouse=self.uses_mouse or clicks > 1)
        self.tell(f"{'pressed' if clicks == 1 else 'double-clicked'} {button}")
        intent = self.mean(write, button.form)
        await self.click(place, clicks)
        return intent

    async def tick(self, title: str) -> Intent:
        place = await self.reach(NamedControl(self.app.flag.label, "box", title), "tick")
        self.tell(
            f"{'unticked' if place['checked'] else 'ticked'} {self.app.flag.label} of “{title}”"
        )
        intent = self.mean(Write("edit", title, {self.app.flag.key: not place["checked"]}))
        await self.click(place)
        return intent

    async def delete(self, title: str) -> Intent:
        place = await self.reach(button := NamedControl(self.app.names.delete, row=title), "delete")
        self.tell(f"pressed {button}")
        intent = self.mean(Write("delete", title, {}))
        await self.click(place)
        return intent

    async def refresh(self) -> None:
        await self.press(self.refresh_button, "refresh")

    async def reload(self) -> None:
        """What was only in a form, or had been given back as failed, need not outlast it."""
        self.tell("reloaded the page")
        self.drafts.clear()
        for intent in self.ledger.of_user():
            if self.ledger.refusal(intent) or self.app.names.rejected in intent.messages:
                intent.is_dropped = True
        self.network.end_calls(self.tab.load)
        await self.tab.tab.reload()
        await self.wait(FIRST_LOOK_MS)

    def mean(self, write: Write, form: str = "") -> Intent:
        typed, is_offline = self.drafts.pop(form, {}), not self.network.is_online
        return self.ledger.mean(write, form=form, typed=typed, was_offline=is_offline)

    async def press(self, control: NamedControl, sentence: str) -> None:
        place = await self.reach(control, sentence)
        self.tell(f"pressed {control}")
        await self.click(place)

    async def reach(
        self, control: NamedControl, sentence: str, **options: object
    ) -> dict[str, Any]:
        options = {"byMouse": self.uses_mouse, **options}
        return await self._insist(f"press {control}", sentence, "press", control._asdict(), options)

    async def fill(self, form: str, entries: dict[str, str], sentence: str) -> list[str]:
        """Gives what the fields held before."""
        what = f"fill in {', '.join(entries)}"
        done = await self._insist(what, sentence, "fill", {"form": form}, list(entries.items()))
        return list(done["held"])

    async def _fill_form(self, form: str, values: Record, typed: dict[str, str]) -> None:
        fields = (field for field in (self.app.title, *self.app.editable) if field.key in values)
        entries = {f.label: typed.get(f.key) or f.typed(values[f.key]) for f in fields}
        self.drafts.pop(form, None)
        held = await self.fill(form, entries, "add" if form == NEW else "edit")
        for intent in self.ledger.of_user():  # typing over a change that has failed drops it
            if form == NEW and intent.title == held[0] and not intent.was_offline:
                intent.is_dropped = True
                self.ledger.stale.add(intent.title)
        self.drafts[form] = entries
        name = self.app.names.new_form if form == NEW else self.app.names.editor
        self.tell(f"typed into “{name}”: " + ", ".join(f"{k} “{v}”" for k, v in entries.items()))

    async def _insist(self, what: str, sentence: str, *question: Any) -> dict[str, Any]:
        """Try, until the page lets the user."""
        done = dict(await self.ask(*question))
        if "why" not in done:
            return done
        async for looks in self._patiently(300):
            if self.is_in_schedule and "its row" in done["why"]:
                raise RowGone
            screen = await self.look()
            self._keep(screen)
            invariants.check_typed(self, screen)
            done = dict(await self.ask(*question))
            if "why" not in done:
                return done
            if looks > 1:
                await self._help(screen)
        is_missing = "none of that name" in done["why"] or "no field" in done["why"]
        seen = f"The user could not {what}, as {done['why']}."
        raise Broken(sentence if is_missing or not self.ledger.intents else "stuck", seen)

    async def leave_editor(self) -> None:
        """Wait until the last edit has been saved, or has been refused and cancelled."""
        if any(intent.form == EDITOR for intent in self.ledger.intents):
            seen = "The editor never closed."
            await self.until(lambda screen: EDITOR not in screen.forms, "stuck", seen)

    async def until(
        self, is_so: Callable[[Screen], object], sentence: str, seen: str, helps: bool = True
    ) -> Screen:
        if is_so(screen := await self.look()):
            return screen
        async for looks in self._patiently(300):
            if is_so(screen := await self.look()):
                return screen
            if helps and looks > 1:
                self._keep(screen)
                await self._help(screen)
        invariants.check_typed(self, screen)
        raise Broken(sentence, seen)

    async def until_made(self, intent: Intent) -> None:
        seen = f"The change to “{intent.title}” never took effect on the server."
        await self.until(lambda _: self.ledger.is_made(intent), "stuck", seen)

    async def rest(self) -> Screen:
        """Let things settle, with the user's help where the page wants it, and check the result."""
        self.network.set_online(True)
        server, front, spare_presses = self.server, self.tab, 2
        troubled = server.troubled_at
        first = CALM_MS if troubled is None else max(CALM_MS, troubled + NOTICE_MS - server.now)
        self.tell("waited for things to settle")
        problem: Broken | None = None
        async for _ in self._patiently(first, finishes_calls=True):
            problem, has_helped = None, False
            for tab in sorted(self.network.tabs, key=lambda tab: tab is front):
                self.tab = tab
                self._keep(screen := await self.look())
                try:
                    invariants.check_at_rest(self, screen)
                except Broken as broken:
                    problem = problem or broken
                if problem or spare_presses > 0:
                    has_helped |= await self._help(screen, is_idle=not problem)
            spare_presses -= has_helped
            if not problem and not has_helped:
                if not self.ledger.stale:
                    break
                await self.refresh()
                self.ledger.stale.clear()
        if problem:
            raise problem
        self.ledger.close()
        return screen

    async def _patiently(self, pause: float, finishes_calls: bool = False) -> AsyncIterator[int]:
        """Gives the number of each look, after ever longer pauses."""
        server, since = self.server, self.server.now
        for looks in range(1, MOST_LOOKS):
            changes = len(server.changes)
            await self.wait(pause)
            for _ in range(3):
                if finishes_calls and self.network.busy_until > server.now + AFTER_AN_ACT_MS:
                    await self.wait(self.network.busy_until - server.now + AFTER_AN_ACT_MS)
            self.ledger.check_nothing_twice()
            yield looks
            if looks > 2 and self.is_in_schedule:
                self.network.set_online(True)
            if server.now > max(since, server.troubled_at or 0) + PATIENCE_MS:
                return
            is_fresh = len(server.changes) > changes or (finishes_calls and looks == 1)
            pause = min(pause, CALM_MS) if is_fresh else min(3 * pause, LONGEST_PAUSE_MS)

    def _keep(self, screen: Screen) -> None:
        """Note the refused changes whose text the page has kept."""
        for intent in self.ledger.of_user():
            if call := self.ledger.refusal(intent):
                self.ledger.was_refused.add(intent.title)
                is_digested = (call.heard_at or 0) + AFTER_AN_ACT_MS <= self.server.now
                is_there = not invariants.missing_words(self.app, intent, screen)
                intent.was_kept |= is_digested and is_there

    async def _help(self, screen: Screen, is_idle: bool = False) -> bool:
        """Do one thing that the page may be waiting for. False if there is none."""
        for feature in self.server.features:
            if await feature.respond(self, screen):
                return True
        if await self._drop_refused(screen):
            return True
        names, ways = self.app.names, list[Callable[[], Awaitable[bool]]]()
        if screen.has_button(names.retry):
            ways.append(partial(self.try_press, NamedControl(names.retry), nth=self._tries))
        if not is_idle:
            held = (i for i in self.ledger.of_user() if self._may_resubmit(i, screen))
            ways += [partial(self.try_press, self.button_of(intent.form)) for intent in held]
            last = next((c for c in reversed(self.server.calls) if c.kind == "list"), None)
            if screen.alerts and last and not (last.answer and last.answer.status == 200):
                ways.append(partial(self.try_press, self.refresh_button))
        self._tries += 1
        for place in range(len(ways)):
            if await ways[(self._tries - 1 + place) % len(ways)]():
                return True
        return False

    async def resubmit(self, intent: Intent) -> bool:
        """Press its form's button again, if the page has left the change there."""
        is_there = self._may_resubmit(intent, await self.look())
        return is_there and await self.try_press(self.button_of(intent.form))

    async def retry(self, intent: Intent) -> None:
        """In whichever way the page offers, for a change whose outcome it may never learn."""
        await self.wait(2000)
        if not await self.try_press(NamedControl(self.app.names.retry)):
            await self.resubmit(intent)
        await self.wait(NOTICE_MS)

    def _may_resubmit(self, intent: Intent, screen: Screen) -> bool:
        is_over = intent.is_dropped or self.ledger.refusal(intent) or intent.form in self.drafts
        is_confirmed = self.app.names.saved in intent.messages and self.ledger.is_made(intent)
        return not is_over and not is_confirmed and invariants.is_held(self.app, intent, screen)

    async def _drop_refused(self, screen: Screen) -> bool:
        names, ledger = self.app.names, self.ledger
        refused = [i for i in ledger.of_user() if ledger.refusal(i)]
        refused = [i for i in refused if i.was_kept or i.is_dropped or ledger.is_superseded(i)]
        for intent in refused:
            is_open = intent.form == EDITOR and EDITOR not in self.drafts
            if is_open and invariants.is_held(self.app, intent, screen):
                return await self.try_press(NamedControl(names.cancel, form=EDITOR))
        # With other changes of the record still to come, one cannot tell whose button it is.
        titles = [i.title for i in refused]
        near = {title for _, near in screen.buttons for title in near}.intersection(titles)
        if near and await self.try_press(NamedControl(names.discard), only=titles):
            for intent in filter(ledger.is_owed, ledger.of_user()):
                intent.is_dropped |= intent.title in near
            return True
        return False

    def button_of(self, form: str) -> NamedControl:
        return NamedControl(self.app.names.add if form == NEW else self.app.names.save, form=form)

    async def expect_message(self, intent: Intent, *words: str) -> None:
        """One of these, in the time that the ticket allows."""
        for pause in (1000, NOTICE_MS - 1000):
            if not intent.messages.intersection(words):
                await self.wait(pause)
        role = "status" if words[0] == self.app.names.saved else "alert"
        seen = f'No visible element with role="{role}" said “{words[0]}: {intent.title}”.'
        require(intent.messages.intersection(words), "messages", seen)

    async def expect_alert(self, sentence: str, seen: str) -> None:
        """Any, in the first such trouble of a visit."""
        for pause in (1000, NOTICE_MS - 1000):
            if not self.alerts:
                await self.wait(pause)
        require(self.alerts, sentence, seen)

    async def some_row(self, number: int) -> str:
        """For a schedule: a row that the user can work on, with no rule of the ticket in doubt."""
        ledger, may_overlap = self.ledger, self.app.has("overlap")
        titles = [
            title
            for title in (await self.look()).titles
            if self.server.find(title)
            and all(may_overlap and i.write.kind == "edit" for i in ledger.of_user(title))
        ]
        if not titles:
            raise RowGone
        busy = [title for title in titles if ledger.of_user(title)]
        titles = busy if busy and number % 2 else titles
        return titles[number // 2 % len(titles)]
