"""The four kinds of TOML file."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from realitybench import InputError
from realitybench.imagegen.routing import read_routing
from realitybench.photo.briefs import read_brief
from realitybench.photo.grading.acceptability import FIELD, rules_in
from realitybench.web.tasks.catalogue import read_task
from realitybench.web.tasks.check_plan import plan_checks
from tests.support.junk import nested, spoilt
from tests.support.manual import ROOT

FILE = Path("own.toml")
KINDS = {
    "rules": (FIELD / "tape_gap.rules.toml", rules_in),
    "brief": (FIELD / "breaker_label.toml", lambda path: read_brief(path).prompt),
    "routing": (ROOT / "examples/imagegen/imagebench-routing.toml", read_routing),
    "task": (ROOT / "examples/web/newsletter.toml", lambda path: plan_checks(read_task(path))),
}
SPOILT = {kind: spoilt(tomllib.loads(path.read_text())) for kind, (path, _) in KINDS.items()}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {toml(inner)}' for key, inner in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=40)
@given(st.data())
def test_junk_in_any_field_is_read_or_refused_by_name(kind, data):
    table = data.draw(SPOILT[kind])
    FILE.write_text("".join(f"{key} = {toml(value)}\n" for key, value in table.items()))
    try:
        KINDS[kind][1](FILE)
    except InputError as error:
        assert str(error).startswith("own.toml")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("#" * 2**20, "is past the limit of 1 MB"),
        (f"a = {nested(65)}", "nested past the limit of 64 levels"),
        (f"a = {nested(5000)}", "nested past the limit of 64 levels"),
        ('a . "b".' * 50_000 + "c = 1", "nested past the limit of 64 levels"),
    ],
    ids=range(4),
)
def test_a_file_past_a_limit_says_which(kind, more, cause):
    FILE.write_text(f"format = 1\n{more}")
    with pytest.raises(InputError, match=rf"^own\.toml .*{cause}"):
        KINDS[kind][1](FILE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format = 1\na =\xa01", "a no-break space stands at line 2, column 4"),
        ('format = "1"', "format = 1, without quotes"),
    ],
)
def test_a_fault_that_is_hard_to_see_is_named(text, cause):
    FILE.write_text(text, "utf-8")
    with pytest.raises(InputError, match=cause):
        rules_in(FILE)


def test_a_long_text_of_many_sentences_is_no_deep_key():
    FILE.write_text(f'format = 1\nrequirement = "{"It is sharp. " * 200}"')
    assert read_brief(FILE).requirement.count(".") == 200
