"""--structured, --system and --header, from the command to the request and the folder."""

import json
from pathlib import Path

import jsonschema
import pytest

import realitybench
from realitybench.core.types import Request
from realitybench.photo.briefs import review_briefs
from realitybench.photo.suite import Photo
from tests.support.server import chat, error, image
from tests.support.streams import message_events, sse

pytestmark = pytest.mark.usefixtures("warm")

SECRET = "made-up-value-0123"


def stored_text(folder="."):
    return b"".join(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file())


def test_each_environment_has_a_schema_that_its_right_answers_fit():
    suite, schemas = Photo(), set()
    for item in suite.items(None).items:
        answer = json.loads(suite.baselines["oracle"](Request(item)).text)
        jsonschema.validate(answer, schema := suite.schema(item))
        assert not jsonschema.Draft202012Validator(schema).is_valid(answer | {"adequate": "yes"})
        schemas.add(json.dumps(schema))
    assert len(schemas) == 11


def test_only_what_is_given_and_changes_answers_makes_another_run(server, cli):
    server.replies(chat('{"adequate": true}'))
    start = ("run", "photo", "--model", "openai/m", "--base-url", server.url, "--limit", 1)
    for flags in ([], ["--header", "X-Team: one"], ["--structured"], ["--system", "Be brief."]):
        cli(*start, *flags)
    plain, structured, briefed = (call.body for call in server.calls)
    assert "response_format" not in plain | briefed
    assert "adequate" in structured["response_format"]["json_schema"]["schema"]["required"]
    assert briefed["messages"][0] == {"role": "system", "content": "Be brief."}


def test_a_header_is_sent_and_never_stored(server, cli):
    server.replies(error(400, f"no team is called {SECRET}"), chat("see example.org"))
    done = cli(
        *("run", "photo", "--model", "openai/m", "--base-url", server.url, "--limit", 2),
        *("--header", f"X-Team: {SECRET}", "--header", "Referer=example.org"),
        status=1,
    )
    assert [server.calls[0].headers[name] for name in ("x-team", "referer")] == [
        SECRET,
        "example.org",
    ]
    assert SECRET not in done.stdout + done.stderr
    assert SECRET.encode() not in stored_text()
    assert b"see example.org" in stored_text()


@pytest.mark.parametrize("header", [SECRET, f"X: {SECRET}\nY: 1", f"Content-Length: {SECRET}"])
def test_a_bad_header_is_not_repeated(server, cli, header):
    start = ("run", "photo", "--model", "openai/m", "--base-url", server.url)
    said = cli(*start, "--header", header, status=2).stderr
    assert "--header takes" in said
    assert SECRET not in said


def test_a_header_does_not_follow_a_link(server, other_server, connect):
    server.replies({"data": [{"url": other_server.url}]})
    other_server.replies(error(404))
    with pytest.raises(Exception, match="link is dead"):
        connect(medium="image", headers={"x-team": SECRET})()
    assert ("x-team" in server.calls[0].headers, "x-team" in other_server.calls[0].headers) == (
        1,
        0,
    )


def test_a_native_judge_gets_its_own_header(server, other_server):
    server.replies(image())
    other_server.replies(sse(message_events("VERDICT: PASS")))
    realitybench.run(
        *("imagegen", "openai/m"),
        base_url=server.url,
        limit=1,
        judge="anthropic/j",
        judge_base_url=other_server.url,
        judge_header=[f"X-Team: {SECRET}"],
    )
    call = other_server.calls[0]
    assert (call.path, call.headers["x-team"]) == ("/v1/messages", SECRET)
    assert call.body["messages"][0]["content"][0]["type"] == "image"
    assert SECRET.encode() not in stored_text()


def test_a_review_sends_its_briefs_schema(server, cli):
    Path("photos").mkdir()
    Path("photos/a.jpg").write_bytes(realitybench.items("photo", limit=1)[0].images[0].read_bytes())
    server.replies(sse(message_events('{"adequate": true}')))
    model = ("--model", "anthropic/m", "--base-url", server.url)
    cli("review", "photos", "--environment", "tape_gap", *model, "--structured")
    schema = server.calls[0].body["output_config"]["format"]["schema"]
    assert schema["required"] == ["adequate", "problems", *review_briefs()["tape_gap"].keys]
