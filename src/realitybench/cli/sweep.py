"""`realitybench sweep`."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import dollars, printable, progress_bar, say, say_json, say_table
from realitybench.cli.option_flags import takes_limits

if TYPE_CHECKING:
    from realitybench.sweeps.running import PairResult, SweepResult


@takes_limits
def sweep(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A TOML file of models and suites.")],
    label: Annotated[
        str | None,
        typer.Option(help="Names the sweep. Another label asks afresh.", show_default="the date"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Holds each label's folder, and the site.", show_default="under runs/"),
    ] = None,
    dry_run: flags.DryRun = False,
    send_key: Annotated[
        list[str] | None,
        typer.Option(metavar="VARIABLE=HOST", help="Let the file send this key there."),
    ] = None,
    allow_commands: Annotated[
        bool, typer.Option("--allow-commands", help="Let the file run its cmd/ models' commands.")
    ] = False,
    workers: flags.Workers = None,
    ray: flags.Ray = None,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Run every model of a file on every suite that it can take. The same command again resumes.

    Example: realitybench sweep examples/sweep/nightly.toml --dry-run
    """
    from realitybench.sweeps import running

    options |= {"send_key": send_key or [], "allow_commands": allow_commands, "dry_run": dry_run}
    with progress_bar() as bar:
        done = running.sweep(
            file, label=label, out=out, workers=workers, ray=ray, progress=bar, **options
        )
    if as_json:
        say_json(done.as_json())
    else:
        for model, suite, reason in done.left_out:
            say(f"Left out: {model} on {suite}: {reason}")
        (_show_plan if dry_run else _show_results)(done)
    if not (dry_run or done.finished):
        sys.stdout.flush()
        count = sum(not pair.finished for pair in done.pairs)
        again = f"The same command with --label {shlex.quote(done.label)}"
        sys.exit(
            printable(
                f"{count} of {len(done.pairs)} pairs are unfinished. "
                f"{again} resumes, and pays only for the rest."
            )
        )


def _show_plan(planned: "SweepResult") -> None:
    lines, costs = [["Suite", "Model", "To ask", "Judges' calls", "Likely cost"]], []
    for pair in planned.pairs:
        preview = pair.preview
        assert preview
        parts = [preview.estimated_cost, *(judge.estimated_cost for judge in preview.judges)]
        costs += parts
        cost = "unknown" if None in parts else dollars(sum(filter(None, parts)))
        asked = f"{preview.to_ask:,} of {preview.requests:,}"
        judged = f"{sum(judge.calls for judge in preview.judges):,}" if preview.judges else ""
        lines.append([pair.suite, pair.model, asked, judged, cost])
    say_table(lines)
    total, cap = sum(filter(None, costs)), planned.max_cost
    say(f"Would store the sweep {planned.label} in {planned.folder}")
    say(
        f"That would cost about {dollars(total)}"
        + ", beside what has no price" * (None in costs)
        + "."
    )
    if cap is not None:
        say(f"The cap is {dollars(cap)}, of which {dollars(planned.cost)} is spent.")
        if None in costs:
            say("A model with no price stops after one call, unless it states its cost.")


def _show_results(done: "SweepResult") -> None:
    say_table([["Suite", "Model", "Scored", "Result (95% interval)"], *map(_line, done.pairs)])
    for pair in done.pairs:
        if why := pair.error or (pair.summary and _why_unfinished(pair)):
            say(f"Unfinished: {pair.model} on {pair.suite}: {why}")
    if done.cost:
        say(f"Cost {dollars(done.cost)}" + ", beside what has no price" * (not done.cost_is_known))
    say(f"The sweep {done.label} is stored in {done.folder}")
    if done.report:
        say(f"Report: {done.report}")


def _line(pair: "PairResult") -> list[str]:
    from realitybench.core.registry import suite_class

    if not (summary := pair.summary):
        return [pair.suite, pair.model, "", "failed"]
    result = "not ranked"
    if summary.rankable and summary.headline:
        name = summary.headline[0]
        labels, (value, low, high, _) = suite_class(summary.suite)().labels, summary.metrics[name]
        result = f"{labels[name]} {value:.1%} ({low:.1%} to {high:.1%})"
    return [pair.suite, pair.model, f"{summary.scored:,} of {summary.total:,}", result]


def _why_unfinished(pair: "PairResult") -> str | None:
    from realitybench.core.summary import UNFINISHED

    summary = pair.summary
    assert summary
    if summary.finished or summary.stopped:
        return None if summary.finished else summary.stopped
    counts = ", ".join(f"{summary.counts[s]:,} {s}" for s in UNFINISHED if summary.counts[s])
    details = (f" ({one['detail']})" for one in summary.problems if one["status"] in UNFINISHED)
    return counts + next(details, "")
