"""Give a command the flags of the suite that the command line names."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from typing import Annotated, Any, get_args, get_type_hints

import typer

from realitybench.core.registry import options_class, suite_names

Command = Callable[..., None]
PARAMETER = "suite_options"


def named_suite(words: Sequence[str]) -> str | None:
    """Of the words that are a suite's name, one that follows a flag may be that flag's value."""
    names = suite_names() if len(words) > 1 else []
    found = [place for place, word in enumerate(words) if place and word in names]
    found.sort(key=lambda place: words[place - 1].startswith("--") and "=" not in words[place - 1])
    return words[found[0]] if found else None


def with_suite_flags(command: Command, suite: str | None) -> Command:
    """The command gets the flags that were given as one mapping, its `suite_options`."""
    signature = inspect.signature(command)
    added = _flags(suite) if suite else []

    @wraps(command)
    def wrapped(**values: Any) -> None:
        given = {flag.name: values.pop(flag.name) for flag in added}
        command(**values, **{PARAMETER: {k: v for k, v in given.items() if v not in (None, [])}})

    parameters = [p for p in signature.parameters.values() if p.name != PARAMETER] + added
    wrapped.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {p.name: p.annotation for p in parameters}
    return wrapped


def _flags(suite: str) -> list[inspect.Parameter]:
    options = options_class(suite)
    hints = get_type_hints(options, include_extras=True)
    flags = []
    for field in fields(options):
        kind, text = get_args(hints[field.name])[:2]
        has_default = isinstance(field.default, str | int | float) and kind is not bool
        option = typer.Option(
            f"--{field.name.replace('_', '-')}",
            help=text,
            show_default=str(field.default) if has_default else False,
            rich_help_panel=f"The {suite} suite",
        )
        annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
        keyword = inspect.Parameter.KEYWORD_ONLY
        flags.append(inspect.Parameter(field.name, keyword, default=None, annotation=annotation))
    return flags
