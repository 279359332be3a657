import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

from PIL import Image

from realitybench.photo.briefs import AnswerKey, Fault, built_in_briefs, review_briefs
from realitybench.photo.review.survey import find_photos
from realitybench.photo.sets.own_benchmark import own_briefs
from tests.support.photo_sets import command
from tests.support.server import chat

HOSTILE = "=cmd|<script>alert(1)</script>"


def photo(name, shade=0):
    path = Path("jobs", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.effect_mandelbrot((64, 48), (-2, -1, 1 + shade, 1), 50).save(path)
    return path


def survey(table=None, chosen=None):
    own = own_briefs(Path("jobs"), None)
    return find_photos(Path("jobs"), {**review_briefs(), **own}, list(own), table, chosen)


def environments(**given):
    return {photo.name: photo.environment for photo in survey(**given).photos}


def test_an_environment_comes_from_a_table_or_else_the_path():
    wanted = {
        "17/Tape Gap/1.JPG": "tape_gap",
        "17/Tape Gap/slope-gauge_2.png": "slope_gauge",
        "CarPlate3.jpg": "car_plate",
        "car_view/listed.jpg": "ro_board",
        "car_view and car_plate.jpg": None,
        "other.jpg": None,
        "17/Rail Attachments/1.jpg": "rail_attachment",
        "17/tapegap1.jpg": "tape_gap",
        "17/WIREADEQUACIES.jpg": "wire_adequacy",
        "17/retapegaps.jpg": None,
        "Horizon Peak Dr/1.jpg": None,
        "Horizon Peak Dr/horizon peak.jpg": "horizon_peak",
        "17/Horizon Peak Drive 2.jpg": None,
        "4410 Horizon Peak/1.jpg": None,
    }
    for name in [*wanted, ".hidden/tape_gap.jpg"]:
        photo(name)
    Path("jobs/Environments.csv").write_text("File;Environment\nlisted.jpg;RO board\nother.jpg;")
    assert environments() == wanted
    chosen = dict.fromkeys(wanted, "car_view") | {"car_view/listed.jpg": "ro_board"}
    assert environments(chosen="car_view") == chosen
    Path("jobs/meter.toml").write_text('format = 1\nrequirement = "The meter can be read."')
    assert environments()["other.jpg"] == "meter"


def test_a_job_is_a_subfolder_or_a_tables_column_and_no_folder_goes_unsaid(office):
    wanted = {
        "@1052 urgent/roof/1.jpg": "@1052 urgent",
        "03 Tape Gap photos/1053/2.jpg": "1053",
        "inbox/3.jpg": "0054",
    }
    for name in [*wanted, ".sync/4.jpg", "1053/@eaDir/5.jpg", "old/6.jpg"]:
        office.photo(name, "tape_gap")
    Path("jobs/old/run.json").touch()
    Path("list.csv").write_text("File name;Job number\n3.jpg;0054\n7.jpg;0055")
    found = survey(Path("list.csv"))
    assert ({photo.name: photo.job for photo in found.photos}, found.empty_jobs) == (
        wanted,
        ["0055"],
    )
    said = office.run("--dry-run").output
    assert ": .sync, 1053/@eaDir" in said and "review.json: old" in said


def test_a_photo_is_sorted_once_and_keeps_its_environment_through_any_rename(office):
    office.photo("Car plates/1.jpg", "car_plate", "blurred")
    office.photo("2.jpg", "car_view")
    office.photo("3.jpg", "none")
    office.review("--dry-run")
    assert (office.result["to_ask"], office.result["to_sort"], Path("reviews").exists()) == (
        3,
        2,
        False,
    )
    assert office.review() == {"jobs": "needs a retake"}
    assert sorted(office.asked) == ["2.jpg", "2.jpg", "3.jpg", "Car plates/1.jpg"]
    Path("jobs/Car plates").rename("jobs/17")
    office.folder = Path("jobs").rename("new")
    shutil.rmtree("cache")
    office.review()
    assert [row["environment"] for row in office.rows().values()] == [
        "car_view",
        "none",
        "car_plate",
    ]
    assert (office.asked, len(list(Path("reviews").iterdir()))) == ([], 1)


def test_a_part_or_a_copy_of_the_photos_gets_a_review_of_its_own_for_nothing(office):
    for name in ("a/1.jpg", "a/2.jpg", "b/3.jpg"):
        office.photo(name, "car_plate")
    office.review()
    office.edit({"a/1.jpg": {"adequate": "false"}})
    office.review()
    whole, office.folder = office.table, Path("jobs/a")
    office.review("--dry-run")
    assert office.result["to_ask"] == 0
    office.review()
    assert (office.asked, office.rows()["1.jpg"]["status"]) == ([], "rejected")
    assert office.table != whole and "b/3.jpg" in whole.read_text()


def test_only_what_is_asked_for_is_asked_again(office):
    scripts = [
        office.photo("a/car_plate.jpg", "car_plate", reply="Hm."),
        office.photo("b/1.jpg", "?"),
    ]
    office.photo("c/car_plate.jpg", "car_plate", "blurred")
    office.review("--limit", 2)
    office.review("--limit", 2)
    assert (office.asked, office.result["pending"]) == ([], 1)
    office.review()
    for script in scripts:
        script[1:] = "car_plate", '{"adequate": false}'
    office.review()
    assert (office.asked, office.result["no_verdict"]) == ([], 2)
    office.review("--ask-again", "verdicts")
    assert sorted(office.asked) == ["a/car_plate.jpg", "b/1.jpg", "b/1.jpg"]
    assert office.result["rejected"] == 3


def test_a_change_of_a_built_in_brief_is_not_paid_for(office, monkeypatch):
    briefs, brief = review_briefs(), review_briefs()["rail_attachment"]
    script = office.photo("a/rail_attachment.jpg", "rail_attachment")
    office.photo("b/car_plate.jpg", "car_plate")
    with monkeypatch.context() as patch:  # as 0.1.0 asked
        patch.setattr(
            type(brief), "field_prompt", property(lambda b: built_in_briefs()[b.name].prompt)
        )
        office.review("--limit", 1)
    office.review()
    assert len(office.asked) == 1
    office.review("--ask-again", "readings")

    reworded = replace(brief, requirement="The foot is in view.")
    for name in briefs:
        monkeypatch.setitem(briefs, name, replace(briefs[name], setting="Look."))
    monkeypatch.setitem(briefs, brief.name, reworded)
    assert (office.review(), office.asked) == ({"a": "ready", "b": "ready"}, [])
    keys = {**brief.keys, "rusty": AnswerKey("boolean", "Is it rusty?")}
    faults = {"rusty": Fault("It is rusty.", (True,))}
    monkeypatch.setitem(briefs, brief.name, replace(reworded, keys=keys, faults=faults))
    assert (office.review()["a"], office.asked) == ("needs a look", [])
    script[2] = '{"adequate": true, "rusty": true, "lag_bolt": false}'
    assert office.review("--ask-again", "readings")["a"] == "has faulty work"
    assert office.rows()["a/rail_attachment.jpg"]["lag_bolt"] == "true"


def test_a_review_stops_at_its_cap_resumes_and_asks_only_what_is_new(server):
    def answer(call):
        if "none of these" in call.prompt[0]["text"]:
            return chat('{"environment": "none"}')
        if "licence plate" in call.prompt[0]["text"]:
            return chat(json.dumps({"adequate": False, "plate": HOSTILE, "state": "CA"}))
        return chat(
            "Nice wires." if "the wiring" in call.prompt[0]["text"] else '{"adequate": true}'
        )

    def review(*more, status=0):
        model = ["--model", "openai/m", "--base-url", server.url, "--price-call", 1]
        done = command(
            "review", "jobs", *model, "--out", "jobs/out", "--json", *more, status=status
        )
        return json.JSONDecoder().raw_decode(done.stdout)[0]  # the test runner adds why it exited

    server.answer = answer
    for shade, name in enumerate(
        ["a/tape_gap.jpg", "b/car_plate.jpg", "wire_adequacy.png", "x.jpg"]
    ):
        photo(name, shade)
    cut = photo("a/tape_gap_cut.jpg", 9)
    cut.write_bytes(cut.read_bytes()[:-200])
    Path("jobs/a/tape_gap_empty.heic").touch()
    assert review("--dry-run")["photos"] == 6
    assert not Path("jobs/out").exists()
    assert (review("--max-cost", 2, status=1)["pending"], len(server.calls)) == (2, 2)

    Path("jobs/b").rename("jobs/moved")
    result = review()
    statuses = ("accepted", "rejected", "no_verdict", "unreadable", "no_environment", "pending")
    assert ([result[status] for status in statuses], len(server.calls)) == ([1, 1, 1, 2, 1, 0], 4)
    with Path(result["csv"]).open(encoding="utf-8-sig", newline="") as file:
        rows = {row["photo"]: row for row in csv.DictReader(file)}
    plate = rows["moved/car_plate.jpg"]
    assert (len(rows), plate["adequate"], plate["plate"]) == (6, "false", f"'{HOSTILE}")
    page = Path(result["page"]).read_text()
    assert page.index("moved/car_plate.jpg") < page.index("a/tape_gap")
    assert "<script>" not in page

    photo("a/tape_gap.jpg", 5)
    photo("c/tape_gap.jpg", 6)
    assert (review()["accepted"], len(server.calls)) == (2, 6)
    assert len(list(Path("jobs/out/previews").iterdir())) == 5


def test_a_higher_token_limit_asks_only_about_the_replies_that_were_cut_off(server, office):
    for shade in range(3):
        photo(f"car_plate/{shade}.jpg", shade)
    replies = iter([chat('{"adeq', finish="length"), *[chat('{"adequate": true}')] * 3])
    server.answer = lambda call: next(replies)

    def review(*limit):
        model = ["--model", "openai/m", "--base-url", server.url]
        return json.loads(
            command("review", "jobs", *model, "--json", "--max-tokens", *limit).stdout
        )

    review(300)
    assert review(600, "--dry-run")["to_ask"] == 1
    raised = review(600)
    assert (len(server.calls), raised["to_ask"], raised["problems"]) == (4, 1, [])
    assert review(300)["to_ask"] == 0
