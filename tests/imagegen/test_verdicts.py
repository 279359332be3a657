import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from realitybench import Outcome, Response
from realitybench.core.io.reasoning import text_response
from realitybench.imagegen.preference import pairs
from realitybench.imagegen.verdicts import INSTRUCTIONS, read_verdict

INSTRUCTION = INSTRUCTIONS["reasoned"].format(question="Is it red?")


def read(text, **options):
    return read_verdict(text_response(text), **options).yes


@pytest.mark.parametrize(
    "form",
    [
        "VERDICT: {}",
        "It could pass, or it could fail.\n\nVERDICT: {}\n\n",
        "I looked.\r\n**VERDICT: {}**",
        "I looked.\n**Verdict:** {}.",
        "I looked.\n### Final verdict\n{}",
        "I looked.\n```\nVERDICT:{}\n```",
        "### Verdict\n\n**VERDICT: {}**",
        "I looked. Therefore, VERDICT: {}",
        "VERDICT: <|begin_of_box|>{}<|end_of_box|>",
        "There are three pears. VERDICT: {}",
        'The sign reads "OPEN." VERDICT: {}',
        "A passenger sits there. VERDICT: {}",
        "- The cat is not on the mat\nVERDICT: {}",
        "Is there a collar? There is not.\nVERDICT: {}",
        "- Collar: present\n- Hat: none\n\nVERDICT: {}",
        "I must end with VERDICT: PASS or VERDICT: FAIL.\nI looked.\nVERDICT: {}",
        "<think>VERDICT: PASS, no, VERDICT: FAIL</think>VERDICT: {}",
        "Since the text does not match, the verdict must be:\n\nVERDICT: {}",
        "There isn't a hat so the answer should be\nVERDICT: {}",
        "- The moles are not in a vertical line\n\nVERDICT: {}",
        "Here is my verdict:\n\n**VERDICT: {}**",
        "I looked.\nOverall verdict: {}",
        "I looked.\n> **VERDICT: {}**",
        "I looked.\n\n---\nVERDICT: {}\n---",
        "I looked.<br>VERDICT: {}",
        "I looked.  VERDICT:\u00a0{}\u200b",
        "I looked.\n$$\\boxed{{\\text{{VERDICT: {}}}}}$$",
        "有三个梨。VERDICT\uff1a{}。",
        "Il y a trois poires.\nVERDICT\u202f: {}",
    ],
)
def test_a_plain_verdict_is_read_in_any_dress(form):
    assert (read(form.format("PASS")), read(form.format("FAIL"))) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        INSTRUCTION,
        "End with VERDICT: PASS or VERDICT: FAIL",
        "VERDICT: PASS\nor\nVERDICT: FAIL",
        "VERDICT: PASS\nVERDICT: FAIL",
        "Then end your reply with a line of its own: VERDICT: PASS",
        "Then end your reply with a line of its own:\nVERDICT: PASS",
        "VERDICT: PASS if the image meets every part of the question",
        "VERDICT: NOT PASS",
        "VERDICT: not a FAIL",
        "NOT VERDICT: PASS",
        "I cannot give VERDICT: PASS",
        "I would not say:\nVERDICT: PASS",
        "I do not think that the right answer here would be:\nVERDICT: PASS",
        "I would not, however, say:\nVERDICT: PASS",
        "I cannot give it the verdict:\nVERDICT: PASS",
        "This does not deserve a\nVERDICT: PASS",
        "There are two. If there were three:\nVERDICT: PASS",
        "If there were three, I would say\nVERDICT: PASS",
        "VERDICT: NOT PASS\nVERDICT: PASS",
        "Verdict:\nFAIL\nVERDICT: PASS",
        "VERDICT: PASS ❌",
        "~~VERDICT: PASS~~",
        "VERDICT: PASS?",
        "VERDICT: PASS/FAIL",
        "VERDICT: [PASS|FAIL]",
        "It fails on colour. VERDICT: PASS",
        "VERDICT: PASSABLE",
        "VERDICT: PARTIAL PASS",
        "VERDICT: PASS\nWait, I miscounted.",
        "It looks right.\nVERDICT: PA",
        "It looks right.\nVERDICT:",
        "PASS",
        "Yes.",
        "<think>VERDICT: PASS",
        "",
    ],
)
def test_anything_else_is_no_verdict(text):
    assert read(text) is None


def test_a_tick_or_a_cross_may_go_with_its_verdict():
    assert (read("✅ **VERDICT: PASS**"), read("VERDICT: FAIL ❌")) == (True, False)


def test_a_reply_that_was_cut_off_is_no_verdict_however_it_ends():
    assert read_verdict(Response(Outcome.TRUNCATED, "VERDICT: PASS")).yes is None


def test_one_word_is_one_word():
    replies = [" Yes.", "**no**", "Yes and no", "No doubt", "yes?", "VERDICT: PASS"]
    assert [read(text, style="one-word") for text in replies] == [True, False, *[None] * 4]


def test_a_choice_between_two_images():
    replies = ["The first is dull.\nVERDICT: SECOND", "VERDICT: FIRST", pairs.INSTRUCTION]
    assert [read(text, words=("first", "second")) for text in replies] == [False, True, None]


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*"\n\n .:*?", "VERDICT: ", "PASS", "FAIL", "not ", "or "])))
def test_a_verdict_is_always_the_last_word(parts):
    text = "".join(parts)
    if (passed := read(text)) is not None:
        assert text.replace("*", "").rstrip(" .\n").endswith("PASS" if passed else "FAIL")


def test_a_judge_that_repeats_itself_at_length_is_read():
    """Each would take many minutes if the time grew with the square."""
    assert read("a" + "\u0301\u0316" * 200_000 + "\nVERDICT: PASS") is True
    assert text_response(f"{'a' * 80}<think></think>" * 200_000).text == "a" * 16_000_000
