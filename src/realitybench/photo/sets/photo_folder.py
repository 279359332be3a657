"""A user's folder of photos: its files, the rows that name them, and their environments."""

import hashlib
import logging
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from unicodedata import normalize

from realitybench.core.errors import InputError, name_some, suggest
from realitybench.core.io.files import cache_folder
from realitybench.core.io.images import UnreadableImage, check_image
from realitybench.core.io.tables import Row

log = logging.getLogger(__name__)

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
OUR_OUTPUT = "a run or a review, by its run.json or review.json"
NO_ENVIRONMENT = "none"  # of a photo that is none of those that a job is documented by

# Those in which macOS, Windows and file servers keep their own copies and thumbnails.
_SYSTEM_FOLDER = re.compile(
    r"\..*|__MACOSX|@(eaDir|__thumb|Recycle|Recently-Snapshot|tmp|sharebin|Transcode)"
    r"|#(recycle|snapshot)|\$RECYCLE\.BIN|System Volume Information",
    re.IGNORECASE,
)
_STREET = re.compile(
    r" (dr|drive|rd|road|st|street|ave|av|avenue|ln|lane|way|ct|court|blvd|boulevard|pl|place|cir"
    r"|circle|ter|terrace|trl|trail|pkwy|parkway|hwy|highway|cres|crescent|cv|cove|estates?"
    r"|apartments|apts|hoa|llc|inc|ltd)\b"
)
_ONLY_A_HEADING = re.compile(r"^\d{1,2} | (photos?|pics?|pictures?|images?|shots?|retakes?)$")


class PhotoFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.unlisted: dict[str, str] = {}  # the subfolders that could not be read, and why
        self.passed_over: dict[str, str] = {}  # those that are not the user's photos, and why
        self.subfolders: list[str] = []  # the others, at the top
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

    def say_passed_over(self, but: Path | None = None) -> None:
        by_cause = defaultdict(list)
        for name, why in sorted(self.passed_over.items()):
            if not (but and (self.folder / name).resolve() == but.resolve()):
                by_cause[why].append(name)
        for why, names in by_cause.items():
            log.warning("Passed over, as %s: %s", why, name_some(names, 20))

    def _walk(self) -> Iterable[tuple[str, Path]]:
        def note(error: OSError) -> None:
            name = Path(os.path.relpath(error.filename, self.folder)).as_posix()
            self.unlisted[normalize("NFC", name)] = str(error.strerror)

        for within, folders, files in os.walk(self.folder, onerror=note):
            for name in list(folders):
                path = Path(within, name)
                known_as = normalize("NFC", path.relative_to(self.folder).as_posix())
                if _SYSTEM_FOLDER.fullmatch(name):
                    self.passed_over[known_as] = "hidden or a system's own"
                elif any(os.path.isfile(path / mark) for mark in OUR_FOLDER_MARKS):  # noqa: PTH113
                    self.passed_over[known_as] = OUR_OUTPUT
                elif path.is_symlink():
                    self.unlisted[known_as] = "links are not followed"
                else:
                    self.subfolders += [known_as] * (within == str(self.folder))
                    continue
                folders.remove(name)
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


def environment_in(path: str, known: Collection[str], loosely: bool = True) -> str | None:
    """The one named last: `Tape Gap/1.jpg`, `job/tape-gap_2.jpg` or, loosely, `tapegaps1.jpg`."""
    for part in reversed(path.split("/")):
        words = _words(part)
        if named := [
            one
            for one in known
            for found in _pattern(one, loosely).finditer(words)
            if not _STREET.match(words, found.end())
        ]:
            longest = max(named, key=len)
            return longest if all(_words(one) in _words(longest) for one in named) else None
    return None


def is_a_street_in(path: str, environment: str) -> bool:
    """As `horizon_peak` is in `12 Horizon Peak Dr/1.jpg`."""
    words = _words(path)
    return any(_STREET.match(words, found.end()) for found in _pattern(environment).finditer(words))


def is_named_after(folder: str, known: Collection[str]) -> bool:
    """Whether its name is an environment's and no more, as `03 Tape Gap photos` is."""
    words = _ONLY_A_HEADING.sub("", _words(folder))
    return any(_pattern(one).fullmatch(words) for one in known)


def environment_named(written: str, known: Collection[str]) -> str:
    for loosely in (False, True):
        for name in known:
            if _pattern(name, loosely).fullmatch(_words(written)):
                return name
    raise InputError(f"there is no environment {written!r:.60}; {suggest(written, known)}")


@lru_cache(maxsize=1024)
def _pattern(environment: str, loosely: bool = True) -> re.Pattern[str]:
    """Matches among `_words`. Loosely, each word may be a plural or run into the next."""
    words = [re.escape(word) for word in _words(environment).split()]
    if loosely:
        words = [f"(?:{w}|{w[:-1]}ies)" if w.endswith("y") else w for w in words]
        words = [f"{word}(?:e?s)?" for word in words]
    return re.compile(rf"(?<!\S){(' ?' if loosely else ' ').join(words)}(?!\S)")


def _words(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", normalize("NFC", text))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def _bare(path: str) -> str:
    """A spreadsheet turns the name 0012 into 12."""
    name = PurePosixPath(path.casefold())
    return (name.stem if name.suffix in ENDINGS else name.name).lstrip("0")
