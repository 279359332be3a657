"""A reply past a limit has an outcome and a cause, and never ends a run."""

import json

import pytest

from realitybench.core.io import reasoning
from realitybench.core.run.imported import read_answers
from realitybench.core.types import Outcome, Response
from realitybench.models.http import transport
from realitybench.models.providers.svg import drawn
from realitybench.models.svg.document import self_contained
from tests.support.junk import nested
from tests.support.quiz import run_quiz
from tests.support.server import chat


@pytest.mark.parametrize(
    ("reply", "status", "cause"),
    [
        (chat("a" * 2001), "truncated", "the reply is past the limit"),
        (chat("a" * 300_000), "failed", "the reply is past the limit"),
        (chat() | {"more": json.loads(nested(64))}, "failed", "past the limit of 64 levels"),
        (nested(100_000), "failed", "past the limit of 64 levels"),
    ],
    ids=range(4),
)
@pytest.mark.usefixtures("warm")
def test_the_run_goes_on_and_does_not_pay_again(
    server, tmp_path, monkeypatch, reply, status, cause
):
    monkeypatch.setattr(reasoning, "MOST_CHARACTERS", 2000)
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 250_000)
    server.replies(reply, chat())
    summary = run_quiz(server, tmp_path / "run", items=2, concurrency=1)
    (problem,) = summary.problems
    assert (summary.scored, len(server.calls), problem["status"]) == (1, 2, status)
    assert cause in problem["detail"]


@pytest.mark.usefixtures("warm")
def test_an_absurd_usage_is_left_out(server, tmp_path):
    server.replies(chat(usage={"cost": 10**400, "prompt_tokens": 10**400, "completion_tokens": 2}))
    summary = run_quiz(server, tmp_path / "run", input=1.0, output=1e6)
    assert (summary.scored, summary.cost) == (1, 2)


def test_a_saved_reply_past_the_limit_is_missing(tmp_path):
    with (tmp_path / "a.txt").open("w") as file:
        file.truncate(21 * 2**20)
    answer = read_answers(tmp_path, "text", ["a"])["a"]
    assert answer.outcome is Outcome.MISSING
    assert "a.txt is past the limit of 20 MB" in answer.detail


def copies(first, levels, times=10):
    uses = (f'<use xlink:href="#g{level}"/>' * times for level in range(levels))
    return "".join(f'<g id="g{n}">{inner}</g>' for n, inner in enumerate([first, *uses]))


BLURRED = '<filter id="f"><feGaussianBlur/></filter><circle r="5" style="filter: url(#f)"/>'


@pytest.mark.parametrize(
    ("inside", "cause"),
    [
        (" " * 2**21 + "<g/>", "2 MB"),
        ("<g>" * 128 + "</g>" * 128, "128 levels"),
        (copies("<circle/>", 70, times=1), "128 levels"),
        (copies("<circle/>", 9), "500,000 elements"),
        (copies(BLURRED, 4), "10,000 filter steps"),
    ],
    ids=range(5),
)
def test_an_svg_past_a_limit_is_an_answer_without_a_picture(inside, cause):
    response = drawn(Response(Outcome.ANSWERED, f"<svg>{inside}</svg>"), (8, 8))
    assert (response.outcome, response.image) == (Outcome.ANSWERED, None)
    assert response.detail.endswith(f"is past the limit of {cause}")


@pytest.mark.parametrize(
    "inside",
    ["<g>" * 127 + "</g>" * 127, copies(BLURRED, 3), '<g id="a"><use href="#a"/><circle/></g>'],
    ids=range(3),
)
def test_an_svg_within_the_limits_keeps_its_elements(inside):
    root = self_contained(f"<svg>{inside}</svg>", 8, 8)
    assert len(root.findall(".//g")) == inside.count("<g")
