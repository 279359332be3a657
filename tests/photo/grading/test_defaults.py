"""With no further flag, a score is right, nothing private is passed on, and no file is lost."""

import json
import random
from pathlib import Path

import openpyxl
import pytest
from PIL import ExifTags, Image

from realitybench.core.errors import InputError
from realitybench.core.types import Item, Outcome, Response, Scored
from realitybench.photo.briefs import review_briefs
from realitybench.photo.grading.acceptability import Limit, default_rules, rules_in, write_fitted
from realitybench.photo.grading.truth import Truth
from realitybench.photo.rendering.frames import FrameSpec
from realitybench.photo.review.survey import find_photos
from realitybench.photo.sets import generator
from realitybench.photo.sets.own_benchmark import own_briefs
from realitybench.photo.sets.set_folder import PARQUET
from realitybench.photo.suite import Photo
from tests.photo.raters.test_raters import rated_set
from tests.support.photo_sets import TAPE, command, frame, make_set, scored
from tests.support.server import Reply, chat

RIGHT = {"adequate": True, **TAPE}
NEAR = "format = 1\n[tape_gap]\ndistance = 1.5"
BRIEF = 'format = 1\nrequirement = "Legible."\nkeys.serial = { question = "?", type = "text" }'
MINE = "A week of my work"


def result(*words):
    return json.loads(command(*words, "--workers", 1, "--json").stdout)


@pytest.fixture
def run(server):
    data = make_set([frame(n, measurements={"distance": n}) for n in range(4)])
    server.replies(chat(json.dumps(RIGHT)))
    model = "--model", "openai/m", "--base-url", server.url
    return lambda *more: result("run", "photo", *model, "--data", data, "--out", "r", *more)


def test_a_run_keeps_its_limits_until_others_are_given(run, server):
    Path("near.toml").write_text(NEAR)
    assert run("--rules", Path("near.toml").resolve())["precision"] == 0.5
    Path("near.toml").unlink()
    for again in (run(), result("score", "photo", "r")):
        assert again["precision"] == 0.5
        assert "Judged by the rules in near.toml: tape_gap." in again["notes"]
    explained = command("score", "photo", "r", "--explain", "tape_gap/img_3").stdout
    assert "FAIL  adequate: expected false" in explained
    assert str(Path.cwd()) not in Path("r/judging.json").read_text()

    assert result("score", "photo", "r", "--rules", "stored")["precision"] == 1
    assert (run()["precision"], len(server.calls)) == (1, 4)


def test_a_run_that_kept_only_a_hash_of_its_rules_asks_for_them(run):
    Path("near.toml").write_text(NEAR)
    run("--rules", "near.toml")
    Path("r/judging.json").unlink()
    assert "--rules FILE" in command("score", "photo", "r", status=2).output
    result("score", "photo", "r", "--rules", "near.toml")
    assert result("score", "photo", "r")["precision"] == 0.5


def test_a_run_keeps_its_briefs_and_an_edited_one_makes_another_run(run):
    brief = 'format = 1\nrequirement = "."\nkeys.gap_in = { question = "?", type = "number" }'
    Path("tape_gap.toml").write_text(brief)
    first = run("--briefs", "tape_gap.toml", "--environment", "tape_gap")
    again = result("score", "photo", "r")
    assert [again[key] for key in ("data", "folder")] == [first["data"], "r"]
    Path("tape_gap.toml").write_text(brief.replace('"number"', '"number", tolerance = 1'))
    assert result("score", "photo", "r")["folder"] != "r"


def test_a_run_keeps_its_tape_columns():
    Image.new("RGB", (8, 8)).save("a.png")
    Path("tape.csv").write_text("id,image,prompt,inches\na,a.png,How long?,2.5")
    flags = "--data", "tape.csv", "--tape", "--column", "reading_in=inches"
    result("run", "photo", *flags, "--model", "baseline/oracle", "--out", "r")
    assert result("score", "photo", "r")["tape_accuracy"] == 1


