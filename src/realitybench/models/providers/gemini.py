"""Images from Gemini's native API, since its OpenAI-compatible chat cannot return them."""

import math
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.settings import ModelOptions
from realitybench.core.types import Outcome, Request, Response
from realitybench.models.http.failures import dig, entries
from realitybench.models.http.remote import RemoteModel, Said, conversation, with_params
from realitybench.models.http.replies import encoded_image_response, with_served
from realitybench.models.http.services import GEMINI_NATIVE
from realitybench.models.http.usage import with_usage

_BLOCKED = ("SAFETY", "PROHIBITED", "BLOCKLIST", "RECITATION", "SPII", "ESCALATION", "MODEL_ARMOR")
_WITHOUT_IMAGE = {
    "STOP": Outcome.EMPTY,
    "NO_IMAGE": Outcome.EMPTY,
    "MAX_TOKENS": Outcome.TRUNCATED,
    "CONTINUATION": Outcome.TRUNCATED,
}
_SHAPES = [(1, 1), (21, 9)] + [
    sides
    for a, b in ((2, 3), (3, 4), (4, 5), (9, 16), (1, 4), (1, 8))
    for sides in ((a, b), (b, a))
]


def aspect_ratio(size: tuple[int, int] | None) -> tuple[str | None, dict[str, str]]:
    """The nearest shape that Gemini's image models take, and the adjustment to record."""
    if not size:
        return None, {}
    width, height = size
    across, down = min(_SHAPES, key=lambda s: abs(math.log(s[0] * height / (s[1] * width))))
    shape, is_exact = f"{across}:{down}", across * height == down * width
    return shape, {} if is_exact else {"size": f"{width}x{height} was asked for as {shape}"}


class GeminiImages(RemoteModel):
    def __init__(self, name: str, options: ModelOptions) -> None:
        native = (options.base_url or "").rstrip("/").removesuffix("/openai")
        super().__init__(name, replace(options, base_url=native), GEMINI_NATIVE, via="gemini")
        self._settings: dict[str, Any] = {"responseModalities": ["TEXT", "IMAGE"]}
        shape, self._adjustments = aspect_ratio(options.dimensions)
        if shape:
            self._settings["imageConfig"] = {"aspectRatio": shape}

    def _respond(self, request: Request) -> Response:
        messages, resized = conversation(request)
        body = {
            "contents": list(map(_content, messages)),
            "generationConfig": with_params(self._settings, self.options.params),
        }
        if system := self.options.system:
            body["systemInstruction"] = {"role": "user", "parts": [{"text": system}]}
        path = f"models/{quote(self.name.removeprefix('models/'))}:generateContent"
        reply = self.endpoint.call(self.endpoint.at(path), body)
        response = replace(_read(reply), adjustments=resized | self._adjustments)
        return with_served(with_usage(response, _usage(reply)), dig(reply, "modelVersion"))


def _content(said: Said) -> dict[str, Any]:
    images = ({"inlineData": {"mimeType": kind, "data": data}} for kind, data in said.files)
    role = "user" if said.role == "user" else "model"
    return {"role": role, "parts": [{"text": said.text}, *images]}


def _usage(reply: Any) -> dict[str, Any]:
    """In OpenAI's form."""
    usage = dig(reply, "usageMetadata")
    produced = [dig(usage, name) for name in ("candidatesTokenCount", "thoughtsTokenCount")]
    counts = [count for count in produced if isinstance(count, int)]
    details = entries(usage, "candidatesTokensDetails")
    drawn = (dig(part, "tokenCount") for part in details if dig(part, "modality") == "IMAGE")
    return {
        "input_tokens": dig(usage, "promptTokenCount"),
        "output_tokens": sum(counts) if counts else None,
        "input_tokens_details": {"cached_tokens": dig(usage, "cachedContentTokenCount")},
        "output_tokens_details": {"image_tokens": next(drawn, None)},
        "cost": dig(reply, "usage", "cost"),
    }


def _read(reply: Any) -> Response:
    if reason := dig(reply, "promptFeedback", "blockReason"):
        return Response(Outcome.REFUSED, detail=f"the prompt was blocked: {reason}")
    candidate = dig(reply, "candidates", 0)
    if not candidate:
        raise TryAgain("the server's reply holds no candidate", billed=True)
    # A thinking model sketches first, and those images are reasoning.
    parts = [part for part in entries(candidate, "content", "parts") if not dig(part, "thought")]
    for part in reversed(parts):
        if encoded := dig(part, "inlineData", "data") or dig(part, "inline_data", "data"):
            return encoded_image_response(str(encoded))
    finish = str(dig(candidate, "finishReason") or "STOP")
    if any(word in finish for word in _BLOCKED):
        return Response(Outcome.REFUSED, detail=finish)
    if finish == "PUP_LIMITED_DISABLED":
        raise StopRun(f"Google has limited or disabled the account ({finish})")
    if finish not in _WITHOUT_IMAGE:
        raise TryAgain(f"the server broke off its reply: {finish}", billed=True)
    text = "".join(str(dig(part, "text") or "") for part in parts)
    detail = f"no image; it finished with {finish}"
    return Response(_WITHOUT_IMAGE[finish], text or None, detail=detail)
