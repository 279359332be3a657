import json
import shlex
import shutil
from importlib import metadata
from pathlib import Path

import pytest

import realitybench
from realitybench import InputError
from realitybench.core.store import responses
from realitybench.core.store.manifest import Manifest
from realitybench.report.results.stored_runs import read_runs
from tests.support.quiz import Quiz
from tests.support.server import chat, error, image

pytestmark = pytest.mark.usefixtures("warm")

DAY = 86_400


def run(server, **options):
    options = {"data": "4", "workers": 1, "base_url": server.url, "retries": 0, **options}
    return realitybench.run(Quiz(), "openai/m", **options)


def test_another_label_asks_afresh_and_copies_no_answer_even_at_a_higher_limit(server):
    server.replies(chat())
    plain, monday = run(server), run(server, label="monday")
    assert "label" not in Manifest.read(plain.folder).identity
    assert run(server, label="monday").folder == monday.folder != plain.folder
    run(server, label="monday", max_tokens=9000)
    assert len(server.calls) == 8
    run(server, label="tuesday", max_tokens=9000)
    assert len(server.calls) == 12
    assert Manifest.read(monday.folder).name == "openai/m (monday)"
    with pytest.raises(InputError, match=r"label \('monday' there, 'tuesday' here\)"):
        run(server, label="tuesday", out=monday.folder)
    with pytest.raises(InputError, match="a label is"):
        run(server, label="")


def test_a_runs_dates_are_those_of_its_answers(server, monkeypatch):
    def on(day, reply, **options):
        monkeypatch.setattr(responses, "time", type("Clock", (), {"time": lambda: day * DAY}))
        server.replies(reply)
        manifest = Manifest.read(run(server, **options).folder)
        return manifest.started, manifest.ended

    assert on(1, error(500)) == (None, None)
    assert on(2, chat(), limit=2) == ("1970-01-03T00:00:00Z",) * 2
    both = "1970-01-03T00:00:00Z", "1970-01-04T00:00:00Z"
    assert on(3, chat()) == on(4, chat()) == on(5, chat(), max_tokens=9000) == both


def test_the_recorded_command_resumes_the_run_and_holds_no_secret_or_folder(cli, server, tmp_path):
    server.replies(image())
    flags = f"--base-url {server.url}/v1 --judge baseline/always-pass --label a --workers 1"
    plain = f"run imagegen --model openai/m {flags} --param seed=7 --out run"
    cli(*plain.split(), "--limit", 1)
    cli(*plain.split(), "--limit", 2)
    (command,) = Manifest.read(Path("run")).commands
    assert "Nothing was asked" in cli(*shlex.split(command)[1:], "--out", "run").stderr
    assert Manifest.read(Path("run")).version == metadata.version("realitybench")

    Path("mine.csv").write_text("id,prompt,question\na,A red dot,Is there a dot?\n")
    secret = (
        f"run imagegen --model openai/m --base-url {server.url}/hunter2/v1 --param user=hunter2 "
        f"--header x-key:hunter2 --judge openai/j --judge-base-url {server.url}/hunter2 --out two "
        f"--judge-header x-key:hunter2 --judge-param user=hunter2 --data {tmp_path}/mine.csv"
    )
    server.answer = lambda call: image() if "prompt" in call.body else chat("VERDICT: PASS")
    cli(*secret.split())
    settings = json.dumps(Manifest.read(Path("two")).settings)
    assert "mine.csv" in settings and "x-key" in settings
    assert "hunter2" not in settings and tmp_path.name not in settings


def test_a_report_finds_runs_at_any_depth(server):
    server.replies(chat())
    run(server, out="all/a/b/c")
    shutil.copytree("all/a/b/c", "all/top")
    Path("all/a/round").symlink_to("..")
    Path("all/a/other").mkdir()
    Path("all/a/other/run.json").write_text("{}")
    assert [one.folder.name for one in read_runs([Path("all")])] == ["c", "top"]
