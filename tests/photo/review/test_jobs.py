"""Which jobs need a crew, and why."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from realitybench.core.errors import InputError
from realitybench.photo.briefs import field_briefs, review_briefs
from realitybench.photo.pages import review_page
from realitybench.photo.review.checklist import SHIPPED, load_checklist
from realitybench.photo.review.words import question_of, subject_of
from realitybench.web.browser.chromium import find_chromium
from tests.support.reviews import read_rows, write_rows

READY, RETAKE, FAULTY, LOOK = "ready", "needs a retake", "has faulty work", "needs a look"
CHECKLIST = """format = 1
photos = [{ environment = "rail attachments" }, { environment = "tape_gap" }]
faults.tape_gap.gap_in = { below = 3, means = "The gap is under 3 inches." }
"""


def checklist(text=CHECKLIST):
    Path("jobs/ours.toml").write_text(text)  # where it could be taken for a brief
    return "--checklist", "jobs/ours.toml"


def test_four_untidy_jobs_through_two_rounds_of_edits_and_a_rename(office, monkeypatch):
    office.photo("0041 Café/Rail Attachments/a.jpg", "rail_attachment")
    office.photo("0041 Café/tapegap1.jpg", "tape_gap", "blurred")
    office.photo("0041 Café/tapegap2.jpg", "tape_gap", gap_in=4.875)
    office.photo("12 Horizon Peak Dr/IMG_1.jpg", "rail_attachment", lag_bolt=False)
    office.photo("12 Horizon Peak Dr/IMG_2.jpg", "tape_gap", gap_in=2.5)
    office.photo("12 Horizon Peak Dr/IMG_3.jpg", "none")
    office.photo("@1052 urgent/IMG_4.jpg", "rail_attachment", "too_far", "blocked")
    office.photo("=1+1/IMG_5.jpg", "rail_attachment", flashing=None)
    office.photo("=1+1/IMG_6.jpg", "tape_gap")
    flags = checklist()
    wanted = {
        "12 Horizon Peak Dr": (FAULTY, "no lag bolt. (IMG_1.jpg)", "under 3 inches. It reads 2.5."),
        "@1052 urgent": (RETAKE, "too far away", "No photo of the gap between the roof"),
        "=1+1": (LOOK, "Not read: ", "flashing"),
        "0041 Café": (READY,),
    }
    assert office.review(*flags) == {job: result for job, (result, *_) in wanted.items()}
    assert len(office.asked) == 3 + 6 + 5  # the named, then sorted and asked
    jobs = read_rows(office.result["jobs_csv"])
    assert [row["job"] for row in jobs] == [
        "12 Horizon Peak Dr",
        "'@1052 urgent",
        "'=1+1",
        "0041 Café",
    ]
    assert all(row["job"].lstrip("'") in row["message"] for row in jobs)
    assert "Move closer." in jobs[1]["message"] and "lag bolt" in jobs[0]["message"]
    assert ("lag bolt" in jobs[0]["work"], jobs[0]["photos"]) == (True, "All good.")
    for row, why in [
        *((r, "why") for r in jobs),
        *((r, "job_why") for r in office.rows().values()),
    ]:
        result, *words = wanted[row["job"].lstrip("'")]
        assert row.get("job_result", row.get("result")) == result
        assert all(word in row[why] for word in words)

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium(playwright)).new_page()
        for width, height in [(1280, 720), (375, 553)]:
            page.set_viewport_size({"width": width, "height": height})
            page.goto(Path(office.result["page"]).resolve().as_uri())
            expect(page.locator("#jobs li").first).to_be_in_viewport()
            for line, (job, words) in zip(
                page.locator("#jobs li").all(), wanted.items(), strict=True
            ):
                for word in (job, *words):
                    expect(line).to_contain_text(word, ignore_case=True)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.get_by_role("link", name="12 Horizon Peak Dr", exact=True).click()
        card = page.locator("article", has_text="IMG_1.jpg")
        expect(card).to_contain_text(re.compile("Photo: Good enough.*Work: Faulty", re.DOTALL))
        expect(page.locator("article", has_text="tapegap1")).to_contain_text(
            "blurred. A good photo"
        )
        assert not re.search(r"lag_bolt|gap_in|\b(true|false)\b", page.text_content("body"))

        # A German spreadsheet sorts the rows, drops one, and rewrites what it takes for values.
        rows = office.rows()
        rows["'=1+1/IMG_5.jpg"] |= {"flashing": "WAHR", "Ticket": "T-7"}
        rows["12 Horizon Peak Dr/IMG_2.jpg"]["gap_in"] = "3,5"
        del rows["'=1+1/IMG_6.jpg"]
        spelt = {"true": "WAHR", "false": "FALSCH", "4.875": "4,875"}
        saved = [{k: spelt.get(v, v) for k, v in row.items()} for row in reversed(rows.values())]
        write_rows(office.table, saved, "cp1252", ";")
        assert (office.review(*flags)["=1+1"], office.asked) == (READY, [])

        office.edit({"12 Horizon Peak Dr/IMG_1.jpg": {"lag_bolt": "TRUE"}})
        office.edit({"0041 Café/tapegap2.jpg": {"status": "rejected", "reason": "Wrong house"}})
        Path("jobs/0041 Café").rename("jobs/0041 done")
        office.photo("@1052 urgent/tape-gap.jpg", "tape_gap")
        office.photo("@1052 urgent/rail-attachment.jpg", "rail_attachment")
        Path("elsewhere").mkdir()
        office.folder = Path("jobs").rename("December").resolve()
        table = office.table
        monkeypatch.chdir("elsewhere")
        results = office.review("--checklist", office.folder / "ours.toml")
        assert (office.table, len(office.asked), office.result["to_ask"]) == (table, 2, 2)
        assert results == dict.fromkeys([*wanted][:3], READY) | {"0041 done": RETAKE}
        assert "Wrong house" in office.why("0041 done")
        assert {
            name: row["your_edits"] for name, row in office.rows().items() if row["your_edits"]
        } == {
            "0041 done/tapegap2.jpg": "adequate; reason",
            "12 Horizon Peak Dr/IMG_1.jpg": "lag_bolt",
            "12 Horizon Peak Dr/IMG_2.jpg": "gap_in",
            "'=1+1/IMG_5.jpg": "flashing; Ticket",
        }
        page.reload()
        expect(page.locator("article", has_text="IMG_2")).to_contain_text(
            "3.5 (the model said 2.5) your edit"
        )
        expect(page.locator("article", has_text="IMG_5")).to_contain_text("T-7 your edit")


def test_without_a_checklist_faults_show_and_nothing_unknown_is_ready(office):
    for environment, brief in review_briefs().items():
        office.photo(f"sound/{environment}.jpg", environment)
        for key, fault in brief.faults.items():
            beyond = fault.below - 1 if fault.below is not None else (fault.above or 0) + 1
            reading = {key: fault.values[0] if fault.values else beyond}
            office.photo(f"fault {key}/{environment}.jpg", environment, **reading)
    office.photo("other side/car_view 1.jpg", "car_view", "cut_off", face="rear")
    office.photo("other side/car_view 2.jpg", "car_view", face="front")
    office.photo("settled/car_view 1.jpg", "car_view", "cut_off", face="rear")
    office.photo("settled/car_view 2.jpg", "car_view", face="rear")
    office.photo("unsure/rail_attachment.jpg", "rail_attachment", "blurred", lag_bolt=False)
    office.photo("silent/car_plate 1.jpg", "car_plate", "blurred")
    office.photo("silent/car_plate 2.jpg", "car_plate", reply="Nice car.")
    office.photo("null/car_plate.jpg", "car_plate", plate=None)
    office.photo("mistyped/rail_attachment.jpg", "rail_attachment", lag_bolt="no")
    office.photo("lunch/1.jpg", "none")
    office.photo("unsorted/1.jpg", "a sandwich")
    office.photo("damaged/car_plate.jpg", "car_plate")
    Path("jobs/damaged/2.jpg").write_text("no photo")
    Path("jobs/empty").mkdir()
    office.photo("car_plate.jpg", "car_plate")
    results = office.review()
    faulty = {job for job in results if job.startswith("fault ")}
    assert {"fault lag_bolt", "fault touching_roof"} <= faulty
    doubtful = "silent", "null", "mistyped", "lunch", "unsorted", "damaged", "empty", "(in no job)"
    assert results == {
        **dict.fromkeys(faulty, FAULTY),
        **dict.fromkeys(("other side", "unsure"), RETAKE),
        **dict.fromkeys(doubtful, LOOK),
        **dict.fromkeys(("sound", "settled"), READY),
    }


def test_a_checklist_counts_different_photos_and_only_those_that_it_lists(office):
    office.photo("a/rail_attachment.jpg", "rail_attachment", flashing=False)
    Path("jobs/a/rail_attachment copy.jpg").write_bytes(
        Path("jobs/a/rail_attachment.jpg").read_bytes()
    )
    for job, environment in [("b", "car_plate"), ("c", "damage_view")]:
        office.photo(f"{job}/rail_attachment 1.jpg", "rail_attachment")
        office.photo(f"{job}/rail_attachment 2.jpg", "rail_attachment")
        office.photo(f"{job}/{environment}.jpg", environment, "blurred")
    Path("jobs/d").mkdir()
    flags = checklist("""format = 1
        photos = [{environment = "rail_attachment", count = 2},
                  {environment = "damage_view", count = 0}]
        no_faults.rail_attachment = ["flashing"]""")
    assert office.review(*flags) == {"a": RETAKE, "b": READY, "c": RETAKE, "d": RETAKE}
    assert "(1 more needed)" in office.why("a")


@pytest.mark.parametrize("name", ["solar", "vehicle"])
def test_a_shipped_checklist_fits_the_briefs_and_can_be_met(office, name):
    briefs, listed = review_briefs(), load_checklist(Path(name), review_briefs()).photos
    assert {one.environment for one in listed} == {n for n, b in briefs.items() if b.domain == name}
    for job, photos in [("whole", listed), ("short", listed[:4] + listed[5:])]:
        for n, one in enumerate(photos):
            shown = {key: values[-1] for key, values in one.showing.items()}
            office.photo(f"{job}/{one.environment} {n}.jpg", one.environment, **shown)
    assert office.review("--checklist", name) == {"whole": READY, "short": RETAKE}
    assert (office.why("short"), name in SHIPPED) == (f"No photo of {listed[4].name}.", True)


def test_every_built_in_brief_gives_a_card_its_words():
    for name, brief in review_briefs().items():
        assert (
            subject_of(brief) != f"the {name.replace('_', ' ')}"
            or "should document" in brief.setting
        )
        for key in brief.keys.values():
            assert not re.search(r"_|\b(true|false|null)\b", question_of(key))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('photos = [{environment = "tape_gab"}]', "did you mean 'tape_gap'"),
        ('photos = [{environment = "tape_gap", cuont = 2}]', "did you mean 'count'"),
        ('photos = [{environment = "car_view", showing = {face = "top"}}]', "'top' is no answer"),
        ('faults.tape_gap.gap = {below = 3, means = "Low."}', "did you mean 'gap_in'"),
        ("", "it has no"),
    ],
)
def test_a_mistaken_checklist_is_refused(text, cause):
    Path("list.toml").write_text(f"format = 1\n{text}")
    with pytest.raises(InputError, match=cause):
        load_checklist(Path("list.toml"), review_briefs())


def test_a_review_among_its_own_photos_is_no_job(office):
    office.photo("a/car_plate.jpg", "car_plate")
    office.folder = Path()
    Path("jobs/a").rename("a")
    Path("jobs").rmdir()
    assert [office.review("--out", "reviews/1") for _ in range(2)] == [{"a": READY}] * 2


def test_every_job_is_linked_to_its_cards_however_many_pages_they_take(office, monkeypatch):
    monkeypatch.setattr(review_page, "CARDS", 2)
    for name in ("a/1", "a/2", "a/3", "b/1", "c/1", "c/2"):
        office.photo(f"{name} car_plate.jpg", "car_plate")
    office.review("--out", "out")
    links = re.findall(r'href="(.*)#(job-\d)" dir="auto">(\w)', Path("out/index.html").read_text())
    assert [page for page, *_ in links] == ["", "pages/2.html", "pages/3.html"]
    for page, anchor, job in links:
        text = Path("out", page or "index.html").read_text()
        assert f'id="{anchor}"' in text and f"{job}/1 car_plate" in text
        for image in re.findall('src="(.*?)"', text):
            assert Path("out", page or "index.html").parent.joinpath(image).is_file()


@pytest.mark.parametrize(
    ("environment", "invented"),
    [("car_plate", "inspection"), ("tape_gap", "serial"), ("slope_gauge", "serial")],
)
def test_a_firms_photo_needs_nothing_that_only_our_scenes_have(environment, invented):
    assert invented in field_briefs()[environment].field_prompt
    assert invented not in review_briefs()[environment].field_prompt
