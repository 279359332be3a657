"""Images from Gemini's native API, since its OpenAI-compatible chat cannot return them."""

import math
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from realitybench.core.errors import TryAgain
from realitybench.core.settings import ModelOptions
from realitybench.core.types import Message, Outcome, Request, Response
from realitybench.models.attachments import data_urls
from realitybench.models.http.endpoint import Endpoint
from realitybench.models.http.failures import dig
from realitybench.models.http.remote import RemoteModel
from realitybench.models.http.replies import encoded_image_response, with_served, with_usage

HOST = "generativelanguage.googleapis.com"

_BLOCKED = ("SAFETY", "PROHIBITED", "BLOCKLIST", "RECITATION", "SPII")


def aspect_ratio(width: int, height: int) -> str:
    """Gemini's image models take a shape, and choose the pixels themselves."""
    common = math.gcd(width, height)
    return f"{width // common}:{height // common}"


class GeminiImages(RemoteModel):
    def __init__(self, name: str, options: ModelOptions) -> None:
        native = (options.base_url or "").rstrip("/").removesuffix("/openai")
        endpoint = Endpoint(
            replace(options, base_url=native),
            f"https://{HOST}/v1beta",
            "GEMINI_API_KEY",
            lambda key: {"x-goog-api-key": key},
        )
        super().__init__(name, options, endpoint, via="gemini")
        self._settings: dict[str, Any] = {"responseModalities": ["TEXT", "IMAGE"]}
        if size := options.dimensions:
            self._settings["imageConfig"] = {"aspectRatio": aspect_ratio(*size)}

    def _respond(self, request: Request) -> Response:
        body = {
            "contents": list(map(_content, request.messages)),
            "generationConfig": {**self._settings, **self.options.params},
        }
        path = f"models/{quote(self.name.removeprefix('models/'))}:generateContent"
        reply = self.endpoint.call(self.endpoint.at(path), body)
        usage = dig(reply, "usageMetadata")
        produced = [dig(usage, name) for name in ("candidatesTokenCount", "thoughtsTokenCount")]
        counts = [count for count in produced if isinstance(count, int)]
        tokens = {
            "input_tokens": dig(usage, "promptTokenCount"),
            "output_tokens": sum(counts) if counts else None,
        }
        return with_served(with_usage(_read(reply), tokens), dig(reply, "modelVersion"))


def _content(message: Message) -> dict[str, Any]:
    files = (url.removeprefix("data:").split(";base64,") for url in data_urls(message.images)[0])
    parts = [
        {"text": message.text},
        *({"inlineData": {"mimeType": k, "data": d}} for k, d in files),
    ]
    return {"role": "user" if message.role == "user" else "model", "parts": parts}


def _read(reply: Any) -> Response:
    if reason := dig(reply, "promptFeedback", "blockReason"):
        return Response(Outcome.REFUSED, detail=f"the prompt was blocked: {reason}")
    candidate = dig(reply, "candidates", 0)
    if not candidate:
        raise TryAgain("the server's reply holds no candidate")
    # A thinking model sketches first, and those images are reasoning.
    parts = [part for part in dig(candidate, "content", "parts") or [] if not dig(part, "thought")]
    for part in reversed(parts):
        if encoded := dig(part, "inlineData", "data") or dig(part, "inline_data", "data"):
            return encoded_image_response(str(encoded))
    finish = str(dig(candidate, "finishReason"))
    if any(word in finish for word in _BLOCKED):
        return Response(Outcome.REFUSED, detail=finish)
    outcome = Outcome.TRUNCATED if finish == "MAX_TOKENS" else Outcome.EMPTY
    text = "".join(str(dig(part, "text") or "") for part in parts)
    return Response(outcome, text or None, detail=f"no image; it finished with {finish}")
