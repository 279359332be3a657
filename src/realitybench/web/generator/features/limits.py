"""A rate limit, a reply that never comes or never ends, and a 200 that is not the API's."""

import math
from collections.abc import Mapping
from datetime import timedelta
from email.utils import format_datetime
from typing import TYPE_CHECKING

from realitybench.web.generator.feature import AppFeature, move, require, scenario
from realitybench.web.generator.simulation import faults
from realitybench.web.generator.simulation.calls import SILENT, ApiCall, ApiReply
from realitybench.web.generator.simulation.faults import Meets, NetworkFault, reads, writes
from realitybench.web.generator.simulation.screen import NamedControl
from realitybench.web.generator.simulation.server import START, ApiServer

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.user import PatientUser

GRACE_MS = 100  # for a request that was all but sent
OUTAGE_MS, MOST_REQUESTS = 30_000, 60

_PORTAL = ApiReply(
    200, "<h1>Sign in to this network</h1>", {"content-type": "text/html"}, is_usable=False
)


def _portal(meets: Meets) -> NetworkFault:
    told = "a proxy answered 200 with an HTML page, and never passed it on"
    return NetworkFault(told, meets, lambda server, call: _PORTAL)


def _hang(meets: Meets, lasts: float = 0) -> NetworkFault:
    told = "the server dealt with it, but no reply ever came"
    return NetworkFault(told, meets, spoil=lambda reply: SILENT, lasts=lasts)


def _stall(meets: Meets) -> NetworkFault:
    def cut(reply: ApiReply) -> ApiReply:
        half = reply.body[: len(reply.body) // 2]
        return reply._replace(body=half, ending="open", is_usable=False) if half else SILENT

    told = "the server dealt with it, but its reply stopped halfway and never ended"
    return NetworkFault(told, meets, spoil=cut)


class Limits(AppFeature):
    name, letter, heading = "limits", "r", "An overloaded server"

    def needs(self) -> Mapping[str, str]:
        but = " (except to open the event stream)" * self.app.has("live")
        return {
            "limits.wait": f"After a 429 the page sends no request of any kind{but} "
            "until the time that it names, whatever the user presses, and nothing that the "
            "user does meanwhile is lost.",
            "limits.pace": f"While the server keeps failing, the page sends at most "
            f"{MOST_REQUESTS} requests in {OUTAGE_MS // 1000} seconds of its own accord.",
            "limits.hang": "The user never waits more than 15 seconds for a reply without being "
            "told, and a reply that never comes or never ends holds nothing up for good.",
        }

    def reference(self) -> list[str]:
        return [
            "Any endpoint may answer 429, having changed nothing. Its `Retry-After` header is a "
            "number of seconds or an HTTP date.",
            "A reply may never begin, or stop partway and never end. A proxy may answer any "
            "request with 200 and a body that is not this API's. In each case the server may or "
            "may not have carried the request out.",
        ]

    def install(self) -> None:
        self._bans: list[tuple[ApiCall, float]] = []
        self.server.watchers.append(self._watch)

    def _watch(self, call: ApiCall) -> None:
        for refused, until in self._bans:
            knows = refused.load == call.load and refused.heard_at is not None
            if knows and (refused.heard_at or 0) + GRACE_MS < call.sent_at < until - GRACE_MS:
                seen = f"It sent {call.label} {(until - call.sent_at) / 1000:.1f} s before the time"
                require(call.kind == "stream", "limits.wait", f"{seen} that a 429 had named.")

    def _limit(self, meets: Meets, as_date: bool) -> NetworkFault:
        def answer(server: ApiServer, call: ApiCall) -> ApiReply:
            until = math.ceil(server.now / 1000) + 9 if as_date else server.now / 1000 + 9
            self._bans.append((call, 1000 * until))
            when = (
                format_datetime(START + timedelta(seconds=until), usegmt=True) if as_date else "9"
            )
            reply = server.error(429, "Too many requests")
            return reply._replace(headers=reply.headers | {"retry-after": when})

        form = "a date 9 s ahead" if as_date else "9 s"
        return NetworkFault(f"the server answered 429, with a Retry-After of {form}", meets, answer)

    @scenario("Nothing is sent until a 429 allows it", "limits.wait", "ignores-retry-after")
    async def retry_after(self, user: "PatientUser") -> None:
        self.server.arm(self._limit(writes, as_date=False))
        intent = await user.add()
        await user.try_press(NamedControl(self.app.names.retry))
        await user.resubmit(intent)
        await user.try_press(user.refresh_button)
        await user.rest()

    @scenario("A 429 on a read holds back a change too", "limits.wait", "ignores-retry-after")
    async def retry_at(self, user: "PatientUser") -> None:
        self.server.arm(self._limit(reads, as_date=True))
        await user.refresh()
        await user.tick(self.server.title_at(0))
        await user.rest()

    @scenario("A write that hangs is reported, and is made once", "limits.hang", "waits-for-ever")
    async def hang(self, user: "PatientUser") -> None:
        self.server.arm(_hang(writes, lasts=16_000))
        intent = await user.add()
        await user.expect_message(intent, self.app.names.unconfirmed, self.app.names.saved)
        await user.rest()
        await user.tick(self.server.title_at(1))
        await user.rest()

    @scenario(
        "A reply that never ends holds nothing up",
        "limits.hang",
        "times-only-the-head",
        opens=False,
    )
    async def stalled_body(self, user: "PatientUser") -> None:
        await user.open(trouble=_stall(reads))
        await user.rest()
        self.server.arm(_stall(writes))
        intent = await user.edit(self.server.title_at(1))
        await user.expect_message(intent, self.app.names.unconfirmed, self.app.names.saved)
        await user.rest()

    @scenario(
        "A user who keeps asking for the list is told that it fails",
        "loading",
        "restarts-the-clock",
        opens=False,
    )
    async def impatience(self, user: "PatientUser") -> None:
        await user.open(trouble=faults.unavailable(reads, lasts=25_000, after=4500))
        while self.server.now < 17_000 and not user.alerts:
            await user.wait(2800)
            await user.try_press(user.refresh_button)
        seen = (
            f"The user tried {user.refresh_button} every 3 s. After more than 15 s the list had "
            "not loaded, and no alert said so."
        )
        require(user.alerts, "loading", seen)

    @scenario("A 200 that is not the API's is no success", "honest", "trusts-any-200")
    async def bad_body(self, user: "PatientUser") -> None:
        self.server.arm(_portal(writes))
        await user.delete(self.server.title_at(1))
        await user.rest()
        self.server.arm(_portal(reads))
        await user.refresh()
        await user.rest()

    @scenario("A failing server is not hammered", "limits.pace", "hammers")
    async def outage(self, user: "PatientUser") -> None:
        self.server.arm(faults.unavailable(faults.anything, lasts=OUTAGE_MS))
        await user.add()
        first = len(self.server.calls)
        for _ in range(3):
            await user.wait(OUTAGE_MS / 3 - 100)
            count = len(self.server.calls) - first
            require(
                count <= MOST_REQUESTS, "limits.pace", f"It sent {count} requests in the outage."
            )
        await user.rest()

    @move("fault", 5)
    async def overload(self, user: "PatientUser", number: int) -> None:
        meets = reads if number % 3 == 0 else writes
        limit = self._limit(meets, as_date=number % 2 == 1)
        ways = limit, limit, _hang(meets), _stall(meets), _portal(meets)
        self.server.arm(ways[number // 6 % len(ways)])
