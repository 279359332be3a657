"""A file as rows under the column names that the caller uses."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.io.limits import MOST_COLUMNS
from realitybench.core.io.tables.formats import records
from realitybench.core.io.tables.row import Row, decimal_mark

Columns = Mapping[str, Sequence[str]]  # each column's name, and its other accepted names


class Table:
    """Iterating reads the file. Other columns than those named here are ignored."""

    def __init__(self, path: Path, required: Columns, optional: Columns | None = None) -> None:
        self.path = path
        self._required = required
        self._columns = {
            _plain(name): column
            for column, others in {**required, **(optional or {})}.items()
            for name in (column, *others)
        }
        self._proper = {_plain(column) for column in self._columns.values()}
        self._marks: dict[str, set[str]] = {}

    def __iter__(self) -> Iterator[Row]:
        try:
            for place, named in records(self.path, self._lacking):
                if not all(_is_blank(value) for _, value in named):
                    yield self._row(f"{self.path}, {place}", named)
        except UnicodeError:
            raise InputError(f"{self.path} has an unknown encoding; save it as UTF-8") from None
        except OSError as error:
            raise InputError(f"{self.path} cannot be read: {error.strerror}") from None

    def _row(self, place: str, named: list[tuple[str, Any]]) -> Row:
        cells: dict[str, Any] = {}
        proper = {
            self._columns.get(_plain(name)) for name, _ in named if _plain(name) in self._proper
        }
        for name, value in named:
            column = self._columns.get(_plain(name))
            if column in proper and _plain(name) not in self._proper:
                continue  # a column's own name wins over its other names
            if column and not _is_blank(value) and cells.setdefault(column, value) != value:
                raise InputError(f"{place}: two columns give {column!r}, and they differ")
        for column in self._required:
            if column not in cells and not self._names(column, (name for name, _ in named)):
                raise InputError(f"{place}: no {self._describe(column)}")
        return Row(place, cells, self._decimal_marks)

    def _names(self, column: str, header: Iterable[object]) -> bool:
        return any(self._columns.get(_plain(name)) == column for name in header)

    def _lacking(self, header: Iterable[object]) -> list[str]:
        names = list(islice(header, MOST_COLUMNS))
        return [self._describe(c) for c in self._required if not self._names(c, names)]

    def _describe(self, column: str) -> str:
        return " or ".join(map(repr, (column, *self._required[column])))

    def _decimal_marks(self, column: str) -> set[str]:
        """The marks that a column's unambiguous numbers use. Read only if a number needs it."""
        if column not in self._marks:
            self._marks[column] = {m for row in self if (m := decimal_mark(row.text(column, "")))}
        return self._marks[column]


@lru_cache(maxsize=1024)
def _plain(name: object) -> str:
    return re.sub(r"[\W_]+", "", str(name)[:200]).casefold()


def _is_blank(value: object) -> bool:
    is_nan = value != value  # how pandas writes an empty cell
    return value is None or is_nan or (isinstance(value, str) and not value.strip())
