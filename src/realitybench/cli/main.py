"""`realitybench`. Commands import the library when they run, so that `--help` is instant."""

import typer

from realitybench.cli.compare import compare
from realitybench.cli.items import items
from realitybench.cli.run import run
from realitybench.cli.score import score

app = typer.Typer(
    name="realitybench",
    help="Find out whether a model's work holds up outside the demo.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can print variables, and one may hold a key
)
for command in (run, score, items, compare):
    app.command()(command)


def main() -> None:
    app()
