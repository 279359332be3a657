import math
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from realitybench.shapes import score_image_spec, score_sample_spec, verify
from realitybench.shapes.published.regions import overlaps
from realitybench.shapes.task.vocabulary import COLOURS, SHAPES
from tests.support.scenes import CASES, CONFORMANCE, RED_CIRCLE, group, picture, relation, task

published = partial(verify, rules="published")
A, B = group("a"), group("b", "blue", "square")
APART = picture(("red", "circle", 100, 256, 80), ("blue", "square", 300, 256, 80))


def constraint(verdict, name):
    return next(c for c in verdict.constraints if c.name == name)


def test_a_failure_says_what_was_expected_and_seen_and_where():
    verdict = published(APART, task(A, B, relations=[relation("right_of")]))
    (failure,) = verdict.failures
    assert not verdict.passed
    assert (failure.name, failure.groups, failure.credit) == ("right_of", ("a", "b"), 0)
    assert failure.expected == "the red circle right of the blue square"
    assert failure.observed.startswith("200.0 px the other way")
    circle, square = failure.regions
    assert (circle.colour, circle.centroid) == ("red", (100, 256))
    assert (square.box, square.area) == ((260, 216, 340, 296), 81 * 81)
    assert circle.mask().sum() == circle.area
    assert pickle.loads(pickle.dumps(verdict)).failures == [failure]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_picture_fails_exactly_when_a_constraint_says_why(case):
    verdict = published(CONFORMANCE / case["image"], case["spec"])
    assert verdict.passed == (not verdict.failures) == case["published"]["strict"]
    assert all(c.expected and c.observed for c in verdict.constraints)


@pytest.mark.parametrize(
    ("kind", "parameters", "passed", "credit"),
    [
        ("near", {}, False, 0),
        ("near", {"near_px": 250}, True, 0.2),
        ("far", {}, True, 1),
        ("far", {"far_px": 250}, False, 0.8),
        ("separate", {}, True, 1),
        ("separate", {"decision_distance_px": 121.5}, False, 0.25),  # the gap is 120 px
        ("twice_as_many", {}, False, 0.5),
        ("twice_as_many", {"multiplier": 1}, True, 1),
    ],
)
def test_the_four_further_relations(kind, parameters, passed, credit):
    _, details = score_image_spec(APART, task(A, B, relations=[relation(kind, **parameters)]))
    assert details[f"visual_logic_predicate_{kind}"] == [pytest.approx(credit)]
    assert details[f"visual_logic_predicate_{kind}_strict"] == [passed]
    assert details["visual_logic_strict"] == [passed]


def test_a_void_relation_fails_with_its_opposite():
    absent = group("b", "green")
    for kind in ("touching", "not_touching"):
        found = constraint(published(APART, task(A, absent, relations=[relation(kind)])), kind)
        assert (found.passed, found.credit, found.observed) == (False, 0, "found no green circle")


@pytest.mark.parametrize(
    ("kind", "step", "passed"),
    [
        ("horizontal_row", (120, 0), True),
        ("horizontal_row", (120, 20), False),
        ("vertical_column", (0, 120), True),
        ("vertical_column", (120, 0), False),
        ("diagonal_down", (120, 100), True),
        ("diagonal_down", (120, -100), False),
        ("diagonal_down", (120, 0), False),
    ],
)
def test_layouts_in_a_line(kind, step, passed):
    circles = [("red", "circle", 256 + n * step[0], 256 + n * step[1], 70) for n in (-1, 0, 1)]
    verdict = published(picture(*circles), task(group(count=3, layout={"type": kind})))
    assert verdict.passed == constraint(verdict, kind).passed == passed


