"""What a user gets who chooses nothing: the right rules, the picture as shown, and no loss."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import realitybench
from realitybench import InputError, rewards
from realitybench.core.io.digests import sha256_of
from realitybench.shapes import datasets, score_image_spec, score_sample_spec, verify
from realitybench.shapes.overlay import draw_overlay
from realitybench.shapes.suite import Shapes
from tests.support.scenes import RED_CIRCLE, group, task, write_lines

pytestmark = pytest.mark.usefixtures("warm")

HEXAGON = Image.new("RGB", (256, 256), "white")
ImageDraw.Draw(HEXAGON).regular_polygon((128, 128, 55), 6, fill="red")
INVISIBLE = RED_CIRCLE.convert("RGBA")
INVISIBLE.putalpha(0)
ROW = {"id": "dot", "prompt": "A red circle.", "task": task()}
SCORE = ["score", "shapes", "images", "--data", "tasks.jsonl"]


@pytest.fixture(autouse=True)
def _files(_isolated):
    write_lines(Path("tasks.jsonl"), [ROW])
    Path("images").mkdir()
    HEXAGON.save("images/dot.png")


def outcome(summary):
    return summary["grader"]["rules"], summary["strict_accuracy"], summary.get("sound_accuracy")


def test_only_vvrbenchs_own_names_take_a_hexagon_for_a_circle(cli):
    assert outcome(cli.json(*SCORE)) == ("sound", 0, None)
    assert "sound rules" in cli(*SCORE).stdout
    assert not verify(HEXAGON, task()).passed
    assert rewards.compute_score(ground_truth=task(), solution_image=HEXAGON)["acc"] == 0
    assert (
        rewards.compute_score_batch(None, None, [task()], solution_images=[HEXAGON])[0]["acc"] == 0
    )
    assert rewards.vvr_score()([HEXAGON], None, [task()])[1]["vvr_strict"] == [1]
    for score in (score_image_spec, score_sample_spec):
        assert score(HEXAGON, task())[1]["visual_logic_strict"] == [1]


def test_a_pinned_set_gets_the_published_rules_and_the_sound_accuracy(cli, monkeypatch):
    sha256 = sha256_of(Path("tasks.jsonl"))
    pinned = datasets.PUBLISHED["vvr:fast"]._replace(sha256=sha256)
    monkeypatch.setitem(datasets.PUBLISHED, "vvr:fast", pinned)
    for out in ([], ["--out", "run"]):
        assert outcome(cli.json(*SCORE, *out)) == ("published", 1, 0)
    unchosen = Shapes.with_options({"rules": None})  # as Inspect's task gives it
    assert unchosen.in_run(datasets.read_items("tasks.jsonl"), {}, {}).rules == "published"
    assert "under the sound rules: 0.0%" in cli(*SCORE).stdout
    assert outcome(cli.json(*SCORE, "--out", "run", "--rules", "sound")) == ("sound", 0, None)
    assert outcome(cli.json("score", "shapes", "run")) == ("sound", 0, None)


@pytest.mark.parametrize(("rules", "other"), [("sound", "published"), ("published", "sound")])
def test_a_run_keeps_its_rules_until_others_are_given(cli, rules, other):
    def run(**options):
        found = realitybench.run(
            "shapes", lambda _: HEXAGON, data="tasks.jsonl", out="run", **options
        )
        return outcome(found.as_json())

    first = run(rules=rules)
    assert first[:2] == (rules, rules == "published")
    assert run() == outcome(cli.json("score", "shapes", "run")) == first
    assert ("FAIL " in cli("score", "shapes", "run", "--explain", "dot").stdout) == (not first[1])
    assert f"{other} rules" in cli("score", "shapes", "run", "--rules", other).stdout
    assert run()[:2] == (other, other == "published")


def test_a_run_of_the_first_format_keeps_the_published_rules(cli):
    stored = Path(__file__).parents[1] / "formats" / "1"
    shutil.copytree(stored / "runs" / "shapes", "run")
    data = next(stored.rglob("tasks.parquet"))
    assert cli.json("score", "shapes", "run", "--data", data)["grader"]["rules"] == "published"


def test_files_are_graded_as_they_are_shown(cli):
    top_left = task(group(layout={"type": "regions", "regions": ["top_left"]}))
    rows = [ROW, *({"id": name, "task": top_left} for name in ("right", "wrong"))]
    write_lines(Path("tasks.jsonl"), rows)
    INVISIBLE.save("images/dot.png")
    exif = Image.Exif()
    exif[0x0112] = 3  # turned by half
    for name, at in (("right", 206), ("wrong", 50)):
        image = Image.new("RGB", (256, 256), "white")
        ImageDraw.Draw(image).circle((at, at), 30, "red")
        image.save(f"images/{name}.jpg", exif=exif, quality=95)
    cli(*SCORE, "--out", "run")
    grades = map(json.loads, next(Path("run").rglob("grades.jsonl")).read_text().splitlines())
    assert [grade["item"] for grade in grades if grade["scores"]["strict_accuracy"]] == ["right"]


@pytest.mark.parametrize(
    ("image", "passed"),
    [(INVISIBLE, 0), (np.asarray(INVISIBLE), 0), (np.asarray(RED_CIRCLE) / 254, 1)],
    ids=["invisible", "invisible array", "floats that overshoot"],
)
def test_a_callable_the_reward_and_verify_see_the_same(image, passed):
    summary = realitybench.run("shapes", lambda _: image, data="tasks.jsonl", out="run")
    assert summary.metrics["strict_accuracy"].value == passed
    assert rewards.compute_score(ground_truth=task(), solution_image=image)["acc"] == passed
    assert verify(image, task()).passed == passed


@pytest.mark.parametrize("rules", ["sound", "published"])
def test_the_overlay_shows_the_picture_that_was_graded(rules):
    overlay = draw_overlay(INVISIBLE, verify(INVISIBLE, task(), rules=rules), "")
    is_white = Image.open(io.BytesIO(overlay)).getpixel((384, 384)) == (255, 255, 255)
    assert is_white == (rules == "sound")


@pytest.mark.parametrize("given", [{"rule": "x"}, {"mode": "published"}, {"solution_img": HEXAGON}])
def test_a_near_miss_of_a_rewards_option_is_an_error(given):
    for score in (rewards.compute_score, rewards.compute_score_batch):
        with pytest.raises(InputError, match="did you mean"):
            score(**given)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (ROW | {"task": task(group(count=2))}, "different tasks under one id: dot"),
        ({"id": "b", "task": task(forbiden=[{"color": "blue"}])}, "did you mean 'forbidden'"),
        ({"id": "b", "task": task(forbidden=[{"colour": "blue"}])}, "did you mean 'color'"),
    ],
)
def test_no_task_or_constraint_is_dropped_unseen(row, cause):
    write_lines(Path("tasks.jsonl"), [ROW, row])
    with pytest.raises(InputError, match=cause):
        datasets.read_items("tasks.jsonl")


def test_an_export_replaces_only_an_export(cli):
    for _ in range(2):
        rewards.export_prompts("tasks.jsonl", "prompts.jsonl")
    mine = json.dumps({"id": "a", "prompt": "Mine.", "visual_spec": {"objects": [group()]}}) + "\n"
    Path("prompts.jsonl").write_text(mine)
    with pytest.raises(InputError, match="not an earlier output"):
        rewards.export_prompts("tasks.jsonl", "prompts.jsonl")
    cli("generate", "shapes", "--out", "set", "--flow-grpo", "prompts.jsonl", status=2)
    assert Path("prompts.jsonl").read_text() == mine
    assert not Path("set").exists()


@pytest.mark.parametrize("name", ["summary.json", "per_example.jsonl"])
def test_the_evaluator_replaces_only_its_own_files(cli, name):
    write_lines(
        Path("tasks.jsonl"), [ROW | {"active_criteria": ["exact_count"], "difficulty_bin": 1}]
    )
    flags = ["--data", "tasks.jsonl", "--allow-unpinned-data", "--predictions-dir", "images"]
    for _ in range(2):
        cli(*flags, "--output-dir", "out", program="vvr-bench-evaluate")
    Path("out", name).write_text('{"id": "mine"}')
    cli(*flags, "--output-dir", "out", program="vvr-bench-evaluate", status=2)
    assert Path("out", name).read_text() == '{"id": "mine"}'
