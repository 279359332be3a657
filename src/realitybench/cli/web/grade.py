"""`realitybench grade`."""

import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import UNFINISHED, plain_errors, say, say_json
from realitybench.core.errors import InputError

if TYPE_CHECKING:
    from realitybench.web.grading.weights import Report


def grade(
    task: Annotated[
        str | None, typer.Argument(metavar="TASK", help="A web task, or a .toml file of your own.")
    ] = None,
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE", help="An HTML file, a model's whole reply, or a built folder."
        ),
    ] = None,
    manifest: Annotated[
        Path | None, typer.Option(help="A table of task and page, in place of TASK and FILE.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 if any check fails.")
    ] = False,
    fail_under: Annotated[
        float | None, typer.Option(metavar="N", help="Exit with 1 if a score is under N of 100.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(help="Write JUnit XML to this file.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder for screenshots.", show_default="a temporary one"),
    ] = None,
    workers: flags.Workers = None,
    ray: flags.Ray = None,
    as_json: flags.Json = False,
) -> None:
    """Use a page as real users do, and give its Demo and Reality scores.

    Example: realitybench grade login page.html --fail-under 90
    """
    from realitybench.core.workers.pool import choose_workers
    from realitybench.web.gate import thresholds as gating
    from realitybench.web.submission import read_site
    from realitybench.web.tasks.catalogue import find_task

    with plain_errors():
        gate = gating.Gate(strict, fail_under)
        if manifest and not task:
            pages = gating.read_manifest(manifest)
        elif task and file and not manifest:
            pages = [gating.Page(str(file), find_task(task), read_site(file))]
        else:
            raise InputError("give TASK and FILE, or --manifest")
        if junit:
            gating.check_junit_file(junit)
        if out and out.exists() and not out.is_dir():
            raise InputError(f"{out} is a file, and screenshots need a folder")
        pool = choose_workers(workers, ray, gating.usual_workers())
        graded, results = [], []
        for page, report in gating.grade_pages(pages, pool):
            graded.append((page, report))
            objections = gate.objections(report)
            result: dict[str, Any] = {
                "task_name": f"realitybench-{page.task.id}",
                "unscored": report,
            }
            if not isinstance(report, str):
                out = out or Path(tempfile.mkdtemp(prefix="realitybench-"))
                folder = out / f"{len(graded)}-{page.task.id}" if manifest else out
                result = report.as_json(gating.save_screenshots(report, folder))
                if not as_json:
                    _show(page.name, report, folder, every_check=not manifest)
            results.append({**result, "page": page.name, "objections": objections})
            if objections and not as_json:
                say(f"{page.name} fails the gate: {'; '.join(objections)}\n")
        if junit:
            gating.write_junit(junit, graded, gate)
        failed = sum(bool(result["objections"]) for result in results)
        if as_json:
            say_json({"passed": not failed, "pages": results} if manifest else results[0])
        elif gate.is_set:
            say(f"{len(pages) - failed} of {len(pages)} passed the gate.")
        if failed:
            sys.exit(UNFINISHED)


def score_line(report: "Report") -> str:
    demo, reality = report.demo, report.reality
    return f"Demo {demo:.1%}, Reality {reality:.1%}, gap {demo - reality:.1%}"


def _show(name: str, report: "Report", screenshots: Path, every_check: bool) -> None:
    if report.blocked_note:
        say(report.blocked_note + "\n")
    say(f"{name} ({report.task}): {score_line(report)}")
    if report.fake_backend:
        say("Warning: fake backend. The page claims a success that the server never gave.")
    if report.fetch_replaced:
        say("The page replaces fetch or XMLHttpRequest.")
    for check in report.checks if every_check else report.failures:
        say(f"  {'PASS' if check.passed else 'FAIL'}  {check.name}")
        if not check.passed:
            say(f"          {check.observed}")
    say(f"Screenshots are in {screenshots}\n")
