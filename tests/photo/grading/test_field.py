"""Field prompts and their figures."""

import json
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import pytest

import realitybench
from realitybench.core.comparison import compare
from realitybench.core.errors import InputError
from realitybench.core.io.digests import data_sha256
from realitybench.core.training import training_of
from realitybench.core.types import Request
from realitybench.photo.briefs import AnswerKey, built_in_briefs, field_schema, read_brief
from realitybench.photo.grading.acceptability import CHECKS, Limit, shortcomings
from realitybench.photo.grading.baselines import true_answers
from realitybench.photo.problems import PROBLEMS, problems_of
from realitybench.photo.sets.set_folder import PARQUET
from realitybench.photo.suite import Photo
from realitybench.report.site import write_site
from tests.support.photo_sets import field_frame, make_set, scored
from tests.support.reports import make_run

SOUND = {"lag_bolt": True, "flashing": True}


@pytest.fixture
def data():
    """Eight acceptable frames, of which six have faulty work, and four rejected ones."""
    works = [{"lag_bolt": n % 2 == 0, "flashing": n % 4 < 2} for n in range(8)]
    frames = [field_frame(n, "rail_attachment", work) for n, work in enumerate(works)]
    frames += [
        field_frame(n, "rail_attachment", SOUND, ["blurred"], arguable_problems=["too_far"])
        for n in (8, 9, 10)
    ]
    frames.append(field_frame(11, "rail_attachment", {}, ["wrong_subject"]))
    return make_set(frames, parquet=True)


def figures(data, **changes):
    return scored(Photo(), data, lambda item: true_answers(item) | changes)


def test_the_released_briefs_keep_their_prompts_and_keys():
    briefs = [[b.name, b.prompt, b.domain, repr(b.keys)] for b in built_in_briefs().values()]
    assert data_sha256(briefs)[:16] == "df53c9a65899f4df"


def test_every_check_is_one_problem():
    assert [len(problems_of([check])) for check in CHECKS] == [1] * len(CHECKS)


def test_the_oracle_is_wholly_right_and_blind_is_not(data):
    oracle = figures(data)
    assert [oracle[n] for n in ("wholly_right", "problems_named", "in_grammar", "f1")] == [1] * 4
    assert [oracle[n] for n in ("missed_faults", "false_alarms", "wrong_when_accepted")] == [0] * 3
    assert oracle["intervals"]["wholly_right"][0] < 0.8 and oracle["headline"][0] == "wholly_right"
    assert (
        0 == oracle["intervals"]["missed_faults"][0] < 0.3 < oracle["intervals"]["missed_faults"][1]
    )
    suite = Photo()
    blind = scored(suite, data, lambda item: suite.baselines["blind"](Request(item)).text)
    assert (blind["wholly_right"], blind["in_grammar"]) == (0.5, 1)


def test_each_class_weighs_half(data):
    assert figures(data, adequate=True)["wholly_right"] == 0.5
    assert figures(data, adequate=False)["wholly_right"] == 0.5
    assert figures(data, lag_bolt=True)["wholly_right"] == 0.75


@pytest.mark.parametrize("adequate", [True, False])
@pytest.mark.parametrize("reading", [True, None, 0, "false"])
def test_only_a_reading_reports_a_fault(data, adequate, reading):
    found = figures(data, adequate=adequate, lag_bolt=reading, flashing=reading)
    assert (found["missed_faults"], found["false_alarms"]) == (1, 0)


def test_reporting_faults_everywhere_shows_as_false_alarms(data):
    found = figures(data, lag_bolt=False, flashing=False)
    assert (found["missed_faults"], found["false_alarms"]) == (0, 1)


def test_an_accepted_photo_needs_every_reading(data):
    nulls = figures(data, flashing=None)
    assert (nulls["wrong_when_accepted"], nulls["in_grammar"]) == (1, 1)
    assert figures(data, adequate=True)["wrong_when_accepted"] == pytest.approx(1 / 12)
    assert "wrong_when_accepted" not in figures(data, adequate=False)


