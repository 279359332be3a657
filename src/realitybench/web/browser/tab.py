"""One tab, which visits one origin after another and ends a page that misbehaves."""

import asyncio
import json
import secrets
import time
from collections.abc import Awaitable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NoReturn, Self, TypeVar

from playwright.async_api import BrowserContext, Dialog, Error, Request

from realitybench.web.browser.chromium import MAX_PAGE_BYTES, Chromium

T = TypeVar("T")

NOW = datetime(2026, 3, 10, 8, 0, tzinfo=UTC)  # a Tuesday, and the local time in any zone
DESKTOP, PHONE = (1280, 800), (375, 667)

# For one step. CPU time, unlike the clock, does not run out because the machine is busy.
MAX_CPU_SECONDS, MAX_SECONDS = 4, 30
MAX_REQUESTS, MAX_DIALOGS, MAX_LOADS = 300, 20, 10  # for one visit

_OUT_OF_MEMORY = "the page ran out of memory or crashed"
_FROZEN, TOO_SLOW = "the page froze, as in an endless loop", "the page took too long"
MAY_BE_OURS = (_OUT_OF_MEMORY, _FROZEN, TOO_SLOW)  # a killed or suspended process looks the same

WORLD = "realitybench"
_SCRIPTS = Path(__file__).with_name("scripts")


class Misbehaved(Exception):
    """The page did something that ends its visit. The message says what."""


