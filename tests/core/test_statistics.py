import numpy as np
import pytest
from scipy import stats

from realitybench.core.paired import difference
from realitybench.core.statistics import mean_score, wilson
from realitybench.core.types import Item, Scored


def estimate(observations):
    return mean_score((Scored(Item(name, ""), {"x": value}) for name, value in observations), "x")


def paired_test(leads):
    pairs = [((name, [{"x": max(x, 0)}]), (name, [{"x": max(-x, 0)}])) for name, x in leads]
    found = difference("", "x", None, pairs)
    return found.lead, found.p_value


def independent(values):
    return [(str(n), float(value)) for n, value in enumerate(values)]


@pytest.mark.parametrize(("passes", "n"), [(0, 10), (10, 10), (8, 12), (431, 1000)])
def test_independent_verdicts_get_the_exact_interval(passes, n):
    test = stats.binomtest(passes, n)
    assert wilson(passes / n, n) == pytest.approx(test.proportion_ci(method="wilsoncc"), abs=1e-6)
    expected = test.proportion_ci(method="exact")
    found = estimate(independent([1] * passes + [0] * (n - passes)))
    assert found == pytest.approx((passes / n, *expected, n), abs=0.015)


def test_twelve_good_pages_leave_room_for_a_broken_one_in_ten():
    assert estimate(independent(np.linspace(0.9, 1, 12))).low < 0.9 * 0.95


def test_many_distinct_scores_get_the_usual_interval():
    values = np.random.default_rng(0).random(3000)
    reach = 1.96 * stats.sem(values)
    expected = values.mean() - reach, values.mean() + reach
    assert estimate(independent(values))[1:3] == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize("values", [[1, 0] * 25, [1] * 50, [1] + [0] * 29])
def test_repeats_that_agree_add_no_certainty(values):
    once, repeated = estimate(independent(values)), estimate(independent(values) * 10)
    assert repeated[:3] == pytest.approx(once[:3], abs=0.02)


def test_intervals_are_seeded_and_ignore_order():
    observations = independent(np.random.default_rng(0).random(300)) * 2
    assert estimate(observations) == estimate(reversed(observations))


def test_clustered_intervals_hold_the_truth_95_times_in_100():
    rng, held = np.random.default_rng(1), 0
    for _ in range(300):
        chances = rng.beta(0.6, 1.4, 60)  # their mean is 0.3
        found = estimate((str(n), float(rng.random() < p)) for n, p in [*enumerate(chances)] * 5)
        held += found.low <= 0.3 <= found.high
    assert 0.92 <= held / 300 <= 0.98


@pytest.mark.parametrize(("wins", "losses"), [(3, 6), (15, 5), (5, 0), (0, 0)])
def test_on_verdicts_the_paired_test_is_mcnemars(wins, losses):
    lead, p_value = paired_test(independent([1] * wins + [-1] * losses + [0] * 30))
    exact = stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1
    assert p_value == pytest.approx(exact, abs=0.01)
    assert lead.low < lead.value < lead.high
    assert lead.value == pytest.approx((wins - losses) / (wins + losses + 30))


def test_one_cluster_of_wins_is_one_win():
    assert paired_test([("lucky", 1.0)] * 30 + independent([0] * 30))[1] == 1


def test_an_item_with_many_repeats_weighs_as_one():
    assert estimate([("easy", 1.0)] * 20 + independent([0] * 3))[::3] == (0.25, 23)


def test_the_interval_never_contradicts_the_test():
    lead, p_value = paired_test(independent([1] * 5 + [0] * 95))
    assert p_value > 0.05
    assert lead.low <= 0
