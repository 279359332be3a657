"""What `grade --out` leaves: an HTML report, a summary for a pull request, and the result."""

import base64
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from realitybench.core.io.files import write_whole
from realitybench.core.types import Check, Grade
from realitybench.web.gate.entries import Page
from realitybench.web.gate.page_results import blocked_note, evidence_lists, own_path, score_line
from realitybench.web.grading.weights import failed

MOST_SUMMARY_LETTERS = 60_000  # GitHub takes a comment of 65,536
MOST_QUOTED = 300

_MADE_BY = "realitybench grade"
_COMMENT = f"<!-- {_MADE_BY} -->\n"


class Verdict(NamedTuple):
    page: Page
    grade: Grade
    objections: list[str]

    @property
    def checks(self) -> list[tuple[str, Check]]:
        """Each with its title. Harm comes first, and then the other failures."""
        title = self.page.titles
        ranked = sorted(self.grade.checks, key=lambda c: (c.passed, not c.evidence.get("harm")))
        return [(title[check.name], check) for check in ranked]


def write_reports(
    folder: Path, verdicts: Sequence[Verdict], is_gated: bool, result: dict[str, Any]
) -> list[Path]:
    """Each file ends in a mark, so that only our own is ever replaced."""
    stored = json.dumps({**result, "made_by": _MADE_BY}, indent=2) + "\n"
    files = {
        "report.html": (_html(verdicts, is_gated) + _COMMENT, _COMMENT),
        "summary.md": (_markdown(verdicts, is_gated) + _COMMENT, _COMMENT),
        "result.json": (stored, f'"{_MADE_BY}"\n}}\n'),
    }
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for name, (text, mark) in files.items():
        paths.append(own_path(folder / name, mark.encode()))
        write_whole(paths[-1], text.encode(errors="replace"))
    return paths


def _headline(verdicts: Sequence[Verdict], is_gated: bool) -> str:
    if failing := sum(bool(verdict.objections) for verdict in verdicts):
        return "The gate fails" + f" for {failing} of {len(verdicts)} pages" * (len(verdicts) > 1)
    return "The gate passes" if is_gated else "Graded, with no gate set"


def _html(verdicts: Sequence[Verdict], is_gated: bool) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["base64"] = lambda content: base64.b64encode(content).decode()
    return templates.get_template("report.html").render(
        verdicts=verdicts,
        headline=_headline(verdicts, is_gated),
        blocked_note=blocked_note,
        evidence_lists=evidence_lists,
    )


def _markdown(verdicts: Sequence[Verdict], is_gated: bool) -> str:
    lines = [f"## RealityBench: {_headline(verdicts, is_gated).lower()}"]
    for verdict in sorted(verdicts, key=lambda verdict: not verdict.objections):
        page, grade, objections = verdict
        lines += ["", f"### {_code(page.task.id)} on {_code(page.public_name)}", ""]
        if not grade.unscored:
            passed = len(grade.checks) - len(failed(grade))
            lines += [f"{score_line(grade)}. {passed} of {len(grade.checks)} checks pass.", ""]
            lines += [_code(note), ""] if (note := blocked_note(grade)) else []
        for objection in objections:
            lines += [f"**Fails the gate:** {_code(objection)}", ""]
        for title, check in verdict.checks:
            if not check.passed:
                harm = "**Harm** " * bool(check.evidence.get("harm"))
                lines.append(f"- {harm}{_code(title)} ({_code(check.name)})")
                lines.append(f"  - Seen: {_code(check.observed)}")
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).rstrip()
    if len(text) > MOST_SUMMARY_LETTERS:
        text = text[:MOST_SUMMARY_LETTERS].rpartition("\n")[0] + "\n\nThe HTML report has the rest."
    return text + "\n\n"


def _code(text: str) -> str:
    """In a code span, a page's text is no markup, link or mention."""
    plain = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    plain = plain if len(plain) <= MOST_QUOTED else plain[:MOST_QUOTED] + "…"
    fence = "`" * (1 + max(map(len, re.findall("`+", plain)), default=0))
    return f"{fence} {plain} {fence}" if "`" in plain or not plain else f"`{plain}`"
