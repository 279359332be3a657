import base64
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from realitybench.core.io.reasoning import text_response
from realitybench.models.attachments import MAX_BYTES
from tests.support.server import Reply, chat, error


def test_only_what_the_user_set_is_sent(server, connect):
    server.replies(chat(usage={"prompt_tokens": 3, "completion_tokens": 4, "cost": 0.25}))
    response = connect("openai/org/m")()
    connect(params={"temperature": 0}, max_tokens=9)()
    plain, tuned = server.calls
    assert plain.path == "/v1/chat/completions"
    messages = [{"role": "user", "content": "hello"}]
    usual = {"messages": messages, "stream": True, "stream_options": {"include_usage": True}}
    assert plain.body == {"model": "org/m", "max_tokens": 8192, **usual}
    assert tuned.body == {"model": "m", "max_tokens": 9, "temperature": 0, **usual}
    assert (response.input_tokens, response.output_tokens, response.cost) == (3, 4, 0.25)


@pytest.mark.parametrize(
    ("reply", "outcome", "text"),
    [
        (chat(" yes\n"), "answered", "yes"),
        (
            chat([{"type": "thinking", "text": "no"}, {"type": "text", "text": "yes"}]),
            "answered",
            "yes",
        ),
        (chat("<think>no</think>yes"), "answered", "yes"),
        (chat("no, no</think>\nyes"), "answered", "yes"),
        (chat("yes", reasoning="no"), "answered", "yes"),
        (chat("<think>yes"), "truncated", ""),
        (chat("ye", "length"), "truncated", "ye"),
        (chat(None, "length", reasoning_content="yes"), "truncated", ""),
        ({"choices": [{"finish_reason": "length"}]}, "truncated", ""),
        (chat("<think>yes</think>"), "empty", None),
        (chat(None, reasoning="yes"), "empty", None),
        (chat(""), "empty", None),
        (chat(None, refusal="I can't"), "refused", None),
        (chat("ye", "content_filter"), "refused", None),
        ({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}, "refused", None),
        (error(400, code="content_policy_violation"), "refused", None),
        (error(400, code="invalid_prompt"), "refused", None),
        (error(403, "Your input was flagged by moderation"), "refused", None),
        (error(200, code=403, metadata={"flagged_input": "x"}), "refused", None),
        (error(400, "Invalid value", param="moderation"), "failed", None),
        (chat("ye", "model_context_window_exceeded"), "truncated", "ye"),
        (chat("[THINK]no[/THINK]yes"), "answered", "yes"),
        (
            chat("<|channel|>analysis<|message|>no<|end|><|channel|>final<|message|>yes"),
            "answered",
            "yes",
        ),
        (Reply([{"error": {"code": 400, "message": 'Unknown name "seed"'}}], 400), "failed", None),
        (Reply("too large", 413), "failed", None),
    ],
)
def test_outcomes(server, connect, reply, outcome, text):
    server.replies(reply)
    response = connect()()
    assert (response.outcome, response.text) == (outcome, text)
    assert bool(response.detail) == (outcome != "answered")


@given(st.lists(st.sampled_from(["<think>secret</think>", "word ", "\n"])), st.booleans())
def test_reasoning_never_reaches_the_answer(parts, opened_by_template):
    response = text_response(("secret</think>" if opened_by_template else "") + "".join(parts))
    assert (response.text or "").split() == ["word"] * parts.count("word ")
    assert ("secret" in (response.reasoning or "")) == (
        opened_by_template or "secret" in "".join(parts)
    )


def test_the_limits_name_switches_once(server, connect):
    said = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    server.answer = lambda call: error(400, said) if "max_tokens" in call.body else chat()
    ask = connect()
    assert [ask().text, ask().text] == ["yes", "yes"]
    assert [call.body.get("max_completion_tokens") for call in server.calls] == [None, 8192, 8192]


@pytest.mark.parametrize(
    ("said", "most", "lowered"),
    [
        ("max_tokens is too large: 8192. This model supports at most 3,000 tokens", 3000, 3000),
        ("max_tokens: 8192 > 4000, the maximum for model-20240307", 4000, 4000),
        (
            "'max_tokens' or 'max_completion_tokens' is too large: 8192. This model's maximum "
            "context length is 4096 tokens and your request has 1000 input tokens",
            3096,
            3096,
        ),
        ("Error code: 400 - max_tokens is out of range", 3000, 2048),
    ],
)
def test_a_refused_limit_is_lowered_and_recorded(server, connect, said, most, lowered):
    server.answer = lambda call: error(400, said) if call.body["max_tokens"] > most else chat()
    assert connect()().adjustments == {"max_tokens": f"lowered from 8192 to {lowered}"}


def test_a_limit_is_not_lowered_without_end(server, connect):
    server.replies(error(400, "the prompt exceeds the context length"))
    assert connect()().outcome == "failed"
    assert len(server.calls) == 6


def sent_image(server):
    text, image = server.calls[-1].prompt
    assert text == {"type": "text", "text": "hello"}
    header, encoded = image["image_url"]["url"].split(",")
    content = base64.b64decode(encoded)
    decoded = Image.open(io.BytesIO(content))
    assert header == f"data:image/{decoded.format.lower()};base64"
    assert len(content) <= MAX_BYTES
    return decoded


def test_images_go_upright_opaque_and_without_metadata(server, connect, tmp_path):
    server.replies(chat())
    exif = Image.Exif()
    exif[0x0112] = 6  # turned a quarter
    Image.new("RGB", (40, 20)).save(tmp_path / "turned.jpg", exif=exif)
    assert not connect()(images=(tmp_path / "turned.jpg",)).adjustments
    assert (sent_image(server).size, dict(sent_image(server).getexif())) == ((20, 40), {})
    Image.new("RGBA", (8, 8)).save(tmp_path / "clear.png")
    connect()(images=(tmp_path / "clear.png",))
    assert sent_image(server).getpixel((0, 0)) == (255, 255, 255)


def test_a_large_image_is_shrunk_and_that_is_recorded(server, connect, tmp_path):
    server.replies(chat())
    noise = np.random.default_rng(0).integers(0, 256, (2400, 2400, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "large.bmp")
    assert (
        "large.bmp scaled by"
        in connect()(images=(tmp_path / "large.bmp",)).adjustments["image size"]
    )
    assert 1500 < sent_image(server).width < 2400


def test_an_image_has_no_more_patches_than_openai_takes(server, connect, tmp_path):
    server.replies(chat())
    Image.new("RGB", (8000, 3900)).save(tmp_path / "wide.jpg")
    connect()(images=(tmp_path / "wide.jpg",))
    width, height = sent_image(server).size
    assert 29_000 < -(-width // 32) * -(-height // 32) <= 30_000
