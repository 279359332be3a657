"""The suite as Python callers and runs with turns meet it."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import realitybench
from realitybench.web.browser.backend import SERVER_ERROR
from realitybench.web.browser.chromium import Chromium
from realitybench.web.suite import Web
from realitybench.web.tasks.catalogue import naive_page, oracle_page
from tests.support.server import chat, wait_until

ORACLE = oracle_page("file-upload").document


def item(task="file-upload"):
    return realitybench.items("web", only={"task": task})[0]


def test_any_thread_grades_text_a_file_or_a_folder_in_one_browser(monkeypatch):
    async def in_a_notebook():
        return realitybench.grade("web", item(), ORACLE)

    passing = asyncio.run(in_a_notebook())
    assert (passing.reward, Web().feedback(item(), passing)) == (1, None)
    monkeypatch.setattr(Chromium, "start", None)
    Path("dist").mkdir()
    Path("dist/index.html").write_text(ORACLE)
    with ThreadPoolExecutor(2) as threads:
        paths = [Path("dist"), Path("dist/index.html")]
        grades = threads.map(lambda path: realitybench.grade("web", item(), path), paths)
    assert [grade.reward for grade in grades] == [1, 1]


def test_a_demo_earns_part_of_the_reward_and_a_faked_backend_none():
    naive = realitybench.grade("web", item(), naive_page("file-upload").document)
    assert (naive.scores["demo_score"], naive.reward < 0.8) == (1, True)
    fallback = "const real = fetch; fetch = (...a) => real(...a).catch(() => new Response('{}'))"
    faked = realitybench.grade("web", item(), f"{ORACLE}<script>{fallback}</script>")
    assert (faked.scores["overall_score"] > 0.8, faked.reward) == (True, 0)
    assert "Do not fake it" in Web().feedback(item(), faked)


def test_feedback_says_what_failed_and_hides_the_data():
    page = oracle_page("login", ["sign-in.500", "bad-email"]).document
    echo = "const r = request; request = (n, o) => r(n, {...o, done: () => say('Error: %s')})"
    grade = realitybench.grade(
        "web", item("login"), f"{page}<script>{echo % SERVER_ERROR}</script>"
    )
    told = Web().feedback(item("login"), grade)
    assert "Expected: Sign in: reports a 500" in told
    assert "set email, set password, pressed 'Sign in'" in told
    assert "it sent POST /api/login -> 200" in told
    assert told.endswith("send the whole page again.")
    seen = " ".join(check.observed for check in grade.checks if not check.passed)
    for hidden in ("Upstream", r"([a-z][aeiou]){3}x", '"password"'):
        assert re.search(hidden, seen)
        assert not re.search(hidden, told)
    assert "sign-in." not in told


def test_a_run_killed_between_turns_repeats_no_call(cli, server):
    broken = oracle_page("file-upload", ["names"]).document
    server.answer = lambda call: chat(ORACLE if len(call.body["messages"]) > 1 else broken)
    run = ["run", "web", "--model", "openai/m", "--base-url", server.url, "--turns", 2]
    run += ["--only", "task=file-upload", "--workers", 1, "--out", "run"]
    process, answers = cli.start(*run), Path("run/responses.jsonl")
    wait_until(lambda: answers.exists() and answers.read_text().endswith("\n"))
    process.kill()
    process.wait()
    assert len(server.calls) == 1
    assert cli.json(*run)["reality_score"] == 1
    first, second = (call.body["messages"] for call in server.calls)
    assert (len(first), second[1]["content"]) == (1, broken.strip())
    assert "accessible name" in second[2]["content"]
