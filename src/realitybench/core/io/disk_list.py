"""Keep objects in a temporary file instead of in memory."""

import os
import pickle
import tempfile
import threading
import weakref
from array import array
from typing import Any


class DiskList:
    """One thread fills it, and any may read. The file has no name, and goes when the list does."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._ends = array("Q", [0])
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close).atexit = False

    def put(self, value: object) -> int:
        """Gives the place that `get` takes."""
        with self._lock:
            self._file.seek(self._ends[-1])
            pickle.dump(value, self._file)
            self._file.flush()
            self._ends.append(self._file.tell())
            return len(self._ends) - 2

    def get(self, place: int) -> Any:
        start, end = self._ends[place : place + 2]
        if hasattr(os, "pread"):  # needs no lock, which the asking threads would wait for
            return pickle.loads(os.pread(self._file.fileno(), end - start, start))
        with self._lock:
            self._file.seek(start)
            return pickle.load(self._file)
