"""`realitybench generate shapes`."""

from pathlib import Path
from typing import Annotated

import typer

from realitybench.cli import flags
from realitybench.cli.console import progress_bar, say, say_json


def shapes(
    out: Annotated[Path, typer.Option(help="The folder for tasks.parquet.")],
    preset: Annotated[
        str, typer.Option(help="To score: fast, core or challenge. To train: easy or matched.")
    ] = "fast",
    seed: flags.Seed = 0,
    count: Annotated[
        int | None,
        typer.Option(min=1, help="How many tasks.", show_default="the preset's"),
    ] = None,
    level: Annotated[int | None, typer.Option(help="Only tasks of this complexity.")] = None,
    max_prompt_tokens: Annotated[
        int | None,
        typer.Option(help="Keep prompts within so many T5 tokens. Flow-GRPO cuts them at 128."),
    ] = None,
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
    from realitybench import generate

    with progress_bar() as progress:
        options = {"preset": preset, "seed": seed, "exclude": exclude or [], "flow_grpo": flow_grpo}
        options |= {"count": count, "level": level, "max_prompt_tokens": max_prompt_tokens}
        made = generate("shapes", out, progress=progress, workers=workers, ray=ray, **options)
    if as_json:
        say_json(made)
        return
    levels = list(map(int, made["levels"]))
    span = f"complexity {min(levels)} to {max(levels)}"
    say(f"Wrote {made['tasks']:,} tasks of {span} to {made['file']}")
    if flow_grpo:
        say(f"Wrote their prompts to {flow_grpo}")
