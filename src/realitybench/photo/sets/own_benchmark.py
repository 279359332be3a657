"""A firm's own benchmark: a folder of photos, a table of truth, and a brief."""

import logging
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from realitybench.core.errors import InputError, name_some, suggest
from realitybench.core.io.tables import Row, Table
from realitybench.core.io.tables.writing import unguarded
from realitybench.core.io.toml_files import read_toml
from realitybench.core.types import Item
from realitybench.photo.briefs import (
    VERDICT,
    AnswerKey,
    Brief,
    brief_files,
    briefs_in,
    built_in_briefs,
    read_brief,
    review_briefs,
)
from realitybench.photo.grading.answer_matching import entry_of, plain_text
from realitybench.photo.grading.truth import Truth
from realitybench.photo.sets import photo_folder
from realitybench.photo.sets.photo_folder import (
    ENVIRONMENT,
    NO_ENVIRONMENT,
    PHOTO,
    PhotoFolder,
    environment_named,
)
from realitybench.photo.sets.set_folder import ITEMS

log = logging.getLogger(__name__)

MOST_NAMED = 50

_NO_VALUE = ("", "n/a", "#n/a", "-", "\N{EN DASH}", "?")
_TRUTH_NAMES = ("truth", "review")  # of the table, the likelier first
_ROW_ID = "row_id"  # the column by which a review knows its rows
_PADDED = re.compile(r"\s*0\d+\s*")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)  # a spreadsheet's long number


def is_own_benchmark(path: Path) -> bool:
    """`path` is its folder, its brief, or its table."""
    if path.is_dir():
        is_set = (path / ITEMS).exists() or any(path.glob("**/*.parquet"))
        return not is_set and bool(brief_files(path) or photo_folder.tables_in(path))
    if path.suffix.lower() in photo_folder.TABLE_ENDINGS:
        return bool(brief_files(path.parent)) or path.stem.lower() in _TRUTH_NAMES
    return path.suffix.lower() == ".toml"


def own_briefs(folder: Path, briefs_at: Path | None) -> dict[str, Brief]:
    """Those at `briefs_at`, or else any in the photos' folder. A checklist may lie among them."""
    place = briefs_at or folder
    files = [file for file in brief_files(place) if not _is_checklist(file)]
    if briefs_at and not files:
        return briefs_in(briefs_at)
    return {file.stem: read_brief(file) for file in files}


def _is_checklist(path: Path) -> bool:
    with suppress(InputError):  # reading it as a brief says what is wrong
        names = read_toml(path, "TOML", 1, set)
        return bool(names) and names <= {"photos", "faults", "no_faults"}
    return False


def read_own_benchmark(path: Path, briefs_at: Path | None) -> tuple[list[Item], list[str]]:
    home = path if path.is_dir() else path.parent
    if all((home / mark).is_file() for mark in photo_folder.OUR_FOLDER_MARKS):
        raise InputError(
            f"{path} is a review's, which has only previews; copy its review.csv into the "
            "photos' folder as truth.csv, and give that folder as --data"
        )
    folder = PhotoFolder(home)
    folder.say_passed_over()
    briefs_at = briefs_at or (path if path.suffix.lower() == ".toml" else None)
    own = own_briefs(home, briefs_at)
    table = (
        path if path.suffix.lower() in photo_folder.TABLE_ENDINGS else _truth_table(folder.folder)
    )
    items: dict[str, Item] = {}
    absent, unjudged = [], []
    rows = list(map(_unguarded, _rows(table, own)))
    padded = {c for row in rows for c, cell in row.cells.items() if _PADDED.fullmatch(str(cell))}
    for row in rows:
        if (name := folder.named_by(row)) is None:
            written = PureWindowsPath(row.text(PHOTO))  # a report shows the note, so no full path
            absent.append(written.name if written.root else row.text(PHOTO))
            continue
        if _is_reviewed(row) and row.text(ENVIRONMENT, NO_ENVIRONMENT) == NO_ENVIRONMENT:
            unjudged.append(name)
            continue
        item = _item(row, name, folder.photos[name], _brief(row, name, folder, own), padded)
        if _is_reviewed(row) and VERDICT not in row and not item.truth.answers:
            unjudged.append(name)
            continue
        if items.setdefault(name, item) != item:
            raise row.error(f"an earlier row gives another truth for {name}")

    left_out = {
        "rows without a photo": absent,
        "photos without a row": sorted(folder.photos.keys() - items.keys() - set(unjudged)),
        "photos that the review has no truth for": unjudged,
        "photos that cannot be read": [
            n for n, i in items.items() if not photo_folder.is_readable(i.images[0])
        ],
    }
    kept = [items[name] for name in sorted(items.keys() - left_out["photos that cannot be read"])]
    notes = [
        f"Left out, {what} ({len(names):,}): {name_some(names, MOST_NAMED)}"
        for what, names in left_out.items()
        if names
    ] + _keys_without_truth(kept, table)
    if kept and len(own) == 1 and not any(item.truth.environment in own for item in kept):
        notes.append(
            f"No photo is judged by your brief {next(iter(own))!r}, since their paths or rows "
            f"name built-in environments. To use it, name it in a column {ENVIRONMENT!r}."
        )
    for note in notes:
        log.warning("%s", note)  # now, before anything is paid for
    return kept, notes


def _truth_table(folder: Path) -> Path:
    tables = photo_folder.tables_in(folder)
    for name in _TRUTH_NAMES:
        tables = [table for table in tables if table.stem.lower() == name] or tables
    if not tables:
        raise InputError(f"{folder} has a brief but no truth.csv")
    if len(tables) > 1:
        names = name_some(table.name for table in tables)
        raise InputError(f"{folder} has several tables ({names}); pass the truth's as --data")
    return tables[0]


