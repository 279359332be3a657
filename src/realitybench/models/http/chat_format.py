"""The messages, streams and replies of chat completions, whether they bring text or pictures."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.io.reasoning import text_response
from realitybench.core.types import Outcome, Response
from realitybench.models.http.failures import dig, is_filter_down
from realitybench.models.http.remote import Said
from realitybench.models.http.streams import BROKEN_OFF, DONE

PATH = "chat/completions"

_BLOCKED = re.compile(
    "content_filter|refusal|safety|recitation|prohibited|block|spii|sensitive|guardrail"
)
_CUT_OFF = re.compile("length|max_tokens|context|incomplete")
_WHOLE = re.compile(r"|none|(\w+_)?(stop|end|eos|complete|finished|tool_call|tool_use)\w*")
_TEXTS = ("content", "reasoning", "reasoning_content", "refusal")


def chat_messages(messages: Sequence[Said], system: str | None) -> list[dict[str, Any]]:
    listed: list[dict[str, Any]] = [{"role": "system", "content": system}] if system else []
    for role, text, urls in messages:
        parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
        content = [{"type": "text", "text": text}, *parts] if parts else text
        listed.append({"role": role, "content": content})
    return listed


def join_chunks(events: Iterable[Any]) -> dict[str, Any]:
    reply: dict[str, Any] = {}
    choice: dict[str, Any] = {}
    pieces: dict[str, list[Any]] = {name: [] for name in (*_TEXTS, "images")}
    is_done = False
    for event in events:
        is_done = is_done or event == DONE
        if not isinstance(event, dict):
            continue
        reply.update((name, value) for name, value in event.items() if value)
        for one in _listed(event.get("choices")):
            if not isinstance(one, dict) or one.get("index"):  # --param n asks for several
                continue
            first = {"logprobs": choice["logprobs"]} if dig(choice, "logprobs", "content") else {}
            choice.update({name: value for name, value in one.items() if value} | first)
            delta = one.get("delta") or {}
            if not delta and not any(pieces.values()):  # a gateway's stream of one whole reply
                delta = one.get("message") or {}
            for name, piece in delta.items() if isinstance(delta, dict) else ():
                if piece and name in pieces:
                    pieces[name] += piece if isinstance(piece, list) else [piece]
    if not (is_done and choice) and not choice.get("finish_reason"):
        raise EOFError(BROKEN_OFF)
    message: dict[str, Any] = {"images": pieces.pop("images")}
    for name, parts in pieces.items():
        is_text = all(isinstance(part, str) for part in parts)
        message[name] = "".join(parts) if is_text else parts
    return reply | {"choices": [choice | {"message": message}]}


def read_chat(reply: Any, limit: int | None = None) -> Response:
    choice = dig(reply, "choices", 0)
    finish = str(dig(choice, "finish_reason") or "").lower()
    if not choice:
        raise TryAgain("the server's reply holds no choice", billed=bool(dig(reply, "usage")))
    # OpenRouter calls some reasons "stop", and gives the provider's own beside it.
    if re.search(
        "malformed|pup_limited", native := str(dig(choice, "native_finish_reason")).lower()
    ):
        finish = native
    if "pup_limited" in finish:
        raise StopRun(f"the provider has limited or disabled the account ({finish})")
    message = dig(choice, "message")
    refusal = dig(message, "refusal")
    if refusal or _BLOCKED.search(finish):
        if not refusal and is_filter_down(choice):
            raise TryAgain("the server's content filter failed", billed=True)
        return Response(Outcome.REFUSED, detail=str(refusal or finish))
    cut_off = bool(_CUT_OFF.search(finish))
    if not cut_off and ("error" in finish or not _WHOLE.fullmatch(finish)):
        raise TryAgain(f"the server broke off its reply: {finish}", billed=True)
    # Some proxies say "stop" whatever the reason was.
    cut_off |= limit is not None and dig(reply, "usage", "completion_tokens") == limit
    reasoning = dig(message, "reasoning") or dig(message, "reasoning_content")
    return text_response(
        content_text(dig(message, "content")),
        cut_off=cut_off,
        reasoning=reasoning if isinstance(reasoning, str) else None,
    )


def first_token(reply: Any) -> dict[str, float]:
    """The likeliest first tokens, with their probabilities. Two tokens may read the same."""
    found: dict[str, float] = {}
    for one in _listed(dig(reply, "choices", 0, "logprobs", "content", 0, "top_logprobs")):
        token, logprob = dig(one, "token"), dig(one, "logprob")
        if isinstance(token, str) and isinstance(logprob, int | float) and logprob > -20:
            found[token] = min(1.0, round(found.get(token, 0) + math.exp(min(logprob, 0)), 9))
    return found


def content_text(content: Any) -> str:
    def text(part: Any) -> Any:
        return dig(part, "text") if dig(part, "type") == "text" else part

    return "".join(piece for piece in map(text, _listed(content)) if isinstance(piece, str))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
