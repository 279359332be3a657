"""No dollar is spent past the cap, and no answer that is paid for is lost."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import realitybench
from realitybench import InputError
from realitybench.core.run import pacing
from realitybench.core.run.list_prices import list_price
from realitybench.core.types import Outcome, Response
from tests.support.quiz import Quiz, run_quiz
from tests.support.server import chat, error, image, wait_until

pytestmark = pytest.mark.usefixtures("warm")

OUT = Path("run")
PRICES = {"input": 0, "output": 1000}  # a dollar for 1,000 tokens


def using(tokens, **more):
    return chat(usage={"prompt_tokens": 1000, "completion_tokens": tokens}, **more)


def test_a_listed_model_has_its_price_unless_one_is_given(server):
    server.replies(using(1000))
    listed = run_quiz(server, OUT, 2, model="openai/gpt-6-luna").cost
    assert listed == pytest.approx(2 * 0.0006)
    assert run_quiz(server, OUT, 2, model="openai/gpt-6-luna", **PRICES).cost == pytest.approx(2)


def test_cached_tokens_are_cheaper_and_open_weights_have_no_price():
    price = list_price({"model": "openai/gpt-6-luna", "base_url": "http://127.0.0.1"})
    fresh, cached = (
        Response(Outcome.ANSWERED, input_tokens=9000, cached_tokens=n) for n in (0, 9000)
    )
    assert 0 < price(cached) < price(fresh) / 2
    assert not list_price({"model": "openai/gpt-oss-20b", "base_url": "http://127.0.0.1"})


def test_a_dry_run_estimates_the_cost_or_says_that_it_cannot(cli, server):
    dry = "run", "photo", "--base-url", server.url, "--dry-run", "--model"
    found = cli.json(*dry, "openai/gpt-6-luna")
    assert 0 < found["estimated_cost"] < found["most_cost"] < 55 * 0.005
    assert cli.json(*dry, "openai/m", "--price-call", 2)["most_cost"] == 110
    assert "No price is known" in cli(*dry, "openai/m").stdout
    server.replies(chat())
    assert "cost is unknown" in cli(*dry[:-2], "--model", "openai/m", "--limit", 1).stdout


def test_the_cap_holds_when_replies_grow_dearer_with_many_in_flight(server):
    def answer(call):
        tokens = 10 if len(server.calls) == 1 else min(990, call.body["max_tokens"])
        return using(tokens, finish="stop" if tokens in (10, 990) else "length")

    server.answer = answer
    summary = run_quiz(server, OUT, 50, max_cost=3.5, max_tokens=1000, **PRICES)
    assert (summary.scored, summary.cost) == (4, pytest.approx(2.98))
    assert "--max-cost" in summary.stopped


def test_a_reply_that_the_cap_cut_off_is_not_the_models_wrong_answer(server):
    server.answer = lambda call: using(call.body["max_tokens"], finish="length")
    summary = run_quiz(server, OUT, 5, max_cost=0.5, **PRICES)
    assert [call.body["max_tokens"] for call in server.calls] == [500]
    assert (summary.cost, summary.counts["truncated"], summary.metrics) == (0.5, 0, {})
    server.replies(using(10))
    assert run_quiz(server, OUT, 5).scored == 5


@pytest.mark.parametrize("prices", [{"call": 1}, PRICES | {"max_tokens": 1000}])
def test_a_call_that_may_have_been_billed_counts_against_the_cap(server, prices):
    server.replies(error(504))
    summary = run_quiz(server, OUT, 10, max_cost=3, **prices)
    assert (len(server.calls), "--max-cost" in summary.stopped) == (3, True)
    run_quiz(server, OUT, 10, max_cost=3, **prices)
    assert len(server.calls) == 3


class Clock:
    """Stands in for time and for the event that a pacer waits on."""

    now = 1.0

    def monotonic(self):
        return self.now

    def is_set(self):
        return False

    def wait(self, seconds):
        self.now += seconds + 1e-9


@pytest.mark.parametrize("refusals_count", [False, True])
@pytest.mark.parametrize(("allowed", "seconds"), [(20, 60), (500, 60), (5, 5)])
def test_a_rate_limit_is_found_and_nearly_used(monkeypatch, allowed, seconds, refusals_count):
    monkeypatch.setattr(pacing, "time", clock := Clock())
    monkeypatch.setattr(pacing, "FIRST_PAUSE", 0.5)
    pacer, counted, done, refused = pacing.Pacer(clock), [], 0, 0
    while done < 20 * allowed:
        pacer.wait()
        start = pacer.start()
        clock.now += 0.01
        counted = [at for at in counted if at > start - seconds]
        if is_taken := len(counted) < allowed:
            pacer.accepted(start)
        else:
            pacer.refused(start, None, True)
        counted += [start] * (is_taken or refusals_count)
        done, refused = done + is_taken, refused + (not is_taken)
    assert clock.now < 20 * seconds / 0.7
    assert refused < 0.25 * done


def test_a_run_gets_through_a_rate_limit_and_gives_up_on_one_that_never_passes(server):
    server.answer = lambda call: chat() if len(server.calls) % 3 else error(429)
    assert run_quiz(server, OUT, 30).scored == 30
    server.replies(error(429))
    assert "does not pass" in run_quiz(server, Path("other"), 30).stopped


@pytest.mark.parametrize("out", [None, OUT])
def test_a_higher_token_limit_asks_again_only_for_what_was_cut_off(server, out):
    def answer(call):
        is_long = call.prompt.endswith("0") and call.body["max_tokens"] < 500
        return chat("yes", "length" if is_long else "stop")

    server.answer = answer
    assert run_quiz(server, out, 4, max_tokens=300).counts["truncated"] == 1
    for _ in range(2):
        assert run_quiz(server, out, 4, max_tokens=900).scored == 4
    assert [call.prompt for call in server.calls[4:]] == ["question 0"]


def test_more_turns_in_the_same_folder_go_on_from_its_answers(server):
    server.replies(chat("no"), chat("yes"))
    run_quiz(server, OUT)
    assert run_quiz(server, OUT, turns=2).tallies["mended"] == 1
    assert len(server.calls) == 2


@pytest.mark.parametrize("medium", ["text", "image"])
def test_a_run_that_is_renamed_keeps_its_replies_and_leaves_its_successor_alone(
    server, other_server, medium
):
    def answer(call):
        OUT.rename("kept")
        run_quiz(other_server, OUT, model="openai/other")
        return chat("yes") if medium == "text" else image()

    server.answer = answer
    other_server.replies(chat("no"))
    with pytest.raises(InputError, match="was moved"):
        run_quiz(server, OUT, suite=Quiz(medium=medium))
    assert run_quiz(server, Path("kept"), suite=Quiz(medium=medium)).metrics["correct"].value == 1
    assert len(server.calls) == 1
    assert realitybench.score(Quiz(), OUT, workers=1).metrics["correct"].value == 0


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_a_folder_that_cannot_be_written_is_found_before_any_call(cold_cli, server):
    (OUT / "artifacts").mkdir(0o555, parents=True)
    run = "run", "photo", "--model", "openai/m", "--base-url", server.url, "--out", OUT
    unprivileged = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] * (
        os.geteuid() == 0
    )
    program = Path(sys.executable).with_name("realitybench")
    done = subprocess.run([*unprivileged, program, *run], capture_output=True, text=True)
    assert (done.returncode, "cannot be written" in done.stderr, server.calls) == (2, True, [])


def test_one_ctrl_c_waits_for_every_call_in_flight(cold_cli, server):
    go = threading.Event()
    server.answer = lambda call: go.wait(60) and chat()
    run = (
        "run",
        "photo",
        "--model",
        "openai/m",
        "--base-url",
        server.url,
        "--limit",
        3,
        "--out",
        OUT,
    )
    process = cold_cli.start(*run, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: len(server.calls) == 3)
    process.send_signal(signal.SIGINT)
    assert "Waiting for the 3 calls" in process.stderr.readline()
    go.set()
    process.communicate(timeout=60)
    assert json.loads(cold_cli(*run, "--dry-run", "--json").stdout)["to_ask"] == 0
