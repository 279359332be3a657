"""What each field of a run's records may hold. A run folder may come from anywhere."""

from collections.abc import Callable, Mapping
from typing import Any

from realitybench.core.types import Outcome

PENDING = "pending"  # the outcome of a call that is paid for, and not yet collected
LARGEST = 1e18  # so that no sum overflows

Test = Callable[[Any], bool]
Fields = Mapping[str, Test]

_OUTCOMES = {PENDING, *Outcome}


def misfit(record: Mapping[str, Any], fields: Fields) -> str | None:
    """The first field with a value that it cannot hold. Absent and unknown fields pass."""
    for name, value in record.items():
        if (fits := fields.get(name)) and not fits(value):
            return name
    return None


def is_text(value: object) -> bool:
    return isinstance(value, str)


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not abs(value) > LARGEST


def is_count(value: object) -> bool:
    return type(value) is int and 0 <= value <= LARGEST


def optional(test: Test) -> Test:
    return lambda value: value is None or test(value)


def list_of(test: Test) -> Test:
    return lambda value: isinstance(value, list) and all(map(test, value))


def object_of(test: Test) -> Test:
    return lambda value: isinstance(value, dict) and all(map(test, value.values()))


def object_with(fields: Fields) -> Test:
    return lambda value: isinstance(value, dict) and misfit(value, fields) is None


# Of responses and of grades.
RECORD: Fields = {
    **dict.fromkeys(("item", "role", "status", "image"), is_text),
    **dict.fromkeys(("text", "reasoning", "detail", "cluster", "served"), optional(is_text)),
    **dict.fromkeys(("input_tokens", "output_tokens", "cost", "latency"), optional(is_number)),
    **dict.fromkeys(("receipt", "adjustments"), object_with({})),
    "repeat": is_count,
    "call": lambda value: is_text(value) and value.isascii(),
    "outcome": lambda value: is_text(value) and value in _OUTCOMES,
    **dict.fromkeys(("scores", "forfeit"), object_of(is_number)),
}

_PRICES = object_of(optional(is_number))
_SELECTION = {"only": object_of(list_of(is_text)), "limit": optional(is_count), "repeats": is_count}

MANIFEST: Fields = {
    "identity": object_with(dict.fromkeys(("suite", "items", "model"), is_text)),
    "data": is_text,
    "repeats": object_of(is_count),
    "selections": list_of(object_with(_SELECTION)),
    "prices": _PRICES,
    "judge_prices": object_of(_PRICES),
    "grading": optional(lambda value: is_text(value) and value.isalnum()),
}
