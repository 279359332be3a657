import json
import re
from itertools import islice

import pytest

import realitybench
from realitybench import rewards
from realitybench.core.types import Item
from realitybench.shapes import generate_tasks, verify
from realitybench.shapes.drawing import draw
from realitybench.shapes.generator.counterfactuals import counterfactuals
from realitybench.shapes.generator.layout import lay_out
from realitybench.shapes.sound import verifier
from realitybench.shapes.suite import Shapes
from realitybench.shapes.task.parsing import parse_task
from tests.support.scenes import RED_CIRCLE, group, picture, task

BOTH = pytest.mark.parametrize("rules", ["sound", "published"])


def told(item, image, rules):
    return Shapes().feedback(item, realitybench.grade("shapes", item, image, rules=rules))


@BOTH
def test_a_cell_is_named_as_the_prompt_names_it(rules):
    layout = {"type": "grid_cells", "rows": 2, "cols": 3, "cells": [[0, 0]]}
    item = Item("a", "", json.dumps(task(group(layout=layout))))
    assert told(item, picture(("red", "circle", 80, 80, 90)), rules) is None
    assert told(item, picture(("red", "circle", 430, 400, 90)), rules).splitlines()[1] == (
        "- I asked for the red circle in row 1, column 1 of a grid of 2 rows and 3 columns. "
        "What I see: 1 in row 2, column 3."
    )


@BOTH
def test_feedback_names_each_fault_and_no_hidden_value(rules):
    for row in islice(generate_tasks(complexity=30), 3):
        item, parsed = Item("a", "", row["visual_spec_json"]), parse_task(row["visual_spec_json"])
        assert told(item, draw(lay_out(parsed), parsed.background), rules) is None
        for case in counterfactuals(parsed):
            image = draw(case.figures, case.background)
            message = told(item, image, rules)
            assert all(
                f.expected in message for f in verify(image, item.truth, rules=rules).failures
            )
            assert not re.search(r"[\[_]|it takes|tolerance|score|up to", message)


@BOTH
def test_a_grades_reward_is_the_trainers(rules):
    item, image = Item("a", "", json.dumps(task(group(count=2)))), RED_CIRCLE
    paid = rewards.compute_score(solution_image=image, ground_truth=item.truth, rules=rules)
    assert 0 < realitybench.grade("shapes", item, image, rules=rules).reward == paid["score"] < 1


def test_the_published_reward_does_not_run_the_sound_rules(monkeypatch):
    monkeypatch.delattr(verifier, "verify_pixels")
    assert rewards.vvr_score()([RED_CIRCLE], None, [task()])[0][0] > 0.9
