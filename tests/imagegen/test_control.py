"""A judge that gets no image decides nothing, and a weak or strict one is not taken for such."""

import pytest

from realitybench.core.types import Outcome, Response
from realitybench.imagegen.verdicts import read_verdict
from tests.support.judges import (
    DARK,
    LIGHT,
    asked,
    command_json,
    fair,
    judge_at,
    shown,
    write_images,
    write_routing,
    write_suite,
)
from tests.support.server import chat, error


def score(*flags, status=0):
    images = write_images("images", LIGHT, DARK, LIGHT)
    return command_json(
        "score", "imagegen", images, "--data", write_suite(3), *flags, status=status
    )


def billed(reply, per_image):
    def answer(call):
        tokens = len(asked(call).split()) + per_image * len(shown(call))
        return chat(reply, usage={"prompt_tokens": tokens, "completion_tokens": 1})

    return answer


@pytest.mark.parametrize(
    "control",
    [
        lambda call: chat("No image is attached to your message.\nVERDICT: FAIL"),
        lambda call: chat("I’m sorry, I can’t see any image. Could you upload it?"),
        billed("7", per_image=0),  # it makes an answer up
    ],
)
def test_a_blind_judge_decides_nothing_until_its_gateway_is_mended(server, control):
    sighted, server.answer_control, server.answer = server.answer_control, control, fair
    found = score(*judge_at(server), status=1)
    assert (found["unscored"], found["rankable"], server.calls) == (3, False, [])
    assert "does not receive images" in found["problems"][0]["detail"]

    server.answer_control = sighted
    assert score(*judge_at(server))["capability"] == 2 / 3
    controls = len(server.controls)
    write_images("images", LIGHT, LIGHT)
    command_json("score", "imagegen", "images", "--data", "suite.csv", *judge_at(server))
    assert (len(server.calls), len(server.controls)) == (4, controls)


@pytest.mark.parametrize(
    "control",
    [
        billed("There is no number in the image.", per_image=64),
        lambda call: chat("VERDICT: FAIL"),
        lambda call: chat("Yes", usage={"prompt_tokens": 12}),
        lambda call: error(400),
    ],
)
def test_a_judge_that_only_fails_the_question_still_decides(server, control):
    server.answer_control, server.answer = control, fair
    assert score(*judge_at(server))["capability"] == 2 / 3
    assert len(server.controls) <= 2


def test_the_fallback_of_a_blind_judge_decides_for_now(server, other_server):
    server.answer_control, other_server.answer = billed("7", per_image=0), fair
    found = score(*write_routing(a=server, b=other_server))
    assert (found["capability"], found["provisional"], server.calls) == (2 / 3, 3, [])


@pytest.mark.parametrize(
    ("reasoning", "verdict"),
    [
        ("No image was provided, so I cannot confirm this.", None),
        ("I don't see an image attached.", None),
        ("It is all white, as if no image was attached.", False),
        ("There is no picture on the wall.", False),
    ],
)
def test_a_reply_that_says_it_had_no_image_is_no_verdict(reasoning, verdict):
    assert read_verdict(Response(Outcome.ANSWERED, f"{reasoning}\nVERDICT: FAIL")).yes is verdict


@pytest.mark.parametrize("mark", "\u200b\ufeff\u2060\u200e\u00ad\u202c\ufe0e\u034f\U000e0020")
def test_invisible_marks_hide_no_verdict(mark):
    assert read_verdict(Response(Outcome.ANSWERED, f"{mark}VERDICT: {mark}PA{mark}SS{mark}")).yes
    assert read_verdict(Response(Outcome.ANSWERED, f"{mark}No"), "one-word").yes is False
    assert not read_verdict(Response(Outcome.ANSWERED, f"VERDICT: N{mark}OT PASS")).yes