def _rows(table: Path, own: Mapping[str, Brief]) -> Table:
    briefs = (*{**built_in_briefs(), **own}.values(), *review_briefs().values())
    keys = {name: () for brief in briefs for name in brief.keys}
    for name in keys.keys() & {PHOTO, ENVIRONMENT}:
        raise InputError(f"an answer key cannot be called {name!r}: the truth has such a column")
    others = {PHOTO: photo_folder.PHOTO_NAMES, VERDICT: ("acceptable", "accepted")}
    required = {column: [n for n in names if n not in keys] for column, names in others.items()}
    return Table(table, required, {ENVIRONMENT: (), _ROW_ID: (), **keys})


def _unguarded(row: Row) -> Row:
    """A review's CSV has a ' before text that a spreadsheet would take for a formula."""
    cells = {
        column: unguarded(cell) if isinstance(cell, str) else cell
        for column, cell in row.cells.items()
    }
    return Row(row.place, cells, row.decimal_marks)


def _is_reviewed(row: Row) -> bool:
    return bool(re.fullmatch(r"row-[0-9a-f]{12}", str(row.cells.get(_ROW_ID)).strip()))


def _brief(row: Row, name: str, folder: PhotoFolder, own: Mapping[str, Brief]) -> Brief:
    # A review's row answers the brief that the review asked with.
    known = {**(review_briefs() if _is_reviewed(row) else built_in_briefs()), **own}
    if ENVIRONMENT in row:
        try:
            return known[environment_named(row.text(ENVIRONMENT), known)]
        except InputError as error:
            raise row.error(error) from None
    lone = next(iter(own)) if len(own) == 1 else None
    if (
        found := photo_folder.environment_in(name, known, loosely=False)
        or lone
        or photo_folder.environment_in(folder.folder.name, known, loosely=False)
        or photo_folder.environment_in(name, known)
        or photo_folder.environment_in(folder.folder.name, known)
    ):
        return known[found]
    raise row.error(
        f"no brief is named by the path {name}; add a column {ENVIRONMENT!r}, "
        "or put a .toml brief of your own in the folder"
    )


def _item(row: Row, name: str, image: Path, brief: Brief, padded: Collection[str]) -> Item:
    """`padded` has the columns in which some number has kept its leading zeros."""
    keys = brief.unworded_keys
    answers = {
        name: answer_in(row, name, key)
        for name, key in keys.items()
        if not is_no_value(row.text(name, ""), key)
    }
    for key, answer in answers.items():
        # A spreadsheet may have taken the zeros off its front.
        if keys[key].type == "text" and re.fullmatch(r"[1-9]\d*", answer):
            keys[key] = replace(keys[key], type="digits", zeros_kept=key in padded)
    judged = VERDICT in row
    acceptable = row.flag(VERDICT) if judged else True
    truth = Truth(brief.name, True, acceptable, judged, True, answers, own_keys=keys)
    tags = {"environment": (brief.name,), "domain": (brief.domain,)}
    return Item(name, brief.prompt, truth, (image,), tags)


def is_no_value(written: str, key: AnswerKey) -> bool:
    return written.lower() in _NO_VALUE and written.lower() not in map(str.lower, key.choices)


def answer_in(row: Row, name: str, key: AnswerKey) -> Any:
    if key.type == "list":
        return _entries(row, name, key)
    if key.type == "choice":
        written = row.text(name)
        for same in (str, plain_text):
            if found := [choice for choice in key.choices if same(choice) == same(written)]:
                return found[0]
        raise row.error(f"{name!r} cannot be {written!r:.40}; {suggest(written, key.choices)}")
    if key.type == "text":
        value = row.value(name)
        is_rounded = type(value) in (int, float) and abs(value) >= 1e15  # past its 15 digits
        if is_rounded or _ROUNDED.fullmatch(str(value).strip()) or hasattr(value, "isoformat"):
            raise row.error(
                f"{name!r} is {value}: a spreadsheet has taken it for a number or a date; "
                "format the column as text and enter it again"
            )
        return row.text(name)
    return {"boolean": row.flag, "integer": row.integer, "number": row.number}[key.type](name)


def _entries(row: Row, name: str, key: AnswerKey) -> list[Any]:
    """As JSON, or as `Kitchen: 20; Dryer: 30`."""
    written = row.text(name)
    if written.startswith("["):
        entries: list[Any] = row.json(name)
        if any(entry_of(key, entry) is None for entry in entries):
            raise row.error(f"{name!r} must be a {key.form}")
        return entries
    entries = []
    for entry in filter(None, map(str.strip, re.split(r"[;\n]", written))):
        parts = [part.strip() for part in entry.rsplit(":", len(key.fields) - 1)]
        if key.fields and len(parts) != len(key.fields):
            raise row.error(f"{entry!r:.40} in {name!r} must be like {': '.join(key.fields)}")
        fields = Row(row.place, dict(zip(key.fields, parts, strict=False)), lambda column: set())
        entries.append(
            {n: answer_in(fields, n, AnswerKey(t)) for n, t in key.fields.items()} or entry
        )
    return entries


def _keys_without_truth(items: list[Item], table: Path) -> list[str]:
    """A misspelt column would otherwise pass unnoticed."""
    wanted = {
        n for item in items for n, key in item.truth.own_keys.items() if key.scored != "never"
    }
    lacking = sorted(wanted - {name for item in items for name in item.truth.answers})
    return [f"Not scored, since {table.name} has no value for it: {name}" for name in lacking]
