"""Find a person's edits in the tables that they have saved.

Each row that we write has an id, under which its cells are kept. A cell is an edit where it differs
from that row's, so a table may be sorted, cut down, or saved long after a newer one was written.
"""

import logging
import math
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from realitybench.core.errors import InputError, name_some
from realitybench.core.io.digests import sha256_of
from realitybench.core.io.tables import Row
from realitybench.core.io.tables.writing import unguarded
from realitybench.photo.briefs import AnswerKey
from realitybench.photo.review.edits import columns as col
from realitybench.photo.review.edits.cells import is_same
from realitybench.photo.review.edits.columns import CSV, WORKBOOK, Cells, Sheet, plain, read_sheet
from realitybench.photo.review.edits.kept import REPLACED_FAULTS, Edits, PhotoEdits, added_columns
from realitybench.photo.sets.photo_folder import PHOTO, PhotoFolder

log = logging.getLogger(__name__)

_NOT_READ = (col.PHOTO, col.YOUR_EDITS, col.ROW_ID)
_WORKED_OUT = (col.STATUS, col.JOB_RESULT, col.JOB_WHY)  # what is typed here moves to your_NAME
_VERDICTS = {"accepted": "true", "rejected": "false"}
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers")

# For a row that 0.1.0 wrote, and the time of its file: its photo's hash and its cells as written.
ReleasedRow = Callable[[Cells, float], tuple[str, Cells] | None]


