import json
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.manual import ROOT, command_lines
from tests.support.warm import run_here

EXAMPLE = ROOT / "examples" / "suite"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """What pip leaves for the example. Pip itself would download a build backend."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    ((group, entries),) = project["entry-points"].items()
    site = tmp_path / "site-packages"
    (info := site / f"{project['name']}-{project['version']}.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    lines = [f"[{group}]", *(f"{name} = {value}" for name, value in entries.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    shutil.copy(EXAMPLE / "weekdays.py", site)
    monkeypatch.syspath_prepend(site)
    yield site
    sys.modules.pop("weekdays", None)


def cli(*words, status=0):
    """In this process, with new workers: those that other tests keep warm lack the package."""
    done = run_here("realitybench", words)
    assert done.returncode == status, done.stderr
    return done


def test_the_outside_suite_runs_as_the_manual_says(installed):
    lines = [words for words in command_lines("extending.md") if "photo" not in words]
    assert [words[0] for words in lines] == ["selfcheck", "run", "run", "report"]
    for words in lines:
        cli(*words)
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
