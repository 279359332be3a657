"""The page on which people say yes or no to images, and the files that it exports."""

import hashlib
import logging
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from realitybench.core.errors import InputError, name_some
from realitybench.core.io.file_names import composed
from realitybench.core.io.images import file_ending
from realitybench.core.io.tables import Row, Table
from realitybench.core.io.tables.writing import unguarded
from realitybench.core.pages import INDEX, check_own_page, render_page

log = logging.getLogger(__name__)

FORMAT = 1

Ratings = dict[str, dict[str, bool]]  # by rater, then by image


class RatedImage(NamedTuple):
    id: str
    path: Path
    heading: str
    requirement: str
    points: Sequence[tuple[str, str]] = ()  # questions, each with the answer that it must have


@dataclass(frozen=True)
class RatingPage:
    """Its words."""

    title: str
    noun: str
    about: str
    yes: str
    no: str
    column: str  # of the exported file
    file: str  # how its name begins

    def write(
        self,
        folder: Path,
        set_id: str,
        images: Iterable[RatedImage],
        without_metadata: Callable[[Path], bytes],
    ) -> Path:
        """A browser keeps a rater's progress under `set_id`."""
        mark = f"<title>{self.title}</title>\n<style>\n  * {{ box-sizing: border-box; }}"
        check_own_page(folder / INDEX, mark.encode())
        (folder / "images").mkdir(parents=True, exist_ok=True)
        photos = []
        for image in images:
            content = without_metadata(image.path)
            name = f"images/{hashlib.sha256(content).hexdigest()[:16]}{file_ending(content)}"
            (folder / name).write_bytes(content)
            photos.append(
                {n: v for n, v in image._asdict().items() if n != "path"} | {"image": name}
            )
        template = Path(__file__).with_suffix(".html")
        return render_page(
            template, folder / INDEX, photos=photos, format=FORMAT, set=set_id, words=self
        )


@dataclass
class _Export:
    """What one file says under one name."""

    file: Path
    rater: str
    time: float
    said: dict[str, bool | None] = field(default_factory=dict)  # None takes a rating back

    @property
    def age(self) -> tuple[float, int]:
        """Between files of the same time, a browser's (1) marks the later."""
        copy = re.search(r"\((\d{1,9})\)$", self.file.stem)
        return self.time, int(copy[1]) if copy else 0


def read_ratings(
    files: Iterable[Path], ids: Collection[str], column: Sequence[str], if_none: str
) -> Ratings:
    """A rater's newer export wins. A file without a `rater` column is one rater's.

    `column` has the rating's name and its other names. `if_none` is said of a file of no use.
    """
    files = list(files)
    exports = [export for file in files for export in _exports(file, ids, column, if_none)]
    said: dict[str, dict[str, bool | None]] = {export.rater: {} for export in exports}
    for export in sorted(exports, key=lambda export: export.age):
        own = said[export.rater]
        if changed := [name for name, new in export.said.items() if own.get(name, new) != new]:
            log.warning(
                "%s is the newer export of %s, and counts for: %s",
                *(export.file, export.rater, name_some(changed)),
            )
        own |= export.said
    ratings = {
        rater: kept
        for rater, own in said.items()
        if (kept := {name: rating for name, rating in own.items() if rating is not None})
    }
    if not ratings:
        raise InputError(f"there is no rating in {name_some(map(str, files))}")
    return ratings


def _exports(
    file: Path, ids: Collection[str], column: Sequence[str], if_none: str
) -> list[_Export]:
    exports: dict[tuple[str, float], _Export] = {}
    unknown, twice = [], []
    optional = dict.fromkeys(("rater", "format", "exported"), ())
    for row in Table(file, {"id": (), column[0]: column[1:]}, optional):
        if column[0] not in row and "exported" not in row:
            continue
        if "format" in row and row.number("format") > FORMAT:
            raise row.error("it has a later format; upgrade RealityBench to read it")
        if (name := unguarded(row.text("id"))) not in ids:
            unknown.append(name)
            continue
        rater = composed(unguarded(row.text("rater", "")))
        if not rater.strip("? "):  # all that a spreadsheet's code page leaves of another script
            rater = str(file)
        time = _time(row, file)
        own = exports.setdefault((rater, time), _Export(file, rater, time)).said
        rating = row.flag(column[0]) if column[0] in row else None
        if own.get(name, rating) != rating:
            twice.append(name)
        own[name] = rating
    if unknown and not exports:
        raise InputError(f"{file} {if_none}")
    if not exports:
        log.warning("%s holds no rating, and is passed over.", file)
    if unknown:
        log.warning("%s: ignored, as not among the images: %s", file, name_some(unknown))
    if twice:
        log.warning("%s: rated twice under one name; the last counts: %s", file, name_some(twice))
    return list(exports.values())


def _time(row: Row, file: Path) -> float:
    """The file's own, if the row has none or a spreadsheet has rewritten it."""
    with suppress(ValueError):
        stamp = datetime.fromisoformat(str(row.cells.get("exported")).strip())
        return stamp.replace(tzinfo=stamp.tzinfo or UTC).timestamp()
    return file.stat().st_mtime
