import json
import shutil
from pathlib import Path

import pytest

from realitybench.core.comparison import compare
from realitybench.core.types import Outcome, Response
from realitybench.report.site import write_site
from tests.support.judges import command, write_images
from tests.support.reports import Ratios, Riddles, make_run, png, solves

REFUSAL = Response(Outcome.REFUSED)


def rankings(*runs):
    return write_site(runs, Path("site"))["rankings"]


def places(ranking):
    return [(run["name"], run["rank"], run["tied_with"]) for run in ranking["runs"]]


@pytest.mark.parametrize("suite", [Riddles(), Ratios()])
def test_ties_follow_the_paired_test_and_do_not_chain(suite):
    # Four items all won by one side have p = 0.125, and eight have 0.008. The intervals overlap.
    c, a, b = (make_run(n, solves(k), suite=suite) for n, k in (("c", 20), ("a", 28), ("b", 24)))
    (ranking,) = rankings(c, a, b)
    assert places(ranking) == [
        ("test/a", 1, ["test/b"]),
        ("test/b", 1, ["test/a", "test/c"]),
        ("test/c", 2, ["test/b"]),
    ]
    metric = ranking["ranked_by"]
    assert ranking["runs"][0]["intervals"][metric][0] < ranking["runs"][2]["intervals"][metric][1]
    assert [compare(a, other).differences[metric].is_real for other in (b, c)] == [False, True]


def test_runs_with_no_pairs_tie(monkeypatch):
    monkeypatch.setattr("realitybench.report.results.ranking.pairs_of", lambda a, b: [])
    (ranking,) = rankings(make_run("a", solves(40)), make_run("b", solves(1)))
    assert places(ranking) == [("test/a", 1, ["test/b"]), ("test/b", 1, ["test/a"])]


def test_without_its_suite_a_formula_is_not_tested_and_the_page_says_so():
    runs = [make_run(name, solves(k), suite=Ratios()) for name, k in (("a", 21), ("b", 20))]
    shutil.rmtree("packages/riddles-1.0.dist-info")
    assert places(rankings(*runs)[0]) == [("test/a", 1, []), ("test/b", 2, [])]
    assert "Ties could not be tested" in Path("site/index.html").read_text()


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ({"data": 41}, "The items differ: 41, set "),
        ({"limit": 20}, "20 items (--limit 20) there, and 40 items (the whole set) here"),
        ({"only": {"kind": ["odd"]}}, "20 items (--only kind=odd) there"),
        ({"suite": Riddles("2")}, "The grading differs: version is 2 there and 1 here"),
    ],
)
def test_other_items_or_grading_are_ranked_apart(other, reason):
    runs = make_run("a", solves(9)), make_run("x", solves(40), **other), make_run("b", solves(1))
    main, apart = rankings(*runs)
    assert [run["name"] for run in main["runs"]] == ["test/a", "test/b"]
    assert [run["name"] for run in apart["runs"]] == ["test/x"]
    assert reason in main["apart_from"]["riddles 2"]
    assert reason in Path("site/index.html").read_text()
    assert reason in Path("site/leaderboard.md").read_text()


def test_equally_many_items_are_not_the_same_items():
    runs = [make_run(kind, solves(9), only={"kind": [kind]}) for kind in ("odd", "even")]
    assert len(rankings(*runs)) == 2


def test_the_same_items_share_a_ranking_however_they_were_asked_for():
    for kind in ("odd", "even"):
        halves = make_run("halves", solves(9), only={"kind": [kind]})
    almost = make_run("almost", lambda item: None if item.id == "q3" else "yes")
    runs = almost, halves, make_run("a", solves(9), limit=99), make_run("b", solves(9), repeats=2)
    (ranking,) = rankings(*runs)
    assert [run["rank"] for run in ranking["runs"]] == [1, 2, 2, 2]