def test_the_reward_modes_and_the_training_reward():
    # One of two red circles, one extra, and a relation at half credit.
    image = picture(
        ("red", "circle", 100, 100, 80),
        ("blue", "square", 112, 300, 80),
        ("green", "circle", 400, 400, 80),
    )
    spec = task(group(count=2), B, relations=[relation("left_of")])
    verdict = published(image, spec)
    shape = np.mean([c.credit for c in verdict.constraints if c.name == "shape_attribute"])
    groups = 0.45 * 0.75 + 0.20 * shape + 0.20 + 0.15
    dense = 0.55 * groups + 0.15 * 0.5 + 0.15 + 0.10 * (2 / 3) + 0.05
    gated = dense * (0.10 + 0.90 * 0.75) * (1 - 1 / 3) * (0.25 + 0.75 * 0.5)
    for mode, score in {"default": dense, "gated": gated, "soft_gate": gated, "sparse": 0}.items():
        assert verdict.reward(mode) == pytest.approx(score)
        returned, details = score_sample_spec(image, spec, reward_mode=mode)
        assert [returned] == details["visual_logic"] == [pytest.approx(score)]
        assert details["visual_logic_loose"] == [score >= 0.75]
    training = dense * (0.4 + 0.6 * 0.75) * (0.4 + 0.6 * shape) * 0.75 / 1.2
    assert verdict.training_reward == pytest.approx(training)
    assert published(image, spec | {"forbidden": [{"color": "green"}]}).training_reward == 0
    right = published(RED_CIRCLE, task())
    assert right.reward("sparse") == right.dense > 0.9
    with pytest.raises(ValueError, match="did you mean 'gated'"):
        score_image_spec(image, spec, "gate")


def test_group_ids_become_keys():
    _, details = score_image_spec(RED_CIRCLE, task(group("the red-ish one!")))
    assert details["visual_logic_object_the_red_ish_one__selected_component_count"] == [1.0]


def test_verifying_leaves_the_array_alone_and_is_safe_across_threads():
    images = [np.array(APART), np.array(APART)[::-1, ::-1]] * 8
    spec = task(A, B, relations=[relation("left_of")])
    with ThreadPoolExecutor(8) as pool:
        assert (
            list(pool.map(lambda image: published(image, spec).passed, images)) == [True, False] * 8
        )
    assert images[0].flags.writeable
    assert np.array_equal(images[0], APART)


FIGURES = st.tuples(
    st.sampled_from(COLOURS),
    st.sampled_from(SHAPES),
    *[st.integers(0, 160)] * 2,
    st.integers(1, 120),
)


@given(st.lists(FIGURES, max_size=12), st.sampled_from(CASES))
def test_any_scene_gets_scores_in_range(figures, case):
    verdict = published(picture(*figures, side=160), case["spec"])
    assert all(0 <= c.credit <= 1 for c in verdict.constraints)
    assert 0 <= verdict.training_reward <= verdict.dense <= 1
    assert verdict.passed == (not verdict.failures)


def checkerboard(side):
    """Small and large tiles in two colours, so that sieving and cleaning have pairs to test."""
    tile = np.full((40, 40, 3), 255, np.uint8)
    tile[2:22, 2:22] = tile[28:37, 28:37] = (220, 30, 30)
    tile[28:37, 4:13] = tile[4:13, 28:37] = (30, 90, 225)
    return np.tile(tile, (side // 40, side // 40, 1))


def test_work_on_a_checkerboard_grows_with_its_pixels(monkeypatch):
    """Counts the boxes that are looked at, which a clock would do less reliably."""
    looked_at = 0

    def x0(region):
        nonlocal looked_at
        looked_at += 1
        return region.box[0]

    monkeypatch.setattr(overlaps.Component, "x0", property(x0, lambda *_: None), raising=False)
    many = {"count": None, "count_mode": "relative", "max_count": 10**6}
    groups = group("a", "red", "square", **many), group("b", "blue", "square", **many)
    spec = task(*groups, relations=[relation("left_of"), relation("inside")])
    counts = []
    for side in (400, 1600):
        looked_at = 0
        tiles = constraint(published(checkerboard(side), spec), "exact_count").regions
        assert len(tiles) == 2 * (side // 40) ** 2
        counts.append(looked_at)
    assert math.isclose(counts[1] / counts[0], 16, rel_tol=0.3)


def test_importing_loads_nothing_heavy():
    code = (
        "import sys, realitybench.shapes, realitybench.cli.main;"
        "print({'numpy', 'numba', 'PIL', 'scipy', 'pyarrow', 'httpx2'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
