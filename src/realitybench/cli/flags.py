"""Arguments that several commands take."""

from typing import Annotated

import typer

SuiteName = Annotated[
    str,
    typer.Argument(
        metavar="SUITE", help="photo, web, shapes or imagegen. SUITE --help adds its own flags."
    ),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Count what would be asked, and ask nothing.")
]
Data = Annotated[
    str | None,
    typer.Option(help="The set of items: a file, a folder, or a name such as web:hard."),
]
Variant = Annotated[
    str | None, typer.Option(help="A variant of the prompts; web has real-backend.")
]
TaskName = Annotated[
    str, typer.Argument(metavar="TASK", help="A web task, an app's id, or your .toml file.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Workers = Annotated[
    int | None, typer.Option(min=1, help="Worker processes.", show_default="by cores")
]
Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Work on this Ray cluster: auto, HOST:PORT or ray://..."),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same set.")]
Limit = Annotated[
    int | None, typer.Option(min=1, help="Take a seeded sample, which a larger limit extends.")
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="TAG=VALUE", help="Keep the items with this tag or id. Can be repeated."),
]
