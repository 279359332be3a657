"""Find and start Chromium, and watch what its pages use."""

import asyncio
import logging
import os
import shutil
from contextlib import suppress
from pathlib import Path

import psutil
from playwright.async_api import Error, Playwright, async_playwright

from realitybench.core.errors import InputError, first_line
from realitybench.web.browser.server import Server

log = logging.getLogger(__name__)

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


def find_chromium(playwright: Playwright) -> str | None:
    """None leaves it to Playwright, which has its own."""
    if named := os.environ.get(SETTING):
        if not shutil.which(named):
            raise InputError(f"{SETTING} is {named}, which is no program. {HOW_TO_GET}")
        return shutil.which(named)
    found = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not found and not Path(playwright.chromium.executable_path).exists():
        raise InputError(f"The web suite needs Chromium, and found none. {HOW_TO_GET}")
    return found


class Chromium:
    async def start(self) -> None:
        self.page_cpu_seconds = 0.0  # of all pages together, so far
        self.page_bytes = 0  # of the largest, now
        self.server = Server()
        await self.server.start()
        self._playwright = await async_playwright().start()
        try:
            await self._launch(find_chromium(self._playwright))
        except BaseException:
            await self._playwright.stop()
            raise
        self._session = await self.browser.new_browser_cdp_session()

    async def stop(self) -> None:
        with suppress(Error):
            await self.browser.close()
        await self._playwright.stop()
        self.server.close()

    async def watch(self) -> None:
        """Runs while pages are open. The script heap has a limit, but buffers lie outside it."""
        used: dict[int, float] = {}
        with suppress(Error):
            while True:
                listed = (await self._session.send("SystemInfo.getProcessInfo"))["processInfo"]
                cpu = {p["id"]: p["cpuTime"] for p in listed if p["type"] == "renderer"}
                self.page_cpu_seconds += sum(now - used.get(pid, now) for pid, now in cpu.items())
                self.page_bytes = max(map(_enforce_memory_limit, cpu), default=0)
                used = cpu
                await asyncio.sleep(0.25)

    async def _launch(self, program: str | None) -> None:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # the sandbox refuses to run as root
        for sandbox in [False] if is_root else [True, False]:
            try:
                self.browser = await self._playwright.chromium.launch(
                    executable_path=program,
                    args=_FLAGS,
                    chromium_sandbox=sandbox,
                    proxy={
                        "server": f"http://127.0.0.1:{self.server.port}",
                        "bypass": "<-loopback>",
                    },
                    handle_sigint=False,
                )
            except Error as error:
                if not sandbox or "sandbox" not in str(error).lower():
                    cause = first_line(error)
                    raise InputError(f"Chromium does not start: {cause}. {HOW_TO_GET}") from None
                log.warning("Chromium's sandbox cannot run on this machine, so it is off.")
            else:
                return


def _enforce_memory_limit(pid: int) -> int:
    """Gives the memory that a page's process uses."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if (used := process.memory_info().rss) > MAX_PAGE_BYTES:
            process.kill()
        return int(used)
    return 0
