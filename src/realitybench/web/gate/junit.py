"""The gate's result as JUnit XML."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from junitparser import Error, Failure, JUnitXml, JUnitXmlError, Skipped, TestCase, TestSuite

from realitybench.core.errors import InputError
from realitybench.core.io.files import write_whole
from realitybench.web.gate.page_results import blocked_note, evidence_lists
from realitybench.web.gate.reports import Verdict

_GRADED, _NOT_FAKED = "The page is graded", "The backend is not faked"
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_junit_file(path: Path) -> None:
    """It may be new, empty, or an earlier result of ours."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    with suppress(JUnitXmlError, SyntaxError, ValueError, LookupError, OSError):
        last_cases = {list(suite)[-1].name for suite in JUnitXml.fromfile(str(path))}
        if last_cases and last_cases <= {_GRADED, _NOT_FAKED}:
            return
    raise InputError(f"{path} exists and is no result of 'grade'; choose another --junit")


def write_junit(path: Path, verdicts: Sequence[Verdict], is_gated: bool) -> None:
    root = JUnitXml()
    for verdict in verdicts:
        root.add_testsuite(_test_suite(verdict, is_gated))
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, root.tostring())  # type: ignore[no-untyped-call]


def _test_suite(verdict: Verdict, is_gated: bool) -> TestSuite:
    page, grade, objections = verdict
    suite = TestSuite(_xml(f"{page.task.id}: {page.public_name}"))

    def add(name: str, kind: type | None, message: str, lines: Sequence[str] = ()) -> None:
        case = TestCase(_xml(name), suite.name)
        if kind:
            case.result = [result := kind(_xml(message))]
            result.text = _xml("\n".join(lines).strip())
        suite.add_testcase(case)

    if grade.unscored:
        add(_GRADED, Error, grade.unscored)
        return suite
    # Under a threshold that is met, a failed check is news but must not fail the build.
    kind = Skipped if is_gated and not objections else Failure
    title, note = page.titles, blocked_note(grade) or ""
    for check in grade.checks:
        lines = [note, *(line for part in evidence_lists(check.evidence).values() for line in part)]
        add(title[check.name], None if check.passed else kind, check.observed, lines)
    if objections and all(check.passed for check in grade.checks):  # as when a check has gone
        add("The page passes the gate", Failure, "; ".join(objections))
    faked = Failure if grade.scores["fake_backend"] else None
    add(_NOT_FAKED, faked, "it claims a success that the server never gave")
    return suite


def _xml(text: str) -> str:
    """A page's text may hold characters that XML has no way to write."""
    return _NOT_XML.sub("\ufffd", text)
