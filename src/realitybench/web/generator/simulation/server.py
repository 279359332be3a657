"""An app's server, for one visit. It keeps real state, and all its timing is the page's own."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from random import Random
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote, urlsplit

from realitybench.web.generator.app import WebApp
from realitybench.web.generator.feature import AppFeature
from realitybench.web.generator.fields import Record, token
from realitybench.web.generator.simulation.calls import ApiCall, ApiReply, Packet, Write, json_reply
from realitybench.web.generator.simulation.faults import NetworkFault

F = TypeVar("F", bound=AppFeature)

START = datetime(2026, 3, 10, 8, 0, tzinfo=UTC)
LATENCY_MS = 40
GROUPS = ("North", "South")  # a title begins with one, so that a search finds several


class Route(NamedTuple):
    method: str
    path: str  # `{id}` stands for a record's
    kind: str
    answer: Callable[[ApiCall], ApiReply]
    writes: Callable[[ApiCall], list[Write]] = lambda call: []


class Commit(NamedTuple):
    write: Write
    record: Record  # as it left it
    call: ApiCall | None  # none, if someone else made it


class ApiServer:
    def __init__(self, app: WebApp, seed: str) -> None:
        self.app, self.rng = app, Random(seed)
        self.now = 0.0  # milliseconds since START
        self.story: list[str] = []
        self.records: dict[int, Record] = {}
        self.titles: dict[int, str] = {}  # of deleted records too
        self.calls: list[ApiCall] = []
        self.changes: list[Commit] = []
        self.faults: list[NetworkFault] = []
        self.troubled_at: float | None = None  # when a fault last had its effect
        self.packets: list[Packet] = []  # on their way to a page
        self.delayed: list[tuple[float, ApiCall, NetworkFault]] = []  # on their way here
        self.refused: list[Write] = []
        self.reason = f"Rule {token(self.rng)} forbids this"

        # What features add.
        self.routes: list[Route] = []
        self.watchers: list[Callable[[ApiCall], None]] = []  # see a request as it is sent
        self.gates: list[Callable[[ApiCall], ApiReply | None]] = []  # may turn it away
        self.preconditions: list[Callable[[ApiCall, Record], ApiReply | None]] = []  # of an edit
        self.filters: list[Callable[[Record, dict[str, str]], bool]] = []
        self.list_steps: list[
            Callable[[Record, ApiCall], ApiReply | None]
        ] = []  # change a list's reply
        self.listeners: list[Callable[[Commit], None]] = []
        self.first_records, self.first_id = 6, self.rng.randrange(2000, 9000)

        self._remembered: dict[str, tuple[object, ApiReply]] = {}
        self.features = [kind(app) for kind in app.kinds]
        for feature in self.features:
            feature.server = self
            feature.install()

    def feature(self, kind: type[F]) -> F:
        return next(feature for feature in self.features if isinstance(feature, kind))

    def stock(self) -> None:
        for number in range(len(self.titles), self.first_records):
            values = self.draw(GROUPS[number % 2]) | {self.app.flag.key: number % 4 == 0}
            self._insert(values)

    def draw(self, group: str = GROUPS[0]) -> Record:
        values = {field.key: field.draw(self.rng) for field in self.app.editable}
        return {self.app.title.key: f"{group} {token(self.rng).title()}", **values}

    def listed(self, query: dict[str, str] | None = None) -> list[Record]:
        newest_first = reversed(self.records.values())
        return [r for r in newest_first if all(keeps(r, query or {}) for keeps in self.filters)]

    def title_at(self, place: int) -> str:
        return self.titles[self.listed()[place]["id"]]

    def find(self, title: str) -> Record | None:
        return next((r for r in self.records.values() if self.titles[r["id"]] == title), None)

    def commit(self, write: Write, record: Record | None, call: ApiCall | None = None) -> Record:
        record = self._insert(write.values) if record is None else record
        if write.kind == "delete":
            del self.records[record["id"]]
        elif write.kind == "edit":
            record |= write.values
        elif write.kind == "tally":
            record |= {key: record[key] + step for key, step in write.values.items()}
        record[self.app.contract.version] += write.kind != "add"
        self.changes.append(change := Commit(write, dict(record), call))
        for listener in self.listeners:
            listener(change)
        return record

    def _insert(self, values: Record) -> Record:
        app, number = self.app, self.first_id + len(self.titles)
        usual = {app.flag.key: False, **{field.key: 0 for field in app.tallies}}
        self.records[number] = {"id": number, **usual, **values, app.contract.version: 1}
        self.titles[number] = values[app.title.key]
        return self.records[number]

    def error(self, status: int, message: str, **more: Any) -> ApiReply:
        return json_reply(status, self.app.error(message) | more)

    def refuse(self, call: ApiCall) -> ApiReply:
        self.refused += call.writes
        return self.error(self.app.contract.refusal, self.reason)._replace(is_final=True)

    def arm(self, *faults: NetworkFault) -> None:
        for fault in faults:
            fault.armed_at = self.now
            self.faults.append(fault)

    def note(self, call: ApiCall) -> None:
        """A page has sent this, whether or not it will arrive."""
        self.calls.append(call)
        if route := self._route(call):
            call.kind = route.kind
            call.writes = route.writes(call)
        for watch in self.watchers:
            watch(call)

    def receive(self, call: ApiCall) -> None:
        is_refused = any(gate(call) for gate in self.gates)
        self.faults = [f for f in self.faults if not f.lasts or self.now < f.armed_at + f.lasts]
        meant = (f for f in self.faults if f.meets(call) and not (is_refused and f.spares_refused))
        if not (fault := next(meant, None)):
            return self.send(call, self._answer(call))
        if not fault.has_happened:
            again = f" Such requests fared alike for {fault.lasts / 1000:g} s." * bool(fault.lasts)
            self.story.append(f"The page sent {call.label}, and {fault.told}.{again}")
        if not fault.lasts:
            self.faults.remove(fault)
        fault.has_happened, self.troubled_at = True, self.now
        if fault.arrives_after:
            return self.delayed.append((self._in(fault.arrives_after), call, fault))
        return self.arrive(call, fault)

    def arrive(self, call: ApiCall, fault: NetworkFault) -> None:
        reply = fault.instead(self, call) if fault.instead else self._answer(call)
        self.send(call, fault.spoil(reply) if fault.spoil else reply, fault.replies_after)

    def send(self, call: ApiCall, reply: ApiReply, after: float = 0) -> None:
        call.reply = reply
        if reply.ending == "dropped":
            self.push(call, after or LATENCY_MS, ends="failed")
        elif reply.ending != "silent":
            head = {"status": reply.status, "headers": reply.headers}
            ends = "whole" if reply.ending == "whole" else None
            self.push(call, after or LATENCY_MS, head=head, text=reply.body, ends=ends)

    def push(self, call: ApiCall, after: float, **content: Any) -> None:
        """What belongs to one reply never overtakes itself."""
        at = max([self._in(after), *(p.at for p in self.packets if p.call is call)])
        self.packets.append(Packet(at, call, content))

    def _in(self, ms: float) -> float:
        """A page's clock counts whole microseconds, and would never reach a time between two."""
        return round(self.now + ms, 3)

    def streams(self) -> list[ApiCall]:
        """Those that are open."""
        ending = [packet.call for packet in self.packets if packet.content.get("ends")]
        calls = (call for call in self.calls if call.kind == "stream" and not call.is_over)
        return [call for call in calls if call.reply and call not in ending]

    def end_streams(self) -> None:
        for stream in self.streams():
            self.push(stream, LATENCY_MS / 2, ends="whole")

    def _route(self, call: ApiCall) -> Route | None:
        path = unquote(urlsplit(call.target).path).rstrip("/")
        for route in self.routes:
            found = re.fullmatch(route.path.replace("{id}", "([0-9]{1,30})"), path)
            if found and route.method == call.method:
                call.record_id = int(found[1]) if found.groups() else None
                return route
        return None

    def _answer(self, call: ApiCall) -> ApiReply:
        if not (route := self._route(call)):
            return self.error(404, "There is no such endpoint")
        if refusal := next(filter(None, (gate(call) for gate in self.gates)), None):
            return refusal
        if call.text and "application/json" not in call.headers.get("content-type", ""):
            return self.error(415, "The Content-Type must be application/json")
        contract = self.app.contract
        is_keyed = call.writes and call.method in contract.keyed_methods
        key = call.headers.get(contract.key_header.lower(), "") if is_keyed else ""
        request = call.kind, call.record_id, json.dumps(call.body, sort_keys=True)
        if key in self._remembered:
            first, reply = self._remembered[key]
            return reply if first == request else self.error(409, "This key is for another request")
        if any(write in self.refused for write in call.writes):
            return self.refuse(call)
        reply = route.answer(call)
        if key and reply.status < 300:
            self._remembered[key] = request, reply
        return reply
