"""The page on which people rate a set's frames, and the files that it exports."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from realitybench.core.errors import InputError, name_some
from realitybench.core.io.images import file_ending
from realitybench.core.io.tables import Table
from realitybench.core.run.selection import Selection
from realitybench.core.types import ItemSet
from realitybench.photo.briefs import VERDICT, built_in_briefs
from realitybench.photo.pages import check_page, write_page
from realitybench.photo.sets.photo_folder import tables_in

log = logging.getLogger(__name__)

FORMAT = 1

Ratings = dict[str, dict[str, bool]]  # by rater, then by frame


def write_rating_page(
    items: ItemSet, limit: int | None, folder: Path, without_metadata: Callable[[Path], bytes]
) -> tuple[Path, int]:
    """The page, and the number of its photos. It holds no verdict, stratum or measurement."""
    check_page("rating.html", folder)
    shuffled = [slot.item for slot in Selection(limit=limit).slots(items)]
    (folder / "images").mkdir(parents=True, exist_ok=True)
    photos = []
    for item in sorted(shuffled, key=lambda item: item.truth.environment):  # one rule at a time
        content = without_metadata(item.images[0])
        name = f"images/{hashlib.sha256(content).hexdigest()[:16]}{file_ending(content)}"
        (folder / name).write_bytes(content)
        photos.append({"id": item.id, "environment": item.truth.environment, "image": name})
    requirements = {name: brief.requirement for name, brief in built_in_briefs().items()}
    values = {"format": FORMAT, "set": items.digest[:16], "requirements": requirements}
    return write_page("rating.html", folder, photos=photos, **values), len(photos)


def read_ratings(paths: Sequence[Path], ids: Collection[str]) -> Ratings:
    """A file without a `rater` column is one rater's. A later rating replaces an earlier one."""
    ratings: Ratings = defaultdict(dict)
    for file in (file for path in paths for file in _files(path)):
        unknown, changed, usable = [], [], 0
        columns = {"id": (), VERDICT: ("acceptable", "rating")}
        for row in Table(file, columns, {"rater": (), "format": ()}):
            if VERDICT not in row:
                continue
            if "format" in row and row.number("format") > FORMAT:
                raise row.error("it has a later format; upgrade RealityBench to read it")
            if (name := row.text("id")) not in ids:
                unknown.append(name)
                continue
            own, said = ratings[row.text("rater", str(file))], row.flag(VERDICT)
            if own.get(name, said) != said:
                changed.append(name)
            own[name] = said
            usable += 1
        if not usable:
            raise InputError(f"{file} rates none of the set's frames; name the rated set as --data")
        if unknown:
            log.warning("%s: ignored, as not among the frames: %s", file, name_some(unknown))
        if changed:
            log.warning(
                "%s: rated twice under one name; the last counts: %s", file, name_some(changed)
            )
    return dict(ratings)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (files := tables_in(path)):
        raise InputError(f"{path} holds no rater's file")
    return files
