"""KEY=VALUE pairs, as a command line gives them."""

import json
import re
from collections.abc import Iterable

from realitybench.core.errors import InputError
from realitybench.core.io.json_text import TooDeep, parse_json


def read_pairs(given: Iterable[str] | None, flag: str) -> list[tuple[str, str]]:
    split = [entry.partition("=") for entry in given or []]
    if not all(name and equals for name, equals, _ in split):
        raise InputError(f"{flag} takes NAME=VALUE")
    return [(name, value) for name, _, value in split]


def read_filters(given: Iterable[str] | None, flag: str = "--only") -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for tag, value in read_pairs(given, flag):
        wanted.setdefault(tag, []).append(value)
    return wanted


def read_params(given: Iterable[str] | None, flag: str) -> dict[str, object]:
    """Each value is JSON if it can be, and else text."""
    params: dict[str, object] = {}
    for name, text in read_pairs(given, flag):
        if params.setdefault(name, value := _json_or_text(text, flag)) != value:
            raise InputError(f"{flag} gives {name} two values")
    return params


def read_headers(given: Iterable[str] | None, flag: str) -> dict[str, str]:
    """As curl takes them, or as NAME=VALUE. An error repeats none, since it may be a key."""
    split = [re.split("[:=]", entry, maxsplit=1) for entry in given or []]
    if any(len(pair) < 2 for pair in split):
        raise InputError(f"{flag} takes 'NAME: VALUE'")
    return {name.strip(): value.strip() for name, value in split}


def _json_or_text(value: str, flag: str) -> object:
    try:
        parsed = parse_json(value)
        json.dumps(parsed, allow_nan=False)
    except TooDeep as error:
        raise InputError(f"a value of {flag} is {error}") from None
    except ValueError:
        return {"True": True, "False": False}.get(value, value)
    return parsed
