import json
import math
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from tests.support.judges import (
    BLACK,
    DARK,
    LIGHT,
    command,
    command_json,
    fair,
    grey,
    judge_at,
    levels,
    write_images,
    write_suite,
)
from tests.support.server import chat, error

LOGITS = "run,id,logit\na,p0,3\na,p1,0\nfiles/b-images,p0,1\nb,p1,4\nelsewhere,p0,99\n"


def sigmoid(lead):
    return 1 / (1 + math.exp(-lead))


@pytest.fixture
def make(other_server):
    other_server.answer = fair

    def run(name, *images, status=0):
        folder, data = write_images(f"{name}-images", *images), write_suite(len(images))
        score = ("score", "imagegen", folder, "--data", data, "--out", name, "--retries", 0)
        return command_json(*score, *judge_at(other_server), status=status)

    return run


def by_logits(text, *args, status=0):
    Path("logits.csv").write_text(text)
    if status:
        return command("preference", *args, "--logits", "logits.csv", status=status).stderr
    return command_json("preference", *args, "--logits", "logits.csv")["runs"]


def stored(run):
    grading = json.loads(Path(run, "run.json").read_text())["grading"]
    return grading, json.loads(Path(run, "gradings", grading, "summary.json").read_text())


def test_preference_is_against_the_fields_mean_and_overall_is_the_mean_of_both(make, other_server):
    assert "overall" not in make("a", LIGHT, LIGHT)
    make("b", LIGHT, DARK)
    before, _ = stored("a")
    a, b = by_logits(LOGITS, "a", "b")
    assert a["preference"] == pytest.approx((sigmoid(1) + sigmoid(-2)) / 2)
    assert b["preference"] == pytest.approx(1 - a["preference"])
    assert b["overall"] == pytest.approx((0.5 + b["preference"]) / 2)
    assert b["intervals"]["overall"][0] < b["overall"] < b["intervals"]["overall"][1]
    assert any("the field of files/a-images, files/b-images" in note for note in a["notes"])
    assert stored("a")[1] == a
    assert stored("a")[0] == stored("b")[0] != before
    assert Path("a/gradings", before, "summary.json").exists()
    assert command_json("score", "imagegen", "a") == a
    assert "Overall by the judge’s pass rate: " in command("score", "imagegen", "a").stdout
    assert len(other_server.calls) == 4


def test_a_saved_reference_rates_a_later_run_alone(make):
    for name in "abc":
        make(name, LIGHT, LIGHT)
    by_logits(LOGITS, "a", "b", "--save-reference", "field.json")
    (c,) = by_logits("id,logit\np0,2\np1,5\n", "c", "--reference", "field.json")
    assert c["preference"] == pytest.approx((0.5 + sigmoid(3)) / 2)
    assert stored("c")[0] == stored("a")[0]  # and so they share a ranking

    other_model = "id,logit,source\np0,2,PickScore\n"
    assert "cannot be compared" in by_logits(
        other_model, "c", "--reference", "field.json", status=2
    )
    saved = json.loads(Path("field.json").read_text())
    saved["prompts"]["p0"]["prompt"] = "another"
    Path("field.json").write_text(json.dumps(saved))
    assert "other prompts for p0" in by_logits(
        LOGITS.replace("a,", "c,"), "c", "--reference", "field.json", status=2
    )


def test_overall_needs_both_halves_of_the_images_that_stand(make, other_server):
    make("a", LIGHT, LIGHT)
    other_server.replies(error(500))
    make("b", LIGHT, LIGHT, status=1)
    _, b = by_logits(LOGITS, "a", "b")
    assert ("preference" in b, "capability" in b, "overall" in b) == (True, False, False)

    other_server.answer = fair
    assert "overall" in make("b", LIGHT, LIGHT)
    changed = make("b", LIGHT, DARK)
    assert not {"preference", "overall"} & changed.keys()
    assert any("newer than" in note for note in changed["notes"])
    assert by_logits(LOGITS, "a", "b")[1]["preference"] == b["preference"]


def test_going_back_to_a_judge_does_not_bring_back_logits_that_were_corrected(make):
    make("a", LIGHT, LIGHT)
    make("b", LIGHT, LIGHT)
    by_logits(LOGITS, "a", "b", "--save-reference", "field.json")
    command("score", "imagegen", "a", "--judge", "baseline/always-pass")
    corrected = "id,logit\np0,2\np1,2\n", "a", "--reference", "field.json"
    by_logits(*corrected)
    assert make("a", LIGHT, LIGHT).get("preference") is None
    assert by_logits(*corrected)[0]["preference"] == 0.5


