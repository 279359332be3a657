import json
import signal
import threading
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
from PIL import Image

import realitybench
from realitybench.core.io.images import encode_png
from realitybench.imagegen import judging, selfcheck
from realitybench.imagegen.prompts import read_items
from realitybench.imagegen.verdicts import Decision
from tests.support.judges import (
    BLACK,
    DARK,
    LIGHT,
    asked,
    command,
    command_json,
    fair,
    grey,
    judge_at,
    verdict,
    write_images,
    write_routing,
    write_suite,
)
from tests.support.progress import without_progress
from tests.support.scenes import read_lines
from tests.support.server import Reply, Server, chat, error, image, wait_until

RESPONSES = Path("run/responses.jsonl")


@pytest.fixture
def painter():
    started = Server()
    started.replies(image(LIGHT))
    yield started
    started.close()


def run_of(painter, count=None):
    data = ("--data", write_suite(count)) if count else ()
    return (
        "run",
        "imagegen",
        "--model",
        "openai/m",
        "--base-url",
        painter.url,
        "--out",
        "run",
        *data,
    )


def score_of(*images):
    return "score", "imagegen", write_images("images", *images), "--data", write_suite(len(images))


def grades():
    grading = json.loads(Path("run/run.json").read_text())["grading"]
    return {g["item"]: g for g in read_lines(Path("run/gradings", grading, "grades.jsonl"))}


def test_a_whole_run_survives_its_preferred_judge_failing_midway(painter, server, other_server):
    items = read_items(None).items
    easy = {item.prompt for item in items if item.tags["difficulty"] == ("easy",)}
    painter.answer = lambda call: image(
        LIGHT if call.prompt in easy else DARK, usage={"cost": 0.04}
    )
    left = threading.Semaphore(96)
    server.answer = lambda call: fair(call, 0.001) if left.acquire(False) else error(503)
    other_server.answer = partial(fair, cost=0.002)
    routing = write_routing(preferred=server, fallback=other_server)

    summary = command_json(*run_of(painter), *routing, "--retries", 1)
    assert (summary["scored"], summary["capability"]) == (192, 60 / 192)
    assert {
        level: row["capability"]["value"] for level, row in summary["by"]["difficulty"].items()
    } == {
        "easy": 1,
        **dict.fromkeys(("medium", "hard", "extreme"), 0),
    }
    assert (len(summary["by"]["category"]), len(summary["by"]["subcategory"])) == (6, 21)
    low, high = summary["intervals"]["capability"]
    assert high - low > 0.2  # 64 tests; 192 independent prompts would give 0.13
    assert len(painter.calls) == 192
    assert len(other_server.calls) == summary["decided_by_fallback"] == 96
    assert len(server.calls) < 96 + 2 * 96  # it was given up on
    assert summary["cost"] == pytest.approx(192 * 0.04)
    costs = {judge["model"]: judge["cost"] for judge in summary["judges"]}
    assert costs == pytest.approx({"openai/preferred": 0.096, "openai/fallback": 0.192})
    evidence = [grade["checks"][0]["evidence"] for grade in grades().values()]
    assert Counter(e["judge"] for e in evidence) == {"openai/preferred": 96, "openai/fallback": 96}
    assert all(e["reasoning"].startswith("It is so.") for e in evidence)

    assert (summary["provisional"], summary["rankable"]) == (96, False)

    server.answer = fair  # it is back, and is asked about what the fallback decided
    made = [len(painter.calls), len(server.calls) + 96, len(other_server.calls)]
    summary = command_json(*run_of(painter), *routing)
    assert (summary["decided_by_fallback"], summary["rankable"]) == (0, True)
    assert command_json(*run_of(painter), *routing) == summary
    assert command_json("score", "imagegen", "run", *routing) == summary
    for path in Path("run").glob("gradings/*/grades.jsonl"):
        path.unlink()
    assert command_json("score", "imagegen", "run") == summary
    assert [len(s.calls) for s in (painter, server, other_server)] == made


