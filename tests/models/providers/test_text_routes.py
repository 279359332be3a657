"""Chat, Responses and Anthropic's messages: each streams, and holds a conversation."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from realitybench import InputError
from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.run.calls import Models
from realitybench.core.settings import ModelOptions
from realitybench.core.types import Item, Message, Request
from realitybench.models.http.chat_format import join_chunks
from realitybench.models.http.streams import event_data
from realitybench.models.names import choose_model, choose_reader
from tests.support import streams
from tests.support.quiz import Quiz
from tests.support.scenes import RED_CIRCLE_PNG
from tests.support.server import Reply, b64, chat, error
from tests.support.streams import chat_events, chunk, sse

ONLY_RESPONSES = error(404, "This model is only supported in v1/responses.")
ROUTES = {
    "chat": ("openai/m", chat_events, "length", "content_filter"),
    "responses": ("openai/m", streams.response_events, "max_output_tokens", "content_filter"),
    "anthropic": ("anthropic/m", streams.message_events, "max_tokens", "refusal"),
}


class Route:
    def __init__(self, server, kind):
        self.server, self.kind = server, kind
        self.model, self.events, self.cut_off, self.refusal = ROUTES[kind]

    def ask(self, reply, request=None, **options):
        self.server.replies(*[ONLY_RESPONSES] * (self.kind == "responses"), reply)
        model = choose_reader(self.model, ModelOptions(base_url=f"{self.server.url}/v1", **options))
        model.prepare()
        return model.respond(request or Request(Item("i", "hello")))


@pytest.fixture(params=ROUTES)
def route(request, server):
    return Route(server, request.param)


def test_a_stream_gives_the_answer_its_reasoning_and_its_usage(route):
    got = route.ask(sse(route.events("a long answer")))
    assert (got.outcome, got.text, got.reasoning) == ("answered", "a long answer", streams.THOUGHT)
    assert (got.input_tokens, got.cached_tokens, got.output_tokens) == (30, 10, 20)
    assert (got.served, route.server.calls[-1].body["stream"]) == ("m-1", True)


def test_a_stream_tells_why_it_ended(route):
    assert route.ask(sse(route.events("ye", route.cut_off))).outcome == "truncated"
    assert route.ask(sse(route.events("ye", route.refusal))).outcome == "refused"
    with pytest.raises(TryAgain, match="backend_error"):
        route.ask(sse(route.events("ye", "backend_error")))


@pytest.mark.parametrize(
    "end", [[], ['{"cho', "[DONE]"], [{"type": "error", "error": {"type": "overloaded_error"}}]]
)
def test_half_a_stream_is_no_answer_and_may_be_billed(route, end):
    with pytest.raises(TryAgain) as caught:
        route.ask(sse([*route.events("a long answer")[:-4], *end]))
    assert caught.value.billed


def test_a_whole_stream_counts_although_its_connection_breaks(route):
    reply = sse(route.events())
    reply.headers |= {"content-length": 10**6, "connection": "close"}
    assert route.ask(reply).text == "yes"


def test_a_server_may_ignore_stream(route):
    blocks = [{"type": "thinking", "thinking": "no"}, {"type": "text", "text": "yes"}]
    message = {"content": blocks, "stop_reason": "end_turn"}
    whole = {"chat": chat(), "responses": streams.response(), "anthropic": message}
    assert route.ask(whole[route.kind]).text == "yes"


def test_a_key_that_is_split_across_events_is_taken_out(route, monkeypatch):
    monkeypatch.setenv("KEY", "made-up-0123456789")
    reply = sse(route.events("it is made-up-0123456789"))
    assert route.ask(reply, api_key_env="KEY").text == "it is [key]"


def test_a_conversation_goes_with_its_pictures_system_prompt_schema_and_effort(route):
    (picture := Path("a.png")).write_bytes(RED_CIRCLE_PNG)
    history = [Message("assistant", "no"), Message("user", "look", (picture,))]
    request = Request(Item("i", "hello"), history=history, schema=(schema := {"type": "object"}))
    options = {"system": "Be brief.", "structured": True, "params": {"reasoning_effort": "low"}}
    route.ask(sse(route.events()), request, max_tokens=999, **options)
    url, form = f"data:image/png;base64,{b64()}", {"name": "answer", "strict": True}
    source = {"type": "base64", "media_type": "image/png", "data": b64()}

    def said(*parts):
        turns = [("user", "hello"), ("assistant", "no"), ("user", list(parts))]
        return [{"role": role, "content": content} for role, content in turns]

    look = {"type": "text", "text": "look"}
    expected = {
        "chat": {
            "messages": [
                {"role": "system", "content": "Be brief."},
                *said(look, {"type": "image_url", "image_url": {"url": url}}),
            ],
            "response_format": {"type": "json_schema", "json_schema": form | {"schema": schema}},
            "reasoning_effort": "low",
            "max_tokens": 999,
            "stream_options": {"include_usage": True},
        },
        "responses": {
            "instructions": "Be brief.",
            "input": said(
                look | {"type": "input_text"},
                {"type": "input_image", "image_url": url, "detail": "auto"},
            ),
            "text": {"format": form | {"type": "json_schema", "schema": schema}},
            "reasoning": {"effort": "low"},
            "max_output_tokens": 999,
            "store": False,
        },
        "anthropic": {
            "system": "Be brief.",
            "messages": said({"type": "image", "source": source}, look),
            "output_config": {"format": {"type": "json_schema", "schema": schema}, "effort": "low"},
            "max_tokens": 999,
        },
    }
    assert route.server.calls[-1].body == {"model": "m", "stream": True, **expected[route.kind]}


@given(st.lists(st.text('a: \n\r"\x85\u2028é')), st.sampled_from(["\n", "\r\n", "\r"]))
def test_any_text_survives_a_stream(parts, end):
    events = [*(chunk(content=part) for part in parts), chunk("stop")]
    lines = (f": busy{end * 2}data:{json.dumps(one, ensure_ascii=False)}" for one in events)
    reply = join_chunks(event_data((end * 2).join(lines)))
    assert reply["choices"][0]["message"]["content"] == "".join(parts)


def test_the_responses_route_is_found_once(server, connect):
    server.replies(ONLY_RESPONSES, streams.response())
    ask = connect()
    assert [ask().text, ask().text] == ["yes", "yes"]
    assert [c.path for c in server.calls] == ["/v1/chat/completions", *["/v1/responses"] * 2]


@pytest.mark.parametrize(
    ("refused", "kept"), [("stream_options", {"stream"}), ("stream", set())], ids=str
)
def test_what_a_server_refuses_about_streaming_is_left_out(server, connect, refused, kept):
    refusal = error(400, "Unsupported value", param=refused)
    server.answer = lambda call: refusal if refused in call.body else chat()
    ask = connect()
    assert (ask().text, ask().text, len(server.calls)) == ("yes", "yes", 3)
    assert server.calls[-1].body.keys() - {"model", "messages", "max_tokens"} == kept


def test_a_stop_at_the_very_limit_is_a_cut(server, connect):
    server.replies(*(chat(usage={"completion_tokens": used}) for used in (300, 299)))
    ask = connect(max_tokens=300)
    assert (ask().outcome, ask().outcome) == ("truncated", "answered")


@pytest.mark.parametrize(("prompt", "limits"), [(400, [7168]), (1500, [7168, 6142])])
def test_a_lower_bound_on_the_prompt_is_not_taken_for_its_length(server, connect, prompt, limits):
    def answer(call):
        least = 8192 - call.body["max_tokens"] + 1
        said = f"The maximum context length is 8192; the prompt has at least {least} input tokens"
        return chat() if prompt < least else error(400, said)

    server.answer = answer
    assert connect()().text == "yes"
    assert [call.body["max_tokens"] for call in server.calls[1:]] == limits


def test_a_context_that_other_calls_filled_is_not_the_models_fault(server, connect):
    def cut(total):
        usage = {"prompt_tokens": 200, "completion_tokens": total - 200}
        return chat("ye", "length", usage) | {"timings": {"predicted_n": total - 200}}

    server.replies(cut(250), cut(250), cut(2048), cut(2048))
    ask = connect()
    for _ in range(3):
        with pytest.raises(TryAgain, match="--ctx-size") as caught:
            ask()
        assert caught.value.rate_limit
    assert ask().detail.endswith("the server stopped at 1848 of 8192 tokens")


def test_ollama_is_asked_one_at_a_time_and_what_it_drops_is_not_graded(server, connect):
    loaded = {"models": [{"name": "m:latest", "context_length": 4096}]}
    reply = chat(usage={"prompt_tokens": 2000, "completion_tokens": 10})
    server.answer = lambda call: loaded if call.path == "/api/ps" else reply
    ask = connect("ollama/m")
    assert (ask().outcome, ask("word " * 4000).outcome) == ("answered", "failed")
    model = choose_model("ollama/m", Quiz(medium="image"), ModelOptions())
    assert Models(model).concurrency(of_judges=False) == 1


@pytest.mark.parametrize(
    ("provider", "url", "via", "header", "sent"),
    [
        ("anthropic", "https://api.anthropic.com/v1", "svg", "x-api-key", "anthropic"),
        (
            "openrouter",
            "https://openrouter.ai/api/v1",
            "chat",
            "authorization",
            "Bearer openrouter",
        ),
        (
            *("gemini", "https://generativelanguage.googleapis.com/v1beta", "gemini"),
            *("authorization", "Bearer gemini"),
        ),
        ("ollama", "http://localhost:11434/v1", "svg", "authorization", None),
    ],
)
def test_a_short_name_has_its_host_and_its_own_key(
    server, connect, monkeypatch, provider, url, via, header, sent
):
    identity = choose_model(f"{provider}/m", Quiz(medium="image"), ModelOptions()).identity
    assert (identity["base_url"], identity["via"]) == (url, via)
    for name in ("openai", "anthropic", "openrouter", "gemini"):
        monkeypatch.setenv(f"{name.upper()}_API_KEY", name)
    server.replies(Reply("no", 401))
    with pytest.raises(StopRun):
        connect(f"{provider}/m")()
    assert server.calls[0].headers.get(header) == sent


def test_anthropics_compatible_route_is_not_trusted_with_a_schema():
    options = ModelOptions(base_url="https://api.anthropic.com/v1", structured=True)
    with pytest.raises(InputError, match="take anthropic/NAME"):
        choose_reader("openai/m", options)


def test_sampling_settings_go_to_the_version_of_anthropics_api_that_takes_them(server, connect):
    server.replies(sse(streams.message_events()))
    connect("anthropic/m")()
    connect("anthropic/m", params={"temperature": 0})()
    assert [c.headers["anthropic-version"] for c in server.calls] == ["2026-10-21", "2023-06-01"]


def test_an_error_that_quotes_one_request_changes_no_other(server, connect):
    def answer(call):
        quoted = Reply({"detail": [{"msg": "bad image", "input": call.body}]}, 422)
        return quoted if call.prompt == "bad" else chat()

    server.answer = answer
    ask = connect()
    assert (ask("bad").outcome, ask().adjustments) == ("failed", {})
    assert server.calls[-1].body["stream"]
