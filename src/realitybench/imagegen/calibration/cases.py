"""The images that a judge is measured on: drawn here, or labelled by the user."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.images import UnreadableImage, check_image, encode_png
from realitybench.core.io.tables import Row, Table
from realitybench.core.store.artifacts import FOLDER, store_artifact
from realitybench.core.types import Item
from realitybench.imagegen.calibration.known_images import known_images
from realitybench.imagegen.facts import facts_in
from realitybench.imagegen.prompts import NO_CATEGORY, Spellings, category_of, read_items

_REQUIRED = {"image": ("image_path", "path", "file"), "label": ("verdict", "passed", "truth")}
_OPTIONAL = {"question": ("vision_question",), "id": (), "category": ()}


class LabelledImage(NamedTuple):
    item: Item  # named by its content, so that a stored reply outlives edits to the labels
    image: Path
    category: str
    passes: bool


def drawn_cases(count: int, seed: int, folder: Path) -> list[LabelledImage]:
    (folder / FOLDER).mkdir(exist_ok=True)
    cases = {}
    for known in known_images(count, seed):
        path = folder / store_artifact(folder, known.category, encode_png(known.image))
        case = _case(known.question, path, known.category, known.passes)
        cases[case.item.id] = case
    return list(cases.values())


def labelled_cases(path: Path, data: str | None) -> list[LabelledImage]:
    """A row gives its own question, or the id of one of the suite's prompts."""
    prompts = {item.id: item for item in read_items(data).items}
    spelt, cases = Spellings(), dict[str, LabelledImage]()
    for row in Table(path, _REQUIRED, _OPTIONAL):
        prompt = prompts.get(row.text("id", ""))
        if not prompt and "question" not in row:
            hint = f"; {suggest(row.text('id'), prompts)}" if "id" in row else ""
            raise row.error(f"give a 'question', or the 'id' of one of the suite's prompts{hint}")
        if prompt and facts_in(prompt) and "question" not in row:
            raise row.error(
                "this prompt has several questions; label a run with 'calibrate imagegen RUN'"
            )
        question = row.text("question", prompt.truth if prompt else None)
        category = row.text("category", category_of(prompt) if prompt else NO_CATEGORY)
        case = _case(question, _image(row, path.parent), spelt(category), _label(row))
        if cases.setdefault(case.item.id, case).passes != case.passes:
            raise row.error("an earlier row gives this image and question the opposite label")
    if not cases:
        raise InputError(f"{path} holds no labels")
    return list(cases.values())


def _case(question: str, image: Path, category: str, passes: bool) -> LabelledImage:
    name = hashlib.sha256(ascii(question).encode() + image.read_bytes()).hexdigest()[:16]
    return LabelledImage(Item(name, "", question), image, category, passes)


def _image(row: Row, folder: Path) -> Path:
    written = row.text("image")
    for spelling in (written, written.replace("\\", "/")):
        try:
            check_image(folder / spelling)
            return folder / spelling
        except UnreadableImage as error:
            cause = error
    raise row.error(cause)


def _label(row: Row) -> bool:
    written = row.text("label")
    if written.lower() in ("pass", "fail"):
        return written.lower() == "pass"
    try:
        return row.flag("label")
    except InputError:
        raise row.error(f"'label' must be pass or fail, not {written!r:.40}") from None
