"""What a site or a run's report must not show, and what it must not destroy."""

import base64
import io
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from realitybench.core.errors import InputError
from realitybench.core.registry import suite_class
from realitybench.core.types import Check, Grade, Outcome, Response
from realitybench.report.html import assets, pictures
from realitybench.report.results.private_paths import without_folders
from realitybench.report.site import write_run_report, write_site
from tests.support.reports import Riddles, make_run, png, solves

SITE = Path("site")


def everything(page):
    """All that goes with a page: its exports, and the files that it names."""
    text = page.read_text()
    inline = map(base64.b64decode, re.findall(r"charset=utf-8;base64,([\w+/=]+)", text))
    files = [page, *page.parent.glob("*.csv"), *page.parent.glob("*.md"), *pictures_of(page)]
    return b"".join([*inline, *(path.read_bytes() for path in files)])


def pictures_of(page):
    names = re.findall(r'"((?:artifacts|report-files)/[^"]+)"', page.read_text())
    return [page.parent / name for name in dict.fromkeys(names)]


def both_pages(*runs):
    return Path(write_site(runs, SITE)["report"]), write_run_report(runs[0])


def saved(kind, size=(40, 20), **more):
    Image.new("RGB", size, "red").save(file := io.BytesIO(), kind, **more)
    return file.getvalue()


def sideways(kind="JPEG"):
    exif = Image.Exif()
    exif[0x0112], exif[0x8825] = 6, {27: "PRIVATE"}
    return saved(kind, exif=exif)


def with_text():
    (text := PngInfo()).add_text("prompt", "PRIVATE")
    return saved("PNG", pnginfo=text)


@pytest.mark.parametrize(
    ("content", "size"),
    [
        *((sideways(kind), (20, 40)) for kind in ("JPEG", "PNG", "WEBP")),
        (with_text(), (40, 20)),
        *((saved(kind, comment="PRIVATE"), (40, 20)) for kind in ("JPEG", "GIF")),
        *((saved(kind) + b"PRIVATE", (40, 20)) for kind in ("JPEG", "PNG")),
    ],
    ids=range(8),
)
def test_images_lose_their_metadata_and_stay_upright(content, size):
    Path("photo").write_bytes(content)
    Path("set.json").write_text(json.dumps([{"id": "q0", "images": ["photo"]}]))
    for page in both_pages(make_run("a", solves(1, image=content), "set.json")):
        assert b"PRIVATE" not in everything(page)
        assert [Image.open(path).size for path in pictures_of(page)] == [size, size]


def test_under_published_rules_an_image_is_shown_as_it_is_stored(monkeypatch):
    monkeypatch.setattr(Riddles, "profile", suite_class("shapes").profile)

    class Published(Riddles):
        grader = property(lambda self: {"rules": "published"})

    for page in both_pages(make_run("a", solves(1, image=sideways()), 1, Published())):
        assert b"PRIVATE" not in everything(page)
        assert [Image.open(path).size for path in pictures_of(page)] == [(40, 20)]


def test_a_runs_report_shrinks_a_large_photo_once_and_copies_no_bare_artifact(monkeypatch):
    Path("photo.bmp").write_bytes(saved("BMP", (2000, 100)))
    Path("set.json").write_text(json.dumps([{"id": "q0", "images": ["photo.bmp"]}]))
    run = make_run("a", solves(1, image=png("blue")), "set.json")
    write_run_report(run)
    (copy,) = run.glob("report-files/*")
    assert Image.open(copy).size == (1600, 80)
    monkeypatch.delattr(pictures, "open_image")
    assert copy in pictures_of(write_run_report(run))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/home/jane.doe/acme/a.png is not an image file", "a.png is not an image file"),
        ("/Users/Jane O'Neil/My Work (old)/a b.png is 3/4 grey", "a b.png is 3/4 grey"),
        ("/lustre/jane/a.png is 3/4 of /mnt/x/b.png", "a.png is 3/4 of b.png"),
        (r"C:\Users\Jane Doe\acme\a.png does not exist", "a.png does not exist"),
        (r"No such file: 'C:\\Users\\jane\\a.png'", "No such file: 'a.png'"),
        (r"\\nas\jane\a.png, D:/jane/b.png", "a.png, b.png"),
        ("hf//home/jane/ckpt", "hf/ckpt"),
        ("hf/../jane/ckpt", "hf/ckpt"),
        ("vvr:~/jane/tasks", "vvr:tasks"),
        ("at file:///home/jane/a.html:3", "at file://a.html:3"),
        ("/home/jane is full", "~ is full"),
        *(
            (same, same)
            for same in (
                "hf/org/model",
                "http://127.0.0.1:80/one/two/three",
                "POST /orders/3/pay and /api/items/3",
                "1 / 2 / 3, 12/31/2026, and/or </b></p>",
            )
        ),
    ],
)
def test_a_path_loses_its_folders(text, shown):
    assert without_folders(text) == shown


