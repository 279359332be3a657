import base64
import io
import json
from pathlib import Path

import openpyxl
import pillow_heif
import pytest
from PIL import ExifTags, Image

from realitybench.core.errors import InputError
from realitybench.models.attachments import clean_files, data_urls
from realitybench.photo.briefs import read_brief
from realitybench.photo.suite import Photo
from realitybench.report.site import write_site
from tests.support.photo_sets import command, scored
from tests.support.reports import make_run
from tests.support.server import chat

BRIEF = """
format = 1
requirement = "The whole meter can be read."
keys.serial = { question = "Serial?", type = "text" }
keys.kwh = { question = "Reading?", type = "number", tolerance = 0.5 }
keys.kind = { question = "Kind?", type = "choice", choices = ["dial", "digital"] }
keys.seals = { question = "Seals?", type = "list", fields = { colour = "text", count = "integer" } }
"""
TRUTH = """photo,adequate,serial,kwh,kind,seals
0012.jpg,yes,00417,12.5,dial,red: 2; blue: 1
site/b.PNG,no,,,,
"""
SEALS = [{"colour": "blue", "count": 1}, {"colour": "red", "count": 2}]
REPLY = {"adequate": True, "serial": "00417", "kwh": 13, "kind": "dial", "seals": SEALS}
PLACE = b"17 Elm Street"


@pytest.fixture
def firm(monkeypatch):
    monkeypatch.setenv("REALITYBENCH_CACHE", "cache")
    Path("firm/site").mkdir(parents=True)
    Path("firm/meter.toml").write_text(BRIEF)
    Path("firm/truth.csv").write_text(TRUTH)
    for name in ("0012.jpg", "site/b.PNG"):
        Image.new("RGB", (8, 8)).save(f"firm/{name}")


def result():
    return scored(Photo(), "firm", lambda item: REPLY)


def test_a_firms_photos_are_scored_by_its_brief(firm):
    summary = result()
    figures = [summary[name] for name in ("precision", "recall", "documentation", "in_grammar")]
    assert (figures, summary["notes"]) == ([0.5, 1, 1, 1], [])
    assert "The whole meter can be read." in Photo().items("firm/meter.toml").items[0].prompt


def test_the_truth_gives_the_same_result_when_a_spreadsheet_has_saved_it(firm):
    clean = result()
    saved = (
        "Meter photos;;;;;\n;;;;;\nFile name;Adequate;Serial;kWh;Kind;Seals\n"
        '12;TRUE;417;12,5;Dial;"red: 2; blue: 1"\nSite\\B.png;FALSE;N/A;n/a;-;\n;;;;;\n'
    )
    for encoding in ("cp1252", "utf-8-sig", "utf-16"):
        Path("firm/truth.csv").write_text(saved, encoding, newline="\r\n")
        assert result() == clean
    Path("firm/truth.csv").unlink()
    book = openpyxl.Workbook()
    book.active.append(TRUTH.splitlines()[0].split(","))
    book.active.append([12, True, 417, 12.5, "dial", "red: 2\nblue: 1"])
    book.active.append(["b.PNG", False])
    book.save("firm/Book1.xlsx")
    assert result() == clean


def test_what_is_left_out_is_named(firm):
    Image.new("RGB", (8, 8)).save("firm/site/extra.jpeg")
    Path("firm/broken.heic").write_text("no photo")
    Image.effect_noise((64, 64), 50).save(cut := Path("firm/cut.jpg"))
    cut.write_bytes(cut.read_bytes()[:-500])
    Path("firm/._0012.jpg").write_text("macOS's own")
    rows = TRUTH.replace("kwh", "reading") + "gone.jpg,yes\nother/b.png,yes\nbroken.heic,no\ncut,no"
    Path("firm/truth.csv").write_text(rows)
    summary = result()
    assert summary["total"] == 2
    assert [note.partition(": ")[2] for note in summary["notes"]] == [
        "gone.jpg, other/b.png",
        "site/extra.jpeg",
        "broken.heic, cut.jpg",
        "kwh",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("00417", "1.21935E+11", "taken it for a number"),
        ("dial", "dail", "did you mean 'dial'"),
        ("red: 2", "red", "must be like colour: count"),
        ("site/b.PNG", "0012.jpg", "another truth for 0012.jpg"),
        ("site/b.PNG", "b", "could be b.jpg, site/b.PNG"),
    ],
)
def test_a_doubtful_row_is_refused(firm, old, new, message):
    Path("firm/b.jpg").touch()
    Path("firm/truth.csv").write_text(TRUTH.replace(old, new))
    with pytest.raises(InputError, match=f"truth.csv, line .*{message}"):
        result()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "", "begin it with format = 1"),
        ("format = 1", "format = 2", "upgrade"),
        ("requirement", "requirment", "did you mean 'requirement'"),
        ('"number"', '"float"', "keys.kwh.type: Input should be 'boolean', "),
        ("0.5", "-1", "tolerance must be a number"),
        ("keys.serial", "keys.adequate", "always asked"),
        ('"dial", ', "", "two or more"),
    ],
)
def test_a_bad_brief_is_explained(old, new, message):
    Path("meter.toml").write_text(BRIEF.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_brief(Path("meter.toml"))


def sent(path):
    (url,), _ = data_urls([Path(path)])
    content = base64.b64decode(url.partition(",")[2])
    with clean_files([Path(path)]) as (file,):
        assert file.read_bytes() == content
    return content


@pytest.mark.parametrize("ending", ["jpg", "png", "heic"])
def test_a_photo_is_sent_upright_and_without_its_place(ending):
    stored = Image.new("RGB", (128, 64), "blue")
    stored.paste("red", (0, 0, 64, 64))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: PLACE.decode()}
    photo = pillow_heif.from_pillow(stored) if ending == "heic" else stored
    photo.save(path := Path(f"a.{ending}"), exif=exif.tobytes())
    assert PLACE in path.read_bytes()
    content = sent(path)
    seen = Image.open(io.BytesIO(content))
    assert (seen.size, dict(seen.getexif()), PLACE in content) == ((64, 128), {}, False)
    assert seen.getpixel((32, 20))[0] > 200 > seen.getpixel((32, 100))[0]


