"""A mouse and a keyboard. Their events are the browser's own, as a person's are."""

from typing import Any, NamedTuple

from realitybench.web.browser.visit import Visit

# In the page's time.
BETWEEN_CLICKS_MS, BETWEEN_KEYS_MS, TOAST_MS = 100, 70, 6000
FOR_FOCUS_RING_MS = 400
MOST_TABS, MOST_ARROWS = 100, 60

_KEYS = {  # the key code, and the text that it types
    "Enter": (13, "\r"),
    "Tab": (9, ""),
    " ": (32, " "),
    "Backspace": (8, ""),
    "Escape": (27, ""),
    "ArrowLeft": (37, ""),
    "ArrowUp": (38, ""),
    "ArrowRight": (39, ""),
    "ArrowDown": (40, ""),
}

File = tuple[str, str, str, int]  # name, type, the first bytes as base64, size


class Stuck(Exception):
    """The page does not let the user do a step. The message says why."""


class Redrawn(Stuck):
    """The page has replaced the control on the way to it, so it must be looked for again."""


class Element(NamedTuple):
    ref: int
    widget: str  # select, option, listed (in a pop-up list), button, or an input's type
    name: str
    enabled: bool
    writable: bool
    value: str
    checked: bool | None
    position: int | None  # of an option in its select
    hint: str
    opens: bool  # a pop-up, by its role
    present: bool  # false once the page has replaced or hidden it


class _InputDevice:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._tab = visit, visit.tab

    async def key(self, *keys: str) -> None:
        await self._tab.send(*(command for key in keys for command in _stroke(key)))

    async def _type(self, text: str, slowly: bool) -> None:
        """Replaces the selection. The last letter is a key press, for pages that listen for one."""
        if not slowly or not text:
            if text[:-1]:
                await self._tab.send(("Input.insertText", {"text": text[:-1]}))
            await self.key(text[-1] if text else "Backspace")
            return
        for letter in text:
            await self._visit.wait(BETWEEN_KEYS_MS)
            await self.key(letter)

    async def _give(self, file: File) -> bool:
        """Hand over the file, if the page has opened the chooser."""
        await self._visit.wait(BETWEEN_CLICKS_MS)
        if opened := self._tab.chooser is not None:
            await self._tab.ask_about_chooser("attach", *file)
        return opened


class Mouse(_InputDevice):
    async def hover(self, element: Element) -> None:
        if "x" in (place := await self._tab.ask("aim", element.ref)):
            if self._tab.is_still:
                self._visit.need_frames()  # a page hears of a move with the next one
            await self._tab.send(("Input.dispatchMouseEvent", {"type": "mouseMoved", **place}))
            await self._visit.wait(4 * BETWEEN_CLICKS_MS)

    async def press(self, element: Element, clicks: int = 1, notes_buttons: bool = False) -> None:
        place = await self._reach("aim", element, notes_buttons)
        for count in range(1, clicks + 1):  # a second click lands where the first did
            await self.click(place, count)
            if count < clicks:
                await self._visit.wait(BETWEEN_CLICKS_MS)

    async def press_if_free(self, element: Element) -> bool:
        if is_free := "x" in (place := await self._tab.ask("aim", element.ref)):
            await self.click(place, 1)
        return is_free

    async def check(self, element: Element) -> None:
        await self.press(element)

    async def choose(self, option: Element) -> None:
        if option.widget == "select":
            await self._reach("pick", option, option.position)
        elif option.widget == "listed":  # some lists take only what the pointer has moved to
            await self.hover(option)
            await self.press(option)
        elif not option.checked:
            await self.press(option)

    async def write(self, field: Element, text: str, slowly: bool) -> None:
        if not (await self._reach("enter", field, True, "" if slowly else text))["entered"]:
            await self._type(text, slowly)

    async def date(self, field: Element, iso: str) -> None:
        await self._reach("pick", field, iso)

    async def attach(self, choosers: list[Element], file: File) -> None:
        for chooser in choosers[:3]:
            if await self.press_if_free(chooser) and await self._give(file):
                return
        await self._tab.ask("attach", choosers[-1].ref, *file)  # drop it there

    async def click(self, place: dict[str, Any], count: int) -> None:
        at, kinds = {**place, "button": "left", "clickCount": count}, ("Pressed", "Released")
        await self._tab.send(
            *(("Input.dispatchMouseEvent", {"type": f"mouse{k}", **at}) for k in kinds)
        )

    async def _reach(self, method: str, element: Element, *args: object) -> dict[str, Any]:
        place: dict[str, Any] = await self._tab.ask(method, element.ref, *args)
        if "obstacle" in place:  # it may be a toast, which goes away
            await self._visit.wait(TOAST_MS)
            place = await self._tab.ask(method, element.ref, *args)
        if "obstacle" in place:
            raise Stuck(f"{element.name!r} cannot be clicked: {place['obstacle']!r} is in the way")
        return place


