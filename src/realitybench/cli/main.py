"""`realitybench`. Commands import the library when they run, so that `--help` is instant."""

import sys
from collections.abc import Sequence

import typer

from realitybench.cli.baselines import baselines
from realitybench.cli.calibrate import calibrate
from realitybench.cli.compare import compare
from realitybench.cli.console import plain_errors
from realitybench.cli.demo import demo
from realitybench.cli.doctor import doctor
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
from realitybench.core.errors import InputError, suggest
from realitybench.core.registry import check_suite_name, suite_names

_PANELS = {
    "Start here": (demo, doctor),
    "Any suite": (run, score, items, report, compare, selfcheck),
    "The photo suite": (review, install_blender),
    "The web suite": (tasks, prompt, grade, baselines),
    "The imagegen suite": (preference,),
}
_TAKE_A_SUITE = {command.__name__ for command in (run, score, items, selfcheck)}
_GROUPS = {"generate": generate, "calibrate": calibrate}


def build_app(words: Sequence[str] = ()) -> typer.Typer:
    """`words` is the command line, whose suite brings flags of its own."""
    app = typer.Typer(
        name="realitybench",
        help="Find out whether a model's work holds up outside the demo.\n\n"
        "Example: realitybench demo",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # they can print variables, and one may hold a key
    )
    for panel, commands in _PANELS.items():
        for command in commands:
            name = command.__name__
            suite = named_suite(words) if name in _TAKE_A_SUITE and name in words[:1] else None
            function = with_suite_flags(command, suite) if name in _TAKE_A_SUITE else command
            app.command(name.replace("_", "-"), rich_help_panel=panel)(function)
    for group in _GROUPS.values():
        app.add_typer(group, rich_help_panel="Any suite")
    return app


def check_names(app: typer.Typer, words: Sequence[str]) -> None:
    """Before parsing, which would blame a mistyped suite's flags and not its name."""
    first, second = (*words, "-", "-")[:2]
    if first.startswith("-"):
        return
    if first not in (commands := [*_commands(app), *_GROUPS]):
        hint = f"did you mean 'run {first}'?" if first in suite_names() else None
        raise InputError(f"there is no command {first!r}; {hint or suggest(first, commands)}")
    if second.startswith("-"):
        return
    if first in _TAKE_A_SUITE:
        check_suite_name(second)
    if first in _GROUPS and second not in (suites := _commands(_GROUPS[first])):
        raise InputError(f"there is no '{first} {second}'; {suggest(second, suites)}")


def _commands(app: typer.Typer) -> list[str]:
    return [c.name or getattr(c.callback, "__name__", "") for c in app.registered_commands]


def main() -> None:
    words = sys.argv[1:]
    with plain_errors():
        app = build_app(words)
        check_names(app, words)
    app()
