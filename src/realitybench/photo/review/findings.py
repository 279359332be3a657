"""What a review found, as a CSV row per photo and as a page."""

import hashlib
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from realitybench.core.io.files import set_aside, write_whole
from realitybench.core.io.tables.writing import write_csv
from realitybench.core.store.journal import Record
from realitybench.core.store.responses import Responses
from realitybench.core.types import Outcome
from realitybench.photo.briefs import VERDICT
from realitybench.photo.grading.answer_matching import is_a
from realitybench.photo.grading.replies import read_reply
from realitybench.photo.pages import write_page
from realitybench.photo.review.survey import PhotoFile

CSV = "review.csv"
WRITTEN = ".review.csv.sha256"
MOST_QUOTED = 300  # characters of a reply that has no verdict

TITLES = {  # by status, in the order of the page
    "rejected": "Rejected",
    "no_verdict": "No verdict",
    "unreadable": "Unreadable",
    "no_environment": "No environment",
    "failed": "Failed",
    "pending": "Not asked yet",
    "accepted": "Accepted",
}


@dataclass(frozen=True)
class Reviewed:
    photo: PhotoFile
    status: str
    answers: Mapping[str, object] = field(default_factory=dict)  # each as text or a number
    detail: str | None = None  # may be passed on
    error: str | None = None  # in another program's words, which may hold a path or a credential


def read_findings(photos: Iterable[PhotoFile], run: Path) -> list[Reviewed]:
    stored = Responses(run)
    return [_finding(photo, stored.record((photo.question or "", 0, 0))) for photo in photos]


def count(findings: Iterable[Reviewed]) -> dict[str, int]:
    counts = Counter(finding.status for finding in findings)
    return {status: counts[status] for status in TITLES}


def write_findings(findings: Sequence[Reviewed], out: Path, photos: Path, model: str) -> Path:
    """Gives the page's path."""
    briefs = {f.photo.brief.name: f.photo.brief for f in findings if f.photo.brief}
    keys = list(dict.fromkeys(key for name in sorted(briefs) for key in briefs[name].keys))
    # A key keeps its name where it can, so that the table can be read as a truth.
    status, detail = (f"review_{name}" if name in keys else name for name in ("status", "detail"))
    ours = ["photo", "environment", status, VERDICT, detail]
    rows: list[Sequence[object]] = [[*ours, *(f"answer_{k}" if k in ours else k for k in keys)]]
    for one in findings:
        photo, verdict = one.photo, {"accepted": "true", "rejected": "false"}.get(one.status)
        known = [photo.name, photo.brief and photo.brief.name, one.status, verdict, one.detail]
        rows.append([*known, *map(one.answers.get, keys)])
    out.mkdir(parents=True, exist_ok=True)
    _write_table(rows, out)
    sections = [
        (status, title, found)
        for status, title in TITLES.items()
        if (found := [one for one in findings if one.status == status])
    ]
    provider, _, name = model.partition("/")
    if (local := PureWindowsPath(name)).root or name.startswith((".", "~")):
        model = f"{provider}/{local.name}"
    folder = photos.resolve().name
    return write_page("review.html", out, sections=sections, folder=folder, model=model, csv=CSV)


def _write_table(rows: Iterable[Sequence[object]], out: Path) -> None:
    """An edited table stays while there is nothing new to say, and is never lost."""
    table, written, content = out / CSV, out / WRITTEN, io.BytesIO()
    write_csv(content, rows)
    last = written.read_bytes() if written.exists() else None
    if table.exists():
        if last == _digest(content.getvalue()):
            return
        if last != _digest(table.read_bytes()):
            set_aside(table)
    write_whole(table, content.getvalue())
    write_whole(written, _digest(content.getvalue()))


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def _finding(photo: PhotoFile, reply: Record | None) -> Reviewed:
    if photo.unreadable:
        return Reviewed(photo, "unreadable", {}, photo.unreadable.split(":")[0], photo.unreadable)
    if not photo.brief:
        return Reviewed(photo, "no_environment", detail="neither its path nor a table names one")
    if reply is None:
        return Reviewed(photo, "pending")
    if (outcome := reply["outcome"]) != Outcome.ANSWERED:
        status = "failed" if outcome == Outcome.FAILED else "no_verdict"
        code = re.search(r"\bHTTP \d{3}\b", reply.get("detail") or "")
        return Reviewed(photo, status, {}, code[0] if code else outcome, reply.get("detail"))
    text = reply.get("text", "")
    values = read_reply(text, [VERDICT, *photo.brief.keys]).values
    answers = {key: _plain(values[key]) for key in photo.brief.keys if values.get(key) is not None}
    if not isinstance(values.get(VERDICT), bool):
        return Reviewed(photo, "no_verdict", answers, f"it replied: {text[:MOST_QUOTED]}")
    return Reviewed(photo, "accepted" if values[VERDICT] else "rejected", answers)


def _plain(value: Any) -> object:
    """As a table of truth has it, so that a corrected review can become a benchmark."""
    if isinstance(value, str) or is_a("number", value):
        return value
    if isinstance(value, list):
        entries = [list(entry.values()) if isinstance(entry, dict) else [entry] for entry in value]
        parts = [part for entry in entries for part in entry]
        if parts and all(isinstance(p, str | int) and not set(str(p)) & set(":;") for p in parts):
            return "; ".join(": ".join(map(str, entry)) for entry in entries)
    return json.dumps(value, ensure_ascii=False)
