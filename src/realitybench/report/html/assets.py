"""The files beside a page: its items, in parts that load on demand, and its images.

Each is named after its content. So a page that is being replaced stays whole until the new one is
in place, no cache can serve a stale part, and a file that someone else put there is known as such.
"""

import base64
import hashlib
import json
import re
import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from realitybench.core.io.images import file_ending

FOLDER = "report-files"
INLINE_BYTES = 1_000_000  # with no more data than this, a page needs no file but its images
DOWNLOAD_BYTES = 4_000_000  # of one part, before it is compressed

# A cleaned image's name starts with the digest of its original.
_NAME = re.compile(r"(?:([0-9a-f]{20})-)?([0-9a-f]{20})\.(js|png|jpg|webp|gif)")
_DRAFT = re.compile(r"\.[0-9a-f]{32}\.part")
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def as_json(data: object) -> str:
    """Safe inside a script element too."""
    return _ENCODER.encode(data).replace("<", "\\u003c")


class Assets:
    def __init__(self, beside: Path) -> None:
        self.inline: list[str] = []
        self._folder = beside / FOLDER
        self._room = INLINE_BYTES
        self._kept: set[str] = set()
        names = (_NAME.fullmatch(path.name) for path in self._folder.glob("*-*"))
        self._cleaned = {name[1]: name[0] for name in names if name}

    def add_part(self, entries: list[str], may_inline: bool = True) -> str:
        """A list whose entries are JSON already. Gives the name that the page loads it by."""
        data = f"[{','.join(entries)}]"
        name = _digest(data.encode())
        # A page at file:// may not fetch JSON, but it may load a script.
        script = f'receive("{name}",{data});\n'
        self._room -= len(script) * may_inline
        if may_inline and self._room >= 0:
            self.inline.append(script)
        else:
            self._write(f"{name}.js", script.encode())
        return name

    def add_download(self, path: Path) -> list[str]:
        """From file://, a browser saves only what the page itself holds. Gives the file's parts."""
        with path.open("rb") as file:
            pieces = iter(lambda: file.read(DOWNLOAD_BYTES), b"")
            packed = (base64.b64encode(zlib.compress(piece, 1)).decode() for piece in pieces)
            return [self.add_part([as_json(text)], may_inline=False) for text in packed]

    def add_image(self, content: bytes) -> str:
        """Gives its address."""
        name = _digest(content) + file_ending(content)
        self._write(name, content)
        return f"{FOLDER}/{name}"

    def add_cleaned(self, original: bytes, way: str, clean: Callable[[], bytes]) -> str:
        """Cleaning is slow, so the copy that an earlier page made in the same way is used again."""
        key = _digest(way.encode() + original)
        name = self._cleaned.get(key)
        if not name or not (name in self._kept or _is_ours(self._folder / name)):
            content = clean()
            name = self._cleaned[key] = f"{key}-{_digest(content)}{file_ending(content)}"
            self._write(name, content)
        self._kept.add(name)
        return f"{FOLDER}/{name}"

    def sweep(self) -> None:
        """Remove what only earlier pages used."""
        if self._folder.is_symlink() or not self._folder.is_dir():
            return
        remove_drafts(self._folder)
        for path in self._folder.iterdir():
            if path.name not in self._kept and _is_ours(path):
                path.unlink(missing_ok=True)
        with suppress(OSError):
            self._folder.rmdir()  # if it is empty

    def _write(self, name: str, content: bytes) -> None:
        if name in self._kept:
            return
        self._kept.add(name)
        self._folder.mkdir(exist_ok=True)
        if not _is_ours(self._folder / name):
            # Not `write_whole`, since waiting for the disk once an image would take minutes.
            draft = self._folder / f".{uuid.uuid4().hex}.part"
            draft.write_bytes(content)
            draft.replace(self._folder / name)


def remove_drafts(folder: Path) -> None:
    """Those of a report that was killed."""
    for path in folder.glob(".*.part"):
        if _DRAFT.fullmatch(path.name):
            path.unlink(missing_ok=True)


def _is_ours(path: Path) -> bool:
    name = _NAME.fullmatch(path.name)
    if not name or path.is_symlink() or not path.is_file():
        return False
    content = path.read_bytes()
    if name[3] == "js":
        content = content.removeprefix(f'receive("{name[2]}",'.encode()).removesuffix(b");\n")
    return _digest(content) == name[2]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
