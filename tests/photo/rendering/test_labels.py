"""What the nameplates and the service panels show is what their truth says."""

import numpy as np
import pytest

from realitybench.photo.environments import stager
from realitybench.photo.environments.props.electrical import service_panel
from realitybench.photo.environments.props.electrical.circuits import ROWS, circuits, directory
from realitybench.photo.environments.props.electrical.wall_fixtures import sticker
from realitybench.photo.environments.props.solar.equipment import hanging_tag, stray_leads
from realitybench.photo.environments.props.solar.nameplates import DEVICES, nameplate
from realitybench.photo.rendering.measuring import measure_occlusion
from realitybench.photo.rendering.scene.artwork import Artwork
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.place import at
from realitybench.photo.rendering.scene.pose import Pose
from realitybench.photo.rendering.scene.stage import Scene3D, Shot, Subject
from realitybench.photo.rendering.scene.variety import Variety


@pytest.fixture
def written(monkeypatch):
    """Each piece of text that is drawn, with its artwork and its box."""
    found = []

    def recording(draw):
        def record(art, *args, **kwargs):
            box = draw(art, *args, **kwargs)
            found.append((art, next(arg for arg in args if isinstance(arg, str)), box))
            return box

        return record

    monkeypatch.setattr(Artwork, "text", recording(Artwork.text))
    monkeypatch.setattr(Artwork, "handwriting", recording(Artwork.handwriting))
    return found


def assert_all_fits_and_none_overlaps(written):
    for n, (art, words, box) in enumerate(written):
        assert min(box) > 0 and box[2] < art.width and box[3] < art.height, words
        for _, others, other in written[:n]:
            shared = np.minimum(box[2:], other[2:]) - np.maximum(box[:2], other[:2])
            assert shared.min() < 0.2, (words, others)


@pytest.mark.parametrize("device", DEVICES)
def test_a_nameplate_prints_its_truth_in_the_clear(device, written):
    for seed in range(6):
        written.clear()
        plate = nameplate(np.random.default_rng(seed), device)
        boxes = {words: box for _, words, box in written}
        assert {plate.brand, f"Model:  {plate.model}"} <= boxes.keys()
        assert boxes[plate.serial] == pytest.approx(plate.serial_box, abs=1)
        assert not set(plate.serial) & set("0OQD1IZSG8BUV")
        assert_all_fits_and_none_overlaps(written)


def test_no_two_circuits_share_a_space_or_a_name():
    for seed in range(200):
        listed = circuits(np.random.default_rng(seed))
        spaces = [space for circuit in listed for space in circuit.spaces]
        assert len(spaces) == len(set(spaces)) and set(spaces) <= set(range(1, 2 * ROWS + 1))
        assert 5 <= len({circuit.name for circuit in listed}) == len(listed) <= 9


def test_a_directory_has_each_name_beside_its_spaces(written):
    for seed in range(8):
        written.clear()
        rng = np.random.default_rng(seed)
        listed = circuits(rng)
        directory(rng, listed)
        boxes = {words: box for _, words, box in written}
        for name, _, spaces in listed:
            assert boxes[",".join(map(str, spaces))][3] == pytest.approx(boxes[name][3], abs=2)
        assert_all_fits_and_none_overlaps(written)


def test_each_breaker_shows_its_amps_in_its_own_spaces():
    rng = np.random.default_rng(0)
    listed = circuits(rng)
    meshes = service_panel.breakers(rng, 200, listed).meshes
    for _, amps, spaces in listed:
        numerals = service_panel._print(str(amps), service_panel.NUMERAL).meshes[0].material
        printed = [mesh.vertices.mean(axis=0)[:2] for mesh in meshes if mesh.material is numerals]
        middle = np.mean([service_panel.centre_of(space) for space in spaces], axis=0)
        assert np.linalg.norm(printed - middle, axis=1).min() < 0.01


def seen_square_on(scene, subject):
    place = subject.area.place
    pose = Pose(place @ at(z=0.4))
    return measure_occlusion(scene, Shot(pose, subject, {}))["unoccluded"]


@pytest.mark.parametrize("cover", [hanging_tag, stray_leads])
def test_what_lies_across_a_nameplate_counts_as_hiding_it(cover):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        plate = nameplate(rng, DEVICES[seed % 3])
        scene = Scene3D(sticker(plate.art) + cover(rng), Sky.sample(rng))
        subject = Subject(plate.art.panel(at()), plate.art.panel(at(), plate.serial_box), 0.004)
        assert seen_square_on(scene, subject) < 0.92


def test_an_open_panel_hides_nothing_and_a_door_ajar_does():
    stages = [stager("breaker_label")(np.random.default_rng(seed), Variety()) for seed in range(8)]
    shots = [stage.shoot(np.random.default_rng(0)) for stage in stages]
    seen = [seen_square_on(a.scene, b.subject) for a, b in zip(stages, shots, strict=True)]
    assert all(share == 1 or share < 0.5 for share in seen)
    assert 0 < seen.count(1) < len(seen)
