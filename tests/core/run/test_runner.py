import json
import threading
import time
from collections import Counter
from email.utils import formatdate
from pathlib import Path

import pytest

from realitybench import InputError, score
from tests.support.quiz import Quiz, run_quiz
from tests.support.scenes import read_lines
from tests.support.server import HANG_UP, Reply, chat, error, wait_until

pytestmark = pytest.mark.usefixtures("warm")

OUT = Path("run")


def by_number(*replies):
    return lambda call: replies[int(call.prompt.split()[-1])]


def test_outcomes_stay_distinct_and_only_failures_are_asked_again(server):
    fine = [chat("yes"), chat("yes"), chat("no")]
    server.answer = by_number(
        *fine, chat("yes", "length"), chat(None, refusal="I won't"), chat(""), error(503)
    )
    summary = run_quiz(server, OUT, 7, retries=1)
    assert {status: n for status, n in summary.counts.items() if n} == {
        "scored": 3,
        **dict.fromkeys(("truncated", "refused", "empty", "failed"), 1),
    }
    assert summary.answered_only["correct"].value == 2 / 3
    assert summary.metrics["correct"].value == 2 / 6  # the failure is in neither
    assert not summary.finished
    assert not summary.rankable

    server.calls.clear()
    server.replies(chat("yes"))
    summary = run_quiz(server, OUT, 7)
    assert [call.prompt for call in server.calls] == ["question 6"]
    assert (summary.finished, summary.metrics["correct"].value) == (True, 3 / 7)
    (stored,) = OUT.glob("gradings/*/summary.json")
    stored = json.loads(stored.read_text())
    assert (stored["correct"], stored["answered_only"]) == (3 / 7, {"correct": 3 / 4})


@pytest.mark.parametrize(
    ("others", "rankable"),
    [([error(400)], True), ([error(400)] * 2, False), ([chat(None, refusal="no")] * 20, True)],
)
def test_only_faults_that_are_not_the_models_unrank_a_run(server, others, rankable):
    server.answer = by_number(*others, *[chat()] * 20)
    assert run_quiz(server, OUT, 20).rankable == rankable


def test_limit_and_repeats_grow_without_paying_twice(server):
    server.replies(chat())
    assert run_quiz(server, OUT, 20, limit=5).total == 5
    assert run_quiz(server, OUT, 20, limit=8, repeats=2, concurrency=3).scored == 16
    assert run_quiz(server, OUT, 20, limit=2).total == 2
    assert list(Counter(call.prompt for call in server.calls).values()) == [2] * 8
    assert score(Quiz(), OUT, workers=1).scored == 16


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"model": "openai/other"}, "model ('openai/m' there, 'openai/other' here)"),
        ({"items": 3}, "items"),
        ({"params": {"temperature": 0}}, "params (none there, {'temperature': 0} here)"),
        ({"max_tokens": 100}, "max_tokens"),
        ({"base_url": "http://127.0.0.1:1/v1"}, "base_url"),
    ],
)
def test_a_folder_of_another_identity_is_refused_and_untouched(server, change, named):
    server.replies(chat())
    run_quiz(server, OUT)
    before = {path: path.read_bytes() for path in OUT.rglob("*.json*")}
    with pytest.raises(InputError) as caught:
        run_quiz(server, OUT, **change)
    assert named in str(caught.value)
    assert before == {path: path.read_bytes() for path in OUT.rglob("*.json*")}


def test_default_folders_differ_by_identity_and_by_nothing_else(server):
    server.replies(chat())
    first = run_quiz(server, None, 2).folder
    assert first.parent == Path("runs")
    assert run_quiz(server, None, 2, limit=1, concurrency=2, call=1.0).folder == first
    assert run_quiz(server, None, 2, params={"seed": 1}).folder != first


def test_a_mistyped_first_try_does_not_claim_the_folder(server):
    server.replies(error(404, "no such model"), chat())
    assert "no such model" in run_quiz(server, OUT, model="openai/typo").stopped
    assert run_quiz(server, OUT).scored == 1


