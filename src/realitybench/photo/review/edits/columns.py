"""The columns of review.csv, and its rows as a person has saved them."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.io.tables.cells import Altered
from realitybench.core.io.tables.formats import records
from realitybench.core.io.tables.writing import unguarded
from realitybench.core.io.text import open_text
from realitybench.photo.review.edits.cells import Saved, is_same

CSV = "review.csv"
WORKBOOK = "review.xlsx"

# Within a row, our columns have a mark that keeps them apart from a brief's keys and added columns.
MARK = "review:"
PHOTO, JOB, ENVIRONMENT = "review:photo", "review:job", "review:environment"
STATUS, ADEQUATE, REASON = "review:status", "review:adequate", "review:reason"
FAULT, DETAIL = "review:fault", "review:detail"
JOB_RESULT, JOB_WHY = "review:job_result", "review:job_why"
YOUR_EDITS, ROW_ID = "review:your_edits", "review:row_id"
FIRST = (PHOTO, JOB, JOB_RESULT, ENVIRONMENT, STATUS, ADEQUATE, REASON, FAULT, DETAIL)
LAST = (JOB_WHY, YOUR_EDITS, ROW_ID)
UNNAMED = "note"  # takes what is typed under no heading

_OF_A_TRUTH = (PHOTO, ENVIRONMENT, ADEQUATE)
_RELEASED = (*_OF_A_TRUTH, STATUS, DETAIL)  # all that 0.1.0 had

Cells = dict[str, str]


def heading(column: str, keys: Collection[str]) -> str:
    """A key keeps its name where it can, so that the table can be read as a truth."""
    name = column.removeprefix(MARK)
    if name == column:
        return f"answer_{name}" if MARK + name.casefold() in _OF_A_TRUTH else name
    is_taken = column not in _OF_A_TRUTH and plain(name) in map(plain, keys)
    return f"review_{name}" if is_taken else name


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold() or name


@dataclass
class Sheet:
    columns: list[str]
    rows: list[tuple[str, Cells]]  # each with its place in the file
    saved: Saved


def read_sheet(path: Path, keys: Collection[str], added: Collection[str]) -> Sheet:
    """`keys` and `added` are the columns that it may have besides ours."""

    def lacking(header: Iterable[object]) -> list[str]:
        return [] if {"photo", "rowid"} & {plain(str(name)) for name in header} else ["'photo'"]

    try:
        found = list(records(path, lacking))
        saved = _how_saved(path, (cell for _, cells in found for _, cell in cells))
    except UnicodeError:
        raise InputError(f"{path} has an unknown encoding; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    header = [unguarded(name).strip() for name, _ in found[0][1]] if found else []
    columns, rows = _columns(header, keys, added, saved), []
    for place, named in found:
        texts = [None if cell is None else _text(cell) for _, cell in named]
        cells = {column: text or "" for column, text in zip(columns, texts, strict=False) if column}
        if loose := [
            text for (name, _), text in zip(named, texts, strict=True) if text and not name.strip()
        ]:
            cells[UNNAMED] = "; ".join(filter(None, [cells.get(UNNAMED), *loose]))
        if any(cells.values()):
            rows.append((place, cells))
    return Sheet(list(filter(None, columns)), rows, saved)


def _columns(
    header: Sequence[str], keys: Collection[str], added: Collection[str], saved: Saved
) -> list[str]:
    present, columns = set(map(plain, header)), list[str]()
    by_heading = {plain(heading(key, ())): key for key in keys}
    for ours in (*FIRST, *LAST):
        name = plain(ours.removeprefix(MARK))
        if f"review{name}" in present and ours not in _OF_A_TRUTH:
            by_heading[f"review{name}"] = ours
        elif ours in _RELEASED or "rowid" in present or name not in by_heading:
            by_heading[name] = ours
    for name in header:
        column = by_heading.get(plain(name), "")
        if name in keys and not column.startswith(MARK):
            column = name
        known = (one for one in (*added, *keys) if is_same(one, name, saved))
        column = column or (name if name in added else next(known, name.removeprefix(MARK)))
        while column and column in columns:
            column = name = f"{name} 2"
        columns.append(column)
    return columns


def _how_saved(path: Path, cells: Iterable[object]) -> Saved:
    with path.open("rb") as file:
        if file.read(2) == b"PK":
            return Saved()
    with open_text(path) as text:
        start, encoding = text.readline(10_000), text.encoding
    has_comma = any(re.fullmatch(r"\d+,\d\d?", str(cell)) for cell in cells)
    return Saved(encoding, has_comma or start.count(";") > start.count(","))


def _text(cell: object) -> str:
    if isinstance(cell, Altered) and cell.value.isdecimal():
        return f"{int(cell.value):.14E}"  # which no truth takes for a reading
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return unguarded(str(cell).lower() if isinstance(cell, bool) else str(cell)).strip()
