"""A run folder whose files were edited, or come from elsewhere."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from realitybench import InputError
from realitybench.core import comparison
from realitybench.core.run.calls import Models
from realitybench.core.run.scoring import reopened
from realitybench.core.store.manifest import Manifest
from realitybench.core.store.responses import Responses
from realitybench.core.store.summaries import stored_summary
from tests.support.junk import nested, spoilt
from tests.support.reports import Riddles, make_run, solves

RUN = Path("run")


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    answer = solves(1, cost=0.5, latency=1.0, output_tokens=7, adjustments={"a": "b"})
    return make_run(tmp_path_factory.mktemp("runs") / "good", answer, 3, only={"kind": ["even"]})


def copied(good, pattern):
    shutil.rmtree(RUN, ignore_errors=True)
    (path,) = shutil.copytree(good, RUN).glob(pattern)
    return path


def resumed():
    with reopened(Riddles(), RUN, None, Models()) as folder:
        return folder.conclude()


@pytest.mark.parametrize("pattern", ["responses.jsonl", "gradings/*/grades.jsonl"])
@settings(max_examples=30)
@given(data=st.data())
def test_junk_in_a_record_costs_at_most_that_answer(good, pattern, data):
    path = copied(good, pattern)
    first, second = path.read_text().splitlines()
    path.write_text(f"{json.dumps(data.draw(spoilt(json.loads(first))))}\n{second}\n")
    assert resumed().scored >= 1
    assert json.loads(second)["item"] in comparison.graded_answers(RUN, Manifest.read(RUN).grading)


@settings(max_examples=40)
@given(data=st.data())
def test_junk_in_the_manifest_is_harmless_or_refused(good, data):
    path = copied(good, "run.json")
    stored = data.draw(spoilt(json.loads(path.read_text())))
    path.write_text(json.dumps(stored))
    with suppress(InputError), reopened(Riddles(), RUN, "3", Models()) as folder:
        assert folder.conclude().scored == 2


@pytest.mark.parametrize(
    "change",
    [
        {"outcome": "x"},
        {"repeat": []},
        {"item": {}},
        {"cost": "x"},
        {"cost": 10**400},
        {"call": "\ud800"},
        {"adjustments": 1},
        {"text": 7},
        {"more": json.loads(nested(128))},
    ],
    ids=range(9),
)
def test_a_response_with_an_impossible_field_is_a_damaged_line(good, change, caplog):
    path = copied(good, "responses.jsonl")
    first, second = path.read_text().splitlines()
    path.write_text(f"{json.dumps(json.loads(first) | change)}\n{second}\n")
    assert Responses(RUN).ledger.calls == 1
    assert "line 1 is damaged" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"data": "3"', '"data": 3', "data: .* valid string"),
        ('"even"', "[]", "selections.0.only.kind.0: .* valid string"),
        ('"call": null', '"call": "x"', "prices.call: .* valid number"),
        ('"even"', nested(5000), "nested past the limit of 128 levels"),
    ],
    ids=range(4),
)
def test_a_damaged_manifest_names_the_cause(good, old, new, cause):
    path = copied(good, "run.json")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=rf"run\.json is damaged: {cause}"):
        Manifest.read(RUN)


def test_a_summary_that_is_too_deep_counts_as_none(good):
    copied(good, "gradings/*/summary.json").write_text(nested(5000))
    assert stored_summary(RUN, Manifest.read(RUN).grading) is None
