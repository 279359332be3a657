"""What services' errors and usage mean for a run."""

import html
import json
from urllib.parse import quote

import pytest

from realitybench.core.errors import StopRun, TryAgain
from tests.support.server import HANG_UP, Reply, chat, error

NO_RETRY = {"x-should-retry": "false"}
HELD = {"reason": "in_flight_budget_exhausted"}


@pytest.mark.parametrize(
    ("reply", "rate_limit", "billed"),
    [
        (error(429), True, False),
        (error(402, metadata=HELD), True, False),
        (error(500, "Context size has been exceeded."), True, False),
        (error(200, type="rate_limit_error"), True, False),
        (error(503), False, False),
        (error(400, "The contents are not filtered", code="content_filter_error"), False, False),
        (Reply("<html>", 504), False, True),
        (HANG_UP, False, True),
        (Reply("<html>"), False, True),
        (chat("ye", "backend_error"), False, True),
        (chat(None, "function_call_filter: MALFORMED_FUNCTION_CALL"), False, True),
    ],
)
def test_a_failure_that_may_pass(server, connect, reply, rate_limit, billed):
    server.replies(reply)
    with pytest.raises(TryAgain) as caught:
        connect()()
    assert (caught.value.rate_limit, caught.value.billed) == (rate_limit, billed)


def test_a_request_that_never_left_is_not_billed(server, connect):
    server.close()
    with pytest.raises(TryAgain) as caught:
        connect()()
    assert not caught.value.billed


@pytest.mark.parametrize(
    "reply",
    [
        error(429, headers=NO_RETRY),
        error(429, code="billing_not_active"),
        error(429, "Request too large for m on tokens per min"),
        error(400, "You have reached your specified API usage limits."),
        error(400, "/chat/completions: Invalid model name passed in model=m."),
        error(400, "Budget has been exceeded!", type="budget_exceeded"),
        chat(None, "PUP_LIMITED_DISABLED"),
    ],
)
def test_an_error_of_the_account_stops_the_run(server, connect, reply):
    server.replies(reply)
    with pytest.raises(StopRun):
        connect()()


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (error(400, code="cyber_policy"), "refused"),
        (error(400, code="bio_policy"), "refused"),
        (error(400, "Could not process image", NO_RETRY), "failed"),
        (error(400, "The upstream server rejected it"), "failed"),
    ],
)
def test_an_error_of_one_item_ends_only_that(server, connect, reply, outcome):
    server.replies(reply)
    assert (connect()().outcome, len(server.calls)) == (outcome, 1)


UPSTREAM = {"cost": 0.25, "cost_details": {"upstream_inference_cost": 1}}


@pytest.mark.parametrize(
    ("usage", "header", "field", "value"),
    [
        (
            {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 99},
            None,
            "output_tokens",
            90,
        ),
        ({"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 9}, None, "output_tokens", 2),
        ({"completion_tokens_details": {"image_tokens": 7}}, None, "image_tokens", 7),
        (UPSTREAM | {"is_byok": True}, None, "cost", 1.25),
        (UPSTREAM | {"is_byok": False}, None, "cost", 0.25),
        ({"cost": 0, "is_byok": True}, None, "cost", None),
        (None, "2.5e-05", "cost", 2.5e-05),
        *((None, unknown, "cost", None) for unknown in ("0.0", "None", "inf")),
    ],
)
def test_usage(server, connect, usage, header, field, value):
    headers = {"x-litellm-response-cost": header} if header else {}
    server.replies(Reply(chat(usage=usage), headers=headers))
    assert getattr(connect()(), field) == value


KEY = "made-up/key+0123456789&=="
IN_JSON = KEY.replace("=", "\\u003d").replace("/", "\\/")


@pytest.mark.parametrize("status", [200, 401])
@pytest.mark.parametrize("as_header", [False, True])
def test_a_key_stays_out_of_errors_however_it_is_escaped(
    server, connect, monkeypatch, status, as_header
):
    monkeypatch.setenv("OPENAI_API_KEY", "" if as_header else KEY)
    ask = connect(headers={"X-Gate": f"Bearer {KEY}"} if as_header else {})
    for body in (
        f'{{"error": {{"message": "Wrong key {IN_JSON}"}}}}',
        json.dumps({"error": {"message": f"upstream said {IN_JSON}"}}),
        json.dumps({"error": {"details": [IN_JSON]}}),
        f"<p>{html.escape(KEY).replace('=', '&#x3D;').replace('+', '&plus;')}</p>",
        f"at /?k={quote(quote(KEY, safe=''))}",
    ):
        server.replies(Reply(body, status))
        with pytest.raises((StopRun, TryAgain), match=r"\[key\]") as caught:
            ask()
        assert "0123456789" not in str(caught.value)
