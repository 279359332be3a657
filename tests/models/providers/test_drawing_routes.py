from pathlib import Path

import pytest
from PIL import Image

from realitybench import InputError
from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.io.images import encode_png
from realitybench.core.settings import ModelOptions
from realitybench.models.names import choose_model
from tests.support.quiz import Quiz, run_quiz
from tests.support.scenes import RED_CIRCLE_PNG, read_lines
from tests.support.server import Reply, b64, chat, error, image
from tests.support.streams import chat_events, chunk, sse

pytestmark = pytest.mark.usefixtures("warm")

DRAWING = Quiz(medium="image")
OUT = Path("run")


def test_the_images_route_sends_only_what_is_needed(server, connect):
    server.replies(image())
    assert connect("openai/dall-e-3", "image")().image == RED_CIRCLE_PNG
    connect("openai/gpt-image-1", "image", size="1024x768", params={"quality": "low"})()
    plain, tuned = server.calls
    assert (plain.path, plain.body) == (
        "/v1/images/generations",
        {"model": "dall-e-3", "prompt": "hello"},
    )
    extra = {"size": "1024x768", "background": "opaque", "quality": "low"}
    assert tuned.body == {"model": "gpt-image-1", "prompt": "hello", **extra}


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ({"data": []}, "empty"),
        (image(RED_CIRCLE_PNG[:200]), "failed"),
        ({"data": [{"b64_json": "é"}]}, "failed"),
        ({"data": [{"url": "file:///picture.png"}]}, "failed"),
        (error(400, code="moderation_blocked"), "refused"),
    ],
)
def test_the_images_routes_outcomes(server, connect, reply, outcome):
    server.replies(reply)
    assert connect(medium="image")().outcome == outcome


def test_a_server_that_cannot_draw_gets_a_hint(server, connect):
    server.replies(Reply("Not Found", 404))
    with pytest.raises(StopRun, match="--via svg"):
        connect(medium="image")()


def test_a_linked_image_is_paid_once_and_fetched_without_the_key(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    link = {"url": server.url + "/file", "revised_prompt": "grander"}
    server.replies({"data": [link], "usage": {"cost": 0.04}}, Reply("", 503))
    assert run_quiz(server, OUT, suite=DRAWING, retries=1).counts["failed"] == 1
    server.replies(Reply(RED_CIRCLE_PNG))
    summary = run_quiz(server, OUT, suite=DRAWING)
    assert (summary.scored, summary.cost) == (1, 0.04)
    sent = [(call.method, "authorization" in call.headers) for call in server.calls]
    assert sent == [("POST", True), *[("GET", False)] * 3]


def test_openrouter_returns_images_in_chat(server, connect):
    drawn = chat("", images=[{"image_url": {"url": f"data:image/jpeg;base64,{b64()}"}}])
    server.replies(error(404, "No endpoints support the output modalities"), drawn, chat("Sorry"))
    ask = connect(medium="image", via="chat", size="1600x900")
    assert ask().image == RED_CIRCLE_PNG
    assert ask().outcome == "empty"
    modalities = [call.body["modalities"] for call in server.calls]
    assert modalities == [["image", "text"], ["image"], ["image"]]
    assert server.calls[0].body["image_config"] == {"aspect_ratio": "16:9"}


def candidate(*parts, finish="STOP", **more):
    return {"candidates": [{"content": {"parts": list(parts)}, "finishReason": finish}], **more}


PICTURE = {"inlineData": {"mimeType": "image/jpeg", "data": b64()}}  # the type is wrong


def test_gemini_is_asked_natively(server, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "gemini-key")
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 1290, "thoughtsTokenCount": 10}
    server.replies(candidate({"text": "Here"}, PICTURE, usageMetadata=usage))
    run_quiz(server, OUT, suite=DRAWING, via="gemini", base_url=server.url + "/v1beta/openai/")
    (call,), (record,) = server.calls, read_lines(OUT / "responses.jsonl")
    assert call.path == "/v1beta/models/m:generateContent"
    assert call.headers["x-goog-api-key"] == "gemini-key"
    assert call.body["generationConfig"] == {"responseModalities": ["TEXT", "IMAGE"]}
    assert (record["input_tokens"], record["output_tokens"]) == (10, 1300)
    assert record["image"].endswith(".png")
    assert (OUT / record["image"]).read_bytes() == RED_CIRCLE_PNG


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ({"promptFeedback": {"blockReason": "SAFETY"}}, "refused"),
        ({"candidates": [{"finishReason": "IMAGE_SAFETY"}]}, "refused"),
        (candidate({"text": "I drew it"}), "empty"),
        (candidate(PICTURE | {"thought": True}, finish="MAX_TOKENS"), "truncated"),
    ],
)
def test_geminis_outcomes(server, connect, reply, outcome):
    server.replies(reply)
    assert connect(medium="image", via="gemini")().outcome == outcome


