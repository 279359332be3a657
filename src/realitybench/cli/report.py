"""`realitybench report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import say, say_json

MOST_REGRESSIONS = 5  # of one ranking, the latest first


def report(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Runs, or folders that hold some.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the site.")],
    reference: Annotated[
        bool, typer.Option("--reference", help="Also show what the original benchmarks published.")
    ] = False,
    as_json: flags.Json = False,
) -> None:
    """Make a static site that ranks runs and shows every answer, with CSV and Markdown exports.

    Example: realitybench report runs/* --out site
    """
    from realitybench.api import write_report

    site = write_report(runs, out, reference=reference)
    if as_json:
        say_json(site)
        return
    for ranking in site["rankings"]:
        _show(ranking)
    for run in site["left_out"]:
        say(f"Left out: {run['folder']}. {run['reason']}")
    say(f"Report: {site['report']}")


def _show(ranking: dict[str, Any]) -> None:
    from realitybench.report.formatting import counted, percent

    metric = ranking["ranked_by"]
    say(f"{ranking['name']}: {counted(ranking['items'], 'item')}" + f", by {metric}" * bool(metric))
    earlier = sum(run["earlier"] for run in ranking["runs"])
    for run in (run for run in ranking["runs"] if not run["earlier"]):
        if run["not_ranked"]:
            say(f"  Not ranked: {run['name']}. {run['not_ranked']}")
        else:
            ties = f", tied with {'; '.join(run['tied_with'])}" if run["tied_with"] else ""
            figure = percent(run["metrics"][metric])
            answered = percent(run["answered_only"].get(metric, run["metrics"][metric]))
            beside = f" ({answered} answered only)" * (answered != figure)
            say(f"{run['rank']:>3}  {figure:>6}  {run['name']}{beside}{ties}")
    if earlier:
        say(f"  The trends also have {counted(earlier, 'earlier run')} of these models.")
    for regression in ranking["regressions"][:MOST_REGRESSIONS]:
        say(f"  {regression}")
    for other, reason in ranking["apart_from"].items():
        say(f"  Apart from {other}. {reason}")
    if ranking["warning"]:
        say(f"  {ranking['warning']}")
    say()
