import json
import sys
from pathlib import Path

import pytest

from tests.support.reader import follow, install_example_suite
from tests.support.warm import run_here


@pytest.fixture
def installed(tmp_path, monkeypatch):
    install_example_suite(site := tmp_path / "site-packages")
    monkeypatch.syspath_prepend(site)
    yield site
    sys.modules.pop("weekdays", None)


def cli(*words, status=0):
    """In this process, with new workers: those that other tests keep warm lack the package."""
    done = run_here("realitybench", words)
    assert done.returncode == status, done.stderr
    return done


def test_the_outside_suite_runs_as_the_manual_says(installed):
    shown = follow("guides/add-a-suite.md", quickly=True)
    assert [one.block[2] for one in shown] == [one.renewed for one in shown] != []
    summaries = map(json.loads, map(Path.read_text, Path("runs").glob("*/gradings/*/summary.json")))
    accuracy = {summary["model"]: summary["accuracy"] for summary in summaries}
    assert accuracy["baseline/oracle"] == 1
    assert 0 < accuracy["baseline/monday"] < 0.4
    assert "weekdays" in Path("site/leaderboard.md").read_text()
    page = Path("site/index.html").read_text()
    assert "Does the model know its calendar?" in page
    assert "The share of days named right." in page
    (need,) = json.loads(cli("doctor", "--json").stdout)["suites"]["weekdays"]["needs"]
    assert (need["name"], need["found"]) == ("A calendar", "years 1 to 9999")


def test_its_option_is_a_flag(installed):
    flags = "--model", "baseline/oracle", "--limit", 2, "--workers", 1
    assert "Accuracy: 0.0%" in cli("run", "weekdays", *flags, "--bare").stdout


def test_one_that_cannot_be_loaded_is_named_and_harms_no_other(installed):
    (installed / "weekdays.py").write_text("import a_package_that_is_gone")
    assert "a_package_that_is_gone" in cli("items", "weekdays", status=2).stderr
    suites = json.loads(cli("doctor", "--json").stdout)["suites"]
    assert (suites["weekdays"]["ready"], suites["shapes"]["ready"]) == (False, True)
