"""Labels on a run's own images correct its figures. A light image is right."""

import json
import re
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import realitybench
from realitybench.web.browser.chromium import find_chromium
from tests.support.judges import (
    BLACK,
    LIGHT,
    command,
    command_json,
    grey,
    judge_at,
    levels,
    verdict,
    write_images,
    write_suite,
)
from tests.support.raters import see_picture

CALIBRATE = ("calibrate", "imagegen")
FOOLING, WRONG = grey(100), grey(50)  # both are wrong, and the judge passes the first


@pytest.fixture
def make(server):
    server.answer = lambda call: verdict(levels(call)[0] >= 100)

    def run(name, images, *flags):
        folder, data = write_images(f"{name}-images", *images), write_suite(len(images))
        score = ("score", "imagegen", folder, "--data", data, "--out", name)
        return command_json(*score, *judge_at(server), *flags)

    return run


def on_page():
    return json.loads(re.search("PHOTOS = (.*);", Path("labelling/index.html").read_text())[1])


def label(*runs, count=100, only=slice(None), status=0):
    """As a person who is never wrong."""
    command(*CALIBRATE, *runs, "--count", count)
    rows = [
        f"{one['id']},{Image.open(Path('labelling', one['image'])).getpixel((0, 0))[0] > 128}"
        for one in on_page()[only]
    ]
    Path("labels.csv").write_text("\n".join(["id,label", *rows]))
    return command_json(*CALIBRATE, *runs, "--labels", "labels.csv", status=status)["runs"]


def test_labels_correct_the_headline_the_ranks_and_the_comparison(make, server):
    raw = make("sly", [LIGHT] * 12 + [FOOLING] * 45 + [BLACK] * 3)
    make("honest", [LIGHT] * 42 + [WRONG] * 18)
    assert (raw["headline"], raw["capability"]) == (["capability"], 0.95)
    assert "label a sample" in " ".join(raw["notes"])

    def first():
        (board,) = command_json("report", "sly", "honest", "--out", "site")["rankings"]
        return [Path(run["folder"]).name for run in board["runs"] if run["rank"] == 1]

    assert first() == ["sly"]
    calls = len(server.calls)
    label("sly", count=40)
    found = command_json("compare", "sly", "honest")
    assert "corrected_capability" not in found and "B none" in found["notes"][0]

    sly, honest = label("sly", "honest", count=40)
    assert len(on_page()) == 40  # those that have a label are not shown again
    assert (sly["headline"][0], sly["capability"]) == ("corrected_capability", 0.95)
    for run, truth in ((sly, 0.2), (honest, 0.7)):
        low, high = run["intervals"]["corrected_capability"]
        assert low < truth < high < low + 0.35
    assert honest["corrected_capability"] == pytest.approx(0.7)
    assert first() == ["honest"]
    found = command_json("compare", "honest", "sly")
    assert found["corrected_capability"]["real"] and "capability" not in found
    assert found["notes"] == ["Judge’s pass rate, which is not tested: A 70.0%, B 95.0%."]

    sly, _ = label("sly", "honest")
    assert sly["corrected_capability"] == pytest.approx(0.2)  # a black image is wrong unseen
    assert "45 of the judge’s 57 passes" in " ".join(sly["notes"])
    assert command_json("score", "imagegen", "sly") == sly
    assert "Corrected Capability" in Path("sly/report.html").read_text()
    assert len(server.calls) == calls


def test_labels_that_are_no_random_sample_correct_nothing(make):
    make("run", [LIGHT] * 50)
    (run,) = label("run", only=slice(10), status=1)
    assert "takes 20 labels" in " ".join(run["notes"])
    (run,) = label("run", only=slice(None, None, 2), status=1)
    assert "no random sample" in " ".join(run["notes"])
    assert label("run", count=2)[0]["corrected_capability"] == 1  # the page has the gaps

    changed = make("run", [LIGHT] * 25 + [FOOLING] * 25)
    assert "corrected_capability" not in changed
    assert label("run")[0]["corrected_capability"] == 0.5


def test_labels_outlive_the_judge_and_an_older_grading_is_not_corrected_by_half(make):
    images = [LIGHT] * 15 + [FOOLING] * 15
    other = ("--judge-param", "temperature=0")
    make("run", images, *other)
    make("run", images)
    label("run")
    assert "older than the run's labels" in " ".join(make("run", images, *other)["notes"])
    assert make("run", images, "--judge-param", "seed=1")["corrected_capability"] == 0.5


def test_bad_input_is_named_and_another_page_is_kept(make):
    make("run", [LIGHT])
    Path("labels.csv").write_text("id,label\nelse,yes\n")
    Path("labelling").mkdir()
    Path("labelling/index.html").write_text("mine")
    for flags, cause in [
        (("--labels", "labels.csv"), "labels none of these runs' images"),
        (("run",), "named twice"),
        (("--judge", "baseline/always-pass"), "keeps its own judges"),
        ((), "not this command's page"),
    ]:
        assert cause in command(*CALIBRATE, "run", *flags, status=2).stderr


def test_the_page_works_by_keyboard_and_on_a_phone_and_shows_no_verdict():
    flags = {"data": "imagegen:hard", "only": {"level": 10}, "limit": 20, "out": "run"}
    realitybench.run("imagegen", "baseline/blank", judge="baseline/always-pass", **flags)
    url = Path(command_json(*CALIBRATE, "run")["page"]).resolve().as_uri()
    assert not re.search("baseline|verdict", Path("labelling/index.html").read_text())
    phone = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright))
        for rater, page in (("Ada", browser.new_page()), ("Bo", browser.new_page(**phone))):
            page.clock.install()
            page.goto(url)
            page.get_by_label("Your name").fill(rater)
            page.keyboard.press("Enter")
            expect(page.get_by_role("listitem")).to_have_count(10)
            yes, export = (page.get_by_role("button", name=n) for n in ("All right", "Export"))
            for control in (yes, export, page.get_by_role("img")):
                expect(control).to_be_in_viewport(ratio=1)
            assert page.get_by_role("img").bounding_box()["height"] > 667 / 3
            for n in range(20):
                expect(page.get_by_role("status")).to_contain_text(f"Image {n + 1} of 20")
                see_picture(page)
                page.keyboard.press("n") if rater == "Ada" else yes.tap()
            with page.expect_download() as download:
                page.keyboard.press("e") if rater == "Ada" else export.tap()
            download.value.save_as(download.value.suggested_filename)
    for file, wanted in (("labels-Ada.csv", 0), ("labels-Bo.csv", 0.5)):
        (run,) = command_json(*CALIBRATE, "run", "--labels", file)["runs"]
        assert (run["capability"], run["corrected_capability"]) == (1, wanted)
