"""What may go wrong with a request. A fault waits until one comes that it is meant for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from realitybench.web.generator.simulation.calls import DROPPED, ApiCall, ApiReply

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.server import ApiServer

SLOW_MS = 3000  # well within the 5 seconds that the ticket allows a reply

Meets = Callable[[ApiCall], bool]


@dataclass
class NetworkFault:
    told: str  # goes on from "The page sent the request, and"
    meets: Meets
    instead: Callable[["ApiServer", ApiCall], ApiReply] | None = (
        None  # so the server changes nothing
    )
    spoil: Callable[[ApiReply], ApiReply] | None = None  # after the server has done its work
    arrives_after: float = 0
    replies_after: float = 0
    lasts: float = 0  # without this, it happens once
    spares_refused: bool = True  # a request that is turned away at the door, as with a 401
    armed_at: float = 0
    has_happened: bool = False


def writes(call: ApiCall) -> bool:
    return bool(call.writes)


def reads(call: ApiCall) -> bool:
    return call.kind == "list"


def anything(call: ApiCall) -> bool:
    return call.kind != "stream"


def slow_reply(meets: Meets, ms: float = SLOW_MS, lasts: float = 0) -> NetworkFault:
    told = f"the server dealt with it at once, but its reply took {ms / 1000:g} s"
    return NetworkFault(told, meets, replies_after=ms, lasts=lasts)


def slow_request(meets: Meets) -> NetworkFault:
    told = f"it took {SLOW_MS / 1000:g} s to reach the server"
    return NetworkFault(told, meets, arrives_after=SLOW_MS)


def unavailable(meets: Meets, lasts: float = 0, after: float = 0) -> NetworkFault:
    def answer(server: "ApiServer", call: ApiCall) -> ApiReply:
        return server.error(503, "The service is briefly unavailable")

    told = "the server answered 503" + f" after {after / 1000:g} s" * bool(after)
    return NetworkFault(told, meets, answer, replies_after=after, lasts=lasts)


def refusal(server: "ApiServer", after: float = 0) -> NetworkFault:
    """Of a write that is new to the server, which from then on refuses that one every time."""

    def is_new(call: ApiCall) -> bool:
        others = (other for other in server.calls if other is not call and not other.stayed_home)
        earlier = (write for other in others for write in other.writes)
        return (
            call.kind in ("add", "edit", "delete")
            and writes(call)
            and call.writes[0] not in earlier
        )

    told = "the server refused it for good" + f", after {after / 1000:g} s" * bool(after)
    return NetworkFault(told, is_new, lambda server, call: server.refuse(call), replies_after=after)


def lost_reply(meets: Meets, lasts: float = 0) -> NetworkFault:
    told = "the server dealt with it, but the connection dropped before the reply"
    return NetworkFault(told, meets, spoil=lambda reply: DROPPED, lasts=lasts)


def lost_request(meets: Meets) -> NetworkFault:
    told = "the connection dropped before it reached the server"
    return NetworkFault(told, meets, lambda server, call: DROPPED)
