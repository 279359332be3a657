import json
from pathlib import Path
from statistics import fmean

import pytest

from realitybench.core.io.reasoning import imported_response
from realitybench.core.types import Item
from realitybench.photo.options import Options
from realitybench.photo.suite import Photo
from tests.support.manual import ROOT
from tests.support.photo_sets import frame, make_set


def reward(suite, item, verdict, reads=True):
    reply = {"adequate": verdict, **(item.truth.answers if reads else {})}
    return suite.grade(item, imported_response(json.dumps(reply))).reward


def check_rewards(suite, data, acceptable=lambda truth: truth.acceptable, both_classes=True):
    items = suite.items(data).items
    for item in items:
        right = acceptable(item.truth)
        assert reward(suite, item, right) == 1
        assert reward(suite, item, None) == 0
        assert (0 <= reward(suite, item, not right) < 1) == item.truth.acceptability_scored
        assert (0 <= reward(suite, item, right, False) < 1) == bool(item.truth.scored_keys())
    for reads in (True, False) if both_classes else ():
        always, never = (fmean(reward(suite, i, v, reads) for i in items) for v in (True, False))
        assert always == pytest.approx(never)  # a coin earns their mean


def test_a_constant_verdict_is_a_guess_on_the_sample():
    check_rewards(Photo(), None)
    check_rewards(Photo(Options(environment=["tape_gap", "car_view"])), None)


def test_an_own_benchmark_has_rewards():
    check_rewards(Photo(), str(ROOT / "examples/photo/meters"))


@pytest.mark.parametrize("acceptable", [0, 1, 5, 9, 10])
def test_a_constant_verdict_is_a_guess_on_a_lopsided_set(acceptable):
    frames = [frame(n, acceptable=n < acceptable) for n in range(10)]
    frames += [frame(n, acceptability_scored=False) for n in range(10, 14)]
    check_rewards(Photo(), make_set(frames), both_classes=0 < acceptable < 10)


def test_the_balance_follows_the_rules_and_stays_out_of_the_digest():
    data = make_set([frame(n, measurements={"distance": n}) for n in range(10)])
    Path("near.toml").write_text("format = 1\n[tape_gap]\ndistance = 1.5\n")
    suite = Photo(Options(rules=Path("near.toml")))
    check_rewards(suite, data, lambda truth: truth.measurements["distance"] < 1.5)
    assert suite.items(data).digest == Photo().items(data).digest


@pytest.mark.parametrize(("text", "earned"), [("4 7/8", 1), ("6", 0), ("I cannot tell.", 0)])
def test_a_tape_reading_earns_its_credit(text, earned):
    assert (
        Photo().grade(Item("a", "Read the tape.", 4.88), imported_response(text)).reward == earned
    )
