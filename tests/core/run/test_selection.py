from dataclasses import replace

import pytest

from realitybench import InputError
from realitybench.core.run.selection import Selection
from tests.support.quiz import Quiz

ITEMS = Quiz().items(100)


def ids(selection, items=ITEMS):
    return {item.id for item in selection.items(items)}


def test_a_limit_is_a_fixed_sample_that_a_larger_one_extends():
    ten = ids(Selection(limit=10))
    assert len(ten) == 10
    assert ten != {f"q{n}" for n in range(10)}
    assert ten < ids(Selection(limit=11)) < ids(Selection(limit=1000))
    assert ten == ids(Selection(limit=10), replace(ITEMS, items=ITEMS.items[::-1]))


def test_only_takes_any_value_of_a_tag_and_every_tag():
    assert ids(Selection({"parity": ["odd"], "id": ["q1", "q2", "q3"]})) == {"q1", "q3"}
    assert len(ids(Selection({"parity": ["odd"]}, limit=7))) == 7


@pytest.mark.parametrize(
    ("only", "cause"),
    [
        ({"party": ["odd"]}, "did you mean 'parity'"),
        ({"parity": ["od"]}, "did you mean 'odd'"),
        ({"parity": ["odd"], "id": ["q2"]}, "no item meets"),
    ],
)
def test_a_filter_that_finds_nothing_is_an_error(only, cause):
    with pytest.raises(InputError, match=cause):
        ids(Selection(only))
