"""Changes to one record that overlap, and requests that overtake each other."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from realitybench.web.generator.feature import AppFeature, move, require, scenario
from realitybench.web.generator.features.live import cut_stream
from realitybench.web.generator.simulation import faults
from realitybench.web.generator.simulation.faults import reads, writes
from realitybench.web.generator.simulation.invariants import check_typed

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.user import PatientUser


class Overlap(AppFeature):
    name, letter, heading = "overlap", "o", "Quick hands"

    def needs(self) -> Mapping[str, str]:
        return {
            "overlap.order": "People work fast, and go on to the same record again before its last "
            "change has been confirmed. Their changes to a record take effect in the order in "
            "which they made them, retries included, so the last choice wins.",
            "overlap.undo": "A change that is refused is undone on the screen, and takes no other "
            "change with it.",
            "overlap.late": "A reply that is late never puts older data over newer.",
        }

    def reference(self) -> list[str]:
        return [
            "Requests may reach the server in another order than they were sent, and so may "
            "replies reach the page."
        ]

    @scenario("A late refusal undoes only its own change", "overlap.undo", "rolls-back-the-row")
    async def late_refusal(self, user: "PatientUser") -> None:
        self.server.arm(faults.refusal(self.server, faults.SLOW_MS))
        await user.tick(title := self.server.title_at(1))
        await user.edit(title)
        await user.tick(self.server.title_at(2))
        await user.rest()

    @scenario("A late refusal takes no newer draft's place", "typed", "refills-the-form")
    async def refusal_under_draft(self, user: "PatientUser") -> None:
        self.server.arm(*(faults.refusal(self.server, faults.SLOW_MS) for _ in range(2)))
        await user.add()
        await user.draft()
        await user.edit(self.server.title_at(1))
        edit = await user.begin_edit(self.server.title_at(2))
        await user.wait(2 * faults.SLOW_MS + 500)
        check_typed(user, await user.look())
        await user.submit(edit)
        await user.rest()

    @scenario(
        "The last choice wins when requests overtake each other", "overlap.order", "sends-at-once"
    )
    async def last_wins(self, user: "PatientUser") -> None:
        self.server.arm(faults.slow_request(writes))
        await user.tick(title := self.server.title_at(1))
        await user.tick(title)
        await user.rest()

    @scenario("A retry does not overtake a later change", "overlap.order", "sends-at-once")
    async def retry_in_order(self, user: "PatientUser") -> None:
        self.server.arm(faults.unavailable(writes))
        await user.edit(title := self.server.title_at(1))
        await user.edit(title)
        await user.rest()

    @scenario("A late list does not undo confirmed changes", "overlap.late", "trusts-replies")
    async def late_list(self, user: "PatientUser") -> None:
        first, second = self.server.title_at(0), self.server.title_at(2)
        self.server.arm(faults.slow_reply(reads))
        await user.refresh()
        await user.tick(first)
        await user.delete(second)
        await user.add()
        await user.rest()

    @scenario("A late reply does not bring back a deleted record", "overlap.late", "revives-rows")
    async def late_reply(self, user: "PatientUser") -> None:
        cut_stream(self.server, 10_000)
        self.server.arm(faults.slow_reply(writes, 4500))
        await user.until_made(await user.tick(title := self.server.title_at(1)))
        replied_at = self.server.now + 4500
        user.colleague.delete(title)
        await user.try_press(user.refresh_button)
        await user.wait(1500)
        if not (await user.look()).row(title):  # a page may keep a row that it is still saving
            self.server.story.append(f"The list no longer showed “{title}”.")
            self.server.arm(faults.slow_reply(reads, 4500, lasts=4000))
            await user.wait(replied_at + 2000 - self.server.now)
            seen = (
                f"The deleted “{title}” had left the list. The late reply to the earlier change "
                "brought it back, and 2 s later it is still there."
            )
            require(not (await user.look()).row(title), "overlap.late", seen)
        await user.rest()

    @move("fault", 3)
    async def overtake(self, user: "PatientUser", number: int) -> None:
        self.server.arm(faults.slow_request(writes))

    @move("event", 2)
    async def slow_refresh(self, user: "PatientUser", number: int) -> None:
        self.server.arm(faults.slow_reply(reads))
        await user.try_press(user.refresh_button)
