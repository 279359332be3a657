"""What every environment's brief and rule must keep to."""

import re

import numpy as np
import pytest

from realitybench.photo.briefs import field_briefs
from realitybench.photo.grading.acceptability import default_rules, with_persons_error
from realitybench.photo.rendering.frames import MISTAKEN_FOR, RANDOM, FrameSpec
from realitybench.photo.rendering.scene.variety import FIRST_TRAINING_SEED

METRES = {"inches": 0.0254, "feet": 0.3048, "m": 1}


@pytest.mark.parametrize("name", default_rules())
def test_a_prompt_states_its_rules_limits_and_no_verdict_turns_on_a_persons_error(name):
    rule, words = default_rules()[name], field_briefs()[name].requirement
    assert rule == with_persons_error(rule)
    for check in rule.keys() & {"view_angle", "lean"}:
        assert f" {rule[check].limit:g} degrees" in words
    if "distance" in rule:
        stated = re.findall(r"([\d.]+) (inches|feet|m)\b", words)
        wanted = pytest.approx(rule["distance"].limit, rel=0.03)
        assert wanted in [float(number) * METRES[unit] for number, unit in stated]
    assert set(MISTAKEN_FOR[name]) <= default_rules().keys() - {name}


def test_the_seed_keeps_training_designs_apart_from_the_tests():
    rng = np.random.default_rng(0)
    test, training = (
        {FrameSpec(seed, "tape_gap", RANDOM, 0).variety.pick(rng, "abcde") for _ in range(40)}
        for seed in (FIRST_TRAINING_SEED - 1, FIRST_TRAINING_SEED)
    )
    assert (test, training) == (set("ace"), set("bd"))
