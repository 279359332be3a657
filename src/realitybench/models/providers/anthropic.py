"""Anthropic's own API. Its OpenAI-compatible route ignores reasoning effort and schemas."""

from collections.abc import Iterable
from typing import Any

from realitybench.core.errors import TryAgain
from realitybench.core.io.reasoning import text_response
from realitybench.core.settings import ModelOptions
from realitybench.core.types import Outcome, Response
from realitybench.models.http.failures import dig, entries
from realitybench.models.http.language_model import LanguageModel, Question
from realitybench.models.http.remote import Said, with_params
from realitybench.models.http.replies import with_served
from realitybench.models.http.services import Service
from realitybench.models.http.streams import BROKEN_OFF
from realitybench.models.http.usage import with_usage

_CUT_OFF = ("max_tokens", "model_context_window_exceeded")
_WHOLE = ("end_turn", "stop_sequence", "tool_use")
_MOVED = {"reasoning_effort": ("output_config", "effort")}


class Claude(LanguageModel):
    def __init__(self, name: str, options: ModelOptions, max_tokens: int, service: Service) -> None:
        if options.params.keys() & {"temperature", "top_p", "top_k"}:  # later versions refuse these
            service = service._replace(headers={"anthropic-version": "2023-06-01"})
        super().__init__(name, options, max_tokens, service)

    def _ask(self, question: Question) -> Response:
        body: dict[str, Any] = {
            "model": self.name,
            "max_tokens": question.limit,
            "messages": list(map(_message, question.messages)),
        }
        if self.options.system:
            body["system"] = self.options.system
        if question.schema:
            body["output_config"] = {"format": {"type": "json_schema", "schema": question.schema}}
        reply = self._streamed("messages", with_params(body, self.options.params, _MOVED), _join)
        return with_served(with_usage(_read(reply), dig(reply, "usage")), dig(reply, "model"))


def _message(said: Said) -> dict[str, Any]:
    images = [
        {"type": "image", "source": {"type": "base64", "media_type": kind, "data": data}}
        for kind, data in said.files
    ]
    content = [*images, {"type": "text", "text": said.text}] if images else said.text
    return {"role": said.role, "content": content}


def _join(events: Iterable[Any]) -> dict[str, Any]:
    reply: dict[str, Any] = {}
    usage: dict[str, Any] = {}
    blocks = []
    for event in events:
        kind = dig(event, "type")
        if kind in ("content_block_start", "content_block_delta"):
            blocks.append(dig(event, "content_block") or dig(event, "delta"))
        elif kind in ("message_start", "message_delta"):
            reply |= _given(dig(event, "message") or dig(event, "delta"))
            usage |= _given(dig(event, "message", "usage") or dig(event, "usage"))  # running totals
    if not reply.get("stop_reason"):
        raise EOFError(BROKEN_OFF)
    content = [{"text": _all(blocks, "text"), "thinking": _all(blocks, "thinking")}]
    return reply | {"content": content, "usage": usage}


def _read(reply: Any) -> Response:
    reason, blocks = dig(reply, "stop_reason"), entries(reply, "content")
    if reason == "refusal":
        said = dig(reply, "stop_details", "explanation")
        return Response(Outcome.REFUSED, detail=str(said or reason))
    if reason not in (*_CUT_OFF, *_WHOLE):
        raise TryAgain(f"the server broke off its reply: {reason}", billed=True)
    return text_response(_all(blocks, "text"), reason in _CUT_OFF, _all(blocks, "thinking"))


def _all(blocks: Iterable[Any], name: str) -> str:
    return "".join(text for block in blocks if isinstance(text := dig(block, name), str))


def _given(part: Any) -> dict[str, Any]:
    return {n: v for n, v in part.items() if v is not None} if isinstance(part, dict) else {}
