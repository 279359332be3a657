"""What the user sees at one moment."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self, TypeVar

T = TypeVar("T")

NEW, EDITOR = "new", "editor"  # the two forms


class NamedControl(NamedTuple):
    name: str
    kind: str = "button"  # or box
    row: str = ""  # a title
    form: str = ""

    def __str__(self) -> str:
        return f"“{self.name}”" + f" in the row of “{self.row}”" * bool(self.row)


class ShownRow(NamedTuple):
    title: str
    text: str
    boxes: dict[str, bool]


class Screen(NamedTuple):
    rows: list[ShownRow]
    forms: dict[str, dict[str, str]]  # those that are shown, with their fields' values by label
    fields: dict[str, str]  # outside those forms
    buttons: list[tuple[str, list[str]]]  # a button that discards has the titles that are near it
    regions: dict[str, str]
    alerts: list[str]
    text: str  # with what the fields hold
    address: str
    focus: list[str]  # the control's name, and its row's title

    @classmethod
    def of(cls, seen: dict[str, Any]) -> Self:
        seen["rows"] = [ShownRow(**row) for row in seen["rows"]]
        return cls(**seen)

    @property
    def titles(self) -> list[str]:
        return [row.title for row in self.rows]

    def row(self, title: str) -> ShownRow | None:
        return next((row for row in self.rows if row.title == title), None)

    def has_button(self, name: str) -> bool:
        return any(_plain(found).startswith(_plain(name)) for found, _ in self.buttons)


def named(things: Mapping[str, T], name: str) -> T | None:
    """The one whose name begins with these words, or else holds them."""
    fitting = [(_plain(found).find(_plain(name)), len(found), found) for found in things]
    best = min((fit for fit in fitting if fit[0] >= 0), default=None)
    return things[best[2]] if best else None


def says(texts: Iterable[str], word: str, title: str) -> bool:
    """Whether one of the ticket's messages is among the texts."""
    wanted = "".join(title.split())
    parts = (part for text in texts for part in re.split(rf"\b{word} ?:", text)[1:])
    return any("".join(part.split()).lstrip("\"'“‘").startswith(wanted) for part in parts)  # noqa: RUF001


def _plain(name: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", name.lower()), ""])
