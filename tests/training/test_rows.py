import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import ExifTags, Image
from pyarrow import parquet

import realitybench
from realitybench import InputError
from realitybench.core.registry import load_suite
from realitybench.core.training import training_of
from realitybench.imagegen.generator.prompt_sets import split_of
from realitybench.photo import training as photo_training
from realitybench.photo.sets.loading import SAMPLE
from realitybench.rewards import compute_score, export_verl, training_rows
from realitybench.shapes import generate_tasks
from realitybench.shapes.generator.task_keys import identify
from realitybench.shapes.task.parsing import parse_task
from tests.support.judges import write_suite
from tests.support.manual import ROOT
from tests.support.scenes import write_lines
from tests.support.server import chat

METERS = ROOT / "examples" / "photo" / "meters"


def said(row):
    (message,) = row["prompt"]
    assert message["role"] == "user"
    return message["content"]


def test_shapes_rows_have_the_prompt_that_a_run_sends(server, cli, warm):
    realitybench.generate("shapes", "set", preset="easy", count=3)
    server.replies(chat("no drawing"))
    realitybench.run("shapes", "openai/m", data="set", via="svg", base_url=server.url, workers=1)
    sent = sorted(call.prompt for call in server.calls)
    assert sorted(map(said, training_rows("shapes", "set"))) == sent
    listed = cli.json("items", "shapes", "--data", "set", "--via", "svg")
    assert sorted(item["prompt"] for item in listed) == sent
    bare = [item.prompt for item in realitybench.items("shapes", "set")]
    assert list(map(said, training_rows("shapes", "set", svg=False))) == bare
    assert "wants text" in cli("items", "web", "--via", "svg", status=2).stderr


@pytest.mark.parametrize(("suite", "data"), [("web", "web:v1"), ("photo", "photo:sample")])
def test_a_test_set_is_given_only_by_name_and_with_a_warning(suite, data, caplog):
    tests = realitybench.items(suite)
    rows = training_rows(suite, data)
    assert "is a test set" in caplog.text
    assert [(row["id"], said(row)) for row in rows] == [(item.id, item.prompt) for item in tests]

    def question(prompt, images):
        return prompt, *(Path(image).read_bytes() for image in images)

    fresh = {question(said(row), row.get("images", ())) for row in training_rows(suite)}
    assert len(fresh) > 20
    assert not fresh & {question(item.prompt, item.images) for item in tests}


def test_fresh_shapes_are_on_the_training_side_of_the_split():
    rows = training_rows("shapes", count=40, seed=3) + training_rows("shapes", count=2, level=30)
    assert len({row["id"] for row in rows}) == 42
    assert all(identify(parse_task(row["ground_truth"])).for_training for row in rows)


def test_test_items_in_a_users_set_are_left_out(caplog):
    test, own = (next(generate_tasks(preset, complexity=6)) for preset in ("fast", "easy"))
    write_lines(Path("mixed.jsonl"), [test, own])
    assert [row["id"] for row in training_rows("shapes", "mixed.jsonl")] == [own["id"]]
    assert f"a test set has them too: {test['id']}" in caplog.text

    shutil.copytree(photo_training.SAMPLE, "photos")
    shutil.copytree(SAMPLE / "images", "photos/images", dirs_exist_ok=True)
    with Path("photos/items.jsonl").open("a") as file:
        file.write((SAMPLE / "items.jsonl").read_text())
    assert training_rows("photo", "photos", limit=99) == [
        {**row, "images": [str(Path("photos/images", f"{row['id']}.jpg").resolve())]}
        for row in training_rows("photo")
    ]


def test_imagegen_has_fresh_prompts_and_takes_ones_own(caplog):
    training = training_of(load_suite("imagegen"))
    fresh = [training.unpack(row["ground_truth"]) for row in training_rows("imagegen", count=9)]
    assert [split_of(item.truth) for item in fresh] == ["train"] * 9
    assert len(training_rows("imagegen", "imagegen:hard")) == 600
    assert "is a test set" in caplog.text
    assert list(map(said, training_rows("imagegen", write_suite(1), svg=False))) == ["prompt 0"]


@pytest.mark.parametrize(
    ("suite", "data"),
    [("photo", None), ("photo", str(METERS)), ("imagegen", None), ("imagegen", "imagegen:hard")],
)
def test_a_row_holds_the_whole_truth(suite, data):
    loaded = load_suite(suite)
    training = training_of(loaded)
    for item in loaded.items(data).items:
        found = training.unpack(training.pack(item))
        assert found == replace(item, images=(), cluster=None)
        assert repr(found.truth) == repr(item.truth)  # with the fields that are not compared


def test_photos_are_upright_and_hold_no_metadata(monkeypatch):
    monkeypatch.setenv("REALITYBENCH_CACHE", "cache")
    rows = training_rows("photo", METERS)
    assert len(rows) == 6
    for row in rows:
        with Image.open(row["images"][0], formats=["JPEG", "PNG"]) as image:
            assert ExifTags.Base.Orientation not in image.getexif()


def test_verls_parquet_holds_all_that_its_reward_needs():
    rows = training_rows("shapes", count=1, with_oracle=True)
    rows += training_rows("photo", limit=1, with_oracle=True)
    for _ in range(2):
        export_verl(rows, "data/train.parquet")
    shapes, photo = stored = parquet.read_table("data/train.parquet").to_pylist()
    assert (shapes["prompt"], shapes["images"]) == (rows[0]["prompt"], [])
    assert said(photo) == "<image>" + said(rows[1])
    assert photo["images"] == [{"bytes": Path(rows[1]["images"][0]).read_bytes()}]
    for row, one in zip(rows, stored, strict=True):
        sample = one["reward_model"]["ground_truth"], one["extra_info"]
        right = compute_score(one["data_source"], row["completion"][0]["content"], *sample)
        wrong = compute_score(one["data_source"], "I cannot.", *sample)
        assert (right["score"], right["acc"], wrong["score"], wrong["acc"]) == (1, 1, 0, 0)
        assert list(right) == ["score", "acc", "dense", "sound_rules"]


def test_an_export_replaces_no_file_of_the_users():
    Path("mine.parquet").write_text(json.dumps("mine"))
    with pytest.raises(InputError, match="not an earlier output"):
        export_verl(training_rows("web", count=1), "mine.parquet")
    assert Path("mine.parquet").read_text() == '"mine"'


@pytest.mark.parametrize(
    ("suite", "given", "cause"),
    [
        ("shapes", {"count": 0}, "at least 1"),
        ("web", {"seed": -1}, "at least 0"),
        ("shapes", {"level": 99}, "complexities 5 to 45"),
        ("web", {"level": 6}, "levels 1 to 5"),
        ("web", {"data": "web:v1", "count": 3}, "use limit"),
        ("photo", {"seed": 2}, "give the count"),
    ],
)
def test_what_cannot_be_made_is_an_error(suite, given, cause):
    with pytest.raises(InputError, match=cause):
        training_rows(suite, **given)
