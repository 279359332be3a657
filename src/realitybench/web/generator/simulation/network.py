"""Carries requests and replies between the open tabs and the server, on the pages' own clock."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from realitybench.core.io.json_text import parse_json
from realitybench.web.browser.server import HttpReply, HttpRequest
from realitybench.web.browser.tab import TOO_SLOW
from realitybench.web.generator.feature import require
from realitybench.web.generator.simulation.calls import DROPPED, ApiCall
from realitybench.web.generator.simulation.server import ApiServer
from realitybench.web.generator.simulation.tab import COOKIE, SimulatedTab
from realitybench.web.submission import Site

MAX_CALLS, MAX_CONSOLE_CALLS = 1000, 10_000  # for one visit
MAX_STALLS = 20  # waits in vain for a file or a database, which take time and no CPU
MOST_ECHOES = 20  # of two tabs that answer each other with no time passing


@dataclass(eq=False)
class OpenTab:
    tab: SimulatedTab
    load: int = 0  # the number of its document
    clock: float = 0
    next_timer: float = math.inf
    awaits: int = 0  # a mark, after which it has all that another tab has shared
    news: list[dict[str, Any]] = field(default_factory=list)  # that the device is off or online
    claims: set[tuple[str, str]] = field(default_factory=set)  # the messages that it shows


class Network:
    def __init__(self, server: ApiServer, site: Site) -> None:
        self.server, self.site = server, site
        self.tabs: list[OpenTab] = []
        self.is_online = True
        self.hear: Callable[[OpenTab, list[dict[str, list[str]]]], None] = lambda *said: None
        self._loads = self._marks = 0

    async def serve(self, request: HttpRequest) -> HttpReply:
        """The page's own files, which come over real HTTP."""
        file = self.site.file(urlsplit(request.target).path)
        if request.is_navigation and (file := file or self.site.file("/")):
            self._loads += 1
            setting = f"{COOKIE}={self.server.now}_{self._loads}_{self.is_online:d}; Path=/"
            return HttpReply(200, *file, {"origin-agent-cluster": "?0"}, [setting])
        return HttpReply(200, *file) if file else HttpReply(404)

    def set_online(self, is_online: bool) -> None:
        if is_online == self.is_online:
            return
        self.is_online, self.server.troubled_at = is_online, self.server.now
        self.server.story.append(
            f"The device {'came back online' if is_online else 'went offline'}."
        )
        for tab in self.tabs:
            tab.news.append({"at": 0, "online": is_online})
        for call in [] if is_online else [c for c in self.server.calls if not c.is_over]:
            self._forget(call)
            call.reply = call.reply if call.heard_at is not None else DROPPED
            self.server.push(call, 0, ends="failed")

    def close(self, tab: OpenTab) -> None:
        self.tabs.remove(tab)
        self.end_calls(tab.load)

    def end_calls(self, load: int, numbers: list[int] | None = None) -> None:
        """Those of a document that is gone, or those of them that it has given up."""
        for call in self.server.calls:
            if call.load == load and (numbers is None or call.number in numbers):
                self._forget(call)
                call.is_over = True

    def _forget(self, call: ApiCall) -> None:
        self.server.packets = [p for p in self.server.packets if p.call is not call]
        self.server.delayed = [d for d in self.server.delayed if d[1] is not call]

    @property
    def busy_until(self) -> float:
        """When the last request or reply that is under way will arrive."""
        times = [*(p.at for p in self.server.packets), *(d[0] for d in self.server.delayed)]
        return max(times, default=0)

    async def wait(self, ms: float) -> None:
        server, until, echoes = self.server, round(self.server.now + ms, 3), 0
        # What the user has just done may have sent something, or reached the other tab.
        stop = server.now if len(self.tabs) > 1 else until
        while True:
            stop = min([stop, *(at for at, _, _ in server.delayed)])
            before, has_sent = server.now, False
            # A tab with nothing due goes first, so that it has the right time when it is told.
            for tab in sorted(self.tabs, key=self._next_event, reverse=True):
                has_sent |= await self._run(tab, stop)
            for due in [due for due in server.delayed if due[0] <= server.now]:
                server.delayed.remove(due)
                server.arrive(*due[1:])
            echoes = echoes + 1 if server.now == before else 0
            is_told = echoes < MOST_ECHOES and any(tab.awaits for tab in self.tabs)
            if has_sent or is_told or any(tab.clock < server.now for tab in self.tabs):
                stop = server.now if len(self.tabs) > 1 else until
            elif server.now >= until:
                return
            else:
                events = map(self._next_event, self.tabs) if len(self.tabs) > 1 else ()
                stop = max(server.now, min([until, *events]))

    def _next_event(self, tab: OpenTab) -> float:
        return min(
            [tab.next_timer, *(p.at for p in self.server.packets if p.call.load == tab.load)]
        )

    async def _run(self, tab: OpenTab, until: float) -> bool:
        """Whether the page has sent something, or has got more code."""
        server = self.server
        await tab.tab.let_code_load()
        due = [p for p in server.packets if p.call.load == tab.load and p.at <= until]
        due.sort(key=lambda packet: packet.at)
        packets = [
            {"at": p.at, "load": tab.load, "number": p.call.number, **p.content} for p in due
        ]
        self._marks += 1
        mark = self._marks * (len(self.tabs) > 1)
        state = json.loads(await tab.tab.ask("run", until, tab.news + packets, tab.awaits, mark))
        if not state.get("load"):
            tab.tab.fail("the page navigated away")
        if state["consoleCalls"] > MAX_CONSOLE_CALLS:
            tab.tab.fail("the page flooded the console")
        if state["usesFrames"] and tab.tab.is_still:
            tab.tab.fail("the page needs drawn frames")  # and is played again with them
        if state["stalls"] > MAX_STALLS:
            tab.tab.fail(TOO_SLOW)
        if state["load"] != tab.load:
            self.end_calls(tab.load)
            tab.load, due = state["load"], []
        for packet in due[: max(0, state["delivered"] - len(tab.news))]:
            server.packets.remove(packet)
            packet.call.is_over = bool(packet.content.get("ends"))
            if "head" in packet.content:
                packet.call.heard_at = packet.at
        del tab.news[: state["delivered"]]
        tab.clock, tab.awaits, timer = state["clock"], 0, state["nextTimer"]
        tab.next_timer = math.inf if timer is None else math.ceil((tab.clock + timer) * 1e3) / 1e3
        server.now = max(server.now, tab.clock)
        for other in self.tabs:
            other.awaits = mark if state["hasShared"] and other is not tab else other.awaits
        self.hear(tab, state["heard"])
        for sent in state["sent"]:
            self._send(tab, **sent)
        self.end_calls(tab.load, state["aborted"])
        return await tab.tab.let_code_load() or bool(state["sent"])

    def _send(
        self,
        tab: OpenTab,
        number: int,
        method: str,
        target: str,
        headers: dict[str, str],
        text: str,
    ) -> None:
        server, query = self.server, dict(parse_qsl(urlsplit(target).query))
        require(len(server.calls) < MAX_CALLS, "stuck", f"It sent over {MAX_CALLS:,} requests.")
        call = ApiCall(
            tab.load, number, server.now, method, target, query, headers, text, _json(text)
        )
        call.stayed_home = not self.is_online
        server.note(call)
        if self.is_online:
            server.receive(call)
        else:
            server.send(call, DROPPED)


def _json(text: str) -> dict[str, Any]:
    try:
        body = parse_json(text)
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}
