import json
import os
import random
import tomllib
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

from realitybench.core.errors import InputError
from realitybench.core.registry import load_suite
from realitybench.photo.grading.acceptability import default_rules, judge
from realitybench.photo.raters import calibration
from realitybench.photo.raters.calibration import calibrate
from realitybench.photo.raters.fitting import fit_rule
from realitybench.photo.raters.ratings import read_ratings
from realitybench.photo.suite import Photo
from realitybench.web.browser.chromium import find_chromium
from tests.support.photo_sets import command, frame, make_set, scored
from tests.support.raters import SHIFTS, START, measurements, raters_rule, rating, see_picture

THEIRS = raters_rule(START)


def rated_set(count, rule, images=False):
    rng = random.Random(0)
    frames = [frame(n, measurements=measurements(rule, rng)) for n in range(count)]
    ratings = {
        name: {one.id: rating(one.measurements, rule, rng) for one in frames} for name in "abc"
    }
    return make_set(frames, images=images), ratings


def test_the_fit_finds_the_limits_of_noisy_raters(monkeypatch):
    monkeypatch.setattr(calibration, "default_rules", lambda: {"tape_gap": START})
    data, ratings = rated_set(300, THEIRS)
    found = calibrate(Photo().items(data), ratings)
    for check, (limit, margin) in THEIRS.items():
        assert found.rules["tape_gap"][check].limit == pytest.approx(limit, abs=1.5 * margin)
    assert min(map(abs, SHIFTS.values())) > 1.5  # so the default limits would not pass
    assert found.overall.held_out.value > max(0.9, found.overall.default_rules.value)
    assert 0.7 < found.between_raters < 0.9


def test_held_out_agreement_does_not_reward_memory(monkeypatch):
    def by_heart(start, frames, votes):
        return {id(f): 2 * sum(v) > len(v) for f, v in zip(frames, votes, strict=True)}

    def recalled(frames, rule):
        return {one.id: rule.get(id(one.truth.measurements)) for one in frames}

    monkeypatch.setattr(calibration, "fit_rule", by_heart)
    monkeypatch.setattr(calibration, "_verdicts", recalled)
    data, ratings = rated_set(20, THEIRS)
    held_out = calibrate(Photo().items(data), ratings).overall.held_out
    assert (held_out.value, held_out.n) == (0, 20)


def test_one_slip_moves_no_limit():
    rng = random.Random(0)
    frames = [measurements(START, rng) for _ in range(60)] + [dict.fromkeys(START)]
    votes = [[judge(one, START).acceptable] for one in frames]
    for slip in range(0, len(frames), 4):
        slipped = [[said != (n == slip)] for n, (said,) in enumerate(votes)]
        assert fit_rule(START, frames, slipped) == START


def test_agreement_between_raters():
    data, _ = rated_set(3, THEIRS)
    ids = [f"tape_gap/img_{n}" for n in range(3)]
    said = {"a": [1, 1, 1], "b": [1, 0, 0], "c": [1, 0]}
    ratings = {name: dict(zip(ids, map(bool, own), strict=False)) for name, own in said.items()}
    found = calibrate(Photo().items(data), ratings)
    assert found.between_raters == pytest.approx(4 / 7)
    assert [found.raters[name].value for name in "abc"] == [1 / 3, 1 / 2, 1]
    assert found.overall.held_out.n == 2
    assert "evenly split on 1" in found.notes[0]


def test_files_saved_by_a_spreadsheet_give_the_same_rules():
    data, ratings = rated_set(40, raters_rule(default_rules()["tape_gap"]))
    for name, own in ratings.items():
        rows = [f"{id_},{'yes' if said else 'no'},{name},1" for id_, said in own.items()]
        Path(f"{name}.csv").write_text("\n".join(["id,adequate,rater,format", *rows]))
    clean = json.loads(command("calibrate", "photo", ".", "--data", data, "--json").stdout)

    Path("saved").mkdir()
    text = Path("a.csv").read_text().replace(",", ";").replace("yes", "TRUE").replace("no", "0")
    Path("saved/a.csv").write_text(f"My ratings;;;\n;;;\n{text}\n;;;", "utf-16", newline="\r\n")
    Path("saved/b.tsv").write_text(Path("b.csv").read_text().replace(",", "\t"), "cp1252")
    book = openpyxl.Workbook()
    for row in [("Rater", "ID", "Adequate"), *(("c", *pair) for pair in ratings["c"].items())]:
        book.active.append(row)
    book.save("saved/c.xlsx")
    assert (
        json.loads(command("calibrate", "photo", "saved", "--data", data, "--json").stdout) == clean
    )

    written = tomllib.loads(Path(clean["file"]).read_text())
    assert written == {"format": 1, **clean["rules"]}
    judged = scored(load_suite("photo", {"rules": clean["file"]}), data, lambda item: {})
    assert "Judged by the rules in fitted.rules.toml: tape_gap." in judged["notes"]