def test_judges_that_were_down_are_asked_again_and_unclear_ones_are_not(server, other_server):
    server.answer = lambda call: error(500) if "question 0" in asked(call) else chat("Perhaps.")
    other_server.answer = lambda call: (
        fair(call) if "question 2" in asked(call) else chat("VERDICT: PASS", "length")
    )
    score = (
        *score_of(LIGHT, LIGHT, DARK),
        *write_routing(a=server, b=other_server),
        "--out",
        "run",
    )
    summary = command_json(*score, "--retries", 0, status=1)
    assert (summary["scored"], summary["unscored"], summary["capability"]) == (1, 2, 0)
    assert summary["answered_only"]["capability"] == 0
    assert grades()["p2"]["checks"][0]["evidence"]["passed_over"] == [
        "openai/a: the reply does not end with a plain verdict"
    ]

    server.answer = fair
    assert command_json("score", "imagegen", "run", status=1)["unscored"] == 2
    assert (len(server.calls), len(other_server.calls)) == (3, 3)  # no flags, and so no call
    summary = command_json(*score, status=1)
    assert (summary["scored"], summary["unscored"], summary["capability"]) == (2, 1, 0.5)
    assert (len(server.calls), len(other_server.calls)) == (4, 3)


def test_refusals_and_black_images_are_counted_apart_and_not_judged(painter, server):
    ink = Image.new("RGBA", (8, 8))
    ink.putpixel((4, 4), (0, 0, 0, 255))
    refusal = Reply({"error": {"code": "content_policy_violation"}}, 400)
    replies = [refusal, *map(image, (BLACK, grey(1), LIGHT, DARK, encode_png(ink)))]
    painter.answer = lambda call: replies[int(call.prompt.split()[-1])]
    server.answer = fair
    summary = command_json(*run_of(painter, 6), *judge_at(server))
    assert (summary["refused"], summary["black_images"], summary["scored"]) == (3, 2, 3)
    assert (summary["capability"], summary["answered_only"]["capability"]) == (2 / 6, 2 / 3)
    assert len(server.calls) == 3
    assert not any("prompt" in asked(call) for call in server.calls)
    assert "overall" not in summary


def test_a_black_image_that_the_route_has_called_refused_is_counted_too():
    blocked = realitybench.Response(realitybench.Outcome.REFUSED, image=BLACK)
    summary = realitybench.run("imagegen", lambda _: blocked, limit=2, judge="baseline/always-pass")
    assert (summary.counts["refused"], summary.tallies["black_images"]) == (2, 2)
    assert (summary.metrics["capability"].value, summary.answered_only) == (0, {})


def test_a_reply_is_reused_only_for_the_same_image_question_and_judge(server):
    server.answer = fair
    assert command_json(*score_of(LIGHT, LIGHT), *judge_at(server))["capability"] == 1
    assert command_json(*score_of(LIGHT, LIGHT), *judge_at(server))["capability"] == 1
    assert len(server.calls) == 2  # although no --out was given
    score = score_of(LIGHT, DARK)
    assert command_json(*score, *judge_at(server))["capability"] == 0.5
    assert len(server.calls) == 3
    assert "FAIL  question" in command(*score, *judge_at(server), "--explain", "p1").stdout
    command(*score, *judge_at(server), "--judge-param", "temperature=0")
    command(*score, *judge_at(server, "another"))
    command(*score, *judge_at(server))
    assert len(server.calls) == 7
    write_suite(2, question="new question")
    command(*score, *judge_at(server))
    assert len(server.calls) == 9


def test_explaining_an_image_uses_the_reply_in_the_folder_that_out_names(server):
    server.answer = fair
    score = (*score_of(DARK), *judge_at(server), "--out", "run")
    command(*score)
    assert "FAIL  question" in command(*score, "--explain", "p0").stdout
    assert len(server.calls) == 1


def test_the_folder_of_images_does_not_become_the_run():
    score = (*score_of(LIGHT), "--judge", "baseline/always-pass", "--out", "images")
    assert "a folder of its own" in command(*score, status=2).stderr
    assert [path.name for path in Path("images").iterdir()] == ["p0.png"]


def test_a_fault_in_the_judging_is_found_before_anything_is_paid_for(painter, server, other_server):
    routing = write_routing('api_key_env = "NO_SUCH_KEY"', a=server, b=other_server)
    for start in (run_of(painter, 1), score_of(LIGHT)):
        assert "needs a judge" in command(*start, status=2).stderr
        assert "NO_SUCH_KEY" in command(*start, *routing, status=2).stderr
        assert "is no judge" in command(*start, "--judge", "fal/flux", status=2).stderr
        assert "goes with --judge" in command(*start, "--judge-base-url", "x", status=2).stderr
    assert not (painter.calls or server.calls)


