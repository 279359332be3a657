"""`realitybench generate`, with one file per suite."""

import typer

from realitybench.cli.generate.photo import photo
from realitybench.cli.generate.shapes import shapes

generate = typer.Typer(
    name="generate",
    help="Make a fresh item set from a seed.\n\n"
    "Example: realitybench generate shapes --preset fast --seed 7 --out tasks",
    no_args_is_help=True,
)
for command in (photo, shapes):
    generate.command()(command)
