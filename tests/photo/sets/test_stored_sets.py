"""The shipped sample and the full set's manifest, against what the code gives today."""

import json
from collections import Counter

import pytest

from realitybench.photo.briefs import built_in_briefs
from realitybench.photo.grading.acceptability import default_rules, judge
from realitybench.photo.presets import PRESETS, plan
from realitybench.photo.rendering.frames import RANDOM, FrameSpec, random_shot
from realitybench.photo.rendering.measuring import measure_framing
from realitybench.photo.sets.loading import SAMPLE
from realitybench.photo.suite import Photo
from tests.support.photo_sets import scored
from tests.support.scenes import EXAMPLES, read_lines

MANIFEST = EXAMPLES.with_name("photo") / "full"


def rows_of(preset):
    files = [SAMPLE / "items.jsonl"] if preset == "sample" else MANIFEST.glob("*.jsonl")
    return {row["id"]: row for file in files for row in read_lines(file)}


@pytest.mark.parametrize(("preset", "frames"), [("sample", 55), ("full", 1378)])
def test_a_stored_set_has_its_presets_frames_with_todays_prompts_and_verdicts(preset, frames):
    rows = rows_of(preset)
    assert len(rows) == frames
    assert rows.keys() == {recipe.id for recipe in plan(preset, [], None, 0)}
    for row in rows.values():
        verdict = judge(row["measurements"], default_rules()[row["environment"]])
        assert (row["acceptable"], row["acceptability_scored"]) == (
            verdict.acceptable,
            verdict.clear,
        )
        assert row["prompt"] == built_in_briefs()[row["environment"]].prompt


@pytest.mark.parametrize("environment", PRESETS["full"])
def test_the_full_set_has_both_verdicts_and_no_answer_that_is_a_free_point(environment):
    rows = read_lines(MANIFEST / f"{environment}.jsonl")
    assert 0.1 < sum(row["acceptable"] for row in rows) / len(rows) < 0.75
    for name, key in built_in_briefs()[environment].keys.items():
        if key.type in ("boolean", "choice") and key.scored != "never":
            answers = Counter(
                json.loads(row["ground_truth"])[name]
                for row in rows
                if row["documentation_asked"] and (row["acceptable"] or key.scored == "always")
            )
            assert max(answers.values()) <= 0.75 * answers.total(), (name, answers)


def test_the_sample_is_small():
    assert sum(file.stat().st_size for file in SAMPLE.rglob("*.*")) < 8_000_000


@pytest.mark.parametrize("environment", PRESETS["full"])
def test_a_seed_still_gives_the_stored_scene(environment):
    recipe = FrameSpec(0, environment, RANDOM, 1)
    shot = random_shot(recipe)[1]
    for preset in PRESETS:
        row = rows_of(preset)[recipe.id]
        assert json.loads(row["ground_truth"]) == json.loads(json.dumps(shot.truth))
        for check, value in measure_framing(shot).items():
            assert row["measurements"][check] == pytest.approx(value, abs=1e-3)


def test_a_manifest_can_be_scored_against_without_its_images():
    summary = scored(Photo(), str(MANIFEST / "tape_gap.jsonl"), lambda item: {"adequate": True})
    assert (summary["scored"], summary["recall"]) == (143, 1)
    assert 0.07 < summary["precision"] < 0.28
