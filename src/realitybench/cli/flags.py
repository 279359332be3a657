"""Arguments that several commands take."""

from typing import Annotated

import typer

from realitybench.core.errors import InputError

SuiteName = Annotated[str, typer.Argument(metavar="SUITE", help="The suite: shapes or web.")]
Data = Annotated[
    str | None,
    typer.Option(help="The item set: a file, or for shapes vvr:core, vvr:fast or vvr:challenge."),
]
Variant = Annotated[
    str | None, typer.Option(help="A variant of the prompts; web has real-backend.")
]
TaskName = Annotated[
    str, typer.Argument(metavar="TASK", help="A web task, or a .toml file of your own.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Workers = Annotated[
    int | None, typer.Option(min=1, help="Processes that grade.", show_default="by cores")
]
Limit = Annotated[
    int | None, typer.Option(min=1, help="Take a seeded sample, which a larger limit extends.")
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="TAG=VALUE", help="Keep the items with this tag or id. Can be repeated."),
]


def pairs(given: list[str] | None, flag: str) -> list[tuple[str, str]]:
    split = [entry.partition("=") for entry in given or []]
    if not all(name and equals for name, equals, _ in split):
        raise InputError(f"{flag} takes NAME=VALUE")
    return [(name, value) for name, _, value in split]


def filters(only: list[str] | None) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for tag, value in pairs(only, "--only"):
        wanted.setdefault(tag, []).append(value)
    return wanted
