"""How large a table may be. Each is checked before the first row is handed out."""

from pathlib import Path

from realitybench.core.errors import InputError

MOST_BYTES = 2048 * 2**20  # on disk, and with all that is packed or shared written out
MOST_HELD_BYTES = 256 * 2**20  # of what is read whole: a line, a JSON list, a workbook's XML
MOST_CELL_CHARACTERS = 64 * 2**20
MOST_ROWS = 2_000_000
MOST_COLUMNS = 1_000
CELL_BYTES = 8  # what even an empty cell takes in memory


def check_bytes(what: object, size: int, most: int, advice: str = "") -> None:
    if size > most:
        raise InputError(f"{what} is past the limit of {most // 2**20:,} MB{advice}")


def check_unpacked(path: Path, size: int, most: int) -> None:
    check_bytes(f"{path}, unpacked,", size, most)


def check_rows(path: Path, rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"{path} is past the limit of {MOST_ROWS:,} rows; split it")


def check_columns(path: Path, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"{path} is past the limit of {MOST_COLUMNS:,} columns")
