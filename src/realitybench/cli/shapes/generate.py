"""`realitybench generate shapes`."""

from pathlib import Path
from typing import Annotated

import typer

from realitybench.cli import flags
from realitybench.cli.console import plain_errors, progress_bar, say, say_json

FEW_TASKS = 2000  # which one process makes before others would have started


def shapes(
    out: Annotated[Path, typer.Option(help="The folder for tasks.parquet.")],
    preset: Annotated[
        str, typer.Option(help="To score: fast, core or challenge. To train: easy or matched.")
    ] = "fast",
    seed: flags.Seed = 0,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="DATA", help="Keep out the tasks of this set. Can be repeated."),
    ] = None,
    flow_grpo: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write the prompts as Flow-GRPO's JSON lines."),
    ] = None,
    workers: flags.Workers = None,
    ray: flags.Ray = None,
    as_json: flags.Json = False,
) -> None:
    """Make tasks of coloured shapes. Training and benchmark presets never share a task.

    Example: realitybench generate shapes --preset easy --seed 7 --out easy
    """
    from realitybench.core.workers.local import all_cores
    from realitybench.core.workers.pool import choose_workers
    from realitybench.shapes.datasets import export_prompts, is_export, read_identities
    from realitybench.shapes.generator.storage import FILE, write_set
    from realitybench.shapes.generator.task_sets import SetSpec
    from realitybench.shapes.outputs import check_replaceable

    with plain_errors():
        if flow_grpo:
            check_replaceable(flow_grpo, is_export)
        recipe = SetSpec(preset, seed, read_identities(exclude or []))
        pool = choose_workers(workers, ray, 1 if recipe.preset.size < FEW_TASKS else all_cores())
        with progress_bar() as progress:
            levels = write_set(recipe, out, pool, progress)
        if flow_grpo:
            export_prompts(out / FILE, flow_grpo)
        if as_json:
            files = {"file": str(out / FILE), "flow_grpo": flow_grpo and str(flow_grpo)}
            say_json({**recipe.describe(), "tasks": levels.total(), **files, "levels": levels})
            return
        span = f"complexity {min(levels)} to {max(levels)}"
        say(f"Wrote {levels.total():,} tasks of {span} to {out / FILE}")
        if flow_grpo:
            say(f"Wrote their prompts to {flow_grpo}")
