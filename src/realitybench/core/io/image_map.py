"""One JSON object from each item's id to its image's path, as GenEval 2 takes its images."""

import os
from collections.abc import Collection
from pathlib import Path

from realitybench.core.io.file_names import find_file
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.limits import MOST_HELD_BYTES
from realitybench.core.io.text import open_text


def read_image_map(path: Path, ids: Collection[str]) -> dict[str, str]:
    """Empty for any other file, which the table reader then reads or explains."""
    try:
        with open_text(path, "a map of images", MOST_HELD_BYTES) as file:
            start = file.read(4096).lstrip()
            found = start.startswith("{") and parse_json(start + file.read())
    except (OSError, ValueError):
        return {}
    if not isinstance(found, dict):
        return {}
    paths = {name.strip(): file for name, file in found.items() if isinstance(file, str)}
    if paths.keys().isdisjoint(set(ids) - {"id"}):
        return {}
    return {name: _found(path.parent, file) for name, file in paths.items()}


def _found(folder: Path, written: str) -> str:
    """From the map's folder, as in a table, or else from here, as GenEval 2 has it."""
    tries = [find_file(start, written) for start in (folder, Path())]
    return str(next(filter(os.path.isfile, tries), tries[0]))
