"""One model under several labels or dates."""

import csv
import re
from pathlib import Path

from typer.testing import CliRunner

from realitybench.cli.main import build_app
from realitybench.core.types import Outcome, Response
from realitybench.report.site import write_site
from tests.support.reports import Puzzles, Riddles, make_run, night, solves


def ranking():
    return write_site([Path("runs")], Path("site"))["rankings"][0]


def ranks():
    return [(run["name"], run["rank"]) for run in ranking()["runs"]]


def test_a_model_is_ranked_by_its_latest_label_which_goes_by_date():
    night(1, "m", solves(40), "zebra")
    night(2, "m", solves(5), "apple")
    night(2, "n", solves(20), "apple")
    night(3, "n", solves(21), "zebra")  # made later, for the first label
    assert ranks() == [("n (apple)", 1), ("m (apple)", 2), ("m (zebra)", None), ("n (zebra)", None)]
    with Path("site/leaderboard.csv").open(encoding="utf-8-sig") as file:
        rows = [(r["model"], r["label"], r["date"], r["solved"]) for r in csv.DictReader(file)]
    assert rows[1:3] == [
        ("m", "apple", "2026-03-02T02:00:00Z", "0.125"),
        ("m", "zebra", "2026-03-01T02:00:00Z", "1.0"),
    ]
    regression = (
        "m (apple) is really worse on Riddles solved than at zebra, by 87.5 points (p < 0.001)."
    )
    assert ranking()["regressions"] == [regression]
    assert regression in CliRunner().invoke(build_app(), ["report", "runs", "--out", "s"]).output


def test_a_fall_that_chance_gives_among_so_many_tests_is_no_regression():
    # Six items lost and none won have p = 0.03, which is real only if it is the only test.
    night(1, "m", solves(30))
    night(2, "m", solves(24))
    assert len(ranking()["regressions"]) == 1
    for number in (1, 2):
        night(number, "n", solves(30))
    assert ranking()["regressions"] == []


def test_an_incomplete_run_hides_no_earlier_one_and_is_in_no_trend():
    night(1, "m", solves(30))
    night(2, "m", lambda item: "no" if item.id < "q2" else Response(Outcome.FAILED))
    assert ranks() == [("m (night-1)", 1), ("m (night-2)", None)]
    assert ranking()["regressions"] == []
    night(3, "m", solves(30))
    found = ranking()
    assert [run["earlier"] for run in found["runs"]] == [False, True, True]
    assert "have a final grade" in found["runs"][1]["not_ranked"]
    assert found["regressions"] == []
    plotted = re.findall(r"<title>m \((.*?)\): Riddles", Path("site/index.html").read_text())
    assert plotted == ["night-1", "night-3"]


def test_a_models_address_may_change_between_labels_but_tells_rivals_apart():
    def served(number, model, port):
        url = {"base_url": f"http://127.0.0.1:{port}/v1"}
        night(number, model, solves(9), given=url, path=f"runs/{number}-{model}-{port}")

    for number, port in ((1, 1), (2, 2)):
        served(number, "moved", port)
        served(1, "twin", port)
        served(2, "twin", port)
    assert [name for name, rank in ranks() if rank] == [
        "moved (night-2)",
        "twin (base url http://127.0.0.1:1/v1) (night-2)",
        "twin (base url http://127.0.0.1:2/v1) (night-2)",
    ]


def test_without_labels_only_equal_settings_on_another_day_are_a_models_past():
    make_run("runs/a", solves(9), model="m", day="2026-03-01")
    make_run("runs/b", solves(9), model="m", day="2026-03-02")
    make_run("runs/c", solves(9), model="m", day="2026-03-03", given={"max_tokens": 5})
    assert ranks() == [("m (2026-03-02)", 1), ("m (max tokens 5)", 1), ("m (2026-03-01)", None)]
    assert "Riddles solved</button> over time" in Path("site/index.html").read_text()


def test_after_a_new_grader_the_latest_label_leads():
    for number, version in ((1, "1"), (2, "1"), (3, "2")):
        night(number, "m", solves(9), suite=Riddles(version))
    assert ranks() == [("m (night-3)", 1)]


def test_a_figure_that_counts_faults_ranks_the_lowest_first(monkeypatch):
    monkeypatch.setattr(Puzzles, "headline", ("slips",))
    for name, count in (("few", 35), ("many", 5)):
        make_run(f"runs/{name}", solves(count), suite=Puzzles())
    assert ranks() == [("test/few", 1), ("test/many", 2)]
