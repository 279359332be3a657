import csv
from pathlib import Path

import pytest

from realitybench.core.types import Item, Outcome, Request
from realitybench.demo import flags, recording, runs

pytestmark = pytest.mark.usefixtures("warm")

RANKED_BY = {
    "photo": "wholly_right",
    "web": "reality_score",
    "shapes": "strict_accuracy",
    "imagegen": "capability",
}


def test_it_tells_baselines_apart_and_can_do_without_a_browser(cli, monkeypatch):
    monkeypatch.setattr(runs, "WEB_APPS", runs.WEB_APPS[:1])
    monkeypatch.setattr(runs, "SHAPES_TASKS", 12)
    monkeypatch.delenv("REALITYBENCH_ALLOW_NO_SANDBOX")
    result = cli.json("demo")
    assert all(path.is_dir() for path in Path("realitybench-demo/runs").iterdir())
    assert list(result["suites"]) == list(RANKED_BY)
    assert result["skipped"] == {}
    for name, suite in result["suites"].items():
        best, *others = (r[RANKED_BY[name]] for r in suite["runs"] if r["model"] != recording.MODEL)
        assert best == 1
        assert max(others) < 0.9, name
        for run in suite["runs"]:
            assert run["scored"] == run["total"]
            assert Path(run["folder"], "report.html").is_file()
    for name in ("photo", "web"):
        _, recorded, floor = result["suites"][name]["runs"]
        assert (recorded["model"], recorded["missing"]) == (recording.MODEL, 0)
        assert recorded[RANKED_BY[name]] > floor[RANKED_BY[name]]
        assert recording.NOTE in recorded["notes"]
    assert "looked finished" in result["failures"][-1]
    assert "twice" in result["failures"][-1]
    with Path(result["report"]).with_name("leaderboard.csv").open(encoding="utf-8-sig") as file:
        assert {row["suite"] for row in csv.DictReader(file) if row["rank"]} == RANKED_BY.keys()
    # An ordinary run folder, which is graded again from its judge's stored replies.
    careless = result["suites"]["imagegen"]["runs"][1]
    assert 0 < careless["capability"] < 1
    assert cli.json("score", "imagegen", careless["folder"])["capability"] == careless["capability"]

    # This resumes, and so starts no worker that would keep the setting for later tests.
    monkeypatch.setenv("REALITYBENCH_CHROMIUM", "no-such-browser")
    said = cli("demo").stdout
    assert "web: left out" in said
    assert "playwright install" in said
    assert said.count("baseline/oracle") == 2
    *_, report, _, next_command = said.splitlines()
    assert report.endswith(str(Path("realitybench-demo/report/index.html").resolve()))
    assert "realitybench run photo --data photo:field --model" in next_command


def test_a_file_is_not_overwritten(cli):
    Path("notes").write_text("mine")
    assert "needs a folder" in cli("demo", "--out", "notes", status=2).stderr
    assert Path("notes").read_text() == "mine"
    Path("notes").rename(runs.PROMPTS)
    assert "not the demo's own file" in cli("demo", "--out", ".", status=2).stderr
    assert Path(runs.PROMPTS).read_text() == "mine"


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        ("Are the stripes, from left to right: red, white, blue?", "PASS"),
        ("Are the stripes, from left to right: blue, white, red?", "FAIL"),
        ("Does the flag have exactly 3 stripes?", "PASS"),
        ("Does the flag have exactly 4 stripes?", "FAIL"),
        ("Does the flag have these colours and no other: blue, red, white?", "PASS"),
        ("Does the flag have these colours and no other: blue, red?", "FAIL"),
        ("Is a cactus growing out of a red boot?", None),
    ],
)
def test_the_judge_goes_by_the_pixels_and_never_guesses(question, verdict):
    picture = Path("flag.png")
    picture.write_bytes(flags.careful_painter(Request(Item("", "red, white, blue"))).image)
    reply = flags.stripe_reader(Request(Item("", question, images=(picture,))))
    assert reply.text.endswith(verdict) if verdict else reply.outcome is Outcome.REFUSED
