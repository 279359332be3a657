"""A task's made-up values, and whether a request carries the expected ones."""

import random
import re
from collections.abc import Mapping
from typing import Any

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.records import load
from realitybench.web.tasks.schema import Expected, WebTask

_PLACEHOLDER = re.compile(r"\{([a-z_][a-z0-9_]*)\}")


def with_values(
    task: WebTask, seed: str, secrets: Mapping[str, str] | None = None
) -> tuple[WebTask, dict[str, str]]:
    """The task with each {placeholder} filled in, and the values that were drawn."""
    rng = random.Random(seed)
    values = {name: _draw(pattern, rng) for name, pattern in task.values.items()}

    def value(name: str) -> str:
        if name in task.secrets:
            return secrets[name] if secrets else name
        if name not in values:
            raise InputError(
                f"{{{name}}} is not under [values]; {suggest(name, [*values, *task.secrets])}"
            )
        return values[name]

    def fill(part: Any, key: str = "") -> Any:
        if isinstance(part, dict):
            return {
                name: fill(inner, key if key in _TEXT_TABLES and name != "like" else name)
                for name, inner in part.items()
            }
        if isinstance(part, list):
            return [fill(inner, key) for inner in part]
        if not isinstance(part, str) or key in ("prompt", "storage_state"):
            return part
        quote = re.escape if key == "like" else str
        filled = _PLACEHOLDER.sub(lambda found: quote(value(found[1])), part)
        # A value that is all digits is a number, wherever JSON can hold one.
        is_number = _PLACEHOLDER.fullmatch(part) and filled.isdigit() and part[1:-1] in values
        return int(filled) if is_number and key not in _TEXT_KEYS else filled

    return _by_operation(load(WebTask, fill(task.model_dump()))), values


def _by_operation(task: WebTask) -> WebTask:
    """A journey that sends an operationName is about that operation of its endpoint alone."""
    endpoints, journeys = dict(task.endpoints), []
    for journey in task.journeys:
        endpoint, name = task.endpoints[journey.endpoint], task.operation(journey)
        if name and not endpoint.operation:
            journey = journey.model_copy(update={"endpoint": f"{journey.endpoint} {name}"})
            endpoints[journey.endpoint] = endpoint.model_copy(update={"operation": name})
        journeys.append(journey)
    return task.model_copy(update={"endpoints": endpoints, "journeys": journeys})


_TEXT_TABLES = ("cookies", "headers")
_TEXT_KEYS = (
    *_TEXT_TABLES,
    "like",
    "shows",
    "hides",
    "keeps",
    "as_text",
    "in_view",
    "near",
    "to",
    "cells",
)


def _draw(pattern: str, rng: random.Random) -> str:
    """# is a digit, ~ a made-up word, and ^ one with a capital."""

    def part(found: re.Match[str]) -> str:
        if found[0] == "#":
            return rng.choice("23456789")
        word = "".join(rng.choice("bdgklmnprtvz") + rng.choice("aeiou") for _ in range(3)) + "x"
        return word if found[0] == "~" else word.capitalize()

    return re.sub("[#~^]", part, pattern)


def mismatches(expected: Expected, fields: Mapping[str, Any], typed: bool) -> list[str]:
    """`typed` is for JSON, in which 2 is not "2". An address holds only text."""
    return [
        f"{name} is {fields[name]!r:.80}" if name in fields else f"{name} is missing"
        for name, wanted in expected.items()
        if name not in fields or not _matches(wanted, fields[name], typed)
    ]


def _matches(wanted: Any, given: Any, typed: bool) -> bool:
    if isinstance(wanted, dict) and wanted.keys() == {"like"}:
        is_plain = isinstance(given, str | int | float)
        return is_plain and bool(re.search(wanted["like"], str(given), re.IGNORECASE))
    if isinstance(wanted, dict) and wanted and isinstance(given, dict):
        return not mismatches(wanted, given, typed)  # as at the top, other fields may come too
    if not typed:
        return str(wanted).casefold() == str(given).strip().casefold()
    return bool(wanted == given) and isinstance(wanted, bool) == isinstance(given, bool)
