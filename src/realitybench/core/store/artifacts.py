"""artifacts/: a run's images, each named after its item and its content."""

import hashlib
from pathlib import Path

from realitybench.core.io.files import safe_name, write_whole
from realitybench.core.io.images import file_ending

FOLDER = "artifacts"


def store_artifact(run: Path, item: str, content: bytes) -> str:
    """Gives the path within the run. Nothing points to the file until this has returned."""
    digest = hashlib.sha256(content).hexdigest()[:16]
    name = f"{FOLDER}/{safe_name(item)}-{digest}{file_ending(content)}"
    # With few system calls, since each costs an asking thread its turn. And without a Path, which
    # interns its parts: a new name for each call has Python rebuild that table again and again.
    try:
        with open(f"{run}/{name}", "xb", buffering=0) as file:  # noqa: PTH123
            left = memoryview(content)
            while left:
                left = left[file.write(left) :]
    except FileExistsError:
        if (run / name).read_bytes() != content:  # an earlier attempt was cut off
            write_whole(run / name, content)
    return name


def find_artifact(run: Path, name: str) -> Path:
    """Only the file's name counts, so that someone else's run cannot point outside itself."""
    return run / FOLDER / Path(name).name


def is_intact(path: Path) -> bool:
    """Whether the file still has the content that it is named after."""
    content = path.read_bytes() if path.is_file() else b""
    return path.stem.endswith(hashlib.sha256(content).hexdigest()[:16])


def is_whole(path: Path, size: int) -> bool:
    return path.is_file() and path.stat().st_size == size
