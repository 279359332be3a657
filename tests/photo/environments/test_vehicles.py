import re

import numpy as np
import pytest
from scipy import ndimage

from realitybench.photo.environments import car_view, damage_view
from realitybench.photo.environments.props.car import (
    finishes,
    inspection_tags,
    plate_designs,
    plates,
    vins,
    wheels,
)
from realitybench.photo.environments.props.car.assembly import PAINTS, Car
from realitybench.photo.environments.props.car.damage import bodywork, defects, marks, zones
from realitybench.photo.environments.props.car.skin import Skin, rectangle
from realitybench.photo.environments.props.car.styles import BODIES, HATCHBACK, STYLES
from realitybench.photo.rendering.measuring import measure_framing
from realitybench.photo.rendering.scene.place import Rect
from realitybench.photo.rendering.scene.rays import first_hits
from realitybench.photo.rendering.scene.variety import Variety


def seeded(seed):
    return np.random.default_rng(seed)


def area_of(skin):
    a, b, c = skin.corners[..., :3].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def test_a_skin_is_trimmed_to_strips_and_outlines_finer_than_its_triangles():
    def sphere(x, y, z):
        return np.sqrt(x * x + y * y + z * z) - 1

    half = Skin.of(sphere, (-1.2, 0, -1.2), (1.2, 1.2, 1.2), np.full(3, 0.1))
    assert area_of(half) == pytest.approx(2 * np.pi, rel=0.01)
    strip = half.between(lambda x, y, z: z, 0.333, 0.337)
    assert area_of(strip) == pytest.approx(0.004 * np.pi, rel=0.02)
    patch = half.charted(lambda x, y, z: (x, z)).inside(rectangle(0.01, 0.01, 0.04, 0.03), 0)
    assert area_of(patch) == pytest.approx(0.03 * 0.02, rel=0.02)
    chart, hole = half.charted(lambda x, y, z: (x, z)), rectangle(0.01, 0.01, 0.4, 0.3)
    assert area_of(chart.inside(hole)) + area_of(chart.outside(hole)) == pytest.approx(
        area_of(half)
    )


@pytest.mark.parametrize("vin", ["1M8GDM9AXKP042788", "11111111111111111", "1HGCM82633A004352"])
def test_the_check_digit_is_that_of_well_known_vins(vin):
    assert vins.check_digit(vin) == vin[8]


def test_a_plate_has_its_states_format_and_no_sticker_on_its_name():
    for seed in range(20):
        tidy, rough = (plates.plate(seeded(seed), Variety(mess), 0.5) for mess in (0, 1))
        assert re.sub(r"\d", "0", re.sub("[A-Z]", "A", tidy.number)) == tidy.state.pattern
        assert tidy.frame is None and not set(rough.number) & set("IOQ")
        assert re.fullmatch(r"(0[1-9]|1[0-2])/2\d", rough.expires)
        left, _, right, _ = rough.name_box
        assert plates.STICKERS[0][2] < left < right < plates.STICKERS[1][0]
    assert len({state.code for state in plate_designs.STATES}) == len(plate_designs.STATES)


def test_training_has_every_style_in_bodies_of_its_own():
    test, training = (
        {Car.sample(seeded(n), Variety(1, is_training)).style for n in range(99)}
        for is_training in (False, True)
    )
    assert not test & training
    assert {body.kind for body in test} == {body.kind for body in training} == set(STYLES)


def test_every_body_has_room_for_the_largest_damage_on_a_door():
    for body in sum(BODIES.values(), ()):
        rooms = {z.panel: z.room for z in zones.zones(Car(body, 0, PAINTS[0], 0).form)}
        assert (rooms["front_door"] > (0.5, 0.2)).all()


def test_a_defect_is_where_it_is_said_to_be():
    whole = Car(HATCHBACK, 0, PAINTS[0], 0.1).prop()
    known = {mesh.material for mesh in whole.meshes}
    broken = defects.with_broken_lamp(seeded(0), whole, True, -1)
    (lens,) = (mesh for mesh in broken.meshes if mesh.material not in known)
    x, y, _ = lens.vertices[lens.triangles.ravel()].T
    assert x.max() < 1 and y.max() < 0
    flat = defects.with_flat_tyre(whole, HATCHBACK, False, 1)
    before, after = (
        next(mesh.vertices for mesh in car.meshes if mesh.material is finishes.TYRE)
        for car in (whole, flat)
    )
    sunk = before[before[:, 2] - after[:, 2] > 0.05]
    assert len(sunk) and sunk[:, 0].min() > 2.5 and sunk[:, 1].min() > 0


