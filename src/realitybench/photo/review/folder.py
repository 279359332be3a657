"""A review's folder: what review.json keeps, and finding it again after the photos have moved."""

import itertools
import logging
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.io.files import cache_folder, safe_name, write_json
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.records import load
from realitybench.core.store.folder import read_if_same
from realitybench.core.store.manifest import Manifest, differences, is_run, short_hash
from realitybench.photo.review.survey import PhotoFile
from realitybench.photo.sets.photo_folder import REVIEW_FILE

log = logging.getLogger(__name__)

FORMAT = 1
REVIEWS = "reviews"


@dataclass
class ReviewFile:
    format: int
    hashes: dict[str, str]  # by a file's stamp, so that an unchanged photo is not read again
    # Of every photo that it has had, by content: the environment that it last had, if any.
    environments: dict[str, str] = field(default_factory=dict)
    prompts: dict[str, list[str]] = field(default_factory=dict)  # all that a brief was asked with

    @classmethod
    def read(cls, out: Path) -> "ReviewFile | None":
        """None unless a review has written the folder."""
        try:
            stored = load(cls, parse_json((out / REVIEW_FILE).read_bytes()))
        except (OSError, ValueError):
            return None
        return stored if stored.format == FORMAT else cls(FORMAT, {})

    def write(self, out: Path) -> None:
        write_json(out / REVIEW_FILE, vars(self))

    @property
    def contents(self) -> set[str]:
        """Of the photos that it had last."""
        return {sha256[:24] for sha256 in self.hashes.values()}

    @property
    def has_lost_its_photos(self) -> bool:
        """Only the stamps of 0.1.0 tell, since they begin with a path."""
        paths = [stamp.rsplit(" ", 3)[0] for stamp in self.hashes if " " in stamp]
        return bool(paths) and not any(map(os.path.lexists, paths))


@dataclass
class _Pointer:
    """In the user's cache, since the review's own folder is passed on and holds no path."""

    review: str
    photos: str
    some_names: list[str]

    @property
    def is_current(self) -> bool:
        return any(os.path.lexists(Path(self.photos, name)) for name in self.some_names)


class Reviews:
    """Those of this model that were made without --out: here, near the photos, or elsewhere."""

    def __init__(self, photos: Path, identity: Mapping[str, Any]) -> None:
        self._photos, self._identity = photos.resolve(), identity
        self._pointers = {Path(pointer.review): pointer for pointer in _pointers()}
        near = (Path.cwd(), self._photos, *self._photos.parents)
        found = [path for one in near for path in _entries(one / REVIEWS)] + [*self._pointers]
        self.files = {
            path: stored
            for path in dict.fromkeys(path.resolve() for path in found)
            if _is_by(path, identity) and (stored := ReviewFile.read(path))
        }

    def choose(self, photos: Collection[PhotoFile]) -> Path:
        """The one that these photos had, under whatever name. Otherwise a new one."""
        name = f"{safe_name(self._photos.name)}-{safe_name(self._identity['model'])}"
        code = short_hash({**self._identity, "photos": str(self._photos)})
        default, ours = Path(REVIEWS, f"{name}-{code}"), {photo.content for photo in photos}
        fitting = {}
        for path, stored in self.files.items():
            pointer, shared = self._pointers.get(path), len(ours & stored.contents)
            # Unless its photos are known to have moved, it may be of others that share a few.
            least = 0 if pointer or stored.has_lost_its_photos else len(stored.contents) / 2
            if pointer and pointer.photos == str(self._photos):
                fitting[path] = (2, shared)
            elif pointer and pointer.is_current:  # its own photos are still there
                continue
            elif path == default.resolve() or shared > least:
                fitting[path] = (int(path == default.resolve()), shared)
        if fitting:
            best = max(fitting, key=fitting.__getitem__)
            return best.relative_to(Path.cwd()) if best.is_relative_to(Path.cwd()) else best
        names = itertools.chain([default], (Path(f"{default}-{n}") for n in itertools.count(2)))
        return next(path for path in names if path.resolve() not in self.files)

    def sharing(self, photos: Collection[PhotoFile], but: Path) -> dict[Path, ReviewFile]:
        """The others that have had some of these photos."""
        ours = {photo.content for photo in photos}
        return {
            path: stored
            for path, stored in self.files.items()
            if path != but.resolve()
            and not ours.isdisjoint({*stored.environments, *stored.contents})
        }

    def remember(self, out: Path, photos: list[PhotoFile]) -> None:
        some = [photo.name for photo in photos[:: len(photos) // 20 + 1]]
        pointer = _Pointer(str(out.resolve()), str(self._photos), some)
        try:
            _pointer_folder().mkdir(parents=True, exist_ok=True)
            write_json(_pointer_folder() / short_hash({"of": pointer.review}), vars(pointer))
        except OSError as error:
            log.warning("To go on from another folder, give %s as --out (%s).", out, error)


def check_folder(
    out: Path, photos: Path, identity: Mapping[str, Any], ours: Collection[str]
) -> None:
    """Refuses one that holds something else under one of our names."""
    if photos.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{out} holds the photos; give the review a folder of its own")
    if not read_if_same(out, identity) and ReviewFile.read(out) is None:
        for path in filter(Path.exists, (out / name for name in (*ours, REVIEW_FILE))):
            raise InputError(f"{path} was not written by a review; choose another --out")


def identity_in(out: Path, identity: Mapping[str, Any]) -> Mapping[str, Any]:
    """A review goes on under any limit on tokens, and keeps the highest that it has had."""
    if "max_tokens" in identity and _is_by(out, identity):
        had = Manifest.read(out).identity.get("max_tokens", 0)
        return {**identity, "max_tokens": max(had, identity["max_tokens"])}
    return identity


def _is_by(path: Path, identity: Mapping[str, Any]) -> bool:
    with suppress(InputError, OSError):
        stored = is_run(path) and {**Manifest.read(path).identity, "max_tokens": 0}
        return bool(stored and not differences(stored, {**identity, "max_tokens": 0}))
    return False


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(folder.iterdir())
    return []


def _pointers() -> list[_Pointer]:
    pointers = []
    for file in _entries(_pointer_folder()):
        with suppress(OSError, ValueError):
            pointers.append(load(_Pointer, parse_json(file.read_bytes())))
    return pointers


def _pointer_folder() -> Path:
    return cache_folder() / "photo" / REVIEWS
