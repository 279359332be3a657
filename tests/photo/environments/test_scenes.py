"""All that needs no Blender: sampling, geometry and the camera."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from realitybench.core.errors import InputError
from realitybench.core.fonts import SANS
from realitybench.photo import presets
from realitybench.photo.briefs import field_briefs
from realitybench.photo.grading.acceptability import default_rules
from realitybench.photo.rendering.camera import Capture
from realitybench.photo.rendering.frames import (
    POSITIVE,
    RANDOM,
    FrameSpec,
    expose,
    promising_shots,
    random_shot,
)
from realitybench.photo.rendering.measuring import measure_framing, measure_occlusion
from realitybench.photo.rendering.overlays import Finger, Stamp
from realitybench.photo.rendering.renderer import Render
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Rect, at
from realitybench.photo.rendering.scene.pose import Pose
from realitybench.photo.rendering.scene.rays import first_hits
from realitybench.photo.rendering.scene.solids import (
    ball,
    box,
    cylinder,
    prism,
    rounded_outline,
    tube,
)
from realitybench.photo.rendering.scene.stage import Detail, Scene3D, Shot, Subject

SKY = Sky.sample(np.random.default_rng(0))
PLAIN = Material()


def fingerprint(scene, shot):
    vertices = np.vstack([mesh.vertices for mesh in scene.things.meshes])
    assert np.isfinite(vertices).all()
    return vertices.tobytes(), shot.pose.position.tobytes(), json.dumps(shot.truth), scene.sky


@pytest.mark.parametrize("name", default_rules())
def test_a_scene_depends_on_its_recipe_alone_and_has_the_truth_that_is_asked_for(name):
    scene, shot = random_shot(FrameSpec(1, name, RANDOM, 2))
    assert fingerprint(*random_shot(FrameSpec(2, name, RANDOM, 2))) != fingerprint(scene, shot)
    assert fingerprint(*random_shot(FrameSpec(1, name, RANDOM, 2))) == fingerprint(scene, shot)
    assert set(shot.truth) == set(field_briefs()[name].keys)
    measured = {*measure_framing(shot), *measure_occlusion(scene, shot), "sharpness", "contrast"}
    assert set(default_rules()[name]) <= measured


def test_the_horizon_is_visible_exactly_where_far_lines_of_sight_are_open():
    seen = set()
    for number in range(4):
        recipe = FrameSpec(0, "horizon_peak", POSITIVE, number)
        scene, shot = next(promising_shots(recipe, default_rules()["horizon_peak"]))
        eye = shot.pose.position
        far = eye + 40 * (shot.subject.area.grid(9, 3)[1] - eye)
        is_open = (first_hits(scene.things, eye, far) >= 1).mean()
        assert is_open > 0.5 if shot.truth["horizon_visible"] else is_open == 0
        seen.add(shot.truth["horizon_visible"])
    assert seen == {True, False}


def test_the_full_preset_has_the_originals_counts_and_ids_that_tell_nothing():
    recipes = presets.plan("full", [], None, 0)
    assert len({recipe.id for recipe in recipes}) == 1378
    assert sum(recipe.stratum == POSITIVE for recipe in recipes) == 342
    strata = [r.stratum for r in sorted(recipes, key=lambda r: r.id) if r.environment == "tape_gap"]
    assert 10 < strata[:72].count(POSITIVE) < 40
    assert set(presets.plan(None, ["tape_gap"], 5, 0)) < set(recipes)
    with pytest.raises(InputError, match="did you mean 'tape_gap'"):
        presets.plan(None, ["tapegap"], None, 0)


@pytest.mark.parametrize(
    ("solid", "volume"),
    [
        (box(1, 2, 3, PLAIN), 6),
        (box(1, 2, 3, PLAIN, 0.05).scaled(-1, 1, 1).at(5, rx=30), 6),
        (ball(1, PLAIN, 64), 4 / 3 * np.pi),
        (cylinder(1, 2, PLAIN, 64), 2 * np.pi),
        (prism(rounded_outline(2, 1, 0.01), 3, PLAIN), 6),
        (
            tube([(0, 0, 0), (0, 0, 1e-6), (0, 0, 2), (0, 0, 2 + 1e-6)], [0, 1, 1, 0], PLAIN, 64),
            2 * np.pi,
        ),
    ],
)
def test_solids_are_closed_and_face_outwards(solid, volume):
    corners = np.vstack([mesh.vertices[mesh.triangles] for mesh in solid.meshes])
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(volume, rel=0.01)


def label_shot(position=(0, -0.5, 0), size=(256, 192)):
    label = Rect(at(rx=90), 0.12, 0.024)
    pose = Pose(Pose.looking(position, (0, 0, 0)).place, size, 800)
    return Shot(pose, Subject(label, label, 0.01), {})


def test_framing_is_measured_as_trigonometry_has_it():
    assert measure_framing(label_shot()) == pytest.approx(
        {"in_frame": (128 - 96) / 192, "distance": 0.5, "view_angle": 0, "resolution": 16}
    )
    slanted = measure_framing(label_shot((10 * 3**0.5, -10, 0)))
    assert (slanted["view_angle"], slanted["resolution"]) == pytest.approx((60, 0.2), rel=0.02)
    assert measure_framing(label_shot(size=(128, 96)))["in_frame"] < 0


def test_only_what_stands_between_lens_and_subject_hides_it():
    def seen(things):
        return measure_occlusion(Scene3D(things, SKY), label_shot())["unoccluded"]

    wall = box(1, 0.1, 1, PLAIN).at(0, 0.05)
    assert seen(wall + wall.at(0, -0.7)) == 1
    assert seen(wall.at(0.501, -0.2)) == pytest.approx(0.53, abs=0.03)


def photographed(capture, squeeze=1.0):
    picture = Image.new("L", (256, 192), 200)
    font = ImageFont.truetype(SANS, 23)
    ImageDraw.Draw(picture).text((128, 96), "SN4829X7AK3R58", 10, font, "mm")
    light = np.dstack([np.asarray(picture) / np.float32(255)] * 3)
    light[:, 160:] = 0.78 - (0.78 - light[:, 160:]) * squeeze
    render = Render(light, np.full((192, 256), 0.5, np.float32))
    return expose(Scene3D(Prop(), SKY), label_shot(), render, capture).measurements


@pytest.mark.parametrize("fault", ["focus_error", "shake"])
def test_sharpness_falls_with_blur(fault):
    step = {"focus_error": 3, "shake": 0.006}[fault]
    levels = [photographed(Capture(**{fault: n * step}))["sharpness"] for n in range(4)]
    assert levels == sorted(levels, reverse=True)
    assert levels[0] > 0.95 and levels[-1] < 0.4


def test_contrast_falls_with_a_veil_or_with_glare_on_part_of_a_line_and_sharpness_does_not():
    clear = photographed(Capture())
    for dull in (photographed(Capture(veil=0.8)), photographed(Capture(), squeeze=0.2)):
        assert dull["contrast"] < clear["contrast"] / 3
        assert dull["sharpness"] == pytest.approx(clear["sharpness"], abs=0.15)


def test_a_finger_or_a_stamp_hides_only_what_it_is_over():
    rng = np.random.default_rng(0)
    assert photographed(Capture(finger=Finger.sample(rng, (0.6, 0.5))))["unoccluded"] < 0.6
    stamp = Stamp(("2025-01-01 10:00:00", "38.75131N 117.69205W"), True, "#ffffff")
    assert photographed(Capture(finger=Finger.sample(rng, (0, 0)), stamp=stamp))["unoccluded"] == 1
    shot = label_shot()
    low = replace(shot, pose=shot.pose.turned(up=6))
    assert measure_occlusion(Scene3D(Prop(), SKY), low, Capture(stamp=stamp))["unoccluded"] < 0.95


def test_a_messenger_and_raindrops_cost_sharpness():
    clear = photographed(Capture())["sharpness"]
    for capture in (Capture(forwarded=0.4), Capture(drops=60)):
        assert photographed(capture)["sharpness"] < clear - 0.1


def test_the_subjects_own_outline_and_its_finest_detail_count():
    shot = label_shot()
    outline, small = shot.subject.area.grid().reshape(4, 3) * 2, Detail(shot.subject.patch, 0.005)
    subject = replace(shot.subject, outline=outline, others=(small,))
    measured = measure_framing(replace(shot, subject=subject))
    assert (measured["in_frame"], measured["resolution"]) == pytest.approx((-1 / 3, 8))
