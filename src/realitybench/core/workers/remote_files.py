"""Send work to a machine that shares no disk with this one.

Each file or folder that a job names by a Path travels with it, and the job gets the path of a copy.
"""

import io
import os
import pickle
import socket
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from realitybench.core.errors import InputError
from realitybench.core.io.digests import files_sha256

MOST_BYTES = 512 * 2**20  # of one file or folder

_SOURCES = ("**/*.py", "**/*.js", "**/*.toml")


class _Copy(NamedTuple):
    original: str
    files: Mapping[tuple[str, ...], bytes]  # by the path within a folder; a lone file has ()


@cache
def source_digest() -> str:
    package = Path(__file__).parents[2]
    return files_sha256(file for pattern in _SOURCES for file in package.glob(pattern))


def pack(function: Callable[..., Any], args: tuple[Any, ...]) -> bytes:
    """The last argument holds the jobs. Paths in the others are settings, and stay as they are."""
    *settings, jobs = args
    return _dump((function, settings), None) + _dump(jobs, _copy_of)


def do(packed: bytes) -> bytes:
    """On the other machine. Gives what `result_of` opens."""
    with tempfile.TemporaryDirectory(prefix="realitybench-") as made:
        root, originals = Path(made).resolve(), dict[str, str]()

        def unpack(copy: Any) -> Path:
            original, files = copy
            path = root / str(len(originals)) / "copy" / (Path(original).name or "folder")
            originals[str(path)] = original
            for parts, content in files.items():
                path.joinpath(*parts).parent.mkdir(parents=True, exist_ok=True)
                path.joinpath(*parts).write_bytes(content)
            return path

        def renamed(part: object) -> str | None:
            """A message must name the user's file, and not our copy of it."""
            if not (isinstance(part, str) and str(root) in part):
                return None
            for copy, original in originals.items():
                part = part.replace(copy, original)
            return part

        outcome: tuple[Any, Exception | None]
        try:
            source = io.BytesIO(packed)
            function, settings = _load(source)
            outcome = function(*settings, _load(source, unpack)), None
        except InputError as error:
            outcome = None, InputError(f"on the Ray node {socket.gethostname()}: {error}")
        except Exception as error:
            outcome = None, error
        return _dump(outcome, renamed if originals else None)


def result_of(done: bytes) -> Any:
    result, error = _load(io.BytesIO(done), str)
    if error:
        raise error
    return result


def _copy_of(part: object) -> _Copy | None:
    if not isinstance(part, Path):
        return None
    files, size = {}, 0
    for path in _files_in(part, part) if os.path.isdir(part) else [part]:  # noqa: PTH112
        try:
            if (size := size + path.stat().st_size) > MOST_BYTES:
                raise InputError(f"{part} is past the limit of 512 MB for sending to a Ray node")
            files[path.relative_to(part).parts] = path.read_bytes()
        except OSError:  # the job finds it missing, and says so in its own way
            continue
    return _Copy(str(part), files)


def _files_in(folder: Path, root: Path) -> Iterator[Path]:
    """Hidden files stay behind, as do links that lead out of the root or round in a circle."""
    for path in folder.iterdir():
        real = Path(os.path.realpath(path))
        if path.name.startswith(".") or not real.is_relative_to(root.resolve()):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and real not in (above.resolve() for above in path.parents):
            yield from _files_in(path, root)


def _dump(data: object, stand_in: Callable[[object], object] | None) -> bytes:
    import cloudpickle

    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        if stand_in:
            persistent_id = staticmethod(stand_in)

    packed = io.BytesIO()
    Packer(packed).dump(data)
    return packed.getvalue()


def _load(source: io.BytesIO, restore: Callable[[Any], object] | None = None) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, stand_in: Any) -> object:
            return restore and restore(stand_in)

    return Unpacker(source).load()