def test_bad_input_is_refused_with_its_cause(make):
    make("a", LIGHT, LIGHT)
    make("b", LIGHT, LIGHT)
    for text, runs, cause in [
        (LOGITS, ["a"], "two or more runs"),
        (LOGITS, ["a", "./a"], "named twice"),
        (LOGITS, ["a", "a-images"], "not a run folder"),
        (LOGITS + "a,p0,4\n", ["a", "b"], "line 7: a second logit"),
        ("run,id,logit\na,p0,1\n", ["a", "b"], "no logit for an image of b"),
        ("run,id,logit\na,p0,1\nb,p1,1\n", ["a", "b"], "no image of a could be compared"),
        ("run,id,logit\na,p0,high\n", ["a", "b"], "must be a number"),
        (LOGITS, ["a", "--reference", "logits.csv"], "not a reference file"),
    ]:
        assert cause in by_logits(text, *runs, status=2)


def test_a_judge_sees_each_pair_in_both_orders_and_a_taste_for_the_first_is_a_tie(make, server):
    make("a", grey(250), grey(100), LIGHT)
    make("b", grey(150), grey(101), BLACK)

    def lighter_or_else_first(call):
        first, second = levels(call)
        return chat(f"VERDICT: {'SECOND' if second > first + 10 else 'FIRST'}", usage={"cost": 1})

    server.answer = lighter_or_else_first
    server.answer_control = lambda call: chat("47", usage={"cost": 1})
    preference = ("preference", "a", "b", *judge_at(server))
    assert "--max-cost 3 is reached" in command(*preference, "--max-cost", 3, status=1).stderr
    assert len(server.controls) + len(server.calls) == 3
    result = command_json(*preference)
    assert [run["preference"] for run in result["runs"]] == [
        0.75,
        0.5 / 3,
    ]  # black is never preferred
    assert sorted(map(levels, server.calls)) == [[100, 101], [101, 100], [150, 250], [250, 150]]
    assert "openai/judge" in result["source"]
    assert "In 1 its choice went with the order" in command(*preference).stdout
    assert len(server.calls) == 4


def test_a_pair_that_the_judges_server_refuses_is_undecided_and_the_command_finishes(make, server):
    make("a", LIGHT, LIGHT)
    make("b", DARK, grey(60))

    def answer(call):
        first, second = levels(call)
        choice = chat(f"VERDICT: {'FIRST' if first > second else 'SECOND'}")
        return error(400, "the image cannot be decoded") if 60 in (first, second) else choice

    server.answer = answer
    a, b = command_json("preference", "a", "b", *judge_at(server))["runs"]
    assert (a["preference"], b["preference"]) == (1, 0)
    assert "decided 1 of 2 pairs" in (notes := " ".join(a["notes"])) and "HTTP 400" in notes


def test_compare_tests_preference_and_overall(make):
    make("a", *[LIGHT] * 12)
    make("b", *[LIGHT] * 12)
    assert "overall" not in command_json("compare", "a", "b")
    rows = "".join(f"a,p{n},2\nb,p{n},0\n" for n in range(12))
    by_logits(f"run,id,logit\n{rows}", "a", "b")
    found = command_json("compare", "a", "b")
    assert [found[name]["real"] for name in ("capability", "preference", "overall")] == [
        False,
        True,
        True,
    ]
    assert found["overall"]["difference"] == pytest.approx((sigmoid(1) - sigmoid(-1)) / 2)


def test_hpsv3_is_called_as_its_package_asks_and_only_once_an_image(make, monkeypatch):
    make("a", grey(2 * 100))
    make("b", grey(100))
    monkeypatch.setitem(sys.modules, "hpsv3", None)
    assert "realitybench[preference] @ " in command("preference", "a", "b", status=2).stderr

    class Inferencer:
        def __init__(self, config_path=None, checkpoint_path=None, device="cuda"):
            assert device == "cpu"

        def reward(self, image_paths, prompts):
            assert prompts == ["prompt 0"]
            return np.array([[Image.open(p).getpixel((0, 0))[0] / 100, 7.0] for p in image_paths])

    torch = SimpleNamespace(no_grad=nullcontext, cuda=SimpleNamespace(is_available=lambda: False))
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setitem(sys.modules, "hpsv3", SimpleNamespace(HPSv3RewardInferencer=Inferencer))
    result = command_json("preference", "a", "b")
    assert (result["source"], result["runs"][0]["preference"]) == (
        "HPSv3",
        pytest.approx(sigmoid(0.5)),
    )
    monkeypatch.setitem(sys.modules, "hpsv3", None)
    assert command_json("preference", "a", "b") == result


def test_a_preference_for_part_of_the_images_gives_no_overall(make):
    for name in "abc":
        make(name, LIGHT, LIGHT)
    by_logits(LOGITS, "a", "b", "--save-reference", "field.json")
    saved = json.loads(Path("field.json").read_text())
    del saved["prompts"]["p1"]
    Path("field.json").write_text(json.dumps(saved))
    (c,) = by_logits("id,logit\np0,2\np1,5\n", "c", "--reference", "field.json")
    assert "preference" in c and "overall" not in c
    assert "Overall needs a Preference for 95% of the images." in c["notes"]
