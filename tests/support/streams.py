"""What each service streams. benchmarks/sdks.py checks these against the providers' own SDKs."""

import json

from tests.support.server import Reply

THOUGHT = "Let me look."


def sse(events, named=False):
    def lines(event):
        name = f"event: {event['type']}\n" if named else ""
        return f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n"

    return Reply("".join(map(lines, events)), headers={"content-type": "text/event-stream"})


def pieces(text):
    return [text[start : start + 4] for start in range(0, len(text), 4)]


def chunk(finish=None, **delta):
    choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
    return {
        "id": "c",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": "m-1",
        "choices": choices,
    }


def chat_events(text="yes", finish="stop"):
    usage = {"prompt_tokens": 30, "completion_tokens": 20, "total_tokens": 50}
    usage["prompt_tokens_details"] = {"cached_tokens": 10}
    return [
        chunk(role="assistant", reasoning=THOUGHT),
        *(chunk(content=piece) for piece in pieces(text)),
        chunk(finish),
        chunk() | {"choices": [], "usage": usage},
        "[DONE]",
    ]


def response(text="yes", reason=None):
    part = {"type": "output_text", "text": text, "annotations": []}
    message = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
    thought = {
        "type": "reasoning",
        "id": "t",
        "summary": [{"type": "summary_text", "text": THOUGHT}],
    }
    return {
        "id": "r",
        "object": "response",
        "created_at": 1,
        "model": "m-1",
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "error": None,
        "output": [thought, message | {"content": [part]}],
        "parallel_tool_calls": False,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": 30,
            "input_tokens_details": {"cached_tokens": 10, "cache_write_tokens": 0},
            "output_tokens": 20,
            "output_tokens_details": {"reasoning_tokens": 5},
            "total_tokens": 50,
        },
    }


def response_events(text="yes", reason=None):
    whole = response(text, reason)
    thought, message = whole["output"]
    begun = whole | {"status": "in_progress", "output": [], "usage": None}
    place = {"item_id": "m", "output_index": 1, "content_index": 0}
    events = [
        ("created", {"response": begun}),
        ("output_item.added", {"output_index": 0, "item": thought}),
        ("output_item.done", {"output_index": 0, "item": thought}),
        ("output_item.added", {"output_index": 1, "item": message | {"content": []}}),
        ("content_part.added", {**place, "part": message["content"][0] | {"text": ""}}),
        *(("output_text.delta", {**place, "delta": p, "logprobs": []}) for p in pieces(text)),
        ("output_item.done", {"output_index": 1, "item": message}),
        (whole["status"], {"response": whole}),
    ]
    return [
        {"type": f"response.{kind}", "sequence_number": number, **fields}
        for number, (kind, fields) in enumerate(events)
    ]


def message_events(text="yes", reason="end_turn"):
    def block(index, start, deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}

    usage = {"input_tokens": 20, "cache_read_input_tokens": 10, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m-1", "content": []}
    thinking = [
        {"type": "thinking_delta", "thinking": THOUGHT},
        {"type": "signature_delta", "signature": "s"},
    ]
    words = [{"type": "text_delta", "text": piece} for piece in pieces(text)]
    end = {"delta": {"stop_reason": reason}, "usage": {"input_tokens": None, "output_tokens": 20}}
    return [
        {"type": "message_start", "message": message | {"stop_reason": None, "usage": usage}},
        *block(0, {"type": "thinking", "thinking": "", "signature": ""}, thinking),
        {"type": "ping"},
        *block(1, {"type": "text", "text": ""}, words),
        {"type": "message_delta", **end},
        {"type": "message_stop"},
    ]
