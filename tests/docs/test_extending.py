import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest

from tests.support.manual import ROOT, command_lines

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
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    return site


def test_the_outside_suite_runs_as_the_manual_says(installed, cold_cli):
    lines = [words for words in command_lines("extending.md") if "photo" not in words]
    assert [words[0] for words in lines] == ["selfcheck", "run", "run", "report"]
    for words in lines:
        cold_cli(*words)
    summaries = map(json.loads, map(Path.read_text, Path("runs").glob("*/gradings/*/summary.json")))
    accuracy = {summary["model"]: summary["accuracy"] for summary in summaries}
    assert accuracy["baseline/oracle"] == 1
    assert 0 < accuracy["baseline/monday"] < 0.4
    assert "weekdays" in Path("site/leaderboard.md").read_text()


def test_its_option_is_a_flag(installed, cold_cli):
    flags = "--model", "baseline/oracle", "--limit", 2, "--workers", 1
    assert cold_cli.json("run", "weekdays", *flags, "--bare")["accuracy"] == 0


def test_one_that_cannot_be_loaded_is_named_and_harms_no_other(installed, cold_cli):
    (installed / "weekdays.py").write_text("import a_package_that_is_gone")
    assert "a_package_that_is_gone" in cold_cli("items", "weekdays", status=2).stderr
    suites = cold_cli.json("doctor")["suites"]
    assert (suites["weekdays"]["ready"], suites["shapes"]["ready"]) == (False, True)
