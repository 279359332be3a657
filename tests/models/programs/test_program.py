import json
import shlex
import shutil
import signal
import sys
from pathlib import Path
from threading import Event

import psutil
import pytest

import realitybench
from realitybench import InputError, Outcome
from realitybench.core.errors import StopRun
from realitybench.core.io import file_trees
from realitybench.core.registry import load_suite
from realitybench.core.settings import ModelOptions
from realitybench.core.store.responses import Responses
from realitybench.core.types import Item, Request
from realitybench.core.workers import remote_files
from realitybench.models.names import choose_model
from realitybench.models.programs.program import CommandLine
from tests.support.quiz import Quiz
from tests.support.scenes import RED_CIRCLE_PNG
from tests.support.server import wait_until

pytestmark = pytest.mark.usefixtures("warm")

HERE = "$REALITYBENCH_FOLDER"
SVG = '<svg><circle cx="256" cy="256" r="110" fill="red"/></svg>'
# It notes its own id, a child's, and that of a daemon in a session of its own.
FAMILY = (
    f"(setsid sleep 600 & echo $! > {HERE}/pids); sleep 600 & "
    f"echo $! $$ >> {HERE}/pids; touch {HERE}/started"
)


def ask(suite, command, item=None, **options):
    model = choose_model(
        "cmd/x", load_suite(suite), ModelOptions(**options), CommandLine(command, Path())
    )
    model.prepare()
    return model.respond(Request(item or Item("a", "The prompt."), stopping=Event()))


def run(command, **options):
    options = {"data": "1", "workers": 1, "out": "run", **options}
    return realitybench.run(Quiz(), "cmd/x", command=command, **options)


def survivors():
    pids = list(map(int, Path("pids").read_text().split()))
    assert len(pids) == 3
    return list(filter(psutil.pid_exists, pids))


def test_it_gets_the_prompt_and_nameless_images_and_nothing_else():
    (item,) = realitybench.items("photo", limit=1)
    text = ask(
        "photo", "cmp - prompt.txt && ls -A && cat prompt.txt; echo $PYTHONSAFEPATH", item
    ).text
    listed = "input-1.jpg\nprompt.txt\n"
    assert text == f"{listed}{item.prompt}\n\nAttached, in this folder: input-1.jpg"


def test_a_site_is_what_it_leaves_without_what_is_installed_hidden_or_outside():
    Path("private").write_text("private")
    left = ask(
        "web",
        "mkdir build node_modules .git; ln -s build dist; echo source > index.html; echo built > "
        f"dist/index.html; touch node_modules/a .git/b .env; ln -s {HERE}/private dist/link; "
        f"ln -s {HERE} dist/out; ln -s .. dist/round; mkfifo dist/pipe; echo Done.",
    )
    assert (left.outcome, left.site, left.reasoning) == (Outcome.ANSWERED, "dist", "Done.")
    assert set(left.files) == {"index.html", "build/index.html", "dist/index.html"}
    assert ask("web", f"ln -s {HERE}/private index.html; echo '<p>'").text == "<p>"
    assert ask("photo", "echo page > index.html; echo said").text == "said"


def test_an_answer_that_is_too_large_or_unreadable_is_the_programs_fault(monkeypatch):
    monkeypatch.setattr(file_trees, "MOST_BYTES", 1000)
    big = "head -c 2000 /dev/zero > big; "
    assert ask("web", big + "echo page > index.html").outcome is Outcome.TRUNCATED
    assert ask("web", big + "mkdir dist; echo page > dist/index.html").site == "dist"
    assert ask("web", "touch index.html").outcome is Outcome.EMPTY
    assert ask("shapes", "echo junk > a.png").outcome is Outcome.EMPTY


def test_a_picture_is_left_or_printed():
    Path("dot.png").write_bytes(RED_CIRCLE_PNG)
    for command in (f"cp {HERE}/dot.png out.png; echo Done.", f"cat {HERE}/dot.png"):
        assert ask("shapes", command).image == RED_CIRCLE_PNG
    drawn = ask(
        "shapes", f"grep -q SVG && echo '{SVG}' > a.svg; cp {HERE}/dot.png z.png", via="svg"
    )
    assert drawn.text == SVG and drawn.image not in (None, RED_CIRCLE_PNG)


