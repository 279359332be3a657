"""Keep a command from writing over a file that is not an earlier output of its own."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from realitybench.core.errors import InputError


def check_replaceable(path: Path, is_ours: Callable[[Iterable[bytes]], bool]) -> None:
    """`is_ours` gets the file's lines, and may fail on what it cannot parse."""
    if not path.exists():
        return
    if path.is_file():
        with suppress(ValueError, LookupError, TypeError), path.open("rb") as lines:
            if is_ours(lines):
                return
    raise InputError(f"{path} exists and is not an earlier output; move it, or write elsewhere")
