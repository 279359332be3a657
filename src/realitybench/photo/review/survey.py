"""The photos to review: each one's brief and content, or why it cannot be asked about."""

import hashlib
import io
import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from realitybench.core.errors import InputError, name_some
from realitybench.core.io.digests import sha256_of
from realitybench.core.io.files import write_json, write_whole
from realitybench.core.io.images import UnreadableImage, check_header, open_image, upright
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.records import load
from realitybench.core.io.tables import Table
from realitybench.core.progress import Progress
from realitybench.core.workers.local import all_cores
from realitybench.photo.briefs import Brief, brief_files, briefs_in, built_in_briefs
from realitybench.photo.sets import photo_folder as folders
from realitybench.photo.sets.photo_folder import ENVIRONMENT, PHOTO, PhotoFolder, environment_named

log = logging.getLogger(__name__)

FORMAT = 1
PREVIEWS = "previews"
PREVIEW_SIDE = 1024
MOST_DECODERS = 4  # a large photo takes some hundred MB


@dataclass
class PhotoFile:
    name: str  # its path within the folder
    path: Path
    brief: Brief | None
    sha256: str = ""
    unreadable: str | None = None  # why

    @property
    def preview(self) -> str:
        return f"{PREVIEWS}/{self.sha256[:24]}.jpg"

    @property
    def question(self) -> str | None:
        """Its item's id. A photo that is moved or copied stays the same question."""
        if self.unreadable or not self.brief:
            return None
        return hashlib.sha256(f"{self.sha256} {self.brief.prompt}".encode()).hexdigest()[:24]


def find_photos(
    path: Path, briefs: Path | None, table: Path | None, chosen: str | None
) -> list[PhotoFile]:
    if not path.is_dir():
        raise InputError(f"{path} is not a folder")
    folder = PhotoFolder(path.resolve())
    if not folder.photos:
        raise InputError(f"{path} holds no photos")
    own = briefs_in(briefs or path) if briefs or brief_files(path) else {}
    known = {**built_in_briefs(), **own}
    tables = [file for file in folders.tables_in(path) if file.stem.lower() == "environments"]
    listed: dict[str, str] = {}
    for file in [table] if table else tables:
        listed |= _listed(file, folder, known)
    default = next(iter(own)) if len(own) == 1 else None
    with suppress(InputError):  # only its whole name counts: it may be a firm's or a customer's
        default = default or environment_named(folder.folder.name, known)
    by_path = {n: folders.environment_in(n, known) for n in folder.photos if n not in listed}
    if chosen:
        chosen = environment_named(chosen, known)
        if others := [name for name, named in by_path.items() if named not in (None, chosen)]:
            log.warning("Reviewed as %s, whatever their paths name: %s", chosen, name_some(others))
    photos = [
        PhotoFile(
            name, file, known.get(listed.get(name) or chosen or by_path[name] or default or "")
        )
        for name, file in folder.photos.items()
    ]
    if not any(photo.brief for photo in photos):
        raise InputError(
            f"no photo in {path} has an environment. Name one in its path, in --table or as "
            f"--environment; choose from {name_some(known, 20)}"
        )
    return photos + [
        PhotoFile(f"{name}/", path / name, None, unreadable=why)
        for name, why in folder.unlisted.items()
    ]


def _listed(table: Path, folder: PhotoFolder, known: Mapping[str, Brief]) -> dict[str, str]:
    listed: dict[str, str] = {}
    absent = []
    for row in Table(table, {PHOTO: folders.PHOTO_NAMES, ENVIRONMENT: ()}):
        if (name := folder.named_by(row)) is None:
            absent.append(row.text(PHOTO))
        elif ENVIRONMENT in row:
            try:
                environment = environment_named(row.text(ENVIRONMENT), known)
            except InputError as error:
                raise row.error(error) from None
            if listed.setdefault(name, environment) != environment:
                raise row.error(f"an earlier row gives {name} another environment")
    if absent:
        log.warning("%s has rows without a photo: %s", table, name_some(absent, 20))
    return listed


def read_photos(photos: list[PhotoFile], out: Path, writing: bool, progress: Progress) -> None:
    """Sets each photo's hash, or why it is unreadable. Writing a preview proves that it decodes."""
    hashes = known_hashes(out) or {}
    found: dict[str, str] = {}
    if writing:
        (out / PREVIEWS).mkdir(parents=True, exist_ok=True)
        if not hashes:  # marks the folder as ours
            write_json(out / folders.REVIEW_FILE, {"format": FORMAT, "hashes": {}})

    def read(photo: PhotoFile) -> None:
        try:
            stamp = folders.stamp_of(photo.path)
            found[stamp] = photo.sha256 = hashes.get(stamp) or sha256_of(photo.path)
            is_new = not (out / photo.preview).is_file()
            preview = _preview(photo.path) if is_new and writing else None
            if is_new and not writing:
                check_header(photo.path)
        except UnreadableImage as error:
            photo.unreadable = str(error).replace(str(photo.path), "it")
        except OSError as error:
            photo.unreadable = error.strerror
        else:
            if preview:  # a full disk is no fault of the photo
                write_whole(out / photo.preview, preview)
        progress.advance("Reading")

    files = [photo for photo in photos if not photo.unreadable]
    progress.start("Reading", len(files))
    pool = ThreadPoolExecutor(min(all_cores(), MOST_DECODERS))
    try:
        list(pool.map(read, files))
    finally:
        pool.shutdown(cancel_futures=True)
    if writing:
        write_json(out / folders.REVIEW_FILE, {"format": FORMAT, "hashes": found})
        previews = set((out / PREVIEWS).glob("[0-9a-f]" * 24 + ".jpg"))
        for stale in previews - {out / photo.preview for photo in files}:
            stale.unlink()


@dataclass
class _ReviewFile:
    format: int
    hashes: dict[str, str]  # by a file's stamp, so that an unchanged photo is not read again


def known_hashes(out: Path) -> dict[str, str] | None:
    """None unless a review has written the folder."""
    try:
        stored = load(_ReviewFile, parse_json((out / folders.REVIEW_FILE).read_bytes()))
        return stored.hashes if stored.format == FORMAT else {}
    except (OSError, ValueError):
        return None


def _preview(path: Path) -> bytes:
    image, encoded = upright(open_image(path, 2 * PREVIEW_SIDE)), io.BytesIO()
    image.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
    image.save(encoded, "JPEG", quality=80)
    return encoded.getvalue()
