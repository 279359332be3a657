"""`realitybench calibrate`, with one file per suite."""

import typer

from realitybench.cli.calibrate.imagegen import imagegen
from realitybench.cli.calibrate.photo import photo

calibrate = typer.Typer(
    name="calibrate",
    help="Fit or measure a grader against labels.\n\n"
    "Example: realitybench calibrate imagegen --judge openai/gpt-6-luna",
    no_args_is_help=True,
)
for command in (photo, imagegen):
    calibrate.command()(command)