def test_no_page_or_export_has_a_folder_of_the_machine(tmp_path):
    class Telling(Riddles):
        grader = property(lambda self: {"judge": "hf//home/jane/judge"})

        def grade(self, item, response):
            evidence = {"read": [{"file": r"C:\Users\jane\a.png"}]}
            return Grade({"solved": 1.0}, [Check("c", True, "", response.text, evidence)])

        def summarize(self, scored):
            figures = super().summarize(scored)
            return type(figures)(figures.metrics, figures.breakdowns, notes=["See /srv/jane/n.csv"])

    def answer(item):
        lost = Response(Outcome.MISSING, detail="/home/jane/acme/b.png does not exist")
        return lost if item.id == "q0" else "/its/own/reply"

    data = tmp_path / "jane" / "set.json"
    data.parent.mkdir()
    data.write_text(
        json.dumps([{"id": "q0"}, {"id": "/home/jane/q1", "prompt": "?", "kind": "/home/jane/k"}])
    )
    folders = "a/riddles-hf-home-jane-ckpt-1", "b/riddles-hf-home-jane-ckpt-1"
    runs = [make_run(f, answer, data, Telling(), "hf//home/jane/ckpt") for f in folders]
    for page in both_pages(*runs):
        found = everything(page)
        assert b"jane" not in found
        assert str(tmp_path).encode() not in found
        kept = b"hf/ckpt", b"b.png does not exist", b'"observed":"/its/own/reply"', b"See n.csv"
        assert all(words in found for words in kept)


def test_credentials_that_a_run_stored_are_withheld_and_its_served_name_is_shown():
    echo = Response(Outcome.FAILED, detail="denied: PRIVATE1, PRIVATE2, PRIVATE3 and PRIVATE4")
    run = make_run("a", lambda item: echo if item.id == "q0" else "yes", 2)
    stored = json.loads((run / "run.json").read_text())
    stored["identity"] |= {
        "base_url": "http://127.0.0.1:1/PRIVATE1/v1?auth=PRIVATE2",
        "params": {"temperature": 0.25, "azure_ad_token": "PRIVATE3"},
    }
    (run / "run.json").write_text(json.dumps(stored))
    (run / "judging.json").write_text(json.dumps({"seats": {"a": {"params": {"k": "PRIVATE4"}}}}))
    (summary,) = run.glob("gradings/*/summary.json")
    served = {"served": {"/home/PRIVATE/m.gguf": 1}}
    summary.write_text(json.dumps(json.loads(summary.read_text()) | served))
    for page in both_pages(run):
        found = everything(page)
        assert b"PRIVATE" not in found
        kept = b"denied: [withheld]", b"0.25", b"http://127.0.0.1:1/[withheld]/v1", b"m.gguf: 1"
        assert all(words in found for words in kept)


def test_runs_outside_the_working_folder_are_told_apart_by_number(monkeypatch):
    runs = [make_run(f"{who}/run", solves(1), 1, model="m").resolve() for who in ("jane", "joe")]
    monkeypatch.chdir("packages")
    names = [run["name"] for run in write_site(runs, SITE)["rankings"][0]["runs"]]
    assert names == ["m (run, 1)", "m (run, 2)"]


def test_a_runs_report_leaves_the_users_files_alone(caplog):
    run = make_run("a", solves(1), 1)
    (run / "report-files").mkdir()
    mine = [run / "report.html", *(run / f"report-files/{'a' * 20}.{e}" for e in ("png", "js"))]
    for path in mine:
        path.write_text("mine")
    assert write_run_report(run) is None
    assert "left alone" in caplog.text
    assert mine[0].read_text() == "mine"
    mine[0].unlink()
    assert write_run_report(run)
    assert [path.read_text() for path in mine[1:]] == ["mine", "mine"]


@pytest.mark.parametrize("name", ["leaderboard.csv", "leaderboard.md", "answers.csv"])
@pytest.mark.parametrize("lists_digests", [True, False])
def test_a_site_never_overwrites_an_export_of_the_users(name, lists_digests):
    runs = [make_run("a", solves(1), 1)]
    page = Path(write_site(runs, SITE)["report"])
    ours = (SITE / name).read_bytes()
    if not lists_digests:
        page.write_text(re.sub('<meta name="exports".*', "", page.read_text()))
    (SITE / name).write_bytes(mine := ours * lists_digests + b"mine")
    with pytest.raises(InputError, match=f"{name} is not part of a report"):
        write_site(runs, SITE)
    assert (SITE / name).read_bytes() == mine
    (SITE / name).write_bytes(ours + b"edited the next day")
    os.utime(SITE / name, (page.stat().st_mtime + 86_400,) * 2)
    with pytest.raises(InputError, match="has been edited"):
        write_site(runs, SITE)
    (SITE / name).write_bytes(ours)
    write_site([make_run("b", solves(1), 1)], SITE)
    assert b"test/b" in (SITE / name).read_bytes()


def test_the_next_report_clears_up_after_one_that_was_killed(monkeypatch):
    monkeypatch.setattr(assets, "INLINE_BYTES", 0)
    write_site([make_run("a", solves(1), 1)], SITE)
    shutil.copy(SITE / "answers.csv", "old.csv")
    write_site([make_run("b", solves(1), 1)], SITE)
    shutil.copy("old.csv", SITE / "answers.csv")  # killed between the page and its exports
    for folder in (SITE, SITE / "report-files"):
        (folder / f".{'0' * 32}.part").touch()
    (SITE / ".mine.part").touch()
    write_site([Path("b")], SITE)
    assert list(SITE.rglob(".*")) == [SITE / ".mine.part"]


def test_what_is_no_run_is_passed_over_with_a_word(caplog):
    run = make_run("runs/a", solves(1), 1)
    strays = [Path("runs/notes.txt"), Path("runs/images")]
    strays[0].touch()
    strays[1].mkdir()
    assert len(write_site([*strays, run], SITE)["rankings"][0]["runs"]) == 1
    assert all(f"Passed over {stray}" in caplog.text for stray in strays)
    with pytest.raises(InputError, match="not a run folder"):
        write_site(strays, SITE)
