"""On imagegen, which needs no worker process. The judge passes the red circle alone."""

import json
import re
import signal
from pathlib import Path

import pytest
import tomli_w

import realitybench
from realitybench import InputError
from realitybench.core.store.manifest import Manifest
from realitybench.sweeps import labels
from tests.support.manual import ROOT
from tests.support.server import chat, error, image, wait_until

pytestmark = pytest.mark.usefixtures("warm")

ITEMS = 12


@pytest.fixture
def lab(server):
    """Writes the file. `server.broken` names the models that draw nothing."""
    rows = (f"p{n},Dot {n},Is there a dot?\n" for n in range(ITEMS))
    Path("lab").mkdir()
    Path("lab/dots.csv").write_text("id,prompt,question\n" + "".join(rows))
    server.broken = set()

    def answer(call):
        if (model := call.body["model"]) == "gone":
            return error(401, "no such key")
        if model == "judge":
            return chat("VERDICT: PASS")
        return {"data": []} if (model, call.prompt) in server.broken else image()

    def write(*models, suite=None, more=(), **top):
        entries = [
            {"model": f"openai/{m}", "base_url": server.url} if isinstance(m, str) else m
            for m in models
        ]
        own = {"suite": "imagegen", "data": "dots.csv", "judge": "baseline/always-pass"}
        plan = {"format": 1, **top, "models": entries, "suites": [own | (suite or {}), *more]}
        Path("lab/night.toml").write_text(tomli_w.dumps(plan))
        return "lab/night.toml"

    server.answer = answer
    return write


@pytest.fixture
def no_site(monkeypatch):
    monkeypatch.setattr("realitybench.sweeps.running._write_report", lambda root: None)


def test_a_failing_pair_stops_no_other_and_the_rest_resumes(cli, lab, server):
    file = lab("gone", "a")
    plan = cli.json("sweep", file, "--dry-run")
    assert [pair["to_ask"] for pair in plan["pairs"]] == [ITEMS, ITEMS]
    assert not server.calls and not Path("runs").exists()
    done = cli("sweep", file, "--label", "monday", status=1)
    assert "1 of 2 pairs are unfinished" in done.stderr
    assert re.search(r"Unfinished: openai/gone .*no such key", done.stdout)
    assert "openai/a" in Path("runs/night/site/leaderboard.csv").read_text()
    server.answer = lambda call: image()
    server.calls.clear()
    assert "asked for 1 of 2 pairs" in cli("sweep", file, "--label", "monday").stderr
    assert [call.body["model"] for call in server.calls] == ["gone"] * ITEMS


@pytest.mark.usefixtures("no_site")
def test_a_kill_costs_only_the_calls_in_flight(cold_cli, lab, server):
    file = lab("a", "b", concurrency=2)
    server.answer = lambda call: (len(server.calls) > ITEMS + 4 and server.closing.wait(), image())[
        1
    ]
    process = cold_cli.start("sweep", file)
    wait_until(lambda: len(server.calls) == ITEMS + 6)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    server.answer = lambda call: image()
    assert realitybench.sweep(file).finished
    assert len(server.calls) == 2 * ITEMS + 2


@pytest.mark.usefixtures("no_site")
def test_without_a_label_a_night_resumes_past_midnight_and_the_next_asks_afresh(
    lab, server, monkeypatch
):
    def at(hours):
        now = labels.datetime(2030, 3, 14).timestamp() + hours * 3600
        monkeypatch.setattr(labels, "time", type("Clock", (), {"time": lambda: now}))
        return realitybench.sweep(lab("a")).label, len(server.calls) // ITEMS

    assert [at(hours) for hours in (1, 23, 25, 47)] == [
        ("2030-03-14", 1),
        ("2030-03-14-2300", 2),
        ("2030-03-14-2300", 2),
        ("2030-03-15", 3),
    ]


