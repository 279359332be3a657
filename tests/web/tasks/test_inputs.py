"""Replies, task files and request fields. None of this needs a browser."""

import re
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from realitybench import InputError
from realitybench.web.submission import read_answer, site_in_reply, site_of
from realitybench.web.tasks.catalogue import find_task, read_task
from realitybench.web.tasks.placeholders import mismatches, with_values

PAGE = "<!DOCTYPE html>\n<p>café ``` x</p>\n</html>\n"
EXAMPLE = (Path(__file__).parents[3] / "examples/web/newsletter.toml").read_text()


@pytest.mark.parametrize(
    "reply",
    [
        PAGE,
        f"Here it is:\n```html\n{PAGE}```\nEnjoy.",
        f"```json\n{{}}\n```\nThe form is\n```html\n<form>\n```\nAll of it:\n````HTML\n{PAGE}````",
        f"```\n{PAGE}",
        f"Here it is: {PAGE} Enjoy.",
        f"A draft:\n```html\n{PAGE.replace('café', 'tea room')}```\nFinal:\n```html\n{PAGE}```",
        f"```html\n{PAGE}```\nIt starts with\n```html\n<!doctype html>\n```",
    ],
)
def test_the_page_in_a_reply(reply):
    assert site_in_reply(reply).document.strip() == PAGE.strip()


def test_a_fragment_or_bare_script_gets_a_document():
    assert "<body><form></form></body>" in site_in_reply("<form></form>").document
    assert (
        '<div id="app"></div><script>document.x' in site_in_reply("```js\ndocument.x\n```").document
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_page_in_any_encoding(tmp_path, encoding):
    (tmp_path / "page.html").write_text(PAGE, encoding, newline="\r\n")
    assert site_of(read_answer(tmp_path / "page.html")).document == PAGE


def test_the_originals_task_names():
    assert find_task("realitybench-auth-login").id == find_task("realitybench-login").id == "login"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 1", "format = 2", "upgrade"),
        ("[values]", "[values", "line 9"),
        ("shows =", "show =", "show: there is no such setting; did you mean 'shows'"),
        ('press = "subscribe"', 'press = "send"', "names 'send', which is no button"),
        ('endpoint = "subscribe"', 'endpoint = "join"', "which is no endpoint"),
        ('endpoint = "subscribe"', 'endpoint = ""', "names '', which is no endpoint"),
        ('journey = "subscribe"', 'journey = ""', "names '', which is no journey"),
        ('shows = ["{number}"]', 'shows = ["{numbr}"]', "did you mean 'number'"),
        ('shows = ["{number}"]', 'shows = [""]', r"journeys.\d.shows.\d"),
        ('sends = { email = "{email}" }', 'sends = { email.like = "(" }', "no regular expression"),
        ('id = "bad-email"', 'id = "phone"', "used twice"),
    ],
)
def test_a_faulty_task_file_names_the_cause(tmp_path, old, new, cause):
    (tmp_path / "own.toml").write_text(EXAMPLE.replace(old, new))
    with pytest.raises(InputError, match=rf"own\.toml.*{cause}"):
        read_task(tmp_path / "own.toml")


def test_values_follow_the_seed_and_differ_from_the_prompts_samples():
    task = find_task("checkout")
    first, again, other = (with_values(task, seed)[1] for seed in "aab")
    assert first == again
    assert all(first[name] != other[name] and first[name] not in task.prompt for name in first)


def test_json_types_count_but_not_in_an_address():
    wanted = {"n": 2, "on": True}
    assert mismatches(wanted, {"n": 2.0, "on": True, "more": 1}, typed=True) == []
    assert mismatches(wanted, {"n": "2", "on": 1}, typed=True) == ["n is '2'", "on is 1"]
    assert mismatches(wanted, {"n": "2"}, typed=False) == ["on is missing"]


def test_a_draft_in_the_reasoning_is_not_the_page(tmp_path):
    draft = "<think>\n```html\n<!doctype html>draft\n```\n</think>"
    (tmp_path / "reply.md").write_text(f"{draft}\n```html\n{PAGE}```", "utf-8")
    assert site_of(read_answer(tmp_path / "reply.md")).document == PAGE


@pytest.mark.parametrize("last_line", ["```" + "a" * 10**6, "~" * 10**6], ids=range(2))
def test_a_reply_that_ends_in_a_long_fence(last_line):
    """It would take hours if the time grew with the square."""
    assert site_in_reply(f"So:\n```html\n{PAGE}```\n{last_line}").document == PAGE


@given(*[st.lists(st.sampled_from([*"\n `~>", "a <b>", "\n```css\np {}\n```\n"])).map("".join)] * 2)
def test_the_page_is_found_in_any_prose(before, after):
    assume(not re.search(r"```|~~~", before.replace("\n```css\np {}\n```\n", "\n")))
    assert site_in_reply(f"So {before}\n```html\n{PAGE}```\n{after}").document == PAGE
