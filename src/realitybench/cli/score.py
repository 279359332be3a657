"""`realitybench score`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import UNFINISHED, progress_bar, say, say_json
from realitybench.cli.option_flags import takes_limits
from realitybench.core.errors import InputError
from realitybench.core.io.files import safe_name, write_whole
from realitybench.core.io.params import read_filters

if TYPE_CHECKING:
    from realitybench.core.run.grading import Graded
    from realitybench.core.suite import Suite
    from realitybench.core.types import Response, Slot

_SIGNATURE = b"RealityBench"  # after the picture's end, where viewers do not look


@takes_limits
def score(
    suite: flags.SuiteName,
    answers: Annotated[
        Path,
        typer.Argument(
            metavar="ANSWERS",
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
    **options: Any,
) -> None:
    """Grade answers made elsewhere, or grade a run again. Only judges are asked.

    Example: realitybench score shapes images/ --data vvr:fast
    """
    from realitybench import api
    from realitybench.cli.results import exit_if_unfinished, show_summary
    from realitybench.core.registry import load_suite
    from realitybench.core.run import scoring

    if explain is not None:
        loaded, models = api.suite_and_judges(suite, options)
        explained = scoring.explain(loaded, answers, data, out, explain, models)
        _explain(*explained, out or Path(), as_json)
        return
    options |= {"only": read_filters(only), "limit": limit, "workers": workers, "ray": ray}
    with progress_bar() as bar:
        summary = api.score(suite, answers, data=data, out=out, progress=bar, **options)
    show_summary(summary, load_suite(suite), as_json)
    if require_complete and summary.counts["missing"]:
        sys.exit(f"--require-complete: {summary.counts['missing']:,} missing")
    if summary.judges:
        exit_if_unfinished(summary)
    if not summary.finished:
        sys.exit(UNFINISHED)


def _explain(
    suite: "Suite",
    slot: "Slot",
    response: "Response",
    graded: "Graded",
    folder: Path,
    as_json: bool,
) -> None:
    from realitybench.core.io.images import file_ending
    from realitybench.core.run.grading import SCORED

    name, (result, grade) = slot.item.id, graded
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
