"""Write CSV that a spreadsheet opens as it is meant, and in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import BinaryIO

LONGEST_CELL = 32_000  # a spreadsheet's holds 32,767 characters


def write_csv(file: BinaryIO, rows: Iterable[Sequence[object]]) -> None:
    # Excel needs the byte-order mark. The quotes keep it from splitting text at semicolons.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    text.detach()


def unguarded(text: str) -> str:
    """Without the ' that keeps a spreadsheet from taking it for a formula."""
    return re.sub(r"^'(?=\s*[=+@-])", "", text)


def as_written(value: object) -> str:
    """What a cell can hold of it."""
    text = str(value).replace("\0", "\\x00").encode(errors="backslashreplace").decode()
    return text[:LONGEST_CELL] + " [cut]" if len(text) > LONGEST_CELL else text


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = as_written(value)
    is_formula = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + text if is_formula else text
