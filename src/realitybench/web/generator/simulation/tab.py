"""A tab whose API calls cross a simulated network, and whose clock outlasts a reload."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from realitybench.web.browser.chromium import Chromium
from realitybench.web.browser.tab import Tab, script
from realitybench.web.generator.simulation.server import START

COOKIE = "realitybench"  # tells a new document the time, its number, and whether it is online

_SCRIPTS = Path(__file__).with_name("scripts")


class SimulatedTab(Tab):
    def __init__(self, chromium: Chromium, storage: Mapping[str, str], is_still: bool) -> None:
        super().__init__(chromium, is_still)
        self._storage = storage
        self._second: Self | None = None

    async def second(self) -> Self:
        """Another tab of the same window."""
        if not self._second:
            second = type(self)(self._chromium, self._storage, self.is_still)
            self._second = await second.start_in(self._context, self._fixed_zone)
        return self._second

    @property
    def is_spent(self) -> bool:
        return bool(self.fault or (self._second and self._second.fault))

    async def open(self, origin: str, address: str) -> None:
        if self.origin:  # a history that is full drops the page's own steps first
            await self.send(("Page.resetNavigationHistory", {}))
        self._begin(origin)
        await self.load(origin + address)

    def _sources(self, channel: str) -> tuple[str, str]:
        _, agent = super()._sources(channel)
        network, driver = ((_SCRIPTS / f"{n}.js").read_text("utf-8") for n in ("network", "driver"))
        setting = f"""
            const [begins, load, online] = location.protocol === "http:" && window === top
              ? (document.cookie.match(/{COOKIE}=([^;]*)/)?.[1] ?? "").split("_").map(Number) : [0];
        """
        stage = f"() => ({script('stage')})({channel}, {START.timestamp() * 1000} + begins)"
        storage = json.dumps(self._storage)
        page = f"{{ {setting} ({network})({channel}, {stage}, load, !!online, {storage}) }}"
        return page, f"{agent}\n{setting}\n{driver}"
