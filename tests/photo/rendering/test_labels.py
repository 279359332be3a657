"""What the nameplates, service panels and repair orders show is what their truth says."""

import re

import numpy as np
import pytest

from realitybench.photo.environments import stager
from realitybench.photo.environments.props.car import boards, vins
from realitybench.photo.environments.props.dot_matrix import PrintHead
from realitybench.photo.environments.props.electrical import breakers, service_panel
from realitybench.photo.environments.props.electrical.circuits import wiring
from realitybench.photo.environments.props.electrical.directories import directory
from realitybench.photo.environments.props.electrical.wall_fixtures import sticker
from realitybench.photo.environments.props.orientation import as_stored
from realitybench.photo.environments.props.solar.equipment import hanging_tag, stray_leads
from realitybench.photo.environments.props.solar.nameplates import nameplate
from realitybench.photo.environments.props.solar.ratings import DEVICES
from realitybench.photo.rendering.measuring import measure_occlusion
from realitybench.photo.rendering.scene.artwork import Artwork
from realitybench.photo.rendering.scene.handwriting import HANDS, Pen
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.place import at
from realitybench.photo.rendering.scene.pose import Pose
from realitybench.photo.rendering.scene.stage import Scene3D, Shot, Subject
from realitybench.photo.rendering.scene.variety import Variety


def drawn(seed):
    """Test and training designs take turns."""
    return np.random.default_rng(seed), Variety(is_training=bool(seed % 2))


@pytest.fixture
def written(monkeypatch):
    """Each piece of text that is drawn, with its artwork and its box. What is struck out goes."""
    found = []

    def recording(draw):
        def record(*args, **kwargs):
            box = draw(*args, **kwargs)
            art, words = (next(a for a in args if isinstance(a, kind)) for kind in (Artwork, str))
            found.append((art, words, box))
            return box

        return record

    monkeypatch.setattr(Artwork, "text", recording(Artwork.text))
    monkeypatch.setattr(Pen, "write", recording(Pen.write))
    monkeypatch.setattr(PrintHead, "write", recording(PrintHead.write))
    for strike in ("cross_out", "blot"):
        monkeypatch.setattr(Pen, strike, lambda *args: found.pop())
    return found


def on(art, written):
    return [(words, box) for where, words, box in written if where is art]


def holds(outer, inner):
    x, y = np.reshape(inner, (2, 2)).mean(axis=0)
    return outer[0] < x < outer[2] and outer[1] < y < outer[3]


def assert_all_fits_and_none_overlaps(art, written):
    pieces = on(art, written)
    for n, (words, box) in enumerate(pieces):
        assert min(box) > 0 and box[2] < art.width and box[3] < art.height, words
        for others, other in pieces[:n]:
            shared = np.minimum(box[2:], other[2:]) - np.maximum(box[:2], other[:2])
            assert shared.min() < 0.3, (words, others)


@pytest.mark.parametrize("device", DEVICES)
def test_a_nameplate_prints_its_truth_in_the_clear(device, written):
    for seed in range(8):
        plate = nameplate(*drawn(seed + 8 * DEVICES.index(device)), device)
        words = {box: words for words, box in on(plate.art, written)}
        assert plate.brand in words.values()
        for key in ("serial", "model", "part_number", "lot"):
            assert words[plate.boxes[key]] == getattr(plate, key)
            assert not set(getattr(plate, key)) & set("IOQ")
        assert words[plate.boxes["watts"]].split()[0] == str(plate.watts)
        assert_all_fits_and_none_overlaps(plate.art, written)


def test_a_barcode_has_the_bars_of_code_39():
    art = Artwork(116, 1, "white", per_mm=1)
    art.barcode("A1", (0, 0, 116, 1), "black")
    edges = np.flatnonzero(np.diff(np.asarray(art.image)[0, :, 0] < 128, prepend=0, append=1))
    widths = "".join("w" if width == 5 else "n" for width in np.diff(edges))
    assert widths == "n".join(["nwnnwnwnn", "wnnnnwnnw", "wnnwnnnnw", "nwnnwnwnn", ""])


def test_no_two_circuits_share_a_handle_or_a_name_and_a_hole_has_no_breaker():
    for seed in range(300):
        wired = wiring(*drawn(seed))
        halves = [(s, h) for c in wired.circuits for s in c.spaces for h in c.half or "AB"]
        halves += [(space, half) for space in wired.free for half in "AB"]
        assert sorted(halves) == [(s + 1, half) for s in range(wired.spaces) for half in "AB"]
        names = [circuit.name for circuit in wired.circuits if circuit.name]
        assert len(set(names)) == len(names) and set(wired.holes) <= set(wired.free)
        assert set(wired.fillers) <= set(wired.free) - set(wired.holes)
        assert max(circuit.amps for circuit in wired.circuits) <= wired.main_amps / 2


