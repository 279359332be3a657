"""What needs no scene: a job's prompt, its grade and its refusals."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import realitybench
from realitybench import InputError
from realitybench.photo.retakes.advice import INSTRUCTIONS, advice_in
from realitybench.photo.sets import loading
from realitybench.photo.suite import Photo
from tests.support.photo_sets import TAPE, field_frame, make_set

RECIPE = json.dumps({"lens": []})
ACCEPTS = {"adequate": True, **TAPE}
REJECTS = {"adequate": False, **TAPE, "retake": ["closer"]}
PHOTOS = {
    "good": {},
    "bad": {"problems": ["blurred"]},
    "arguable": {"problems": ["too_far"], "acceptability_scored": False},
}


@pytest.fixture
def jobs():
    data = make_set([field_frame(name, recipe=RECIPE, **own) for name, own in PHOTOS.items()])
    return dict(zip(PHOTOS, realitybench.items("photo", data, turns=2), strict=True))


@pytest.mark.parametrize(
    ("photo", "reply", "documented"),
    [
        ("good", ACCEPTS, 1),
        ("good", {**ACCEPTS, "reading_in": 6}, 0),
        ("good", {**ACCEPTS, "gap_in": None}, 0),
        ("good", REJECTS, 0),
        ("good", TAPE, 0),
        ("good", None, 0),
        ("bad", ACCEPTS, 0),
        ("bad", REJECTS, 0),
        ("arguable", ACCEPTS, 1),
        ("arguable", {**ACCEPTS, "reading_in": 6}, 0),
    ],
)
def test_a_job_is_documented_by_accepting_a_good_photo_and_reading_it(
    jobs, photo, reply, documented
):
    grade = realitybench.grade("photo", jobs[photo], reply and json.dumps(reply))
    assert (grade.scores["documented"], grade.reward) == (documented, documented)


@pytest.mark.parametrize("reply", [ACCEPTS, {"adequate": True}, REJECTS, {"adequate": False}, TAPE])
def test_what_comes_next_does_not_depend_on_being_right(jobs, reply):
    grades = ((job, realitybench.grade("photo", job, json.dumps(reply))) for job in jobs.values())
    (message,) = {Photo().feedback(*graded) for graded in grades}
    assert bool(message) == (reply.get("adequate") is False)


def test_a_grade_of_an_earlier_photo_is_refused(jobs):
    grade = realitybench.grade("photo", job := jobs["bad"], json.dumps(REJECTS))
    with pytest.raises(InputError, match=r"episode\.item"):
        Photo().feedback(replace(job, truth=replace(job.truth, photos=2)), grade)


@pytest.mark.parametrize(
    ("given", "followed"),
    [
        (["closer", "closer", "jump", {}, "lower", "higher"], ["closer", "closer", "lower"]),
        ("hold_still", ["hold_still"]),
        (None, []),
    ],
)
def test_the_crew_follows_three_known_instructions(given, followed):
    assert advice_in(f"So: {json.dumps({'adequate': False, 'retake': given})}") == followed


def test_only_a_job_is_asked_for_advice_and_one_turn_keeps_its_identity(jobs):
    plain = Photo().items("set")
    without = make_set([field_frame(name, **own) for name, own in PHOTOS.items()], "other")
    assert plain.digest == Photo().items(without).digest != Photo().items_for_turns("set").digest
    assert all(f'"{name}"' in jobs["good"].prompt for name in ("retake", *INSTRUCTIONS))
    assert jobs["good"].prompt == jobs["bad"].prompt
    assert "retake" in Photo().schema(jobs["good"])["required"]
    assert "retake" not in f"{plain.items[0].prompt} {Photo().schema(plain.items[0])}"


def test_without_data_the_jobs_are_the_field_sets(jobs, monkeypatch):
    monkeypatch.setitem(loading.SHIPPED, loading.FIELD_NAME, Path("set").resolve())
    source = Photo().items_for_turns(None).source
    assert source.startswith("photo:field")
    assert Photo().items(source).items == list(jobs.values())


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"data": "photo:sample"}, "photo:sample does not hold the scenes. Use photo:field"),
        ({"tape": True}, "does not hold the scenes"),
        ({"data": "set"}, "install-blender"),
    ],
)
def test_what_cannot_be_retaken_is_refused_before_any_call(jobs, server, monkeypatch, given, cause):
    monkeypatch.setenv("REALITYBENCH_CACHE", "empty")
    monkeypatch.delenv("REALITYBENCH_BLENDER_PYTHON", raising=False)
    with pytest.raises(InputError, match=cause):
        realitybench.run("photo", "openai/m", base_url=server.url, turns=4, out="run", **given)
    assert not server.calls and not Path("run").exists()
