"""Python callables as models: a user's, and a suite's baselines."""

import asyncio
import hashlib
import inspect
import os
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from realitybench.core.errors import StopRun
from realitybench.core.images import as_rgb, encode_png
from realitybench.core.types import Medium, Outcome, Request, Response
from realitybench.models.replies import image_response, text_response
from realitybench.models.svg import DEFAULT_SIZE, drawn


@dataclass(frozen=True)
class Function:
    identity: Mapping[str, Any]
    answer: Callable[[Request], Response]

    def prepare(self) -> None:
        pass

    def respond(self, request: Request) -> Response:
        return self.answer(request)


def from_callable(function: Callable[..., object], medium: Medium, name: str | None) -> Function:
    def answer(request: Request) -> Response:
        item = request.item
        try:
            result = (
                function(item.prompt, list(item.images)) if item.images else function(item.prompt)
            )
            if inspect.isawaitable(result):
                result = asyncio.run(_awaited(result))
        except Exception as error:
            return Response(Outcome.FAILED, detail=f"{type(error).__name__}: {error}")
        return _as_response(result, medium)

    if name:
        return Function({"model": f"python/{name}"}, answer)
    label = getattr(function, "__name__", type(function).__name__)
    return Function({"model": f"python/{label}", "code": _fingerprint(function)}, answer)


async def _awaited(result: Awaitable[object]) -> object:
    return await result


def _fingerprint(function: Callable[..., object]) -> str:
    """Tells most functions of one name apart. It cannot see the data that they use."""
    code = getattr(function, "__code__", None)
    parts: object = type(function).__qualname__
    if code:
        constants = [c for c in code.co_consts if isinstance(c, str | bytes | int | float | tuple)]
        parts = (code.co_qualname, code.co_code, code.co_names, code.co_freevars, constants)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _as_response(result: Any, medium: Medium) -> Response:
    if isinstance(result, Response):
        return result
    if result is None:
        return Response(Outcome.EMPTY, detail="the function returned None")
    if isinstance(result, str):
        response = text_response(result)
        return drawn(response, DEFAULT_SIZE) if medium == "image" else response
    try:
        if medium == "text":
            raise TypeError("the suite wants a string")
        if isinstance(result, os.PathLike):
            result = Path(result).read_bytes()
        if not isinstance(result, bytes):
            result = encode_png(Image.fromarray(as_rgb(result)))
        return image_response(result)
    except (TypeError, ValueError, OSError) as error:
        raise StopRun(f"the function returned a {type(result).__name__}: {error}") from None
