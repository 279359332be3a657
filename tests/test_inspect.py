"""The real Inspect, with its mock model, against our runner on the same replies."""

import io
import json
import math
import subprocess
import sys
from collections import Counter
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai._cli.score import score_command
from inspect_ai._util.config import parse_cli_args
from inspect_ai._util.error import PrerequisiteError
from inspect_ai.log import read_eval_log
from inspect_ai.model import (
    ContentImage,
    ContentReasoning,
    ContentText,
    ModelOutput,
    ModelUsage,
    get_model,
)
from PIL import Image

import realitybench
from realitybench import inspect_tasks
from realitybench.core.registry import load_suite
from realitybench.core.run.selection import Selection
from realitybench.core.types import Outcome
from realitybench.inspect_tasks import context
from realitybench.inspect_tasks.replies import response_of
from realitybench.web.grading import shared_browser
from tests.support.manual import ROOT, command_lines
from tests.support.photo_sets import frame, make_set
from tests.support.scenes import RED_CIRCLE_PNG
from tests.support.server import b64, chat, error

SHAPES = str(ROOT / "examples/shapes/tasks.jsonl")
RED_CIRCLE = '<svg viewBox="0 0 512 512"><circle cx="256" cy="256" r="110" fill="red"/></svg>'
PICTURE = ContentImage(image=f"data:image/png;base64,{b64(RED_CIRCLE_PNG)}")
STOPS = {"stop": "stop", "length": "max_tokens", "content_filter": "content_filter"}
FAILS = None

# A built-in task takes several times as long to grade.
PING = """
format = 1
id = "ping"
name = "Ping"
prompt = "A button that sends POST /api/ping, and shows the number that comes back."
values = { number = "#####" }
controls.ping = { kind = "button", names = ["ping"] }
endpoints.ping = { route = "POST /api/ping", reply = { number = "{number}" } }

[[journeys]]
id = "ping"
name = "ping"
steps = [{ press = "ping" }]
endpoint = "ping"
shows = ["{number}"]
failures = "none"
"""
PAGE = """<!doctype html><p id="out"></p><button onclick="fetch('/api/ping', {method: 'POST'})
.then(r => r.json()).then(r => out.textContent = 'Done: ' + r.number)">Ping</button>"""


@pytest.fixture(autouse=True)
def _contained(warm, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))  # Inspect's traces and buffers
    monkeypatch.setattr(context, "_OPEN", {})
    yield
    forget_items()


def forget_items():
    """As a new process has."""
    for one in context._OPEN.values():
        one.graders.close()  # which hands the warm workers back
    context._OPEN.clear()


def output(content, stop="stop", **more):
    made = ModelOutput.from_content("mockllm", content, stop, **more)
    made.usage = ModelUsage()  # without it, the mock downloads a tokenizer
    return made


def evaluate(suite, answer, epochs=1, **arguments):
    model = get_model("mockllm/model", custom_outputs=answer, memoize=False)
    given = {"task_args": {"workers": 1, **arguments}, "epochs": epochs, "display": "none"}
    (log,) = inspect_ai.eval(f"realitybench/{suite}", model, log_dir="logs", **given)
    return log


def figures(log):
    return {name: metric.value for name, metric in log.results.scores[-1].metrics.items()}


def grades(log):
    return {sample.id: sample.scores["realitybench_grade"] for sample in log.samples}


def on_the_wire(part):
    if part.type == "text":
        return {"type": "text", "text": part.text}
    return {"type": "image_url", "image_url": {"url": part.image}}


class Script:
    """Gives each distinct request the next list of replies, and the same lists to both sides."""

    def __init__(self, replies):
        self._left, self._given, self.asked = list(replies), {}, Counter()

    def __call__(self, messages, max_tokens):
        request = json.dumps([messages, max_tokens])
        if request not in self._given:
            self._given[request] = self._left.pop(0)
        self.asked[request] += 1
        reply = self._given[request][self.asked[request] - 1]
        return (reply, "stop") if isinstance(reply, str) else reply


@pytest.fixture
def both(server):
    """Runs both ways, holds the requests and the figures equal, and gives Inspect's log."""

    def both(suite, replies, ours=None, **arguments):
        script, repeats = Script(replies), len(replies[0])

        def serve(call):
            reply = script(call.body["messages"], call.body["max_tokens"])
            return error(400) if reply is FAILS else chat(*reply)

        def mock(messages, tools, choice, config):
            sent = [
                {
                    "role": m.role,
                    "content": m.text if m.content == m.text else [*map(on_the_wire, m.content)],
                }
                for m in messages
            ]
            if (reply := script(sent, config.max_tokens)) is FAILS:
                raise RuntimeError("the server is down")
            return output(reply[0], STOPS[reply[1]])

        server.answer = serve
        flags = {"base_url": server.url, "repeats": repeats, "concurrency": 1, "workers": 1}
        summary = realitybench.run(suite, "openai/m", **flags, **(ours or arguments))
        asked, script.asked = script.asked, Counter()
        log = evaluate(suite, mock, repeats, **arguments)
        assert script.asked == asked

        wanted = {**summary.tallies, **{name: n for name, n in summary.counts.items() if n}}
        for name, (value, low, high, _) in summary.metrics.items():
            wanted |= {name: value, f"{name}_low": low, f"{name}_high": high}
        for name, estimate in summary.answered_only.items():
            if estimate.value != wanted[name]:
                wanted[f"{name}_answered_only"] = estimate.value
        found = {name: value for name, value in figures(log).items() if not math.isnan(value)}
        assert found == pytest.approx(wanted, abs=1e-12)
        return log

    return both


