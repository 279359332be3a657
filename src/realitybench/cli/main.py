"""`realitybench`. Commands import the library when they run, so that `--help` is instant."""

import sys
from collections.abc import Sequence

import typer

from realitybench.cli.baselines import baselines
from realitybench.cli.calibrate import calibrate
from realitybench.cli.compare import compare
from realitybench.cli.generate import generate
from realitybench.cli.grade import grade
from realitybench.cli.install_blender import install_blender
from realitybench.cli.items import items
from realitybench.cli.preference import preference
from realitybench.cli.prompt import prompt
from realitybench.cli.report import report
from realitybench.cli.review import review
from realitybench.cli.run import run
from realitybench.cli.score import score
from realitybench.cli.selfcheck import selfcheck
from realitybench.cli.suite_flags import named_suite, with_suite_flags
from realitybench.cli.tasks import tasks


def build_app(words: Sequence[str] = ()) -> typer.Typer:
    """`words` is the command line, whose suite brings flags of its own."""
    app = typer.Typer(
        name="realitybench",
        help="Find out whether a model's work holds up outside the demo.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # they can print variables, and one may hold a key
    )
    for on_suite in (run, score, items, selfcheck):
        suite = named_suite(words) if on_suite.__name__ in words[:1] else None
        app.command()(with_suite_flags(on_suite, suite))
    for command in (report, compare, review, preference, install_blender):
        app.command()(command)
    for group in (generate, calibrate):
        app.add_typer(group)
    for web_command in (tasks, prompt, grade, baselines):
        app.command(rich_help_panel="The web suite")(web_command)
    return app


def main() -> None:
    build_app(sys.argv[1:])()
