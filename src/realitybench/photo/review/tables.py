"""review.csv, with a row for each photo, and jobs.csv."""

import hashlib
import io
import itertools
import logging
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from realitybench.core.io.digests import sha256_of
from realitybench.core.io.files import write_whole
from realitybench.core.io.tables.writing import as_written, write_csv
from realitybench.photo.review.edits import columns as col
from realitybench.photo.review.edits.columns import CSV, heading
from realitybench.photo.review.edits.kept import Edits, PhotoEdits, added_columns
from realitybench.photo.review.findings import PhotoFinding
from realitybench.photo.review.jobs import JobResult

log = logging.getLogger(__name__)

JOBS = "jobs.csv"
EARLIER = "earlier"  # the folder for each table as a person saved it
LONGEST_WHY = 1000  # characters, on every row of a job

_VERDICTS = {"accepted": "true", "rejected": "false"}


def write_tables(
    jobs: Sequence[JobResult],
    edits: Edits,
    by_name: Mapping[str, PhotoEdits],
    all_keys: Collection[str],
    out: Path,
) -> list[Path]:
    """Gives those that another program keeps from being replaced, as Excel does on Windows."""
    briefs = {one.brief.name: one.brief for job in jobs for one in job.findings if one.brief}
    keys = list(dict.fromkeys(key for name in sorted(briefs) for key in briefs[name].keys))
    columns = [*col.FIRST, *keys, *added_columns(edits, by_name.values(), keys), *col.LAST]
    headings = {column: heading(column, all_keys) for column in columns}
    rows: list[Sequence[object]] = [list(headings.values())]
    for job in sorted(jobs, key=lambda job: job.name):
        about_job = {col.JOB_RESULT: job.result_words, col.JOB_WHY: job.why[:LONGEST_WHY]}
        for one in job.findings:
            cells = _cells(one) | about_job
            cells[col.YOUR_EDITS] = "; ".join(
                headings[name] for name in columns if name in one.yours
            )
            texts = {column: as_written(cell) for column, cell in cells.items()}
            cells[col.ROW_ID] = edits.keep_row(by_name[one.photo.name], texts)
            rows.append([cells.get(column) for column in columns])
    edits.write(out)  # first, so that no row's id is unknown after a crash
    lines = [["job", "result", "why", "photos", "work", "message"]]
    for job in jobs:
        apart = map(" ".join, (job.about_photos, job.about_work))
        lines.append([job.name, job.result_words, job.why, *apart, job.message])
    held = [
        out / n for n, table in ((CSV, rows), (JOBS, lines)) if not _replace(out / n, table, edits)
    ]
    edits.write(out)
    return held


def _cells(one: PhotoFinding) -> dict[str, str | float]:
    return {
        col.PHOTO: one.photo.name,
        col.JOB: one.job,
        col.ENVIRONMENT: one.environment or "",
        col.STATUS: one.status,
        col.ADEQUATE: _VERDICTS.get(one.status, ""),
        col.REASON: one.reason,
        col.FAULT: " ".join(one.faults),
        col.DETAIL: one.detail or "",
        **one.cells,
    }


def _replace(path: Path, rows: Sequence[Sequence[object]], edits: Edits) -> bool:
    write_csv(content := io.BytesIO(), rows)
    new, old = hashlib.sha256(content.getvalue()).hexdigest(), path.exists() and sha256_of(path)
    if old and old not in (new, edits.written.get(path.name)):
        kept = _keep_copy(path, old)
        if path.name == JOBS:
            log.warning("Edits count only in %s. Your %s is kept as %s.", CSV, JOBS, kept)
    try:
        if old != new:
            write_whole(path, content.getvalue())
    except PermissionError:
        return False
    edits.written[path.name] = new
    edits.read.pop(path.name, None)
    edits.taken.pop(path.name, None)
    return True


def _keep_copy(path: Path, digest: str) -> Path:
    """What we cannot take from it, such as a row of the person's own, is still there."""
    (folder := path.with_name(EARLIER)).mkdir(exist_ok=True)
    names = (folder / f"{path.stem}-{n}.csv" for n in itertools.count(1))
    kept = next(name for name in names if not name.exists() or sha256_of(name) == digest)
    write_whole(kept, path.read_bytes())
    return kept
