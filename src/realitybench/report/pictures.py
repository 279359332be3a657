"""Addresses for a page's images. No path in a run folder leads anywhere but to its own images."""

import hashlib
import logging
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from realitybench.core.errors import first_line
from realitybench.core.images import UnreadableImage, encode_png, file_ending, open_image
from realitybench.core.run.artifacts import FOLDER, find_artifact
from realitybench.core.types import Item, ItemSet
from realitybench.models.attachments import clean_content
from realitybench.report.assets import Assets
from realitybench.report.boards import Board

log = logging.getLogger(__name__)

MAX_BYTES = 256 * 2**20
GONE = ""  # the address of an image that cannot be shown

_ARTIFACT = re.compile(rf"{FOLDER}/([\w.-]*-([0-9a-f]{{16}})\.(?:png|jpg|webp|gif|img))")


class Linked:
    """For a page inside the run folder. No image is read."""

    def __init__(self, beside: Path) -> None:
        self._beside = beside.resolve()

    def artifact(self, run: Path, name: str) -> str:
        return quote(name) if _ARTIFACT.fullmatch(name) else GONE

    def input(self, path: Path) -> str:
        try:
            return quote(
                os.fsencode(Path(os.path.relpath(path.resolve(), self._beside)).as_posix())
            )
        except ValueError:  # on another drive
            return path.resolve().as_uri()


class Copied:
    """For a site, which must stand alone."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets

    def artifact(self, run: Path, name: str) -> str:
        named = _ARTIFACT.fullmatch(name)
        content = _read(find_artifact(run, name)) if named else b""
        # The name holds the content's hash, which a link to some other file does not have.
        if not named or not hashlib.sha256(content).hexdigest().startswith(named[2]):
            return GONE
        return self._add(content)

    def input(self, path: Path) -> str:
        """As the model saw it. A phone's own file would tell every reader where it was taken."""
        try:
            return self._add(clean_content(path)) if path.is_file() else GONE
        except (OSError, UnreadableImage):
            return GONE

    def _add(self, content: bytes) -> str:
        if (ending := file_ending(content)) != ".img":
            return self._assets.add_image(content, ending)
        try:  # a format that browsers may not know
            return self._assets.add_image(encode_png(open_image(content).convert("RGBA")), ".png")
        except UnreadableImage:
            return GONE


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


def find_inputs(board: Board, items: ItemSet | None = None) -> Inputs:
    """The images that the models were shown, which are in the item set and not in a run."""
    if not board.profile.may_have_inputs:
        return Inputs({})
    found = items or _read_set(board)
    if isinstance(found, str):
        return Inputs({}, found)
    return Inputs({item.id: item for item in found.items if item.images})


def _read_set(board: Board) -> ItemSet | str:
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
