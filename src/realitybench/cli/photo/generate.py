"""`realitybench generate photo`."""

import logging
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from realitybench.cli import flags
from realitybench.cli.console import plain_errors, printable, progress_bar, say, say_json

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
    from realitybench.core.workers.pool import choose_workers
    from realitybench.photo import presets
    from realitybench.photo.rendering.renderer import usual_workers
    from realitybench.photo.sets import generator

    with plain_errors(resumable=True):
        recipes = presets.plan(preset, environment or [], count, seed)
        pool = choose_workers(workers, ray, usual_workers())
        if ray is None and generator.missing(recipes, out):
            offer_blender()
        named = None if count else preset or "sample"
        with progress_bar() as progress:
            made = generator.generate(recipes, out, named, pool, progress)
        frames = Counter(frame.environment for frame in made.frames)
        acceptable = Counter(frame.environment for frame in made.frames if frame.acceptable)
        if as_json:
            say_json(
                {
                    "folder": str(out),
                    "items": frames.total(),
                    "rendered": made.rendered,
                    "environments": {
                        n: {"items": frames[n], "acceptable": acceptable[n]} for n in frames
                    },
                    "failures": made.failures,
                }
            )
        elif not made.failures:
            for name, total in frames.items():
                say(f"{name}: {total:,} frames, {acceptable[name]:,} acceptable")
            say(f"Wrote {frames.total():,} frames to {out}; see {out / generator.SHEET}")
            say(f"Next: realitybench run photo --data {out} --model baseline/blind")
        if made.failures:
            for name, cause in made.failures.items():
                log.warning("%s: %s", name, cause)
            sys.exit(printable("The set is unfinished. The same command renders only the rest."))
