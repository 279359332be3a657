"""Open a text file in the encoding that it was saved with."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TextIO

from realitybench.core.errors import InputError
from realitybench.core.io import limits

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16's, with which it starts
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def open_text(
    path: Path,
    what: str = "a table in JSON lines, CSV, Parquet or .xlsx",
    most_bytes: int = limits.MOST_BYTES,
) -> TextIO:
    """Lines end at LF, CRLF or CR, and read as ending in LF."""
    limits.check_bytes(path, path.stat().st_size, most_bytes)
    return path.open(encoding=_encoding(path, what))


def lines_of(text: TextIO) -> Iterator[str]:
    most = limits.MOST_HELD_BYTES
    for number, line in enumerate(iter(partial(text.readline, most + 1), ""), 1):
        if len(line) > most:
            limits.check_bytes(f"{text.name}, line {number},", len(line), most)
        yield line


def _encoding(path: Path, what: str) -> str:
    with path.open("rb") as file:
        start = file.read(4096)
        for mark, encoding in _MARKS:
            if start.startswith(mark):
                return encoding
        if b"\0" in start:  # in UTF-16, every other byte of Latin text
            even, odd = start[::2].count(0), start[1::2].count(0)
            if max(even, odd) < len(start) / 4:
                raise InputError(f"{path} is not {what}")
            return "utf-16-le" if odd > even else "utf-16-be"
    with suppress(UnicodeDecodeError), path.open(encoding="utf-8") as text:
        while text.read(2**20):  # far quicker than by the line
            pass
        return "utf-8"
    first_utf8 = first_other = None
    with path.open(encoding="latin-1") as text:  # a character for each byte
        for number, line in enumerate(lines_of(text), 1):
            if not line.isascii():
                try:
                    line.encode("latin-1").decode()
                    first_utf8 = first_utf8 or number
                except UnicodeDecodeError:
                    first_other = first_other or number
    if first_utf8 and first_other:
        raise InputError(
            f"{path}, line {first_other}: not UTF-8, although line {first_utf8} is; "
            "save the whole file as UTF-8"
        )
    return "cp1252"