@pytest.mark.parametrize("text", ["", "A roof.", '{"lag_bolt": false, "problems": ["blurred"]}'])
def test_a_non_answer_is_the_worst_on_every_figure(data, text):
    found = scored(Photo(), data, lambda item: text)
    assert found["wholly_right"] == found["problems_named"] == 0
    assert found["missed_faults"] == found["false_alarms"] == found["wrong_when_accepted"] == 1


def test_problems_earn_their_f1_and_an_arguable_one_costs_nothing(data):
    assert figures(data, problems=["blurred", "too_far"])["problems_named"] == 0.75
    assert figures(data, problems=list(PROBLEMS))["problems_named"] < 0.25
    for wrong in (["fuzzy"], None, [["blurred"]]):
        found = figures(data, problems=wrong)
        assert found["problems_named"] == found["in_grammar"] == 0


def test_what_cannot_be_measured_is_not_held_against_a_photo():
    rule = {"in_frame": Limit(0, 0.01), "distance": Limit(1, 0.2), "sharpness": Limit(0.5, 0.1)}
    near = {"in_frame": 0.2, "distance": 1.1, "sharpness": 0.1}
    assert shortcomings(near, rule) == (("blurred",), ("too_far",))
    assert shortcomings(near | {"in_frame": -1, "sharpness": None}, rule).problems == ("cut_off",)
    covered = shortcomings(near | {"unoccluded": 0}, {**rule, "unoccluded": Limit(0.9, 0.05)})
    assert covered == (("blocked",), ("too_far", "blurred"))
    assert shortcomings(dict.fromkeys(rule), rule).problems == ("wrong_subject",)


def test_a_constant_verdict_earns_a_guess_and_rows_carry_the_whole_truth(data):
    suite = Photo()
    items, training = suite.items(data).items, training_of(suite)

    def reward(**changes):
        replies = (json.dumps(true_answers(item) | changes) for item in items)
        return fmean(
            realitybench.grade(suite, *pair).reward for pair in zip(items, replies, strict=True)
        )

    assert reward() == 1 > reward(adequate=True) == pytest.approx(reward(adequate=False))
    assert reward(problems=list(PROBLEMS)) < 1 > reward(lag_bolt=None)
    assert [training.unpack(training.pack(i)).truth for i in items] == [i.truth for i in items]
    assert suite.items(f"{data}/{PARQUET}").digest == suite.items(data).digest


def test_runs_are_ranked_and_compared_by_wholly_right(data):
    def run(name, **changes):
        return make_run(name, lambda item: json.dumps(true_answers(item) | changes), data, Photo())

    runs = run("misreads", lag_bolt=None), run("right")
    (ranking,) = write_site(runs, Path("site"))["rankings"]
    assert (ranking["ranked_by"], ranking["runs"][0]["name"]) == ("wholly_right", "test/right")
    assert compare(*runs).as_json()["wholly_right"]["difference"] == -0.5


def test_the_samples_labels_are_corrected_and_a_wrong_verdict_is_explained():
    items = {item.id: item for item in Photo().items(None).items}
    assert not items["car_plate/img_ed0d2b8a1b"].truth.acceptability_scored
    for name, why in {
        "rail_attachment/img_4f795f13b2": "The detail is blurred.",
        "car_plate/img_a3ae1af310": "too far away",
    }.items():
        assert (
            why in realitybench.grade("photo", items[name], '{"adequate": true}').checks[0].expected
        )


def test_a_brief_with_a_key_called_problems_keeps_it():
    brief = replace(built_in_briefs()["tape_gap"], keys={"problems": AnswerKey("text", "Any?")})
    assert field_schema(brief.keys)["required"] == ["adequate", "photo_problems", "problems"]
    assert '"photo_problems" (list' in brief.field_prompt


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("[faults.gaps]\nbelow = 3", "did you mean 'gap'"),
        ("[faults.gap]", "needs values"),
        ("[faults.gap]\nvalues = [false]", "no answer to that key"),
    ],
)
def test_a_fault_that_no_reading_could_show_is_refused(fault, cause):
    head = 'format = 1\nrequirement = "A gap."\n[keys.gap]\ntype = "number"\nquestion = "Gap?"\n'
    Path("gap.toml").write_text(f'{head}{fault}\nmeans = "Too low."\n')
    with pytest.raises(InputError, match=cause):
        read_brief(Path("gap.toml"))
