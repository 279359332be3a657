"""Data that fits a schema, with a task's placeholders for its free text."""

import math
import re
from collections.abc import Mapping
from itertools import islice
from typing import Any

from realitybench.web.openapi.document import Document, Node, items, table

MOST_LEVELS, MOST_OPTIONAL, MOST_PARTS = 8, 80, 400  # of one sample
NULL = "(null)"

# By a string's format or, failing that, its name.
_FIXED = {
    "date-time": "2026-03-09T08:00:00Z",
    "date": "2026-04-14",  # after the date that a page is given
    "time": "10:30:00",
    "uuid": "6f1c2a9e-4b7d-4c35-9a80-2d5e7f013b64",
}
_PATTERNS = {
    "e_?mail": "~@example.com",
    "password": "^-##-~",
    "(^|_)ur[il]$": "https://example.com/~",
    "phone": "415555####",
    "(^|_)(id|slug|token|key|code|username)$": "~#",
}
_PROSE, _PROSE_LETTERS = "^ ~", 15


def snake(text: object) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", str(text))
    return "_".join(re.findall("[a-z0-9]+", spaced.lower()))


def type_of(schema: Node) -> str:
    named = [kind for kind in items(schema.get("type")) or [schema.get("type")] if kind != "null"]
    if named and named[0]:
        return str(named[0])
    return "object" if schema["properties"] else "array" if "items" in schema else "string"


def choices(schema: Node) -> list[Any]:
    listed = [schema["const"]] if "const" in schema else items(schema.get("enum"))
    return [_plain(one) for one in listed if isinstance(one, str | int | float)]


def bound(schema: Node, name: str) -> float | None:
    found = schema.get(name)
    return found if type(found) in (int, float) and math.isfinite(found) else None  # type: ignore[arg-type]


class Samples:
    def __init__(self, document: Document) -> None:
        self.values: dict[str, str] = {}  # the task's
        self._document = document
        self._parts = 0

    def reply(self, schema: object, given: Mapping[str, Any], text: str | None = None) -> Any:
        """`given` has values by property name. `text` stands for any other free text."""
        self._parts = 0
        return self._sample(schema, "text", (), given, text)

    def scalar(self, schema: Node, name: str, prefix: str = "", text: str | None = None) -> Any:
        kind = type_of(schema)
        if listed := choices(schema):
            return listed[0]
        if kind == "boolean":
            return False
        if kind in ("integer", "number"):
            lows = (bound(schema, "minimum"), bound(schema, "exclusiveMinimum"))
            number = max([2, *(math.floor(low) + 1 for low in lows if low is not None)])
            most = bound(schema, "maximum")
            return number if most is None else min(number, math.floor(most))
        form = str(schema.get("format"))
        if form in _FIXED or snake(name).endswith("_at"):
            return _FIXED.get(form, _FIXED["date-time"])
        if text:
            return text
        least, most = bound(schema, "minLength") or 0, bound(schema, "maxLength") or math.inf
        hints = (snake(form), snake(name))
        pattern = next((p for h in hints for k, p in _PATTERNS.items() if re.search(k, h)), _PROSE)
        if "pattern" in schema or (pattern == _PROSE and not least <= _PROSE_LETTERS <= most):
            examples = [schema.get("example"), *items(schema.get("examples"))]
            made_up = "x" * int(min(max(least, 3), most, 1000))
            return _plain(next((one for one in examples if isinstance(one, str)), made_up))
        key = re.sub("^(?=[0-9]|$)", "value_", snake(f"{prefix} {name}"))
        while self.values.setdefault(key, pattern) != pattern:
            key += "_2"
        return f"{{{key}}}"

    def is_prose(self, value: object) -> bool:
        """Whether it is a placeholder for words that a page is likely to show."""
        return isinstance(value, str) and self.values.get(value[1:-1]) == _PROSE

    def _sample(
        self,
        node: object,
        name: str,
        path: tuple[object, ...],
        given: Mapping[str, Any],
        text: str | None,
    ) -> Any:
        """None where a schema holds itself, or goes on for too long."""
        ref, schema = self._document.identity(node), self._document.schema(node)
        self._parts += 1
        if (ref and ref in path) or len(path) > MOST_LEVELS or self._parts > MOST_PARTS:
            return None
        kind, path = type_of(schema), (*path, ref)
        if kind == "array":
            one = self._sample(schema.get("items"), name, path, given, text)
            return [] if one is None else [one]
        if kind != "object":
            return given[name] if name in given else self.scalar(schema, name, text=text)
        made = {}
        for key, inner in schema["properties"].items():
            is_required = key in schema["required"]
            if self._document.resolve(inner).get("writeOnly"):
                continue
            if is_required or self._parts < MOST_OPTIONAL:
                value = self._sample(inner, key, path, given, text)
                if value is not None or is_required:
                    made[key] = NULL if value is None else value
        return made


def as_data(example: object, levels: int = MOST_LEVELS // 2 + 2) -> Any:
    """An example that a document gives, cut to size, as TOML can hold it."""
    if isinstance(example, dict | list) and levels:
        pairs = table(example).items() or enumerate(items(example)[:2])
        made = {key: as_data(inner, levels - 1) for key, inner in islice(pairs, MOST_OPTIONAL)}
        made = {key: NULL if inner is None else inner for key, inner in made.items()}
        return made if isinstance(example, dict) else list(made.values())
    return _plain(example) if isinstance(example, str | int | float) else None


def _plain(value: Any) -> Any:
    """Braces would make a placeholder of it."""
    return value.replace("{", "(").replace("}", ")") if isinstance(value, str) else value
