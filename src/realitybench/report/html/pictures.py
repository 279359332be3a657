"""A page's images, as they were graded and without their metadata, which may say where one was
taken or hold a service's key. No path in a run folder leads anywhere but to its own images."""

import hashlib
import io
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from PIL import Image

from realitybench.core.errors import first_line
from realitybench.core.io.images import UnreadableImage, as_rgb, encode_png, open_image, upright
from realitybench.core.store.artifacts import FOLDER, find_artifact
from realitybench.core.types import Item, ItemSet
from realitybench.models.attachments import clean_content
from realitybench.report.html.assets import Assets
from realitybench.report.results.leaderboards import Leaderboard
from realitybench.report.results.stored_runs import StoredRun

log = logging.getLogger(__name__)

MAX_BYTES = 256 * 2**20
PREVIEW_BYTES, PREVIEW_SIDE = 300_000, 1600  # of an input in a run's own report
GONE = ""  # the address of an image that cannot be shown

_ARTIFACT = re.compile(rf"{FOLDER}/([\w.-]*-([0-9a-f]{{16}})\.(?:png|jpg|webp|gif|img))")
_PIXEL_CHUNKS = {b"IHDR", b"PLTE", b"tRNS", b"pHYs", b"IDAT", b"IEND"}
_JPEG_METADATA = re.compile(rb"\xff[\xe1-\xef\xfe]|\xff\xd9.", re.DOTALL)  # or bytes past the end


@dataclass
class Pictures:
    assets: Assets
    in_run_folder: bool = False  # where a page links to artifacts, and keeps its copies small

    def artifact(self, run: StoredRun, name: str, as_stored: bool = False) -> str:
        """`as_stored` is for a grader that ignores rotation and transparency."""
        named = _ARTIFACT.fullmatch(name)
        content = _read(find_artifact(run.folder, name)) if named else b""
        # The name holds the content's hash, which a link to some other file does not have.
        if not named or not hashlib.sha256(content).hexdigest().startswith(named[2]):
            return GONE
        if _is_bare(content) and not (as_stored and _may_be_transparent(content)):
            return quote(name) if self.in_run_folder else self.assets.add_image(content)

        def clean() -> bytes:
            image = open_image(content)
            seen = Image.fromarray(as_rgb(image)) if as_stored else upright(image)
            return _encoded(seen, 92 if image.format in ("JPEG", "MPO") else None)

        try:
            return self.assets.add_cleaned(content, "stored" if as_stored else "seen", clean)
        except UnreadableImage:
            return GONE

    def input(self, path: Path) -> str:
        content = _read(path)
        shrink = self.in_run_folder and len(content) > PREVIEW_BYTES
        if not shrink and _is_bare(content):
            return self.assets.add_image(content)

        def clean() -> bytes:
            if not shrink:
                return clean_content(path)
            image = upright(open_image(content))
            image.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
            return _encoded(image, 80)

        try:
            return self.assets.add_cleaned(content, "preview" if shrink else "sent", clean)
        except UnreadableImage:
            return GONE


def _is_bare(content: bytes) -> bool:
    """Whether it is a PNG or JPEG of nothing but pixels. Decoding each would take too long."""
    if content.startswith(b"\xff\xd8"):
        return not _JPEG_METADATA.search(content)
    at, kind = 8, b""
    while kind != b"IEND" and (kind := content[at + 4 : at + 8]) in _PIXEL_CHUNKS:
        at += 12 + int.from_bytes(content[at : at + 4])
    return content.startswith(b"\x89PNG") and kind == b"IEND" and at == len(content)


def _may_be_transparent(content: bytes) -> bool:
    is_plain_rgb = content[24:26] == b"\x08\x02" and b"tRNS" not in content
    return content.startswith(b"\x89PNG") and not is_plain_rgb


def _encoded(image: Image.Image, jpeg_quality: int | None) -> bytes:
    image.info.clear()
    if jpeg_quality is None:
        return encode_png(image)
    image.save(encoded := io.BytesIO(), "JPEG", quality=jpeg_quality)
    return encoded.getvalue()


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_BYTES else b""
    except OSError:
        return b""


class Inputs(NamedTuple):
    items: Mapping[str, Item]  # those that have images, by id
    problem: str | None = None

    def images(self, item: str) -> Sequence[Path]:
        return self.items[item].images if item in self.items else ()


def find_inputs(board: Leaderboard, items: ItemSet | None = None) -> Inputs:
    """The images that the models were shown, which are in the item set and not in a run."""
    if not board.profile.may_have_inputs:
        return Inputs({})
    found = items or _read_set(board)
    if isinstance(found, str):
        return Inputs({}, found)
    return Inputs({item.id: item for item in found.items if item.images})


def _read_set(board: Leaderboard) -> ItemSet | str:
    """Or why it cannot be had. The digest covers the images, so no other file can pass for one."""
    if board.suite is None:
        return "The suite is not installed here, so any input images cannot be shown."
    cause = ""
    for source in dict.fromkeys(run.data for run in board.runs):
        try:
            items = board.suite.items(source)
            if items.digest == board.first.item_set:
                return items
            cause = "has changed since the run"
        except Exception as error:  # an outside suite may raise anything
            cause = "is no longer where the run read it"
            log.debug("%s cannot be read: %s", source, first_line(error))
    return (
        f"The item set {board.data} {cause}, so its input images cannot be shown. "
        f"'realitybench score {board.first.suite} RUN --data SET' tells a run where its set is."
    )
