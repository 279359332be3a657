"""The files beside a page: its items, in parts that load on demand, and its images.

Each is named after its content. So a page that is being replaced stays whole until the new one is
in place, and no cache can serve a stale part.
"""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path

FOLDER = "report-files"
INLINE_BYTES = 1_000_000  # with no more data than this, a page needs no file but its images

_OURS = re.compile(r"[0-9a-f]{20}\.(js|png|jpg|webp|gif)")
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

    def add_part(self, entries: list[str]) -> str:
        """A list whose entries are JSON already. Gives the name that the page loads it by."""
        data = f"[{','.join(entries)}]"
        name = _digest(data.encode())
        # A page at file:// may not fetch JSON, but it may load a script.
        script = f'receive("{name}",{data});\n'
        self._room -= len(script)
        if self._room >= 0:
            self.inline.append(script)
        else:
            self._write(f"{name}.js", script.encode())
        return name

    def add_image(self, content: bytes, ending: str) -> str:
        """Gives its address."""
        name = _digest(content) + ending
        self._write(name, content)
        return f"{FOLDER}/{name}"

    def sweep(self) -> None:
        """Remove what only earlier pages used."""
        if self._folder.is_symlink() or not self._folder.is_dir():
            return
        for path in self._folder.iterdir():
            if _OURS.fullmatch(path.name) and path.name not in self._kept:
                path.unlink(missing_ok=True)
        with suppress(OSError):
            self._folder.rmdir()  # if it is empty

    def _write(self, name: str, content: bytes) -> None:
        if name in self._kept:
            return
        self._kept.add(name)
        self._folder.mkdir(exist_ok=True)
        path = self._folder / name
        if path.is_symlink() or not path.is_file() or path.read_bytes() != content:
            path.unlink(missing_ok=True)
            path.write_bytes(content)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
