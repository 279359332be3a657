"""Real photos of a tape measure: one row a reading, and perhaps several readings a photo."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.normalizing import compatible
from realitybench.core.io.tables import Row, Table
from realitybench.core.summary import NO_VERDICT
from realitybench.core.types import Check, Grade, Item
from realitybench.photo.briefs import AnswerKey
from realitybench.photo.grading.answer_matching import SLACK, is_a, mark
from realitybench.photo.grading.figures import TAPE
from realitybench.photo.grading.replies import read_reply
from realitybench.photo.grading.scoring import shown
from realitybench.photo.sets.sources import Source

READING = "reading_in"
READING_KEY = AnswerKey("number", tolerance=1 / 8)
COLUMNS = ("id", "image", "prompt", READING)

_NUMBER = re.compile(
    r"(?:(\d{1,9})(?: and | ?- ?| {1,2}))?(\d{1,9})/([1-9]\d{0,8})|(-?(?:\d{0,9}\.\d+|\d+))"
)
_LATEX_FRACTION = re.compile(r"(?:\\,)?\\[dt]?frac\{(\d+)\}\{(\d+)\}")
_ROUNDING = 0.005 + SLACK  # of a reading that is given again with two decimals


def read_readings(source: Source, renamed: Sequence[str]) -> list[Item]:
    """`renamed` has OURS=THEIRS for each column that the table calls otherwise."""
    names = _column_names(renamed)
    required = {names[column]: () for column in COLUMNS if column != READING}
    items: dict[str, Item] = {}
    for table in source.tables(tape=True):
        for found in Table(table, required, {names[READING]: (), "ground_truth": ()}):
            cells = {ours: found.cells[name] for ours, name in names.items() if name in found}
            row = Row(found.place, cells, found.decimal_marks)
            image = source.image(row, table)
            reading = _true_reading(found, names[READING])
            item = Item(row.text("id"), row.text("prompt"), reading, (image,))
            if items.setdefault(item.id, item) != item:
                raise row.error(
                    f"another reading has the id {item.id!r}; name a column that tells "
                    "the readings apart, as in --column id=reading_id"
                )
    # The readings of one photo are not independent. Unlike its path, an id is the same everywhere.
    clusters = {items[name].images: name for name in sorted(items)}
    return [replace(item, cluster=clusters[item.images]) for item in items.values()]


def grade_reading(truth: float, prompt: str, text: str) -> Grade:
    given = _given_reading(prompt, text)
    credit = mark(READING_KEY, truth, given)
    seen = "no answer" if given is None else shown(given)
    scores = {TAPE: credit, NO_VERDICT: float(not is_a("number", given))}
    return Grade(
        scores, [Check(READING, credit == 1, f"{truth:g} within 1/8", seen)], reward=credit
    )


def _column_names(renamed: Sequence[str]) -> Mapping[str, str]:
    names = {column: column for column in COLUMNS}
    for ours, _, theirs in (entry.partition("=") for entry in renamed):
        if ours not in COLUMNS or not theirs:
            raise InputError(f"--column takes OURS=THEIRS; for OURS, {suggest(ours, COLUMNS)}")
        names[ours] = theirs
    return names


def _true_reading(row: Row, name: str) -> float:
    if name in row:
        return row.number(name)
    inside = row.json("ground_truth") if "ground_truth" in row else None
    if isinstance(inside, dict) and is_a("number", inside.get(name)):
        return float(inside[name])
    raise row.error(
        f"no true reading under {name!r}, as a column or inside 'ground_truth'; "
        f"name another with --column {READING}=NAME"
    )


def _given_reading(prompt: str, text: str) -> Any:
    if READING in prompt:
        return read_reply(text, [READING]).values.get(READING)
    # The prompt asks in words of its own, so the reading is the reply's only number.
    if not (values := read_reply(text).values):
        return _only_number(text)
    numbers = [value for value in values.values() if is_a("number", value)]
    return values.get(READING, numbers[0] if len(numbers) == 1 else None)


def _only_number(text: str) -> float | None:
    """As 4.88, 4 7/8 or 4-7/8. A reply that names two readings has given none."""
    numbers = [
        float(plain or whole or 0) + (int(above) / int(below) if below else 0)
        for whole, above, below, plain in _NUMBER.findall(_as_typed(text))
    ]
    return numbers[0] if numbers and max(numbers) - min(numbers) <= _ROUNDING else None


def _as_typed(text: str) -> str:
    """With typeset fractions, spaces and dashes as a keyboard has them."""
    # Without the space, 4⅞ would become 47/8.
    text = compatible(re.sub("[¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]+", r" \g<0>", text))
    text = re.sub(r"(?<=\d)[\N{HYPHEN}-\N{EN DASH}]", "-", text)
    return _LATEX_FRACTION.sub(r" \1/\2", text).replace("\N{FRACTION SLASH}", "/")