def firm(folder="firm"):
    Path(folder).mkdir()
    Path(folder, "meter.toml").write_text(BRIEF)
    for shade, name in enumerate("ab"):
        Image.new("RGB", (8, 8), (shade, 0, 0)).save(f"{folder}/{name}.png")


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize(("other", "credit"), [("00982", 0.5), ("982", 1)])
def test_leading_zeros_count_where_the_column_keeps_them(ending, other, credit):
    firm()
    rows = [("photo", "adequate", "serial"), ("a.png", "yes", "417"), ("b.png", "yes", other)]
    if ending == "csv":
        Path("firm/truth.csv").write_text("\n".join(map(",".join, rows)))
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save("firm/truth.xlsx")
    serials = {"a.png": "00417", "b.png": "00982"}
    summary = scored(Photo(), "firm", lambda item: {"adequate": True, "serial": serials[item.id]})
    assert summary["documentation"] == credit


@pytest.mark.parametrize(("truth", "given"), [("00417", "417"), ("417", "00417"), (417, "00417")])
def test_leading_zeros_always_count_in_a_set_of_frames(truth, given):
    data = make_set([frame(0, "ro_board", {"ro_number": truth})], parquet=True)
    for path in (data, f"{data}/{PARQUET}"):
        reply = {"adequate": True, "ro_number": given}
        assert scored(Photo(), path, lambda item, r=reply: r)["documentation"] == 0


def test_words_in_the_folders_own_name_choose_no_environment():
    folder = Path("Horizon Peak Solar")
    firm(folder)
    (folder / "truth.csv").write_text("photo,adequate\na.png,yes\nC:\\Users\\ann\\c.png,no")

    def reviewed_as(chosen=None):
        own = own_briefs(folder, None)
        found = find_photos(folder, {**review_briefs(), **own}, list(own), None, chosen)
        return {photo.environment for photo in found.photos}

    items = Photo().items(str(folder))
    assert (items.items[0].truth.environment, items.notes[0][-7:]) == ("meter", ": c.png")
    assert (reviewed_as(), reviewed_as("tape_gap")) == ({"meter"}, {"tape_gap"})
    (folder / "meter.toml").unlink()
    assert reviewed_as() == {None}  # left for the model to sort
    folder = folder.rename("Horizon Peak")
    assert reviewed_as() == {"horizon_peak"}


@pytest.mark.parametrize("tape", [False, True])
def test_silence_never_beats_an_answer(tape):
    rng, suite = random.Random(0), Photo()

    def flip():
        return rng.random() < 0.6

    def graded(item, text):
        scores = suite.grade(item, Response(Outcome.ANSWERED, text)).scores if text else {}
        if not text or scores["no_verdict"]:
            scores = {**suite.forfeit(item), **scores}
        return Scored(item, scores)

    def answer():
        reading = rng.choice([4.88, 9])
        return json.dumps({"adequate": flip(), **TAPE, "reading_in": reading})

    for _ in range(25):
        truths = [Truth("tape_gap", flip(), flip(), flip(), flip(), TAPE) for _ in range(5)]
        items = [Item(str(n), "", 4.88 if tape else truth) for n, truth in enumerate(truths)]
        rest = [graded(item, rng.choice([answer(), answer(), "Hm.", None])) for item in items[1:]]
        silent, prose, answered = (
            suite.summarize([graded(items[0], text), *rest]).metrics
            for text in (None, "Hm.", answer())
        )
        for better, worse in [(answered, silent), (prose, silent), (answered, prose)]:
            for name in better.keys() & worse.keys():
                assert better[name].value >= worse[name].value


def tagged(path):
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = "17 Elm Street"
    Image.new("RGB", (32, 24)).save(path, exif=exif, comment="17 Elm Street")


def holding(folder, text):
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return sorted(file.name for file in files if text.encode() in file.read_bytes())


@pytest.fixture
def review(server):
    Path("jobs").mkdir()
    tagged("jobs/tape_gap.jpg")
    server.replies(chat('{"adequate": true}'))
    words = "review", Path("jobs").resolve(), "--out", Path("out").resolve(), "--retries", 0
    model = "--model", "openai/m", "--base-url", server.url
    return lambda status=0: command(*words, *model, status=status)


