"""One tab, which visits one origin after another and ends a page that misbehaves."""

import asyncio
import base64
import json
import secrets
import time
from collections.abc import Awaitable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NoReturn, Self, TypeVar

from realitybench.web.browser.chromium import MAX_PAGE_BYTES, Chromium, Context
from realitybench.web.browser.code_requests import CodeRequests
from realitybench.web.browser.deadlines import fair_seconds_since
from realitybench.web.browser.devtools import BrowserError, Message, Session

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
_PREFERENCES = {  # whatever the system's are
    "prefers-color-scheme": "light",
    "prefers-reduced-motion": "no-preference",
    "prefers-contrast": "no-preference",
    "forced-colors": "none",
}


class Misbehaved(Exception):
    """The page did something that ends its visit. The message says what."""


class Tab:
    def __init__(self, chromium: Chromium, is_still: bool = False) -> None:
        """A still tab draws no frames, and so has no picture."""
        self._chromium, self.is_still = chromium, is_still
        self.visits = 0
        self.utc_offset = 0  # in hours, of the next load
        self.location = "about:blank"
        self._fixed_zone: str | None = None
        self._zone = ""  # as last set
        self._size = DESKTOP
        self._loaded = asyncio.Event()
        self._awaits_document = self._is_loading = False  # for a load of the grader's own
        self._has_crashed = False
        self._world: int | None = None
        self._frame = ""
        self._code = CodeRequests()
        self._begin("")

    def _begin(self, origin: str) -> None:
        self.origin = origin
        self.accepts_dialogs = True
        self.dialogs: list[tuple[str, str]] = []  # kind and message, until someone takes them
        self.blocked: dict[str, str] = {}  # address to kind of resource
        self.errors: list[str] = []  # those that the page's scripts did not catch
        self.chooser: int | None = None  # the input that has asked for a file
        self.fault = _OUT_OF_MEMORY if self._has_crashed else None
        self._counts = {"requests": 0, "dialogs": 0, "loads": 0}

    async def start(self, time_zone: str | None = "UTC") -> Self:
        """In a context of its own. Without a zone, `utc_offset` gives it."""
        return await self.start_in(await self._chromium.new_context(), time_zone)

    async def start_in(self, context: Context, time_zone: str | None) -> Self:
        self._world, self._context, self._fixed_zone, self._zone = None, context, time_zone, ""
        self._session = session = await context.new_tab(self.is_still)
        for event, listener in {
            "Browser.downloadWillBegin": lambda _: self.end("the page started a download"),
            "Inspector.targetCrashed": self._on_crash,
            "Page.fileChooserOpened": self._on_chooser,
            "Page.frameNavigated": self._on_document,
            "Page.frameRequestedNavigation": self._on_leaving,
            "Page.frameStoppedLoading": self._on_loaded,
            "Page.javascriptDialogOpening": self._on_dialog,
            "Page.navigatedWithinDocument": self._on_route,
            "Page.windowOpen": lambda _: self.end("the page opened a new window"),
            "Runtime.exceptionThrown": self._on_error,
            "Runtime.executionContextCreated": self._on_world,
        }.items():
            session.on(event, listener)
        channel = json.dumps(secrets.token_hex(8))
        stage, parts = self._sources(channel)
        agent = f"if (window === top) (() => {{ const CHANNEL = {channel};\n{parts}\n}})()"
        features = [{"name": name, "value": value} for name, value in _PREFERENCES.items()]
        refusal = {"behavior": "deny", "browserContextId": context.name, "eventsEnabled": True}
        self._watch_requests(session)
        tree, *_ = await self.send(
            ("Page.getFrameTree", {}),
            ("Page.enable", {}),
            ("Runtime.enable", {}),
            ("Page.addScriptToEvaluateOnNewDocument", {"source": stage}),
            ("Page.addScriptToEvaluateOnNewDocument", {"source": agent, "worldName": WORLD}),
            ("Page.setInterceptFileChooserDialog", {"enabled": True}),
            ("Browser.setDownloadBehavior", refusal),
            ("Emulation.setFocusEmulationEnabled", {"enabled": True}),
            ("Emulation.setEmulatedMedia", {"features": features}),
            ("Emulation.setLocaleOverride", {"locale": "en-US"}),
        )
        self._frame = tree["frameTree"]["frame"]["id"]
        await self._resize(self._size)
        return self

    def _watch_requests(self, session: Session) -> None:
        """Those of the page, or of a worker, which waits for this before it runs."""
        session.on("Network.requestWillBeSent", self._on_sending)
        session.on("Network.loadingFinished", self._code.end)
        session.on("Network.loadingFailed", self._code.end)
        session.on("Network.webSocketCreated", lambda e: self._on_request(e["url"], "websocket"))
        worker = self._chromium.connection.session
        session.on(
            "Target.attachedToTarget", lambda e: self._watch_requests(worker(e["sessionId"]))
        )
        session.send("Network.enable", maxTotalBufferSize=1, maxPostDataSize=1)
        session.send(
            "Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True
        )
        session.send("Runtime.runIfWaitingForDebugger")

    def _sources(self, channel: str) -> tuple[str, str]:
        """What runs before a page's scripts: in its own world, and in the agent's."""
        now = NOW.timestamp() * 1000
        stage = f"({script('stage')})({channel}, {now} + new Date({now}).getTimezoneOffset() * 6e4)"
        return stage, "\n".join(map(script, ("sight", "controls", "focus", "progress", "agent")))

    async def close(self) -> None:
        self._code.abandon()
        await self._context.close()

    async def visit(self, origin: str, size: tuple[int, int]) -> None:
        self._begin(origin)
        self.visits += 1
        if size != self._size:
            await self._resize(size)
        await self.send(("Network.clearBrowserCookies", {}))
        await self.load()

    async def load(self, url: str | None = None) -> None:
        zone = self._fixed_zone or (f"Etc/GMT{-self.utc_offset:+}" if self.utc_offset else "UTC")
        if self._zone != zone:
            self._zone = zone
            await self.send(("Emulation.setTimezoneOverride", {"timezoneId": zone}))
        await self._navigate("Page.navigate", {"url": url or self.origin + "/"})

    async def clear(self) -> None:
        """End all that the page has left running."""
        await self._navigate("Page.navigate", {"url": "about:blank"})

    async def reload(self) -> None:
        await self._navigate("Page.reload", {})

    async def let_code_load(self) -> bool:
        """Whether any has been asked for since the last call."""
        if is_new := not self._code.are_settled:
            await self._guarded(self._code.settle())
        return is_new

    async def picture(self) -> bytes:
        """A JPEG of the window."""
        await self.send(_draw(*self._size))
        options = {"format": "jpeg", "quality": 60, "optimizeForSpeed": True}
        (shot,) = await self.send(("Page.captureScreenshot", options))
        await self.send(_draw(1, 1))
        return base64.b64decode(shot["data"])

    async def _resize(self, size: tuple[int, int]) -> None:
        self._size = width, height = size
        window = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
        fixed = {"deviceScaleFactor": 1, "mobile": False, "dontSetVisibleSize": True}
        await self.send(("Emulation.setDeviceMetricsOverride", window | fixed), _draw(1, 1))

    async def _navigate(self, method: str, params: Message) -> None:
        """Until the new document has loaded."""
        self._loaded.clear()
        self._awaits_document = self._is_loading = True
        try:
            (reply,) = await self.send((method, params))
            if error := reply.get("errorText"):
                raise BrowserError(f"{error} at {params['url']}")
            if "frameId" not in reply or "loaderId" in reply:  # or it has only scrolled
                await self._guarded(self._loaded.wait())
        finally:
            self._awaits_document = self._is_loading = False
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
            except BrowserError as error:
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
        sent = [self._session.send(method, **params) for method, params in commands]
        if len(sent) == 1:
            return [await self._guarded(sent[0])]
        return list(await self._guarded(asyncio.gather(*sent)))

    def end(self, cause: str) -> None:
        """End the visit. The next thing that is asked of the tab raises Misbehaved."""
        self.fault = self.fault or cause
        self._loaded.set()

    def fail(self, cause: str) -> NoReturn:
        self.end(cause)
        raise Misbehaved(self.fault)

    async def _agents_world(self) -> int:
        if not self._loaded.is_set():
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
        files = self._code.received
        while not self.fault and not (await asyncio.wait([task], timeout=0.1))[0]:
            if files != self._code.received:  # a page that is still being sent has not frozen
                files = self._code.received
                start, start_cpu = time.monotonic(), self._chromium.page_cpu_seconds
            cpu = self._chromium.page_cpu_seconds - start_cpu
            if cpu > MAX_CPU_SECONDS or fair_seconds_since(start) > MAX_SECONDS:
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

    def _on_crash(self, _: Message) -> None:
        self._has_crashed = True
        self.end(_OUT_OF_MEMORY)

    def _on_document(self, event: Message) -> None:
        if (frame := event["frame"])["id"] == self._frame:
            self._awaits_document = False
            self._code.abandon()
            self.location = frame["url"] + frame.get("urlFragment", "")

    def _on_loaded(self, event: Message) -> None:
        if event["frameId"] == self._frame and not self._awaits_document:
            self._loaded.set()

    def _on_route(self, event: Message) -> None:
        if event["frameId"] == self._frame:
            self.location = event["url"]
            if not self._is_loading:
                self._loaded.set()

    def _on_world(self, event: Message) -> None:
        world = event["context"]
        if (world["name"], world["auxData"]["frameId"]) == (WORLD, self._frame):
            self._world = world["id"]

    def _on_error(self, event: Message) -> None:
        details = event["exceptionDetails"]
        thrown = details.get("exception", {})
        said = thrown.get("description") or str(thrown.get("value", details["text"]))
        self.errors.append(said.partition("\n    at ")[0])

    def _on_leaving(self, event: Message) -> None:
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

    def _on_sending(self, event: Message) -> None:
        url, kind = event["request"]["url"], event.get("type", "other").lower()
        if kind in ("script", "stylesheet") and self._is_own(url):
            self._code.begin(event["requestId"])
        if event["initiator"]["type"] != "preflight" and not url.startswith("data:"):
            self._on_request(url, kind)

    def _on_request(self, url: str, kind: str) -> None:
        self._count(
            "requests", MAX_REQUESTS, f"the page sent a flood of over {MAX_REQUESTS} requests"
        )
        if not self._is_own(url) and not url.startswith(("blob:", "about:")):
            self.blocked[url[:300]] = kind

    def _on_chooser(self, event: Message) -> None:
        self.chooser = event.get("backendNodeId")

    def _on_dialog(self, event: Message) -> None:
        self.dialogs.append((event["type"], event["message"]))
        self._count("dialogs", MAX_DIALOGS, f"the page opened over {MAX_DIALOGS} dialogs")
        if not self.fault:
            self._session.send("Page.handleJavaScriptDialog", accept=self.accepts_dialogs)


def _draw(width: int, height: int) -> tuple[str, Message]:
    """Only so much of the window becomes pixels, which are dear. The page cannot tell."""
    return "Emulation.setVisibleSize", {"width": width, "height": height}


def script(name: str) -> str:
    return (_SCRIPTS / f"{name}.js").read_text(encoding="utf-8")
