import csv
import json
from pathlib import Path

import pytest
from PIL import Image

from realitybench.core.errors import InputError
from realitybench.photo.review.survey import find_photos
from tests.support.photo_sets import command
from tests.support.server import chat

HOSTILE = "=cmd|<script>alert(1)</script>"


def photo(name, shade=0):
    path = Path("jobs", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.effect_mandelbrot((64, 48), (-2, -1, 1 + shade, 1), 50).save(path)
    return path


def environments(**given):
    options = {"briefs": None, "table": None, "chosen": None} | given
    return {p.name: p.brief and p.brief.name for p in find_photos(Path("jobs"), **options)}


def test_an_environment_comes_from_a_table_or_else_the_path():
    wanted = {
        "17/Tape Gap/1.JPG": "tape_gap",
        "17/Tape Gap/slope-gauge_2.png": "slope_gauge",
        "CarPlate3.jpg": "car_plate",
        "car_view/listed.jpg": "ro_board",
        "car_view and car_plate.jpg": None,
        "other.jpg": None,
    }
    for name in [*wanted, ".hidden/tape_gap.jpg"]:
        photo(name)
    Path("jobs/Environments.csv").write_text("File;Environment\nlisted.jpg;RO board\nother.jpg;")
    assert environments() == wanted
    chosen = dict.fromkeys(wanted, "car_view") | {"car_view/listed.jpg": "ro_board"}
    assert environments(chosen="car_view") == chosen
    Path("jobs/meter.toml").write_text('format = 1\nrequirement = "The meter can be read."')
    assert environments()["other.jpg"] == "meter"


def test_photos_without_any_environment_are_refused():
    photo("1.jpg")
    with pytest.raises(InputError, match="no photo in jobs has an environment"):
        environments()


def test_a_review_stops_at_its_cap_resumes_and_asks_only_what_is_new(server):
    def answer(call):
        if "plate" in call.prompt[0]["text"]:
            return chat(json.dumps({"adequate": False, "plate": HOSTILE, "state": "CA"}))
        return chat("Nice wires." if "wir" in call.prompt[0]["text"] else '{"adequate": true}')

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
    assert (review("--max-cost", 2, status=1)["pending"], len(server.calls)) == (1, 2)

    Path("jobs/b").rename("jobs/moved")
    result = review()
    statuses = ("accepted", "rejected", "no_verdict", "unreadable", "no_environment", "pending")
    assert ([result[status] for status in statuses], len(server.calls)) == ([1, 1, 1, 2, 1, 0], 3)
    with Path(result["csv"]).open(encoding="utf-8-sig", newline="") as file:
        rows = {row["photo"]: row for row in csv.DictReader(file)}
    plate = rows["moved/car_plate.jpg"]
    assert (len(rows), plate["adequate"], plate["plate"]) == (6, "false", f"'{HOSTILE}")
    page = Path(result["page"]).read_text()
    assert page.index("moved/car_plate.jpg") < page.index("a/tape_gap")
    assert "<script>" not in page

    photo("a/tape_gap.jpg", 5)
    photo("c/tape_gap.jpg", 6)
    assert (review()["accepted"], len(server.calls)) == (2, 5)
    assert len(list(Path("jobs/out/previews").iterdir())) == 5


def test_a_higher_token_limit_asks_only_about_the_replies_that_were_cut_off(server):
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
