"""An append-only file of JSON lines that survives being cut off at any byte."""

import json
import logging
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from realitybench.core.nesting import STORED_LEVELS, parse_json
from realitybench.core.run.fields import RECORD, misfit

log = logging.getLogger(__name__)

Record = dict[str, Any]


def read_journal(path: Path, keys: tuple[str, ...] = ()) -> Iterator[tuple[int, Record]]:
    """Each whole record about an item that also has these keys, with its offset."""
    if not path.exists():
        return
    with path.open("rb") as file:
        offset = 0
        for number, line in enumerate(file, 1):
            if (record := _parse(line)) is not None and all(key in record for key in keys):
                yield offset, record
            elif line.strip() and line.endswith(b"\n"):  # a torn last line is to be expected
                log.warning("%s, line %d is damaged, and is passed over", path, number)
            offset += len(line)


def _parse(line: bytes) -> Record | None:
    try:
        record = parse_json(line, STORED_LEVELS)
    except ValueError:
        return None
    is_record = isinstance(record, dict) and {"item", "repeat"} <= record.keys()
    return record if is_record and misfit(record, RECORD) is None else None


class Journal:
    """Safe across threads. The caller must keep other processes from writing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._file = path.open("a+b", buffering=0)
        self._end = self._mend_tail()

    def append(self, record: Record) -> int:
        """Gives the record's offset."""
        line = memoryview(json.dumps(record, separators=(",", ":")).encode() + b"\n")
        with self._lock:
            offset, written = self._end, 0
            try:
                while written < len(line):
                    written += self._file.write(line[written:])
            except BaseException:  # a full disk or Ctrl-C must not spoil the next record
                with suppress(OSError, ValueError):
                    self._file.truncate(offset)
                raise
            self._end += written
        return offset

    def read(self, offset: int) -> Record:
        with self.path.open("rb") as file:
            file.seek(offset)
            record: Record = json.loads(file.readline())
            return record

    def close(self) -> None:
        with self._lock:
            self._file.close()

    def _mend_tail(self) -> int:
        end, last = 0, b"\n"
        with self.path.open("rb") as file:
            for last in file:
                end += len(last)
        if last.endswith(b"\n"):
            return end
        if _parse(last) is not None:
            return end + self._file.write(b"\n")
        return self._file.truncate(end - len(last))
