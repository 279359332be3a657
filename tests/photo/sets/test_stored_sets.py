"""The shipped sets, against what the code gives today."""

import json
from collections import Counter

import pytest
from PIL import Image

import realitybench
from realitybench.core.training import training_of
from realitybench.core.types import Item, ItemSet, Request
from realitybench.photo.briefs import built_in_briefs, field_briefs
from realitybench.photo.grading.acceptability import default_rules, judge, released_rules
from realitybench.photo.presets import PRESETS, plan
from realitybench.photo.rendering.scene.variety import FIRST_TRAINING_SEED
from realitybench.photo.retakes.photos import check_scene
from realitybench.photo.sets.loading import FIELD, SAMPLE
from realitybench.photo.suite import Photo
from tests.support.photo_sets import scored
from tests.support.scenes import read_lines


@pytest.mark.parametrize("preset", ["sample", "field"])
def test_a_shipped_set_has_its_presets_frames_with_their_prompts_and_verdicts(preset):
    is_field = preset == "field"
    folder, rules = (FIELD, default_rules()) if is_field else (SAMPLE, released_rules())
    rows = read_lines(folder / "items.jsonl")
    assert sorted(row["id"] for row in rows) == sorted(r.id for r in plan(preset, [], None, 0))
    for row in rows:
        name = row["environment"]
        verdict = judge(row["measurements"], rules[name])
        assert (row["acceptable"], row["acceptability_scored"]) == (
            verdict.acceptable,
            verdict.clear,
        )
        prompt = field_briefs()[name].field_prompt if is_field else built_in_briefs()[name].prompt
        assert row["prompt"] == prompt
    size = sum(file.stat().st_size for file in folder.rglob("*.*"))
    assert size < (40_000_000 if is_field else 8_000_000)


@pytest.mark.parametrize("environment", PRESETS["field"])
def test_the_field_set_has_both_verdicts_and_no_answer_that_is_a_free_point(environment):
    rows = [row for row in read_lines(FIELD / "items.jsonl") if row["environment"] == environment]
    assert len(rows) == 30 and 13 <= sum(row["acceptable"] for row in rows) <= 17
    assert sum(row["acceptability_scored"] for row in rows) >= 27
    with Image.open(FIELD / rows[0]["image"]) as image:
        assert sorted(image.size) == [960, 1280]
    truths = [json.loads(row["ground_truth"]) for row in rows if row["acceptable"]]
    for name, key in field_briefs()[environment].keys.items():
        if key.type in ("boolean", "choice") and key.scored == "acceptable":
            answers = Counter(truth[name] for truth in truths if truth.get(name) is not None)
            assert max(answers.values()) <= 0.75 * answers.total(), (name, answers)


@pytest.mark.parametrize("environment", PRESETS["field"])
def test_the_field_sets_scenes_can_be_built_again_for_retakes(environment):
    jobs = realitybench.items("photo", "photo:field", only={"environment": [environment]}, turns=2)
    # One of each verdict, and the one whose scene is another environment's.
    kinds = {(job.truth.acceptable, "wrong_subject" in job.truth.problems): job for job in jobs}
    assert len(kinds) == 3
    for job in kinds.values():
        check_scene(job.truth)


def test_the_baselines_on_the_field_set():
    suite = Photo()
    oracle, blind = (
        scored(suite, "photo:field", lambda item, answer=answer: answer(Request(item)).text)
        for answer in map(suite.baselines.get, ("oracle", "blind"))
    )
    assert (oracle["wholly_right"], oracle["missed_faults"]) == (1, 0)
    assert blind["wholly_right"] <= 0.6


def test_the_field_sets_frames_are_kept_out_of_training():
    shipped, fresh = (plan("field", [], None, seed) for seed in (0, FIRST_TRAINING_SEED))
    items = ItemSet("", [Item(recipe.id, "") for recipe in shipped + fresh])
    assert len(shipped) == 330
    assert training_of(Photo()).test_ids(items) == {recipe.id for recipe in shipped}
