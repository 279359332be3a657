import csv
import hashlib
import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import realitybench
from realitybench.cli.main import build_app
from realitybench.core.errors import InputError
from realitybench.core.registry import load_hook, suite_class
from realitybench.core.types import Outcome, Response
from realitybench.report.html import assets
from realitybench.report.site import write_run_report, write_site
from tests.support.judges import command
from tests.support.reports import Riddles, make_run, png, solves

SITE = Path("site")


def table(name):
    with (SITE / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def images():
    return {path.read_bytes() for path in SITE.glob("report-files/*") if path.suffix != ".js"}


def test_the_command_prints_the_ranking_and_writes_the_exports():
    make_run("runs/a", solves(30, cost=0.01, latency=2.0))
    make_run("runs/b", solves(10))
    words = ["report", "runs", "--out", "site"]
    printed = CliRunner().invoke(build_app(), words).output
    assert "  1   75.0%  test/a\n  2   25.0%  test/b" in printed
    site = json.loads(CliRunner().invoke(build_app(), [*words, "--json"]).output)
    assert Path(site["report"]) == SITE / "index.html"
    a, b = table("leaderboard.csv")
    assert (a["model"], a["rank"], a["solved"], a["median_latency"]) == (
        "test/a",
        "1",
        "0.75",
        "2.0",
    )
    assert float(a["cost"]) == pytest.approx(0.4)
    assert b["cost"] == ""
    row = "| 1 | test/a | 75.0% (59.1 to 87.3) | 40 of 40 | $0.40 | 2.0 s |"
    assert row in (SITE / "leaderboard.md").read_text()
    answers = table("answers.csv")
    assert [row["item"] for row in answers[::2]] == [f"q{n}" for n in range(40)]
    assert sum(row["passed"] == "True" for row in answers) == 40


def test_a_non_answer_is_wrong_everywhere_and_the_answered_figure_stands_beside_it():
    outcomes = {"q0": Outcome.REFUSED, "q1": Outcome.TRUNCATED, "q2": Outcome.FAILED}
    run = make_run("a", lambda i: Response(outcomes[i.id]) if i.id in outcomes else "yes", 41)
    printed = CliRunner().invoke(build_app(), ["report", "a", "--out", "site"]).output
    assert "95.0%  test/a (100.0% answered only)" in printed
    for page in (SITE / "index.html", SITE / "leaderboard.md", write_run_report(run)):
        assert page.read_text().count("100.0% answered only") == 1
    (row,) = table("leaderboard.csv")
    assert (row["solved"], row["solved_answered_only"]) == ("0.95", "1.0")
    assert [(r["passed"], r["solved"], r["non_answer"]) for r in table("answers.csv")[:4]] == [
        ("False", "0.0", "refused"),
        ("False", "0.0", "truncated"),
        ("", "", ""),
        ("True", "1.0", ""),
    ]


def test_only_the_last_response_and_its_grade_are_shown():
    make_run("a", lambda item: "first", 2)
    run = make_run("a", lambda item: "yes" if item.id == "q1" else None, 2)
    with (run / "responses.jsonl").open("a") as file:
        judged = {"item": "q0", "repeat": 0, "role": "judge", "call": "1", "outcome": "answered"}
        file.write(json.dumps(judged) + '\n{"item": "q1", "rep')
    write_site([run], SITE)
    shown = [(row["reply"], row["passed"]) for row in table("answers.csv")]
    assert shown == [("first", "False"), ("yes", "True")]


def test_text_stays_text_in_a_spreadsheet_and_in_markdown():
    replies = ["=1+1", " @SUM(A1)", "-2+3", "+1", "\t=1", "naïve;=1\r\n\ud800", "x" * 40_000]
    model = "=a|b <img src=x> [c](http://d)\n# e"
    write_site([make_run("a", lambda item: replies[int(item.id[1:])], 7, model=model)], SITE)
    cells = [row["reply"] for row in table("answers.csv")]
    assert cells[:6] == [*("'" + reply for reply in replies[:5]), "naïve;=1\r\n\\ud800"]
    assert len(cells[6]) < 32_767
    assert table("leaderboard.csv")[0]["model"] == "'" + model
    escaped = r"| =a\|b &lt;img src=x> \[c\](http\://d) \# e |"
    assert escaped in (SITE / "leaderboard.md").read_text()


def test_published_results_are_shown_only_on_request_and_never_ranked():
    class Web(Riddles):
        name = "web"

    runs = [make_run("a", solves(9), suite=Web())]
    write_site(runs, SITE)
    assert "Gemini" not in (SITE / "index.html").read_text()
    site = write_site(runs, SITE, reference=True)
    for name in ("index.html", "leaderboard.md"):
        ours, _, theirs = (SITE / name).read_text().rpartition("Published results")
        assert "Gemini" not in ours
        assert all(words in theirs for words in ("Gemini 3.7 Flash", "86.1", "fab-c14"))
    assert len(site["rankings"][0]["runs"]) == len(table("leaderboard.csv")) == 1


def test_every_published_table_has_its_credit_and_its_columns():
    tables = [
        table
        for name in ("photo", "web", "shapes", "imagegen")
        for table in load_hook(suite_class(name).profile).published_tables()
    ]
    assert len(tables) == 4
    assert all(t.credit and {len(row) for row in t.rows} == {len(t.columns)} for t in tables)


def test_a_run_folder_leads_only_to_its_own_images():
    colours = ["red", "green", "blue", "black", "white"]
    drawn = {f"q{n}": png(colour) for n, colour in enumerate(colours)} | {"q5": b"<html>"}
    run = make_run("a", lambda item: Response(Outcome.ANSWERED, "yes", drawn[item.id]), 6)
    private = png("pink")
    outside = Path(f"private-{hashlib.sha256(private).hexdigest()[:16]}.png").resolve()
    outside.write_bytes(private)
    stored = {path.name[:2]: path for path in run.glob("artifacts/*")}
    stored["q1"].unlink()
    stored["q1"].symlink_to(outside)
    stored["q2"].unlink()
    journal = (run / "responses.jsonl").read_text()
    journal = journal.replace(stored["q3"].name, f"../../{outside.name}")
    journal = journal.replace(f"artifacts/{stored['q4'].name}", str(outside))
    (run / "responses.jsonl").write_text(journal)
    write_site([run], SITE)
    assert images() == {drawn["q0"]}
    page = write_run_report(run).read_text()
    assert stored["q0"].name in page
    assert outside.name not in page


def test_input_images_come_from_the_set_that_was_run():
    Path("photo.png").write_bytes(png("red"))
    data = Path("set.json").resolve()
    data.write_text(json.dumps([{"id": "q0", "images": ["photo.png"]}]))
    run = make_run("a", solves(1), data)
    assert write_site([run], SITE)["rankings"][0]["warning"] is None
    assert images() == {png("red")}
    assert str(data.parent) not in (SITE / "index.html").read_text()
    Path("photo.png").write_bytes(png("blue"))
    assert "set.json has changed" in write_site([run], SITE)["rankings"][0]["warning"]
    assert images() == set()
    data.unlink()
    assert "set.json is no longer where the run read it" in write_run_report(run).read_text()


def test_only_an_earlier_report_is_replaced(monkeypatch):
    monkeypatch.setattr(assets, "INLINE_BYTES", 0)
    write_site([make_run("a", solves(9))], SITE)
    before = set(SITE.glob("report-files/*"))
    (mine := SITE / "report-files" / "mine.js").write_text("mine")
    write_site([make_run("b", solves(3))], SITE)
    assert before
    assert not before & set(SITE.glob("report-files/*"))
    assert mine.exists()
    (SITE / "index.html").write_text("my own page")
    for out, cause in (
        (SITE, "not part of a report"),
        (mine, "is a file"),
        (Path("a"), "is a run"),
    ):
        with pytest.raises(InputError, match=cause):
            write_site([Path("a")], out)
    assert (SITE / "index.html").read_text() == "my own page"


@pytest.mark.parametrize(
    ("pattern", "old", "new"),
    [
        ("gradings/*/summary.json", '"intervals"', '"other"'),
        ("gradings/*/summary.json", '"format": 2', '"format": 3'),
        ("gradings/*/summary.json", '"total": 2', '"total": null'),
    ],
)
def test_a_damaged_folder_is_named(pattern, old, new):
    (path,) = make_run("broken", solves(1), 2).glob(pattern)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=r"broken (is damaged|has format 3)"):
        write_site([Path("broken")], SITE)


@pytest.mark.parametrize("field", ['"checks":[3,', '"tags":{"a":3,'])
def test_a_run_with_a_damaged_grade_is_named_and_not_ranked(field, caplog):
    (path,) = make_run("broken", solves(1), 2).glob("gradings/*/grades.jsonl")
    path.write_text(path.read_text().replace(field[: field.index(":") + 2], field))
    write_site([Path("broken")], SITE)
    assert "grades.jsonl, line 1 is damaged" in caplog.text
    assert "Its summary does not match its grades" in (SITE / "index.html").read_text()


def test_a_report_that_cannot_be_written_is_only_a_warning(caplog):
    run = make_run("a", solves(9))
    (run / "report.html").mkdir()
    assert write_run_report(run) is None
    assert "The run is stored" in caplog.text
    shutil.rmtree(run / "report.html")
    assert write_run_report(run) == run / "report.html"
    (run / "responses.jsonl").unlink()
    assert write_run_report(run) is None
    assert not (run / "report.html").exists()


def test_run_and_score_renew_the_report_and_outlive_its_failure():
    page = Path("run", "report.html")
    summary = realitybench.run("riddles", lambda prompt: "yes", data="2", out="run", workers=1)
    assert "Riddles solved" in page.read_text()
    page.unlink()
    assert f"Report: {page}" in command("score", "riddles", "run").stdout
    page.unlink()
    page.mkdir()
    done = command("score", "riddles", "run", "--json")
    assert "report.html could not be written" in done.stderr
    assert json.loads(done.stdout)["solved"] == summary.metrics["solved"].value == 1
