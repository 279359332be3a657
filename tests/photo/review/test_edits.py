"""A person's edits to review.csv outlive every review, and a spreadsheet's doing is none."""

import json
import os
import shutil
from pathlib import Path

import openpyxl
import pytest

from realitybench.photo.review import tables
from realitybench.photo.review.edits.cells import Saved, is_same
from realitybench.photo.suite import Photo
from tests.support.reviews import read_rows, write_rows
from tests.support.server import chat

PLATE, RAIL = "0012/car_plate.jpg", "0013/rail_attachment.jpg"
STORED = Path(__file__).parents[2] / "formats/1/photo"


@pytest.fixture
def reviewed(office):
    office.photo(PLATE, "car_plate", plate="00417", state="=CA")
    office.photo(RAIL, "rail_attachment", lag_bolt=False)
    office.review()
    return office


def edited(rows):
    return {
        (name, column): row[column]
        for name, row in rows.items()
        for column in filter(None, row["your_edits"].split("; "))
    }


@pytest.mark.parametrize(
    ("written", "by_a_spreadsheet", "by_a_person"),
    [
        ("true", ["TRUE", "WAHR", "1", " true "], ["FALSE", "0", ""]),
        ("00417", ["417"], ["0417", "418"]),
        ("417", ["417.0", "417,00"], ["00417", "41.7"]),
        ("4.5", ["4,5", "4.50", "04. Mai", "2026-05-04"], ["4.6", "45", "5"]),
        ("18452", ["18,452", "18 452"], ["18.452"]),
        ("121935000417", ["1.21935E+11", "1,22E+11"], ["121935000418", "1.3E+11"]),
        ("1234567890123456789", ["1234567890123450000"], ["1234567890123456780"]),
        ("12E3", ["12000", "1.20E+04"], ["12E4"]),
        ("MAR1", ["01-Mar", "Mar-01"], ["MAR7", "MAY1"]),
        ("3-4", ["04-Mar", "3/4/2026"], ["3-5"]),
        ("=CA", ["#NAME?"], ["CA"]),
        ("Café 東", ["Caf? ?", "CafÃ© æ\ufffd±", "Cafe\u0301 東"], ["Cafè 東", "Café 西"]),
    ],
)
def test_reformatting_is_told_from_an_edit(written, by_a_spreadsheet, by_a_person):
    found = [*by_a_spreadsheet, *by_a_person]
    assert [cell for cell in found if is_same(written, cell, Saved())] == by_a_spreadsheet


def test_text_that_no_cell_can_hold_is_no_edit(office):
    office.photo("Caf\udce9/car_plate.jpg", "car_plate", plate="A\0B\ud800", state="'=x\r\ny")
    office.review()
    office.edit({"Caf\\udce9/car_plate.jpg": {"Seen": "x"}})
    assert office.review() == {"Caf\udce9": "ready"}
    assert list(edited(office.rows()).values()) == ["x"]


def test_a_table_that_was_left_open_undoes_nothing(reviewed):
    stale = reviewed.rows()
    reviewed.edit({PLATE: {"state": "NV", "Who": "Ada"}})
    reviewed.photo("0012/car_view.jpg", "car_view", "blurred")
    reviewed.review()
    stale[RAIL]["lag_bolt"] = "yes"
    write_rows(reviewed.table, list(stale.values()))
    assert reviewed.review() == {"0012": "needs a retake", "0013": "ready"}
    wanted = {(PLATE, "state"): "NV", (PLATE, "Who"): "Ada", (RAIL, "lag_bolt"): "true"}
    assert edited(reviewed.rows()) == wanted
    reviewed.table.unlink()
    reviewed.review()
    assert edited(reviewed.rows()) == wanted

    rows = reviewed.rows()
    rows[RAIL]["lag_bolt"] = "false"
    write_rows(reviewed.table, [{k: v for k, v in r.items() if k != "Who"} for r in rows.values()])
    reviewed.review()
    assert edited(reviewed.rows()) == {(PLATE, "state"): "NV"}
    assert "Who" not in reviewed.rows()[PLATE]


def test_a_table_that_cannot_be_replaced_or_read_loses_nothing(reviewed, monkeypatch):
    def as_on_windows(path, content):
        if path.name == "review.csv" and path.parent.name != "earlier":
            raise PermissionError
        path.write_bytes(content)

    reviewed.edit({RAIL: {"fault": ""}})
    with monkeypatch.context() as patch:
        patch.setattr(tables, "write_whole", as_on_windows)
        assert reviewed.review(status=1)["0013"] == "ready"
    assert reviewed.review()["0013"] == "ready"
    reviewed.table.write_text("my own notes")
    assert "no column 'photo'" in reviewed.run(status=2).output
    assert reviewed.table.read_text() == "my own notes"


