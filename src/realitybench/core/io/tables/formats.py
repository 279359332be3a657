"""The records of a file in each format, each with its place in the file."""

import csv
import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.io import limits
from realitybench.core.io.json_text import TooDeep, parse_json
from realitybench.core.io.tables.cells import shown
from realitybench.core.io.text import lines_of, open_text

Record = tuple[str, list[tuple[str, Any]]]  # a place such as "line 3", and named cells
Lacking = Callable[[Iterable[object]], list[str]]  # the required columns that a header lacks
Grid = Iterator[tuple[int, Sequence[Any]]]

DELIMITERS = ",;\t|"
HEADER_WITHIN = 30  # rows; what stands above the header is a title

_PARQUET, _ZIP, _OLD_OFFICE = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def records(path: Path, lacking: Lacking) -> Iterator[Record]:
    """The content decides the format, since files get saved under the wrong ending."""
    limits.check_bytes(path, path.stat().st_size, limits.MOST_BYTES)
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == _PARQUET:
        return _parquet(path)
    if magic == _ZIP:
        return _workbook(path, lacking)
    if magic == _OLD_OFFICE:
        raise InputError(f"{path} is an old or password-protected Excel file; save it as .xlsx")
    with open_text(path) as text:
        start = text.read(4096).lstrip()
    if re.match(r"\[\s*[{\]]", start):
        return _json_list(path)
    if start.startswith("{") or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return _json_lines(path)
    return _delimited(path, lacking)


def _parquet(path: Path) -> Iterator[Record]:
    from realitybench.core.io.tables.parquet import parquet_rows

    for number, cells in enumerate(parquet_rows(path), 1):
        yield f"row {number}", cells


def _json_lines(path: Path) -> Iterator[Record]:
    with open_text(path) as text:
        _count(path, lines_of(text))
        text.seek(0)
        for number, line in enumerate(text, 1):
            # Joining files leaves byte-order marks on later lines.
            if content := line.lstrip("\ufeff").strip():
                yield _json_record(path, f"line {number}", _parse_json(path, content, number))


def _json_list(path: Path) -> Iterator[Record]:
    advice = " for a JSON list; save it as JSON lines"
    limits.check_bytes(path, path.stat().st_size, limits.MOST_HELD_BYTES, advice)
    with open_text(path) as text:
        entries = _parse_json(path, text.read(), 1)
    limits.check_rows(path, len(entries))
    for number, entry in enumerate(entries, 1):
        yield _json_record(path, f"entry {number}", entry)


def _count(path: Path, rows: Iterable[object]) -> None:
    limits.check_rows(path, sum(1 for _ in islice(rows, limits.MOST_ROWS + 1)))


def _parse_json(path: Path, text: str, line: int) -> Any:
    try:
        return parse_json(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {line + error.lineno - 1}"
        raise InputError(f"{place}: not JSON: {error.msg}, column {error.colno}") from None
    except TooDeep as error:
        raise InputError(f"{path}, line {line}: the JSON is {error}") from None
    except ValueError:
        raise InputError(f"{path}, line {line}: a number has too many digits") from None


def _json_record(path: Path, place: str, value: object) -> Record:
    if not isinstance(value, Mapping):
        raise InputError(f"{path}, {place}: expected a JSON object, not {value!r:.40}")
    return place, list(value.items())


def _delimited(path: Path, lacking: Lacking) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MOST_CELL_CHARACTERS))
    with open_text(path) as first:
        encoding = first.encoding  # finding it reads the whole file

    def grid(delimiter: str, strict: bool, unpad: bool = False) -> Grid:
        padding = re.compile(rf'(?<=") +(?=[{re.escape(delimiter)}\n]|$)')
        with path.open(encoding=encoding) as text:
            lines = (padding.sub("", line) if unpad else line for line in lines_of(text))
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
            line = 1
            try:
                for cells in reader:
                    yield line, cells
                    line = reader.line_num + 1
            except csv.Error as error:
                if "field limit" in str(error):
                    raise InputError(
                        f"{path}, line {line}: a cell is past the limit of "
                        f"{limits.MOST_CELL_CHARACTERS:,} characters, or its quote is not closed"
                    ) from None
                # Padding after a closing quote is harmless, but an open quote swallows rows.
                if unpad or not strict:
                    raise InputError(f"{path}, line {line}: broken quotes ({error})") from None
                yield from ((n, cells) for n, cells in grid(delimiter, True, True) if n >= line)

    headers = {delimiter: _header(grid(delimiter, False), lacking) for delimiter in DELIMITERS}
    delimiter = min(headers, key=lambda d: (len(lacking(headers[d][1])), -len(headers[d][1])))
    _count(path, grid(delimiter, False))
    return _below(headers[delimiter], grid(delimiter, True), path, "line", lacking)


def _workbook(path: Path, lacking: Lacking) -> Iterator[Record]:
    import openpyxl

    def grid(sheet: Any) -> Grid:
        sheet.reset_dimensions()  # some programs store a wrong size
        return enumerate((tuple(map(shown, row)) for row in sheet.iter_rows()), 1)

    try:
        with path.open("rb") as file:
            # The zip reader never gives more of a part than its stated size.
            unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            limits.check_unpacked(path, unpacked, limits.MOST_HELD_BYTES)
            with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            headers = {sheet: _header(grid(sheet), lacking) for sheet in book.worksheets}
            fitting = [sheet for sheet, (_, names) in headers.items() if not lacking(names)]
            if len(fitting) > 1:
                titles = " and ".join(repr(sheet.title) for sheet in fitting)
                raise InputError(f"{path}: the sheets {titles} each hold such a table; keep one")
            sheet = min(headers, key=lambda sheet: len(lacking(headers[sheet][1])))
            _check_sheet(path, grid(sheet))
            yield from _below(headers[sheet], grid(sheet), path, "row", lacking)
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{path} is not a readable .xlsx file: {error}") from None


def _check_sheet(path: Path, grid: Grid) -> None:
    """A workbook stores no empty row or cell, and each text only once."""
    size = 0
    for number, row in grid:
        limits.check_rows(path, number)
        if row:
            size += limits.CELL_BYTES * len(row) + sum(len(str(c)) for c in filter(None, row))
            limits.check_unpacked(path, size, limits.MOST_BYTES)


def _header(grid: Grid, lacking: Lacking) -> tuple[int, Sequence[Any]]:
    """The first of the top rows that names the most required columns."""
    rows = (row for row in islice(grid, HEADER_WITHIN) if any(row[1]))
    return min(rows, key=lambda row: len(lacking(row[1])), default=(0, ()))


def _below(
    header: tuple[int, Sequence[Any]], grid: Grid, path: Path, unit: str, lacking: Lacking
) -> Iterator[Record]:
    start, cells = header
    names = ["" if cell is None else str(cell) for cell in cells]
    while len(names) > 1 and not names[-1]:  # a spreadsheet may save thousands of empty columns
        names.pop()
    limits.check_columns(path, len(names))
    if names and (absent := lacking(names)):
        found = ", ".join(filter(None, names))
        raise InputError(f"{path}, {unit} {start}: no column {absent[0]}; found {found:.200}")
    for number, row in grid:
        if number <= start or row == cells:  # joining files repeats the header
            continue
        if unit == "line" and any(cell.strip() for cell in row[len(cells) :]):
            raise InputError(
                f"{path}, line {number}: {len(row)} values under {len(cells)} columns; "
                "put quotes around a value that holds the separator"
            )
        unnamed = [("", cell) for cell in filter(None, row[len(names) :])]
        yield f"{unit} {number}", [*zip_longest(names, row[: len(names)]), *unnamed]
