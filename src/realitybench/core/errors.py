"""The errors that a user can cause and mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, argument or value cannot be used. The message names it and the cause."""


def suggest(name: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the likely one, or else all of them."""
    names = list(known)
    if close := get_close_matches(str(name).lower(), names, n=1):
        return f"did you mean {close[0]!r}?"
    return f"choose from {', '.join(names)}"


def name_some(names: Iterable[str], most: int = 5) -> str:
    """The first few names of a list that may be too long to print."""
    listed = list(names)
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest
