import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from realitybench.photo.grading.answer_matching import plain_text
from realitybench.photo.grading.replies import read_reply
from realitybench.photo.sets.tape import _given_reading
from tests.support.junk import nested

YES, NO = '{"adequate": true}', '{"adequate": false}'
PROSE = st.lists(st.sampled_from([*'{}[]":,\\\n', "So ", "```json", '{"other": 1}', '{"']))
ANSWERS = st.fixed_dictionaries(
    {"adequate": st.booleans(), "a": st.text('{}"\\é') | st.lists(st.integers(), max_size=2)}
)


def values(text):
    return read_reply(text, ["adequate"]).values


@given(ANSWERS, PROSE.map("".join), PROSE.map("".join))
def test_the_one_answer_is_found_in_any_prose(answer, before, after):
    assert read_reply(json.dumps(answer)) == (answer, True)
    assert values(f"{before} Here:\n{json.dumps(answer, indent=1)}\n{after}") == answer


@given(PROSE.map("".join), st.sampled_from([1, 300]))
def test_two_answers_that_differ_are_none_whatever_stands_between(prose, times):
    assert values(f"{YES} {prose * times} But:\n{NO}") == {}


def test_no_break_spaces_hide_no_answer_but_are_out_of_grammar():
    assert read_reply('{\n\xa0 "adequate":\xa0true\n}') == ({"adequate": True}, False)


def test_many_other_objects_do_not_hide_the_answer():
    assert values('{"other": 1} ' * 500 + YES) == {"adequate": True}


@pytest.mark.parametrize("form", ["{}", "So: {}"])
@pytest.mark.parametrize("levels", [63, 64, 980, 100_000])
def test_an_answer_may_have_64_levels(form, levels):
    reply = form.format(f'{{"adequate": true, "a": {nested(levels)}}}')
    assert bool(values(reply)) == (levels < 64)


def test_long_runs_of_one_character_are_read():
    """Each would take many minutes if the time grew with the square."""
    assert len(plain_text("a" + "\u0301\u0316" * 200_000)) == 400_000
    assert _given_reading("", "9" * 300_000 + " or 1") is None


def test_a_control_character_beside_a_reading_is_no_fault():
    assert _given_reading("", "\x1f1\x1f") == 1


def test_a_line_break_within_a_string_leaves_the_answer_readable():
    reply = read_reply('{"adequate": true, "why": "Sharp.\n\tIn view."}', ["adequate"])
    assert reply == ({"adequate": True, "why": "Sharp.\n\tIn view."}, False)