def test_a_workbook_counts_and_does_not_undo_a_later_edit(reviewed):
    def save(**changes):
        book = openpyxl.Workbook()
        book.active.append(list(rows[PLATE]))
        typed = {"true": True, "false": False, "00417": 417, "0012": 12}
        for row, note in [(rows[RAIL], None), (rows[PLATE] | changes, "call first")]:
            book.active.append([*(typed.get(cell, cell) for cell in row.values()), None, note])
        book.save(reviewed.table.with_suffix(".xlsx"))
        reviewed.review()

    rows = reviewed.rows()
    save(state="NV")
    assert edited(reviewed.rows()) == {(PLATE, "state"): "NV", (PLATE, "note"): "call first"}
    reviewed.edit({PLATE: {"state": "OR"}})
    reviewed.review()
    save(state="NV", job_result="invoiced")
    assert edited(reviewed.rows()) == {
        (PLATE, "state"): "OR",
        (PLATE, "note"): "call first",
        (PLATE, "your_job_result"): "invoiced",
    }
    assert (reviewed.rows()[PLATE]["plate"], reviewed.rows()[PLATE]["job"]) == ("00417", "0012")


def test_edits_count_and_stay_with_their_picture(reviewed):
    reviewed.photo("0014/tape_gap.jpg", "car_plate", state=None)
    reviewed.review()
    changes = {
        PLATE: {"fault": "Cracked frame", "Ticket": "7", "adequate": "no"},
        RAIL: {"lag_bolt": "maybe"},
        "0014/tape_gap.jpg": {"environment": "Car plate", "state": "n/a", "job": "0015"},
    }
    reviewed.edit(changes)
    assert reviewed.review() == {"0012": "has faulty work", "0013": "needs a look", "0015": "ready"}
    assert reviewed.asked == ["0014/tape_gap.jpg"]
    Path("jobs", PLATE).rename("away.jpg")
    reviewed.photo(PLATE, "car_plate")
    assert reviewed.review()["0012"] == "ready"
    assert reviewed.rows()[PLATE]["your_edits"] == "Ticket"
    Path("away.jpg").rename("jobs/0012/car_plate old.jpg")
    assert (reviewed.review()["0012"], reviewed.asked) == ("has faulty work", [])

    wanted = edited(reviewed.rows())
    reviewed.table.with_name("edits.json").unlink()
    reviewed.review()
    assert edited(reviewed.rows()) == wanted


def test_a_corrected_review_is_a_truth_as_it_stands(reviewed):
    reviewed.photo("0012/lunch.jpg", "none")
    reviewed.photo("0012/car_view.jpg", "car_view", face="top")
    reviewed.photo("0012/ro_board.jpg", "ro_board", reply="Hm.")
    reviewed.review()
    reviewed.edit(
        {RAIL: {"lag_bolt": "WAHR", "id": "7"}, "0012/car_view.jpg": {"status": "rejected"}}
    )
    reviewed.review()
    shutil.copy(reviewed.table, "jobs")
    truths = {item.id: item.truth for item in Photo().items("jobs").items}
    assert {name: truth.acceptable for name, truth in truths.items()} == {
        PLATE: True,
        RAIL: True,
        "0012/car_view.jpg": False,
    }
    assert truths[RAIL].answers["lag_bolt"] is True
    assert (truths[PLATE].answers["plate"], truths[PLATE].answers["state"]) == ("00417", "=CA")


def test_a_review_of_the_first_release_keeps_its_answers_and_edits(office):
    shutil.copytree(STORED / "own", "jobs")
    shutil.copytree(STORED / "review", "reviews/own-openai-reader-0")
    out = Path("reviews/own-openai-reader-0")
    manifest = json.loads((out / "run.json").read_text())
    manifest["identity"] |= {"model": "openai/m", "base_url": office.server.url}
    (out / "run.json").write_text(json.dumps(manifest))
    a, b = read_rows(out / "review.csv")
    write_rows(out / "review-edited-1.csv", [a | {"amps": "100", "serial": "X1"}, b])
    saved = [b | {"adequate": "FALSE", "kwh": "18452,5", "Crew": "Bo"}, a | {"amps": "200"}]
    write_rows(out / "review.csv", saved, "utf-16", "\t")
    os.utime(out / "review-edited-1.csv", (1798229000, 1798229000))  # just after the photos
    os.utime(out / "review.csv", (0, 0))  # before them, as by a camera with a wrong clock
    Path("jobs/a.jpg").rename("jobs/c.jpg")
    assert "--ask-again reasons" in office.run().output
    office.review()
    wanted = {("c.jpg", "amps"): "200", ("c.jpg", "serial"): "X1", ("b.jpg", "Crew"): "Bo"}
    assert (office.result["folder"], edited(office.rows())) == (str(out), wanted)
    assert office.server.calls == []

    office.server.replies(chat('{"adequate": false, "problems": ["blurred"], "kwh": 1}'))
    for _ in range(2):
        office.review("--ask-again", "reasons")
    row = office.rows()["b.jpg"]
    assert (len(office.server.calls), row["reason"], row["kwh"]) == (
        1,
        "The detail is blurred.",
        "18452.5",
    )
    assert edited(office.rows()) == wanted
