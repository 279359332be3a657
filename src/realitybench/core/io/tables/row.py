"""A row's cells as typed values, whether the file stores them as such or as text."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.io.json_text import TooDeep, check_nesting, parse_json
from realitybench.core.io.tables.cells import Altered

_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0"), False),
}
# Such as 1,234: a little over one, or over a thousand.
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_WITH_MARK = {
    ".": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}([, ']\d{3})+)(\.\d*)?(e[+-]?\d+)?", re.IGNORECASE),
    ",": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}([. ']\d{3})+)(,\d*)?(e[+-]?\d+)?", re.IGNORECASE),
}


def decimal_mark(text: str) -> str | None:
    """The decimal mark, if the text is a number with just one of the two."""
    marks = [mark for mark, number in _WITH_MARK.items() if number.fullmatch(text)]
    return marks[0] if len(marks) == 1 else None


@dataclass(frozen=True)
class Row:
    place: str  # the file and the line
    cells: Mapping[str, Any]  # empty cells are left out
    decimal_marks: Callable[[str], set[str]]

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def error(self, cause: object) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def value(self, column: str) -> Any:
        if column not in self.cells:
            raise self.error(f"{column!r} is empty")
        if isinstance(cell := self.cells[column], Altered):
            raise self.error(
                f"{column!r} {cell.how} by the spreadsheet ({cell}); "
                "format the column as text, and enter the value again"
            )
        return cell

    def text(self, column: str, default: str | None = None) -> str:
        if default is not None and column not in self.cells:
            return default
        value = self.value(column)
        if isinstance(value, Mapping | list):
            raise self.error(f"{column!r} must be text, not {value!r:.40}")
        if isinstance(value, float) and value.is_integer():  # a spreadsheet's 7 is 7.0
            value = int(value)
        return str(value).strip()

    def flag(self, column: str) -> bool:
        text = self.text(column)
        if text.lower() not in _FLAGS:
            raise self.error(f"{column!r} must be true or false, not {text!r:.40}")
        return _FLAGS[text.lower()]

    def number(self, column: str) -> float:
        # Typesetting leaves other spaces and a longer minus.
        text = re.sub(r"\s", " ", self.text(column)).replace("\N{MINUS SIGN}", "-")
        mark = self._mark(column, text) if isinstance(self.value(column), str) else "."
        if _WITH_MARK[mark].fullmatch(text) and re.match(r"[^e]*\d", text, re.IGNORECASE):
            plain = re.sub(rf"[^\d{mark}eE+-]", "", text).replace(",", ".")
            if math.isfinite(number := float(plain)):
                return number
        raise self.error(f"{column!r} must be a number, not {text!r:.40}")

    def integer(self, column: str) -> int:
        number = self.number(column)
        if not number.is_integer():
            raise self.error(f"{column!r} must be a whole number, not {self.text(column)!r}")
        return int(number)

    def names(self, column: str) -> list[str]:
        """A list of simple names: a real list, or one as JSON, Python or NumPy prints it."""
        value = self.cells.get(column, [])
        if isinstance(value, list):
            return [str(name) for name in value]
        return re.findall(r"""[^\s\[\],;|'"]+""", self.text(column))

    def json(self, column: str) -> Any:
        value = self.value(column)
        try:
            if isinstance(value, str):
                return parse_json(value)
            check_nesting(value)  # Parquet nests too
            return value
        except TooDeep as error:
            raise self.error(f"{column!r} is {error}") from None
        except ValueError as error:
            raise self.error(f"{column!r} is not JSON: {error}") from None

    def _mark(self, column: str, text: str) -> str:
        ambiguous = _AMBIGUOUS.fullmatch(text)
        if not ambiguous:
            return decimal_mark(text) or "."
        marks = self.decimal_marks(column)
        if len(marks) == 1:
            return next(iter(marks))
        if not marks and ambiguous[1] == ".":
            return "."
        as_decimal, as_thousands = (text.replace(ambiguous[1], mark) for mark in (".", ""))
        raise self.error(
            f"{column!r} is {text}, which could be {as_decimal} or {as_thousands}; "
            "write the column with decimal points and no thousands separator"
        )