def test_a_non_answer_is_wrong_and_only_what_counts_for_nothing_unranks_a_run():
    def giving(response, count):
        return lambda item: response if int(item.id[1:]) < count else "yes"

    failure = Response(Outcome.FAILED)
    ways = {"cut": (failure, 3), "a": (failure, 2), "shy": (REFUSAL, 20), "no": (REFUSAL, 40)}
    first, shy, silent, cut = rankings(*(make_run(n, giving(*w)) for n, w in ways.items()))[0][
        "runs"
    ]
    assert [run["rank"] for run in (first, shy, silent, cut)] == [1, 2, 3, None]
    assert [run["metrics"]["solved"] for run in (first, shy, silent)] == [1, 0.5, 0]
    assert (shy["answered_only"], silent["answered_only"]) == ({"solved": 1}, {})
    assert "Only 37 of 40 answers have a final grade" in cut["not_ranked"]
    assert cut["not_ranked"] in Path("site/index.html").read_text()


def test_interrupted_runs_are_named_and_not_ranked():
    make_run("stale", solves(9), limit=10)
    stale = make_run("stale", solves(9), conclude=False)
    cut = make_run("cut", solves(9), conclude=False)
    site = write_site([stale, cut, make_run("a", solves(9))], Path("site"))
    (ranking,) = site["rankings"]
    assert "does not match its grades" in ranking["runs"][1]["not_ranked"]
    assert [run["folder"] for run in site["left_out"]] == ["cut"]
    assert "test/cut" in Path("site/index.html").read_text()


def test_a_refusal_after_the_last_summary_makes_it_stale():
    make_run("a", lambda item: None if item.id == "q0" else "yes")
    run = make_run("a", lambda item: REFUSAL if item.id == "q0" else None, conclude=False)
    assert "does not match its grades" in rankings(run)[0]["runs"][0]["not_ranked"]


def test_runs_of_one_model_are_told_apart_and_a_run_counts_once():
    for place in ("monday/run", "tuesday/run"):
        make_run(place, solves(9), model="test/m")
    (ranking,) = rankings(Path("monday"), Path("tuesday/run"), Path("monday/run").resolve())
    assert [r["name"] for r in ranking["runs"]] == ["test/m (monday/run)", "test/m (tuesday/run)"]


def test_a_score_that_some_answers_lack_is_compared_where_both_have_it():
    runs = make_run("a", solves(40)), make_run("b", solves(10))
    (grades,) = runs[0].glob("gradings/*/grades.jsonl")
    rows = [json.loads(line) for line in grades.read_text().splitlines()]
    rows = [row | {"scores": {}} if int(row["item"][1:]) >= 20 else row for row in rows]
    grades.write_text("".join(json.dumps(row) + "\n" for row in rows))
    found = compare(*runs).differences["solved"]
    assert (found.a, found.b, found.items_won) == (1, 0.5, (10, 0))


def test_imagegen_is_ranked_by_overall_once_it_has_a_preference():
    Path("suite.csv").write_text("id,prompt,question\n" + "".join(f"p{n},a,b?\n" for n in range(8)))
    logits = ["run,id,logit"]
    for run, logit in (("a", 0), ("b", 0), ("c", 2)):
        write_images(f"{run}-images", *[png("white")] * 8)
        judged = ("--data", "suite.csv", "--judge", "baseline/always-pass", "--out", run)
        command("score", "imagegen", f"{run}-images", *judged)
        logits += [f"{run},p{n},{logit}" for n in range(8)]
    Path("logits.csv").write_text("\n".join(logits))
    runs = [*map(Path, "abc")]
    assert [run["rank"] for run in rankings(*runs)[0]["runs"]] == [1, 1, 1]
    command("preference", *runs, "--logits", "logits.csv")
    (ranking,) = rankings(*runs)
    assert ranking["ranked_by"] == "overall"
    assert places(ranking)[:2] == [
        ("files/c-images", 1, []),
        ("files/a-images", 2, ["files/b-images"]),
    ]
    assert "Estimated Preference" in Path("c/report.html").read_text()


def test_an_attempt_that_never_got_going_does_not_change_a_runs_items():
    sample = make_run("sample", solves(40), limit=10)
    make_run("sample", lambda item: None, conclude=False)
    nearly = make_run("nearly", lambda item: None if item.id == "q0" else "yes")
    boards = rankings(sample, nearly, make_run("whole", solves(40)))
    names = [sorted(run["name"] for run in board["runs"]) for board in boards]
    assert names == [["test/nearly", "test/whole"], ["test/sample"]]
