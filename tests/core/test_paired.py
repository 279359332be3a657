from copy import deepcopy

import numpy as np
import pytest

from realitybench.core.paired import allowing_for_each_other, difference, differences


def run(values):
    return [(str(n), [{"x": float(x)}]) for n, x in enumerate(values)]


def compared(a, b):
    return difference("", "x", None, list(zip(run(a), run(b), strict=True)))


def among(rows):
    runs = [*map(run, rows)]
    return differences("", "x", None, runs, lambda a, b: list(zip(runs[a], runs[b], strict=True)))


def test_equal_runs_are_seldom_told_apart():
    trials = np.random.default_rng(0).random((50, 8, 60)) < 0.7
    assert sum(any(test.is_real for test in among(rows).values()) for rows in trials) <= 5


def test_a_run_that_is_better_on_all_twelve_tasks_beats_nineteen_others():
    others = np.random.default_rng(0).uniform(0.4, 0.7, (19, 12))
    found = among([np.full(12, 0.85), *others])
    assert {pair for pair, test in found.items() if test.is_real} == {(0, n) for n in range(1, 20)}


@pytest.mark.parametrize("copy", [list, deepcopy])
def test_each_two_runs_are_tested_on_their_own_pairs(copy):
    runs = [run([1] * 20), run([0] * 10 + [1] * 10), run([0] * 20)]
    shared = {(0, 1): range(10, 20), (0, 2): range(20), (1, 2): ()}
    found = differences(
        "", "x", None, runs, lambda a, b: copy([(runs[a][n], runs[b][n]) for n in shared[a, b]])
    )
    assert {pair: test.items_won for pair, test in found.items()} == {
        (0, 1): (0, 0),
        (0, 2): (20, 0),
    }
    assert found[0, 1].p_value == 1 and found[0, 2].p_value < 0.001


def test_thousands_of_items_keep_a_small_lead_real():
    assert compared([1] * 10 + [0] * 3000, [0] * 3010).p_value == pytest.approx(2 / 2**10, abs=2e-3)


def test_a_steady_lead_on_few_items_is_real_though_its_size_is_in_doubt():
    found = compared([0.9] * 12, [0.8] * 12)
    assert found.is_real and found.lead.low < 0
    assert "includes 0" in found.in_words


def test_several_metrics_get_holms_correction():
    found = {wins: compared([1] * wins, [0] * wins) for wins in (6, 1, 12)}
    adjusted = allowing_for_each_other(found)
    assert [adjusted[n].p_value / found[n].p_value for n in adjusted] == pytest.approx([2, 1, 3])
    assert found[6].is_real and not adjusted[6].is_real and adjusted[6].lead.low <= 0
