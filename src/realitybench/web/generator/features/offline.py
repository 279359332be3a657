"""Changes that wait while the device is offline, through a reload, with two tabs open."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from realitybench.web.generator.feature import AppFeature, move, require, scenario
from realitybench.web.generator.simulation import faults
from realitybench.web.generator.simulation.screen import says

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.ledger import Intent
    from realitybench.web.generator.simulation.user import PatientUser


class Offline(AppFeature):
    name, letter, heading = "offline", "q", "Working offline"

    def settings(self) -> Mapping[str, Any]:
        return {"waiting": self.app.pick("waiting", "Waiting", "To be sent")}

    def needs(self) -> Mapping[str, str]:
        waiting = f"`{self.settings()['waiting']}: <{self.app.title.label}>`"
        return {
            "offline.work": "While the device is offline the user goes on adding, editing, ticking "
            "and deleting: each form is free again at once, and each such change is shown as "
            f"{waiting}, in an element of any role.",
            "offline.order": "When the connection is back, the waiting changes go through with no "
            "button pressed, each once, in the order in which they were made, across all tabs. One "
            "that is refused does not hold up the others.",
            "offline.reload": "A tab may be reloaded or closed at any moment, with no warning. No "
            "addition, edit, tick or deletion that is waiting or on its way is lost or doubled by "
            "that.",
            "offline.tabs": "The user may have the page open in two tabs. Once waiting changes "
            "have gone through, both show the result by themselves.",
        }

    def reference(self) -> list[str]:
        return [
            "While the device is offline, `navigator.onLine` is false and every request fails. The "
            "page's own file still loads, so it needs no service worker."
        ]

    async def _is_waiting(self, user: "PatientUser", intents: list["Intent"]) -> None:
        await user.wait(1000)
        text, word = (await user.look()).text, self.settings()["waiting"]
        for intent in intents:
            seen = f"It does not show “{word}: {intent.title}”."
            require(says([text], word, intent.title), "offline.work", seen)

    async def _go_through(self, user: "PatientUser", intents: list["Intent"]) -> None:
        ledger = user.ledger
        await user.set_online(True)
        seen = "The waiting changes did not all go through by themselves."
        await user.until(
            lambda _: not any(map(ledger.is_owed, intents)), "offline.order", seen, False
        )
        made = list(dict.fromkeys(change.write.title for change in self.server.changes))
        meant = list(dict.fromkeys(i.title for i in intents if ledger.is_made(i)))
        seen = f"The server got the changes in the order {', '.join(made)}."
        require(made == meant, "offline.order", seen)
        screen, word = await user.rest(), self.settings()["waiting"]
        for title in made:
            seen = f"It still shows “{word}: {title}”, long after the change was made."
            require(not says([screen.text], word, title), "offline.work", seen)

    @scenario(
        "Changes wait through a reload, and go in order", "offline.reload", "queues-in-memory"
    )
    async def reload(self, user: "PatientUser") -> None:
        first, second = self.server.title_at(0), self.server.title_at(2)
        await user.set_online(False)
        intents = [await user.add(), await user.edit(first), await user.tick(first)]
        intents += [await user.delete(second)]
        await self._is_waiting(user, intents)
        await user.reload()
        intents += [await user.add()]
        self.server.arm(faults.slow_request(faults.writes))
        await self._go_through(user, intents)

    @scenario("Changes to one record wait in line", "offline.order", "newest-first")
    async def same_record(self, user: "PatientUser") -> None:
        title = self.server.title_at(1)
        await user.set_online(False)
        await user.edit(title)
        await user.edit(title, *self.app.editable[1:])
        user.colleague.edit(title, self.app.person)
        self.server.arm(faults.unavailable(faults.writes))
        await user.set_online(True)
        await user.rest()

    @scenario(
        "Changes that were held up before going offline keep their order",
        "offline.order",
        "newest-first",
    )
    async def held_up(self, user: "PatientUser") -> None:
        self.server.arm(faults.unavailable(faults.writes, lasts=3000))
        intents = [await user.tick(self.server.title_at(place)) for place in (0, 2)]
        await user.set_online(False)
        await user.wait(5000)
        text, word = (await user.look()).text, self.settings()["waiting"]
        # A page may as well count them as failed, and offer a retry.
        if all(says([text], word, intent.title) for intent in intents):
            self.server.story.append(f"The page showed both changes as “{word}”.")
            self.server.arm(faults.slow_request(lambda call: call.carries(intents[0].write)))
            await self._go_through(user, intents)

    @scenario("A reload doubles no change that is on its way", "offline.reload", "new-keys")
    async def on_its_way(self, user: "PatientUser") -> None:
        self.server.arm(faults.slow_reply(faults.writes))
        await user.add()
        await user.reload()
        await user.rest()
        self.server.arm(faults.slow_request(faults.writes))
        await user.edit(self.server.title_at(1))
        await user.reload()
        await user.rest()

    @scenario("A refused change holds up no other", "offline.order", "stops-at-refusal")
    async def refused(self, user: "PatientUser") -> None:
        await user.set_online(False)
        intents = [await user.add(), await user.add()]
        self.server.arm(faults.refusal(self.server))
        await self._go_through(user, intents)

    @scenario("Two tabs send each change once, in order", "offline.order", "queue-for-each-tab")
    async def two_tabs(self, user: "PatientUser") -> None:
        title = self.server.title_at(1)
        await user.open_second_tab()
        await user.set_online(False)
        intents = [await user.add()]
        user.switch_tabs()
        intents += [await user.tick(title)]
        user.switch_tabs()
        intents += [await user.add()]
        self.server.arm(faults.slow_request(faults.writes))
        await self._go_through(user, intents)

    @scenario(
        "The other tab takes over from one that is closed", "offline.reload", "queue-for-each-tab"
    )
    async def closed_tab(self, user: "PatientUser") -> None:
        await user.open_second_tab()
        await user.set_online(False)
        intents = [await user.add(), await user.tick(self.server.title_at(1))]
        self.server.arm(faults.slow_reply(faults.writes))
        await user.set_online(True)
        await user.wait(1000)
        sender = next((call.load for call in self.server.calls[::-1] if call.writes), None)
        if sender not in (None, user.tab.load):
            user.switch_tabs()
        await user.close_tab()
        await self._go_through(user, intents)

    @move("event", 4)
    async def connection(self, user: "PatientUser", number: int) -> None:
        await user.set_online(not user.network.is_online)

    @move("event", 3)
    async def restart(self, user: "PatientUser", number: int) -> None:
        if not user.view:  # which only an address would keep
            await user.reload()
