"""Read users' TOML files, each of which begins with its format's version."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from realitybench.core.errors import InputError
from realitybench.core.tables.text import open_text

MOST_CHARACTERS = 1_000_000

T = TypeVar("T")


def read_toml(path: Path, what: str, version: int, parse: Callable[[dict[str, Any]], T]) -> T:
    """An error from `parse` is passed on with the file's name."""
    try:
        with open_text(path, "TOML") as file:
            text = file.read(MOST_CHARACTERS + 1)
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"it is past the limit of {MOST_CHARACTERS:,} characters")
        stored = tomllib.loads(text)
        if (given := stored.pop("format", None)) != version:
            if isinstance(given, int) and given > version:
                raise InputError("upgrade RealityBench to read it")
            raise InputError(f"begin it with format = {version}")
        return parse(stored)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    except (ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} is not {what}: {error}") from None