def test_a_directory_has_each_name_beside_its_spaces_and_no_other(written):
    for seed in range(12):
        wired = wiring(*drawn(seed))
        made = directory(*drawn(seed + 100), wired)
        named, pieces = [c for c in wired.circuits if c.name], on(made.art, written)
        assert made.names.keys() == {circuit.name for circuit in named}
        for name, _, spaces, half in named:
            box = made.names[name]
            if made.cells:
                left, top, right, bottom = made.cells[spaces[0]]
                middle = (top + bottom) / 2
                top, bottom = {"A": (top, middle), "B": (middle, bottom), "": (top, bottom)}[half]
                assert holds((left, top, right, bottom), box)
            else:
                before = pieces[[other for _, other in pieces].index(box) - 1][0]
                assert re.findall(r"\w+", before) == [*map(str, spaces), *half]
        entries = {w.upper() for w, b in pieces if any(holds(c, b) for c in made.cells.values())}
        assert entries <= {*made.names, "SPARE", '"', "A", "B"}
        assert_all_fits_and_none_overlaps(made.art, written)


def test_each_breaker_shows_its_amps_in_its_own_spaces(monkeypatch):
    printed, numerals = [], breakers._numerals
    monkeypatch.setattr(breakers, "_numerals", lambda *a: printed.append(a[0]) or numerals(*a))
    wired = wiring(*drawn(0))
    fitted = breakers.breakers(*drawn(0), wired)
    assert list(map(int, printed)) == [wired.main_amps, *(c.amps for c in wired.circuits)]
    assert wired.off
    for circuit, rating in zip(wired.circuits, fitted.ratings, strict=True):
        _, _, spaces, half = circuit
        assert (abs(rating.place.origin[0]) > 0.0235) == (circuit in wired.off)
        x, y = np.mean([breakers.centre_of(space, wired.spaces) for space in spaces], axis=0)
        up = {"A": 1, "B": -1, "": 0}[half] * breakers.PITCH / 4000
        assert rating.place.origin[:2] == pytest.approx((x, y + up), abs=0.013)
        assert rating.place.origin[1] == pytest.approx(y + up, abs=1e-4)


def test_a_panels_data_label_has_room_for_its_numbers(written):
    for seed in range(12):
        label = service_panel.data_label(*drawn(seed), wiring(*drawn(seed)), 1)
        words = {box: words for words, box in on(label.art, written)}
        assert [words[box] for box in label.boxes] == list(label.numbers.values())
        assert_all_fits_and_none_overlaps(label.art, written)


def test_no_two_characters_have_the_same_dots():
    symbols, pictures = "0123456789ABCDEFGHJKLMNPRSTUVWXYZ-", set()
    for symbol in symbols:
        art = Artwork(7, 9, "white", per_mm=4)
        PrintHead("black", wear=0).write(np.random.default_rng(0), art, 1, 8, symbol, 7)
        pictures.add((np.asarray(art.image)[6:32:4, 6:24:4, 0] < 128).tobytes())
    assert len(pictures) == len(symbols)


@pytest.mark.parametrize("turn", [90, -90, 180])
def test_a_photo_that_is_stored_turned_shows_the_same_view(turn):
    pose = Pose(at())
    stored, corner = as_stored(pose, turn), (640, 480, -pose.focal)
    assert pose.pixels(corner) == pytest.approx((1280, 0))
    wanted = {90: (960, 1280), -90: (0, 0), 180: (0, 960)}[turn]
    assert stored.pixels(corner) == pytest.approx(wanted, abs=1e-6)


def test_a_repair_order_reads_as_its_truth_once_its_corrections_are_made(written):
    for seed in range(12):
        order = boards.board(*drawn(seed))
        vin = order.numbers["vin"]
        assert re.fullmatch("[A-HJ-NPR-Z0-9]{17}", vin) and vin[8] == vins.check_digit(vin)
        pieces = on(order.art, written)
        assert "".join(words for words, _ in pieces if len(words) == 1 or words == vin) == vin
        whole = {field: order.numbers[field] for field in ("ro", "claim", "policy")}
        for field, number in (whole | {part: part for part in order.parts}).items():
            assert [box for words, box in pieces if words == number] == [order.boxes[field]]
        assert len(order.parts) >= 2
        assert max(box[2] for box in order.boxes.values()) < 0.97 * order.art.width
        asked = [piece for piece in written if piece[2] in order.boxes.values()]
        assert_all_fits_and_none_overlaps(order.art, asked)


def seen_square_on(scene, subject):
    place = subject.area.place
    pose = Pose(place @ at(z=0.5))
    return measure_occlusion(scene, Shot(pose, subject, {}))["unoccluded"]


@pytest.mark.parametrize("cover", [lambda rng: hanging_tag(rng, HANDS[0]), stray_leads])
def test_what_lies_across_a_nameplate_counts_as_hiding_it(cover):
    for seed in range(6):
        rng, variety = drawn(seed)
        plate = nameplate(rng, variety, DEVICES[seed % 3])
        scene = Scene3D(sticker(plate.art) + cover(rng), Sky.sample(rng))
        serial = plate.art.panel(at(), plate.boxes["serial"])
        assert seen_square_on(scene, Subject(plate.art.panel(at()), serial, 0.004)) < 0.92


@pytest.mark.parametrize("ajar", [0, 1])
def test_an_open_panel_hides_nothing_and_a_door_ajar_does(ajar, monkeypatch):
    monkeypatch.setattr("realitybench.photo.environments.breaker_label.AJAR_SHARE", ajar)
    for seed in range(2):
        stage = stager("breaker_label")(*drawn(seed))
        seen = seen_square_on(stage.scene, stage.shoot(np.random.default_rng(0)).subject)
        assert seen < 0.5 if ajar else seen == 1
