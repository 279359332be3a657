"""Parse JSON within a limit on nesting, so that no code that walks it runs out of stack."""

import json
from typing import Any

MOST_LEVELS = 64
STORED_LEVELS = 2 * MOST_LEVELS  # our own files wrap what users and servers gave

_CONTAINERS = (dict, list)


class TooDeep(ValueError):
    def __init__(self, levels: int = MOST_LEVELS) -> None:
        super().__init__(levels)

    def __str__(self) -> str:
        return f"nested past the limit of {self.args[0]} levels"


def parse_json(text: str | bytes, levels: int = MOST_LEVELS, **hooks: Any) -> Any:
    """Raises only ValueError, of which TooDeep and JSONDecodeError are kinds."""
    try:
        value = json.loads(text, **hooks)
    except RecursionError:
        raise TooDeep(levels) from None
    # Counting takes a fraction of the walk's time, and nearly always settles it.
    if isinstance(text, str):
        openings = text.count("[") + text.count("{")
    else:
        openings = text.count(b"[") + text.count(b"{")
    if openings > levels:
        check_nesting(value, levels)
    return value


def check_nesting(value: object, levels: int = MOST_LEVELS) -> None:
    level: list[Any] = [[value]]
    for _ in range(levels + 1):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, _CONTAINERS)
        ]
        if not level:
            return
    raise TooDeep(levels)
