import json
from itertools import islice
from pathlib import Path

import pytest
from PIL import Image

from realitybench.core.types import Item
from realitybench.shapes import generate_tasks, verify
from realitybench.shapes.search.climbing import climb
from realitybench.shapes.search.faults import FAULTS
from tests.support.scenes import group, task, write_tasks
from tests.support.warm import run_here


@pytest.mark.parametrize("number", range(len(FAULTS)), ids=list(FAULTS))
def test_a_short_search_finds_no_wrong_picture_that_passes(number):
    (row,) = islice(generate_tasks(complexity=8), number, number + 1)
    found = climb(Item(row["id"], "", row["visual_spec_json"]), "sound", 0, number)
    assert found.tried and not found.passing
    assert found.reward < 0.9


def test_the_same_seed_finds_the_same_picture():
    item = Item("a", "", json.dumps(task(group(count=2))))
    assert climb(item, "published", 3, 0).passing == climb(item, "published", 3, 0).passing != None  # noqa: E711


def test_the_command_saves_what_the_published_rules_let_through():
    data = write_tasks(Path("tasks.jsonl"), 2)
    flags = ["--search", 1, "--rules", "published", "--workers", 1, "--data", data, "--json"]
    done = run_here("realitybench", ["selfcheck", "shapes", *flags])
    result = json.loads(done.stdout)
    assert (done.returncode, result["passed"]) == (1, False)
    image = Path(result["finds"][0]["image"])
    saved = json.loads(image.with_suffix(".jsonl").read_text())
    assert verify(Image.open(image), saved["task"], rules="published").passed
    assert not verify(Image.open(image), saved["task"]).passed


def test_only_shapes_has_a_search():
    done = run_here("realitybench", ["selfcheck", "web", "--search", 1])
    assert done.returncode and "only shapes" in done.stderr