@pytest.mark.parametrize(
    ("url", "via"),
    [
        (None, "images"),
        ("http://localhost:11434/v1", "images"),
        ("https://openrouter.ai/api/v1", "chat"),
        ("https://generativelanguage.googleapis.com/v1beta/openai/", "gemini"),
    ],
)
def test_the_host_picks_the_route(url, via):
    assert choose_model("openai/m", DRAWING, ModelOptions(base_url=url)).identity["via"] == via


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("gpt-5", {}, "provider/name"),
        ("opnai/m", {}, "did you mean 'openai'"),
        ("baseline/oracle", {}, "no baseline"),
        ("openai/m", {"via": "svgs"}, "did you mean 'svg'"),
        ("openai/m", {"size": "big"}, "1024x1024"),
        ("openai/m", {"max_tokens": 5}, "--max-tokens does not apply"),
        ("openai/m", {"base_url": "localhost:8000"}, "--base-url must be"),
        ("openai/m", {"system": "Be brief."}, "--system does not apply"),
        ("anthropic/m", {"via": "chat"}, "only with --via svg"),
        ("fal/m", {"via": "svg"}, "--via does not apply"),
    ],
)
def test_options_that_make_no_sense(name, options, cause):
    with pytest.raises(InputError, match=cause):
        choose_model(name, DRAWING, ModelOptions(**options))


class Queue:
    """fal's queue. Its URLs drop the model's subpath, as the real ones do."""

    def __init__(self, server):
        self.url, self.submitted = server.url, 0
        self.statuses = [{"status": s} for s in ("IN_QUEUE", "IN_PROGRESS", "COMPLETED")]
        self.result = {"images": [{"url": f"{server.url}/file"}]}
        self.file = RED_CIRCLE_PNG
        server.answer = self.answer

    def answer(self, call):
        if call.method == "POST":
            self.submitted += 1
            where = f"{self.url}/app/requests/r{self.submitted}"
            return {"request_id": "r1", "status_url": where + "/status", "response_url": where}
        if call.path.endswith("/status"):
            return self.statuses.pop(0) if len(self.statuses) > 1 else self.statuses[0]
        return Reply(self.file) if call.path == "/file" else self.result


def test_fal_polls_until_the_image_is_there(server, connect, monkeypatch):
    monkeypatch.setenv("FAL_KEY", "id:secret")
    Queue(server)
    assert (
        connect("fal/app/sub", "image", base_url=server.url, size="64x32")().image == RED_CIRCLE_PNG
    )
    assert server.calls[0].body == {"prompt": "hello", "image_size": {"width": 64, "height": 32}}
    paths = ["/app/sub", *["/app/requests/r1/status"] * 3, "/app/requests/r1", "/file"]
    assert [call.path for call in server.calls] == paths
    assert [c.headers.get("authorization") for c in server.calls] == ["Key id:secret"] * 5 + [None]


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        ({"statuses": [{"status": "COMPLETED", "error": "out of memory"}]}, "failed"),
        ({"statuses": [Reply({"detail": "not found"}, 404)]}, "failed"),
        ({"result": Reply({"detail": [{"type": "content_policy_violation"}]}, 422)}, "refused"),
        ({"result": {"images": [], "has_nsfw_concepts": [True]}}, "refused"),
        ({"file": encode_png(Image.new("RGB", (64, 64)))}, "refused"),
        ({"file": encode_png(Image.new("RGBA", (64, 64)))}, "answered"),  # as black ink may be
        ({"result": {"images": []}}, "empty"),
        ({"result": Reply({"detail": [{"type": "no_media_generated"}]}, 422)}, "empty"),
        ({"result": Reply({"detail": [{"type": "missing"}]}, 422)}, "failed"),
    ],
)
def test_fals_outcomes(server, connect, change, outcome):
    vars(Queue(server)).update({"statuses": [{"status": "COMPLETED"}], **change})
    assert connect("fal/app", "image")().outcome == outcome


@pytest.mark.parametrize(
    ("status", "submitted"),
    [
        (error(500), 1),
        (error(400), 1),
        (Reply({"detail": "User is locked. Reason: Exhausted balance."}, 403), 1),
        ({"status": "COMPLETED", "error": "crashed"}, 2),  # there is nothing left to collect
    ],
)
def test_a_resumed_run_collects_from_fal_instead_of_paying_again(server, status, submitted):
    queue = Queue(server)
    queue.statuses = [status]
    assert not run_quiz(server, OUT, model="fal/app", suite=DRAWING, retries=1).finished
    assert read_lines(OUT / "responses.jsonl")[0]["receipt"]["request_id"] == "r1"
    queue.statuses = [{"status": "COMPLETED"}]
    assert run_quiz(server, OUT, model="fal/app", suite=DRAWING).scored == 1
    assert queue.submitted == submitted


def test_fals_key_stays_with_its_queue(server, other_server, connect, monkeypatch):
    monkeypatch.setenv("FAL_KEY", "id:secret")
    Queue(server).url = other_server.url
    Queue(other_server)
    assert connect("fal/app", "image")().outcome == "answered"
    assert not any("authorization" in call.headers for call in other_server.calls)


