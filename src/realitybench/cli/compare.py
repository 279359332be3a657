"""`realitybench compare`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from realitybench.cli import flags
from realitybench.cli.console import printable, say, say_json, say_table

if TYPE_CHECKING:
    from realitybench.core.comparison import Comparison
    from realitybench.core.regressions import SweepComparison


def compare(
    a: Annotated[Path, typer.Argument(metavar="NEW", help="A run or a sweep, which is called A.")],
    b: Annotated[Path, typer.Argument(metavar="OLD", help="Another on the same items, called B.")],
    fail_if_worse: Annotated[
        bool,
        typer.Option(
            "--fail-if-worse", help="Exit with 1 if NEW is really worse, or cannot be tested."
        ),
    ] = False,
    as_json: flags.Json = False,
) -> None:
    """Say whether the difference between two runs or two sweeps is real, by a paired test.

    Example: realitybench compare runs/new runs/old --fail-if-worse
    """
    from realitybench import api
    from realitybench.core.comparison import Comparison

    result = api.compare(a, b)
    if as_json:
        say_json(result.as_json())
    elif isinstance(result, Comparison):
        _show_runs(result, a, b)
    else:
        _show_sweeps(result, a, b, with_doubts=not fail_if_worse)
    if fail_if_worse and not result.no_worse:
        sys.stdout.flush()
        lines = [f"Not shown to be no worse: {doubt}" for doubt in result.doubts]
        lines += [f"A is really worse than B: {'; '.join(result.worse)}"] * bool(result.worse)
        sys.exit(printable("\n".join(lines)))
    if fail_if_worse and not as_json:
        say("A is not really worse than B in any test.")


def _show_runs(result: "Comparison", a: Path, b: Path) -> None:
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


def _show_sweeps(result: "SweepComparison", a: Path, b: Path, with_doubts: bool) -> None:
    say(f"A: {result.labels[0]} ({a})\nB: {result.labels[1]} ({b})\n")
    lines = [["Suite", "Model", "Metric", "Items", "A", "B", "p", "A is"]]
    for pair, one in result.pairs:
        for d in one.differences.values():
            verdict = "WORSE" if d.is_worse else "better" if d.is_real else ""
            figures = f"{one.items:,}", f"{d.a:.1%}", f"{d.b:.1%}", f"{d.p_value:.2g}"
            lines.append([pair.suite, pair.model, d.label, *figures, verdict])
    say_table(lines)
    say(f"\nEach p allows for all {len(lines) - 1:,} tests, and a difference is real under 0.05.")
    for pair, one in result.pairs:
        for note in one.notes:
            say(f"{pair.model} on {pair.suite}: {note}")
    for note in (*result.notes, *(result.doubts if with_doubts else ())):
        say(note)
