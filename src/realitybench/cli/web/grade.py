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

MOST_CLUES = 8


def grade(
    task: Annotated[
        str | None,
        typer.Argument(metavar="TASK", help="A web task, an app's id, or your .toml file."),
    ] = None,
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="PAGE",
            help="An HTML file, a model's whole reply, a built folder, or a running app's URL.",
        ),
    ] = None,
    manifest: Annotated[
        Path | None, typer.Option(help="A table of task and page, in place of TASK and PAGE.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 if any check fails.")
    ] = False,
    fail_under: Annotated[
        float | None, typer.Option(metavar="N", help="Exit with 1 if a score is under N of 100.")
    ] = None,
    require: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CHECK",
            help="Exit with 1 if this check, journey or category fails. May be repeated.",
        ),
    ] = None,
    against: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Exit with 1 if a check fails that this stored result passed."
        ),
    ] = None,
    junit: Annotated[Path | None, typer.Option(help="Write JUnit XML to this file.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder for report.html, summary.md, result.json and screenshots."),
    ] = None,
    workers: flags.Workers = None,
    ray: flags.Ray = None,
    as_json: flags.Json = False,
) -> None:
    """Use a page as real users do, and give its Demo and Reality scores.

    Any gate also fails on harm: a faked backend, a write made twice, a false success, or data
    that is run as markup.

    Example: realitybench grade login page.html --fail-under 90
    """
    from realitybench.web.gate.criteria import Gate
    from realitybench.web.gate.entries import grade_pages, read_manifest, read_page
    from realitybench.web.gate.junit import check_junit_file, write_junit
    from realitybench.web.gate.page_results import as_json as page_json
    from realitybench.web.gate.page_results import score_line
    from realitybench.web.gate.reports import Verdict, write_reports
    from realitybench.web.gate.stored_result import StoredResult

    gate = Gate(strict, fail_under, require or (), StoredResult(against) if against else None)
    if manifest and not task:
        pages = read_manifest(manifest)
    elif task and file and not manifest:
        pages = [read_page(task, file)]
    else:
        raise InputError("give TASK and PAGE, or --manifest")
    gate.check_applies(pages)
    if junit:
        check_junit_file(junit)
    if out:
        _check_out(out, against)
    verdicts, results, shots = [], [], out
    for page, found in grade_pages(pages, workers, ray):
        objections = gate.objections(page, found)
        verdicts.append(Verdict(page, found, objections))
        result: dict[str, Any] = {"task_name": f"realitybench-{page.task.id}"}
        if found.unscored:
            result["unscored"] = found.unscored
        else:
            shots = shots or Path(tempfile.mkdtemp(prefix="realitybench-"))
            folder = shots / f"{len(verdicts)}-{page.task.id}" if manifest else shots
            result |= page_json(page.titles, found, folder)
            if not as_json:
                heading = f"{page.name} ({page.task.id}): {score_line(found)}"
                _show(heading, result, folder, every_check=not manifest)
        results.append({**result, "page": page.name, "objections": objections})
        if objections and not as_json:
            say(f"{page.name} fails the gate: {'; '.join(objections)}\n")
    failed = sum(bool(verdict.objections) for verdict in verdicts)
    whole = {"passed": not failed, "pages": results} if manifest else results[0]
    if junit:
        write_junit(junit, verdicts, gate.is_set)
    written = write_reports(out, verdicts, gate.is_set, whole) if out else []
    if as_json:
        say_json(whole)
    else:
        if written:
            say(f"Wrote {', '.join(map(str, written))}")
        if gate.is_set:
            say(f"{len(pages) - failed} of {len(pages)} passed the gate.")
    if failed:
        sys.exit(UNFINISHED)


def _check_out(out: Path, against: Path | None) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, and --out is a folder")
    # Or a failure would become the standard that the next run is held to.
    if against and against.resolve().parent == out.resolve() and against.match("result*.json"):
        raise InputError(f"this run would replace {against}; copy it, or choose another --out")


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
            mark = "HARM" if check.get("harm") else "FAIL"
            say(f"  {mark}  {check['name']} [{check['id']}]\n          {check['details']}")
            if "sentence" in check:
                say(f"          The prompt says: {check['sentence']}")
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
