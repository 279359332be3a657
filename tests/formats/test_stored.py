"""Files as the first release wrote them, which every later one must open.

Never write `1/` again: a test that fails here means that users' files have stopped working. A new
version of a format gets a folder of its own. The models were scripted, on a loopback server.
"""

import csv
import json
import re
import shutil
import socket
from pathlib import Path

import pytest
from pyarrow import parquet

from realitybench.core.registry import load_suite
from realitybench.photo.raters.ratings import read_ratings
from realitybench.photo.sets.set_folder import PARQUET

pytestmark = pytest.mark.usefixtures("warm")

STORED = Path(__file__).with_name("1")
AT = "--base-url " + json.loads((STORED / "runs/web/run.json").read_bytes())["identity"]["base_url"]

RUNS = {  # the items, the rest of the command that made the run, and its figures
    "photo": (
        "photo/set",
        "--model openai/reader --param temperature=0",
        {"f1": 0.5, "precision": 1 / 3, "documentation": 0.5, "truncated": 1, "cost": 0.008},
    ),
    "web": (
        "web/notes.toml",
        "--model openai/coder --variant real-backend",
        {"demo_score": 1.0, "reality_score": 0.6, "scored": 1},
    ),
    "shapes": (
        "shapes",
        "--model openai/painter --size 512x512 --repeats 2",
        {"strict_accuracy": 0.5, "scored": 4, "cost": 0.16},
    ),
    "imagegen": (
        "imagegen/prompts.csv",
        "--model openai/painter --routing imagegen/routing.toml",
        {"capability": 2 / 3, "preference": 0.731059, "decided_by_fallback": 1},
    ),
}


@pytest.fixture(autouse=True)
def _copied_and_offline(_isolated, monkeypatch):
    shutil.copytree(STORED, Path(), dirs_exist_ok=True)
    monkeypatch.setenv("REALITYBENCH_CACHE", "cache")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a call was made"))


def picked(result, wanted):
    return {name: result[name] for name in wanted}


def test_a_report_ranks_the_runs_and_shows_their_answers(cli):
    cli("report", "runs", "--out", "site")
    board = Path("site/leaderboard.csv").read_text("utf-8-sig")
    rows = {row["suite"]: row for row in csv.DictReader(board.splitlines())}
    for suite, (_, _, figures) in RUNS.items():
        headline, value = next(iter(figures.items()))
        assert float(rows[suite][headline]) == pytest.approx(value, abs=1e-4)
    answers = Path("site/answers.csv").read_text("utf-8")
    assert all(text in answers for text in ("reading_in", "Saved as", "c05-221dc644d4de", "café"))


def test_a_stored_summary_is_summed_up_again_with_its_non_answers_as_wrong(cli):
    def reported():
        (run,) = cli.json("report", "runs/photo", "--out", "site")["rankings"][0]["runs"]
        return run

    without_items = reported()
    assert (without_items["metrics"]["f1"], without_items["rank"]) == (0.5, None)
    assert "score photo" in cli("compare", "runs/photo", "runs/photo", status=2).stderr
    manifest = Path("runs/photo/run.json")
    manifest.write_text(manifest.read_text().replace("/elsewhere/", ""))
    with_items = reported()
    assert (with_items["metrics"], with_items["rank"]) == (without_items["metrics"], 1)
    assert cli.json("compare", "runs/photo", "runs/photo")["f1"]["a"] == 0.5


@pytest.mark.parametrize("suite", RUNS)
def test_a_run_is_graded_again_and_resumed_without_a_call(cli, suite):
    data, flags, figures = RUNS[suite]
    run = Path("runs", suite)
    paid = (run / "responses.jsonl").read_bytes()
    shutil.rmtree(run / "gradings")
    commands = [f"run {suite} --out {run} {AT} {flags}", f"score {suite} {run}"]
    for command in commands[:1] if suite == "web" else commands:  # each would start Playwright
        result = cli.json(*command.split(), "--data", data, "--workers", 1)
        assert picked(result, figures) == pytest.approx(figures)
    assert (run / "responses.jsonl").read_bytes() == paid


def test_a_review_asks_about_no_photo_again(cli):
    result = cli.json(*f"review photo/own --model openai/reader {AT} --out photo/review".split())
    wanted = {"to_ask": 0, "accepted": 1, "rejected": 1}
    assert picked(result, wanted) == wanted


