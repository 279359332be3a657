"""Tell a text reply's answer from its reasoning, which is never graded."""

import re
from dataclasses import replace

from realitybench.core.io.json_text import parse_json
from realitybench.core.types import Outcome, Response

MOST_CHARACTERS = 20 * 2**20  # as much as the longest answer may have

_TAG = "(?:think|thinking|thought)"
_OPENS = re.compile(rf"<{_TAG}>|\[think\]|<\|channel\|>analysis", re.IGNORECASE)
_CLOSES = re.compile(rf"</{_TAG}>|\[/think\]|<\|channel\|>final<\|message\|>", re.IGNORECASE)


def text_response(text: str, cut_off: bool = False, reasoning: str | None = None) -> Response:
    """Sets reasoning apart, also where the chat template supplied the opening tag."""
    if len(text) > MOST_CHARACTERS:
        detail = f"the reply is past the limit of {MOST_CHARACTERS // 2**20} MB"
        return Response(Outcome.TRUNCATED, text[:1000], detail=detail)
    *closed, tail = _CLOSES.split(text)
    kept: list[str] = []
    thoughts = [reasoning or ""]
    for part in closed:
        before, *inside = _OPENS.split(part, maxsplit=1)
        if inside:
            kept.append(before)
        else:  # all so far was reasoning
            kept.clear()
        thoughts += inside or [before]
    last, *unclosed = _OPENS.split(tail, maxsplit=1)
    answer = "".join([*kept, last]).strip()
    thought = "\n".join(filter(None, map(str.strip, thoughts + unclosed))) or None
    if cut_off or unclosed:
        detail = "reached the token limit" if cut_off else "ended while still reasoning"
        return Response(Outcome.TRUNCATED, answer, reasoning=thought, detail=detail)
    if not answer:
        return Response(Outcome.EMPTY, reasoning=thought, detail="the reply has no answer")
    return Response(Outcome.ANSWERED, answer, reasoning=thought)


def imported_response(text: str, finish_reason: str = "") -> Response:
    """For a reply that was saved elsewhere. One that ends inside a code fence was cut off."""
    response = text_response(text, cut_off=finish_reason.lower() in ("length", "max_tokens"))
    answer = response.text or ""
    in_fence = answer.count("```") % 2 and not answer.startswith("<")
    if in_fence and not response.detail and not _is_whole(answer):
        return replace(response, outcome=Outcome.TRUNCATED, detail="it ends inside a code block")
    return response


def _is_whole(answer: str) -> bool:
    """Whether it is a whole page or JSON object, and only its fence is unmatched."""
    before, _, after = answer.rpartition("```")
    try:
        return isinstance(parse_json(after.removeprefix("json").strip() or before), dict)
    except ValueError:
        return answer.lower().endswith("</html>")
