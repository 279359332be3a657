"""`realitybench generate imagegen`."""

from pathlib import Path
from typing import Annotated

import typer

from realitybench.cli import flags
from realitybench.cli.console import progress_bar, say, say_json


def imagegen(
    out: Annotated[Path, typer.Option(help="The folder for prompts.jsonl.")],
    count: Annotated[int, typer.Option(min=1, help="Prompts to make.")] = 180,
    level: Annotated[
        str, typer.Option(help="Facts in a prompt, from 2 to 10, or a range of them.")
    ] = "2-10",
    split: Annotated[str, typer.Option(help="test or train, which never share a scene.")] = "test",
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
) -> None:
    """Compose natural prompts from facts, each with a small question for the judge.

    Example: realitybench generate imagegen --seed 7 --count 200 --level 6 --out prompts
    """
    import realitybench

    options = {"seed": seed, "count": count, "level": level, "split": split}
    with progress_bar() as progress:
        made = realitybench.generate("imagegen", out, progress=progress, **options)
    if as_json:
        say_json(made)
        return
    facts = sum(made["skills"].values())
    say(f"Wrote {made['prompts']:,} {split} prompts with {facts:,} facts to {made['file']}")
    say(f"A run takes them with --data {out}")
