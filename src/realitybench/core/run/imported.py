"""Find answers that were made elsewhere: a folder of files, or a table."""

import ast
import logging
import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from realitybench.core.errors import InputError, name_some
from realitybench.core.io.file_names import composed, find_file, ids_of_cells, ids_of_files
from realitybench.core.io.image_map import read_image_map
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.reasoning import MOST_CHARACTERS, imported_response
from realitybench.core.io.tables import Row, Table
from realitybench.core.io.text import open_text
from realitybench.core.types import Item, Medium, Outcome, Response

log = logging.getLogger(__name__)

IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".webp")
TEXT_ENDINGS = (".txt", ".md", ".htm", ".html")
FULL_CELL = 32_767  # the most characters that Excel keeps in a cell

Found = tuple[str, Response | str]  # an id, and its answer or the path of its image


class Answers:
    """Answers by id, in the order found. It warns of answers that no item asks for."""

    def __init__(self, found: Iterable[Found], ids: Collection[str]) -> None:
        self._by_id: dict[str, list[Response | str]] = {}
        for name, response in found:
            self._by_id.setdefault(composed(name), []).append(response)
        if not self._by_id:
            log.warning("Found no answers at all. Subfolders are searched only if ids name them.")
        if extra := sorted(self._by_id.keys() - set(map(composed, ids))):
            log.warning("Extra answers, whose id no item has, are ignored: %s", name_some(extra))
        counts = ((name, len(self._by_id.get(composed(name), ()))) for name in ids)
        self.repeats = {name: count for name, count in counts if count > 1}

    def get(self, name: str, repeat: int) -> Response:
        answer = self._by_id.get(composed(name), [_missing("no answer has this id")])[repeat]
        return _image(Path(answer)) if isinstance(answer, str) else answer

    def __getitem__(self, name: str) -> Response:
        """The last, as VVRBench takes it."""
        return self.get(name, -1)


def read_answers(path: Path, medium: Medium, ids: Collection[str]) -> Answers:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if medium == "image" and (mapped := read_image_map(path, ids)):
        return Answers(mapped.items(), ids)
    if not path.is_dir():
        found = list(replies_in_table(path) if medium == "text" else images_in_manifest(path))
        meant = ids_of_cells({name for name, _ in found}, ids)
        return Answers(((meant.get(name, name), answer) for name, answer in found), ids)
    in_folder = replies_in_folder if medium == "text" else images_in_folder
    found = [
        (prefix + name, answer)
        for prefix in _subfolders(path, ids)
        for name, answer in in_folder(path / prefix)
    ]
    meant = ids_of_files({name for name, _ in found}, ids)
    found.sort(key=lambda one: one[0] in meant)  # a file with the id's own name is the first repeat
    return Answers(((meant.get(name, name), answer) for name, answer in found), ids)


def _subfolders(folder: Path, ids: Collection[str]) -> list[str]:
    """The folder itself, and those within it that ids such as tape_gap/img_01 name."""
    prefixes = {name[: name.rfind("/") + 1] for name in ids}
    inside = [p for p in prefixes if p and not Path(p).anchor and ".." not in Path(p).parts]
    return ["", *sorted(prefix for prefix in inside if os.path.isdir(folder / prefix))]  # noqa: PTH112


def file_name(item: Item, medium: Medium) -> str:
    """The name under which a folder holds an item's answer."""
    return item.id + (IMAGE_ENDINGS if medium == "image" else TEXT_ENDINGS)[0]


def images_in_folder(folder: Path, any_case: bool = True) -> list[Found]:
    try:
        # macOS leaves a "._" file beside each file that it copies to another system.
        images = [
            path
            for path in folder.iterdir()
            if path.suffix.lower() in IMAGE_ENDINGS and not path.name.startswith("._")
        ]
    except OSError as error:
        raise InputError(f"{folder} cannot be listed: {error.strerror}") from None
    if not any_case and (skipped := [p.name for p in images if p.suffix not in IMAGE_ENDINGS]):
        log.warning("Endings must be in lower case, so these are ignored: %s", name_some(skipped))
        images = [path for path in images if path.suffix in IMAGE_ENDINGS]
    images.sort(key=lambda path: (IMAGE_ENDINGS.index(path.suffix.lower()), path.name))
    return [(path.stem, str(path)) for path in images]


def images_in_manifest(manifest: Path) -> Iterable[Found]:
    for row in Table(manifest, {"id": (), "image_path": ("image", "path", "file")}):
        if "image_path" not in row:
            yield row.text("id"), _missing(f"{row.place} names no file")
            continue
        yield row.text("id"), str(find_file(manifest.parent, row.text("image_path")))


def replies_in_table(path: Path) -> Iterable[Found]:
    columns = {"id": (), "response": ("reply", "answer", "output")}
    table = Table(path, columns, {"finish_reason": ()})
    # Other harnesses log each reply as a list of one. A model's own list is no such wrapping.
    are_wrapped = all(_unwrapped(row) is not None for row in table if "response" in row)
    for row in table:
        text = (_unwrapped(row) or "") if are_wrapped else row.text("response", "")
        if len(str(row.cells.get("response"))) == FULL_CELL and path.suffix.lower() == ".xlsx":
            cause = f"a spreadsheet has cut the reply at {FULL_CELL:,} characters; use JSON lines"
            yield row.text("id"), _missing(f"{row.place}: {cause}")
        else:
            yield row.text("id"), imported_response(text, row.text("finish_reason", ""))


def _unwrapped(row: Row) -> str | None:
    """The text in a list of one, which a CSV holds as JSON or Python prints it."""
    value = row.cells.get("response")
    if isinstance(value, str) and re.match(r"""\s*\[{1,2}["']""", value):
        try:
            value = parse_json(value)
        except ValueError:
            with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
                value = ast.literal_eval(value.strip())
    while isinstance(value, list) and len(value) == 1:
        if isinstance(value := value[0], str):
            return value
    return None


def replies_in_folder(folder: Path) -> Iterable[Found]:
    for ending in TEXT_ENDINGS:
        for path in sorted(folder.glob(f"[!.]*{ending}")):
            try:
                with open_text(path, "text", MOST_CHARACTERS) as text:
                    yield path.stem, imported_response(text.read())
            except InputError as error:
                yield path.stem, _missing(str(error))
            except (OSError, ValueError) as error:
                yield path.stem, _missing(f"{path} cannot be read: {error}")


def _image(path: Path) -> Response:
    if not os.path.isfile(path):  # noqa: PTH113 (Path raises on a name that is too long)
        return _missing(f"there is no file {path}")
    return Response(Outcome.ANSWERED, image=path)


def _missing(cause: str) -> Response:
    return Response(Outcome.MISSING, detail=cause)
