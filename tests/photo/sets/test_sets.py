import json
from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet

from realitybench.core.errors import InputError
from realitybench.core.registry import load_suite
from realitybench.core.run.imported import read_answers
from realitybench.photo.sets import loading
from realitybench.photo.sets.set_folder import PARQUET
from realitybench.photo.suite import Photo
from tests.support.photo_sets import TAPE, command, frame, make_set, scored
from tests.support.server import Reply, chat

RIGHT = {"adequate": True, **TAPE}


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("REALITYBENCH_CACHE", str(tmp_path / "cache"))


def write_parquet(path, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pyarrow.Table.from_pylist(rows), path)


def embedded(content=b"\xff\xd8 a photo"):
    return {"bytes": content, "path": None}


def original_row(**changes):
    row = vars(frame(0, "car_view")) | {
        "image": embedded(),
        "prompt": 'Reply with {"adequate": bool, "body_style": "coupe" | "sedan"}',
        "ground_truth": '{"body_style": "coupe"}',
    }
    del row["measurements"]
    return row | changes


def reading_row(name, photo, inches):
    prompt = 'Reply with {"reading_in": number}'
    return {"id": name, "image": embedded(photo), "prompt": prompt, "reading_in": inches}


def test_a_set_is_the_same_as_a_folder_and_as_parquet():
    frames = [frame(n, measurements={"distance": n / 3, "lean": None}) for n in range(40)]
    data = make_set(frames, parquet=True)
    folder, packed = Photo().items(data), Photo().items(f"{data}/{PARQUET}")
    assert (len(packed.items), packed.digest) == (40, folder.digest)
    assert "do not compare" in packed.notes[0]
    unpacked = packed.items[0].images[0]
    before = unpacked.stat().st_mtime_ns
    assert Photo().items(f"{data}/data").digest == folder.digest
    assert unpacked.is_relative_to(Path("cache").resolve())
    assert unpacked.stat().st_mtime_ns == before


def test_the_originals_set_has_words_of_its_own():
    write_parquet("v1/data/test-00000-of-00001.parquet", [original_row()])
    write_parquet("v1/tape_real/test-00000-of-00001.parquet", [reading_row("a", b"1", 2.0)])
    summary = scored(Photo(), "v1", lambda item: {"adequate": True, "body_style": "coupe"})
    assert (summary["total"], summary["documentation"], summary["in_grammar"]) == (1, 1, 1)
    (note,) = summary["notes"]
    assert "answered_only is the figure that compares" in note
    assert [item.id for item in load_suite("photo", {"tape": True}).items("v1").items] == ["a"]


def test_a_key_without_a_rule_is_named_and_a_brief_gives_it_one():
    write_parquet("v1.parquet", [original_row(ground_truth='{"yaw": 3.0, "side": "left"}')])
    with pytest.raises(InputError, match="'side' of car_view, 'yaw' of car_view"):
        Photo().items("v1.parquet")
    Path("car_view.toml").write_text(
        'format = 1\nrequirement = "r"\nkeys.side = { question = "q", type = "text" }\n'
        'keys.yaw = { question = "q", type = "number", tolerance = 1 }'
    )
    suite = load_suite("photo", {"briefs": "car_view.toml"})
    assert scored(suite, "v1.parquet", lambda i: {"yaw": 4, "side": "x"})["documentation"] == 0.5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"image": "../private.jpg"}, "outside the set's folder"),
        ({"image": "..\\private.jpg"}, "outside the set's folder"),
        ({"image": "link.jpg"}, "outside the set's folder"),
        ({"image": {"bytes": None, "path": "../private.jpg"}}, "outside the set's folder"),
        ({"stratum": "extra"}, "no stratum 'extra'"),
        ({"ground_truth": "[1]"}, "must be a JSON object"),
        ({"ground_truth": '{"tilted": "no"}'}, "the true 'tilted' is 'no'"),
    ],
)
def test_a_bad_row_is_named(changes, message):
    Path("set").mkdir()
    Path("private.jpg").write_bytes(b"private")
    Path("set/link.jpg").symlink_to("../private.jpg")
    Path("set/items.jsonl").write_text(json.dumps(original_row(image="a.jpg") | changes))
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        Photo().items("set")


