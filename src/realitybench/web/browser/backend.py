"""The server's side of one visit: it serves the page, answers, fails on demand, and records."""

import asyncio
import json
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from realitybench.core.io.json_text import parse_json
from realitybench.web.browser.server import HttpReply, HttpRequest
from realitybench.web.submission import HTML, Site
from realitybench.web.tasks.placeholders import mismatches
from realitybench.web.tasks.schema import Expected, Failure, WebTask

SERVER_ERROR = "Upstream <b>storage</b> fault"  # an error is text like any other
_GATEWAY_PAGE = b"<html><body><h1>502 Bad Gateway</h1></body></html>"


@dataclass(eq=False)
class Call:
    """A request that was no file of the site."""

    label: str  # the method, path and query
    endpoint: str | None
    fields: dict[str, Any]  # of a JSON body if the method has one, or else of the address
    body: bytes
    typed: bool
    outcome: str = "no reply yet"
    headers: dict[str, str] = field(default_factory=dict)
    reply: bytes = b""
    released: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def writes(self) -> bool:
        return not self.label.startswith(("GET ", "HEAD ", "OPTIONS "))

    def with_reply(self) -> str:
        return f"{self} {self.reply[:300].decode(errors='replace')}".strip()

    def mismatches(self, expected: Expected) -> list[str]:
        return mismatches(expected, self.fields, self.typed)

    def __str__(self) -> str:
        body = self.body[:300].decode(errors="replace")
        return " ".join(filter(None, [self.label, body, "->", self.outcome]))


class Backend:
    def __init__(self, task: WebTask, site: Site) -> None:
        self.calls: list[Call] = []
        self.replies: dict[str, Any] = {}  # in place of the endpoints' own
        self.failing: dict[str, Failure] = {}
        self.holding: str | None = None
        self.files_served = 0
        self.dead_end: str | None = None  # where the page went and found nothing
        self.task, self.site = task, site
        self._arrived = asyncio.Event()

    def calls_to(self, endpoint: str, since: int = 0) -> list[Call]:
        return [call for call in self.calls[since:] if call.endpoint == endpoint]

    @property
    def held(self) -> list[Call]:
        return [call for call in self.calls if not call.released.is_set()]

    @property
    def parked(self) -> str | None:
        """A pattern for the labels of the requests that get no reply for now."""
        if self.holding:
            return _pattern(self.task.endpoints[self.holding].route, named=False)
        labels = [re.sub(r"[^\w ]", r"\\\g<0>", call.label) for call in self.held]
        return f"^({'|'.join(labels)})$" if labels else None

    async def await_held(self, labels: list[str]) -> None:
        while Counter(labels) - Counter(call.label for call in self.held):
            self._arrived.clear()
            await self._arrived.wait()

    def release(self, *calls: Call) -> None:
        """These, or else all."""
        self.holding = None
        for call in calls or self.held:
            call.released.set()

    async def handle(self, request: HttpRequest) -> HttpReply | None:
        call = self._read(request)
        call.headers = request.headers
        if request.is_navigation or not call.endpoint:
            file = self.site.file(urlsplit(request.target).path)
            if request.is_navigation and request.headers.get("cache-control") == "max-age=0":
                file = file or self.site.file("/")  # a reload, at an address that a router has set
            if request.method == "GET" and file:
                self.files_served += 1
                return HttpReply(200, *file, {"origin-agent-cluster": "?0"})
            if request.is_navigation and any(c.typed and c.outcome[0] == "2" for c in self.calls):
                return HttpReply(204)  # a redirect after a success is fine; 204 keeps the page open
            if request.is_navigation:
                self.dead_end = call.label
                call.endpoint = None
            elif request.target == "/favicon.ico":
                return HttpReply(404)
        self.calls.append(call)
        if not call.endpoint or call.endpoint != self.holding:
            call.released.set()
        self._arrived.set()
        await call.released.wait()
        reply = self._reply(call)
        call.outcome = str(reply.status) if reply else "connection dropped"
        call.reply = reply.body if reply else b""
        return reply

    def _read(self, request: HttpRequest) -> Call:
        label, typed = f"{request.method} {request.target}", request.method not in ("GET", "DELETE")
        fields: dict[str, Any] = dict(parse_qsl(urlsplit(request.target).query, True))
        for name, endpoint in self.task.endpoints.items():
            if found := re.match(_pattern(endpoint.route, named=True), label):
                fields |= {key: unquote(value) for key, value in found.groupdict().items()}
                return Call(
                    label, name, _json(request.body) if typed else fields, request.body, typed
                )
        return Call(label, None, {}, request.body, typed)

    def _reply(self, call: Call) -> HttpReply | None:
        if not call.endpoint:
            return _error(404, "Not found")
        endpoint = self.task.endpoints[call.endpoint]
        match self.failing.get(call.endpoint):
            case "500":
                return _error(500, SERVER_ERROR)
            case "refused":
                return _error(endpoint.refusal.status, endpoint.refusal.error)
            case "dropped":
                return None
            case "502":
                return HttpReply(502, _GATEWAY_PAGE, HTML)
        for journey in self.task.journeys:
            if journey.endpoint == call.endpoint:
                self.replies |= journey.then
        cases = (case.reply for case in endpoint.cases if not call.mismatches(case.when))
        reply = self.replies.get(call.endpoint, next(cases, endpoint.reply))
        # TOML has no null.
        return HttpReply(endpoint.status, json.dumps(reply).replace('"(null)"', "null").encode())


def _pattern(route: str, named: bool) -> str:
    """For a label. Without names it is also a JavaScript pattern."""
    methods, path = route.split(" ")
    parts = [
        (f"(?P<{part[1:]}>[^/?]+)" if named else "[^/?]+") if part[:1] == ":" else re.escape(part)
        for part in path.split("/")
    ]
    return rf"^({methods}) {'/'.join(parts)}/?(\?|$)"


def _json(body: bytes) -> dict[str, Any]:
    try:
        fields = parse_json(body)
    except ValueError:
        return {}
    return fields if isinstance(fields, dict) else {}


def _error(status: int, message: str) -> HttpReply:
    return HttpReply(status, json.dumps({"error": message, "message": message}).encode())
