"""edits.json: a person's edits, each with its photo, and the rows that they were made to."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path

from realitybench.core.errors import InputError, describe
from realitybench.core.io.digests import data_sha256
from realitybench.core.io.files import write_whole
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.records import check_format, load
from realitybench.photo.review.edits import columns as col
from realitybench.photo.review.edits.columns import Cells
from realitybench.photo.review.survey import PhotoFile

FORMAT = 1
FILE = "edits.json"
REPLACED_FAULTS = "review:replaced_faults"  # what the fault's cell said before each edit of it

_IF_DAMAGED = "Move it away, and the edits that review.csv shows are taken from there"


@dataclass
class PhotoEdits:
    name: str
    sha256: str
    edits: Cells = field(default_factory=dict)
    rows: dict[str, Cells] = field(default_factory=dict)  # all that were written, the latest last


@dataclass
class Edits:
    format: int = FORMAT
    photos: list[PhotoEdits] = field(default_factory=list)  # also those that have left the folder
    added: list[str] = field(default_factory=list)  # the person's own columns
    written: dict[str, str] = field(default_factory=dict)  # the hash of each table that we wrote
    read: dict[str, str] = field(default_factory=dict)  # and of each that we have taken edits from
    # By file and row, the edits taken from a file that stays, so that none undoes a later one.
    taken: dict[str, dict[str, Cells]] = field(default_factory=dict)
    released: dict[str, tuple[str, int]] = field(default_factory=dict)  # see `released.py`

    @classmethod
    def stored_in(cls, out: Path) -> "Edits | None":
        if not (path := out / FILE).exists():
            return None
        try:
            stored = parse_json(path.read_bytes())
            version = float(stored["format"])
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"{path} is damaged: {describe(error)}. {_IF_DAMAGED}") from None
        check_format(path, version, FORMAT)
        return load(cls, stored, f"{path} is damaged")

    def write(self, out: Path) -> None:
        write_whole(out / FILE, json.dumps(self, default=vars).encode())

    def follow(
        self, photos: Sequence[PhotoFile], elsewhere: Callable[[], Iterable["Edits"]]
    ) -> dict[str, PhotoEdits]:
        """Each photo's, by its name. They go with a photo that is moved, and not with its copy."""
        by_place = {(one.name, one.sha256): one for one in self.photos}
        found = {p.name: one for p in photos if (one := by_place.pop((p.name, p.sha256), None))}
        gone, by_name = defaultdict(list), {one.name: one for one in by_place.values()}
        for one in by_place.values():
            gone[one.sha256].append(one)
        new = [photo for photo in photos if photo.name not in found]
        borrowed = {
            one.sha256: one for e in (elsewhere() if new else ()) for one in e.photos if one.edits
        }
        for photo in new:
            if photo.sha256 and (same := gone[photo.sha256]):
                alike = [SequenceMatcher(None, one.name, photo.name).ratio() for one in same[:50]]
                one = same.pop(alike.index(max(alike)))
                one.name = photo.name
            else:
                self.photos.append(one := PhotoEdits(photo.name, photo.sha256))
                if photo.sha256 and (other := borrowed.get(photo.sha256)):
                    one.edits = dict(other.edits)
                elif other := by_name.get(photo.name):  # a new picture: only the notes hold for it
                    kept = (col.JOB, col.ENVIRONMENT, *self.added)
                    one.edits = {name: cell for name, cell in other.edits.items() if name in kept}
            found[photo.name] = one
        return found

    def keep_row(self, photo: PhotoEdits, cells: Cells) -> str:
        """Gives its id, which no spreadsheet takes for a number."""
        cells = {column: cell for column, cell in cells.items() if cell}
        row_id = f"row-{data_sha256([photo.sha256, cells])[:12]}"
        photo.rows.pop(row_id, None)
        photo.rows[row_id] = cells
        return row_id


def added_columns(edits: Edits, photos: Iterable[PhotoEdits], keys: Collection[str]) -> list[str]:
    """The person's own, and those in which they have filled a key that no photo now has."""
    filled = (name for one in photos for name, cell in one.edits.items() if cell)
    names = dict.fromkeys([*edits.added, *filled])
    return [name for name in names if name not in keys and not name.startswith(col.MARK)]
