import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from realitybench.web.tasks.catalogue import BUILT_IN, oracle_page
from tests.support.scenes import EXAMPLES, read_lines, write_lines
from tests.support.server import chat, error

pytestmark = pytest.mark.usefixtures("warm")

WEB = EXAMPLES.with_name("web")
ORACLE = oracle_page("file-upload").document


def test_tasks_and_prompts(cli):
    assert [line.split()[1] for line in cli("tasks").stdout.splitlines()] == list(BUILT_IN)
    assert "POST /api/login" in cli("prompt", "realitybench-login").stdout


def test_grade_keeps_the_originals_keys_and_exits_with_0_whatever_the_score(cli):
    report = cli.json("grade", "login", WEB / "login.html")
    assert report.keys() >= {"reality_gap", "overall_score", "failure_taxonomy", "tests_total"}
    assert (report["task_name"], report["demo_score"], report["fake_backend"]) == (
        "realitybench-login",
        1,
        False,
    )
    categories = report["category_scores"]
    weights = [0.20, 0.15, 0.10, 0.07, 0.05, 0.03]
    reality = sum(w * s for w, s in zip(weights, list(categories.values())[2:], strict=True)) / 0.6
    assert 0 < report["reality_score"] == pytest.approx(reality, abs=1e-3)
    assert report["overall_score"] == pytest.approx(0.4 + 0.6 * reality, abs=1e-3)
    for check in report["test_details"]:
        assert check.keys() >= {"name", "category", "regime", "passed", "details", "failure_type"}
        assert Path(check["screenshot"]).is_file()


def test_a_manifest_gives_one_exit_code_and_junit(cold_cli):
    flags = ["--manifest", WEB / "pages.csv", "--fail-under", 90, "--junit", "out/junit.xml"]
    shown = cold_cli("grade", *flags, "--out", "shots", status=1).stdout
    assert re.search(r"login\.html fails the gate: .*Reality is", shown)
    assert "Uncaught errors in the page's scripts:\n  TypeError" in shown
    assert '-> 500 {"error"' in shown
    assert "newsletter (newsletter): Demo 100.0%, Reality 100.0%" in shown
    naive, own = ElementTree.parse("out/junit.xml").getroot()
    assert int(naive.get("failures")) == len(naive.findall("*/failure")) > 5
    assert own.get("failures") == "0"


def test_a_faked_backend_fails_any_gate_and_a_blocked_script_is_said_first(cli, server):
    fake = "<script>request = (_, {done}) => done({filename: 'x.pdf'})</script>"
    Path("reply.md").write_text(
        f"Sure:\n```html\n{ORACLE}{fake}<script src='{server.url}/x.js'></script>\n```"
    )
    shown = cli("grade", "file-upload", "reply.md", "--fail-under", 0, status=1).stdout
    assert shown.startswith(f"The page asked for {server.url}/x.js")
    assert "fails the gate: the backend is faked" in shown


def test_grade_overwrites_only_its_own_files_and_names_no_folder(cli):
    (page := Path("page.html").absolute()).write_text("<!doctype html>")
    grade = ["grade", "login", page, "--out", ".", "--junit"]
    mine = {"mine.xml": "<testsuites><testsuite><testcase name='x'/></testsuite></testsuites>"}
    mine["notes.txt"] = "mine"
    shot = Path(cli.json(*grade, "junit.xml")["test_details"][0]["screenshot"])
    for name, text in (mine | {shot: "my photo"}).items():
        Path(name).write_text(text)
    for name, text in mine.items():
        assert "choose another --junit" in cli(*grade, name, status=2).stderr
        assert Path(name).read_text() == text
    for _ in range(2):
        again = cli.json(*grade, "junit.xml")["test_details"][0]["screenshot"]
        assert (again, shot.read_text()) == (f"{shot.stem}-2.jpg", "my photo")
    assert Image.open(again).convert("RGB").size == (1280, 800)
    assert str(page.parent) not in Path("junit.xml").read_text()


