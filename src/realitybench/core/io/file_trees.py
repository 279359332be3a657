"""The files of a folder that a model has filled."""

import os
from collections.abc import Iterator
from pathlib import Path

MOST_BYTES, MOST_ENTRIES, MOST_LEVELS = 20 * 2**20, 2_000, 20

_INSTALLED = ("node_modules", "__pycache__")


class TooMuch(ValueError):
    def __str__(self) -> str:
        return (
            f"its files are past the limit of {MOST_BYTES // 2**20} MB, "
            f"{MOST_ENTRIES:,} files or {MOST_LEVELS} levels"
        )


def read_tree(folder: Path, root: Path) -> dict[str, bytes]:
    """By their paths from `root`, which has no link in it. Raises TooMuch."""
    files, size = {}, 0
    for count, path in enumerate(walk(folder, root), 1):
        is_file = path.is_file()
        size += path.stat().st_size if is_file else 0
        if size > MOST_BYTES or count > MOST_ENTRIES:
            raise TooMuch
        if is_file and os.access(path, os.R_OK):
            files[path.relative_to(root).as_posix()] = path.read_bytes()
    return files


def walk(folder: Path, root: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Without what is hidden or installed, and links that lead out or round in a circle."""
    real = Path(os.path.realpath(folder))
    is_open = real.is_relative_to(root) and os.access(real, os.R_OK | os.X_OK) and real.is_dir()
    if not is_open or real in above or (above and (real / "pyvenv.cfg").exists()):
        return
    if len(above) > MOST_LEVELS:
        raise TooMuch
    for path in sorted(folder.iterdir()):
        is_left_out = path.name.startswith(".") or path.name in _INSTALLED
        if not is_left_out and Path(os.path.realpath(path)).is_relative_to(root):
            yield path
            yield from walk(path, root, (*above, real))
