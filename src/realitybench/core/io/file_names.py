"""Find the file or the id that a name means, after other programs have had their way with it."""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from unicodedata import normalize

_COPY = re.compile(r"( - Copy| copy( \d+)?)?( ?\(\d+\))?$")  # browsers, Explorer and Finder
_COMFYUI = re.compile(r"_\d{5,}_$")
_COUNTERS = (re.compile(r"[_-]\d+$"), re.compile(r"^\d{5}-(\d+-)?"))  # the last is A1111's


def composed(name: str) -> str:
    """macOS may store the é of a file name as two characters."""
    return normalize("NFC", name)


def find_file(folder: Path, written: str) -> Path:
    """The file that a table names, with either slash and either spelling of its accents."""
    names = dict.fromkeys((written, written.replace("\\", "/")))
    paths = [folder / name for name in names]
    paths += [folder / normalize(form, name) for name in names for form in ("NFC", "NFD")]
    return next(filter(os.path.isfile, paths), paths[0])


def ids_of_files(stems: Collection[str], ids: Collection[str]) -> dict[str, str]:
    """For each name that is an id with a counter added, that id. A name that fits two has none."""
    known, present = set(map(composed, ids)), set(map(composed, stems))
    # Where ids differ by a number alone, as cat and cat_2 do, cat_3 is more likely another item.
    are_numbered = any(_without_counter(name) & known for name in known)
    found = {}
    for stem in stems:
        if (name := composed(stem)) in known:
            continue
        original = _COPY.sub("", name, count=1)
        meant = {original, _COMFYUI.sub("", original)} & known
        if not meant and not are_numbered:
            meant = _without_counter(original) & known
            if meant & present:  # beside cat.png, cat_2.png may be anything
                continue
        if len(meant) == 1:
            found[stem] = meant.pop()
    return found


def ids_of_cells(cells: Collection[str], ids: Collection[str]) -> dict[str, str]:
    """A spreadsheet turns the id 00417 into 417. A number that fits two ids has none."""
    padded = defaultdict(list)
    for name in filter(str.isdecimal, ids):
        padded[name.lstrip("0") or "0"].append(name)
    return {
        cell: padded[cell][0]
        for cell in cells
        if len(padded.get(cell, ())) == 1 and padded[cell][0] not in cells
    }


def _without_counter(name: str) -> set[str]:
    return {counter.sub("", name) for counter in _COUNTERS} - {name}
