"""An append-only file of JSON lines that survives being cut off at any byte."""

import io
import json
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from realitybench.core.io.json_text import STORED_LEVELS, parse_json
from realitybench.core.io.records import load

log = logging.getLogger(__name__)

Record = dict[str, Any]


def read_journal(path: Path, kind: type) -> Iterator[tuple[int, Record]]:
    """Each whole record of the given schema, with its offset."""
    if not path.exists():
        return
    with path.open("rb") as file:
        offset = 0
        for number, line in enumerate(file, 1):
            if (record := _parse(line, kind)) is not None:
                yield offset, record
            elif line.strip() and line.endswith(b"\n"):  # a torn last line is to be expected
                log.warning("%s, line %d is damaged, and is passed over", path, number)
            offset += len(line)


def read_record(path: Path, offset: int, kind: type) -> Record:
    with path.open("rb") as file:
        file.seek(offset)
        record: Record = load(kind, json.loads(file.readline()), path)
        return record


def _parse(line: bytes, kind: type) -> Record | None:
    try:
        record: Record = load(kind, parse_json(line, STORED_LEVELS))
    except ValueError:
        return None
    return record


class Journal:
    """Safe across threads. The caller must keep other processes from writing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._file = path.open("a+b", buffering=0)
        self._opened_as, self._end = os.fstat(self._file.fileno()), self._mend_tail()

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

    def read(self, offset: int, kind: type) -> Record:
        """From the file that is open, whatever has its name by now."""
        with self._lock:
            reader = io.BufferedReader(self._file)
            reader.seek(offset)
            line = reader.readline()
            reader.detach()
        record: Record = load(kind, json.loads(line), self.path)
        return record

    def is_in_place(self) -> bool:
        with suppress(OSError):
            return os.path.samestat(self._opened_as, self.path.stat())
        return False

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
        if _parse(last, dict) is not None:
            return end + self._file.write(b"\n")
        return self._file.truncate(end - len(last))