def test_a_set_of_a_later_format_is_refused():
    Path(make_set([frame(0)]), "set.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="upgrade"):
        Photo().items("set")


def test_a_hugging_face_name_is_downloaded(cli, server):
    write_parquet("file", [original_row()])
    name, content = "data/test-00000-of-00001.parquet", Path("file").read_bytes()

    def answer(call):
        if "/tree/" in call.path:
            return [{"type": "file", "path": name, "size": len(content), "oid": "b" * 40}]
        if call.path.startswith("/api/datasets/relantic/realitybench"):
            return {
                "id": "relantic/realitybench",
                "sha": "a" * 40,
                "siblings": [{"rfilename": name}],
            }
        if call.path.endswith(name):
            return Reply(content, headers={"etag": "b" * 40, "x-repo-commit": "a" * 40})
        return Reply("no such data set", 404)

    server.answer = answer
    hub = {"HF_ENDPOINT": server.url, "HF_HOME": "hub", "HF_HUB_DISABLE_TELEMETRY": "1"}
    listed = cli.json("items", "photo", "--data", "relantic/realitybench", env=hub)
    assert [Path(entry["images"][0]).read_bytes() for entry in listed] == [embedded()["bytes"]]


def test_real_tape_photos():
    rows = [reading_row(str(n), b"photo %d" % (n // 2), 3.0) for n in range(5)]
    write_parquet("tape.parquet", rows)
    replies = [{"reading_in": 3.125}, {"reading_in": 3.13}, "3", {"reading_in": 3}, "<think>Hm"]
    suite = load_suite("photo", {"tape": True})
    summary = scored(suite, "tape.parquet", lambda item: replies[int(item.id)])
    assert (summary["tape_accuracy"], summary["scored"], summary["truncated"]) == (0.4, 4, 1)
    assert summary["answered_only"]["tape_accuracy"] == 0.5
    assert "f1" not in summary
    assert summary["no_verdict"] == 1
    assert "answered_only is the figure that compares" in summary["notes"][0]
    assert len({item.cluster for item in Photo().items(summary["data"]).items}) == 3


def test_tape_columns_can_have_other_names():
    row = {"key": "a", "image": embedded(), "prompt": "Inches?", "ground_truth": '{"inches": 2.5}'}
    write_parquet("tape.parquet", [row])
    with pytest.raises(InputError, match="--column reading_in=NAME"):
        load_suite("photo", {"tape": True, "column": ["id=key"]}).items("tape.parquet")
    suite = load_suite("photo", {"tape": True, "column": ["id=key", "reading_in=inches"]})
    for reply, credit in [({"inches": 2.5}, 1), ("2.5", 1), ({"a": 2.5, "b": 9}, 0)]:
        assert scored(suite, "tape.parquet", lambda i, r=reply: r)["tape_accuracy"] == credit


def test_rules_change_the_grader_and_not_the_items():
    data = make_set([frame(n, measurements={"distance": d}) for n, d in enumerate([1, 2.05, 3])])
    Path("near.toml").write_text("format = 1\n[tape_gap]\ndistance = { limit = 2, margin = 0.1 }")
    near = load_suite("photo", {"rules": "near.toml"})
    assert scored(Photo(), data, lambda item: RIGHT)["precision"] == 1
    assert scored(near, data, lambda item: RIGHT)["precision"] == 1 / 2
    assert near.items(data).digest == Photo().items(data).digest
    Path("near.toml").write_text("format = 1\n[tape_gap]\nlean = 2")
    upright = load_suite("photo", {"rules": "near.toml"})
    assert len({suite.grader["rules"] for suite in (Photo(), near, upright)}) == 3
    with pytest.raises(InputError, match="no measurement of lean"):
        upright.items(data)


def test_answers_are_found_in_the_subfolders_that_ids_name():
    for name in ("answers/tape_gap/img_0.txt", "answers/other/img_1.txt", "img_2.txt"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("{}")
    ids = ["tape_gap/img_0", "tape_gap/img_1", "../img_2"]
    answers = read_answers(Path("answers"), "text", ids)
    assert [answers[name].text for name in ids] == ["{}", None, None]


def test_the_listing_gives_no_truth_away(monkeypatch):
    make_set([frame(0, stratum="positive"), frame(1, acceptable=False)], "sample", preset="sample")
    monkeypatch.setitem(loading.SHIPPED, loading.SAMPLE_NAME, Path("sample").resolve())
    first, second = json.loads(command("items", "photo", "--json").stdout)
    assert json.dumps(first).replace("img_0", "img_1") == json.dumps(second)
    assert first["tags"] == {"environment": ["tape_gap"], "domain": ["solar"]}
    assert "too small to rank" in Photo().items(None).notes[0]


def test_a_run_is_graded_again_under_other_rules(server):
    frames = [frame(n, measurements={"distance": n}) for n in range(4)]
    data = make_set([*frames, frame(4, "wire_adequacy", {"touching_roof": True})])
    server.replies(chat(json.dumps(RIGHT)))
    model = ["--model", "openai/m", "--base-url", server.url, "--workers", 1]
    shown = command(
        "run", "photo", *model, "--data", data, "--environment", "tape_gap", "--out", "r"
    )
    assert "F1: 100.0% (95% interval" in shown.stdout
    assert "non-answers" not in shown.stdout
    asked = server.calls[0].body
    assert [part["type"] for part in asked["messages"][0]["content"]] == ["text", "image_url"]
    assert 8192 in asked.values()

    Path("near.toml").write_text("format = 1\n[tape_gap]\ndistance = 1.5")
    again = command("score", "photo", "r", "--rules", "near.toml", "--workers", 1, "--json")
    assert (json.loads(again.stdout)["precision"], len(server.calls)) == (0.5, 4)
    assert len(list(Path("r/gradings").iterdir())) == 2
