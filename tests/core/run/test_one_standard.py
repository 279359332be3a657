"""One run is one model and one standard, and holds no credential."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from realitybench import InputError, score
from realitybench.core.comparison import compare
from realitybench.core.run.selection import Selection
from realitybench.core.store.secrets import comparable, sealed, shown
from realitybench.core.suite import Suite
from realitybench.core.types import Grade
from realitybench.report.site import write_site
from tests.support.judges import (
    LIGHT,
    asked,
    command,
    command_json,
    fair,
    judge_at,
    verdict,
    write_images,
    write_routing,
    write_suite,
)
from tests.support.quiz import Quiz, run_quiz
from tests.support.scenes import write_lines
from tests.support.server import chat, error, image

pytestmark = pytest.mark.usefixtures("warm")

OUT = Path("run")
SECRET = "made-up-0123456789"


def holding(text, folder=OUT):
    return [f.name for f in folder.rglob("*") if f.is_file() and text.encode() in f.read_bytes()]


def scored(source, suite=None, data=None, out=None, **more):
    return score(suite or Quiz(), source, data=data, out=out, workers=1, **more)


def test_a_run_stops_when_another_model_answers_and_is_not_ranked(server):
    server.replies(chat() | {"model": "m-january"})
    assert run_quiz(server, OUT, 9, limit=3).served == {"m-january": 3}
    server.replies(chat() | {"model": "m-june"})
    summary = run_quiz(server, OUT, 9, concurrency=1)
    assert (len(server.calls), "m-june" in summary.stopped) == (4, True)
    summary = run_quiz(server, OUT, 9)
    assert (summary.finished, summary.served) == (True, {"m-january": 3, "m-june": 6})
    assert "several models" in summary.not_ranked


def test_a_run_that_asks_nothing_says_so(server, caplog):
    server.replies(chat())
    run_quiz(server, OUT)
    assert "reused" not in caplog.text
    run_quiz(server, OUT)
    assert "reused" in caplog.text


def test_a_damaged_stored_image_is_our_fault_and_not_a_wrong_answer(server):
    server.replies(image())
    run = "run", "imagegen", "--model", "openai/m", "--base-url", server.url, "--limit", 1
    run = *run, "--judge", "baseline/always-pass", "--out", OUT
    command(*run)
    (stored,) = OUT.glob("artifacts/*.png")
    stored.write_bytes(bytes(stored.stat().st_size))
    shutil.rmtree(OUT / "gradings")
    summary = command_json("score", "imagegen", OUT, status=1)
    assert (summary["failed"], summary["missing"], "capability" in summary) == (1, 0, False)
    assert command_json(*run)["capability"] == 1


@pytest.mark.parametrize("out", [None, OUT])
def test_several_answers_for_one_id_are_repeats(out):
    def imported(*rows):
        write_lines(Path("a.jsonl"), [{"id": name, "response": text} for name, text in rows])
        summary = scored("a.jsonl", data="2", out=out)
        return summary.total, summary.metrics["correct"].value

    rows = [("q0", "yes"), ("q0", "no"), ("q0", "no"), ("q1", "yes")]
    assert imported(*rows) == imported(*reversed(rows)) == (4, pytest.approx(2 / 3))
    assert imported(("q0", "no"), ("q1", "yes")) == (2, 0.5)
    if out:
        assert write_site([out], Path("site"))["rankings"][0]["runs"][0]["rank"] == 1


def test_answers_to_a_sample_are_scored_on_that_sample():
    chosen = Selection(limit=3)
    rows = [{"id": item.id, "response": "yes"} for item in chosen.items(Quiz().items(12))]
    write_lines(Path("a.jsonl"), rows)
    assert scored("a.jsonl", data="12").metrics["correct"].value == 3 / 12
    assert scored("a.jsonl", data="12", limit=3).metrics["correct"].value == 1


class Strict(Suite):
    """As an outside suite is written: its `grader` names an option, and not its code."""

    @dataclass(frozen=True)
    class Options:
        bare: bool = False

    name, medium, max_tokens, headline = "quiz", "text", 10, ("correct",)
    items, summarize = Quiz.items, Quiz.summarize
    grader = property(lambda self: {"bare": str(self.options.bare)})

    def grade(self, item, response):
        return Grade({"correct": float(not self.options.bare)})


def test_a_run_keeps_the_options_that_its_grader_names(server):
    server.replies(chat())
    run_quiz(server, OUT, suite=Strict.with_options({"bare": True}))
    kept = scored(OUT, Strict())
    assert (kept.metrics["correct"].value, len(kept.grader["grader_sha256"])) == (0, 64)
    assert scored(OUT, Strict.with_options({"bare": False})).metrics["correct"].value == 1
    with pytest.raises(InputError, match="did you mean 'bare'"):
        Strict.with_options({"bar": True})


@pytest.mark.parametrize("flag", ["--model", "--data", "--judge"])
def test_a_second_value_for_a_flag_is_an_error(flag):
    given = "run", "imagegen", "--model", "baseline/blank", "--data", "a", "--judge", "a/b"
    assert "2 times" in command(*given, flag, "baseline/other", status=2).stderr


@pytest.mark.parametrize("name", ["responses.jsonl", "judging.json"])
def test_a_users_file_is_not_taken_for_a_runs(server, name):
    OUT.mkdir()
    (OUT / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        run_quiz(server, OUT)
    assert (OUT / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("params", "ending"),
    [
        ({"azure_ad_token": SECRET}, "/v1"),
        ({"extra": {"headers": [SECRET]}}, "/v1"),
        ({}, f"/v1?password={SECRET}"),
        ({}, f"/v1?{SECRET}"),
        ({}, f"/{SECRET}/v1"),
    ],
)
def test_a_run_stores_no_credential_and_still_resumes(server, params, ending):
    server.answer = lambda call: error(400, f"{call.path} {[*map(call.body.get, params)]}")
    given = {"params": params, "base_url": server.url + ending}
    assert run_quiz(server, OUT, 2, limit=1, **given).counts["failed"] == 1
    server.replies(chat())
    run_quiz(server, OUT, 2, limit=1, **given)
    assert run_quiz(server, OUT, 2, **given).scored == 2
    assert (len(server.calls), holding(SECRET)) == (3, [])
    with pytest.raises(InputError, match="another run") as refused:
        run_quiz(server, OUT, 2, **json.loads(json.dumps(given).replace("made", "next")))
    assert "0123456789" not in str(refused.value)


def test_a_credential_that_an_earlier_version_stored_is_sealed_at_no_cost(server):
    server.replies(chat(None, refusal=f"I know {SECRET}"))
    run_quiz(server, OUT, params={"pass": SECRET})
    stored = json.loads((OUT / "run.json").read_text())
    stored["identity"]["params"] = {"pass": SECRET}
    (OUT / "run.json").write_text(json.dumps(stored))
    assert run_quiz(server, OUT, params={"pass": SECRET}).counts["refused"] == 1
    assert (len(server.calls), holding(SECRET)) == (1, [])


@pytest.mark.parametrize(
    "url",
    [
        "https://openrouter.ai/api/v1",
        "http://127.0.0.1:8000/v1",
        "http://[::1]:8000/v1",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "https://acme.openai.azure.com/openai/v1?api-version=2026-01-01",
    ],
)
def test_ordinary_settings_are_shown(url):
    params = {"temperature": 0.7, "seed": 123456, "reasoning": {"effort": "low"}, "think": False}
    identity = {"base_url": url, "params": params}
    assert shown(identity) == sealed(identity) == identity
    assert comparable(sealed(identity)) == comparable(identity)


def test_a_judges_credential_is_not_stored_and_its_replies_are_still_found(server):
    server.answer = fair
    scoring = "score", "imagegen", write_images("images", LIGHT), "--data", write_suite(1)
    command(*scoring, *judge_at(server), "--judge-param", f"pass={SECRET}", "--out", OUT)
    for _ in range(2):
        shutil.rmtree(OUT / "gradings")
        assert command_json("score", "imagegen", OUT)["capability"] == 1
    assert (len(server.calls), holding(SECRET)) == (1, [])


def ranks(*runs):
    (board,) = write_site(list(map(Path, runs)), Path("site"))["rankings"]
    return [run["rank"] for run in board["runs"]]


def judged(out, *flags):
    scoring = "score", "imagegen", write_images("images", *[LIGHT] * 12), "--data", write_suite(12)
    return command_json(*scoring, *flags, "--retries", 0, "--out", out)


@pytest.mark.parametrize("first", [chat("Perhaps."), verdict(True) | {"model": "june"}])
def test_runs_are_not_ranked_apart_by_their_judges(server, other_server, first):
    routing = write_routing(strict=server, lenient=other_server)
    other_server.replies(verdict(True))
    server.replies(verdict(False) | {"model": "january"})
    assert judged("monday", *routing)["capability"] == 0
    server.replies(first)
    assert judged("tuesday", *routing)["capability"] == 1
    assert ranks("monday", "tuesday") == [1, 1]
    compared = compare(Path("monday"), Path("tuesday"))
    assert not compared.differences
    assert "different judges" in compared.notes[0]


def test_non_answers_alone_do_not_rank_runs_whose_judges_differ(server):
    scoring = "score", "imagegen", "--data", write_suite(40), *judge_at(server)
    server.replies(verdict(True) | {"model": "january"})
    command(*scoring, write_images("some", *[LIGHT] * 28), "--out", "a")
    server.answer = lambda call: (
        verdict(int(asked(call).split("?")[0].split()[-1]) >= 28) | {"model": "june"}
    )
    command(*scoring, write_images("all", *[LIGHT] * 40), "--out", "b")
    assert ranks("a", "b") == [1, 1]


def test_part_of_a_credential_and_a_link_under_it_are_not_stored(server):
    url = f"{server.url}/{SECRET}/v1"
    link = {"data": [{"url": f"{url}/files/1.png"}]}
    server.replies(error(400, "x" * 490 + SECRET), link, LIGHT)
    given = {"base_url": url, "params": {"session": f"Bearer {SECRET}"}, "concurrency": 1}
    assert run_quiz(server, OUT, 2, suite=Quiz(medium="image"), **given).scored == 1
    assert (holding(SECRET[:9]), server.calls[-1].path) == ([], f"/{SECRET}/v1/files/1.png")


@pytest.mark.parametrize(("finish", "status"), [("SAFETY", "refused"), ("incomplete", "truncated")])
def test_a_block_under_any_name_is_a_non_answer(server, finish, status):
    server.replies(chat("yes", finish))
    assert run_quiz(server, OUT).counts[status] == 1


def test_a_routing_file_alone_sends_no_key_to_a_strangers_address(server, monkeypatch):
    monkeypatch.setenv("DATABASE_PASSWORD", SECRET)
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    server.answer = fair
    scoring = "score", "imagegen", write_images("images", LIGHT), "--data", write_suite(1)
    command(*scoring, *write_routing(a=server))
    assert "authorization" not in server.calls.pop().headers
    scoring = *scoring, *write_routing('api_key_env = "DATABASE_PASSWORD"', b=server)
    for allowed in ([], ["--send-key", "DATABASE_PASSWORD=other.example"]):
        assert "--send-key DATABASE_PASSWORD=127" in command(*scoring, *allowed, status=2).stderr
    assert not server.calls
    command(*scoring, "--send-key", "DATABASE_PASSWORD=127.0.0.1")
    assert server.calls[0].headers["authorization"] == f"Bearer {SECRET}"