class EditReader:
    """Takes the edits from the tables in a review's folder."""

    def __init__(
        self,
        edits: Edits,
        by_name: Mapping[str, PhotoEdits],
        folder: PhotoFolder,
        keys: Mapping[str, AnswerKey],
        released_row: ReleasedRow,
    ) -> None:
        self._edits, self._present, self._folder = edits, by_name, folder
        self._keys, self._released_row = keys, released_row
        choices = (name for name, key in keys.items() if key.type == "choice")
        self._in_any_spelling = {*choices, col.ENVIRONMENT, col.STATUS, col.JOB_RESULT}
        self._by_id = {row_id: one for one in edits.photos for row_id in one.rows}
        self._by_sha256 = {one.sha256: one for one in (*edits.photos, *by_name.values())}
        self._last_written = {
            _latest(one)[col.PHOTO]: one for one in (*edits.photos, *by_name.values()) if one.rows
        }

    def read(self, out: Path, earlier: Sequence[Path] = ()) -> None:
        ours = sorted(filter(Path.exists, (out / CSV, out / WORKBOOK)), key=os.path.getmtime)
        for file in (*earlier, *ours):
            digest = sha256_of(file)
            if digest not in (self._edits.written.get(file.name), self._edits.read.get(file.name)):
                try:
                    sheet = read_sheet(file, self._keys, self._edits.added)
                except InputError as error:
                    advice = "Nothing was changed. Mend it, or move it away to go on without it"
                    raise InputError(f"{error}. {advice}") from None
                self._take(file, sheet)
                self._edits.read[file.name] = digest

    def _take(self, file: Path, sheet: Sheet) -> None:
        taken, strangers = self._edits.taken.setdefault(file.name, {}), []
        added = [name for name in sheet.columns if self._is_added(name)]
        deleted = [name for name in self._edits.added if name not in added and file.name == CSV]
        for place, cells in sheet.rows:
            if not (found := self._as_written(cells, file)):
                strangers.append(cells.get(col.PHOTO) or place)
                continue
            photo, row_id, written = found
            before = written | taken.get(row_id, {})
            changed = {
                column: cell
                for column, cell in (dict.fromkeys(deleted, "") | cells).items()
                if column not in _NOT_READ
                and not self._is_same(column, before.get(column, ""), cell, sheet)
            }
            if changed:
                taken.setdefault(row_id, {}).update(changed)
                photo.edits |= self._meant(changed, before, photo.edits)
        if sheet.rows:
            kept = (name for name in self._edits.added if name not in deleted)
            self._edits.added = list(dict.fromkeys([*kept, *added]))
            self._edits.added = added_columns(self._edits, self._present.values(), self._keys)
        if strangers:
            log.warning(
                "%s has rows of no photo that it was written for: %s", file, name_some(strangers)
            )

    def _is_added(self, column: str) -> bool:
        return not column.startswith(col.MARK) and column not in self._keys

    def _is_same(self, column: str, written: str, found: str, sheet: Sheet) -> bool:
        if written == found or (column in self._in_any_spelling and plain(written) == plain(found)):
            return True
        return is_same(unguarded(written), found, sheet.saved)

    def _meant(self, changed: Cells, before: Cells, earlier: Cells) -> Cells:
        edits = dict(changed)
        if (verdict := _VERDICTS.get(plain(edits.get(col.STATUS, "")))) is not None:
            edits.setdefault(col.ADEQUATE, verdict)
            del edits[col.STATUS]
        for column in edits.keys() & _WORKED_OUT:
            if text := edits.pop(column):
                name = column.removeprefix(col.MARK)
                edits[f"your_{name}"] = text
                log.warning(
                    "%s: %r is worked out from the other columns, so %r is kept as your_%s.",
                    *(before.get(col.PHOTO), name, text[:40], name),
                )
        if col.FAULT in edits:
            replaced = (earlier.get(REPLACED_FAULTS), before.get(col.FAULT))
            edits[REPLACED_FAULTS] = "\n".join(filter(None, replaced))
        return edits

    def _as_written(self, cells: Cells, file: Path) -> tuple[PhotoEdits, str, Cells] | None:
        """The row's photo, a name for the row, and the cells that it had before any edit."""
        name, row_id = cells.get(col.PHOTO, ""), cells.get(col.ROW_ID, "").lower()
        by_id = self._by_id.get(row_id)
        if by_id and name == by_id.rows[row_id][col.PHOTO]:
            return by_id, row_id, by_id.rows[row_id]
        is_released = cells.keys().isdisjoint((col.ROW_ID, col.YOUR_EDITS, col.JOB_RESULT))
        # The current table is of the photos that review.json names, whatever a camera's clock says.
        saved_at = math.inf if file.name == CSV else file.stat().st_mtime
        if is_released and (released := self._released_row(cells, saved_at)):
            sha256, written = released
            photo = self._present.get(name)
            if not (photo and photo.sha256 == sha256) and not (
                photo := self._by_sha256.get(sha256)
            ):
                photo = self._by_sha256[sha256] = PhotoEdits(name, sha256)
                self._edits.photos.append(photo)
            return photo, name, written
        named = self._last_written.get(name) or self._named(name)
        if by_id and named in (None, by_id):  # a spreadsheet has changed the name
            return by_id, row_id, by_id.rows[row_id]
        if not named:
            return None
        if named.rows and (by_id or not row_id):  # a sort left the ids out, or they are deleted
            return named, next(reversed(named.rows)), _latest(named)
        # A row of another review, whose model's values are not at hand.
        theirs = set(map(plain, cells.get(col.YOUR_EDITS, "").split(";")))
        return (
            named,
            row_id or name,
            {
                column: cell if not self._is_added(column) else ""
                for column, cell in cells.items()
                if plain(col.heading(column, self._keys)) not in theirs
            },
        )

    def _named(self, name: str) -> PhotoEdits | None:
        row = Row(CSV, {PHOTO: name}, lambda column: set())
        try:
            return self._present.get(self._folder.named_by(row) or "") if name else None
        except InputError:  # it could be several
            return None


def say_unread(out: Path) -> None:
    tables = [path.name for path in sorted(out.glob("[!.~]*")) if path.suffix.lower() in _TABLES]
    read = (CSV, WORKBOOK)
    if others := [
        n for n in tables if n not in read and not n.startswith(("jobs", "review-edited"))
    ]:
        log.warning("Edits count only in %s or %s, and not in %s.", *read, name_some(others))


def _latest(photo: PhotoEdits) -> Cells:
    return next(reversed(photo.rows.values()))