@pytest.mark.usefixtures("no_site")
def test_one_cap_holds_over_pairs_judges_and_attempts(lab, server):
    a, b, c = ({"model": f"openai/{m}", "base_url": server.url, "price_call": 1} for m in "abc")
    judged = {"judge": "openai/judge", "judge_base_url": server.url, "judge_price_call": 0.5}

    def paid():
        return sum(0.5 if call.body["model"] == "judge" else 1 for call in server.calls)

    first = realitybench.sweep(lab(a, b, suite=judged, max_cost=25), label="x")
    assert [pair.finished for pair in first.pairs] == [True, False]
    assert first.cost == paid() and 24 < paid() <= 25
    # What a model that has left the file was paid still counts.
    file = lab(c, b, suite=judged, max_cost=25)
    assert (
        "--max-cost 30 is reached"
        in realitybench.sweep(file, label="x", max_cost=30).pairs[0].summary.stopped
    )
    assert 29 < paid() <= 30
    last = realitybench.sweep(file, label="x", max_cost=60)
    assert last.finished and last.cost == paid() == 3 * ITEMS * 1.5


@pytest.mark.usefixtures("no_site")
def test_a_baseline_needs_no_price_and_runs_when_the_cap_is_spent(lab):
    photo = {"suite": "photo", "limit": 3}
    file = lab({"model": "baseline/blank"}, {"model": "baseline/oracle"}, more=[photo], max_cost=0)
    done = realitybench.sweep(file, workers=1)
    assert (len(done.pairs), done.finished, done.cost_is_known) == (2, True, True)


@pytest.mark.usefixtures("no_site")
def test_answers_that_are_copied_count_once(lab, server):
    model = {"model": "openai/a", "base_url": server.url, "price_call": 1}
    realitybench.sweep(lab(model), label="x")
    Path("lab/dots.csv").write_text(Path("lab/dots.csv").read_text().replace("a dot", "one dot"))
    again = realitybench.sweep(lab(model, max_cost=ITEMS), label="x")
    assert (again.finished, again.cost, len(server.calls)) == (True, ITEMS, ITEMS)


@pytest.mark.usefixtures("no_site")
def test_the_gate_fails_on_a_real_loss_or_a_gap_and_allows_for_the_number_of_tests(
    cli, lab, server
):
    def night(label, wrong, *models):
        server.broken = {("a", f"Dot {n}") for n in range(wrong)}
        return realitybench.sweep(lab(*models or "abc"), label=label).folder

    def gate(new, old, status):
        return cli("compare", new, old, "--fail-if-worse", status=status)

    good, slightly, bad = night("good", 0), night("slightly", 6), night("bad", 10)
    assert "worse than B: openai/a on imagegen (dots.csv)" in gate(bad, good, 1).stderr
    assert "better" in gate(good, bad, 0).stdout
    assert "WORSE" in cli("compare", bad, good).stdout
    gate(slightly, good, 0)  # p is 1/32 for this pair alone, and three times that among three
    gate(*(next(folder.glob("*-openai-a-*")) for folder in (slightly, good)), 1)
    fewer = night("fewer", 0, "a", "b")
    assert "openai/c on imagegen (dots.csv): A has no such pair" in gate(fewer, good, 1).stderr
    assert "only in A" in gate(good, fewer, 0).stdout
    answer = server.answer
    server.answer = lambda call: error(400) if call.prompt == "Dot 3" else answer(call)
    assert "stays out of rankings" in gate(night("unfinished", 0), good, 1).stderr
    assert "several labels" in gate("runs/night", good, 2).stderr


def test_a_rise_in_a_metric_that_counts_faults_is_a_regression(lab, server, monkeypatch, no_site):
    none = realitybench.sweep(lab("a"), label="many")
    server.broken = {("a", f"Dot {n}") for n in range(ITEMS)}
    new, old = none.folder, realitybench.sweep(lab("a"), label="few").folder
    assert realitybench.compare(new, old).no_worse
    monkeypatch.setattr("realitybench.imagegen.suite.Imagegen.lower_is_better", ("capability",))
    assert realitybench.compare(new, old).worse and realitybench.compare(old, new).no_worse


@pytest.mark.usefixtures("no_site")
def test_a_name_pairs_checkpoints_whose_model_changes(lab, server):
    def night(label):
        model = {"model": f"openai/{label}", "name": "candidate", "base_url": server.url}
        return realitybench.sweep(lab(model), label=label, out=label.upper()).pairs[0].folder

    assert Manifest.read(night("old")).name == "candidate (old)"
    night("new")
    assert realitybench.compare("NEW", "OLD").no_worse


