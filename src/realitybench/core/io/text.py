"""Open a text file in the encoding that it was saved with."""

import re
from array import array
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TextIO

from realitybench.core.errors import InputError
from realitybench.core.io import limits

SAMPLE_BYTES = 2**14
_WORD = re.compile(rb"[@-\xff]{3,}")  # in any code page; a lone sign says nothing of which
# A few accents fit many encodings about equally well, and Windows-1252 is by far the commonest.
HEAD_START = {"cp1252": 0.03}  # added to chardet's confidence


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
            advice = " for a JSON list; save it as JSON lines" * line.startswith("[")
            limits.check_bytes(f"{text.name}, line {number},", len(line), most, advice)
        yield line


def _encoding(path: Path, what: str) -> str:
    with path.open("rb") as file:
        start = file.read(4096)
    # Zero bytes mean UTF-16 or no text at all. Neither can be split into lines by its bytes.
    lines = _Lines(start, [], [1]) if b"\0" in start else _sorted_lines(path)
    if not lines.other:
        return "utf-8-sig"
    import chardet

    guesses = chardet.detect_all(
        lines.sample,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
        empty_input_encoding="cp1252",
    )
    best = max(guesses, key=lambda g: g["confidence"] + HEAD_START.get(g["encoding"] or "", 0))
    if not (encoding := best["encoding"]):
        raise InputError(f"{path} is not {what}")
    # In an Asian or Cyrillic encoding, a short line now and then is valid UTF-8 by chance.
    if len(lines.utf8) > (0 if encoding == "cp1252" else len(lines.other) // 10):
        raise InputError(
            f"{path}, line {lines.other[0]}: not UTF-8, although line {lines.utf8[0]} is; "
            "save the whole file as UTF-8"
        )
    return encoding


class _Lines(NamedTuple):
    sample: bytes  # the words that tell the encoding, which plain ASCII around them would drown
    utf8: Sequence[int]  # the numbers of the lines that are UTF-8, and not plain ASCII
    other: Sequence[int]


def _sorted_lines(path: Path) -> _Lines:
    sample, utf8, other = b"", array("L"), array("L")
    with path.open(encoding="latin-1") as text:  # a character for each byte
        for number, line in enumerate(lines_of(text), 1):
            try:
                if not line.isascii() and line.encode("latin-1").decode():
                    utf8.append(number)
            except UnicodeDecodeError as error:
                other.append(number)
                if len(sample) < SAMPLE_BYTES:
                    words = _WORD.findall(error.object)
                    sample += b"".join(word + b" " for word in words if not word.isascii())
    return _Lines(sample, utf8, other)
