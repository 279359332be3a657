"""From what a model returned to a Response with the right outcome."""

import base64
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from realitybench.core.errors import TryAgain
from realitybench.core.io.images import UnreadableImage, check_image
from realitybench.core.store.schemas import LARGEST
from realitybench.core.types import Outcome, Request, Response
from realitybench.models.http.endpoint import Endpoint
from realitybench.models.http.failures import Rejected, dig

LINK_LIFE_SECONDS = 3600  # after this, a result that cannot be fetched is given up


def image_response(content: bytes) -> Response:
    try:
        check_image(content)
    except UnreadableImage as error:  # damage on the way is no fault of the model's
        return Response(Outcome.FAILED, detail=str(error), billed=True)
    return Response(Outcome.ANSWERED, image=content)


def encoded_image_response(encoded: str) -> Response:
    """From base64, bare or as a data URL."""
    try:
        return image_response(base64.b64decode(encoded.rpartition(",")[2] + "=="))
    except ValueError:
        return Response(Outcome.FAILED, detail="the image is not valid base64", billed=True)


def linked_image_response(url: str, endpoint: Endpoint) -> Response:
    if url.startswith("data:"):
        return encoded_image_response(url)
    if not re.match(r"https?://[\w\[]", url):
        return Response(Outcome.FAILED, detail="the image's link is not HTTP", billed=True)
    response = image_response(endpoint.download(url))
    if response.outcome is Outcome.FAILED:
        raise TryAgain(str(response.detail))
    return response


def collected(receipt: Mapping[str, Any], fetch: Callable[[], Response]) -> Response:
    """Fetch a result that is paid for. While it may still come, failing must not buy another."""
    try:
        return fetch()
    except (Rejected, TryAgain) as error:
        if isinstance(error, Rejected) and error.refused:
            raise
        is_final = isinstance(error, Rejected) or str(error).startswith("HTTP 500")
        if is_final and time.time() - receipt["at"] > LINK_LIFE_SECONDS:
            return Response(Outcome.FAILED, detail=str(error), billed=True)
        raise error if isinstance(error, TryAgain) else TryAgain(str(error)) from None


def paid_image_response(url: str, usage: Any, request: Request, endpoint: Endpoint) -> Response:
    receipt = request.receipt or {"url": url, "usage": usage, "at": time.time()}
    if not request.receipt and not url.startswith("data:"):
        request.keep_receipt(receipt)
    return with_usage(collected(receipt, lambda: linked_image_response(url, endpoint)), usage)


def with_served(response: Response, name: object) -> Response:
    return replace(response, served=name[:200]) if name and isinstance(name, str) else response


def with_usage(response: Response, usage: Any) -> Response:
    def amount(*names: str) -> Any:
        given = (dig(usage, name) for name in names)
        return next((n for n in given if isinstance(n, int | float) and 0 <= n <= LARGEST), None)

    return replace(
        response,
        input_tokens=amount("prompt_tokens", "input_tokens"),
        output_tokens=amount("completion_tokens", "output_tokens"),
        cost=amount("cost"),
    )