def test_pairs_that_cannot_be_are_left_out_with_the_reason(lab, server):
    at = {"base_url": server.url}
    models = (
        {"model": "openai/writer", "via": "svg", "size": "64x64", **at},
        {"model": "openai/painter", "via": "images", **at},
        {"model": "openai/reader", "max_tokens": 99, **at},
        {"model": "openai/coder", "suites": ["web"], **at},
        {"model": "fal/painter", **at},
    )
    plan = realitybench.sweep(lab(*models, more=[{"suite": "web"}]), dry_run=True)
    assert {(model, suite[:3]): why for model, suite, why in plan.left_out} == {
        (
            "openai/reader",
            "ima",
        ): "--max-tokens does not apply to --via images (a text model takes --via svg)",
        ("openai/coder", "ima"): "it is not among the model's suites",
        ("openai/painter", "web"): "it draws (via images), and the web suite wants text",
        ("fal/painter", "web"): "fal/ models draw, and the web suite wants text",
    }
    assert len(plan.pairs) == 6


@pytest.mark.parametrize(
    ("model", "suite", "message"),
    [
        ({"base_ulr": "x"}, {}, "models.. number 2: .* did you mean 'base_url'"),
        ({"limit": 3}, {}, r"it belongs in \[\[suites"),
        ({"max_tokens": "many"}, {}, "max_tokens: Input should be a valid integer"),
        ({"suites": ["imagegem"]}, {}, "did you mean 'imagegen'"),
        ({"model": "opnai/b"}, {}, "did you mean 'openai'"),
        ({"model": "openai/a"}, {}, "makes the same run"),
        ({"api_key_env": "PRIVATE_KEY"}, {}, "would send PRIVATE_KEY to 127.0.0.1"),
        ({"api_key_env": "sk-pasted-key"}, {}, "name of an environment variable"),
        ({"send_key": ["PRIVATE_KEY=127.0.0.1"]}, {}, "given on the command line"),
        ({"command": "touch ran"}, {}, "add --allow-commands"),
        ({}, {"judge_modl": "x"}, "there is no key 'judge_modl'"),
        ({}, {"data": "absent.csv"}, "absent.csv"),
        ({}, {"only": {"colour": "red"}}, "no item has the tag"),
        ({}, {"send_key": ["PRIVATE_KEY=127.0.0.1"]}, "given on the command line"),
        ({}, {"judge": "hf/x/y", "judge_param": ["trust_remote_code=true"]}, "stranger's code"),
        (
            {},
            {"judge": "openai/j", "judge_base_url": None, "judge_api_key_env": "PRIVATE_KEY"},
            "would send PRIVATE_KEY",
        ),
    ],
)
def test_a_fault_in_the_file_is_an_error_before_anything_is_paid(
    lab, server, monkeypatch, model, suite, message
):
    monkeypatch.setenv("PRIVATE_KEY", "private-value")
    suite = {name: value or server.url for name, value in suite.items()}
    file = lab("a", {"model": "openai/b", "base_url": server.url, **model}, suite=suite)
    with pytest.raises(InputError, match=message) as raised:
        realitybench.sweep(file)
    assert "sk-pasted" not in str(raised.value)
    assert not server.calls and not Path("runs").exists()


@pytest.mark.usefixtures("no_site")
def test_a_file_sends_only_the_keys_and_runs_only_the_commands_that_are_allowed(
    lab, server, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "the-own-key")
    monkeypatch.setenv("LAB_KEY", "the-lab-key")
    Path("lab/draw.sh").write_text('#!/bin/sh\necho \'<svg><circle r="90" fill="red"/></svg>\'')
    Path("lab/draw.sh").chmod(0o755)
    keyed = {"model": "openai/b", "base_url": server.url, "api_key_env": "LAB_KEY"}
    file = lab("a", keyed, {"model": "cmd/c", "command": "./draw.sh"}, suite={"limit": 1})
    done = realitybench.sweep(file, send_key=["LAB_KEY=127.0.0.1"], allow_commands=True)
    assert [pair.summary.metrics["capability"].value for pair in done.pairs] == [1, 1, 1]
    assert [c.headers.get("authorization") for c in server.calls] == [None, "Bearer the-lab-key"]
    assert "the-lab-key" not in json.dumps(done.as_json())


def test_the_example_is_a_plan_over_all_suites(cli):
    shown = cli("sweep", ROOT / "examples/sweep/nightly.toml", "--dry-run").stdout
    assert all(suite in shown for suite in ("photo", "web", "shapes (tasks.jsonl)", "imagegen"))
    assert "Left out: baseline/blank on photo" in shown
