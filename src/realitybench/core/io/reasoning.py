"""Tell a text reply's answer from its reasoning, which is never graded."""

import re
from bisect import bisect
from collections import defaultdict
from dataclasses import replace

from realitybench.core.io.json_text import parse_json
from realitybench.core.io.quotations import Quotations
from realitybench.core.types import Outcome, Response

MOST_CHARACTERS = 20 * 2**20  # as much as the longest answer may have

# What opens and what closes each family's reasoning, where the server has no parser for it.
_TAG = r"(?:(?:seed:|mm:|ifm\|)?think(?:ing|_fast|_faster|:\w{1,20})?|thought|reasoning)"
_MARKS = (
    (f"<{_TAG}>", f"</{_TAG}>"),  # DeepSeek, Qwen, GLM, Seed, MiniMax, Hunyuan and most others
    (r"\[think\]", r"\[/think\]"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi-VL
    (r"<\|open\|> ?think ?<\|sep\|>", r"<\|close\|> ?think ?<\|sep\|>"),  # Kimi K3
    (r"<\|channel>(?:thought)?", r"<channel\|>"),  # Gemma
    (  # gpt-oss
        r"<\|channel\|>(?:analysis|commentary)(?:<\|message\|>)?",
        r"<\|channel\|>final(?: ?<\|constrain\|> ?\w{1,20})?<\|message\|>",
    ),
    (r"to=self<\|message\|>", r"(?:to=user|<\|start\|>assistant)<\|message\|>"),  # Muse
    (r"<\|start_thinking\|>", r"<\|end_thinking\|>"),  # Command
    (r"<\|content_thinking\|>", r"<\|content_text\|>"),  # Inkling
    (r"<\|plamo:begin_think:plamo\|>", r"<\|plamo:end_think:plamo\|>"),
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
)
_MARK = re.compile(
    "(?=[<[◁t])(?:" + "|".join(f"({mark})" for pair in _MARKS for mark in pair) + ")", re.IGNORECASE
)
# Marks that are plain words count only as a pair that starts the reply: Granite's, and what is
# left of gpt-oss's and of Gemma's empty block when a server drops their special tokens.
_IN_WORDS = re.compile(
    r"\s*+(?:Here(?: is|'s) my thought process:(.*?)Here(?: is|'s) my response:"
    r"|analysis(.*?)assistantfinal|thought\n())",
    re.DOTALL,
)
# The tokens that those families put around the answer.
_FRAME = (
    r"<\|(?:(?:start|end)_(?:response|text)|(?:begin|end)_of_(?:solution|box)|message_model"
    r"|end_message|content_model_end_sampling|return|end|eo[mt]|im_end)\|>|<turn\|>"
    r"|<\|start\|>(?:assistant)?|<\|(?:open|close)\|> ?(?:response|message) ?<\|sep\|>"
)
_FRAME_AT_START = re.compile(rf"(?:\s*+(?:{_FRAME})){{0,8}}\s*", re.IGNORECASE)
_FRAME_AT_END = re.compile(rf"(?:(?:{_FRAME})\s*+)+\Z", re.IGNORECASE)
_ANSWER_ELEMENT = re.compile(r"<(answer|response)>(.*)</\1>", re.DOTALL)  # Hunyuan, ERNIE

# A tokenizer's special tokens that may be part of a mark, and so must stay in a decoded reply.
MARK_TOKEN = re.compile(
    r"think|thought|reasoning|channel|inner_|"
    r"<\|(?:message|start|constrain|content_text|open|close|sep)\|>",
    re.IGNORECASE,
)


def text_response(text: str, cut_off: bool = False, reasoning: str | None = None) -> Response:
    """Sets reasoning apart, also where the chat template supplied the opening mark."""
    if len(text) > MOST_CHARACTERS:
        detail = f"the reply is past the limit of {MOST_CHARACTERS // 2**20} MB"
        return Response(Outcome.TRUNCATED, text[:1000], detail=detail)
    answer, thoughts, unclosed = _split(text)
    answer = _unframed(answer, after_reasoning=bool(thoughts))
    thought = "\n".join(filter(None, map(str.strip, [reasoning or "", *thoughts]))) or None
    if cut_off or unclosed:
        detail = "reached the token limit" if cut_off else "ended while still reasoning"
        return Response(Outcome.TRUNCATED, answer, reasoning=thought, detail=detail)
    if not answer:
        return Response(Outcome.EMPTY, reasoning=thought, detail="the reply has no answer")
    return Response(Outcome.ANSWERED, answer, reasoning=thought)


def _split(text: str) -> tuple[str, list[str], bool]:
    """The answer, the reasoning, and whether the text ends within that."""
    kept: list[str] = []
    thoughts: list[str] = []
    if words := _IN_WORDS.match(text):
        text, thoughts = text[words.end() :], [words[words.lastindex or 0]]
    quotations, place = Quotations(text), 0
    # An opening mark's group has an odd number, and the next group is its closing mark's.
    marks = [(mark.lastindex or 0, *mark.span()) for mark in _MARK.finditer(text)]
    every: dict[int, list[tuple[int, int]]] = defaultdict(list)
    unquoted: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for group, start, end in marks:
        every[group].append((start, end))
        if not quotations.hold(start, end):
            unquoted[group].append((start, end))
    for group, start, end in marks:
        if start < place:
            continue
        is_first = not kept and _FRAME_AT_START.fullmatch(text, place, start)
        if not (is_first and group % 2) and quotations.hold(start, end):
            continue
        if group % 2 == 0:  # all so far was reasoning
            thoughts += [*kept, text[place:start]]
            kept, place = [], end
            continue
        close = _first_from(end, unquoted[group + 1])
        if not close and is_first:  # a quotation that seems to run past the reasoning is none
            close = _first_from(end, every[group + 1])
        if not close and not is_first and text[start - 1] != "\n":
            continue  # a sentence that names the tag
        if not is_first:
            kept.append(text[place:start])
        if not close:
            return "".join(kept), [*thoughts, text[end:]], True
        thoughts.append(text[end : close[0]])
        place = close[1]
    return "".join([*kept, text[place:]]), thoughts, False


def _first_from(place: int, spans: list[tuple[int, int]]) -> tuple[int, int] | None:
    index = bisect(spans, (place, 0))
    return spans[index] if index < len(spans) else None


def _unframed(answer: str, after_reasoning: bool) -> str:
    answer = _FRAME_AT_START.sub("", answer, count=1).rstrip()
    answer = (answer[:-200] + _FRAME_AT_END.sub("", answer[-200:])).rstrip()
    element = _ANSWER_ELEMENT.fullmatch(answer) if after_reasoning else None
    return element[2].strip() if element else answer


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
