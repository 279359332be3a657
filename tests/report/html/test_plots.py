from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from realitybench.core.statistics import wilson
from realitybench.core.types import Estimate
from realitybench.report.formatting import percent
from realitybench.report.html.axes import share_axis
from realitybench.report.html.plots import plots
from realitybench.report.results.answer_index import AnswerIndex
from realitybench.report.results.leaderboards import group
from realitybench.report.results.stored_runs import read_run
from tests.support.reports import make_run, solves


def about(value, n=20):
    return Estimate(value, value - 0.05, value + 0.1, n)


def plots_of(suite, metrics, **breakdowns):
    """By title, of one run that has these figures."""
    run = read_run(make_run(Path("a"), solves(1), 2))
    run.suite, run.breakdowns = suite, breakdowns
    run.metrics = {name: about(value) for name, value in metrics.items()}
    with closing(AnswerIndex()) as answers:
        (board,) = group({run: answers.add(run)})
    return {plot.title: plot for plot in plots(board)}


def test_photo_has_precision_against_recall_on_curves_of_equal_f1():
    (plot,) = plots_of("photo", {"f1": 0.6, "precision": 0.5, "recall": 0.75}).values()
    assert [(p.x.value, p.y.value) for p in plot.points] == [(0.75, 0.5)]
    (curve,) = plot.guides
    for across, down in curve.points:
        recall = plot.x.low + across / 100 * (plot.x.high - plot.x.low)
        precision = plot.y.high - down / 100 * (plot.y.high - plot.y.low)
        assert 2 / (1 / precision + 1 / recall) == pytest.approx(0.6, abs=0.001)


def test_web_has_demo_against_reality_and_failures():
    scores = {"demo_score": 0.9, "reality_score": 0.4}
    plane, rows = plots_of("web", scores, category={"state": {"passed": about(0.8)}}).values()
    assert (plane.x.label, plane.y.label) == ("Demo", "Reality")
    assert plane.x.ticks == plane.y.ticks  # or the diagonal would not mean "equal"
    assert [*rows.rows["state"].values()] == [pytest.approx((0.2, 0.1, 0.25, 20))]


def test_shapes_pools_many_levels_by_their_sizes_and_sorts_criteria():
    levels = {str(n): {"strict_accuracy": about(n % 2, 30 if n % 2 else 10)} for n in range(20)}
    criteria = {"easy": {"part_passes": about(0.8)}, "hard": {"part_passes": about(0.2)}}
    line, rows = plots_of(
        "shapes", {"strict_accuracy": 0.5}, complexity=levels, criterion=criteria
    ).values()
    assert [p.x.value for p in line.points] == [n + 0.75 for n in range(0, 20, 2)]
    assert {p.y for p in line.points} == {(0.75, *wilson(0.75, 40), 40)}
    assert list(rows.rows) == ["hard", "easy"]


def test_imagegen_has_preference_only_once_it_is_measured():
    rows = {"Text": {"capability": about(0.5)}}
    assert [*plots_of("imagegen", {"capability": 0.5}, category=rows)] == [
        "Judge’s pass rate by category"
    ]
    both = plots_of("imagegen", {"capability": 0.5, "preference": 0.3}, category=rows)
    (point,) = both["Judge’s pass rate against Preference"].points
    assert (point.x.value, point.y.value) == (0.3, 0.5)


def test_an_outside_suite_has_its_metric_by_each_tag():
    found = plots_of("riddles", {"solved": 0.5}, kind={"odd": {"solved": about(0.5)}})
    assert list(found) == ["Riddles solved by kind"]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=4))
def test_an_axis_holds_its_values_and_does_not_magnify(values):
    axis = share_axis("", values)
    assert 0 <= axis.low <= min(values) + 1e-6
    assert max(values) - 1e-6 <= axis.high <= 1 + 1e-9
    assert axis.high - axis.low >= 0.2 - 1e-6
    assert len({text for _, text in axis.ticks}) == len(axis.ticks) <= 9


def test_rounding_never_claims_all_or_nothing():
    assert [*map(percent, (0, 1e-5, 0.99999, 1))] == ["0.0%", "0.1%", "99.9%", "100.0%"]
