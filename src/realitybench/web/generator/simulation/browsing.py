"""The user's tabs, and single acts in them. None of these waits for the page to be ready."""

import json
from typing import Any

from realitybench.web.generator.simulation.faults import NetworkFault
from realitybench.web.generator.simulation.ledger import IntentLedger
from realitybench.web.generator.simulation.network import Network, OpenTab
from realitybench.web.generator.simulation.screen import EDITOR, NEW, NamedControl, Screen
from realitybench.web.generator.simulation.tab import SimulatedTab

AFTER_AN_ACT_MS, BETWEEN_CLICKS_MS, FIRST_LOOK_MS = 200, 100, 1500


class Browsing:
    def __init__(self, network: Network, tab: SimulatedTab, origin: str) -> None:
        self.network, self.server, self.app = network, network.server, network.server.app
        self.ledger = IntentLedger(self.server)
        self.tab = OpenTab(tab)  # the one in front
        self.regions: list[str] = []  # the names of those that a feature wants to read
        self.uses_mouse = False  # the browser's own, and not just its events
        self._origin = origin
        self.alerts: list[str] = []  # all that have been seen
        network.hear = self._hear

    def _hear(self, tab: OpenTab, heard: list[dict[str, list[str]]]) -> None:
        """A message that only blinks, as when it is drawn anew, is no new claim."""
        for said in heard:
            self.alerts += said["alerts"]
            shown = self.ledger.hear(tab.claims, said["alerts"], said["statuses"])
            tab.claims |= shown
        tab.claims = shown if heard else tab.claims

    def tell(self, did: str) -> None:
        self.server.story.append(f"The user {did}.")

    async def wait(self, ms: float) -> None:
        await self.network.wait(ms)

    async def set_online(self, is_online: bool) -> None:
        self.network.set_online(is_online)
        await self.wait(AFTER_AN_ACT_MS)

    async def open(self, address: str = "/", trouble: NetworkFault | None = None) -> None:
        self.server.stock()
        self.ledger.close()
        self.server.arm(*filter(None, [trouble]))
        self.tell("opened the page" + f" at {address}" * (address != "/"))
        await self.show(self.tab, address)

    async def open_second_tab(self) -> None:
        self.tell("opened the page in a second tab")
        await self.show(OpenTab(await self.tab.tab.second()), "/")

    async def show(self, tab: OpenTab, address: str) -> None:
        if tab not in self.network.tabs:
            self.network.tabs.append(tab)
        self.tab = tab
        await tab.tab.open(self._origin, address)
        await self.wait(FIRST_LOOK_MS)

    def switch_tabs(self) -> None:
        self.tell("went to the other tab")
        self.tab = next(tab for tab in self.network.tabs if tab is not self.tab)

    async def close_tab(self) -> None:
        self.tell("closed this tab")
        self.network.close(self.tab)
        await self.tab.tab.clear()
        (self.tab,) = self.network.tabs
        await self.wait(AFTER_AN_ACT_MS)

    async def look(self) -> Screen:
        return Screen.of(json.loads(await self.ask("screen")))

    async def ask(self, method: str, *args: object) -> Any:
        app, names = self.app, self.app.names
        titles = {*self.server.titles.values(), *(i.title for i in self.ledger.intents)}
        layout = {
            "list": names.list,
            "forms": {
                NEW: {"name": names.new_form, "button": names.add, "field": app.title.label},
                EDITOR: {"name": names.editor, "button": names.save, "field": app.person.label},
            },
            "labels": [field.label for field in (app.title, *app.editable)],
            "titles": sorted(filter(str.strip, titles), key=lambda title: (-len(title), title)),
            "discard": names.discard,
            "regions": self.regions,
        }
        return await self.tab.tab.ask(method, layout, *args)

    async def try_press(self, control: NamedControl, **options: object) -> bool:
        if "why" in (place := await self.ask("press", control._asdict(), options)):
            return False
        self.tell(f"pressed {control}")
        await self.click(place)
        return True

    async def click(self, place: dict[str, Any], clicks: int = 1) -> None:
        """A second click lands where the first did."""
        for count in range(1, clicks + 1):
            if "x" in place:
                at = {"x": place["x"], "y": place["y"], "button": "left", "clickCount": count}
                kinds = ("mousePressed", "mouseReleased")
                await self.tab.tab.send(
                    *(("Input.dispatchMouseEvent", {"type": kind, **at}) for kind in kinds)
                )
            await self.wait(AFTER_AN_ACT_MS if count == clicks else BETWEEN_CLICKS_MS)

    async def type_on(self, text: str) -> None:
        """Wherever the cursor is."""
        await self.tab.tab.send(("Input.insertText", {"text": text}))

    async def key(self, key: str, code: int, text: str = "") -> None:
        event = {"key": key, "code": key, "windowsVirtualKeyCode": code}
        await self.tab.tab.send(
            ("Input.dispatchKeyEvent", {"type": "keyDown", "text": text, **event}),
            ("Input.dispatchKeyEvent", {"type": "keyUp", **event}),
        )
