"""A workbook's cell as its user sees it, and the cells that a spreadsheet has changed for good."""

import re
from datetime import datetime, time
from typing import Any, NamedTuple

_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff])_")  # a control character, or _ itself
_ZEROS = re.compile(r"0{2,}")
_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')  # within a number format
MOST_DIGITS = 15  # that a spreadsheet keeps of a number


class Altered(NamedTuple):
    """What was typed into the cell cannot be told from what it holds."""

    value: str
    how: str

    def __str__(self) -> str:
        return self.value


def shown(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)
    if isinstance(value, datetime):
        # Typing 3-4 or MAR1 gives a date in a format without its year or its day.
        if not {"d", "y"} <= set(_LITERALS.sub("", cell.number_format).lower()):
            return Altered(str(value.date()), "has been turned into a date")
        return str(value.date() if value.time() == time() else value)
    if type(value) in (int, float) and float(value).is_integer():
        if abs(value) >= 10**MOST_DIGITS and value == float(f"{value:.{MOST_DIGITS}g}"):
            return Altered(f"{value:.0f}", f"has lost its digits after the {MOST_DIGITS}th")
        if _ZEROS.fullmatch(cell.number_format):
            return f"{int(value):0{len(cell.number_format)}}"
    return value
