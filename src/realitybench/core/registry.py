"""Suites by name. Built-in and outside ones register alike, through an entry point."""

from collections.abc import Mapping
from dataclasses import fields
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from realitybench.core.errors import InputError, first_line, suggest

if TYPE_CHECKING:
    from realitybench.core.suite import Suite

GROUP = "realitybench.suites"


def suite_names() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def suite_class(name: str) -> "type[Suite]":
    entry = suite_entry(name)
    try:
        kind: type[Suite] = entry.load()
    except Exception as error:  # an outside package can fail to load in any way
        cause = f"{type(error).__name__}: {first_line(error)}"
        raise InputError(
            f"the suite {name} cannot be loaded from {entry.value}: {cause}"
        ) from error
    return kind


def options_class(name: str) -> type[Any]:
    """A built-in suite keeps its options in a module that loads no library, for `--help`."""
    package = suite_entry(name).module.removesuffix(".suite")
    is_apart = package.startswith("realitybench.") and find_spec(f"{package}.options")
    home: Any = import_module(f"{package}.options") if is_apart else suite_class(name)
    kind: type[Any] = home.Options
    return kind


def option_names(name: str) -> list[str]:
    return [field.name for field in fields(options_class(name))]


def suite_entry(name: str) -> EntryPoint:
    found = entry_points(group=GROUP)
    if name not in found.names:
        raise InputError(f"there is no suite {name!r}; {suggest(name, sorted(found.names))}")
    return found[name]


def load_suite(suite: "str | Suite", options: Mapping[str, Any] | None = None) -> "Suite":
    if isinstance(suite, str):
        return suite_class(suite).with_options(options or {})
    if options:
        raise InputError(f"a suite that is made already has its options: {', '.join(options)}")
    return suite


def load_hook(reference: str) -> Any:
    """What a suite's `profile` or `needs` names."""
    try:
        return resolve_name(reference)
    except Exception as error:  # an outside suite can fail to load in any way
        raise InputError(f"{reference!r} does not load as MODULE:NAME ({error})") from error