def test_the_cost_cap_counts_what_is_queued_and_never_blocks_collecting_it(server):
    queue, settings = (
        Queue(server),
        {"model": "fal/app", "suite": DRAWING, "call": 1, "max_cost": 2},
    )
    queue.statuses = [error(503)]
    assert "to collect" in run_quiz(server, OUT, 9, retries=0, **settings).stopped
    queue.statuses = [{"status": "COMPLETED"}]
    summary = run_quiz(server, OUT, 9, **settings)
    assert (summary.scored, summary.cost, queue.submitted) == (2, 2, 2)


def test_a_damaged_image_is_paid_for_all_the_same(server):
    server.replies(image(RED_CIRCLE_PNG[:200]))
    summary = run_quiz(server, OUT, 9, suite=DRAWING, call=1, max_cost=2)
    assert (summary.counts["failed"], summary.cost, len(server.calls)) == (2, 2, 2)


def test_a_text_reply_is_stored_before_it_is_drawn(server):
    server.replies(chat('<svg><circle r="9"/></svg>', usage={"cost": 1}))
    run_quiz(server, OUT, suite=DRAWING, via="svg")
    responses = OUT / "responses.jsonl"
    responses.write_text(responses.read_text().splitlines()[0])  # as if killed while drawing
    summary = run_quiz(server, OUT, suite=DRAWING, via="svg")
    assert (summary.metrics["correct"].value, summary.cost, len(server.calls)) == (1, 1, 1)


def data_url(content=RED_CIRCLE_PNG):
    return f"data:image/png;base64,{b64(content)}"


SKETCH = data_url(encode_png(Image.new("RGB", (8, 8), "blue")))
BOTH = [{"type": "image_url", "image_url": {"url": url}} for url in (SKETCH, data_url())]


@pytest.mark.parametrize(
    "reply",
    [
        chat(None, images=BOTH),
        chat([{"type": "text", "text": "Done."}, *BOTH]),
        chat(f"![sketch]({SKETCH})\nBetter:\n![image]({data_url()})"),
        chat(f"![image]({data_url()})<think>![sketch]({SKETCH})</think>"),
        sse([chunk(images=BOTH[:1]), chunk(images=BOTH[1:]), chunk("stop")]),
        sse(chat_events(f"![image]({data_url()})")),
    ],
    ids=range(6),
)
def test_the_final_picture_counts_wherever_it_stands(server, connect, reply):
    server.replies(reply)
    assert connect(medium="image", via="chat")().image == RED_CIRCLE_PNG


def test_openrouters_images_route_is_found_and_takes_a_second_turn(server):
    def answer(call):
        if call.path != "/v1/images":
            return error(404, "It cannot take chat/completions. Use the /api/v1/images endpoint.")
        return image(usage={"cost": 0.5})

    server.answer = answer
    picky = Quiz(medium="image")
    picky.feedback = lambda item, grade: "Redder."
    summary = run_quiz(server, OUT, model="openrouter/m", suite=picky, turns=2, size="1600x900")
    _, first, second = (call.body for call in server.calls)
    assert first == {"model": "m", "prompt": "question 0", "aspect_ratio": "16:9"}
    assert (second["prompt"], second["input_references"]) == ("question 0\n\nRedder.", BOTH[1:])
    assert (summary.scored, summary.cost) == (1, 1)


@pytest.mark.parametrize(
    ("size", "shape", "is_noted"), [("2100x900", "21:9", False), ("1344x768", "16:9", True)]
)
def test_gemini_gets_a_shape_that_it_lists(server, connect, size, shape, is_noted):
    server.replies(candidate(PICTURE))
    assert bool(connect("gemini/m", "image", size=size)().adjustments) == is_noted
    assert server.calls[0].body["generationConfig"]["imageConfig"] == {"aspectRatio": shape}


@pytest.mark.parametrize(
    ("finish", "raised"), [("MALFORMED_FUNCTION_CALL", TryAgain), ("PUP_LIMITED_DISABLED", StopRun)]
)
def test_geminis_own_trouble_is_no_empty_answer(server, connect, finish, raised):
    server.replies(candidate(finish=finish))
    with pytest.raises(raised, match=finish):
        connect("gemini/m", "image")()


def test_a_size_that_fal_ignores_is_recorded(server, connect):
    Queue(server).statuses = [{"status": "COMPLETED"}]
    assert "64x32 was asked for" in connect("fal/app", "image", size="64x32")().adjustments["size"]


def test_a_link_in_the_text_is_followed_only_to_the_service(server, other_server, connect):
    links = (chat(f"![image]({host.url}/a.png)") for host in (other_server, server))
    server.replies(*links, Reply(RED_CIRCLE_PNG))
    ask = connect(medium="image", via="chat")
    assert (ask().outcome, ask().image, other_server.calls) == ("failed", RED_CIRCLE_PNG, [])
