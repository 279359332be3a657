"""What passes between a page and an app's server."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from realitybench.web.generator.fields import Record

_USUAL = ("accept", "content-type")

WriteKind = Literal["add", "edit", "delete", "tally"]


class Write(NamedTuple):
    """A change to one record, whether it is meant, asked for or made."""

    kind: WriteKind
    title: str
    values: Record

    def covers(self, meant: "Write") -> bool:
        same = (self.kind, self.title) == (meant.kind, meant.title)
        return same and (self.kind != "edit" or meant.values.items() <= self.values.items())


class ApiReply(NamedTuple):
    status: int
    body: str = ""
    headers: dict[str, str] = {}  # noqa: RUF012
    # After its body a reply may stay "open". One that is "dropped" or "silent" never begins.
    ending: Literal["whole", "open", "dropped", "silent"] = "whole"
    is_usable: bool = True  # whether it tells what has become of the request
    is_final: bool = False  # a refusal that no retry will change

    def __str__(self) -> str:
        if self.ending in ("dropped", "silent"):
            return "connection dropped" if self.ending == "dropped" else "no reply"
        return f"{self.status} {self.body[:200]}".strip()


DROPPED = ApiReply(0, ending="dropped", is_usable=False)
SILENT = ApiReply(0, ending="silent", is_usable=False)


def json_reply(status: int, body: Any, **headers: str) -> ApiReply:
    return ApiReply(status, json.dumps(body), {"content-type": "application/json", **headers})


@dataclass(eq=False)
class ApiCall:
    load: int  # which document has sent it: every tab and every reload has a number of its own
    number: int  # in that document
    sent_at: float
    method: str
    target: str
    query: dict[str, str]
    headers: dict[str, str]  # by their names in lower case
    text: str
    body: Record  # empty, unless the text is a JSON object
    kind: str = "unknown"  # its route's
    record_id: int | None = None  # in its path
    writes: list[Write] = field(default_factory=list)
    reply: ApiReply | None = None
    heard_at: float | None = None  # when the reply reached the page
    is_over: bool = False  # the page has all of the reply, or will never get it
    stayed_home: bool = False  # it was made while the device was offline

    @property
    def label(self) -> str:
        return f"{self.method} {self.target[:120]}"

    def carries(self, meant: Write) -> bool:
        return any(write.covers(meant) for write in self.writes)

    def __str__(self) -> str:
        headers = "".join(f" [{k}: {v[:40]}]" for k, v in self.headers.items() if k not in _USUAL)
        outcome = "offline" if self.stayed_home else self.reply or "did not arrive"
        unheard = self.reply and self.reply.status and self.heard_at is None
        sent = f"{self.sent_at / 1000:.2f} s: {self.label}{headers} {self.text[:300]}".rstrip()
        return f"{sent} -> {outcome}" + " (which the page did not get)" * bool(unheard)

    @property
    def answer(self) -> ApiReply | None:
        """The reply, once the page has it and can make use of it."""
        is_heard = self.heard_at is not None and self.reply and self.reply.is_usable
        return self.reply if is_heard else None


class Packet(NamedTuple):
    """Something that reaches a page, in the form that `scripts/network.js` takes."""

    at: float
    call: ApiCall
    content: dict[str, Any]