def test_ratings_of_another_set_and_frames_without_measurements_are_refused():
    Path("a.csv").write_text("id,adequate\nother/img_1,yes")
    with pytest.raises(InputError, match="rates none of the set's frames"):
        read_ratings([Path("a.csv")], {"tape_gap/img_0"})
    done = command("calibrate", "photo", "--data", make_set([frame(0)]), status=2)
    assert "lacks the measurements" in done.output


def test_the_newer_export_wins_whatever_its_name_and_an_empty_one_is_passed_over(caplog):
    def export(name, rows, stamp="", saved=0):
        lines = [f"{row},Ада,1,{stamp}" for row in rows]
        Path(name).write_text("\n".join(["id,adequate,rater,format,exported", *lines]), "utf-8")
        os.utime(name, (saved, saved))

    export("r.csv", ["a,yes", "b,yes", "c,yes"], "2026-01-01T09:00:00.000Z", saved=9)
    export("r (1).csv", ["a,no", "b,"], "2026-01-01T10:00:00.000Z", saved=1)
    export("empty.csv", [])
    assert read_ratings([Path()], "abc") == {"Ада": {"a": False, "c": True}}
    assert "empty.csv holds no rating" in caplog.text
    with pytest.raises(InputError, match="there is no rating in"):
        read_ratings([Path("empty.csv")], "abc")
    for saved, wanted in [(4, True), (5, False), (6, False)]:  # exports of 0.1.0 tell no time
        export("r.csv", ["a,yes"], saved=5)
        export("r (1).csv", ["a,no"], saved=saved)
        assert read_ratings([Path()], "abc") == {"Ада": {"a": wanted}}


def test_the_page_keeps_each_raters_own_ratings_of_the_photos_that_they_saw():
    data, _ = rated_set(4, default_rules()["tape_gap"], images=True)
    command("calibrate", "photo", "--data", data)
    first, second = '=Ynes, "N"', "प्रिया"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright))
        page = browser.new_page(viewport={"width": 375, "height": 553}, has_touch=True)
        page.clock.install(time=0)
        page.clock.pause_at(1)
        status, yes = page.get_by_role("status"), page.locator("#yes")

        def press(*keys):
            for key in keys:
                see_picture(page)
                page.keyboard.press(key)

        def export(name):
            with page.expect_download() as download:
                press("e")
            download.value.save_as(name or download.value.suggested_filename)

        page.goto(Path("rating/index.html").resolve().as_uri())
        page.get_by_label("Your name").fill(first)
        page.keyboard.press("Enter")
        expect(page.locator("#requirement")).to_contain_text("tape")
        for width, height in [(553, 375), (667, 320), (375, 553)]:
            page.set_viewport_size({"width": width, "height": height})
            box = page.get_by_role("img").bounding_box()
            assert min(box["height"], box["width"] * 3 / 4) > 265
            for button in page.locator("footer button").all():
                expect(button).to_be_in_viewport(ratio=1)
        press("y", "y", "ArrowLeft", "n", "ArrowRight", "Y")
        expect(page.get_by_role("heading", name="1 not rated")).to_be_visible()
        export("older.csv")

        page.reload()
        expect(page.get_by_label("Your name")).to_be_empty()
        page.get_by_label("Your name").fill(second)
        page.keyboard.press("Enter")
        see_picture(page)
        for _ in range(4):
            yes.tap(force=True)
            page.clock.run_for(250)
        expect(status).to_contain_text("Photo 2 of 4. 1 rated")
        yes.focus()
        for key in ["Enter"] * 3:  # held down
            see_picture(page)
            page.keyboard.down(key)
        page.keyboard.up("Enter")
        for key in "nnn":
            see_picture(page)
            page.keyboard.down(key)
        page.keyboard.up("n")
        expect(status).to_contain_text("Photo 4 of 4. 3 rated")
        export(None)

        page.get_by_role("button", name=second).tap()
        page.get_by_role("button", name=f"Continue as {first} (3 rated)").tap()
        expect(status).to_contain_text("Photo 3 of 4. 3 rated")
        press("n", "r")
        export("newer.csv")
        order = page.evaluate("PHOTOS.map(photo => photo.id)")
    assert Path(f"ratings-{second}.csv").exists()
    assert read_ratings([Path()], order) == {
        first: dict(zip(order, [True, False, False], strict=False)),
        second: dict(zip(order, [True, True, False], strict=False)),
    }