def test_a_photo_set_reads_the_same_from_its_parquet_file():
    lines, packed = map(load_suite("photo").items, ("photo/set", f"photo/set/{PARQUET}"))
    assert packed.digest == lines.digest
    truth = packed.items[0].truth
    assert (truth.answers["reading_in"], truth.measurements["distance"]) == (6.79, 0.446)


def test_a_rule_file_judges_a_run_anew(cli):
    flags = "--data", "photo/set", "--rules", "photo/ours.rules.toml", "--workers", 1
    result = cli.json("score", "photo", "runs/photo", *flags)
    # The frame from too far is no longer acceptable, and the leaning tape now is.
    answered = result["answered_only"]
    assert (answered["precision"], answered["documentation"]) == pytest.approx((0.5, 2 / 9))


def test_a_brief_and_its_truth_make_the_same_benchmark():
    items = load_suite("photo").items("photo/own")
    assert items.items[0].truth.answers == {
        "kwh": 18452.7,
        "amps": 200,
        "serial": "KM-408812",
        "sealed": True,
        "display": "dial",
        "circuits": [{"name": "Kitchen", "amps": 20}, {"name": "Dryer", "amps": 30}],
    }
    assert items.digest.startswith("56a3eb95ee1bcfef")  # or its runs could not be resumed


def test_a_raters_file_gives_the_ratings():
    ids = [f"tape_gap/img_{number}" for number in range(4)]
    said = dict(zip(ids, [True, False, True, True], strict=True))
    assert read_ratings([Path("photo/ratings-ada.csv")], ids) == {"Ada": said}


def test_a_generated_shapes_set_keeps_its_recipe():
    assert "preset fast, seed 0, generator 1" in load_suite("shapes").items("shapes").notes[0]


PREFERENCE = (
    "preference runs/imagegen --data imagegen/prompts.csv --logits logits.csv "
    "--reference imagegen/reference.json"
)
JUDGED = "score imagegen runs/imagegen --data imagegen/prompts.csv"
LOGITS = "id,logit,source\n" + "".join(
    f"{name},2,reward\n"
    for name in json.loads((STORED / "imagegen/reference.json").read_bytes())["prompts"]
)


def test_a_reference_rates_logits_at_its_own_level_as_even(cli):
    Path("logits.csv").write_text(LOGITS)
    assert cli.json(*PREFERENCE.split())["runs"][0]["preference"] == 0.5


def test_a_routing_finds_its_stored_replies_and_its_calibration(cli):
    Path("runs/imagegen/judging.json").unlink()
    result = cli.json(*JUDGED.split(), "--routing", "imagegen/routing.toml")
    assert (result["scored"], result["decided_by_fallback"]) == (3, 1)
    assert "false passes 50% (1 of 2" in " ".join(result["notes"])


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("runs/photo/run.json", "score photo runs/photo --data photo/set"),
        ("runs/web/gradings/*/summary.json", "report runs --out site"),
        ("runs/web/gradings/*/summary.json", "compare runs/web runs/web"),
        ("runs/imagegen/judging.json", JUDGED),
        ("photo/set/set.json", "items photo --data photo/set"),
        ("photo/ours.rules.toml", "items photo --data photo/set --rules photo/ours.rules.toml"),
        ("photo/own/meter.toml", "items photo --data photo/own"),
        ("photo/ratings-ada.csv", "calibrate photo photo/ratings-ada.csv --data photo/set"),
        (
            "photo/review/run.json",
            f"review photo/own --model openai/reader --out photo/review {AT}",
        ),
        ("web/notes.toml", "prompt web/notes.toml"),
        ("shapes/tasks.parquet", "items shapes --data shapes"),
        ("imagegen/routing.toml", f"{JUDGED} --routing imagegen/routing.toml"),
        ("imagegen/calibration.json", f"{JUDGED} --calibration imagegen"),
        ("imagegen/reference.json", PREFERENCE),
    ],
)
def test_a_later_format_is_refused(cli, file, command):
    Path("logits.csv").write_text(LOGITS)
    (path,) = Path().glob(file)
    if path.suffix == ".parquet":
        later = {"realitybench": '{"format": 2}'}
        parquet.write_table(parquet.read_table(path).replace_schema_metadata(later), path)
    else:
        path.write_bytes(re.sub(rb'(format"?\s?[:=] |"Ada",")1', rb"\g<1>9", path.read_bytes()))
    assert "upgrade RealityBench to read it" in cli(*command.split(), status=2).stderr
