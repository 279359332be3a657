"""The photos to review: each one's job, named environment and content, or why it is unreadable."""

import io
import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from realitybench.core.errors import InputError, name_some
from realitybench.core.io.digests import sha256_of
from realitybench.core.io.files import write_whole
from realitybench.core.io.images import UnreadableImage, check_header, open_image, upright
from realitybench.core.io.tables import Table
from realitybench.core.progress import Progress
from realitybench.core.workers.local import all_cores
from realitybench.photo.briefs import Brief, brief_files
from realitybench.photo.sets import photo_folder as folders
from realitybench.photo.sets.photo_folder import (
    ENVIRONMENT,
    NO_ENVIRONMENT,
    PHOTO,
    PhotoFolder,
    environment_named,
)

log = logging.getLogger(__name__)

JOB = "job"
NO_JOB = "(in no job)"
PREVIEWS = "previews"
PREVIEW_SIDE = 1024
MOST_DECODERS = 4  # a large photo takes some hundred MB

_JOB_NAMES = ("job_id", "job_number", "job_no", "job_name")
_BY_HOUSE_NUMBER = re.compile(r"^[1-9]\d{2,} [^/]*/")  # such as 4410 Horizon Peak/


@dataclass
class PhotoFile:
    name: str  # its path within the folder
    path: Path
    job: str
    environment: str | None  # as a table, its path or a flag names it
    sha256: str = ""
    unreadable: str | None = None  # why

    @property
    def content(self) -> str:
        """The same wherever the photo is moved or copied."""
        return self.sha256[:24]

    @property
    def preview(self) -> str:
        return f"{PREVIEWS}/{self.content}.jpg"


@dataclass
class Survey:
    folder: PhotoFolder
    photos: list[PhotoFile]
    empty_jobs: list[str]  # subfolders without a photo, and jobs whose photos are all absent


def find_photos(
    path: Path,
    known: Mapping[str, Brief],
    own: Sequence[str],
    table: Path | None,
    chosen: str | None,
) -> Survey:
    folder = PhotoFolder(path.resolve())
    if not folder.photos:
        folder.say_passed_over()
        raise InputError(f"{path} holds no photos")
    tables = [file for file in folders.tables_in(path) if file.stem.lower() == "environments"]
    listed: dict[str, dict[str, str]] = {ENVIRONMENT: {}, JOB: {}}
    absent = [
        job for one in ([table] if table else tables) for job in _list(one, folder, known, listed)
    ]
    default = own[0] if len(own) == 1 else None
    with suppress(InputError):  # only its whole name counts: it may be a firm's or a customer's
        default = default or environment_named(folder.folder.name, known)
    by_path = {
        name: folders.environment_in(_BY_HOUSE_NUMBER.sub("", name), known)
        for name in folder.photos
        if name not in listed[ENVIRONMENT]
    }
    if chosen:
        chosen = environment_named(chosen, known)
        if others := [name for name, named in by_path.items() if named not in (None, chosen)]:
            log.warning("Reviewed as %s, whatever their paths name: %s", chosen, name_some(others))

    def job_of(name: str) -> str:
        within = (one for one in name.split("/")[:-1] if not folders.is_named_after(one, known))
        return listed[JOB].get(name) or next(within, "")

    photos = [
        PhotoFile(name, file, job_of(name), named)
        for name, file in folder.photos.items()
        for named in [listed[ENVIRONMENT].get(name) or chosen or by_path[name] or default]
    ] + [
        PhotoFile(f"{name}/", path / name, job_of(f"{name}/"), None, unreadable=why)
        for name, why in folder.unlisted.items()
    ]
    ours = [name for name, why in folder.passed_over.items() if why == folders.OUR_OUTPUT]
    used = {name.partition("/")[0] for name in (*ours, *(photo.name for photo in photos))}
    unused = (name for name in folder.subfolders if name not in used)
    empty = [job_of(f"{name}/") for name in unused if not brief_files(path / name)]
    jobs = {photo.job for photo in photos}
    empty = sorted({*empty, *absent} - jobs - {""})
    for photo in photos:  # a folder without jobs in it is one job
        photo.job = photo.job or (NO_JOB if any(jobs) else folder.folder.name)
    return Survey(folder, photos, empty)


