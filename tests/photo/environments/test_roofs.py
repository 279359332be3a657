"""What the scenes on a roof show is what their truth says."""

from dataclasses import replace

import numpy as np
import pytest

from realitybench.photo.environments import stager
from realitybench.photo.environments.props.residential.roofing import SHINGLE, TILE, Roofing
from realitybench.photo.environments.props.solar import gauges, wiring
from realitybench.photo.environments.slope_gauge import needle_seen
from realitybench.photo.grading.acceptability import default_rules
from realitybench.photo.rendering.measuring import measure_framing
from realitybench.photo.rendering.scene.variety import Variety


def test_a_needle_reads_true_from_square_on_and_low_from_the_right():
    gauge = gauges.dial(np.random.default_rng(0), gauges.DIALS[0], 24.0, 0)
    ahead = gauge.tip + np.array([0, -0.2, 0])
    assert needle_seen(gauge, ahead) == 24
    # From 2 mm above the dial the tip shifts by 1 mm, at a radius of 45 mm.
    assert needle_seen(gauge, ahead + np.array([0.1, 0, 0])) == pytest.approx(22.8, abs=0.11)


@pytest.mark.parametrize("kind", [SHINGLE, TILE])
@pytest.mark.parametrize("clearance", [0, 0.012])
def test_a_loop_of_wire_keeps_its_clearance_and_never_sinks_into_the_roof(kind, clearance):
    rng = np.random.default_rng(0)
    covering = Roofing.sample(rng, kind).cover(rng, 2, 1.4)
    for x in np.linspace(-0.4, 0.4, 9):
        loop = wiring.slack_loop(rng, covering, np.array([x, 0.6, 0.2]), clearance)
        assert clearance - 1e-9 < loop.clearances.min() < clearance + 0.002


def test_the_horizon_slopes_in_the_photo_as_its_truth_says():
    rng = np.random.default_rng(0)
    stages = (stager("horizon_peak")(np.random.default_rng(n), Variety()) for n in range(20))
    stage = next(one for one in stages if one.shoot(rng).truth["roll_deg"] is not None)
    for shot in (stage.shoot(rng) for _ in range(20)):
        left, right = shot.pose.pixels(shot.subject.area.grid(2, 3)[1])
        slope = np.degrees(np.arctan2(left[1] - right[1], right[0] - left[0]))
        assert shot.truth["roll_deg"] == pytest.approx(slope, abs=0.06)
        assert shot.truth["level"] == (abs(slope) < 4)


def test_a_foot_is_cut_off_only_when_its_bolt_is_near_the_edge_or_beyond():
    rng = np.random.default_rng(0)
    stage, rule = stager("rail_attachment")(rng, Variety()), default_rules()["rail_attachment"]
    shots = (stage.shoot(rng) for _ in range(300))
    astray = (replace(shot, pose=shot.pose.turned(*rng.normal(0, 18, 2))) for shot in shots)
    cut = [one for one in astray if measure_framing(one)["in_frame"] < -rule["in_frame"].margin]
    assert len(cut) > 30
    for shot in cut:
        bolt = shot.pose.pixels(shot.subject.patch.place.origin)
        assert min(*bolt, *(shot.pose.size - bolt)) < 130
