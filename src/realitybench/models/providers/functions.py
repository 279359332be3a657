"""A user's Python callable as a model."""

import asyncio
import hashlib
import inspect
import os
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError, StopRun
from realitybench.core.io.images import as_png
from realitybench.core.io.reasoning import text_response
from realitybench.core.run.episode import as_chat
from realitybench.core.run.imported import IMAGE_ENDINGS
from realitybench.core.types import FunctionModel, Medium, Model, Outcome, Request, Response
from realitybench.models.attachments import clean_files
from realitybench.models.http.keys import SECRET_FROM
from realitybench.models.http.replies import image_response
from realitybench.models.providers.svg import DEFAULT_SIZE, drawn


def from_callable(function: Callable[..., object], medium: Medium, name: str | None) -> Model:
    def answer(request: Request) -> Response:
        try:
            with ExitStack() as stack:
                first, *_ = messages = [
                    said._replace(images=tuple(stack.enter_context(clean_files(said.images))))
                    if said.images
                    else said
                    for said in request.messages
                ]
                if model.takes_turns:
                    result = function(conversation=as_chat(messages))
                else:
                    result = function(first.text, *([list(first.images)] if first.images else []))
                if inspect.iscoroutine(result):
                    result = asyncio.run_coroutine_threadsafe(result, _event_loop()).result()
        except Exception as error:
            detail = _without_keys(f"{type(error).__name__}: {error}")
            return Response(Outcome.FAILED, detail=detail)
        try:
            return as_response(result, medium)
        except InputError as error:
            raise StopRun(f"the function returned {error}") from None

    label = getattr(function, "__name__", type(function).__name__)
    code = hashlib.sha256(repr(_traits(function)).encode()).hexdigest()[:16]
    identity = {"model": f"python/{name}"} if name else {"model": f"python/{label}", "code": code}
    model = FunctionModel(identity, answer)
    model.takes_turns = False
    with suppress(TypeError, ValueError):  # some built-in callables have no signature
        model.takes_turns = "conversation" in inspect.signature(function).parameters
    return model


def as_response(answer: object, medium: Medium) -> Response:
    """From anything that a callable may return."""
    try:
        response = _read(answer, medium)
    except (TypeError, ValueError, OSError) as error:
        raise InputError(f"a {type(answer).__name__}: {error}") from None
    return drawn(response, DEFAULT_SIZE) if medium == "image" else response


_LOOP_LOCK = threading.Lock()


def _event_loop() -> asyncio.AbstractEventLoop:
    """One for all calls, since an async client is tied to the loop that it first ran on."""
    with _LOOP_LOCK:
        return _started_loop()


@cache
def _started_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _without_keys(text: str) -> str:
    for name, value in os.environ.items():
        if name.endswith(("_KEY", "_TOKEN", "_SECRET")) and len(value.strip()) >= SECRET_FROM:
            text = text.replace(value.strip(), "[key]")
    return text


def _traits(part: Any) -> object:
    """Tells most functions of one name apart. It cannot see into the objects that they use."""
    if isinstance(part, partial):
        return _traits((part.func, part.args, tuple(sorted(part.keywords.items()))))
    if isinstance(part, tuple):
        return [_traits(inner) for inner in part]
    if code := getattr(part, "__code__", None):
        defaults = (part.__defaults__, tuple((part.__kwdefaults__ or {}).items()))
        return code.co_qualname, code.co_code, code.co_names, _traits((code.co_consts, defaults))
    return part if isinstance(part, str | bytes | int | float | Path) else type(part).__qualname__


def _read(result: Any, medium: Medium) -> Response:
    if result is None:
        return Response(Outcome.EMPTY, detail="the function returned None")
    if isinstance(result, Response):
        return replace(result, outcome=Outcome(result.outcome))
    if isinstance(result, str) and not (medium == "image" and _names_an_image(result)):
        return text_response(result)
    if medium == "text":
        raise TypeError("the suite wants a string")
    if isinstance(result, str | os.PathLike):
        result = Path(result).read_bytes()
    return image_response(result if isinstance(result, bytes) else as_png(result))


def _names_an_image(text: str) -> bool:
    return "\n" not in text and text.lower().endswith(IMAGE_ENDINGS)
