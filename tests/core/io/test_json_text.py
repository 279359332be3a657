import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from realitybench import InputError
from realitybench.core.io.json_text import TooDeep, parse_json
from realitybench.core.io.params import read_params
from realitybench.imagegen.error_rates import Calibration
from realitybench.shapes.task.parsing import parse_task
from tests.support.junk import nested

JSON = st.recursive(
    st.sampled_from([1, None, "[[[[{{", "]"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("a["), inner),
    max_leaves=8,
)


def depth(value):
    inner = list(value.values()) if isinstance(value, dict) else value
    return 1 + max(map(depth, inner), default=0) if isinstance(inner, list) else 0


@given(JSON, st.integers(1, 3))
def test_exactly_what_is_too_deep_is_refused(value, levels):
    for text in (json.dumps(value), json.dumps(value).encode()):
        if depth(value) <= levels:
            assert parse_json(text, levels) == value
        else:
            with pytest.raises(TooDeep, match=f"limit of {levels} levels"):
                parse_json(text, levels)


@pytest.mark.parametrize("levels", [129, 900, 100_000])
def test_each_reader_names_the_limit(tmp_path, levels):
    with pytest.raises(InputError, match="the task is nested past the limit of 64 levels"):
        parse_task(nested(levels))
    with pytest.raises(InputError, match="--param is nested past the limit of 64 levels"):
        read_params([f"a={nested(levels)}"], "--param")
    (tmp_path / "c.json").write_text(nested(levels))
    with pytest.raises(InputError, match=r"c\.json .* nested past the limit of 128 levels"):
        Calibration.read(tmp_path / "c.json", "a calibration")