class Tab:
    def __init__(self, chromium: Chromium) -> None:
        self._chromium = chromium
        self.visits = 0
        self.utc_offset = 0  # in hours, of the next load
        self._zone: str | None = None  # as last set, unless the context fixes it
        self._size = DESKTOP
        self._loaded = asyncio.Event()
        self._world: int | None = None
        self._frame = ""
        self._files_received = 0  # counted only for an app
        self._begin("")

    def _begin(self, origin: str) -> None:
        self.origin = origin
        self.accepts_dialogs = True
        self.dialogs: list[tuple[str, str]] = []  # kind and message, until someone takes them
        self.blocked: dict[str, str] = {}  # address to kind of resource
        self.errors: list[str] = []  # those that the page's scripts did not catch
        self.chooser: int | None = None  # the input that has asked for a file
        self.fault: str | None = None
        self._counts = {"requests": 0, "dialogs": 0, "loads": 0}

    async def start(self, time_zone: str | None = "UTC", **options: Any) -> Self:
        """The options are those of a browser context. Without a zone, `utc_offset` gives it."""
        self._zone = None if time_zone else ""
        context = await self._chromium.browser.new_context(
            viewport={"width": DESKTOP[0], "height": DESKTOP[1]},
            locale="en-US",
            timezone_id=time_zone,
            accept_downloads=False,
            service_workers="block",
            **options,
        )
        return await self.start_in(context)

    async def start_in(self, context: BrowserContext) -> Self:
        """Tabs in one context share their storage, as those of one window do."""
        self._world, self._context = None, context
        self._page = page = await self._context.new_page()
        self._session = session = await self._context.new_cdp_session(page)
        page.on("dialog", self._on_dialog)
        page.on("crash", lambda _: self.end(_OUT_OF_MEMORY))
        page.on("pageerror", lambda error: self.errors.append(f"{error.name}: {error.message}"))
        page.on("download", lambda _: self.end("the page started a download"))
        page.on("websocket", lambda socket: self._on_request(socket.url, "websocket"))
        page.on("request", self._on_page_request)
        session.on("Page.windowOpen", lambda _: self.end("the page opened a new window"))
        session.on("Page.fileChooserOpened", self._on_chooser)
        session.on("Page.frameRequestedNavigation", self._on_leaving)
        for event in ("Page.frameStoppedLoading", "Page.navigatedWithinDocument"):
            session.on(event, lambda e: self._loaded.set() if e["frameId"] == self._frame else None)
        self._frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

        channel = json.dumps(secrets.token_hex(8))
        stage, parts = self._sources(channel)
        agent = f"if (window === top) (() => {{ const CHANNEL = {channel};\n{parts}\n}})()"
        await asyncio.gather(
            session.send("Page.enable"),
            page.add_init_script(stage),
            session.send(
                "Page.addScriptToEvaluateOnNewDocument", {"source": agent, "worldName": WORLD}
            ),
            session.send("Page.setInterceptFileChooserDialog", {"enabled": True}),
        )
        return self

    def _sources(self, channel: str) -> tuple[str, str]:
        """What runs before a page's scripts: in its own world, and in the agent's."""
        now = NOW.timestamp() * 1000
        stage = f"({script('stage')})({channel}, {now} + new Date({now}).getTimezoneOffset() * 6e4)"
        return stage, "\n".join(map(script, ("sight", "controls", "focus", "progress", "agent")))

    async def close(self) -> None:
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self._context.close(), 5)

    async def visit(self, origin: str, size: tuple[int, int]) -> None:
        self._begin(origin)
        self.visits += 1
        if size != self._size:
            self._size = size
            await self._guarded(self._page.set_viewport_size({"width": size[0], "height": size[1]}))
        await self.send(("Network.clearBrowserCookies", {}))
        await self.load()

    async def load(self, url: str | None = None) -> None:
        self._world = None
        zone = f"Etc/GMT{-self.utc_offset:+}" if self.utc_offset else "UTC"
        if self._zone not in (None, zone):
            self._zone = zone
            await self.send(("Emulation.setTimezoneOverride", {"timezoneId": zone}))
        await self._guarded(self._page.goto(url or self.origin + "/", timeout=0))
        self._loaded.set()

    async def ask(self, method: str, *args: object) -> Any:
        """Call the agent. If the page loads a document meanwhile, call that one's."""
        expression = f"agent.{method}(...{json.dumps(args)})"
        call = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        for _ in range(MAX_LOADS):
            try:
                (reply,) = await self.send(
                    ("Runtime.evaluate", {**call, "contextId": await self._agents_world()})
                )
            except Error as error:
                if not any(word in str(error) for word in ("context", "navigated")):
                    raise
                self._world = None
                continue
            if not self._loaded.is_set():
                continue
            if problem := reply.get("exceptionDetails"):
                raise RuntimeError(problem.get("exception", {}).get("description", problem))
            return reply["result"].get("value")
        raise Misbehaved("the page keeps reloading")

    async def ask_about_chooser(self, method: str, *args: object) -> None:
        """Call the agent with the input that has asked for a file."""
        node = {"backendNodeId": self.chooser, "executionContextId": await self._agents_world()}
        self.chooser = None
        (found,) = await self.send(("DOM.resolveNode", node))
        function = f"function () {{ agent.{method}(this, ...{json.dumps(args)}) }}"
        call = {"objectId": found["object"]["objectId"], "functionDeclaration": function}
        await self.send(("Runtime.callFunctionOn", call))

    async def send(self, *commands: tuple[str, dict[str, Any]]) -> list[Any]:
        """In order, without waiting for each."""
        if len(commands) == 1:
            return [await self._guarded(self._session.send(*commands[0]))]
        sent = asyncio.gather(*(self._session.send(*command) for command in commands))
        return list(await self._guarded(sent))

    def end(self, cause: str) -> None:
        """End the visit. The next thing that is asked of the tab raises Misbehaved."""
        self.fault = self.fault or cause
        self._loaded.set()

    def fail(self, cause: str) -> NoReturn:
        self.end(cause)
        raise Misbehaved(self.fault)

    async def _agents_world(self) -> int:
        if not self._loaded.is_set():
            self._world = None
            await self._guarded(self._loaded.wait())
        if self._world is None:
            (made,) = await self.send(
                ("Page.createIsolatedWorld", {"frameId": self._frame, "worldName": WORLD})
            )
            self._world = made["executionContextId"]
        return self._world

    async def _guarded(self, work: Awaitable[T]) -> T:
        task = asyncio.ensure_future(work)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        start, start_cpu = time.monotonic(), self._chromium.page_cpu_seconds
        files = self._files_received
        while not self.fault and not (await asyncio.wait([task], timeout=0.1))[0]:
            if files != self._files_received:  # a page that is still being sent has not frozen
                files = self._files_received
                start, start_cpu = time.monotonic(), self._chromium.page_cpu_seconds
            cpu = self._chromium.page_cpu_seconds - start_cpu
            if cpu > MAX_CPU_SECONDS or time.monotonic() - start > MAX_SECONDS:
                is_hog = self._chromium.page_bytes > MAX_PAGE_BYTES / 2
                self.end(_OUT_OF_MEMORY if is_hog else _FROZEN)
        if self.fault:
            raise Misbehaved(self.fault)
        if "crash" in str(task.exception() or "").lower():
            self.fail(_OUT_OF_MEMORY)
        return task.result()

    def _count(self, what: str, most: int, cause: str) -> None:
        self._counts[what] += 1
        if self._counts[what] > most:
            self.end(cause)

    def _on_leaving(self, event: dict[str, Any]) -> None:
        if event["disposition"] != "currentTab":
            self.end("the page opened a new window")
        elif event["frameId"] != self._frame or event["url"].startswith("javascript:"):
            return
        elif not self._may_go_to(event["url"]):
            self.end(f"the page navigated away, to {event['url'][:100]}")
        else:
            self._loaded.clear()
            self._count("loads", MAX_LOADS, "the page keeps reloading")

    def _may_go_to(self, url: str) -> bool:
        return url.startswith(self.origin + "/")

    def _is_own(self, url: str) -> bool:
        return ".app.localhost:" in url.split("/")[2] if "://" in url else False

    def _on_page_request(self, request: Request) -> None:
        self._on_request(request.url, request.resource_type)

    def _on_request(self, url: str, kind: str) -> None:
        self._count(
            "requests", MAX_REQUESTS, f"the page sent a flood of over {MAX_REQUESTS} requests"
        )
        if not self._is_own(url) and not url.startswith(("data:", "blob:", "about:")):
            self.blocked[url[:300]] = kind

    def _on_chooser(self, event: dict[str, Any]) -> None:
        self.chooser = event.get("backendNodeId")

    async def _on_dialog(self, dialog: Dialog) -> None:
        self.dialogs.append((dialog.type, dialog.message))
        self._count("dialogs", MAX_DIALOGS, f"the page opened over {MAX_DIALOGS} dialogs")
        if not self.fault:
            with suppress(Error):
                await (dialog.accept() if self.accepts_dialogs else dialog.dismiss())


def script(name: str) -> str:
    return (_SCRIPTS / f"{name}.js").read_text(encoding="utf-8")
