"""The page on which people rate a set's frames, and the files that it exports."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.pages import rating
from realitybench.core.pages.rating import RatedImage, RatingPage
from realitybench.core.pages.rating import Ratings as Ratings
from realitybench.core.run.selection import Selection
from realitybench.core.types import ItemSet
from realitybench.photo.briefs import VERDICT, built_in_briefs
from realitybench.photo.sets.photo_folder import tables_in

PAGE = RatingPage(
    title="Rate photos",
    noun="photo",
    about="Say whether each photo meets the requirement above it. Judge the photo and not the "
    "work: a clear photo of bad work is acceptable.",
    yes="Acceptable",
    no="Not acceptable",
    column=VERDICT,
    file="ratings",
)


def write_rating_page(
    items: ItemSet, limit: int | None, folder: Path, without_metadata: Callable[[Path], bytes]
) -> tuple[Path, int]:
    """The page, and the number of its photos. It holds no verdict, stratum or measurement."""
    shuffled, briefs = (
        [slot.item for slot in Selection(limit=limit).slots(items)],
        built_in_briefs(),
    )
    photos = []
    for item in sorted(shuffled, key=lambda item: item.truth.environment):  # one rule at a time
        name = item.truth.environment
        photos.append(
            RatedImage(item.id, item.images[0], name.replace("_", " "), briefs[name].requirement)
        )
    return PAGE.write(folder, items.digest[:16], photos, without_metadata), len(photos)


def read_ratings(paths: Sequence[Path], ids: Collection[str]) -> Ratings:
    files = (file for path in paths for file in _files(path))
    absent = "rates none of the set's frames; name the rated set as --data"
    return rating.read_ratings(files, ids, (VERDICT, "acceptable", "rating"), absent)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (files := tables_in(path)):
        raise InputError(f"{path} holds no rater's file")
    return files
