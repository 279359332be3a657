"""Suites by name. Built-in and outside ones register alike, through an entry point."""

from collections.abc import Mapping
from dataclasses import fields
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any

from realitybench.core.errors import InputError, suggest

if TYPE_CHECKING:
    from realitybench.core.suite import Suite

GROUP = "realitybench.suites"


def suite_names() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def suite_class(name: str) -> "type[Suite]":
    known = entry_points(group=GROUP)
    if name not in known.names:
        raise InputError(f"there is no suite {name!r}; {suggest(name, suite_names())}")
    kind: type[Suite] = known[name].load()
    return kind


def option_names(name: str) -> list[str]:
    return [field.name for field in fields(suite_class(name).Options)]


def load_suite(name: str, options: Mapping[str, Any] | None = None) -> "Suite":
    kind = suite_class(name)
    if not options:
        return kind()
    from pydantic import TypeAdapter, ValidationError

    try:
        checked = TypeAdapter(kind.Options).validate_python(dict(options))
    except ValidationError as error:
        first = error.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
            raise cause from None
        raise InputError(f"{first['loc'][0]} is {first['input']!r}: {first['msg']}") from None
    return kind(checked)