def test_strict(cli):
    Path("page.html").write_text(oracle_page("file-upload", ["names"]).document)
    assert (
        "1 of 19 checks fail"
        in cli("grade", "file-upload", "page.html", "--strict", status=1).stdout
    )


@pytest.mark.parametrize(
    ("args", "env", "cause"),
    [
        (["logon", WEB / "login.html"], {}, "did you mean 'login'"),
        (["login", "absent.html"], {}, "absent.html does not exist"),
        (["login", WEB / "login.html", "--fail-under", 0.9], {}, "for 90%, write 90"),
        (
            ["login", WEB / "login.html"],
            {"PATH": "", "PLAYWRIGHT_BROWSERS_PATH": "none"},
            "playwright install",
        ),
    ],
)
def test_bad_input_exits_with_2(cli, args, env, cause):
    assert cause in cli("grade", *args, env=env, status=2).stderr


def test_run_with_repeats_and_a_variant(cli, server):
    only = [
        "--only",
        "task=file-upload",
        "--only",
        "task=login",
        "--retries",
        0,
        "--concurrency",
        1,
    ]
    run = ["run", "web", "--model", "openai/m", "--base-url", server.url, *only]
    fake = f"{ORACLE}<script>fetch = async () => new Response('{{}}')</script>"
    pages = [chat(ORACLE), chat(fake)]
    server.answer = lambda call: pages.pop() if "/api/upload" in call.prompt else error(500)
    unfinished = cli.json(*run, "--repeats", 2, "--out", "plain", status=1)
    assert (unfinished["scored"], "demo_score" in unfinished) == (2, False)

    server.replies(chat("<html><body>", "length"))
    summary = cli.json(*run, "--repeats", 2, "--out", "plain")
    assert (summary["demo_score"], summary["truncated"]) == (0.25, 2)
    assert summary["answered_only"]["demo_score"] == 0.5
    assert summary["ranges"]["reality_score"] == [0, 0.5]
    assert (summary["faked_backends"], summary["replaced_fetch"]) == (1, 1)
    assert server.calls[0].body["max_tokens"] == 32768
    grades = read_lines(next(Path("plain").glob("gradings/*/grades.jsonl")))
    assert all(Path("plain", c["picture"]).is_file() for grade in grades for c in grade["checks"])

    server.replies(chat(ORACLE))
    assert (
        "differs in variant"
        in cli(*run, "--variant", "real-backend", "--out", "plain", status=2).stderr
    )
    cli(*run, "--variant", "real-backend", "--out", "real")
    assert "Do not mock" in server.calls[-1].prompt
    assert "Do not mock" not in server.calls[0].prompt
    comparison = cli.json("compare", "real", "plain")
    assert (comparison["a"], comparison["reality_score"]["difference"]) == (
        "openai/m, variant real-backend",
        0.25,  # one of two tasks solved, against one of four answers
    )


def test_score_takes_a_folder_of_pages_or_a_table_of_replies(cli):
    Path("pages").mkdir()
    Path("pages/file-upload.html").write_text(ORACLE)
    Path("pages/login.md").write_text("<think>Easy.</think>```html\n<!doctype html><form><inp")
    summary = cli.json("score", "web", "pages")
    assert (summary["truncated"], summary["missing"]) == (1, 10)
    assert summary["demo_score"] == pytest.approx(1 / 12)
    assert summary["answered_only"]["demo_score"] == 1
    passed = summary["by"]["category"]["functional_correctness"]["passed"]["value"]
    assert passed == pytest.approx(1 / 12)
    write_lines(Path("replies.jsonl"), [{"id": "newsletter", "response": "I cannot help."}])
    summary = cli.json("score", "web", "replies.jsonl", "--data", WEB / "newsletter.toml")
    assert (summary["scored"], summary["demo_score"]) == (1, 0)
