import random

import pytest

from realitybench.core.formulas import derived_score
from realitybench.core.paired import difference
from realitybench.core.statistics import mean_score
from realitybench.core.types import Item, Scored


def f1(means):
    return 2 * means["precision"] * means["recall"] / (means["precision"] + means["recall"])


def verdicts(seed, accuracy, n=200):
    rng, answers = random.Random(seed), []
    for number in range(n):
        good = number % 3 == 0
        said = good if rng.random() < accuracy else not good
        scores = ({"precision": good} if said else {}) | ({"recall": said} if good else {})
        answers.append((str(number), [scores]))
    return answers


def compared(a, b):
    return difference("", "f1", f1, list(zip(a, b, strict=True)))


def scored(answers):
    return [Scored(Item(name, ""), scores) for name, repeats in answers for scores in repeats]


def test_a_plain_mean_comes_out_as_mean_score_gives_it():
    answers = scored([(str(n), [{"x": n % 7 / 7}] * (1 + n % 2)) for n in range(100)])
    assert derived_score(answers, lambda means: means["x"]) == pytest.approx(
        mean_score(answers, "x"), abs=0.015
    )


def test_the_interval_holds_the_true_value_about_95_times_in_100():
    truth = 2 * 0.8 / (2 * 0.8 + 0.2 + 2 * 0.2)
    estimates = [derived_score(scored(verdicts(seed, 0.8)), f1) for seed in range(100)]
    assert 93 <= sum(e.low <= truth <= e.high for e in estimates) < 100


def test_f1_is_no_surer_than_its_precision_allows():
    frames = [
        (str(n), [{"recall": 1.0} | ({"precision": 1.0} if n < 4 else {})]) for n in range(26)
    ]
    assert 0.5 < derived_score(scored(frames), f1).low < 0.75


def test_a_formula_may_fall_as_a_score_rises_and_ignores_the_scores_it_does_not_read():
    answers = scored([(str(n), [{"x": 1.0, f"other {n}": 0.0}]) for n in range(12)])
    found = derived_score(answers, lambda means: 1 - means["x"])
    assert found == pytest.approx((0, 0, 1 - mean_score(answers, "x").low, 12))


def test_a_metric_without_its_scores_has_no_value():
    assert derived_score(scored([("a", [{"recall": 1.0}])]), f1) is None
    assert derived_score(scored([("a", [{}])]), f1) is None


def test_the_paired_test_finds_a_real_lead_and_seldom_a_false_one():
    found = compared(verdicts(0, 0.9), verdicts(1, 0.7))
    assert found.lead.value == pytest.approx(found.a - found.b)
    assert found.lead.low > 0 and found.p_value < 0.001
    equals = [compared(verdicts(s, 0.8), verdicts(s + 99, 0.8)).p_value for s in range(1, 41)]
    assert sum(p < 0.05 for p in equals) <= 5
