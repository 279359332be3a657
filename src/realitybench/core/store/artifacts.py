"""artifacts/: a run's images and folders of files, each named after its item and its content."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from realitybench.core.io.file_trees import TooMuch, walk
from realitybench.core.io.files import safe_name, write_whole
from realitybench.core.io.images import file_ending

FOLDER = "artifacts"
BUILT = "dist"  # where, among a program's files, a built site is


def store_artifact(run: Path, item: str, content: bytes, opened: int | None = None) -> str:
    """Gives the path within the run. Nothing points to the file until this has returned.

    `opened` is the descriptor of the artifacts' folder, which follows it if the run is renamed.
    """
    name = f"{safe_name(item)}-{hashlib.sha256(content).hexdigest()[:16]}{file_ending(content)}"
    # With few system calls, since each costs an asking thread its turn. And without a Path, which
    # interns its parts: a new name for each call has Python rebuild that table again and again.
    path, opener = (
        name if opened else f"{run}/{FOLDER}/{name}",
        partial(os.open, mode=0o666, dir_fd=opened),
    )
    try:
        with open(path, "xb", opener=opener) as file:
            file.write(content)
    except FileExistsError:
        if not is_intact(run / FOLDER / name):  # an earlier attempt was cut off
            write_whole(run / FOLDER / name, content)
    return f"{FOLDER}/{name}"


def store_files(run: Path, item: str, files: Mapping[str, bytes], opened: int | None = None) -> str:
    """As `store_artifact`, for a folder."""
    digest = hashlib.sha256()
    for path, content in sorted(files.items()):
        digest.update(os.fsencode(path) + b"\0" + hashlib.sha256(content).digest())
    name = f"{safe_name(item)}-{digest.hexdigest()[:16]}"
    top = Path(name) if opened else run / FOLDER / name
    for path, content in files.items():
        for folder in reversed(Path(path).parents):
            with suppress(FileExistsError):
                os.mkdir(top / folder, dir_fd=opened)
        # Without truncating: another repeat may have left the same files, and be in grading.
        flags = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)
        with os.fdopen(os.open(top / path, flags, 0o666, dir_fd=opened), "wb") as file:
            file.write(content)
            file.truncate()
    return f"{FOLDER}/{name}"


def holds_all(folder: Path, size: int) -> bool:
    """Whether stored files are all there, and no link has taken their folder's place."""
    with suppress(TooMuch):
        paths = walk(folder, folder.parent.resolve() / folder.name)
        return sum(path.stat().st_size for path in paths if path.is_file()) == size
    return False


def find_artifact(run: Path, name: str) -> Path:
    """Only the file's name counts, so that someone else's run cannot point outside itself."""
    return run / FOLDER / Path(name).name


def is_intact(path: Path) -> bool:
    """Whether the file still has the content that it is named after."""
    content = path.read_bytes() if path.is_file() else b""
    return path.stem.endswith(hashlib.sha256(content).hexdigest()[:16])


def is_whole(path: Path, size: int) -> bool:
    return path.is_file() and path.stat().st_size == size
