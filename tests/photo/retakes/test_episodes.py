"""With real scenes and real Blender."""

import base64
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import realitybench
from realitybench import InputError
from realitybench.core.progress import Progress
from realitybench.core.types import Request
from realitybench.photo.grading.acceptability import default_rules
from realitybench.photo.grading.baselines import oracle
from realitybench.photo.rendering import worker_env
from realitybench.photo.rendering.frames import BALANCED, FrameSpec
from realitybench.photo.rendering.measuring import measure_framing, measure_occlusion
from realitybench.photo.retakes.crew import Situation, obey
from realitybench.photo.retakes.sites import site_of
from realitybench.photo.sets.generator import render_set
from tests.support.scenes import read_lines
from tests.support.server import chat, error

NAME = "slope_gauge"
BLURRED = FrameSpec(0, NAME, BALANCED, 2 * list(default_rules()[NAME]).index("sharpness") + 1)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("set")
    render_set(folder, [BLURRED], 1, Progress())
    return folder


@pytest.fixture
def job(data):
    return realitybench.items("photo", data, turns=4)[0]


def photos_in(call):
    parts = (p for m in call.body["messages"] if m["role"] == "user" for p in m["content"])
    urls = (part["image_url"]["url"] for part in parts if part["type"] == "image_url")
    return [base64.b64decode(url.partition(",")[2]) for url in urls]


@pytest.mark.usefixtures("warm")
def test_a_trainer_and_a_resumed_run_get_the_same_retake(data, job, server, monkeypatch):
    episode, replies, rewards = realitybench.Episode("photo", job, turns=4), [], []
    while not episode.done:
        replies.append(oracle(Request(episode.item)).text)
        episode.step(replies[-1], grade := realitybench.grade("photo", episode.item, replies[-1]))
        rewards.append(grade.reward)
    assert rewards == [0, 1] and "hold_still" in json.loads(replies[0])["retake"]
    assert episode.conversation[-1]["images"][0].read_bytes().startswith(b"\xff\xd8")

    given = {"data": data, "base_url": server.url, "turns": 4, "out": "run", "workers": 1}
    server.replies(chat(replies[0]), error(400), chat(replies[1]))
    assert realitybench.run("photo", "openai/m", **given).counts["failed"] == 1
    found = realitybench.run("photo", "openai/m", **given).as_json()
    assert (found["documented"], found["photos_taken"], found["headline"]) == (1, 2, ["documented"])
    assert [turn["documented"] for turn in found["turns"]] == [0, 1, 1, 1]
    (told,) = (line for line in read_lines(Path("run/responses.jsonl")) if "facts" in line)
    assert told["facts"]["measurements"] == pytest.approx(episode.item.truth.measurements, abs=0.02)
    sent = [job.images[0].read_bytes(), Path("run", told["images"][0]).read_bytes()]
    assert [photos_in(call) for call in server.calls] == [sent[:1], sent, sent]

    monkeypatch.setenv(worker_env.SETTING, "no Blender")
    Path("strict.toml").write_text(f"format = 1\n[{NAME}]\nsharpness = 1.9")
    for rules, documented in (("strict.toml", 0), ("stored", 1)):
        again = realitybench.score("photo", "run", rules=rules, workers=1)
        assert again.metrics["documented"].value == documented
    assert realitybench.run("photo", "openai/m", **given).finished and len(server.calls) == 3
    parts = [again.report, *Path("run/report-files").rglob("*.js")]
    assert any(told["images"][0] in part.read_text("utf-8") for part in parts)


@pytest.mark.parametrize(
    ("advice", "part", "sign"),
    [
        *[("further", "distance", 1), ("closer", "distance", -1)],
        *[("step_right", "right", 1), ("step_left", "right", -1), ("higher", "up", 1)],
        *[("aim_right", "column", -1), ("aim_up", "row", 1), ("turn_phone", "turned", 1)],
    ],
)
def test_the_crew_moves_the_way_that_it_is_told(job, advice, part, sign):
    start, pose = Situation.of(job.truth).held, obey(job.truth, [advice]).held.pose
    centre = start.subject.area.place.origin

    def parts(pose):
        (right, up, _), distance = start.pose.place.local(pose.position), pose.position - centre
        column, row = (pose.pixels(centre) - np.divide(pose.size, 2)) / pose.focal
        moved = {"right": right, "up": up, "distance": np.linalg.norm(distance)}
        return moved | {"column": column, "row": row, "turned": int(pose.size != start.pose.size)}

    assert np.sign(parts(pose)[part] - parts(start.pose)[part]) == sign


def test_a_fault_stays_until_it_is_named(job):
    before, after = Situation.of(job.truth), obey(job.truth, ["wipe_lens", "right_subject"])
    spoiled = [
        (one.recipe.capture.shake, one.recipe.capture.focus_error) for one in (before, after)
    ]
    assert spoiled[0] == spoiled[1] and after.held is before.held


@pytest.mark.parametrize("field", ["answers", "measurements"])
def test_a_scene_that_is_no_longer_the_sets_is_refused(job, field):
    other = dict.fromkeys(getattr(job.truth, field), 3.0)
    with pytest.raises(InputError, match=f"scenes of {NAME} have changed"):
        realitybench.Episode("photo", replace(job, truth=replace(job.truth, **{field: other})), 2)


def first_that(name, has_fault):
    """The first scene with a fault of its own, as it is and after the crew has put it right."""
    spec = FrameSpec(0, name, BALANCED, 1)
    attempt = next(n for n in range(40) if has_fault(site_of(spec, n, False, False).stage))
    return (site_of(spec, attempt, done, done).stage for done in (False, True))


def test_a_leaning_tape_is_stood_square_on_the_same_roof():
    def shot(stage):
        return stage.shoot(np.random.default_rng(0))

    before, after = first_that("tape_gap", lambda stage: shot(stage).truth["tilted"])
    assert shot(after).measured["lean"] < 4
    assert before.scene.sky == after.scene.sky  # which is drawn after the tape


def test_what_hides_a_label_is_moved_and_the_label_stays():
    def shot(stage):
        shots = map(stage.shoot, map(np.random.default_rng, range(100)))
        return min(shots, key=lambda one: measure_framing(one)["view_angle"])

    def is_hidden(stage):
        return measure_occlusion(stage.scene, shot(stage))["unoccluded"] < 0.9

    before, after = first_that("equipment_label", is_hidden)
    assert not is_hidden(after) and shot(before).truth == shot(after).truth