def environment_or_none(written: str, known: Mapping[str, Brief]) -> str:
    if written.casefold() in (NO_ENVIRONMENT, "none of these"):
        return NO_ENVIRONMENT
    return environment_named(written, known)


def _list(
    table: Path, folder: PhotoFolder, known: Mapping[str, Brief], listed: dict[str, dict[str, str]]
) -> list[str]:
    """Adds to `listed`, by column and photo. Gives the jobs of the rows without a photo."""
    absent = {}
    rows = list(Table(table, {PHOTO: folders.PHOTO_NAMES}, {ENVIRONMENT: (), JOB: _JOB_NAMES}))
    if not any(column in row for row in rows for column in listed):  # refuses a wrong heading
        list(Table(table, {PHOTO: folders.PHOTO_NAMES, ENVIRONMENT: (JOB, *_JOB_NAMES)}))
    for row in rows:
        if PHOTO not in row or (name := folder.named_by(row)) is None:
            absent[row.text(PHOTO, row.place)] = row.text(JOB, "")
            continue
        for column in listed.keys() & row.cells.keys():
            value = row.text(column)
            try:
                value = environment_or_none(value, known) if column == ENVIRONMENT else value
            except InputError as error:
                raise row.error(error) from None
            if listed[column].setdefault(name, value) != value:
                raise row.error(f"an earlier row gives {name} another {column}")
    if absent:
        log.warning("%s has rows without a photo: %s", table, name_some(absent, 20))
    return list(absent.values())


def hash_photos(
    photos: list[PhotoFile], known: Mapping[str, str], progress: Progress
) -> dict[str, str]:
    """Sets each photo's hash. `known` and the result have the hashes by their files' stamps."""
    found = {}

    def read(photo: PhotoFile) -> None:
        with _noting_damage(photo):
            stamp = folders.stamp_of(photo.path)
            found[stamp] = photo.sha256 = known.get(stamp) or sha256_of(photo.path)

    _each("Reading", read, photos, progress)
    return found


def write_previews(photos: list[PhotoFile], out: Path, progress: Progress) -> None:
    """Writing a preview proves that the photo decodes."""

    def write(photo: PhotoFile) -> None:
        preview = None
        with _noting_damage(photo):
            preview = None if (out / photo.preview).is_file() else _preview(photo.path)
        if preview:  # a full disk is no fault of the photo
            write_whole(out / photo.preview, preview)

    (out / PREVIEWS).mkdir(exist_ok=True)
    _each("Previews", write, photos, progress)
    previews = set((out / PREVIEWS).glob("[0-9a-f]" * 24 + ".jpg"))
    for stale in previews - {out / photo.preview for photo in photos}:
        stale.unlink()


def check_headers(photos: list[PhotoFile], out: Path, progress: Progress) -> None:
    def check(photo: PhotoFile) -> None:
        with _noting_damage(photo):
            if not (out / photo.preview).is_file():
                check_header(photo.path)

    _each("Checking", check, photos, progress)


@contextmanager
def _noting_damage(photo: PhotoFile) -> Iterator[None]:
    try:
        yield
    except UnreadableImage as error:
        photo.unreadable = str(error).replace(str(photo.path), "it")
    except OSError as error:
        photo.unreadable = error.strerror


def _each(
    stage: str, work: Callable[[PhotoFile], None], photos: list[PhotoFile], progress: Progress
) -> None:
    files = [photo for photo in photos if not photo.unreadable]
    progress.start(stage, len(files))
    pool = ThreadPoolExecutor(min(all_cores(), MOST_DECODERS))
    try:
        for _ in pool.map(work, files):
            progress.advance(stage)
    finally:
        pool.shutdown(cancel_futures=True)


def _preview(path: Path) -> bytes:
    image, encoded = upright(open_image(path, 2 * PREVIEW_SIDE)), io.BytesIO()
    image.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
    image.save(encoded, "JPEG", quality=80)
    return encoded.getvalue()
