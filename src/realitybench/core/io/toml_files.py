"""Read users' TOML files, each of which begins with its format's version."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from realitybench.core.errors import InputError
from realitybench.core.io.json_text import MOST_LEVELS, TooDeep, check_nesting
from realitybench.core.io.text import open_text

MOST_BYTES = 2**20

# The parser's time and memory grow with the square of a dotted key's parts.
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(f"(?:{_KEY_PART}){{{MOST_LEVELS}}}")

T = TypeVar("T")


def read_toml(path: Path, what: str, version: int, parse: Callable[[dict[str, Any]], T]) -> T:
    """An error from `parse` is passed on with the file's name."""
    try:
        with open_text(path, "TOML", MOST_BYTES) as file:
            text = file.read(MOST_BYTES)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path} has an unknown encoding; save it as UTF-8") from None
    try:
        stored = _parsed(text)
        if (given := stored.pop("format", None)) != version:
            if isinstance(given, int) and given > version:
                raise InputError("upgrade RealityBench to read it")
            hint = ", without quotes" if isinstance(given, str) else ""
            raise InputError(f"begin it with format = {version}{hint}")
        return parse(stored)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} is not {what}: {error}") from None


def _parsed(text: str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):
        raise TooDeep
    try:
        stored = tomllib.loads(text)
    except RecursionError:
        raise TooDeep from None
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+), column (\d+)", str(error))
        if place and text.split("\n")[int(place[1]) - 1].startswith("\xa0", int(place[2]) - 1):
            raise InputError(f"a no-break space stands {place[0]}; type a plain one") from None
        raise
    check_nesting(stored)
    return stored
