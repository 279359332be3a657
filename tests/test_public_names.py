"""What users' code and scripts rely on. A line may gain an optional part, and never lose one."""

import inspect
from dataclasses import fields, is_dataclass
from importlib import import_module

import pytest

from realitybench.core.judges import JudgedSuite
from realitybench.core.registry import load_suite, option_names
from realitybench.core.suite import Suite
from realitybench.shapes import drawing

VERL = "rules='sound', ray=None, if_unscored=None, **ignored)"
VVR = "spec, reward_mode='default', *, rules='published')"

PUBLIC = {
    "realitybench": {
        "Episode": "(suite, item, turns=1) conversation step",
        "InputError": "a ValueError",
        "Outcome": "answered truncated refused empty failed missing",
        "Response": "outcome text image reasoning detail input_tokens output_tokens cost billed "
        "latency adjustments served site cached_tokens image_tokens listed_cost unscored "
        "first_token files",
        "Summary": "suite model data grader counts metrics answered_only breakdowns ranges "
        "tallies problems notes folder cost median_latency judges stopped headline served turns "
        "report "
        "scored total finished rankable not_ranked as_json",
        "run": "(suite, model, *, data=None, out=None, name=None, label=None, variant=None, "
        "only=None, limit=None, repeats=1, turns=1, workers=None, ray=None, progress=None, "
        "**options)",
        "items": "(suite, data=None, *, only=None, limit=None, variant=None, turns=1, **options)",
        "grade": "(suite, item, answer, *, data=None, **options)",
        "score": "(suite, answers, *, data=None, out=None, only=None, limit=None, workers=None, "
        "ray=None, progress=None, **options)",
        "compare": "(a, b)",
        "generate": "(suite, out, *, progress=None, **options)",
        "sweep": "(file, *, label=None, out=None, dry_run=False, max_cost=None, concurrency=None, "
        "retries=None, timeout=None, send_key=(), allow_commands=False, workers=None, ray=None, "
        "progress=None)",
        "write_report": "(runs, out, *, reference=False)",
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
        "multi_score": "(device, weights, mixed_sources=None, *, ray=None)",
        "export_verl": "(rows, path)",
        "training_rows": "(suite, data=None, *, count=None, seed=None, level=None, only=None, "
        "limit=None, variant=None, svg=True, with_oracle=False, **options)",
        "trl_reward": "(suite, **options)",
        "vvr_score": "(device=None, *, ray=None)",
        "vvr_sound_score": "(device=None, *, ray=None)",
    },
}

FOR_OUTSIDE_SUITES = {
    "types.Item": "id prompt truth images tags cluster",
    "types.ItemSet": "source items notes digest",
    "types.Request": "item repeat receipt keep_receipt stopping",
    "types.Check": "name passed expected observed evidence picture",
    "types.Grade": "scores checks unscored refused reward",
    "types.Scored": "item scores repeat",
    "types.Estimate": "value low high n",
    "types.Figures": "metrics breakdowns tallies notes",
    "judges.Judge": "base_url api_key_env via size params max_tokens system structured headers "
    "timeout auth_scheme send_key model prices",
    "suite.Proof": "task check problem",
    "statistics.by_tag": "(scored, tag)",
    "statistics.mean_score": "(scored, name)",
}

SUITES = {  # flags, headline, baselines
    "photo": (
        "environment rules briefs tape column",
        "f1 precision recall documentation in_grammar tape_accuracy wholly_right problems_named "
        "documented",
        "always-adequate blind oracle accept-at-once random-advice",
    ),
    "web": ("", "demo_score reality_score solved", "oracle naive blank"),
    "shapes": ("rules", "strict_accuracy", "oracle blank scatter"),
    "imagegen": (
        "judge routing send_key judge_base_url judge_api_key_env judge_param judge_max_tokens "
        "judge_style judge_price_input judge_price_output judge_price_call calibration "
        "judge_header",
        "capability corrected_capability",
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
    if thing.__name__ == "Episode":
        methods = (name for name in vars(thing) if not name.startswith("_"))
        return " ".join([outline(thing.__init__).replace("self, ", ""), *methods])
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
    assert JudgedSuite.__abstractmethods__ == Suite.__abstractmethods__
    assert outline(JudgedSuite.grade) == "(self, item, response, judges={})"
    assert outline(JudgedSuite.in_run) == "(self, items, named, kept)"
    assert all(hasattr(JudgedSuite, name) for name in ("judges", "identities", "setup", "no_judge"))


def test_what_draws_a_scene_stays():
    assert outline(drawing.Figure).startswith("colour shape x y size")
    assert outline(drawing.draw).startswith("(figures, background='white', side=512")
    assert len(drawing.PAINTS["red"]) == 3


@pytest.mark.parametrize("name", SUITES)
def test_a_suites_flags_metrics_and_baselines_stay(name):
    suite = load_suite(name)
    found = option_names(name), suite.headline, suite.baselines
    assert list(map(set, found)) == [set(names.split()) for names in SUITES[name]]
