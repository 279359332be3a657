"""`realitybench`. Commands import the library when they run, so that `--help` is instant."""

import typer

from realitybench.cli.baselines import baselines
from realitybench.cli.compare import compare
from realitybench.cli.grade import grade
from realitybench.cli.items import items
from realitybench.cli.prompt import prompt
from realitybench.cli.run import run
from realitybench.cli.score import score
from realitybench.cli.selfcheck import selfcheck
from realitybench.cli.tasks import tasks

app = typer.Typer(
    name="realitybench",
    help="Find out whether a model's work holds up outside the demo.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can print variables, and one may hold a key
)
for command in (run, score, items, compare, selfcheck):
    app.command()(command)
for web_command in (tasks, prompt, grade, baselines):
    app.command(rich_help_panel="The web suite")(web_command)


def main() -> None:
    app()