@pytest.mark.parametrize("style", STYLES, ids=lambda style: style.name)
def test_no_bodywork_covers_a_plate(style):
    car = Car(style, 0, PAINTS[0], 0.1)
    for mount in map(car.plate_mount, (True, False)):
        points = Rect(mount, 0.305, 0.152).grid(7, 5).reshape(-1, 3)
        assert (first_hits(car.prop(), mount.points([0, 0.4, 1]), points) > 1).all()


def test_the_headlamps_are_where_the_face_says():
    seen, seed = {}, 0
    while len(seen) < 4:
        stage, seed = car_view.stage(seeded(seed), Variety()), seed + 1
        shot = min(
            (stage.shoot(seeded(n)) for n in range(8)), key=lambda s: s.measured["view_angle"]
        )
        lenses = [finishes.headlamp(design) for design in range(3)]
        lamps = next(mesh for mesh in stage.scene.things.meshes if mesh.material in lenses)
        middle = stage.scene.things.meshes[0].vertices.mean(axis=0) * [1, 0, 1]
        right, _, nearer = (lamps.vertices.mean(axis=0) - middle) @ shot.pose.place.axes
        sideways, endways = "right" if right > 0 else "left", "near" if nearer > 0 else "far"
        seen[shot.truth["face"]] = sideways if abs(right) > abs(nearer) else endways
    assert seen == {"front": "near", "rear": "far", "driver": "left", "passenger": "right"}


def test_dents_are_in_the_metal_and_deepen_with_severity():
    car, depths = Car(HATCHBACK, 0, PAINTS[0], 0.1), []
    for severity in marks.SEVERITIES:
        area, dented, *_ = bodywork.damaged(seeded(1), Variety(0), car, bodywork.DENT, severity, 1)
        eye, points = area.place.points([0, 0, 1]), area.grid(25, 15).reshape(-1, 3)
        within = eye + 1.2 * (points - eye)
        depths.append(1.2 * (first_hits(dented, eye, within) - first_hits(car.prop(), eye, within)))
    light, moderate, severe = np.max(depths, axis=1)
    assert 0.001 < light < 0.005 < 0.02 < moderate < severe < 0.08


def test_a_photo_without_the_damage_is_not_documented():
    stage = damage_view.stage(seeded(0), Variety())
    shots = [stage.shoot(seeded(n)) for n in range(150)]
    room = {True: [], False: []}
    for shot in shots:
        room[shot.documented].append(measure_framing(shot)["in_frame"])
    assert max(room[False]) < 0 < np.median(room[True])


def test_a_tag_has_a_separate_hole_for_each_inspection():
    for seed in range(10):
        tag = inspection_tags.inspection_tag(seeded(seed), Variety())
        boxes = tag.art.image.convert("L").crop(tuple(4 * np.array(inspection_tags.MONTHS_BOX)))
        assert ndimage.label(np.asarray(boxes) < 75)[1] == tag.checks
        assert re.fullmatch(r"[A-Z]\d{12,14}", tag.serial)


def test_each_wheel_has_its_own_number_of_spokes():
    form = Car(HATCHBACK, 0, PAINTS[0], 0.1).form
    middles = [mesh.vertices[:, 0].mean() for mesh in wheels.spokes(form, (9, 14), False).meshes]
    assert np.bincount(np.array(middles) > HATCHBACK.length / 2).tolist() == [9, 14]


def test_light_damage_shows_as_many_separate_marks_as_are_counted():
    size = np.array([0.3, 0.16])
    for seed in range(10):
        rng = seeded(seed)
        nicks, spots = (
            marks.scattered(rng, size, 20, bodywork.APART[kind])
            for kind in (bodywork.SCRATCH, bodywork.RUST)
        )
        for places, picture in (
            (nicks, marks.nicks(rng, size, nicks, True)),
            (spots, marks.rust(rng, marks.LIGHT, size, spots)),
        ):
            is_marked = np.asarray(picture.getchannel("A")) > 150
            assert ndimage.label(ndimage.binary_dilation(is_marked))[1] == len(places) > 8
