"""`realitybench generate web`."""

from pathlib import Path
from typing import Annotated

import typer

from realitybench.cli import flags
from realitybench.cli.console import progress_bar, say, say_json


def web(
    out: Annotated[Path, typer.Option(help="The folder for apps.jsonl.")],
    count: Annotated[int, typer.Option(min=1, help="Apps to make.")] = 40,
    level: Annotated[
        str, typer.Option(help="From 1 (two features) to 5 (eight), or a range of levels.")
    ] = "1-5",
    split: Annotated[str, typer.Option(help="test or train, which never share an app.")] = "test",
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
) -> None:
    """Compose hard web apps, each a ticket with an API reference.

    Example: realitybench generate web --seed 7 --count 20 --level 5 --out apps
    """
    import realitybench

    options = {"seed": seed, "count": count, "level": level, "split": split}
    with progress_bar() as progress:
        made = realitybench.generate("web", out, progress=progress, **options)
    if as_json:
        say_json(made)
        return
    say(f"Wrote {made['apps']:,} {split} apps to {made['file']}")
    say(f"A run takes them with --data {out}")
