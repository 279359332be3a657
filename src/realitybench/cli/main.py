"""`realitybench`. Commands import the library when they run, so that `--help` is instant."""

import sys
from collections.abc import Sequence
from importlib import metadata
from typing import Annotated

import typer

from realitybench.cli.compare import compare
from realitybench.cli.console import plain_errors, say
from realitybench.cli.demo import demo
from realitybench.cli.doctor import doctor
from realitybench.cli.imagegen.calibrate import imagegen as calibrate_imagegen
from realitybench.cli.imagegen.generate import imagegen as generate_imagegen
from realitybench.cli.imagegen.preference import preference
from realitybench.cli.items import items
from realitybench.cli.option_flags import Command, named_suite, takes
from realitybench.cli.photo.calibrate import photo as calibrate_photo
from realitybench.cli.photo.generate import install_blender
from realitybench.cli.photo.generate import photo as generate_photo
from realitybench.cli.photo.review import review
from realitybench.cli.plain_help import PlainCommand, PlainGroup
from realitybench.cli.report import report
from realitybench.cli.run import run
from realitybench.cli.score import score
from realitybench.cli.selfcheck import selfcheck
from realitybench.cli.serve import serve
from realitybench.cli.shapes.generate import shapes as generate_shapes
from realitybench.cli.sweep import sweep
from realitybench.cli.web.draft_task import draft_task
from realitybench.cli.web.generate import web as generate_web
from realitybench.cli.web.grade import grade
from realitybench.cli.web.tasks import baselines, prompt, tasks
from realitybench.core.errors import InputError, suggest
from realitybench.core.registry import options_class, suite_entry, suite_names
from realitybench.core.workers.safe_path import safe_path

_PANELS: dict[str, tuple[Command, ...]] = {
    "Start here": (demo, doctor),
    "Any suite": (run, sweep, score, items, report, compare, selfcheck, serve),
    "The photo suite": (review, install_blender),
    "The web suite": (tasks, prompt, grade, draft_task, baselines),
    "The imagegen suite": (preference,),
}
_COMMANDS = {
    command.__name__.replace("_", "-"): (panel, command)
    for panel, commands in _PANELS.items()
    for command in commands
}
_TAKE_A_SUITE = {command.__name__ for command in (run, score, items, selfcheck, serve)}
_RESUMABLE = (demo, run, sweep, review, preference, generate_photo, calibrate_imagegen)
_GROUPS: dict[str, tuple[str, tuple[Command, ...]]] = {  # each has a command for some suites
    "generate": (
        "Make a fresh item set from a seed.\n\n"
        "Example: realitybench generate shapes --preset fast --seed 7 --out tasks",
        (generate_photo, generate_web, generate_shapes, generate_imagegen),
    ),
    "calibrate": (
        "Fit or measure a grader against labels.\n\n"
        "Example: realitybench calibrate imagegen --judge openai/gpt-6-luna",
        (calibrate_photo, calibrate_imagegen),
    ),
}


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"realitybench {metadata.version('realitybench')}")
        raise typer.Exit


def _own_flags(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_show_version)
    ] = False,
) -> None:
    pass  # Typer takes the program's own flags from a function's signature


def build_app(words: Sequence[str] = ()) -> typer.Typer:
    """`words` is the command line, whose suite brings flags of its own."""
    app = typer.Typer(
        name="realitybench",
        help="Find out whether a model's work holds up outside the demo.\n\n"
        "Example: realitybench demo",
        cls=PlainGroup,
        rich_markup_mode=None,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # they can print variables, and one may hold a key
    )
    app.callback()(_own_flags)
    for name, (panel, command) in _COMMANDS.items():
        guard = plain_errors(command in _RESUMABLE)
        if name in _TAKE_A_SUITE:
            suite = named_suite(words) if name in words[:1] else None
            command = takes(options_class(suite) if suite else None, f"The {suite} suite")(command)
        app.command(name, cls=PlainCommand, rich_help_panel=panel)(guard(command))
    for name, (about, commands) in _GROUPS.items():
        group = typer.Typer(name=name, help=about, no_args_is_help=True)
        for command in commands:
            group.command(cls=PlainCommand)(plain_errors(command in _RESUMABLE)(command))
        app.add_typer(group, cls=PlainGroup, rich_help_panel="Sets and graders")
    return app


def check_names(words: Sequence[str]) -> None:
    """Before parsing, which would blame a mistyped suite's flags and not its name."""
    first, second = (*words, "-", "-")[:2]
    if first.startswith("-"):
        return
    if first not in (commands := [*_COMMANDS, *_GROUPS]):
        hint = f"did you mean 'run {first}'?" if first in suite_names() else None
        raise InputError(f"there is no command {first!r}; {hint or suggest(first, commands)}")
    if second.startswith("-"):
        return
    if first in _TAKE_A_SUITE:
        suite_entry(second)
    elif group := _GROUPS.get(first):
        suites = [command.__name__ for command in group[1]]
        if second not in suites:
            raise InputError(f"there is no '{first} {second}'; {suggest(second, suites)}")


@safe_path()
def main() -> None:
    words = sys.argv[1:]
    with plain_errors():
        check_names(words)
        app = build_app(words)
    app()
