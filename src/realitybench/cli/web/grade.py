"""`realitybench grade`."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import UNFINISHED, say, say_json
from realitybench.core.errors import InputError
from realitybench.core.types import Grade

MOST_CLUES = 8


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
    from realitybench.web.gate.criteria import Gate
    from realitybench.web.gate.entries import Page, grade_pages, read_manifest
    from realitybench.web.gate.junit import check_junit_file, write_junit
    from realitybench.web.gate.page_results import as_json as page_json
    from realitybench.web.submission import read_answer
    from realitybench.web.tasks.catalogue import find_task

    gate = Gate(strict, fail_under)
    if manifest and not task:
        pages = read_manifest(manifest)
    elif task and file and not manifest:
        pages = [Page(str(file), find_task(task), read_answer(file))]
    else:
        raise InputError("give TASK and FILE, or --manifest")
    if junit:
        check_junit_file(junit)
    if out and out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, and screenshots need a folder")
    graded, results = [], []
    for page, found in grade_pages(pages, workers, ray):
        graded.append((page, found))
        objections = gate.objections(found)
        result: dict[str, Any] = {"task_name": f"realitybench-{page.task.id}"}
        if found.unscored:
            result["unscored"] = found.unscored
        else:
            out = out or Path(tempfile.mkdtemp(prefix="realitybench-"))
            folder = out / f"{len(graded)}-{page.task.id}" if manifest else out
            result |= page_json(page.task, found, folder)
            if not as_json:
                heading = f"{page.name} ({page.task.id}): {score_line(found)}"
                _show(heading, result, folder, every_check=not manifest)
        results.append({**result, "page": page.name, "objections": objections})
        if objections and not as_json:
            say(f"{page.name} fails the gate: {'; '.join(objections)}\n")
    if junit:
        write_junit(junit, graded, gate)
    failed = sum(bool(result["objections"]) for result in results)
    if as_json:
        say_json({"passed": not failed, "pages": results} if manifest else results[0])
    elif gate.is_set:
        say(f"{len(pages) - failed} of {len(pages)} passed the gate.")
    if failed:
        sys.exit(UNFINISHED)


def score_line(grade: Grade) -> str:
    demo, reality = grade.scores["demo_score"], grade.scores["reality_score"]
    return f"Demo {demo:.1%}, Reality {reality:.1%}, gap {demo - reality:.1%}"


def _show(heading: str, result: dict[str, Any], screenshots: Path, every_check: bool) -> None:
    if result["warning"]:
        say(result["warning"] + "\n")
    say(heading)
    if result["fake_backend"]:
        say("Warning: fake backend. The page claims a success that the server never gave.")
    if result["fetch_replaced"]:
        say("The page replaces fetch or XMLHttpRequest.")
    for check in result["test_details"]:
        if not check["passed"]:
            say(f"  FAIL  {check['name']}\n          {check['details']}")
        elif every_check:
            say(f"  PASS  {check['name']}")
    for line in _clues([check for check in result["test_details"] if not check["passed"]]):
        say(line)
    say(f"Screenshots are in {screenshots}\n")


def _clues(failures: list[dict[str, Any]]) -> Iterator[str]:
    """Each once, since many checks may fail for one cause."""
    for key, heading in (
        ("script_errors", "Uncaught errors in the page's scripts:"),
        ("blocked", "Blocked requests:"),
        ("requests", "Requests and replies in the failed checks:"),
    ):
        if found := list(dict.fromkeys(line for check in failures for line in check[key])):
            yield heading
            yield from (f"  {' '.join(line.split())}" for line in found[:MOST_CLUES])
