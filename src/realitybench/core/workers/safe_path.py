"""Keep the current folder out of the imports of the Pythons that we start."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

SETTING = "PYTHONSAFEPATH"


@contextmanager
def safe_path() -> Iterator[None]:
    """A worker would take a user's `random.py` or `queue.py` for the standard one, and die."""
    before = os.environ.get(SETTING)
    os.environ[SETTING] = "1"
    try:
        yield
    finally:
        if before is None:
            del os.environ[SETTING]
        else:
            os.environ[SETTING] = before
