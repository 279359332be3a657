"""What a review found, as a CSV row per photo and as a page."""

import hashlib
import itertools
import json
import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from realitybench.core.files import whole_file, write_whole
from realitybench.core.run.journal import Record, read_journal
from realitybench.core.run.responses import FILE, MODEL_ROLE
from realitybench.core.tables.writing import write_csv
from realitybench.core.types import Outcome
from realitybench.photo.briefs import VERDICT
from realitybench.photo.marking import is_a
from realitybench.photo.pages import write_page
from realitybench.photo.replies import read_reply
from realitybench.photo.review.survey import Photo

log = logging.getLogger(__name__)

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
class Finding:
    photo: Photo
    status: str
    answers: Mapping[str, object] = field(default_factory=dict)  # each as text or a number
    detail: str | None = None


def read_findings(photos: Iterable[Photo], run: Path) -> list[Finding]:
    journal = read_journal(run / FILE, ("role", "outcome"))
    replies = {record["item"]: record for _, record in journal if record["role"] == MODEL_ROLE}
    return [_finding(photo, replies.get(photo.question)) for photo in photos]


def count(findings: Iterable[Finding]) -> dict[str, int]:
    counts = Counter(finding.status for finding in findings)
    return {status: counts[status] for status in TITLES}


def write_findings(findings: Sequence[Finding], out: Path, folder: str, model: str) -> Path:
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
    _set_aside_if_edited(out)
    with whole_file(out / CSV) as file:
        write_csv(file, rows)
    write_whole(out / WRITTEN, _digest(out / CSV))
    sections = [
        (status, title, found)
        for status, title in TITLES.items()
        if (found := [one for one in findings if one.status == status])
    ]
    return write_page("review.html", out, sections=sections, folder=folder, model=model, csv=CSV)


def _set_aside_if_edited(out: Path) -> None:
    """Someone's corrections must outlive the next review."""
    table, written = out / CSV, out / WRITTEN
    if not table.exists() or (written.exists() and written.read_bytes() == _digest(table)):
        return
    names = (table.with_stem(f"{table.stem}-edited-{n}") for n in itertools.count(1))
    kept = table.rename(next(name for name in names if not name.exists()))
    log.warning("%s had been edited, and is kept as %s.", CSV, kept)


def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).hexdigest().encode()


def _finding(photo: Photo, reply: Record | None) -> Finding:
    if photo.unreadable:
        return Finding(photo, "unreadable", detail=photo.unreadable)
    if not photo.brief:
        return Finding(photo, "no_environment", detail="neither its path nor a table names one")
    if reply is None:
        return Finding(photo, "pending")
    if (outcome := reply["outcome"]) != Outcome.ANSWERED:
        status = "failed" if outcome == Outcome.FAILED else "no_verdict"
        return Finding(photo, status, detail=reply.get("detail") or outcome)
    text = reply.get("text", "")
    values = read_reply(text, [VERDICT, *photo.brief.keys]).values
    answers = {key: _plain(values[key]) for key in photo.brief.keys if values.get(key) is not None}
    if not isinstance(values.get(VERDICT), bool):
        return Finding(photo, "no_verdict", answers, f"it replied: {text[:MOST_QUOTED]}")
    return Finding(photo, "accepted" if values[VERDICT] else "rejected", answers)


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
