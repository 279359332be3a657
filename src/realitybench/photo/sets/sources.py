"""Where a set's rows and images are: a folder, a table, or a Hugging Face data set."""

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from realitybench.core.errors import InputError, first_line
from realitybench.core.io.file_names import composed, find_file
from realitybench.core.io.files import cache_folder, write_whole
from realitybench.core.io.images import file_ending
from realitybench.core.io.tables import Row
from realitybench.photo.sets.set_folder import ITEMS

ORIGINAL = "relantic/realitybench"
TAPE_CONFIGURATION = "tape_real"

# Where a folder's rows may be. The first pattern that finds any counts.
_TABLES = (ITEMS, "**/*.parquet", f"*/{ITEMS}", "*.jsonl")
_TAPE_TABLES = (
    *(f"**/{TAPE_CONFIGURATION}/{name}" for name in (ITEMS, "**/*.parquet", "*.jsonl")),
    *(f"**/*{TAPE_CONFIGURATION}*.{ending}" for ending in ("parquet", "jsonl")),
)
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_TABLE_ENDINGS = (".jsonl", ".json", ".parquet", ".csv", ".xlsx", ".toml")


class Source(NamedTuple):
    name: str  # finds it again from any directory
    path: Path  # a file or a folder

    @property
    def folder(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    def tables(self, tape: bool) -> list[Path]:
        if not self.path.is_dir():
            return [self.path]
        for pattern in (*_TAPE_TABLES, *_TABLES) if tape else _TABLES:
            found = sorted(file.relative_to(self.path) for file in self.path.glob(pattern))
            if files := [file for file in found if _belongs(file, tape)]:
                test_split = [file for file in files if re.search(r"\btest\b", str(file))]
                return [self.path / file for file in test_split or files]
        raise InputError(f"{self.path} holds no set: it has no {ITEMS}, Parquet or brief")

    def image(self, row: Row, table: Path) -> Path:
        """A set comes from someone else, and may not have a file outside it sent to a model."""
        value = row.value("image")
        content = value.get("bytes") if isinstance(value, dict) else value
        if isinstance(content, bytes):
            return _unpacked(content)
        name = value.get("path") if isinstance(value, dict) else value
        if not isinstance(name, str) or "\0" in name or len(name) > 1000:
            raise row.error("'image' must be a path, or an image embedded in Parquet")
        starts = (table.parent, self.folder)
        paths = [
            Path(os.path.realpath(find_file(start, name.strip().replace("\\", "/"))))
            for start in starts
        ]
        path = next(filter(os.path.isfile, paths), paths[0])
        if not path.is_relative_to(self.folder):
            raise row.error(f"the image {name!r} is outside the set's folder, {self.folder}")
        return path


def find_source(data: str) -> Source:
    path = Path(os.path.expanduser(data))  # noqa: PTH111 (Path raises on an unknown user)
    if os.path.lexists(path):
        # A link keeps its own folder: in Hugging Face's cache, it points to a nameless file.
        path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        return Source(str(path), path)
    if _HUB_NAME.fullmatch(data) and not path.parent.is_dir() and path.suffix not in _TABLE_ENDINGS:
        return Source(data, _downloaded(data))
    raise InputError(f"{data} does not exist")


def _belongs(file: Path, tape: bool) -> bool:
    is_aside = any(part.startswith(".") or part == "results" for part in file.parts)
    return not is_aside and (tape or TAPE_CONFIGURATION not in str(file))


def _cache() -> Path:
    return (cache_folder() / "photo").resolve()


def _unpacked(content: bytes) -> Path:
    name = hashlib.sha256(content).hexdigest()[:32] + file_ending(content)
    path = _cache() / "images" / name
    if not path.is_file() or path.stat().st_size != len(content):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
    return path


def _downloaded(name: str) -> Path:
    from huggingface_hub import snapshot_download

    folder = _cache() / "sets" / name
    try:
        snapshot_download(name, repo_type="dataset", local_dir=folder)
    except Exception as error:  # the hub's own errors, and those of its HTTP client
        raise InputError(
            f"{name} is no file or folder here, and could not be downloaded as a Hugging Face "
            f"data set ({first_line(error)}); if you have its files, pass their folder as --data"
        ) from None
    _remove_dropped(name, folder)
    return folder


def _remove_dropped(name: str, folder: Path) -> None:
    """A download leaves in place the files that the data set no longer has."""
    from huggingface_hub import list_repo_files

    try:
        listed = {composed(file) for file in list_repo_files(name, repo_type="dataset")}
    except Exception:  # without the hub, the set is as it was last downloaded
        return
    for path in list(folder.rglob("*")):
        file = composed(path.relative_to(folder).as_posix())
        if path.is_file() and file not in listed and not file.startswith(".cache/"):
            path.unlink(missing_ok=True)
