"""The format ignores unknown fields, so a misspelt one would drop its constraint unseen."""

from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

from realitybench.core.errors import InputError
from realitybench.shapes.task.vocabulary import Parameters

_OPTIONAL = {  # the fields of each list's entries
    "objects": ("shape", "layout", "count_mode"),
    "relations": ("object", "references", *(field.name for field in fields(Parameters))),
    "forbidden": ("color", "type"),
}
_REQUIRED = ("id", "color", "count", "type", "subject")


def check_spelling(task: Mapping[str, Any]) -> None:
    """For a task that `parse_task` has accepted."""
    _check(task, ("background", *_OPTIONAL))
    for key, known in _OPTIONAL.items():
        for entry in task.get(key) or ():
            _check(entry, known)


def _check(entry: Mapping[str, Any], known: tuple[str, ...]) -> None:
    for name in entry.keys() - {*known, *_REQUIRED}:
        meant = get_close_matches(str(name).lower(), known, 1, cutoff=0.8)
        if meant and entry[name] is not None and entry.get(meant[0]) is None:
            raise InputError(f"a task has no field {name!r}; did you mean {meant[0]!r}?")
