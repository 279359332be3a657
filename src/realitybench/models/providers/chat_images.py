"""Pictures from chat completions, as OpenRouter and other gateways return them."""

import re
from dataclasses import replace
from typing import Any

from realitybench.core.errors import StopRun
from realitybench.core.io.reasoning import text_response
from realitybench.core.settings import ModelOptions
from realitybench.core.types import Outcome, Request, Response
from realitybench.models.http import chat_format
from realitybench.models.http.failures import NotFound, Rejected, dig, entries
from realitybench.models.http.remote import RemoteModel, Said, conversation
from realitybench.models.http.replies import paid_image_response, with_served
from realitybench.models.http.services import Service
from realitybench.models.http.usage import with_usage
from realitybench.models.providers.gemini import aspect_ratio
from realitybench.models.providers.openai_images import read_images

_NAMES_IMAGES = re.compile(r"/images\b(?!/)")
_MARKDOWN_IMAGE = re.compile(r"!\[[^\]\n]{0,500}\]\(\s*<?((?:data:image/|https?://)[^\s)>]+)")
_DATA_URL = re.compile(r"data:image/(?:png|jpe?g|webp);base64,[\w+/=]+")


class ChatImages(RemoteModel):
    def __init__(self, name: str, options: ModelOptions, service: Service) -> None:
        super().__init__(name, options, service, via="chat")
        self._modalities = ["image", "text"]
        self._takes_only_images = False
        self._shape, self._adjustments = aspect_ratio(options.dimensions)

    def _respond(self, request: Request) -> Response:
        if receipt := request.receipt:
            return paid_image_response(receipt["url"], receipt["usage"], request, self.endpoint)
        messages, resized = conversation(request)
        response = self._ask(messages, request)
        return replace(
            response, adjustments={**response.adjustments, **resized, **self._adjustments}
        )

    def _ask(self, messages: list[Said], request: Request) -> Response:
        if self._takes_only_images:
            return self._by_images(messages, request)
        modalities = self._modalities
        body = {
            "model": self.name,
            "messages": chat_format.chat_messages(messages, self.options.system),
            "modalities": modalities,
            **({"image_config": {"aspect_ratio": self._shape}} if self._shape else {}),
            **self.options.params,
        }
        try:
            reply = self._streamed(chat_format.PATH, body, chat_format.join_chunks, True)
        except (NotFound, Rejected) as error:
            if isinstance(error, NotFound) and _NAMES_IMAGES.search(str(error)):
                self._takes_only_images = True
            elif "text" in modalities and "modalit" in str(error).lower():
                self._modalities = ["image"]  # a model that only draws takes nothing else
            else:
                raise
            return self._ask(messages, request)
        usage = dig(reply, "usage")
        message = dig(reply, "choices", 0, "message")
        written = _last_in_text(message)
        # A link in the text may be the model's invention, and could lead anywhere.
        is_trusted = written.startswith(("data:", self.endpoint.origin))
        if url := _last_listed(message) or (is_trusted and written):
            response = paid_image_response(url, usage, request, self.endpoint)
        elif written:
            detail = f"its text links to a picture on another host, which is not fetched: {written}"
            response = Response(Outcome.FAILED, detail=detail[:2000], billed=True)
        elif (response := chat_format.read_chat(reply)).outcome is Outcome.ANSWERED:
            response = replace(response, outcome=Outcome.EMPTY, detail="words, but no image")
        return with_served(with_usage(response, usage), dig(reply, "model"))

    def _by_images(self, messages: list[Said], request: Request) -> Response:
        """OpenRouter's route for models that only draw. It takes one prompt, and pictures."""
        if self.options.system:
            raise StopRun(f"{self.name} takes only the images route, which has no --system")
        params = dict(self.options.params)
        shape = params.pop("image_config", None)
        body: dict[str, Any] = {
            "model": self.name,
            "prompt": "\n\n".join(said.text for said in messages if said.role == "user"),
            **({"aspect_ratio": self._shape} if self._shape else {}),
        }
        if latest := next((said.urls for said in reversed(messages) if said.urls), None):
            references = [{"type": "image_url", "image_url": {"url": url}} for url in latest]
            body |= {"input_references": references}
        if isinstance(shape, dict):  # chat's form of the same settings
            body |= {"resolution" if n == "image_size" else n: v for n, v in shape.items()}
        reply = self.endpoint.call(self.endpoint.at("images"), body | params)
        return read_images(reply, request, self.endpoint)


def _last_listed(message: Any) -> str | None:
    """A thinking model sketches first, and gateways list its sketches unmarked."""
    parts = [*entries(message, "content"), *entries(message, "images")]
    urls = (
        dig(p, "image_url", "url") or dig(p, "image_url") for p in parts if not dig(p, "thought")
    )
    return next(reversed([url for url in urls if isinstance(url, str) and url]), None)


def _last_in_text(message: Any) -> str:
    answer = text_response(chat_format.content_text(dig(message, "content"))).text or ""
    return next(reversed(_MARKDOWN_IMAGE.findall(answer) or _DATA_URL.findall(answer)), "")
