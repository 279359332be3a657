"""A suite of prompts, ours or a user's. An item's truth is one question, or its `Fact`s."""

import re
from collections import Counter
from pathlib import Path
from unicodedata import normalize

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.tables import Row, Table
from realitybench.core.types import Item, ItemSet
from realitybench.imagegen.fact_prompts import FILE, has_facts, read_fact_items

BUILT_IN, HARD = "imagegen:v1", "imagegen:hard"
CATEGORIES = (
    "Text Rendering",
    "Spatial Reasoning",
    "Human realism",
    "Professional Studio",
    "Graphical design",
    "Truthfulness",
)
DIFFICULTIES = ("easy", "medium", "hard", "extreme")
NO_CATEGORY = "General"

_SHIPPED = {
    BUILT_IN: Path(__file__).with_name("prompts.csv"),
    HARD: Path(__file__).with_name("hard.jsonl"),
}
_LETTERS = dict(zip("emhx", DIFFICULTIES, strict=True))
_REQUIRED = {"original_prompt": ("prompt",), "vision_question": ("question",)}
_OPTIONAL = {
    **dict.fromkeys(("id", "test", "category", "subcategory", "difficulty"), ()),
    "prompt_variant": ("variant",),
    "vlm": ("judge",),
}


class Spellings:
    """Names that differ only in case or spacing are one name, spelt as it was first met."""

    def __init__(self) -> None:
        self._met = {name.casefold(): name for name in CATEGORIES}

    def __call__(self, written: str) -> str:
        name = " ".join(normalize("NFKC", written).split())
        return self._met.setdefault(name.casefold(), name)


def read_items(data: str | None) -> ItemSet:
    name = BUILT_IN if data is None else data
    path = _SHIPPED.get(name, Path(name))
    if name.startswith("imagegen:") and not path.exists():
        raise InputError(f"there is no set {name!r}; {suggest(name, _SHIPPED)}")
    path = path / FILE if path.is_dir() else path
    items = read_fact_items(path) if has_facts(path) else _read_question_items(path)
    if not items:
        raise InputError(f"{path} holds no prompts")
    return ItemSet(name if name in _SHIPPED else str(path.resolve()), items)


def category_of(item: Item) -> str:
    return item.tags.get("category", (NO_CATEGORY,))[0]


def _read_question_items(path: Path) -> list[Item]:
    spelt, seen = Spellings(), Counter[str]()
    items: dict[str, Item] = {}
    for row in Table(path, _REQUIRED, _OPTIONAL):
        item = _item(row, spelt, seen)
        if items.setdefault(item.id, item) is not item:
            raise row.error(
                f"a second prompt is named {item.id!r}; "
                "give it another 'prompt_variant', or add a column 'test' or 'id'"
            )
    return list(items.values())


def _item(row: Row, spelt: Spellings, seen: Counter[str]) -> Item:
    difficulty = _slug(row.text("difficulty", ""))
    kind = {
        "category": spelt(row.text("category", NO_CATEGORY)),
        "subcategory": spelt(row.text("subcategory", "")),
        "difficulty": _LETTERS.get(difficulty, difficulty),
    }
    test = _slug(row.text("test", " ".join(kind.values())))
    seen[test] += 1
    variant = _slug(row.text("prompt_variant", str(seen[test])))
    variant = f"p{variant}" if variant.isdigit() else variant
    # Rows that merely share a category are not variants of one test.
    has_test = "test" in row or ("prompt_variant" in row and "subcategory" in row)
    tags = {**kind, "test": test if has_test else "", "variant": variant}
    tags["vlm"] = row.text("vlm", "")
    return Item(
        row.text("id", f"{test}-{variant}"),
        row.text("original_prompt"),
        row.text("vision_question"),
        tags={tag: (value,) for tag, value in tags.items() if value},
        cluster=test if has_test else None,
    )


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", normalize("NFKC", text).lower()).strip("-")
