"""`realitybench score`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from realitybench.cli import asking, flags
from realitybench.cli.console import UNFINISHED, plain_errors, progress_bar, say, say_json
from realitybench.core.errors import InputError
from realitybench.core.files import safe_name, write_whole

if TYPE_CHECKING:
    from realitybench.core.grading import Result
    from realitybench.core.suite import Suite
    from realitybench.core.types import Grade, Response, Slot

_SIGNATURE = b"RealityBench"  # after the picture's end, where viewers do not look


def score(
    suite: flags.SuiteName,
    predictions: Annotated[
        Path,
        typer.Argument(
            metavar="PREDICTIONS",
            help="A folder of files named by id, a table of answers, or a run folder.",
        ),
    ],
    data: flags.Data = None,
    out: Annotated[
        Path | None, typer.Option(help="Keep the answers and grades in this run folder.")
    ] = None,
    limit: flags.Limit = None,
    only: flags.Only = None,
    explain: Annotated[
        str | None,
        typer.Option(metavar="ID", help="List one item's checks, and draw them over its image."),
    ] = None,
    require_complete: Annotated[
        bool, typer.Option("--require-complete", help="Exit with 1 if an answer is missing.")
    ] = False,
    workers: flags.Workers = None,
    ray: flags.Ray = None,
    as_json: flags.Json = False,
    concurrency: asking.Concurrency = None,
    retries: asking.Retries = asking.RETRIES,
    timeout: asking.Timeout = asking.TIMEOUT,
    max_cost: asking.MaxCost = None,
    *,
    suite_options: flags.SuiteOptions,
) -> None:
    """Grade answers made elsewhere, or grade a run again. Only judges are asked.

    Example: realitybench score shapes images/ --data vvr:fast
    """
    from realitybench.api import build_judges
    from realitybench.cli.results import exit_if_unfinished, show_summary
    from realitybench.core import scoring
    from realitybench.core.registry import load_suite
    from realitybench.core.run.asking import Pace
    from realitybench.core.selection import Selection
    from realitybench.core.workers import all_cores, choose_workers
    from realitybench.report import write_run_report

    with plain_errors():
        loaded = load_suite(suite, suite_options)
        judges = build_judges(loaded, concurrency, timeout)
        pace = Pace(retries=retries, max_cost=max_cost)
        if explain is not None:
            explained = scoring.explain(loaded, predictions, data, out, explain, judges, pace)
            _explain(*explained, out or Path(), as_json)
            return
        pool = choose_workers(workers, ray, all_cores())
        with progress_bar() as progress:
            what = loaded, predictions, data, out
            summary = scoring.score(
                *what, pool, progress, judges, pace, Selection(flags.filters(only), limit)
            )
        page = summary.folder and write_run_report(summary.folder)
        show_summary(summary, loaded.labels, as_json, loaded.percentages)
        if page and not as_json:
            say(f"Report: {page}")
        if require_complete and summary.counts["missing"]:
            sys.exit(f"--require-complete: {summary.counts['missing']:,} missing")
        if judges.models:
            exit_if_unfinished(summary)
        if not summary.finished:
            sys.exit(UNFINISHED)


def _explain(
    suite: "Suite",
    slot: "Slot",
    response: "Response",
    result: "Result",
    grade: "Grade",
    folder: Path,
    as_json: bool,
) -> None:
    from realitybench.core.grading import SCORED
    from realitybench.core.images import file_ending

    name = slot.item.id
    if result.status != SCORED:
        raise InputError(f"{name} has no grade; it is {result.status}: {result.detail}")
    path = None
    if picture := suite.illustrate(slot.item, response):
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{safe_name(name)}.explained{file_ending(picture)}"
        if path.exists() and not path.read_bytes().endswith(_SIGNATURE):
            raise InputError(f"{path} would be overwritten; move it, or choose another --out")
        write_whole(path, picture + _SIGNATURE)
    if as_json:
        checks = [{k: v for k, v in vars(c).items() if k != "picture"} for c in grade.checks]
        say_json({"id": name, **grade.scores, "checks": checks, "picture": path and str(path)})
        return
    say(f"{name}: {slot.item.prompt}")
    for check in grade.checks:
        verdict = "pass" if check.passed else "FAIL"
        say(f"  {verdict}  {check.name}: expected {check.expected}; seen: {check.observed}")
    for metric in (metric for metric in suite.headline if metric in grade.scores):
        say(f"{suite.labels[metric]}: {grade.scores[metric]:.0%}")
    if path:
        say(f"Drawn in {path}")
