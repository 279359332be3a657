"""`realitybench compare`."""

from pathlib import Path
from typing import Annotated

import typer

from realitybench.cli import flags
from realitybench.cli.console import say, say_json


def compare(
    a: Annotated[Path, typer.Argument(metavar="A", help="A run folder.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="Another, on the same items.")],
    as_json: flags.Json = False,
) -> None:
    """Say whether the difference between two runs is real, by a paired test.

    Example: realitybench compare runs/first runs/second
    """
    from realitybench import api

    result = api.compare(a, b)
    if as_json:
        say_json(result.as_json())
        return
    say(f"A: {result.models[0]} ({a})\nB: {result.models[1]} ({b})")
    for difference in result.differences.values():
        lead, won = difference.lead, difference.items_won
        wins = f" A did better on {won[0]:,} items, and B on {won[1]:,}." if won else ""
        say(
            f"\n{difference.label} on the {result.items:,} items graded in both: "
            f"A {difference.a:.1%}, B {difference.b:.1%}\n"
            f"A minus B: {100 * lead.value:+.1f} points "
            f"(95% interval {100 * lead.low:+.1f} to {100 * lead.high:+.1f})."
            f"{wins}\n{difference.in_words}"
        )
    for note in result.notes:
        say(note)
