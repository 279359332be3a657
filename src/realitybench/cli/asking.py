"""What the commands that ask a model share: their flags, and how an unfinished one ends."""

import sys
from typing import Annotated, Any, NoReturn

import typer

from realitybench.cli.console import printable
from realitybench.core.params import read_params

RETRIES, TIMEOUT = 5, 600


def option(panel: str, text: str, **more: Any) -> Any:
    return typer.Option(help=text, rich_help_panel=panel, **more)


DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Count what would be asked, and ask nothing.")
]
BaseUrl = Annotated[str | None, option("Model", "The endpoint's address.")]
ApiKeyEnv = Annotated[
    str | None, option("Model", "The environment variable with the key.", metavar="NAME")
]
Param = Annotated[
    list[str] | None,
    option("Model", "A field for each request, as JSON or text.", metavar="KEY=VALUE"),
]
MaxTokens = Annotated[
    int | None, option("Model", "The longest reply.", min=1, show_default="by suite")
]
Concurrency = Annotated[
    int | None, option("Pace", "Requests in flight.", min=1, show_default="16; 1 for hf/")
]
Retries = Annotated[int, option("Pace", "Further tries after a failure.", min=0)]
Timeout = Annotated[float, option("Pace", "Seconds to wait for one reply.")]
MaxCost = Annotated[
    float | None, option("Cost", "Stop before the run costs more US dollars.", min=0)
]
PriceInput = Annotated[float | None, option("Cost", "Dollars per million input tokens.", min=0)]
PriceOutput = Annotated[float | None, option("Cost", "Dollars per million output tokens.", min=0)]
PriceCall = Annotated[float | None, option("Cost", "Dollars per call.", min=0)]


def params(given: list[str] | None) -> dict[str, object]:
    return read_params(given, "--param")


def end_unfinished(stopped: str | None, advice: str = "") -> NoReturn:
    sys.stdout.flush()
    why = f"Stopped: {stopped}." if stopped else "The run is unfinished."
    sys.exit(printable(f"{why} The same command resumes, and pays only for the rest.{advice}"))
