"""Find and start Chromium, and watch what its pages use."""

import asyncio
import os
import re
import shutil
import sys
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

import psutil
from playwright.async_api import Error, Playwright, async_playwright

from realitybench.core.errors import InputError, first_line
from realitybench.web.browser.sandbox import are_confined, as_nobody
from realitybench.web.browser.server import Server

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

_FEATURES_OFF = (
    # With these, each visit would start a process. A tab only ever holds one page's own origins.
    *("RenderDocument", "OriginKeyedProcessesByDefault", "SpareRendererForSitePerProcess"),
    # The browser's own interface and services, which cost more than the page.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIReloadButton", "PaintHolding"),
    *("Translate", "MediaRouter", "OptimizationHints", "AutofillServerCommunication"),
    # Our list replaces Playwright's, which needs these off.
    *("BackForwardCache", "HttpsUpgrades", "DestroyProfileOnBrowserClose"),
)
_FLAGS = (
    f"--disable-features={','.join(_FEATURES_OFF)}",
    "--disable-site-isolation-trials",
    # Whatever would go around the proxy is off.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--js-flags=--max-old-space-size=512",
    "--disable-smooth-scrolling",
    "--disable-gpu",
    "--lang=en-US",
)


def find_chromium(playwright: Playwright) -> str:
    if named := os.environ.get(SETTING):
        if not (found := shutil.which(named)):
            raise InputError(f"{SETTING} is {named}, which is no program. {HOW_TO_GET}")
        return found
    own = Path(playwright.chromium.executable_path)
    # Playwright tells only where its whole browser is. Its headless shell lies beside that.
    ours = (folder for folder in own.parents if folder.name.startswith("chromium-"))
    beside = (folder.with_name(folder.name.replace("-", "_headless_shell-")) for folder in ours)
    candidates = (
        *PROGRAMS,
        *(shell for folder in beside for shell in folder.glob("*/*shell*")),
        own,
    )
    if not (found := next(filter(None, (shutil.which(str(path)) for path in candidates)), None)):
        raise InputError(f"The web suite needs Chromium, and found none. {HOW_TO_GET}")
    return found


class Chromium:
    async def start(self) -> None:
        """In its sandbox if that can start. `sandboxed` says whether it did."""
        self.page_cpu_seconds = 0.0  # of all pages together, so far
        self.page_bytes = 0  # of the largest, now
        self.pauses = 0  # how often this process has stood still, as on a laptop that sleeps
        self.spare_tabs: list[Any] = []  # blank ones, which the last page's pool has left
        self.server = Server()
        async with AsyncExitStack() as self._started:
            await self.server.start()
            self._started.callback(self.server.close)
            self._playwright = await self._started.enter_async_context(async_playwright())
            self.program = find_chromium(self._playwright)
            self.sandboxed = await self._launch()
            self._session = await self.browser.new_browser_cdp_session()
            if self.sandboxed and sys.platform == "linux":
                page = await self.browser.new_page()
                self.sandboxed = are_confined(list(await self._renderers()))
                await page.close()
            self.major = self.browser.version.partition(".")[0]
            if int(self.major) < OLDEST:
                raise InputError(f"Chromium is {self.major}, and {OLDEST} is needed. {HOW_TO_GET}")
            self._started = self._started.pop_all()

    async def stop(self) -> None:
        with suppress(Error):
            await self.browser.close()
        await self._started.aclose()

    async def watch(self) -> None:
        """Runs while pages are open. The script heap has a limit, but buffers lie outside it."""
        used: dict[int, float] = {}
        with suppress(Error):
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
        listed = (await self._session.send("SystemInfo.getProcessInfo"))["processInfo"]
        return {p["id"]: p["cpuTime"] for p in listed if p["type"] == "renderer"}

    async def _launch(self) -> bool:
        """Takes the safest way that works, and gives whether that asks for the sandbox."""
        is_root = sys.platform == "linux" and os.geteuid() == 0
        proxy = f"http://127.0.0.1:{self.server.port}"
        # The last is for containers that have no user but root.
        for drop_root, sandbox in ((is_root, True), (is_root, False), (False, False)):
            try:
                program = self.program
                if drop_root:
                    program = self._started.enter_context(as_nobody(Path(program).resolve()))
                self.browser = await self._playwright.chromium.launch(
                    executable_path=program,
                    args=_FLAGS,
                    chromium_sandbox=sandbox,
                    proxy={"server": proxy, "bypass": "<-loopback>"},
                    handle_sigint=False,
                )
            except (Error, OSError) as error:
                # Playwright's first line says only that it closed, and the browser's last says why.
                said = re.findall(r"\[err\] (.+)", str(error))
                cause = said[-1][:300] if said else first_line(error)
            else:
                return sandbox
        raise InputError(f"Chromium does not start: {cause}. {HOW_TO_GET}")


def _enforce_memory_limit(pid: int) -> int:
    """Gives the memory that a page's process uses."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if (used := process.memory_info().rss) > MAX_PAGE_BYTES:
            process.kill()
        return int(used)
    return 0
