import csv
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

from realitybench import InputError
from realitybench.imagegen.prompts import read_items

TESTS = {
    "Text Rendering": {"Writing accuracy": "emhx", "Typography Style": "e"},
    "Spatial Reasoning": {
        "Relative Position": "emhx",
        **dict.fromkeys(("Counting", "Attributes Binding", "Compositionality", "Negation"), "emh"),
        "Scale & Proportions": "emh",
    },
    "Human realism": {
        **dict.fromkeys(("Faces & Expressions", "Hands", "Full Body"), "emhx"),
        "Multi-Subject": "em",
    },
    "Professional Studio": {
        "Camera & Lighting": "emhx",
        "Color Precision": "emhx",
        "Photorealism": "e",
    },
    "Graphical design": {
        "Style Diversity": "emhx",
        "Layout & Design": "emh",
        "Data Visualisation": "e",
    },
    "Truthfulness": {
        "Physics & Reflections": "emhx",
        "World Knowledge": "emhx",
        "Photorealism": "m",
    },
}
LEVELS = {"e": "easy", "m": "medium", "h": "hard", "x": "extreme"}
HEADER = "prompt_variant,category,subcategory,difficulty,evaluation_criteria,original_prompt"
ROWS = [
    [*HEADER.split(","), "vision_question", "vlm "],
    ["p1", "Human realism", "Hands", "Easy", "five", 'A "café" — hand', "One, two?", "small "],
    ["p2", "human  Realism ", "hands", "E", "", "Two\nlines", "Rate it.", " large "],
]


def test_ours_are_64_tests_of_3_variants():
    items = read_items(None).items
    found = Counter(
        tuple(item.tags[tag][0] for tag in ("category", "subcategory", "difficulty"))
        for item in items
    )
    assert found == {
        (category, subcategory, LEVELS[level]): 3
        for category, within in TESTS.items()
        for subcategory, levels in within.items()
        for level in levels
    }
    assert set(Counter(item.cluster for item in items).values()) == {3}
    assert len({item.prompt for item in items}) == len({item.truth for item in items}) == 192
    assert all("?" in item.truth for item in items)


def test_our_prompts_stay_as_released():
    """Every stored run and reference is tied to them. A change needs a new name than v1."""
    items = read_items(None)
    assert items.digest.startswith("b33c6baaf9d5")
    assert read_items(items.source).digest == items.digest


@pytest.mark.parametrize(
    ("encoding", "delimiter"),
    [("utf-8", ","), ("utf-8-sig", ";"), ("cp1252", ";"), ("utf-16", "\t"), ("xlsx", None)],
)
def test_a_suite_file_reads_alike_however_it_is_saved(encoding, delimiter):
    if encoding == "xlsx":
        book = openpyxl.Workbook()
        for row in ROWS:
            book.active.append(row)
        book.save("suite.csv")
    else:
        with Path("suite.csv").open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows([*ROWS, [""] * 8])
    first, second = read_items("suite.csv").items
    assert (first.id, second.id) == ("human-realism-hands-easy-p1", "human-realism-hands-easy-p2")
    assert (first.prompt, first.truth) == ('A "café" — hand', "One, two?")
    assert second.prompt == "Two\nlines"
    assert (first.tags["vlm"], second.tags["vlm"]) == (("small",), ("large",))
    assert second.tags["category"] == ("Human realism",)
    assert first.cluster == second.cluster


def test_prompts_that_only_share_a_category_are_independent():
    Path("suite.csv").write_text("prompt,question,category\na,b?,Maps\nc,d?,maps\n")
    items = read_items("suite.csv").items
    assert [(item.id, item.cluster) for item in items] == [("maps-p1", None), ("maps-p2", None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prompt,category\na,b\n", "no column 'vision_question'"),
        ("prompt,question\na,\n", "line 2: 'vision_question' is empty"),
        ("prompt,question,variant\na,b,p1\nc,d,1\n", "line 3: a second prompt"),
        ("prompt,question\n", "holds no prompts"),
    ],
)
def test_a_bad_suite_file_is_refused_with_its_cause(text, cause):
    Path("suite.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_items("suite.csv")
