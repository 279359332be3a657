"""The format of OpenAI's Responses route, which is the only one that some models take."""

from collections.abc import Iterable
from typing import Any

from realitybench.core.errors import TryAgain
from realitybench.core.io.reasoning import text_response
from realitybench.core.settings import ModelOptions
from realitybench.core.types import Outcome, Response
from realitybench.models.http.failures import dig, entries
from realitybench.models.http.language_model import Question
from realitybench.models.http.remote import Said, with_params
from realitybench.models.http.streams import BROKEN_OFF

PATH = "responses"

_ENDS = ("response.completed", "response.incomplete", "response.failed", "response.done")
# Users write these for chat, and cannot know which route their model will need.
_MOVED = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}


def request_body(model: str, question: Question, options: ModelOptions) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": model,
        "input": list(map(_message, question.messages)),
        "max_output_tokens": question.limit,
        "store": False,  # as in chat; this route would keep the user's photos
    }
    params = dict(options.params)
    if options.system:
        body["instructions"] = options.system
    if question.schema:
        form = {"type": "json_schema", "name": "answer", "strict": True, "schema": question.schema}
        body["text"] = {"format": form}
    elif isinstance(given := params.pop("response_format", None), dict):
        body["text"] = {"format": {"type": given.get("type"), **(given.get("json_schema") or {})}}
    return with_params(body, params, _MOVED)


def join_events(events: Iterable[Any]) -> Any:
    """The last event repeats the whole reply, although some servers leave out its output."""
    items = []
    for event in events:
        if (kind := dig(event, "type")) == "response.output_item.done":
            items.append(dig(event, "item"))
        elif kind in _ENDS and isinstance(reply := dig(event, "response"), dict):
            return reply | {"output": reply.get("output") or items}
    raise EOFError(BROKEN_OFF)


def read_response(reply: Any) -> Response:
    status, reason = dig(reply, "status"), dig(reply, "incomplete_details", "reason")
    output = entries(reply, "output")
    messages = [item for item in output if dig(item, "type") == "message"]
    # A model may remark on its progress before it answers.
    answers = [message for message in messages if dig(message, "phase") != "commentary"]
    parts = [part for message in answers for part in entries(message, "content")]
    refusal = _joined(parts, "refusal")
    if refusal or reason == "content_filter":
        return Response(Outcome.REFUSED, detail=refusal or reason)
    cut_off = status == "incomplete" and reason in ("max_output_tokens", "max_tokens", None)
    if not cut_off and status != "completed" and (status or not output):
        raise TryAgain(f"the server broke off its reply: {reason or status}", billed=True)
    thoughts = [
        part
        for item in output
        if dig(item, "type") == "reasoning"
        for part in entries(item, "content") or entries(item, "summary")
    ]
    return text_response(_joined(parts, "text"), cut_off, _joined(thoughts, "text", "\n"))


def _message(said: Said) -> dict[str, Any]:
    images = [{"type": "input_image", "image_url": url, "detail": "auto"} for url in said.urls]
    content = [{"type": "input_text", "text": said.text}, *images] if images else said.text
    return {"role": said.role, "content": content}


def _joined(parts: Iterable[Any], name: str, between: str = "") -> str:
    return between.join(text for part in parts if isinstance(text := dig(part, name), str))
