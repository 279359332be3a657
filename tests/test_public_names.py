"""What users' code and scripts rely on. A line may gain an optional part, and never lose one."""

import inspect
from dataclasses import fields, is_dataclass
from importlib import import_module

import pytest

from realitybench.core.registry import load_suite, option_names
from realitybench.core.suite import Suite

VERL = "rules='sound', ray=None, **ignored)"
VVR = "spec, reward_mode='default', *, rules='published')"

PUBLIC = {
    "realitybench": {
        "InputError": "a ValueError",
        "Outcome": "answered truncated refused empty failed missing",
        "Response": "outcome text image reasoning detail input_tokens output_tokens cost billed "
        "latency adjustments served",
        "Summary": "suite model data grader counts metrics answered_only breakdowns ranges "
        "tallies problems notes folder cost median_latency judges stopped headline served "
        "scored total finished rankable not_ranked as_json",
        "run": "(suite, model, *, data=None, out=None, name=None, variant=None, only=None, "
        "limit=None, repeats=1, concurrency=None, **options)",
    },
    "realitybench.shapes": {
        "Constraint": "name groups passed credit expected observed regions decisive",
        "InvalidTask": "a ValueError",
        "Region": "colour box centroid area holes shape_scores mask",
        "Verdict": "passed constraints rules failures dense training_reward reward",
        "generate_tasks": "(preset='fast', seed=0, *, complexity=None)",
        "score_image_spec": f"(image, {VVR}",
        "score_sample_spec": f"(sample, {VVR}",
        "verify": "(image, task, *, rules='sound')",
    },
    "realitybench.rewards": {
        "compute_score": "(data_source=None, solution_str=None, ground_truth=None, "
        f"extra_info=None, *, solution_image=None, {VERL}",
        "compute_score_batch": "(data_sources=None, solution_strs=None, ground_truths=(), "
        f"extra_infos=None, *, solution_images=None, {VERL}",
        "export_prompts": "(data, path)",
        "multi_score": "(device, weights, *, ray=None)",
        "vvr_score": "(device=None, *, ray=None)",
        "vvr_sound_score": "(device=None, *, ray=None)",
    },
}

FOR_OUTSIDE_SUITES = {
    "types.Item": "id prompt truth images tags cluster",
    "types.ItemSet": "source items notes digest",
    "types.Request": "item repeat receipt keep_receipt stopping",
    "types.Check": "name passed expected observed evidence picture",
    "types.Grade": "scores checks unscored refused",
    "types.Scored": "item scores repeat",
    "types.Estimate": "value low high n",
    "types.Figures": "metrics breakdowns tallies notes",
    "suite.Proof": "task check problem",
    "statistics.by_tag": "(scored, tag)",
    "statistics.mean_score": "(scored, name)",
}

SUITES = {  # flags, headline, baselines
    "photo": (
        "environment rules briefs tape column",
        "f1 precision recall documentation in_grammar tape_accuracy",
        "always-adequate blind oracle",
    ),
    "web": ("", "demo_score reality_score", "oracle naive blank"),
    "shapes": ("rules", "strict_accuracy", "oracle blank scatter"),
    "imagegen": (
        "judge routing send_key judge_base_url judge_api_key_env judge_param judge_max_tokens "
        "judge_style judge_price_input judge_price_output judge_price_call calibration",
        "capability",
        "blank",
    ),
}


def outline(thing):
    if inspect.isfunction(thing):
        given = inspect.signature(thing).parameters.values()
        return str(inspect.Signature([one.replace(annotation=one.empty) for one in given]))
    if issubclass(thing, ValueError):
        return "a ValueError"
    if is_dataclass(thing):
        names = dict.fromkeys([*(field.name for field in fields(thing)), *vars(thing)])
        return " ".join(name for name in names if not name.startswith("_"))
    return " ".join(getattr(thing, "_fields", thing))


@pytest.mark.parametrize("name", PUBLIC)
def test_the_public_names_and_signatures_stay(name):
    module = import_module(name)
    assert {name: outline(getattr(module, name)) for name in module.__all__} == PUBLIC[name]


def test_what_an_outside_suite_builds_on_stays():
    for path, wanted in FOR_OUTSIDE_SUITES.items():
        module, name = path.split(".")
        found = outline(getattr(import_module(f"realitybench.core.{module}"), name))
        assert found.startswith(wanted), path
    assert Suite.__abstractmethods__ == {"items", "grade", "summarize"}


@pytest.mark.parametrize("name", SUITES)
def test_a_suites_flags_metrics_and_baselines_stay(name):
    suite = load_suite(name)
    found = option_names(name), suite.headline, suite.baselines
    assert tuple(map(" ".join, found)) == SUITES[name]
