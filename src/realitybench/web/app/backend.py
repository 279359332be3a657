"""Who answers an app's request: the task, the team's own servers, or nobody."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

import httpx2

from realitybench.web.app.addresses import Addresses
from realitybench.web.app.upstream import Unreachable, Upstream
from realitybench.web.browser.backend import Backend, Call
from realitybench.web.browser.server import HttpReply, HttpRequest
from realitybench.web.submission import HTML, Site
from realitybench.web.tasks.routes import route_pattern
from realitybench.web.tasks.schema import WebTask


class AppBackend(Backend):
    def __init__(self, task: WebTask, site: Site, addresses: Addresses, upstream: Upstream) -> None:
        super().__init__(task, site)
        self.refused: dict[str, str] = {}  # as a tab's `blocked`
        self.app_lost: str | None = None  # why the app's own server gave no reply
        self.writes_accepted = 0
        self._addresses, self._upstream = addresses, upstream

    def passes_on(self, method: str, target: str) -> bool:
        """A route without an origin is the app's own."""
        routes = (route.split(" ") for route in self.task.pass_on)
        return any(
            re.match(
                route_pattern(f"{methods} {urlsplit(url).path}", self.prefix(url, False)),
                f"{method} {target}",
            )
            for methods, url in routes
        )

    async def route(self, origin: str, request: HttpRequest) -> HttpReply | httpx2.Response | None:
        headers = request.headers
        if request.method == "OPTIONS" and "access-control-request-method" in headers:
            allowed = {
                f"access-control-allow-{what}s": headers.get(f"access-control-request-{asked}", "")
                for what, asked in (("method", "method"), ("header", "headers"))
            }
            return self._shared(origin, request, HttpReply(204, headers=allowed))
        call = self.read(request)
        if call.endpoint and not request.is_navigation:
            reply = await self.answer(call)
            self.writes_accepted += bool(call.writes and reply and reply.status < 400)
            return reply and self._shared(origin, request, reply)
        # What the task describes is never passed on, even as a form's own submission.
        is_asked_for = not call.endpoint and self.passes_on(request.method, request.target)
        call.endpoint = None
        if origin in self._addresses.reachable and (is_asked_for or not call.writes):
            return await self._pass_on(origin, request, call)
        if not call.writes and (file := self._file(origin, request)):
            return HttpReply(200, *file)
        if request.is_navigation:
            self.dead_end = call.label
        elif request.target == "/favicon.ico":
            return HttpReply(404)
        self.refused[call.label[:300]] = "request"
        reply = await self.answer(call)
        call.outcome = "404, as the task neither describes it nor passes it on"
        return reply and self._shared(origin, request, reply)

    async def _pass_on(
        self, origin: str, request: HttpRequest, call: Call
    ) -> httpx2.Response | None:
        reply = None
        try:
            reply = await self._upstream.send(origin, request)
            call.outcome = f"{reply.status_code}, passed on"
            self.writes_accepted += call.writes and reply.status_code < 400
        except Unreachable as error:
            call.outcome = f"no reply from the team's own server: {error}"
            if origin == self._addresses.origin and not _is_data(request):
                self.app_lost = str(error)
        if call.writes or not reply or (reply.status_code >= 400 and _is_data(request)):
            call.released.set()
            self.calls.append(call)
        return reply

    def _file(self, origin: str, request: HttpRequest) -> tuple[bytes, str] | None:
        """As a static host does for a single-page app, every route gives the page."""
        base, path = self._addresses.base, urlsplit(request.target).path
        if origin != self._addresses.origin:  # a login page elsewhere need only be reached
            return (b"", HTML) if request.is_navigation else None
        if not f"{path}/".startswith(base):
            return None
        file = self.site.file("/" + path[len(base) :])
        return file or (self.site.file("/") if request.is_navigation else None)

    def _shared(self, origin: str, request: HttpRequest, reply: HttpReply) -> HttpReply:
        """With what lets a page read a reply, and keep its cookies, across origins."""
        if "origin" in request.headers:
            allowed = {
                "access-control-allow-origin": request.headers["origin"],
                "access-control-allow-credentials": "true",
            }
            reply = replace(reply, headers=reply.headers | allowed)
        if self._addresses.is_other_site(origin):
            reply = replace(reply, cookies=[f"{c}; SameSite=None; Secure" for c in reply.cookies])
        return reply


def _is_data(request: HttpRequest) -> bool:
    """Asked for by a script, and no file of the app."""
    return request.headers.get("sec-fetch-dest", "empty") == "empty" and not request.is_navigation