def test_a_newer_format_is_refused(server):
    server.replies(chat())
    run_quiz(server, OUT)
    (OUT / "run.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="upgrade"):
        run_quiz(server, OUT)


def test_a_torn_record_is_asked_again_and_does_not_inherit_its_grade(server):
    server.replies(chat("yes"))
    run_quiz(server, OUT, 3)
    responses = OUT / "responses.jsonl"
    responses.write_bytes(responses.read_bytes()[:-20])
    server.replies(chat("no"))
    assert run_quiz(server, OUT, 3).metrics["correct"].value == 2 / 3
    assert len(server.calls) == 4
    assert len(read_lines(responses)) == 3


def test_regrading_keeps_the_earlier_grading_and_asks_nothing(server):
    server.replies(chat())
    run_quiz(server, OUT, 3)
    assert score(Quiz({"version": "2"}), OUT, workers=1).scored == 3
    assert [len(read_lines(path)) for path in OUT.glob("gradings/*/grades.jsonl")] == [3, 3]
    assert len(server.calls) == 3
    with pytest.raises(InputError, match="does not hold the items"):
        score(Quiz(), OUT, data="4", workers=1)


@pytest.mark.parametrize("text", ["crash the worker", "break the grader"])
def test_a_graders_fault_is_unscored_and_not_wrong(server, text):
    server.answer = by_number(chat(), chat(text), chat())
    summary = run_quiz(server, OUT, 3)
    assert (summary.scored, summary.counts["unscored"], summary.finished) == (2, 1, False)
    assert summary.metrics["correct"].value == 1


@pytest.mark.parametrize(
    "passing",
    [
        *(error(status) for status in (408, 409, 429, 500, 502, 503, 529)),
        error(200, code=502),
        Reply("<html>gateway</html>"),
        Reply({"id": "no choices"}),
        Reply(chat("ye", "insufficient_system_resource")),
        error(200, "Moderation service timed out"),
        Reply({"choices": [{"finish_reason": "error", "message": {"content": "ye"}}]}),
        Reply({"choices": [{"error": {"code": 503}, "message": {"content": "ye"}}]}),
        Reply([{"error": {"code": 429, "message": "You exceeded your current quota"}}], 429),
        Reply(b'{"choices', headers={"content-length": 500, "connection": "close"}),
        HANG_UP,
    ],
)
def test_a_passing_failure_is_retried(server, passing):
    server.replies(passing, chat())
    assert run_quiz(server, OUT).metrics["correct"].value == 1
    assert len(server.calls) == 2


def test_a_timeout_is_a_failure_and_never_a_wrong_answer(server):
    server.answer = lambda call: server.closing.wait()
    summary = run_quiz(server, OUT, timeout=0.1, retries=2)
    assert (summary.counts["failed"], len(server.calls)) == (1, 2)  # each may have been billed
    assert not summary.metrics
    assert not summary.answered_only


@pytest.mark.parametrize(
    "asking",
    [
        lambda: error(429, headers={"Retry-After": "1"}),
        lambda: error(503, headers={"retry-after-ms": "1000", "Retry-After": "9999"}),
        lambda: error(429, headers={"Retry-After": formatdate(time.time() + 2, usegmt=True)}),
        lambda: error(429, details=[{"retryDelay": "1s"}]),
    ],
)
def test_retry_after_is_honoured(server, asking):
    server.answer = lambda call: asking() if len(server.calls) == 1 else chat()
    assert run_quiz(server, OUT).scored == 1
    assert server.calls[1].at - server.calls[0].at >= 0.99


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (error(401, "Incorrect API key"), "API key"),
        (error(403, "This account was flagged and is suspended"), "API key"),
        (Reply([{"error": {"code": 400, "message": "API key not valid."}}], 400), "API key"),
        (error(429, code="insufficient_quota"), "quota"),
        (error(402, "Insufficient credits"), "credit"),
        (error(200, code=402), "credit"),
        (error(429, details=[{"quotaId": "GenerateRequestsPerDayPerProject"}]), "quota"),
        (error(429, headers={"Retry-After": "7200"}), "120 minutes"),
        (Reply("", 301, {"location": "/elsewhere"}), "redirects"),
    ],
)
def test_what_waiting_cannot_mend_stops_the_run_at_once_and_resumably(server, reply, reason):
    server.replies(chat(), chat(), reply)
    summary = run_quiz(server, OUT, 50, concurrency=1)
    assert reason in summary.stopped
    assert (summary.scored, summary.counts["pending"], len(server.calls)) == (2, 48, 3)
    server.replies(chat())
    assert run_quiz(server, OUT, 50).scored == 50
    assert len(server.calls) == 51


def test_replies_in_flight_at_a_stop_are_kept(server):
    together = threading.Barrier(4)

    def answer(call):
        if together.wait(30) == 0:
            return error(402)
        time.sleep(0.5)
        return chat()

    server.answer = answer
    summary = run_quiz(server, OUT, 50, concurrency=4)
    assert (summary.scored, len(server.calls)) == (3, 4)


def test_a_dead_server_stops_the_run_but_bad_items_do_not_block_it(server):
    server.replies(error(400, "unknown field 'store'"))
    assert "20 items in a row" in run_quiz(server, OUT, 100, concurrency=1).stopped
    assert len(server.calls) == 20
    bad = {call.prompt for call in server.calls}
    server.answer = lambda call: error(400) if call.prompt in bad else chat()
    summary = run_quiz(server, OUT, 100)
    assert (summary.scored, summary.counts["failed"], summary.stopped) == (80, 20, None)


def test_the_cost_cap_holds_with_many_in_flight_and_across_attempts(server):
    server.replies(chat(usage={"cost": 0.1}))
    summary = run_quiz(server, OUT, 50, max_cost=0.5)
    assert "--max-cost" in summary.stopped
    assert (len(server.calls), summary.cost) == (5, pytest.approx(0.5))
    assert run_quiz(server, OUT, 50, max_cost=0.5).scored == 5
    assert run_quiz(server, OUT, 50, max_cost=5).finished
    assert len(server.calls) == 50


def test_a_cap_without_a_price_stops_and_prices_apply_to_earlier_calls(server):
    server.replies(chat(usage={"prompt_tokens": 1000, "completion_tokens": 100}))
    summary = run_quiz(server, OUT, 4, max_cost=1)
    assert ("--price-input" in summary.stopped, summary.cost, summary.scored) == (True, None, 1)
    assert run_quiz(server, OUT, 4, max_cost=1, input=2, output=10).cost == pytest.approx(0.012)
    assert run_quiz(server, OUT, 4).cost == pytest.approx(0.012)


def test_sixteen_are_in_flight_by_default(server):
    together = threading.Barrier(16)
    server.answer = lambda call: together.wait(30) * 0 or chat()
    assert run_quiz(server, OUT, 32, retries=0).scored == 32


def test_grading_overlaps_asking(server):
    def answer(call):
        if len(server.calls) == 2:
            wait_until(lambda: any(p.stat().st_size for p in OUT.glob("gradings/*/grades.jsonl")))
        return chat()

    server.answer = answer
    assert run_quiz(server, OUT, 2, concurrency=1, retries=0).scored == 2


def test_a_reply_without_usage_counts_at_the_mean(server):
    server.replies(chat(usage={"cost": 1}), chat(), chat(usage={"cost": 1}))
    summary = run_quiz(server, OUT, 9, max_cost=4, concurrency=1)
    assert (summary.scored, summary.cost) == (4, 4)