def verdict(adequate):
    return json.dumps({"adequate": adequate, "reading_in": 4.88, "gap_in": 4.72, "tilted": False})


def photos():
    return make_set([frame(name, acceptable=name in "abc") for name in "abcde"])


def test_photo_has_our_figures_over_epochs_and_when_scored_again(both, monkeypatch, tmp_path):
    yes, no = verdict(True), verdict(False)
    replies = [
        [yes, no, (yes, "length")],
        [f"<think>{no}</think>{yes}", yes, ("", "content_filter")],
        [no, "", FAILS],
        [yes, yes, no],
        [yes, "I cannot tell", f"<think>{yes}"],
    ]
    log = both("photo", replies, data=photos())
    found = figures(log)
    counts = {"scored": 10, "truncated": 2, "refused": 1, "empty": 1, "failed": 1}
    assert counts.items() <= found.items()
    assert 0 < found["f1"] < 1 and found["f1"] < found["f1_answered_only"]
    assert (log.results.scores[0].scored_samples, log.results.scores[0].unscored_samples) == (14, 1)
    assert log.results.headline.metric == "f1"
    assert log.status == "error"  # so that `inspect eval-retry` asks the failed one again

    stored = str(Path(log.location).resolve())
    monkeypatch.chdir(tmp_path / "logs")
    forget_items()
    again = [stored, "--action", "append", "--overwrite", "--display", "none"]
    score_command.main(again, standalone_mode=False)
    rescored = read_eval_log(stored)
    assert len(rescored.results.scores) == 4
    assert figures(rescored) == found


def test_a_photo_goes_out_upright_and_without_its_exif(both):
    data, exif = make_set([one := frame("a")]), Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "a phone"
    Image.new("RGB", (32, 24)).save(Path(data, one.image), exif=exif)
    log = both("photo", [[verdict(True)]], data=data)
    sent = read_eval_log(log.location, resolve_attachments=True).samples[0].messages[0].content[1]
    image = Image.open(io.BytesIO(response_of(output([sent]), "image", None).image))
    assert (image.size, dict(image.getexif())) == ((24, 32), {})


def test_web_has_our_scores_and_explains_a_failed_check(both):
    Path("ping.toml").write_text(PING)
    log = both("web", [[f"Here:\n```html\n{PAGE}\n```"]], data="ping.toml", variant="real-backend")
    assert log.status == "success" and log.results.headline.metric == "reality_score"
    assert figures(log)["reality_score"] < figures(log)["demo_score"] == 1
    explanation = grades(log)["ping"].explanation
    assert all(word in explanation for word in ("Failed `", "expected: ", "observed: ", "POST"))


def test_generated_apps_are_ranked_by_solved(both):
    log = both("web", [["<!doctype html>"]], data="web:hard", limit=1)
    assert (log.results.headline.metric, figures(log)["solved"]) == ("solved", 0)


def test_an_unfinished_web_run_has_no_headline(both):
    log = both("web", [[FAILS], [("<html>", "length")]], limit=2)
    assert math.isnan(figures(log)["reality_score"])
    assert {score.reason for score in grades(log).values()} == {"failed", None}  # cut off is wrong


def test_shapes_are_drawn_as_under_via_svg(both):
    replies = [[RED_CIRCLE, "I cannot draw", (RED_CIRCLE, "length")]]
    given = {"data": SHAPES, "size": "256x256"}
    ours = {**given, "via": "svg", "only": {"id": "one-circle"}}
    log = both("shapes", replies, ours, **given, only="id=one-circle")
    assert figures(log)["strict_accuracy"] == 1 / 3
    explanations = [sample.scores["realitybench_grade"].explanation for sample in log.samples]
    assert sum("no complete SVG" in explanation for explanation in explanations) == 1


def test_an_image_model_gets_the_bare_prompt_and_its_image_is_graded_from_the_log():
    asked = []

    def draw(messages, tools, choice, config):
        asked.append((messages[0].text, config.modalities, config.max_tokens))
        return output([ContentText(text="Here."), PICTURE])

    log = evaluate("shapes", draw, data=SHAPES, only="id=one-circle", via="chat")
    assert asked == [("One red circle on a white background.", ["image"], None)]
    assert figures(log)["strict_accuracy"] == 1
    pair = [
        inspect_tasks.scorers.realitybench_grade(),
        inspect_tasks.scorers.realitybench_summary(),
    ]
    again = inspect_ai.score(read_eval_log(log.location), pair, action="overwrite", display="none")
    assert figures(again) == figures(log)


