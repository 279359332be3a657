import re

import pytest

from realitybench.core.io.reasoning import MARK_TOKEN, imported_response, text_response
from realitybench.rewards import compute_score

FAMILIES = [
    *(
        f"<{tag}>DRAFT</{tag}>ANSWER"
        for tag in ("think", "thought", "seed:think", "mm:think", "think:6124c78e", "reasoning")
    ),
    "<ifm|think_fast>DRAFT</ifm|think_fast>ANSWER",
    "[THINK]DRAFT[/THINK]ANSWER",
    "◁think▷DRAFT◁/think▷ANSWER",
    "<|channel>thought\nDRAFT\n<channel|>ANSWER<turn|>",
    "<|channel|>analysis<|message|>DRAFT<|end|><|start|>assistant"
    "<|channel|>final <|constrain|>json<|message|>ANSWER<|return|>",
    "<|open|>think<|sep|>DRAFT<|close|>think<|sep|><|open|>response<|sep|>ANSWER"
    "<|close|>response<|sep|><|close|>message<|sep|>",
    " to=self<|message|>DRAFT<|eom|><|start|>assistant to=user<|message|>ANSWER<|eot|>",
    "<|START_THINKING|>DRAFT<|END_THINKING|><|START_RESPONSE|>ANSWER<|END_RESPONSE|>",
    "<|content_thinking|>DRAFT<|end_message|><|message_model|><|content_text|>ANSWER<|end_message|>",
    "<|plamo:begin_think:plamo|>DRAFT<|plamo:end_think:plamo|>ANSWER",
    "<|inner_prefix|>DRAFT<|inner_suffix|>ANSWER",
    "<think>\nDRAFT\n</think>\n<answer>\nANSWER\n</answer>",
    "DRAFT</think>\n<response>\nANSWER\n</response>",
    "DRAFT<channel|>ANSWER",
]
IN_WORDS = [
    "Here is my thought process: DRAFT Here is my response: ANSWER",
    "analysisDRAFTassistantfinalANSWER",
]
PAGE = "<!doctype html>\n<html><body>{}</body></html>"
DRAFTS = [
    'Perhaps {"adequate": false, "why": "it is',
    "So:\n```html\n<!doctype html><html><p>half",
    "Start with <svg> and a `circle",
    "I must close with `</think>` and not ```json\n{}\n``` now.",
]
ANSWERS = [
    '{"adequate": true, "why": "sharp"}',
    f"```html\n{PAGE.format('whole')}\n```",
    "```\n{}\n```",
    '<svg><circle r="1"/></svg>',
    "Use `a` here",
]


@pytest.mark.parametrize("family", FAMILIES + IN_WORDS)
def test_only_the_answer_is_left(family):
    for draft in DRAFTS:
        for answer in ANSWERS:
            response = text_response(family.replace("DRAFT", draft).replace("ANSWER", answer))
            assert (response.outcome, response.text) == ("answered", answer)
            assert draft in response.reasoning


@pytest.mark.parametrize("family", [one for one in FAMILIES if not one.startswith("DRAFT")])
def test_reasoning_that_never_ends_is_no_answer(family):
    response = text_response(family.partition("DRAFT")[0] + "Yes")
    assert (response.outcome, response.text) == ("truncated", "")


@pytest.mark.parametrize("family", FAMILIES)
def test_the_marks_outlast_the_dropping_of_special_tokens(family):
    kept = re.sub("<[^<>]+>", lambda token: token[0] * bool(MARK_TOKEN.search(token[0])), family)
    assert text_response(kept).text == "ANSWER"


@pytest.mark.parametrize("mention", ["<think>", "</think>", "<think>a</think>", "<channel|>"])
@pytest.mark.parametrize(
    "answer",
    [
        PAGE.format("\nTAG\n"),
        "<!doctype html><p>TAG</p>",
        "Here:\n```js\ntext.split(/TAG/)\n```",
        "<svg><desc>TAG</desc></svg>",
        '{"why": "the label reads TAG", "adequate": true}',
        "The sign shows `TAG`.\nVERDICT: PASS",
    ],
)
def test_an_answer_may_mention_a_tag(answer, mention):
    answer = answer.replace("TAG", mention)
    for before in ("", "<think>Hm.</think>", "Hm.</think>\n"):
        response = imported_response(before + answer)
        assert (response.outcome, response.text) == ("answered", answer)


@pytest.mark.parametrize("answer", ["It shows a <think> tag.\nPASS", "analysis: it is red"])
def test_a_sentence_opens_no_reasoning(answer):
    assert text_response(answer).text == answer


def test_an_empty_block_leaves_one_word():
    assert text_response("<|channel>thought\n<channel|>Yes").text == "Yes"
    assert text_response("thought\nYes").text == "Yes"


def test_a_drawing_in_the_reasoning_earns_nothing():
    task = {"objects": [{"id": "a", "color": "red", "shape": "circle", "count": 1}]}
    svg = '<svg><circle cx="256" cy="256" r="100" fill="red"/></svg>'
    assert compute_score(None, f"<|channel>thought\n{svg}\n<channel|>No.", task)["score"] == 0
    assert compute_score(None, f"<|channel>thought\nNo.\n<channel|>{svg}", task)["acc"] == 1
