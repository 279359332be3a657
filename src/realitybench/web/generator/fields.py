"""A record's fields: how a value is drawn, typed, shown and sent."""

import re
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

Record = dict[str, Any]

TOKEN = r"(?i:(?:[bdfgklmnprstvz][aeiou]){4}x)"


def token(rng: Random) -> str:
    """A word that no page can guess, or hold by chance."""
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4)) + "x"


def has_words(text: str, words: str) -> bool:
    """Markup may put a break anywhere, as when it highlights a match."""
    return "".join(words.split()).casefold() in "".join(text.split()).casefold()


@dataclass(frozen=True)
class Field:
    """A line of text. Other kinds of field derive from it."""

    key: str
    label: str

    kind: ClassVar[str] = "text"  # the oracle's name for it
    json_type: ClassVar[str] = "a string"
    sample: ClassVar[Any] = "…"

    def draw(self, rng: Random) -> Any:
        return f"{token(rng).title()} {token(rng)}"

    def typed(self, value: Any) -> str:
        return str(value)

    def is_shown(self, value: Any, text: str) -> bool:
        return has_words(text, value)

    def read(self, sent: object) -> Any:
        """As the server takes it. Raises ValueError."""
        if not isinstance(sent, str):
            raise ValueError
        return sent


class Number(Field):
    kind, json_type, sample = "number", "a whole number", 120

    def draw(self, rng: Random) -> Any:
        return rng.randrange(101, 999)

    def is_shown(self, value: Any, text: str) -> bool:
        return bool(re.search(rf"(?<!\d){value}(?!\d)", text))

    def read(self, sent: object) -> Any:
        if type(sent) is not int:
            raise ValueError
        return sent


class Flag(Field):
    kind, json_type, sample = "flag", "true or false", False

    def typed(self, value: Any) -> str:
        return "ticked" if value else "not ticked"

    def read(self, sent: object) -> Any:
        if not isinstance(sent, bool):
            raise ValueError
        return sent