@pytest.mark.parametrize(
    ("given", "svg_size", "outcome"),
    [
        (output([PICTURE]), (64, 64), Outcome.ANSWERED),
        (output([ContentReasoning(reasoning=RED_CIRCLE)]), (64, 64), Outcome.EMPTY),
        (output([ContentText(text="No.", refusal=True)]), (64, 64), Outcome.REFUSED),
        (output("too long a prompt", "model_length"), (64, 64), Outcome.TRUNCATED),
        (output("oops", "unknown", error="oops"), (64, 64), Outcome.FAILED),
        (output(RED_CIRCLE), None, Outcome.EMPTY),
        (output([ContentImage(image="picture.png")]), None, Outcome.FAILED),
        (output([ContentImage(image="data:image/png;base64,AAAA")]), None, Outcome.FAILED),
    ],
)
def test_each_kind_of_output_has_its_outcome(given, svg_size, outcome):
    assert response_of(given, "image", svg_size).outcome is outcome


def test_either_limit_takes_our_seeded_sample():
    ours = {item.id for item in Selection(limit=5).items(load_suite("photo").items(None))}
    assert {sample.id for sample in inspect_tasks.photo(limit=5).dataset} == ours
    assert {sample.id for sample in inspect_tasks.photo().dataset[:5]} == ours


def test_a_log_keeps_the_suites_options():
    metadata = inspect_tasks.shapes(SHAPES, via="chat").dataset[0].metadata
    forget_items()
    assert context.context_of(json.loads(json.dumps(metadata))).suite.grader["rules"] == "sound"


def test_a_log_is_not_graded_against_other_items(tmp_path):
    metadata = inspect_tasks.photo(data=photos()).dataset[0].metadata
    forget_items()
    Image.new("RGB", (8, 8)).save(tmp_path / "set" / frame("a").image)
    with pytest.raises(PrerequisiteError, match="no longer holds the items"):
        context.context_of(metadata)


@pytest.mark.parametrize(
    ("suite", "arguments", "message"),
    [
        ("web", {"task": "logn"}, "did you mean 'login'"),
        ("web", {"variant": "real"}, "has no variant 'real'"),
        ("web", {"limit": "few"}, "limit: .* valid integer"),
        ("web", {"only": "login"}, "only takes NAME=VALUE"),
        ("photo", {"environment": ["tape_gap", "roof"]}, "no environment 'roof'"),
        ("shapes", {"rules": "loose"}, "'published' or 'sound'"),
        ("shapes", {"rule": "sound"}, "did you mean 'rules'"),
        ("photo", {"rule": "strict"}, "did you mean 'rules'"),
        ("web", {"varient": "x"}, "did you mean 'variant'"),
        ("shapes", {"via": "images"}, "via: .* 'svg' or 'chat'"),
        ("shapes", {"size": 512}, "like 1024x1024"),
        ("shapes", {"via": "chat", "size": "64x64"}, "does not apply"),
        ("shapes", {"data": "nowhere.jsonl"}, "nowhere.jsonl"),
    ],
)
def test_bad_arguments_raise_the_error_that_inspect_prints_plainly(suite, arguments, message):
    with pytest.raises(PrerequisiteError, match=message):
        getattr(inspect_tasks, suite)(**arguments)


def test_a_missing_browser_is_found_before_the_model_is_asked(monkeypatch):
    def require_browser():
        raise realitybench.InputError("there is no Chromium")

    monkeypatch.setattr(shared_browser, "require_browser", require_browser)
    with pytest.raises(PrerequisiteError, match="no Chromium"):
        inspect_tasks.web()


def test_the_import_is_light_and_workers_start_under_the_full_screen_display():
    script = """
import io, sys
from unittest.mock import Mock

for part in ("", ".scorer", ".solver"):  # the real one takes seconds to load
    sys.modules[f"inspect_ai{part}"] = Mock()
import realitybench.inspect_tasks
print(sorted(name for name in sys.modules if name.startswith("realitybench")))

from realitybench.core.registry import load_suite
from realitybench.core.types import Outcome, Response, Slot
from realitybench.core.run.grading import grading_pool

class Display(io.StringIO):
    def fileno(self):
        return -1

sys.stderr, suite = Display(), load_suite("photo")
slot = Slot(suite.items(None).items[0])
print(grading_pool(suite, 1).submit((slot, Response(Outcome.ANSWERED, "{}"))).result()[0].status)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    loaded = ["realitybench", "realitybench.inspect_tasks", "realitybench.inspect_tasks.scorers"]
    assert done.stdout.decode().splitlines() == [str(loaded), "scored"]


def test_the_manual_names_tasks_and_arguments_that_exist(monkeypatch):
    monkeypatch.chdir(ROOT)
    commands = [
        words for words in command_lines("reference/inspect.md", "inspect") if words[0] == "eval"
    ]
    assert len(commands) >= 3
    for words in commands:
        given = parse_cli_args([words[at + 1] for at, word in enumerate(words) if word == "-T"])
        assert getattr(inspect_tasks, words[1].removeprefix("realitybench/"))(**given).dataset
