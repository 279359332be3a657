"""`realitybench score`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from realitybench.cli import flags
from realitybench.cli.console import UNFINISHED, plain_errors, progress_bar, say, say_json
from realitybench.core.errors import InputError
from realitybench.core.files import safe_name, write_whole

if TYPE_CHECKING:
    from realitybench.core.suite import Suite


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
    explain: Annotated[
        str | None,
        typer.Option(metavar="ID", help="List one item's checks, and draw them over its image."),
    ] = None,
    require_complete: Annotated[
        bool, typer.Option("--require-complete", help="Exit with 1 if an answer is missing.")
    ] = False,
    workers: flags.Workers = None,
    as_json: flags.Json = False,
    *,
    suite_options: flags.SuiteOptions,
) -> None:
    """Grade answers made elsewhere, or grade a run again. No model is asked.

    Example: realitybench score shapes images/ --data vvr:fast
    """
    from realitybench.cli.results import show_summary
    from realitybench.core import scoring
    from realitybench.core.registry import load_suite
    from realitybench.core.workers import all_cores

    with plain_errors():
        loaded = load_suite(suite, suite_options)
        if explain is not None:
            _explain(loaded, predictions, data, explain, out or Path(), as_json)
            return
        with progress_bar() as progress:
            summary = scoring.score(
                loaded, predictions, data, out, workers or all_cores(), progress
            )
        show_summary(summary, loaded.labels, as_json)
        if require_complete and summary.counts["missing"]:
            sys.exit(f"--require-complete: {summary.counts['missing']:,} missing")
        if not summary.finished:
            sys.exit(UNFINISHED)


def _explain(
    suite: "Suite", source: Path, data: str | None, name: str, folder: Path, as_json: bool
) -> None:
    from realitybench.core.grading import SCORED, grade_one
    from realitybench.core.images import file_ending
    from realitybench.core.scoring import find_answer

    slot, response = find_answer(suite, source, data, name)
    result, grade = grade_one(suite, (slot, response))
    if result.status != SCORED:
        raise InputError(f"{name} has no grade; it is {result.status}: {result.detail}")
    path = None
    if picture := suite.illustrate(slot.item, response):
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(path := folder / f"{safe_name(name)}.explained{file_ending(picture)}", picture)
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