def test_a_place_outside_exif_is_stripped_too():
    Image.new("RGB", (8, 8)).save("plain.jpg")
    plain = Path("plain.jpg").read_bytes()
    assert sent("plain.jpg") == plain
    segment = b"\xff\xeb" + (len(PLACE) + 2).to_bytes(2) + PLACE
    for content in (plain + PLACE, plain[:2] + segment + plain[2:]):
        Path("phone.jpg").write_bytes(content)
        assert PLACE not in sent("phone.jpg")


def add_row(row, photo=None):
    if photo:
        Path("firm", photo).parent.mkdir(exist_ok=True)
        Image.new("RGB", (8, 8), "red").save(f"firm/{photo}")
    Path("firm/truth.csv").write_text(TRUTH + row + ",,,\n")
    return Photo().items("firm")


def test_a_path_that_names_an_environment_comes_before_the_only_brief(firm):
    items = add_row("tape_gap/c.jpg,yes,", "tape_gap/c.jpg").items
    assert [item.truth.environment for item in items] == ["meter", "meter", "tape_gap"]


def test_a_brief_that_a_folders_name_displaces_is_named(firm):
    Path("firm/site").rename("firm/car plate")
    Path("firm/truth.csv").write_text("photo,adequate\nb.PNG,no")
    assert "your brief 'meter'" in Photo().items("firm").notes[-1]


def test_a_row_for_a_missing_folder_takes_no_other_photo(firm):
    assert "1043/c.jpg" in add_row("1043/c.jpg,yes,", "c.jpg").notes[0]
    assert not add_row("firm/c.jpg,yes,").notes
    assert not add_row(r"D:\Photos\c.jpg,yes,").notes


def test_a_corrected_review_is_kept_and_serves_as_truth(firm, server):
    Path("firm/meter.toml").write_text(BRIEF.replace("keys.serial", "keys.status"))
    server.answer = lambda call: chat(json.dumps({"adequate": True, "status": "-12A"}))
    review = ["review", "firm", "--model", "openai/m", "--base-url", server.url, "--out", "out"]
    command(*review)
    command(*review)
    corrected = Path("out/review.csv").read_bytes().replace(b'"true"', b'"false"', 1)
    Path("out/review.csv").write_bytes(corrected)
    command(*review)
    kept = Path("out/review.csv")
    kept.replace("firm/truth.csv")
    truths = [(i.truth.acceptable, i.truth.answers) for i in Photo().items("firm").items]
    assert truths == [(False, {"status": "-12A"}), (True, {"status": "-12A"})]


@pytest.mark.usefixtures("warm")
def test_a_corrected_truth_costs_no_call(firm, server, cli):
    server.answer = lambda call: chat(json.dumps(REPLY))
    run = ["run", "photo", "--data", "firm", "--model", "openai/m", "--base-url", server.url]
    first = cli.json(*run)
    Path("firm/truth.csv").write_text(TRUTH.replace("PNG,no", "PNG,yes"))
    second = cli.json("score", "photo", first["folder"])
    assert (first["precision"], second["precision"]) == (0.5, 1)
    assert cli.json(*run)["folder"] == second["folder"] != first["folder"]
    assert len(server.calls) == 2
    Image.new("RGB", (8, 8), "red").save("firm/0012.jpg")
    assert "does not hold the items" in cli("score", "photo", first["folder"], status=2).stderr


def test_a_site_does_not_tell_where_a_photo_was_taken(firm):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: PLACE.decode()}
    Image.new("RGB", (8, 8)).save("firm/0012.jpg", exif=exif.tobytes())
    write_site([make_run("run", lambda item: json.dumps(REPLY), "firm", Photo())], Path("site"))
    (shown,) = Path("site").rglob("*.jpg")
    assert PLACE not in shown.read_bytes()
