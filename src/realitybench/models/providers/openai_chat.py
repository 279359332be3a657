"""Chat completions on any OpenAI-compatible endpoint: text, or images in OpenRouter's form."""

import re
from dataclasses import replace
from typing import Any

from realitybench.core.errors import TryAgain
from realitybench.core.io.reasoning import text_response
from realitybench.core.settings import ModelOptions
from realitybench.core.types import Outcome, Request, Response
from realitybench.models.attachments import data_urls
from realitybench.models.http.failures import NotFound, Rejected, dig
from realitybench.models.http.remote import RemoteModel, openai_endpoint
from realitybench.models.http.replies import paid_image_response, with_served, with_usage
from realitybench.models.providers.gemini import aspect_ratio

LEAST_MAX_TOKENS = 256  # a refused limit is not lowered past this

_ABOUT_LIMIT = re.compile(r"max.(\w+.)?tokens|context.(length|window|size)", re.IGNORECASE)
_BLOCKED = re.compile(
    "content_filter|refusal|safety|recitation|prohibited|block|spii|sensitive|guardrail"
)
_CONTEXT = re.compile(r"context.(?:length|window|size|limit)\D{0,20}(\d+)", re.IGNORECASE)
_STATED_LIMIT = re.compile(r"(?:at most|maximum|up to|less than|limit|[<>]|\[1,)\D{0,40}?(\d+)")
_PROMPT_TOKENS = re.compile(r"(\d+) (?:input tokens|in the messages|of text input)")


class Chat(RemoteModel):
    def __init__(self, name: str, options: ModelOptions, max_tokens: int) -> None:
        super().__init__(name, options, openai_endpoint(options), max_tokens=max_tokens)
        self._asked_limit = max_tokens
        # Learnt from the server's refusals. We start with the older name because Ollama ignores
        # the newer, which would leave it uncapped, whereas a server that wants the newer says so.
        self._limit_name, self._limit = "max_tokens", max_tokens

    def _respond(self, request: Request) -> Response:
        messages, adjustments = _messages(request)
        name, limit = self._limit_name, self._limit
        while True:
            body = {"model": self.name, "messages": messages, name: limit, **self.options.params}
            try:
                reply = self.endpoint.call(self.endpoint.at("chat/completions"), body)
                break
            except Rejected as rejection:
                said = rejection.message
                if rejection.refused or not _ABOUT_LIMIT.search(said):
                    raise
                if name == "max_tokens" and _wants_newer_name(said, limit):
                    name = self._limit_name = "max_completion_tokens"
                elif (limit := _lowered(limit, said)) < LEAST_MAX_TOKENS:
                    raise
                elif "context" not in said.lower():  # else it depends on this prompt's length
                    self._limit = limit
        if limit < self._asked_limit:
            adjustments["max_tokens"] = f"lowered from {self._asked_limit} to {limit}"
        response = replace(with_usage(_read(reply), dig(reply, "usage")), adjustments=adjustments)
        return with_served(response, dig(reply, "model"))


class ChatImages(RemoteModel):
    def __init__(self, name: str, options: ModelOptions) -> None:
        super().__init__(name, options, openai_endpoint(options), via="chat")
        self._modalities = ["image", "text"]
        size = options.dimensions
        self._settings = {"image_config": {"aspect_ratio": aspect_ratio(*size)}} if size else {}

    def _respond(self, request: Request) -> Response:
        if receipt := request.receipt:
            return paid_image_response(receipt["url"], receipt["usage"], request, self.endpoint)
        reply = self._call(_messages(request)[0], self._modalities)
        usage = dig(reply, "usage")
        url = dig(reply, "choices", 0, "message", "images", 0, "image_url", "url")
        if isinstance(url, str):
            response = paid_image_response(url, usage, request, self.endpoint)
        elif (response := _read(reply)).outcome is Outcome.ANSWERED:
            response = replace(response, outcome=Outcome.EMPTY, detail="words, but no image")
        return with_served(with_usage(response, usage), dig(reply, "model"))

    def _call(self, messages: list[dict[str, Any]], modalities: list[str]) -> Any:
        body = {"model": self.name, "messages": messages, "modalities": modalities}
        try:
            return self.endpoint.call(
                self.endpoint.at("chat/completions"),
                body | self._settings | {**self.options.params},
            )
        except (NotFound, Rejected) as error:
            if "text" not in modalities or "modalit" not in str(error).lower():
                raise
            self._modalities = ["image"]  # a model that only draws takes nothing else
            return self._call(messages, ["image"])


def _messages(request: Request) -> tuple[list[dict[str, Any]], dict[str, str]]:
    messages, adjustments = [], dict[str, str]()
    for role, text, images in request.messages:
        urls, resized = data_urls(images)
        parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
        content = [{"type": "text", "text": text}, *parts] if parts else text
        messages.append({"role": role, "content": content})
        adjustments |= resized
    return messages, adjustments


def _read(reply: Any) -> Response:
    choice = dig(reply, "choices", 0)
    finish = str(dig(choice, "finish_reason")).lower()
    if not choice:
        raise TryAgain("the server's reply holds no choice")
    message = dig(choice, "message")
    refusal = dig(message, "refusal")
    if refusal or _BLOCKED.search(finish):
        return Response(Outcome.REFUSED, detail=str(refusal or finish))
    cut_off = bool(re.search("length|max_tokens|context|incomplete", finish))
    if not cut_off and not re.search("^none$|^$|stop|end|eos|complete|tool_call", finish):
        raise TryAgain(f"the server broke off its reply: {finish}")
    content = dig(message, "content")
    if isinstance(content, list):
        content = "".join(str(dig(p, "text") or "") for p in content if dig(p, "type") == "text")
    reasoning = dig(message, "reasoning") or dig(message, "reasoning_content")
    return text_response(
        content if isinstance(content, str) else "",
        cut_off=cut_off,
        reasoning=reasoning if isinstance(reasoning, str) else None,
    )


def _wants_newer_name(said: str, limit: int) -> bool:
    """vLLM names both when the number is what it objects to, and then quotes the number."""
    return "max_completion_tokens" in said and str(limit) not in said


def _lowered(limit: int, said: str) -> int:
    """The limit that the server's message points to, or else half."""
    context, prompt = _CONTEXT.search(said), _PROMPT_TOKENS.search(said)
    if context and prompt:
        stated = [int(context[1]) - int(prompt[1])]
    elif "context" in said.lower():
        stated = []
    else:
        stated = [int(number) for number in _STATED_LIMIT.findall(re.sub(r"(?<=\d),", "", said))]
    return max((n for n in stated if LEAST_MAX_TOKENS <= n < limit), default=limit // 2)