class Keyboard(_InputDevice):
    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.unseen_focus: list[str] = []  # the controls on which the focus did not show

    async def hover(self, element: Element) -> None:
        pass

    async def press(self, element: Element, clicks: int = 1, notes_buttons: bool = False) -> None:
        await self._reach(element)
        if notes_buttons:
            await self._tab.ask("noteButtons")
        # In a combobox that takes text, Enter would submit the form.
        await self.key("ArrowDown" if element.opens and element.widget != "button" else "Enter")

    async def check(self, element: Element) -> None:
        await self._reach(element)
        for key in (" ", "Enter"):
            await self.key(key)
            await self._visit.wait(BETWEEN_KEYS_MS)
            now = await self._tab.ask("state", element.ref)
            if now["checked"] is None or now["checked"] != element.checked or not now["present"]:
                return
        raise Stuck(f"neither Space nor Enter sets {element.name!r}")

    async def choose(self, option: Element) -> None:
        await self._reach(option)
        if option.widget == "select":
            await self._arrow_to(option)
        elif option.widget == "listed" or option.checked is None:
            await self.key("Enter")
        elif not (await self._tab.ask("state", option.ref))["checked"]:  # arrows set a radio button
            await self.check(option._replace(checked=False))

    async def _arrow_to(self, option: Element) -> None:
        for _ in range(MOST_ARROWS):
            at = await self._tab.ask("selectedIndex", option.ref)
            if at == option.position:
                return
            await self.key("ArrowDown" if at < option.position else "ArrowUp")
            await self._visit.wait(BETWEEN_KEYS_MS)
        raise Stuck(f"the arrow keys do not reach {option.name!r}")

    async def write(self, field: Element, text: str, slowly: bool) -> None:
        await self._reach(field)
        if not (await self._tab.ask("enter", field.ref, False, "" if slowly else text))["entered"]:
            await self._type(text, slowly)

    async def date(self, field: Element, iso: str) -> None:
        await self._reach(field)
        year, month, day = iso.split("-")
        await self.key(*month, *day, *year)
        if (await self._tab.ask("state", field.ref))["value"] != iso:
            # The order of the parts is the browser's own, and no fault of the page.
            await self._tab.ask("pick", field.ref, iso)

    async def attach(self, choosers: list[Element], file: File) -> None:
        await self._reach(*choosers)
        for key in ("Enter", " "):
            await self.key(key)
            if await self._give(file):
                return
        raise Stuck("neither Enter nor Space opens the file chooser")

    async def _reach(self, *elements: Element) -> None:
        """Radio buttons, lists and calendars are one Tab stop each, and arrows move within them."""
        refs, tried = [element.ref for element in elements], set[tuple[int, str]]()
        for _ in range(MOST_TABS):
            where = await self._tab.ask("focus", refs)
            if where["on"]:
                return await self._look_for_focus(where["shows"])
            key = next((key for key in where["arrows"] if (where["at"], key) not in tried), "Tab")
            tried.add((where["at"], key))
            await self.key(key)
            if key != "Tab":
                await self._visit.wait(BETWEEN_KEYS_MS)
                if not (await self._tab.ask("state", refs[0]))["present"]:
                    raise Redrawn(f"the arrow keys do not reach {elements[0].name!r}")
        raise Stuck(f"Tab never reaches {elements[0].name or 'the ' + elements[0].widget!r}")

    async def _look_for_focus(self, shows_plainly: bool) -> None:
        if not shows_plainly:
            await self._visit.wait(FOR_FOCUS_RING_MS)
            self.unseen_focus += filter(None, [await self._tab.ask("unseenFocus")])


def _stroke(key: str) -> list[tuple[str, dict[str, Any]]]:
    number, text = _KEYS.get(key) or (ord(key.upper()[0]) if key.isalnum() else 0, key)
    code = "Space" if key == " " else key if key in _KEYS else ""
    event = {"key": key, "code": code, "windowsVirtualKeyCode": number}
    return [
        ("Input.dispatchKeyEvent", {"type": "keyDown", "text": text, **event}),
        ("Input.dispatchKeyEvent", {"type": "keyUp", **event}),
    ]
