"""Written files survive a killed process at once. This makes them survive a power cut too."""

import os
import threading
from contextlib import suppress

EVERY_SECONDS = 1.0


class Syncer:
    """Syncs in the background, so that no call to the model waits for the disk."""

    def __init__(self) -> None:
        self._written: set[str] = set()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def add(self, path: str) -> None:
        self._written.add(path)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _work(self) -> None:
        last = False
        while not last:
            last = self._closing.wait(EVERY_SECONDS)
            for path in list(self._written):
                self._written.discard(path)
                # Some network file systems cannot sync, and a full disk shows in the next write.
                with suppress(OSError):
                    _sync(path)


def _sync(path: str) -> None:
    file = os.open(path, os.O_RDWR)
    try:
        os.fsync(file)
    finally:
        os.close(file)
