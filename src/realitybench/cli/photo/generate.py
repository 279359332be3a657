"""`realitybench generate photo`, and `install-blender`, which it needs."""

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
        str | None,
        typer.Option(
            help="sample (55 frames), field (330) or full (1,378).", show_default="sample"
        ),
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
    level: Annotated[
        str, typer.Option(help="How rough the photos are: tidy, worn or field.")
    ] = "field",
    seed: flags.Seed = 0,
    workers: flags.Workers = None,
    ray: flags.Ray = None,
    as_json: flags.Json = False,
) -> None:
    """Render job-site photos with their truth, in Blender. The same command again resumes.

    Example: realitybench generate photo --environment tape_gap --count 20 --out photos
    """
    from realitybench.photo.sets.generator import SHEET, GenerateOptions, missing

    options = GenerateOptions(preset, environment, count, seed, workers, ray, level)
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


def install_blender(as_json: flags.Json = False) -> None:
    """Make the Python environment in which Blender renders photos, unless it is there.

    Example: realitybench install-blender
    """
    from realitybench.photo.rendering.worker_env import install

    python = install()
    if as_json:
        say_json({"python": str(python)})
    else:
        say(f"Blender is ready, in {python}")


def offer_blender() -> None:
    """Asks first, where there is someone to ask."""
    from realitybench.photo.rendering import worker_env

    question = f"Rendering needs Blender ({worker_env.DOWNLOAD}). Install it now?"
    can_ask = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    if not worker_env.find_python() and (not can_ask or typer.confirm(question, True, err=True)):
        worker_env.install()
    worker_env.require_python()
