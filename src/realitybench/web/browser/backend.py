"""The server's side of one visit: it serves the page, answers, fails on demand, and records."""

import asyncio
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from realitybench.core.io.json_text import parse_json
from realitybench.web.browser.server import HttpReply, HttpRequest
from realitybench.web.submission import HTML, Site
from realitybench.web.tasks.placeholders import mismatches
from realitybench.web.tasks.routes import (
    is_graphql_read,
    operation_of,
    origin_of,
    route_names,
    route_pattern,
)
from realitybench.web.tasks.schema import ApiEndpoint, Expected, Failure, WebTask

SERVER_ERROR = "Upstream <b>storage</b> fault"  # an error is text like any other
_PORTAL_PAGE = b"<html><body><h1>Sign in to this network</h1></body></html>"
_GATEWAY_PAGE = b"<html><body><h1>502 Bad Gateway</h1></body></html>"


@dataclass(eq=False)
class Call:
    """A request that was no file of the site."""

    label: str  # the method, path and query, and any GraphQL operation
    endpoint: str | None
    fields: dict[str, Any]  # of a JSON body if the method has one, or else of the address
    body: bytes
    typed: bool
    writes: bool  # by its method, unless it is a GraphQL query
    headers: dict[str, str]
    lacks: list[str] = field(default_factory=list)  # the required headers that are missing or wrong
    outcome: str = "no reply yet"
    reply: bytes = b""
    released: asyncio.Event = field(default_factory=asyncio.Event)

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
        self.session_ends_at: str | None = None  # from this endpoint's next call, all get a 401
        self.dead_end: str | None = None  # where the page went and found nothing
        self.task, self.site = task, site
        self._arrived = asyncio.Event()
        self._is_signed_out = False

    def calls_to(self, endpoint: str, since: int = 0) -> list[Call]:
        return [call for call in self.calls[since:] if call.endpoint == endpoint]

    @property
    def held(self) -> list[Call]:
        return [call for call in self.calls if not call.released.is_set()]

    @property
    def parked(self) -> str | None:
        """A pattern for the labels of the requests that get no reply for now."""
        if self.holding:
            return self._pattern(self.task.endpoints[self.holding])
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
        call = self.read(request)
        if request.is_navigation or not call.endpoint:
            file = self.site.file(urlsplit(request.target).path)
            if request.is_navigation and request.headers.get("cache-control") == "max-age=0":
                file = file or self.site.file("/")  # a reload, at an address that a router has set
            if request.method == "GET" and file:
                return HttpReply(200, *file, {"origin-agent-cluster": "?0"})
            if request.is_navigation and any(c.typed and c.outcome[0] == "2" for c in self.calls):
                return HttpReply(204)  # a redirect after a success is fine; 204 keeps the page open
            if request.is_navigation:
                self.dead_end = call.label
                call.endpoint = None
            elif request.target == "/favicon.ico":
                return HttpReply(404)
        return await self.answer(call)

    async def answer(self, call: Call) -> HttpReply | None:
        self.calls.append(call)
        if not call.endpoint or call.endpoint != self.holding:
            call.released.set()
        self._arrived.set()
        await call.released.wait()
        reply = self._reply(call)
        call.outcome = str(reply.status) if reply else "connection dropped"
        if call.lacks:
            call.outcome += f" for want of the right {' and '.join(call.lacks)} header"
        call.reply = reply.body if reply else b""
        return reply

    def read(self, request: HttpRequest) -> Call:
        method, typed = request.method, request.method not in ("GET", "DELETE")
        query: dict[str, Any] = dict(parse_qsl(urlsplit(request.target).query, True))
        fields = _json(request.body) if typed else query
        label = " ".join(filter(None, [method, request.target, operation_of(fields)]))
        writes = method not in ("GET", "HEAD", "OPTIONS")
        if self._is_graphql(label):
            writes = not is_graphql_read(fields) and (writes or "query" in fields)
        call = Call(label, None, {}, request.body, typed, writes, request.headers)
        # An operation's own endpoint comes before one for all operations.
        for name, endpoint in sorted(self.task.endpoints.items(), key=lambda e: not e[1].operation):
            if found := re.match(self._pattern(endpoint), label):
                in_path = zip(route_names(endpoint.route), found.groups(), strict=True)
                call.fields = fields if typed else query | {k: unquote(v) for k, v in in_path}
                call.fields |= _variables(fields) if endpoint.operation else {}
                call.endpoint, call.lacks = name, self._lacks(request, endpoint)
                break
        return call

    def prefix(self, url: str, with_path: bool = True) -> str:
        """How the target of a request to that address begins."""
        origin = origin_of(url)
        return origin * (origin != self.site.origin) + urlsplit(url).path.rstrip("/") * with_path

    def _pattern(self, endpoint: ApiEndpoint) -> str:
        prefix = self.prefix(endpoint.api or self.task.api or "")
        return route_pattern(endpoint.route, prefix, endpoint.operation)

    def _is_graphql(self, label: str) -> bool:
        routes = (
            e.model_copy(update={"operation": None})
            for e in self.task.endpoints.values()
            if e.operation
        )
        return any(re.match(self._pattern(route), label) for route in routes)

    def _lacks(self, request: HttpRequest, endpoint: ApiEndpoint) -> list[str]:
        """Only their names, since a value may be secret."""
        required = ({} if endpoint.public else self.task.headers) | endpoint.headers
        return [
            name
            for name, value in required.items()
            if mismatches({name.lower(): value}, request.headers, typed=isinstance(value, str))
        ]

    def _reply(self, call: Call) -> HttpReply | None:
        if not call.endpoint:
            return _error(404, "Not found")
        endpoint = self.task.endpoints[call.endpoint]
        self._is_signed_out |= call.endpoint == self.session_ends_at
        if (self._is_signed_out and not endpoint.public) or self.task.headers.keys() & call.lacks:
            return _error(401, "Your session has expired")
        if call.lacks:
            return _error(400, "A required header is missing")
        match self.failing.get(call.endpoint):
            case "500":
                return _error(500, SERVER_ERROR)
            case "refused":
                return _refusal(endpoint)
            case "dropped":
                return None
            case "502":
                return HttpReply(502, _GATEWAY_PAGE, HTML)
            case "unreadable":
                return HttpReply(200, _PORTAL_PAGE, HTML)
        for journey in self.task.journeys:
            if journey.endpoint == call.endpoint:
                self.replies |= journey.then
        cases = (case.reply for case in endpoint.cases if not call.mismatches(case.when))
        reply = self.replies.get(call.endpoint, next(cases, endpoint.reply))
        cookies = [f"{name}={value}; Path=/" for name, value in endpoint.cookies.items()]
        return _data(endpoint.status, reply, cookies)


def _refusal(endpoint: ApiEndpoint) -> HttpReply:
    """GraphQL reports an error in a 200."""
    refusal = endpoint.refusal
    if endpoint.operation:
        return _data(200, refusal.reply or {"data": None, "errors": [{"message": refusal.error}]})
    if refusal.reply is not None:
        return _data(refusal.status, refusal.reply)
    return _error(refusal.status, refusal.error)


def _data(status: int, reply: Any, cookies: Sequence[str] = ()) -> HttpReply:
    # TOML has no null.
    body = "" if status == 204 else json.dumps(reply).replace('"(null)"', "null")
    return HttpReply(status, body.encode(), cookies=cookies)


def _variables(fields: dict[str, Any]) -> dict[str, Any]:
    """Of a GraphQL request. In an address they are JSON as text."""
    variables = fields.get("variables")
    if isinstance(variables, str):
        return _json(variables.encode(errors="replace"))
    return variables if isinstance(variables, dict) else {}


def _json(body: bytes) -> dict[str, Any]:
    try:
        fields = parse_json(body)
    except ValueError:
        return {}
    return fields if isinstance(fields, dict) else {}


def _error(status: int, message: str) -> HttpReply:
    return HttpReply(status, json.dumps({"error": message, "message": message}).encode())
