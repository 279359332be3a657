"""`realitybench generate photo`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

import realitybench
from realitybench.cli import flags
from realitybench.cli.console import printable, progress_bar, say, say_json

log = logging.getLogger(__name__)


def photo(
    out: Annotated[Path, typer.Option(help="The folder for the set.")],
    preset: Annotated[
        str | None, typer.Option(help="sample (55 frames) or full (1,378).", show_default="sample")
    ] = None,
    environment: Annotated[
        list[str] | None, typer.Option(help="Only this environment. Can be repeated.")
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(
            min=1, help="Random frames per environment; a --preset adds its positive ones."
        ),
    ] = None,
    seed: flags.Seed = 0,
    workers: flags.Workers = None,
    ray: flags.Ray = None,
    as_json: flags.Json = False,
) -> None:
    """Render job-site photos with their truth, in Blender. The same command again resumes.

    Example: realitybench generate photo --environment tape_gap --count 20 --out photos
    """
    from realitybench.cli.photo.install_blender import offer_blender
    from realitybench.photo.sets.generator import SHEET, GenerateOptions, missing

    options = GenerateOptions(preset, environment, count, seed, workers, ray)
    if ray is None and missing(options.frames(), out):
        offer_blender()
    with progress_bar() as progress:
        made = realitybench.generate("photo", out, progress=progress, **vars(options))
    if as_json:
        say_json(made)
    elif not made["failures"]:
        for name, frames in made["environments"].items():
            say(f"{name}: {frames['items']:,} frames, {frames['acceptable']:,} acceptable")
        say(f"Wrote {made['items']:,} frames to {out}; see {out / SHEET}")
        say(f"Next: realitybench run photo --data {out} --model baseline/blind")
    if made["failures"]:
        for name, cause in made["failures"].items():
            log.warning("%s: %s", name, cause)
        sys.exit(printable("The set is unfinished. The same command renders only the rest."))
