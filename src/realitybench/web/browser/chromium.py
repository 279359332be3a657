"""Find and start Chromium, and watch what its pages use."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from realitybench.core.errors import InputError, first_line
from realitybench.web.browser.devtools import BrowserError, Connection, Message, Session
from realitybench.web.browser.flags import FLAGS
from realitybench.web.browser.sandbox import are_confined, as_nobody
from realitybench.web.browser.server import Server

if TYPE_CHECKING:
    from playwright.async_api import Playwright

SETTING = "REALITYBENCH_CHROMIUM"
PROGRAMS = (
    "chromium-headless-shell",  # Chromium without its interface, which takes half the CPU
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
)
HOW_TO_GET = (
    "Install it with 'python -m playwright install chromium' or your package manager, "
    f"or set {SETTING} to its path."
)
MAX_PAGE_BYTES = 2**30
OLDEST = 135  # the first with `ariaLabelledByElements`, by which controls are named
PAUSE_SECONDS = 5
TO_START_SECONDS, TO_QUIT_SECONDS = 180, 10


def find_chromium(playwright: "Playwright") -> str:
    if found := _named_or_on_the_path():
        return found
    own = Path(playwright.chromium.executable_path)
    # Playwright tells only where its whole browser is. Its headless shell lies beside that.
    ours = (folder for folder in own.parents if folder.name.startswith("chromium-"))
    beside = (folder.with_name(folder.name.replace("-", "_headless_shell-")) for folder in ours)
    candidates = (*(shell for folder in beside for shell in folder.glob("*/*shell*")), own)
    if not (found := next(filter(None, (shutil.which(str(path)) for path in candidates)), None)):
        raise InputError(f"The web suite needs Chromium, and found none. {HOW_TO_GET}")
    return found


def _named_or_on_the_path() -> str | None:
    if not (named := os.environ.get(SETTING)):
        return next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not (found := shutil.which(named)):
        raise InputError(f"{SETTING} is {named}, which is no program. {HOW_TO_GET}")
    return found


async def _ask_playwright() -> str:
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        return find_chromium(playwright)


class Context:
    """Tabs that share their storage, as those of one window do."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection, self.name = connection, name

    def send(self, method: str, **params: object) -> asyncio.Future[Message]:
        return self._connection.browser.send(method, browserContextId=self.name, **params)

    async def new_tab(self, is_still: bool = False) -> Session:
        """A still one never draws a frame."""
        control = {"enableBeginFrameControl": True} if is_still else {}
        made = await self.send("Target.createTarget", url="about:blank", **control)
        found = await self._connection.browser.send("Target.attachToTarget", **made, flatten=True)
        return self._connection.session(found["sessionId"])

    async def close(self) -> None:
        with suppress(BrowserError, TimeoutError):
            await asyncio.wait_for(self.send("Target.disposeBrowserContext"), 5)


class Chromium:
    async def start(self) -> None:
        """In its sandbox if that can start. `sandboxed` says whether it did."""
        self.page_cpu_seconds = 0.0  # of all pages together, so far
        self.page_bytes = 0  # of the largest, now
        self.pauses = 0  # how often this process has stood still, as on a laptop that sleeps
        self.spare_tabs: list[Any] = []  # blank ones, which the last page's pool has left
        self.program = _named_or_on_the_path() or await _ask_playwright()
        self.server = Server()
        async with AsyncExitStack() as self._started:
            await self.server.start()
            self._started.callback(self.server.close)
            self.sandboxed = await self._launch()
            if int(self.major) < OLDEST:
                raise InputError(f"Chromium is {self.major}, and {OLDEST} is needed. {HOW_TO_GET}")
            if self.sandboxed and sys.platform == "linux":
                context = await self.new_context()
                await (await context.new_tab()).send("Page.enable")  # which its process answers
                self.sandboxed = are_confined(list(await self._renderers()))
                await context.close()
            self._started = self._started.pop_all()

    async def stop(self) -> None:
        await self._started.aclose()

    async def new_context(self, proxy: str | None = None) -> Context:
        """Its requests go to that proxy, or else to `server`."""
        through = {"proxyServer": proxy or self._proxy, "proxyBypassList": "<-loopback>"}
        made = await self.connection.browser.send("Target.createBrowserContext", **through)
        return Context(self.connection, made["browserContextId"])

    async def watch(self) -> None:
        """Runs while pages are open. The script heap has a limit, but buffers lie outside it."""
        used: dict[int, float] = {}
        with suppress(BrowserError):
            while True:
                cpu = await self._renderers()
                self.page_cpu_seconds += sum(now - used.get(pid, now) for pid, now in cpu.items())
                self.page_bytes = max(map(_enforce_memory_limit, cpu), default=0)
                used = cpu
                before = time.time()
                await asyncio.sleep(0.25)
                self.pauses += time.time() - before > PAUSE_SECONDS

    async def _renderers(self) -> dict[int, float]:
        """Each one's process id and CPU seconds."""
        listed = (await self.connection.browser.send("SystemInfo.getProcessInfo"))["processInfo"]
        return {p["id"]: p["cpuTime"] for p in listed if p["type"] == "renderer"}

    @property
    def _proxy(self) -> str:
        return f"http://127.0.0.1:{self.server.port}"

    async def _launch(self) -> bool:
        """Takes the safest way that works, and gives whether that asks for the sandbox."""
        is_root = sys.platform == "linux" and os.geteuid() == 0
        # The last is for containers that have no user but root.
        for drop_root, sandbox in ((is_root, True), (is_root, False), (False, False)):
            try:
                program = self.program
                if drop_root:
                    program = self._started.enter_context(as_nobody(Path(program).resolve()))
                flags = [*FLAGS, f"--proxy-server={self._proxy}", *["--no-sandbox"] * (not sandbox)]
                await self._connect([program, *flags])
            except (BrowserError, OSError) as error:
                cause = first_line(error)[:300]
            else:
                return sandbox
        raise InputError(f"Chromium does not start: {cause}. {HOW_TO_GET}")

    async def _connect(self, command: list[str]) -> None:
        folder = tempfile.TemporaryDirectory(prefix="realitybench-", ignore_cleanup_errors=True)
        profile = self._started.enter_context(folder)
        with tempfile.TemporaryFile() as log:
            self.connection = connection = Connection(command, profile, log)
            self._started.push_async_callback(_quit, connection)
            try:
                asked = connection.browser.send("Browser.getVersion")
                product = (await asyncio.wait_for(asked, TO_START_SECONDS))["product"]
            except (BrowserError, TimeoutError):
                log.seek(0)
                said = log.read().decode(errors="replace").strip().splitlines()
                raise BrowserError(said[-1] if said else "it gives no answer") from None
        self.major: str = product.partition("/")[2].partition(".")[0]
        self.has_still_tabs = product.startswith("HeadlessChrome") and sys.platform == "linux"


async def _quit(connection: Connection) -> None:
    connection.browser.send("Browser.close")
    try:
        connection.process.wait(TO_QUIT_SECONDS)  # blocks, since no thread can start at exit
    except subprocess.TimeoutExpired:
        with suppress(psutil.Error):
            starter = psutil.Process(connection.process.pid)
            for process in (starter, *starter.children(recursive=True)):
                with suppress(psutil.Error):
                    process.kill()
        connection.process.wait()
    connection.close()


def _enforce_memory_limit(pid: int) -> int:
    """Gives the memory that a page's process uses."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if (used := process.memory_info().rss) > MAX_PAGE_BYTES:
            process.kill()
        return int(used)
    return 0
