"""Make a command's flags from the fields of a dataclass of settings, or of a suite's options."""

import inspect
from collections.abc import Callable, Collection, Sequence
from dataclasses import fields
from functools import wraps
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import typer

from realitybench.core.io.params import read_headers, read_params
from realitybench.core.registry import suite_names
from realitybench.core.settings import CallLimits, ModelOptions, Prices, flag_of

Command = Callable[..., None]

_READERS = {"params": read_params, "headers": read_headers}  # for flags that can be repeated


def named_suite(words: Sequence[str]) -> str | None:
    """Of the words that are a suite's name, one that follows a flag may be that flag's value."""
    names = suite_names() if len(words) > 1 else []
    found = [place for place, word in enumerate(words) if place and word in names]
    found.sort(key=lambda place: words[place - 1].startswith("--") and "=" not in words[place - 1])
    return words[found[0]] if found else None


def takes(
    kind: type | None, panel: str, prefix: str = "", without: Collection[str] = ()
) -> Callable[[Command], Command]:
    """The command gets those of the flags that are given, as keywords."""
    added = (
        [
            _flag(kind, f.name, f.default, panel, prefix)
            for f in fields(kind)
            if f.name not in without
        ]
        if kind
        else []
    )
    flags = list(filter(None, added))

    def add(command: Command) -> Command:
        @wraps(command)
        def wrapped(**values: Any) -> None:
            for flag in flags:
                if values[flag.name] in (None, []):
                    del values[flag.name]
                elif read := _READERS.get(flag.name):
                    values[flag.name] = read(values[flag.name], flag_of(flag.name))
            command(**values)

        signature = inspect.signature(command)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        wrapped.__signature__ = signature.replace(parameters=own + flags)  # type: ignore[attr-defined]
        wrapped.__annotations__ = {p.name: p.annotation for p in own + flags}
        return wrapped

    return add


def takes_limits(command: Command) -> Command:
    return takes(CallLimits, "Calls")(command)


def takes_model(*without: str) -> Callable[[Command], Command]:
    model, prices = takes(ModelOptions, "Model", without=without), takes(Prices, "Prices", "price_")
    return lambda command: prices(takes_limits(model(command)))


def _flag(
    owner: type, name: str, default: object, panel: str, prefix: str
) -> inspect.Parameter | None:
    """None for a field without help."""
    hint = get_type_hints(owner, include_extras=True)[name]
    if get_origin(hint) is not Annotated:
        return None
    kind, text, *metavar = get_args(hint)
    flag = f"--{prefix}{name}".replace("_", "-")
    if name in _READERS:
        kind, flag = list[str], flag_of(name)
    has_default = isinstance(default, str | int | float) and kind is not bool
    option = typer.Option(
        f"{flag}/--no-{flag[2:]}" if kind is bool else flag,  # a run may keep a switch that is on
        help=text,
        metavar=metavar[0] if metavar and isinstance(metavar[0], str) else None,
        show_default=str(default) if has_default else False,
        rich_help_panel=panel,
    )
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(prefix + name, keyword, default=None, annotation=annotation)
