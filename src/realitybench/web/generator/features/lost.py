"""A write is made, and then the connection drops."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from realitybench.web.generator.feature import AppFeature, move, require, scenario
from realitybench.web.generator.features.live import cut_stream
from realitybench.web.generator.simulation import faults
from realitybench.web.generator.simulation.calls import ApiReply
from realitybench.web.generator.simulation.faults import NetworkFault, lost_reply, writes

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.user import PatientUser

_GATEWAY = ApiReply(504, "<h1>Gateway Timeout</h1>", {"content-type": "text/html"}, is_usable=False)


def _gateway() -> NetworkFault:
    told = "the server dealt with it, but a gateway answered 504 in its place"
    return NetworkFault(told, writes, spoil=lambda reply: _GATEWAY)


class Lost(AppFeature):
    name, letter, heading = "lost", "d", "Dropped connections"

    def needs(self) -> Mapping[str, str]:
        return {
            "lost.once": "A connection may drop before or after the server has made a change. "
            "However the user or the page then tries again, the change is made once, and the user "
            "comes to know that it was.",
            "lost.changed": "If the user changes the form and submits it after such a drop, that "
            "is a new change, and it goes through.",
        }

    def reference(self) -> list[str]:
        return [
            "Any request may end in a dropped connection, or in a 502 or 504 page from a gateway. "
            "The server may or may not have carried it out."
        ]

    @scenario("A record whose reply is lost is added once", "lost.once", "new-keys")
    async def add(self, user: "PatientUser") -> None:
        self.server.arm(lost_reply(writes, lasts=17_000))
        intent = await user.add()
        await user.expect_message(intent, self.app.names.unconfirmed, self.app.names.saved)
        await user.rest()

    @scenario("Pressing the form's button again adds no second record", "lost.once", "new-keys")
    async def pressed_again(self, user: "PatientUser") -> None:
        self.server.arm(_gateway(), lost_reply(writes))
        intent = await user.add()
        for _ in range(2):
            await user.resubmit(intent)
        await user.rest()

    @scenario("A changed form is a new write", "lost.changed", "one-key")
    async def changed_form(self, user: "PatientUser") -> None:
        self.server.arm(lost_reply(writes))
        await user.add()
        await user.add()
        await user.rest()

    @scenario("A retry that fails does not make a lost reply a refusal", "honest", "blames-retry")
    async def then_unavailable(self, user: "PatientUser") -> None:
        self.server.arm(lost_reply(writes), faults.unavailable(writes))
        await user.edit(self.server.title_at(1))
        await user.rest()

    @scenario("A deletion whose reply is lost is not taken for failed", "honest", "blames-retry")
    async def delete(self, user: "PatientUser") -> None:
        self.server.arm(lost_reply(writes))
        await user.delete(self.server.title_at(2))
        await user.rest()
        self.server.arm(faults.lost_request(writes), faults.unavailable(writes))
        await user.tick(self.server.title_at(0))
        await user.rest()

    @scenario(
        "An edit that was made is not taken for refused once its record is gone",
        "honest",
        "forgets-the-doubt",
    )
    async def then_deleted(self, user: "PatientUser") -> None:
        cut_stream(self.server, 5000)
        self.server.arm(lost_reply(writes, lasts=1500))
        intent, rejected = await user.edit(self.server.title_at(1)), self.app.names.rejected
        await user.until_made(intent)
        user.colleague.delete(intent.title)
        await user.retry(intent)
        seen = f"It said “{rejected}: {intent.title}” of a change that was made."
        require(rejected not in intent.messages, "honest", seen)

    @scenario("A repeated reply does not bring back the past", "true", "trusts-replies", "live")
    async def old_reply(self, user: "PatientUser") -> None:
        self.server.arm(lost_reply(writes, lasts=2000))
        intent = await user.add()
        user.colleague.delete(intent.title)
        await user.rest()

    @move("fault", 5)
    async def lose(self, user: "PatientUser", number: int) -> None:
        ways = lost_reply(writes), lost_reply(writes), faults.lost_request(writes), _gateway()
        self.server.arm(ways[number % len(ways)])