@pytest.mark.parametrize("name", ["index.html", "review.csv", "jobs.csv", "review.json"])
def test_a_review_refuses_a_folder_with_someone_elses_file(review, server, name):
    Path("out").mkdir()
    Path("out", name).write_text(MINE)
    assert "choose another --out" in review(status=2).output
    assert (list(Path("out").iterdir()), server.calls) == ([Path("out", name)], [])
    assert holding("out", MINE) == [name]


def test_what_a_person_has_added_to_a_reviews_tables_is_never_lost(review):
    review()
    for table in (Path("out/review.csv"), Path("out/jobs.csv")):
        table.write_text(table.read_text() + MINE)
    review()
    assert holding("out", MINE) == ["jobs-1.csv", "review-1.csv"]


def test_a_review_holds_no_path_metadata_or_error_text(review, server):
    server.replies(Reply({"error": {"message": "down, see /srv/ann?token=hunter2"}}, 503))
    Path("jobs/car_view.jpg").write_bytes(Path("jobs/tape_gap.jpg").read_bytes()[:-9])
    review(status=1)
    assert holding("out", str(Path.cwd())) == holding("out", "Elm Street") == []
    assert {"index.html", "review.csv"} <= {*holding("out", "HTTP 503")} - {*holding("out", "ann?")}


def test_the_rating_page_replaces_only_itself_and_has_no_metadata():
    data, _ = rated_set(1, default_rules()["tape_gap"], images=True)
    tagged(next(Path(data).rglob("*.jpg")))
    for _ in range(2):
        command("calibrate", "photo", "--data", data)
    assert (len(list(Path("rating/images").iterdir())), holding("rating", "Elm Street")) == (1, [])
    Path("rating/index.html").write_text(MINE)
    command("calibrate", "photo", "--data", data, status=2)
    assert holding("rating", MINE) == ["index.html"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_fit_replaces_only_limits_that_it_fitted(encoding):
    path = Path("ours.rules.toml")
    path.write_text(f"format = 1\n# {MINE}\n[car_view]\ndistance = 7", encoding, newline="\r\n")
    for limit in (1 / 3, 2):
        write_fitted(path, {"tape_gap": {"distance": Limit(limit, 0)}})
    assert rules_in(path) == {"car_view": {"distance": (7, 0)}, "tape_gap": {"distance": (2, 0)}}
    assert MINE in path.read_text()

    for text in (path.read_text().replace("limit = 2", "limit = 3"), NEAR, '[project]\nname = "x"'):
        path.write_text(text)
        with pytest.raises(InputError, match=r"choose another --out|not a rule file"):
            write_fitted(path, {"tape_gap": {"distance": Limit(1, 0)}})
        assert path.read_text() == text


@pytest.mark.parametrize("name", ["set.json", "items.jsonl", "contact-sheet.jpg", PARQUET])
def test_generating_refuses_a_folder_with_someone_elses_file(name):
    Path("out/data").mkdir(parents=True)
    Path("out", name).write_text(MINE)
    with pytest.raises(InputError, match="choose another --out"):
        generator.missing([FrameSpec(0, "tape_gap", "random", 0)], Path("out"))


def test_corrections_to_a_set_are_never_lost():
    make_set([frame(0)])
    make_set([frame(0), frame(1)])
    assert not list(Path("set").glob("*edited*"))
    items = Path("set/items.jsonl")
    items.write_text(items.read_text().replace("4.88", "5.25"))
    make_set([frame(0), frame(1)])
    assert holding("set", "5.25") == ["items-edited-1.jsonl"]


def test_a_fit_with_inline_tables_is_replaced():
    from realitybench.core.io.digests import data_sha256

    path, line = Path("fit.toml"), "distance = { limit = 2, margin = 0.1 }  # at most\n"
    path.write_text(f"format = 1\n\n[tape_gap]  # fitted {data_sha256(line):.8}\n{line}")
    for limit in (3, 4):
        rules = {"tape_gap": {"distance": Limit(limit, 0), "lean": Limit(5, 1)}}
        write_fitted(path, rules)
        assert rules_in(path) == rules
