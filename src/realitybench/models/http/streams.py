"""Server-sent events. A reply is streamed to keep its connection busy, and read at its end."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from realitybench.core.io.json_text import TooDeep, parse_json

Join = Callable[[Iterable[Any]], Any]  # raises EOFError if the last event is missing

DONE = "[DONE]"
BROKEN_OFF = "the stream ended before the reply did"


def is_stream(text: str) -> bool:
    """By the content, since some gateways label a stream as JSON, or the reverse."""
    return bool(re.match(r"\s*(data|event|id|retry)?:", text))


def event_data(text: str) -> Iterator[Any]:
    """Each event's JSON, or DONE. A damaged one held part of the answer, and raises ValueError."""
    lines: list[str] = []
    # Not splitlines(), which also splits at characters that JSON may hold as they are.
    for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n"):
        if line.startswith("data:"):
            lines.append(line[5:])
        elif line.startswith("error:"):  # as older llama.cpp reports one
            lines.append(f'{{"error":{line[6:]}}}')
        elif lines and not line:
            if data := "\n".join(lines).strip():
                yield _parsed(data)
            lines = []
    try:  # the last may lack its empty line, or be cut short
        yield from [_parsed("\n".join(lines).strip())] if lines else []
    except ValueError:
        return


def _parsed(data: str) -> Any:
    try:
        return DONE if data == DONE else parse_json(data)
    except TooDeep:
        raise
    except ValueError:
        raise ValueError(f"an event of the stream is not JSON: {data[:2000]}") from None
