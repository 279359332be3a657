"""With real Blender, which `make test` installs."""

import json
import time

import numpy as np
import psutil
import pytest
from PIL import Image

from benchmarks.instruments import has_segments, read_gauge, read_tape
from realitybench.photo.environments.props.finishes import ALUMINIUM
from realitybench.photo.grading.acceptability import default_rules
from realitybench.photo.rendering import worker_env
from realitybench.photo.rendering.camera import Capture
from realitybench.photo.rendering.frames import POSITIVE, FrameSpec, expose, promising_shots
from realitybench.photo.rendering.renderer import Renderer, RenderFailed
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.place import Rect, at
from realitybench.photo.rendering.scene.pose import Pose
from realitybench.photo.rendering.scene.solids import ball, sheet
from realitybench.photo.rendering.scene.stage import Scene3D, Shot


@pytest.fixture(scope="module")
def blender():
    renderer = Renderer(2)
    yield renderer
    renderer.close()


def close_up(blender, name):
    """An acceptable shot, cropped to its subject to save time."""
    shots = promising_shots(FrameSpec(0, name, POSITIVE, 1), default_rules()[name])
    scene, shot = next(one for one in shots if name == "tape_gap" or has_segments(one[1]))
    aimed = Pose.looking(
        shot.pose.position, shot.subject.area.place.origin, shot.subject.area.place.axes[:, 1]
    )
    corners = aimed.pixels(shot.subject.area.grid()).reshape(4, 2)
    size = tuple(int(side) + 120 for side in np.ptp(corners, axis=0))
    shot = Shot(Pose(aimed.place, size), shot.subject, shot.truth)
    return expose(scene, shot, blender.render(scene, shot.pose), Capture())


def test_the_tape_in_the_photo_reads_the_truth(blender):
    taken = close_up(blender, "tape_gap")
    truth = taken.shot.truth["reading_in"]
    for looked_at in (truth - 0.15, truth + 0.15):  # so the reader does not merely echo it
        assert read_tape(taken.photo.grey, taken.shot, looked_at) == pytest.approx(
            truth, abs=1 / 16
        )


def test_the_gauge_in_the_photo_reads_the_truth_also_after_blender_has_crashed(blender):
    first = close_up(blender, "slope_gauge")
    blender._process.kill()
    taken = close_up(blender, "slope_gauge")
    assert read_gauge(taken.photo.grey, taken.shot) == taken.shot.truth["reading_deg"]
    assert np.abs(first.photo.grey - taken.photo.grey).mean() < 0.002


def test_rasterised_surfaces_agree_with_cycles(blender):
    """Grain, stains, a picture with holes, metal, and a shadow."""
    holes = np.random.default_rng(0).integers(2, size=(8, 8, 4), dtype=np.uint8) * 255
    picture = Image.fromarray(holes).resize((64, 64), Image.Resampling.NEAREST)
    ground = Material((0.5, 0.4, 0.3), grain=0.6, grain_size=0.04, dirt=0.9, dirt_size=0.2)
    things = sheet(Rect(at(), 50, 50), ground) + ball(0.15, ALUMINIUM, 32).at(0.3, 0, 0.15)
    things += sheet(Rect(at(-0.25, 0, 0.001), 0.5, 0.5), Material(picture=picture))
    scene = Scene3D(things, Sky(50, -60, 0.1, 9000, 1))
    pose = Pose(Pose.looking((0, -0.8, 0.9), (0, 0, 0)).place, (129, 96), 130)
    ours, true = blender.render(scene, pose), blender.reference(scene, pose, 8)
    assert np.median(np.abs(ours.light / true.light - 1)) < 0.05
    assert np.median(np.abs(ours.depth / true.depth - 1)) < 0.01


@pytest.mark.parametrize("cloud", [0.1, 1])
def test_the_sun_counts_once_and_still_bounces_into_the_shade(blender, cloud):
    white = Material((0.8, 0.8, 0.8))
    things = sheet(Rect(at(), 50, 50), white) + sheet(Rect(at(0, 0, 0.3, rx=90), 1, 0.6), white)
    scene = Scene3D(things, Sky(70, 90, cloud, 9000, 1))
    pose = Pose(Pose.looking((0, -1.5, 0.6), (0, 0, 0)).place, (96, 96), 130)
    ours, true = blender.render(scene, pose), blender.reference(scene, pose, 8)
    wall, ground = np.s_[10:40, 20:76], np.s_[75:]
    for part in (wall, ground):
        assert ours.light[part].mean() == pytest.approx(true.light[part].mean(), rel=0.08)


def test_a_python_without_blender_is_named_as_the_cause(monkeypatch, cli):
    monkeypatch.setenv(worker_env.SETTING, psutil.Process().cmdline()[0])
    with pytest.raises(RenderFailed, match="No module named 'bpy'"):
        close_up(Renderer(1), "tape_gap")
    failed = cli(
        "generate", "photo", "--environment", "tape_gap", "--count", 1, "--out", "set", status=1
    )
    assert "No module named 'bpy'" in failed.stderr and "unfinished" in failed.stderr


def test_a_killed_generation_resumes_and_its_set_can_be_run(cli, tmp_path):
    out = tmp_path / "new set"
    command = ("generate", "photo", "--environment", "tape_gap", "--count", 2, "--out", out)
    command += ("--preset", "field")
    process = cli.start(*command, "--workers", 1)
    journal = out / "rendered.jsonl"
    while not (journal.exists() and journal.stat().st_size):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.05)
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.communicate()

    assert cli.json(*command)["rendered"] == 1
    assert not [c for c in children if c.is_running() and c.status() != psutil.STATUS_ZOMBIE]
    items = [json.loads(line) for line in (out / "items.jsonl").read_text().splitlines()]
    assert [sorted(Image.open(out / item["image"]).size) for item in items] == [[960, 1280]] * 2
    assert sorted(item["problems"] for item in items) == [[], ["cut_off"]]
    assert set(items[0]["measurements"]) == set(default_rules()["tape_gap"])
    assert (out / "contact-sheet.jpg").exists()
    assert (
        cli.json("run", "photo", "--data", out, "--model", "baseline/oracle")["wholly_right"] == 1
    )
    assert "seed 0, not 1" in cli(*command, "--seed", 1, status=2).stderr
    assert "level field, not tidy" in cli(*command, "--level", "tidy", status=2).stderr


def test_the_rule_proves_itself(cli):
    result = cli.json("selfcheck", "photo", "--only", "environment=horizon_peak")
    assert result["passed"]
    assert result["counterfactuals"] >= len(default_rules()["horizon_peak"])
