"""Read a sweep file. It may be a stranger's, so where to write and whom to trust are not in it."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel, Field, create_model

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.records import load
from realitybench.core.io.toml_files import read_toml
from realitybench.core.registry import options_class
from realitybench.core.settings import CallLimits, ModelOptions, Prices

FORMAT = 1

Entry = dict[str, Any]  # the keys that the file gives, with their values checked

_Text = Annotated[str, Field(min_length=1)]
_Count = Annotated[int, Field(ge=1, strict=True)]
_Tables = Annotated[list[Entry], Field(min_length=1)]
_Value = str | int
_ONLY_FLAGS = ("out", "label", "workers", "ray", "send_key", "allow_commands", "dry_run")


def _flags(kind: type, prefix: str = "") -> dict[str, Any]:
    """The types of those fields that have a flag."""
    hints = get_type_hints(kind, include_extras=True)
    flags = (f.name for f in fields(kind) if get_origin(hints[f.name]) is Annotated)
    return {prefix + name: get_args(hints[name])[0] for name in flags if name not in _ONLY_FLAGS}


_OF_A_FILE = {"models": _Tables, "suites": _Tables, **_flags(CallLimits)}
_OF_A_MODEL = {
    "model": _Text,
    "name": _Text,
    "suites": Annotated[list[str], Field(min_length=1)],
    "command": _Text,
    **_flags(ModelOptions),
    **_flags(Prices, "price_"),
    **{name: kind for name, kind in _flags(CallLimits).items() if name != "max_cost"},
}
_OF_A_SUITE = {
    "suite": _Text,
    "data": _Text,
    "variant": _Text,
    "only": dict[str, _Value | list[_Value]],
    **dict.fromkeys(("limit", "repeats", "turns"), _Count),
}


@dataclass(frozen=True)
class SweepFile:
    path: Path
    limits: Entry
    models: list[Entry]
    suites: list[Entry]


def read_sweep(path: Path) -> SweepFile:
    def parse(stored: Entry) -> SweepFile:
        given, folder = _checked(stored, _OF_A_FILE, "models", "suites"), path.parent.resolve()
        suites = [_suite(n, entry, folder) for n, entry in enumerate(given.pop("suites"), 1)]
        names = [entry["suite"] for entry in suites]
        models = [_model(n, e, folder, names) for n, e in enumerate(given.pop("models"), 1)]
        CallLimits(**given)
        return SweepFile(path, given, models, suites)

    return read_toml(path, "a sweep file", FORMAT, parse)


def _model(number: int, entry: Entry, folder: Path, suites: Iterable[str]) -> Entry:
    try:
        given = _checked(entry, _OF_A_MODEL, "model")
        for name in set(given.get("suites", ())) - set(suites):
            raise InputError(f"suites: the file has no suite {name!r}; {suggest(name, suites)}")
    except InputError as error:
        raise InputError(f"[[models]] number {number}: {error}") from None
    return {**given, "model": _located_model(given["model"], folder)}


def _suite(number: int, entry: Entry, folder: Path) -> Entry:
    try:
        name = entry.get("suite")
        own = _flags(options_class(name)) if isinstance(name, str) else {}
        given = _checked(entry, {**_OF_A_SUITE, **own}, "suite")
    except InputError as error:
        raise InputError(f"[[suites]] number {number}: {error}") from None
    for key, value in given.items():
        if isinstance(value, Path) or key == "data":
            given[key] = type(value)(_located(str(value), folder))
        elif key == "judge":
            given[key] = _located_model(value, folder)
    return given


def _checked(entry: Entry, kinds: Mapping[str, Any], *required: str) -> Entry:
    for name in (name for name in entry if name not in kinds):
        if name in _ONLY_FLAGS:
            raise InputError(f"{name} is given on the command line, and not in the file")
        places = {
            "at the top": _OF_A_FILE,
            "in [[models]]": _OF_A_MODEL,
            "in [[suites]]": _OF_A_SUITE,
        }
        homes = (f"it belongs {place}" for place, known in places.items() if name in known)
        raise InputError(f"there is no key {name!r} here; {next(homes, suggest(name, kinds))}")
    declared: dict[str, Any] = {n: (k, ... if n in required else None) for n, k in kinds.items()}
    table: type[BaseModel] = create_model("Table", **declared)
    loaded = load(table, entry)
    return {name: getattr(loaded, name) for name in entry}


def _located(text: str, folder: Path) -> str:
    """A path starts at the file's folder. What is no path, such as a shipped set's name, stays."""
    text = os.path.expanduser(text)  # noqa: PTH111 (Path raises on an unknown user)
    paths = {text, text.partition("?")[0]}  # a set's name may end in its flags
    is_path = any(os.path.lexists(start / path) for path in paths for start in (folder, Path()))
    return str(folder / text) if is_path else text


def _located_model(name: str, folder: Path) -> str:
    return f"hf/{_located(name[3:], folder)}" if name.startswith("hf/") and name[3:] else name
