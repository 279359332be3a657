"""Writing files so that a crash leaves the old content or the new, and never half of one."""

import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def whole_file(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """A durable file also survives a power cut."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes, durable: bool = True) -> None:
    with whole_file(path, durable) as file:
        file.write(content)


def write_json(path: Path, data: object) -> None:
    write_whole(path, (json.dumps(data, indent=2) + "\n").encode())


def safe_name(text: str) -> str:
    """Text as part of a file name on any system."""
    return re.sub(r"[^\w.-]+", "-", text).strip(".-")[:50]
