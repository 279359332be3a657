import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from realitybench import InputError
from realitybench.shapes import InvalidTask, score_image_spec, verify
from realitybench.shapes.task.parsing import parse_task
from tests.support.scenes import CASES, RED_CIRCLE, group, relation, task

A, B, C = group("a"), group("b", "blue"), group("c", "green")
PAIR = group("a", count=2)
SOME = group("b", "blue", count=None, count_mode="relative", max_count=4)


def related(*relations, groups=(A, B, C)):
    return task(*groups, relations=relations)


def grid(rows=2, cells=((0, 0),)):
    return task(group(layout={"type": "grid_cells", "rows": rows, "cols": 2, "cells": cells}))


def closer(**more):
    return related(relation("closer_than", other=None, anchor_a="b", anchor_b="c", **more))


INVALID = [
    ("names", "did you mean 'purple'", task(group(colour="purpel"))),
    ("names", "shape", task(group(shape="star"))),
    ("names", "count mode", task(group(count_mode="about"))),
    ("names", "layout type", task(group(layout={"type": "spiral"}))),
    ("names", "zone", task(group(layout={"type": "regions", "regions": ["middle"]}))),
    ("names", "relation type", related(relation("behind"))),
    ("names", "forbidden colour", task(forbidden=[{"color": "white"}])),
    ("names", "background", task(background={"colour": "white"})),
    ("names", "modality", task(modality="audio")),
    ("groups", "no group", {"objects": []}),
    ("groups", "non-empty string", task(group(name=""))),
    ("groups", "twice", task(A, A)),
    ("groups", "size", task(group(size="large"))),
    ("groups", "'count'", task(group(count=0))),
    ("groups", "'max_count'", task(group(count_mode="relative"))),
    ("layouts", "no zone", task(group(layout={"type": "regions", "regions": []}))),
    ("layouts", "positive", grid(rows=0)),
    ("layouts", "2×2", grid(cells=[[2, 0]])),
    ("layouts", "2×2", grid(cells=[[0]])),
    ("operands", "missing", related(relation("left_of", other=None))),
    ("operands", "names no group", related(relation("left_of", other="z"))),
    ("operands", "non-empty", related(relation("largest", other=None, references=[]))),
    ("operands", "twice", related(relation("left_of", other="a"))),
    ("single objects", "'a'", related(relation("touching"), groups=(PAIR, B))),
    ("single objects", "'a'", related(relation("topmost", "b", None), groups=(PAIR, B))),
    ("several objects", "2 or more", related(relation("all_same_row", other=None))),
    ("several objects", "2 or more", related(relation("all_same_size", other=None))),
    ("pairing", "exact", related(relation("each_inside"), groups=(A, SOME))),
    ("pairing", "more subjects", related(relation("each_contains"), groups=(PAIR, B))),
    ("distances", "max_distance_ratio", closer(max_distance_ratio=0)),
    ("distances", "min_margin_px", closer(min_margin_px=-1)),
    (
        "nesting",
        "inside",
        related(relation("inside"), relation("inside", "b", "c"), relation("contains", "a", "c")),
    ),
    (
        "sizes",
        "both",
        related(
            relation("all_same_size", "b", "a"),
            relation("not_all_same_size", other=None),
            groups=(PAIR, B),
        ),
    ),
    ("types", "whole number", task(group(count=1.5))),
    ("types", "finite", related(relation("left_of", margin_px="wide"))),
    ("types", "list", {"objects": "a red circle"}),
]


@pytest.mark.parametrize(("rule", "words", "spec"), INVALID)
def test_an_invalid_task_names_its_rule(rule, words, spec):
    with pytest.raises(InvalidTask, match=words) as caught:
        verify(RED_CIRCLE, spec)
    assert caught.value.rule == rule
    assert rule in str(pickle.loads(pickle.dumps(caught.value)))


@pytest.mark.parametrize(
    "spec",
    [
        task(background=None, forbidden=[{"color": None}, {"type": "text", "color": "x"}], x=1),
        task(background={}),
        grid(cells=[]),
        task(group(shape=None, count="2", size=None, layout=None)),
        related(relation("topmost", "b", None, references=["c"]), groups=(PAIR, B, C)),
        related(relation("all_same_size")),
        related(relation("inside"), relation("contains", "b", "a")),
    ],
)
def test_valid_oddities(spec):
    assert score_image_spec(RED_CIRCLE, spec)[1]["visual_logic_valid_spec"] == [1.0]


def test_the_adapter_scores_an_invalid_task_zero_whatever_the_mode():
    score, details = score_image_spec(RED_CIRCLE, {"objects": []}, "no such mode")
    assert score == 0
    assert list(details.values()) == [[0.0]] * 14


@pytest.mark.parametrize(
    "more", [{"modality": "video"}, {"temporal": [{}]}, {"verifier_version": "vvr_bench_v5"}]
)
def test_a_task_under_other_rules_is_refused_and_not_scored_zero(more):
    with pytest.raises(InputError, match=r"video|verifier_version"):
        score_image_spec(RED_CIRCLE, task(**more))


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["g0", "red", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("type"), inner),
    max_leaves=3,
)


@given(st.sampled_from(CASES), JUNK, st.randoms(use_true_random=False))
def test_junk_in_any_field_is_refused_or_verified(case, junk, rng):
    spec = holder = json.loads(json.dumps(case["spec"]))
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (holder[key] and isinstance(holder[key], dict | list) and rng.random() < 0.8):
            break
        holder = holder[key]
    holder[key] = junk
    try:
        parse_task(spec)
    except InputError:
        return
    assert 0 <= verify(RED_CIRCLE, spec).dense <= 1
