"""Writing files so that a crash leaves the old content or the new, and never half of one."""

import json
import os
import re
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as file:
        file.write(content)


def write_json(path: Path, data: object) -> None:
    write_whole(path, (json.dumps(data, indent=2) + "\n").encode())


def cache_folder() -> Path:
    """For what can be made or fetched again. It need not exist yet."""
    if given := os.environ.get("REALITYBENCH_CACHE"):
        return Path(given).absolute()
    usual = {"win32": "AppData/Local", "darwin": "Library/Caches"}.get(sys.platform, ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / usual, "realitybench").absolute()


def safe_name(text: str) -> str:
    """Text as part of a file name on any system."""
    return re.sub(r"[^\w.-]+", "-", text).strip(".-")[:50]
