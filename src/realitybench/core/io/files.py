"""Writing files so that a crash leaves the old content or the new, and never half of one."""

import errno
import itertools
import json
import logging
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from realitybench.core.errors import InputError

log = logging.getLogger(__name__)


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


@contextmanager
def lock_folder(folder: Path, wait: bool = False) -> Iterator[None]:
    """Make it if need be, and keep other processes from writing it until this one ends."""
    import filelock

    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a folder is needed")
    make_writable(folder)
    try:
        lock = filelock.FileLock(folder / ".lock", blocking=wait).acquire()
    except filelock.Timeout:
        raise InputError(f"another process is writing {folder}") from None
    with lock:
        yield


def make_writable(folder: Path) -> None:
    """Make it if need be. Raises InputError unless a file can be made in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        raise InputError(f"{folder} cannot be written: {error.strerror}") from None


def cache_folder() -> Path:
    """For what can be made or fetched again. It need not exist yet."""
    from platformdirs import user_cache_path

    given = os.environ.get("REALITYBENCH_CACHE")
    return Path(given or user_cache_path("realitybench", False, opinion=False)).absolute()


def safe_name(text: str) -> str:
    """Text as part of a file name on any system."""
    return re.sub(r"[^\w.-]+", "-", text).strip(".-")[:50]


def set_aside(path: Path) -> None:
    """A person's corrections to a file that we wrote must outlive the next command."""
    names = (path.with_stem(f"{path.stem}-edited-{n}") for n in itertools.count(1))
    kept = path.rename(next(name for name in names if not name.exists()))
    log.warning("%s had been edited, and is kept as %s.", path.name, kept)
