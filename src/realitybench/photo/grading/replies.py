"""Find the JSON object in a reply."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from realitybench.core.io.json_text import TooDeep, check_nesting, parse_json

MOST_TRIES = 200  # each may read to the reply's end, so a reply of braces alone would take hours

_OPENING = re.compile(r'\{\s*"')


class ParsedReply(NamedTuple):
    values: dict[str, Any]  # empty if there is no one object
    bare: bool  # the text is that object and nothing else, and names no key twice


class _Unreadable(Exception):
    """What is left unread could contradict what has been found."""


def read_reply(text: str, keys: Collection[str] = ()) -> ParsedReply:
    """In prose, only objects with one of the keys count. Two that differ are no answer."""
    try:
        whole = parse_json(text, object_pairs_hook=_without_repeats)
    except ValueError:
        whole = None
    if isinstance(whole, dict):
        return ParsedReply(whole, True)
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # as in a reply copied from a chat page
    try:
        found = [one for one in _objects(text) if not keys or any(key in one for key in keys)]
    except (TooDeep, RecursionError, _Unreadable):
        return ParsedReply({}, False)
    agree = len({json.dumps(one, sort_keys=True) for one in found}) == 1
    return ParsedReply(found[0] if agree else {}, False)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(values := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return values


def _without_doubts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A key with two values has none."""
    values = dict(pairs)
    doubtful = {key for key, value in pairs if value is not values[key] and value != values[key]}
    return {key: value for key, value in values.items() if key not in doubtful}


def _objects(text: str) -> Iterator[dict[str, Any]]:
    # Not strict, since a line break or a tab within a string leaves no doubt of what is meant.
    decoder = json.JSONDecoder(object_pairs_hook=_without_doubts, strict=False)
    place = failures = 0
    while opening := _OPENING.search(text, place):
        if failures == MOST_TRIES:
            raise _Unreadable
        try:
            found, place = decoder.raw_decode(text, opening.start())
        except ValueError:
            place, failures = opening.start() + 1, failures + 1
        else:
            check_nesting(found)
            yield found
