"""One answer against its truth, by its key's rule."""

import unicodedata
from collections import Counter
from collections.abc import Hashable
from typing import Any

from realitybench.core.io.normalizing import compatible
from realitybench.photo.briefs import AnswerKey

SLACK = 1e-9  # so that a difference of exactly the tolerance is right, whatever binary makes of it
LARGEST = 1e300

_SEPARATORS = ".,:;/\\|·•\N{MINUS SIGN}"
_BLANKS_AND_DASHES = ("Zs", "Zl", "Zp", "Cc", "Cf", "Pd", "Pc")


def mark(key: AnswerKey, truth: Any, given: Any) -> float:
    """From 0 to 1. A value of another type is wrong."""
    if key.type == "list":
        return _overlap(key, truth, given) if isinstance(given, list) else 0.0
    if not is_a(key.type, given):
        return 0.0
    if key.type == "number":
        return float(abs(given - truth) <= key.tolerance + SLACK)
    if key.type == "digits" and not key.zeros_kept:
        return float(plain_text(given).lstrip("0") == plain_text(truth).lstrip("0"))
    return float(comparable(key.type, given) == comparable(key.type, truth))


def has_form(key: AnswerKey, value: Any) -> bool:
    """Whether the value is of the key's type, down to a list's entries."""
    if key.type != "list":
        return is_a(key.type, value)
    return isinstance(value, list) and all(
        entry_of(key, entry) is not None and (not key.fields or entry.keys() == key.fields.keys())
        for entry in value
    )


def is_a(kind: str, value: Any) -> bool:
    if kind in ("integer", "number"):  # JSON has one kind of number, so 200.0 is an integer
        is_number = type(value) in (int, float) and abs(value) < LARGEST
        return is_number and (kind == "number" or value == int(value))
    return isinstance(value, bool if kind == "boolean" else str)


def comparable(kind: str, value: Any) -> Hashable:
    return plain_text(value) if kind in ("text", "digits") else value


def plain_text(text: str) -> str:
    """Without case, spaces and separators. A sign that means something, as in IQ8+, stays."""
    return "".join(
        letter
        for letter in compatible(text).casefold()
        if letter not in _SEPARATORS and unicodedata.category(letter) not in _BLANKS_AND_DASHES
    )


def entry_of(key: AnswerKey, entry: Any) -> Hashable:
    """A list's entry as it is compared. None if it has the wrong form."""
    if not key.fields:
        return plain_text(entry) if isinstance(entry, str) else None
    if not isinstance(entry, dict) or not all(is_a(t, entry.get(n)) for n, t in key.fields.items()):
        return None
    return tuple(comparable(kind, entry[name]) for name, kind in key.fields.items())


def _overlap(key: AnswerKey, truth: list[Any], given: list[Any]) -> float:
    """The F1 of the entries, in any order. One that the truth has twice is wanted twice."""
    if not truth and not given:
        return 1.0
    wanted, listed = (Counter(entry_of(key, entry) for entry in side) for side in (truth, given))
    return 2 * (wanted & listed).total() / (len(truth) + len(given))
