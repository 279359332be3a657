import json
import os
import re
import resource
import signal
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

from tests.support.progress import without_progress
from tests.support.scenes import BLUE_SQUARE_PNG, EXAMPLES, read_lines, write_tasks
from tests.support.server import chat, error, image, wait_until

pytestmark = pytest.mark.usefixtures("warm")

RESPONSES = Path("run/responses.jsonl")


@pytest.fixture
def command(server, tmp_path):
    data = write_tasks(tmp_path / "tasks.jsonl", 40)
    model = ["--model", "openai/m", "--base-url", server.url]
    return ["run", "shapes", *model, "--data", data, "--out", "run", "--concurrency", 4]


def stall_after(server, answered):
    """Later calls stay in flight. Gives a function that waits for four of those."""
    turns = iter(range(10**6))
    server.answer = lambda call: image() if next(turns) < answered else server.closing.wait()
    return lambda: wait_until(lambda: len(server.calls) == answered + 4)


def asked_twice(server):
    return {prompt for prompt, n in Counter(c.prompt for c in server.calls).items() if n > 1}


def test_after_kill_9_only_what_was_in_flight_is_asked_again(cli, server, command):
    stalled = stall_after(server, 15)
    process = cli.start(*command)
    stalled()
    wait_until(lambda: any(p.stat().st_size for p in Path("run").glob("gradings/*/grades.jsonl")))
    assert "another process is writing" in cli(*command, status=2).stderr
    process.kill()
    process.communicate(timeout=60)  # the pipes close only when its workers have ended too

    stored = {f"prompt {record['item'][1:]}" for record in read_lines(RESPONSES)}
    in_flight = {call.prompt for call in server.calls} - stored
    assert (len(stored), len(in_flight)) == (15, 4)
    server.replies(image())
    summary = cli.json(*command)
    assert (summary["scored"], summary["strict_accuracy"]) == (40, 1)
    assert asked_twice(server) == in_flight
    assert len(server.calls) == 44


def test_ctrl_c_keeps_the_replies_in_flight(cli, server, command):
    turns = iter(range(10**6))
    server.answer = lambda call: (next(turns) < 10 or server.closing.wait()) and image()
    # A shell's background job, which this test may be part of, inherits a deafness to Ctrl-C.
    hearing = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = cli.start(*command, start_new_session=True, preexec_fn=hearing)
    wait_until(lambda: len(server.calls) == 14)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    assert "in flight" in next(without_progress(process.stderr))
    server.closing.set()
    _, said = process.communicate(timeout=60)
    assert process.returncode == 1
    assert [*without_progress(said.splitlines())] == [
        "Interrupted. The same command resumes the run."
    ]
    assert len(read_lines(RESPONSES)) == 14
    assert cli.json(*command)["scored"] == len(server.calls) == 40


def test_a_full_disk_stops_the_run_and_it_resumes(cli, server, command):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    server.replies(image())
    # Python and Numba would leave their caches cut short too.
    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    said = cli(*command, status=1, preexec_fn=little_room, env=env).stderr
    assert "the disk is full" in said
    stored = len(read_lines(RESPONSES))
    assert 0 < stored < 40
    assert len(server.calls) <= stored + 4
    assert cli.json(*command)["scored"] == 40
    assert len(asked_twice(server)) <= 4


def test_no_key_reaches_a_file_or_the_terminal(cli, server, command):
    key = "sk-proj-0123456789abcdef"
    echo = f"You sent {key}"
    server.replies(chat(echo), error(400, echo), error(401, echo))
    flags = ["--via", "svg", "--api-key-env", "MY_KEY", "--concurrency", 1]
    done = cli(*command, *flags, status=1, env={"MY_KEY": key, "OPENAI_API_KEY": "another"})
    assert server.calls[0].headers["authorization"] == f"Bearer {key}"
    assert "Stopped: the server did not accept the API key" in done.stderr
    files = [path.read_text() for path in Path("run").rglob("*") if path.is_file()]
    everything = "".join([done.stdout, done.stderr, *files])
    assert "You sent [key]" in everything
    assert key not in everything


def test_the_headline(cold_cli, server, command):
    server.replies(error(400, code="content_policy_violation"), image(BLUE_SQUARE_PNG), image())
    flags = ["--limit", 10, "--param", "seed=7", "--param", "style=vivid", "--price-call", 0.04]
    shown = cold_cli(*command, *flags).stdout
    assert "Scored 9 of 10; 1 refused" in shown
    assert re.search(r"accuracy: 80.0% \(95% interval 44.*\); 88.9% over the answered items", shown)
    assert "Cost $0.36" in shown
    assert "stays out of rankings" not in shown
    assert (server.calls[0].body["seed"], server.calls[0].body["style"]) == (7, "vivid")


def test_a_dry_run_counts_and_touches_nothing(cli, server, command):
    flags = ["--only", "complexity=1", "--repeats", 3, "--api-key-env", "UNSET_KEY"]
    preview = cli.json(*command, *flags, "--dry-run")
    costs = {"estimated_cost": None, "most_cost": None}
    assert preview == {"items": 20, "requests": 60, "to_ask": 60, "folder": "run", **costs}
    assert "UNSET_KEY" in cli(*command, *flags, status=2).stderr
    assert not server.calls
    assert not Path("run").exists()


def test_items_lists_the_sample_that_a_run_takes(cli, server, command):
    server.replies(image())
    cli(*command, "--limit", 5)
    listed = cli.json("items", "shapes", "--data", "tasks.jsonl", "--limit", 5)
    assert {item["prompt"] for item in listed} == {call.prompt for call in server.calls}
    assert cli("items", "shapes", "--data", "tasks.jsonl").stdout.startswith(
        "t0\tt0.png\tprompt 0\n"
    )


def test_score_regrades_a_run_from_any_directory(cli, server, command, tmp_path):
    server.replies(image())
    cli(*command, "--limit", 5)
    (grades,) = Path("run").glob("gradings/*/grades.jsonl")
    before = read_lines(grades)
    grades.unlink()
    assert cli.json("score", "shapes", tmp_path / "run", cwd=tmp_path.parent)["scored"] == 5
    assert sorted(read_lines(grades), key=json.dumps) == sorted(before, key=json.dumps)
    assert len(server.calls) == 5


def test_compare_says_whether_a_difference_is_real(cli, command):
    data = ["--data", EXAMPLES / "tasks.jsonl"]
    cli("run", "shapes", "--model", "baseline/blank", *data, "--out", "blank")
    cli("run", "shapes", "--model", "baseline/scatter", *data, "--out", "scatter", "--repeats", 3)
    cli("score", "shapes", EXAMPLES / "images", *data, "--out", "drawn")
    assert "The difference is real: B is better" in cli("compare", "blank", "drawn").stdout
    assert "may be chance" in cli("compare", "scatter", "drawn").stdout
    assert "no difference" in cli("compare", "drawn", "drawn").stdout
    result = cli.json("compare", "drawn", "blank")["strict_accuracy"]
    assert (result["difference"], result["real"]) == (pytest.approx(8 / 12), True)
    assert result["p_value"] == pytest.approx(2 / 2**8, abs=0.003)

    cli("run", "shapes", "--model", "baseline/blank", "--data", "tasks.jsonl", "--out", "other")
    assert "different item sets" in cli("compare", "blank", "other", status=2).stderr
    next(Path("blank/gradings").iterdir()).rename("blank/gradings/older")
    assert "not graded alike" in cli("compare", "blank", "drawn", status=2).stderr
