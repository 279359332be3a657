"""The page on which people say yes or no to images, and the files that it exports."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from realitybench.core.errors import InputError, name_some
from realitybench.core.io.images import file_ending
from realitybench.core.io.tables import Table
from realitybench.core.pages import check_own_page, render_page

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
        check_own_page(folder, mark.encode())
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
        return render_page(template, folder, photos=photos, format=FORMAT, set=set_id, words=self)


def read_ratings(
    files: Iterable[Path], ids: Collection[str], column: Sequence[str], if_none: str
) -> Ratings:
    """A file without a `rater` column is one rater's. A later rating replaces an earlier one.

    `column` has the rating's name and its other names. `if_none` is said of a file of no use.
    """
    ratings: Ratings = defaultdict(dict)
    for file in files:
        unknown, changed, usable = [], [], 0
        for row in Table(file, {"id": (), column[0]: column[1:]}, {"rater": (), "format": ()}):
            if column[0] not in row:
                continue
            if "format" in row and row.number("format") > FORMAT:
                raise row.error("it has a later format; upgrade RealityBench to read it")
            if (name := row.text("id")) not in ids:
                unknown.append(name)
                continue
            own, said = ratings[row.text("rater", str(file))], row.flag(column[0])
            if own.get(name, said) != said:
                changed.append(name)
            own[name] = said
            usable += 1
        if not usable:
            raise InputError(f"{file} {if_none}")
        if unknown:
            log.warning("%s: ignored, as not among the images: %s", file, name_some(unknown))
        if changed:
            log.warning(
                "%s: rated twice under one name; the last counts: %s", file, name_some(changed)
            )
    return dict(ratings)
