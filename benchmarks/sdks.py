"""Whether we send and read what the providers' own SDKs do, against the tests' stand-in.

    python -m venv sdks && sdks/bin/pip install openai anthropic google-genai openrouter
    python -m benchmarks.sdks sdks/bin/python

It compares each route's path, key header and body, and what is read from the reply. Two
differences are meant: we also send Anthropic's key as x-api-key, and ask Gemini's v1beta.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from realitybench.core.settings import ModelOptions
from realitybench.core.types import Item, Request
from realitybench.models.names import choose_model, choose_reader
from realitybench.photo.briefs import reply_schema
from realitybench.shapes.suite import Shapes
from tests.support import streams
from tests.support.scenes import RED_CIRCLE_PNG
from tests.support.server import Call, Reply, Server, b64, error, image

KEY, SYSTEM, PROMPT, ANSWER = "made-up-key", "Be brief.", "Is it red?", '{"adequate": true}'
HEADERS = ("authorization", "x-goog-api-key", "anthropic-version", "content-type")
WRITING = {
    "system": SYSTEM,
    "structured": True,
    "max_tokens": 999,
    "params": {"reasoning_effort": "low"},
}
DRAWING = {"size": "1536x1024"}
ROUTES = {
    "chat": ("openai/m", "v1", WRITING),
    "responses": ("openai/only-responses", "v1", WRITING),
    "messages": ("anthropic/m", "v1", WRITING),
    "openai_images": ("openai/gpt-image", "v1", DRAWING),
    "openrouter_images": ("openrouter/m", "v1", DRAWING),
    "gemini_images": ("gemini/m", "v1beta", DRAWING | {"system": SYSTEM}),
}


def answer(call: Call) -> Reply:
    as_json = {"content-type": "application/json"}
    if call.path.endswith(":generateContent"):
        parts = [{"inlineData": {"mimeType": "image/png", "data": b64()}}]
        return Reply({"candidates": [{"content": {"parts": parts}}]}, headers=as_json)
    if "/images" in call.path:
        return Reply(image(created=1), headers=as_json)
    if call.path == "/v1/messages":
        return streams.sse(streams.message_events(ANSWER), named=True)
    if call.path == "/v1/responses":
        return streams.sse(streams.response_events(ANSWER), named=True)
    if "modalities" in call.body or call.body["model"] == "only-responses":
        return error(404, f"Use /v1/{'images' if 'modalities' in call.body else 'responses'}.")
    return streams.sse(streams.chat_events(ANSWER))


def ours(name: str, url: str, given: dict[str, Any], picture: Path) -> object:
    options = ModelOptions(base_url=url, api_key_env="STAND_IN_KEY", **given)
    writes = given is WRITING
    model = choose_reader(name, options) if writes else choose_model(name, Shapes(), options)
    model.prepare()
    item = Item("i", PROMPT, images=(picture,) * writes)
    got = model.respond(Request(item, schema=reply_schema({})))
    return [got.text, got.input_tokens, got.output_tokens] if writes else b64(got.image)


def sent(call: Call) -> dict[str, Any]:
    """Less the titles that Pydantic gives a schema, and a `stream` that is false."""

    def plain(table: dict[str, Any]) -> dict[str, Any]:
        return {n: v for n, v in table.items() if n != "title" and (n, v) != ("stream", False)}

    body = json.loads(json.dumps(call.body), object_hook=plain)
    return {"path": call.path, **{name: call.headers.get(name) for name in HEADERS}, **body}


def main(python: str, picture: Path) -> bool:
    picture.write_bytes(RED_CIRCLE_PNG)
    os.environ["STAND_IN_KEY"], server = KEY, Server()
    server.answer = answer
    script = Path(__file__).with_name("sdk_calls.py")
    words = [python, "-I", script, server.url, KEY, SYSTEM, PROMPT, b64()]
    read, agree = json.loads(subprocess.check_output(words)), True
    for (route, (name, version, given)), call in zip(ROUTES.items(), [*server.calls], strict=True):
        we = {"read": ours(name, f"{server.url}/{version}", given, picture)} | sent(
            server.calls[-1]
        )
        they = {"read": read[route]} | sent(call)
        different = {n: (we.get(n), they.get(n)) for n in we | they if we.get(n) != they.get(n)}
        print(f"{route}: {different or 'the same'}")
        agree &= not different
    return agree


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(sys.argv[1], Path(scratch, "red.png")))
