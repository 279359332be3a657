from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support.scenes import (
    BLUE_SQUARE_PNG,
    EXAMPLES,
    RED_CIRCLE_PNG,
    group,
    task,
    write_lines,
    write_tasks,
)

pytestmark = pytest.mark.usefixtures("warm")

DEMO = ["score", "shapes", EXAMPLES / "images", "--data", EXAMPLES / "tasks.jsonl"]
SCORE = ["score", "shapes", "images", "--data", "tasks.jsonl"]


@pytest.fixture
def images(tmp_path):
    write_tasks(tmp_path / "tasks.jsonl", 5)
    Path("images").mkdir()
    files = {
        "t0.webp": RED_CIRCLE_PNG,
        "t1.PNG": BLUE_SQUARE_PNG,
        "t2.png": RED_CIRCLE_PNG[:200],
        "t3.jpg": b"not an image",
        "stray.png": RED_CIRCLE_PNG,
    }
    for name, content in files.items():
        Path("images", name).write_bytes(content)


def test_the_demo(cli, cold_cli):
    summary = cli.json(*DEMO)
    assert (summary["scored"], summary["strict_accuracy"]) == (12, 8 / 12)
    assert summary["intervals"]["strict_accuracy"] == pytest.approx([0.354, 0.901], abs=0.001)
    assert summary["by"]["complexity"]["3"]["strict_accuracy"]["value"] == 0.5
    assert summary["by"]["family"]["topology"]["strict_accuracy"]["n"] == 2
    # That picture fails for an extra object, although its sizes are right.
    larger = summary["by"]["criterion"]["larger_than"]
    assert (larger["strict_accuracy"]["value"], larger["part_passes"]["value"]) == (0, 1)
    shown = cold_cli(*DEMO).stdout
    assert "Strict accuracy: 66.7% (95% interval 35.4% to 90.1%)" in shown
    assert "not an accuracy): 0.927" in shown
    assert "not VVR-Bench" in shown
    assert not list(Path().iterdir())


@pytest.mark.parametrize("out", [[], ["--out", "a run"]])
def test_bad_files_are_named_and_counted_as_missing(cli, images, out):
    done = cli(*SCORE, *out)
    assert "Scored 2 of 5; 3 missing" in done.stdout
    assert "Strict accuracy: 20.0% (95% interval" in done.stdout
    assert "; 50.0% over the answered items alone" in done.stdout
    for words in ("truncated", "is not an image", "t4: missing", "ignored: stray"):
        assert words in done.stderr
    assert "3 missing" in cli(*SCORE, *out, "--require-complete", status=1).stderr


def test_scoring_into_a_folder_again_sees_changed_images(cli, images):
    assert cli.json(*SCORE, "--out", "run")["strict_accuracy"] == 0.2
    for name in ("t1.PNG", "t4.png"):
        Path("images", name).write_bytes(RED_CIRCLE_PNG)
    summary = cli.json(*SCORE, "--out", "run")
    assert (summary["scored"], summary["strict_accuracy"]) == (3, 0.6)
    assert len(Path("run/responses.jsonl").read_text().splitlines()) == 7


def test_a_manifest_from_a_spreadsheet(cli, images):
    Path("lists").mkdir()
    rows = "ID;Image path\r\nt0;..\\images\\t1.PNG\r\nt0;..\\images\\stray.png\r\nt1;\r\n"
    Path("lists/mine.csv").write_text(rows, "utf-16", newline="")
    summary = cli.json("score", "shapes", "lists/mine.csv", "--data", "tasks.jsonl")
    assert (summary["scored"], summary["strict_accuracy"], summary["missing"]) == (2, 0.1, 4)


def test_explain_draws_the_regions_that_failed(cli):
    shown = cli(*DEMO, "--explain", "uninvited").stdout
    assert "FAIL  extras: expected no other objects or marks" in shown
    overlay = np.asarray(Image.open("uninvited.explained.png"))[:, :768]
    y, x = np.nonzero((overlay == (0xCF, 0x22, 0x2E)).all(axis=2))
    # Only the green triangle, which spans 450 to 630 at this scale, is marked.
    assert 430 < x.min() < 460
    assert 620 < x.max() < 650
    assert y.min() > 450
    cli(*DEMO, "--explain", "uninvited")
    Path("uninvited.explained.png").write_text("mine")
    assert "overwritten" in cli(*DEMO, "--explain", "uninvited", status=2).stderr
    assert "did you mean 'uninvited'" in cli(*DEMO, "--explain", "invited", status=2).stderr


def test_an_invalid_task_names_its_line_and_rule(cli, images):
    rows = [{"id": "t0", "task": task()}, {"id": "t1", "task": task(group(count=0))}]
    write_lines(Path("tasks.jsonl"), rows)
    said = cli(*SCORE, status=2).stderr
    assert "tasks.jsonl, line 2: t1: the task breaks the rule 'groups'" in said


def test_a_row_given_twice_counts_once_and_text_stays_text(cli, images):
    rows = [{"id": name, "task": task()} for name in ("t0", "t0", "[red]\x1b[2J")]
    write_lines(Path("tasks.jsonl"), rows)
    done = cli(*SCORE)
    assert "[red]\\x1b[2J" in done.stderr
    assert "Scored 1 of 2" in done.stdout


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["shape", "images", "--data", "tasks.jsonl"], "did you mean 'shapes'"),
        (["shapes", "images", "--data", "generated:fats"], "did you mean 'fast'"),
        (["shapes", "images", "--data", "vvr:fats"], "did you mean 'vvr:fast'"),
        (["shapes", "images", "--data", "absent.csv"], "absent.csv cannot be read"),
        (["shapes", "absent", "--data", "tasks.jsonl"], "absent does not exist"),
        (["shapes", "images", "--data", "tasks.jsonl", "--out", "tasks.jsonl"], "is a file"),
    ],
)
def test_bad_input_exits_with_2(cli, images, args, cause):
    assert cause in cli("score", *args, status=2).stderr