def test_which_exits_are_wrong_and_which_are_asked_again():
    assert run("true").counts["empty"] == 1
    flaky = f"test -e {HERE}/up || {{ echo overloaded >&2; exit 3; }}; echo yes"
    (problem,) = run(flaky, out="flaky").problems
    assert (problem["status"], problem["detail"]) == (
        "failed",
        "the command exited with 3: overloaded",
    )
    Path("up").touch()
    assert run(flaky, out="flaky").metrics["correct"].value == 1
    with pytest.raises(InputError, match="no such program"):
        run("no-such-agent | cat", out="absent")
    with pytest.raises(StopRun, match="127"):
        ask("web", "cat | no-such-agent")
    with pytest.raises(InputError, match="go together"):
        realitybench.run(Quiz(), "cmd/x", data="1")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands us a daemon")
def test_the_time_limit_ends_every_process_and_a_higher_one_asks_again():
    command = f"{FAMILY}; test -e {HERE}/quick || wait; echo yes"
    assert run(command, timeout=2).counts["truncated"] == 1
    assert not survivors()
    Path("quick").touch()
    assert run(command, timeout=2).counts["truncated"] == 1
    assert run(command, timeout=60).scored == 1
    assert not survivors()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands us a daemon")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_ending_the_run_ends_every_process_and_stores_no_answer(cold_cli, how):
    flags = "--judge", "baseline/always-pass", "--limit", 1, "--out", "run"
    run = "run", "imagegen", "--model", "cmd/x", "--command", f"{FAMILY}; wait", *flags
    # A background job's processes inherit a SIGINT that is ignored.
    process = cold_cli.start(*run, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(Path("started").exists)
    process.send_signal(how)
    process.communicate(timeout=30)
    wait_until(lambda: not survivors(), 10)
    assert not Responses(Path("run")).answers


def test_no_secret_of_the_command_line_is_stored_or_shown(cli):
    script = (
        'echo "$0 $1 $2 $TOKEN" | tee log.txt >&2; cat log.txt; test -e $REALITYBENCH_FOLDER/up'
    )
    command = f"TOKEN=hunter2-one sh -c {shlex.quote(script)} x --api-key hunter2-two"
    flags = "--model", "cmd/x", "--command", command, "--limit", 1, "--out", "run"
    words = "run", "imagegen", "--judge", "baseline/always-pass", *flags
    failed = cli(*words, status=1)
    assert "--api-key [key] [key]" in failed.stderr
    Path("up").touch()
    shown = cli(*words), cli(*words[:7], "echo hunter2-other", *words[8:], status=2), failed
    stored = b"".join(path.read_bytes() for path in Path("run").rglob("*") if path.is_file())
    assert b"hunter2" not in stored and "hunter2" not in "".join(s.stdout + s.stderr for s in shown)
    kept = ask("web", "echo 'basic functionality, key handling' > index.html")
    assert kept.files == {"index.html": b"basic functionality, key handling\n"}


def test_a_site_is_graded_mended_in_a_second_turn_stored_and_sent_to_a_worker(cli):
    (item,) = realitybench.items("web", limit=1)
    Path("good.html").write_text(load_suite("web").baselines["oracle"](Request(item)).text)
    command = (
        f"echo x >> {HERE}/calls; mkdir -p dist; if test -s feedback.txt && test -e notes; "
        f"then cp {HERE}/good.html dist/index.html; "
        "else echo '<p>' | tee notes > dist/index.html; fi"
    )
    words = "run", "web", "--model", "cmd/x", "--command", command, "--limit", 1, "--workers", 1
    assert cli.json(*words)["reality_score"] == 0
    done = cli.json(*words, "--turns", 2)
    assert [turn["reality_score"] for turn in done["turns"]] == [0, 1]
    assert cli.json(*words, "--turns", 2)["finished"]
    assert Path("calls").read_text() == "x\nx\n"
    assert Path(done["folder"], "report.html").exists()

    moved = Path(shutil.move(done["folder"], "moved"))
    answer = Responses(moved).get((item.id, 0, 1))
    packed = remote_files.pack(lambda sent: (sent.site / "index.html").read_text(), (answer,))
    shutil.rmtree(answer.site)
    assert remote_files.result_of(remote_files.do(packed)) == Path("good.html").read_text()
    assert Responses(moved).get((item.id, 0, 1)).outcome is Outcome.FAILED
    assert json.loads((moved / "run.json").read_text())["settings"]["command"] == "[withheld]"
