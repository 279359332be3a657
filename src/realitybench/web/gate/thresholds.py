"""Grade pages as a CI gate: one page or a manifest of many, with JUnit XML."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from realitybench.core.errors import InputError
from realitybench.core.io.files import safe_name, write_whole
from realitybench.core.io.tables import Table
from realitybench.core.workers.local import all_cores
from realitybench.core.workers.pool import (
    WorkerDied,
    Workers,
    at_most,
    call_where_work_is,
    work_through,
)
from realitybench.web.grading.shared_browser import BROWSER, BrowserLost, require_browser
from realitybench.web.grading.weights import Report
from realitybench.web.submission import Site, read_site
from realitybench.web.tasks.catalogue import find_task
from realitybench.web.tasks.schema import WebTask

_OUR_MARK = b"RealityBench"  # after a screenshot's end, where viewers do not look
_GRADED, _NOT_FAKED = "The page is graded", "The backend is not faked"


@dataclass(frozen=True)
class Page:
    name: str
    task: WebTask
    site: Site


Graded = tuple[Page, Report | str]  # text says why the page is unscored


@dataclass(frozen=True)
class Gate:
    strict: bool = False
    fail_under: float | None = None  # from 0 to 100

    def __post_init__(self) -> None:
        least = self.fail_under
        if least is not None and 0 < least <= 1:
            raise InputError(
                f"--fail-under is from 0 to 100; for {least:.0%}, write {100 * least:g}"
            )
        if least is not None and not 0 <= least <= 100:
            raise InputError("--fail-under is from 0 to 100")

    @property
    def is_set(self) -> bool:
        return self.strict or self.fail_under is not None

    def objections(self, report: Report | str) -> list[str]:
        if isinstance(report, str):
            return [f"unscored: {report}"]
        found = ["the backend is faked"] if report.fake_backend and self.is_set else []
        if self.strict and report.failures:
            found.append(f"{len(report.failures)} of {len(report.checks)} checks fail")
        for name, score in (("Demo", report.demo), ("Reality", report.reality)):
            if round(100 * score, 6) < (self.fail_under or 0):
                found.append(f"{name} is {100 * score:.2f}, under {self.fail_under:g}")
        return found


def read_manifest(path: Path) -> list[Page]:
    pages = []
    for row in Table(path, {"task": (), "page": ("file", "path")}):
        task, page = row.text("task"), row.text("page")
        try:
            site = read_site(path.parent / page.replace("\\", "/"))
            pages.append(Page(page, find_task(task, path.parent), site))
        except InputError as error:
            raise row.error(error) from None
    if not pages:  # or the gate would pass on nothing
        raise InputError(f"{path} lists no pages")
    return pages


def usual_workers() -> int:
    return max(1, all_cores() // 2)  # each has a browser beside it


def grade_pages(pages: Sequence[Page], workers: Workers) -> Iterator[Graded]:
    if (workers := at_most(workers, len(pages))) == 1:
        BROWSER.start()
        yield from ((page, _grade(page)) for page in pages)
        return
    call_where_work_is(require_browser, workers)
    for page, done in work_through(_grade, pages, workers):
        yield page, str(done) if isinstance(done, WorkerDied) else done


def _grade(page: Page) -> Report | str:
    try:
        return BROWSER.grade(page.task, page.site)
    except BrowserLost as error:
        return str(error)


def save_screenshots(report: Report, folder: Path) -> dict[str, str]:
    """Each check's file. Checks from one visit share theirs."""
    folder.mkdir(parents=True, exist_ok=True)
    files: dict[bytes, Path] = {}
    for check in report.checks:
        if (shot := check.evidence.screenshot) and shot not in files:
            files[shot] = _free_or_ours(folder, safe_name(check.id), files.values())
            write_whole(files[shot], shot + _OUR_MARK)
    return {c.id: str(files[c.evidence.screenshot]) for c in report.checks if c.evidence.screenshot}


def _free_or_ours(folder: Path, name: str, taken: Collection[Path]) -> Path:
    paths = (folder / f"{name}{f'-{n}' * (n > 1)}.jpg" for n in itertools.count(1))
    return next(
        path
        for path in paths
        if path not in taken
        and (not path.exists() or (path.is_file() and path.read_bytes().endswith(_OUR_MARK)))
    )


def check_junit_file(path: Path) -> None:
    """It may be new, empty, or an earlier result of ours."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    with suppress(ElementTree.ParseError, ValueError, LookupError):
        suites = ElementTree.parse(path).getroot() if path.is_file() else ()
        last_cases = {suite[-1].get("name") for suite in suites}
        if last_cases and last_cases <= {_GRADED, _NOT_FAKED}:
            return
    raise InputError(f"{path} exists and is no result of 'grade'; choose another --junit")


def write_junit(path: Path, graded: Sequence[Graded], gate: Gate) -> None:
    root = ElementTree.Element("testsuites")
    for page, report in graded:
        file = Path(page.name)  # the result is passed on, so it names no folder of this machine
        name = file.name if file.is_absolute() else page.name
        suite = ElementTree.SubElement(root, "testsuite", name=_xml(f"{page.task.id}: {name}"))
        objections = gate.objections(report)
        if isinstance(report, str):
            _add_case(suite, _GRADED, "error", report)
        else:
            # Under a threshold that is met, a failed check is news but must not fail the build.
            kind = "skipped" if gate.is_set and not objections else "failure"
            for check in report.checks:
                lines = [
                    report.blocked_note or "",
                    *check.evidence.actions,
                    *check.evidence.requests,
                ]
                _add_case(suite, check.name, None if check.passed else kind, check.observed, lines)
            faked = "failure" if report.fake_backend else None
            _add_case(
                suite,
                _NOT_FAKED,
                faked,
                "it claims a success that the server never gave",
            )
        counts = {"failures": "failure", "errors": "error", "skipped": "skipped"}
        suite.attrib |= {key: str(len(suite.findall(f"*/{tag}"))) for key, tag in counts.items()}
        suite.set("tests", str(len(suite)))
    ElementTree.indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _add_case(
    suite: ElementTree.Element, name: str, kind: str | None, message: str, lines: Sequence[str] = ()
) -> None:
    case = ElementTree.SubElement(
        suite, "testcase", name=_xml(name), classname=suite.attrib["name"]
    )
    if kind:
        ElementTree.SubElement(case, kind, message=_xml(message)).text = _xml(
            "\n".join(lines).strip()
        )


def _xml(text: str) -> str:
    """A page's text may hold characters that XML has no way to write."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)
