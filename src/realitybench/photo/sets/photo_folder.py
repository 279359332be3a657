"""A user's folder of photos: its files, the rows that name them, and their environments."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath
from unicodedata import normalize

from realitybench.core.errors import InputError, name_some, suggest
from realitybench.core.io.files import cache_folder
from realitybench.core.io.images import UnreadableImage, check_image
from realitybench.core.io.tables import Row

ENDINGS = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".heic", ".heif", ".hif"),
    *(".webp", ".avif", ".tif", ".tiff", ".bmp"),
)
TABLE_ENDINGS = (".csv", ".tsv", ".xlsx")
PHOTO = "photo"  # the column, and its other names
PHOTO_NAMES = ("file", "file_name", "image", "path", "image_path", "picture", "id")
ENVIRONMENT = "environment"
REVIEW_FILE = "review.json"
OUR_FOLDER_MARKS = ("run.json", REVIEW_FILE)  # our own output has pictures too


class PhotoFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.unlisted: dict[str, str] = {}  # the subfolders that could not be read, and why
        self.photos = dict(sorted(self._walk()))  # by path within the folder
        self._by_name = defaultdict(list)
        for name in self.photos:
            self._by_name[_bare(name)].append(name)

    def named_by(self, row: Row) -> str | None:
        """The row's photo. Its folders and ending may be left out where that leaves no doubt."""
        written = normalize("NFC", row.text(PHOTO)).replace("\\", "/").removeprefix("./")
        if written in self.photos:
            return written
        *folders, file = PurePosixPath(written.casefold()).parts or ("",)
        is_absolute = bool(PureWindowsPath(written).root)
        ours = self.folder.resolve().name.casefold()
        found = [
            name
            for name in self._by_name[_bare(written)]
            for *within, own in [PurePosixPath(name.casefold()).parts]
            if (own == file or not file.endswith(ENDINGS))
            and all(a == b for a, b in zip(reversed(folders), reversed(within), strict=False))
            # Folders beyond the photo's own can only be those that lead to this one.
            and (len(folders) <= len(within) or is_absolute or folders[-len(within) - 1] == ours)
        ]
        if len(found) > 1:
            whole = [name for name in found if name.casefold() == written.casefold()]
            if len(whole) != 1:
                raise row.error(f"{written!r} could be {name_some(found)}; give its whole path")
            return whole[0]
        return found[0] if found else None

    def _walk(self) -> Iterable[tuple[str, Path]]:
        def note(error: OSError) -> None:
            self.unlisted[os.path.relpath(error.filename, self.folder)] = str(error.strerror)

        for within, folders, files in os.walk(self.folder, onerror=note):
            if within != str(self.folder) and any(mark in files for mark in OUR_FOLDER_MARKS):
                folders[:] = files[:] = []
            # Hidden folders, and those in which macOS and file servers keep their own copies.
            folders[:] = [name for name in folders if not name.startswith((".", "@", "__MACOSX"))]
            for link in (Path(within, name) for name in folders):
                if link.is_symlink():
                    self.unlisted[os.path.relpath(link, self.folder)] = "links are not followed"
            for name in files:
                if name.lower().endswith(ENDINGS) and not name.startswith("."):
                    path = Path(within, name)
                    yield normalize("NFC", path.relative_to(self.folder).as_posix()), path


def stamp_of(path: Path) -> str:
    """Changes whenever the file does, and does not give its path away."""
    status = path.stat()
    if not path.is_file():  # opening a pipe would wait for ever
        raise UnreadableImage("it is not a file")
    stamp = f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return hashlib.sha256(os.fsencode(stamp)).hexdigest()[:32]


def is_readable(path: Path) -> bool:
    """Only decoding finds a file that is cut short. That is slow, so a pass is remembered."""
    try:
        passed = cache_folder() / "photo" / "readable" / stamp_of(path)
        if not os.path.lexists(passed):
            check_image(path)
    except (OSError, UnreadableImage):
        return False
    with suppress(OSError):
        passed.parent.mkdir(parents=True, exist_ok=True)
        passed.touch()
    return True


def tables_in(folder: Path) -> list[Path]:
    """Excel keeps a ~$ file beside one that is open."""
    return sorted(path for path in folder.glob("[!.~]*") if path.suffix.lower() in TABLE_ENDINGS)


def environment_in(path: str, known: Collection[str]) -> str | None:
    """The one named last, in any spelling: `Tape Gap/1.jpg` or `job/tape-gap_2.jpg`."""
    for part in reversed(path.split("/")):
        words = f" {_words(part)} "
        if named := [one for one in known if f" {_words(one)} " in words]:
            longest = max(named, key=len)
            return longest if all(_words(one) in _words(longest) for one in named) else None
    return None


def environment_named(written: str, known: Collection[str]) -> str:
    for name in known:
        if _words(name) == _words(written):
            return name
    raise InputError(f"there is no environment {written!r:.60}; {suggest(written, known)}")


def _words(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", normalize("NFC", text))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def _bare(path: str) -> str:
    """A spreadsheet turns the name 0012 into 12."""
    name = PurePosixPath(path.casefold())
    return (name.stem if name.suffix in ENDINGS else name.name).lstrip("0")