def test_the_cost_cap_covers_the_judges_and_does_not_bring_in_the_fallback(
    painter, server, other_server
):
    painter.replies(image(LIGHT, usage={"cost": 1}))
    server.replies(verdict(True, cost=1))
    server.answer_control = lambda call: chat("47", usage={"cost": 1})
    run = (*run_of(painter, 10), *write_routing(a=server, b=other_server))
    summary = command_json(*run, "--max-cost", 12.5, status=1)
    assert len(painter.calls) + len(server.controls) + len(server.calls) == 12
    assert "--max-cost" in summary["stopped"]
    assert (summary["unscored"], summary["pending"]) == (0, 10 - len(server.calls))
    assert command_json(*run)["scored"] == len(painter.calls) == len(server.calls) == 10
    assert not other_server.calls


def test_a_judge_that_states_no_cost_needs_prices_under_a_cap(server):
    server.answer, server.answer_control = fair, lambda call: chat("47")
    score = (*score_of(*[LIGHT] * 4), *judge_at(server), "--max-cost", 1)
    assert "--judge-price-call" in command_json(*score, status=1)["stopped"]
    assert (len(server.controls), len(server.calls)) == (1, 0)
    summary = command_json(*score, "--judge-price-call", 0.4, status=1)
    assert summary["judges"][0]["cost"] == 0.8


def test_judging_overlaps_drawing_within_the_concurrency(painter, server):
    together, in_flight, most = threading.Barrier(2, timeout=30), [], []

    def paint(call):
        if len(painter.calls) > 4:
            wait_until(lambda: server.calls)
        return image(LIGHT)

    def judge(call):
        in_flight.append(call)
        together.wait()
        most.append(len(in_flight))
        together.wait()
        in_flight.pop()
        return fair(call)

    painter.answer, server.answer = paint, judge
    assert command_json(*run_of(painter, 8), *judge_at(server), "--concurrency", 2)["scored"] == 8
    assert max(most) == 2


def test_a_judge_is_left_alone_for_as_long_as_it_asks(server):
    server.replies(Reply({"error": "slow down"}, 429, {"retry-after": "0.3"}), verdict(True))
    assert command_json(*score_of(LIGHT), *judge_at(server))["capability"] == 1
    assert server.calls[1].at - server.calls[0].at >= 0.3


@pytest.mark.parametrize(("ending", "bought_twice"), [(signal.SIGKILL, 2), (signal.SIGTERM, 0)])
def test_an_ended_run_loses_no_reply_that_came(cli, painter, server, ending, bought_twice):
    left = threading.Semaphore(5)
    server.answer = lambda call: (left.acquire(False) or server.closing.wait(60)) and fair(call)
    run = (*run_of(painter, 10), *judge_at(server), "--concurrency", 2)
    process = cli.start(*run)
    wait_until(lambda: len(server.calls) == 7 and RESPONSES.read_text().count("\n") == 16)
    process.send_signal(ending)
    if ending == signal.SIGTERM:
        assert "in flight" in next(without_progress(process.stderr))
    server.closing.set()
    process.communicate(timeout=60)
    assert len(server.calls) == 7
    assert command_json(*run)["scored"] == len(painter.calls) == 10
    assert len(server.calls) == 10 + bought_twice


def test_the_baselines_need_no_key():
    summary = realitybench.run("imagegen", "baseline/blank", limit=4, judge="baseline/always-pass")
    assert (summary.scored, summary.metrics["capability"].value) == (4, 1)
    assert any("says nothing of the model" in note for note in summary.notes)


def test_the_selfcheck_passes_and_catches_a_lenient_reader(monkeypatch):
    found = command_json("selfcheck", "imagegen", "--limit", 3)
    assert (found["oracles"], found["counterfactuals"]) == (3, 3 * (len(selfcheck.CASES) - 1))
    monkeypatch.setattr(judging, "read_verdict", lambda r, _: Decision("PASS" in (r.text or "")))
    assert command_json("selfcheck", "imagegen", "--limit", 1, status=1)["problems"]
