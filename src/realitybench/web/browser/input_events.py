"""Real mouse and keyboard events, which a page cannot tell from a person's."""

from typing import Any

from realitybench.web.browser.tab import Tab

Command = tuple[str, dict[str, Any]]

_KEYS = {  # the key code, and the text that it types
    "Enter": (13, "\r"),
    "Tab": (9, ""),
    " ": (32, " "),
    "Backspace": (8, ""),
    "Escape": (27, ""),
    "ArrowUp": (38, ""),
    "ArrowDown": (40, ""),
}


async def move(tab: Tab, x: float, y: float) -> None:
    await tab.send(("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": x, "y": y}))


async def click(tab: Tab, x: float, y: float, count: int = 1) -> None:
    at = {"x": x, "y": y, "button": "left", "clickCount": count}
    kinds = ("mousePressed", "mouseReleased")
    await tab.send(*(("Input.dispatchMouseEvent", {"type": kind, **at}) for kind in kinds))


async def press(tab: Tab, *keys: str) -> None:
    await tab.send(*(command for key in keys for command in _stroke(key)))


async def write(tab: Tab, text: str) -> None:
    """Replaces the selection. The last letter is a key press, for pages that listen for those."""
    pasted: list[Command] = [("Input.insertText", {"text": text[:-1]})] if text[:-1] else []
    await tab.send(*pasted)
    await press(tab, text[-1] if text else "Backspace")


def _stroke(key: str) -> list[Command]:
    number, text = _KEYS.get(key) or (ord(key.upper()[0]) if key.isalnum() else 0, key)
    code = "Space" if key == " " else key if key in _KEYS else ""
    event = {"key": key, "code": code, "windowsVirtualKeyCode": number}
    return [
        ("Input.dispatchKeyEvent", {"type": "keyDown", "text": text, **event}),
        ("Input.dispatchKeyEvent", {"type": "keyUp", **event}),
    ]
