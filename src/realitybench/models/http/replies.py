"""From what a model returned to a Response with the right outcome."""

import base64
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from realitybench.core.errors import TryAgain
from realitybench.core.io.images import UnreadableImage, check_image
from realitybench.core.types import Outcome, Request, Response
from realitybench.models.http.endpoint import Endpoint
from realitybench.models.http.failures import Rejected
from realitybench.models.http.usage import with_usage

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
        if isinstance(error, Rejected):
            raise TryAgain(str(error)) from None
        error.billed = False  # only asking for the result costs nothing
        raise


def paid_image_response(url: str, usage: Any, request: Request, endpoint: Endpoint) -> Response:
    receipt = request.receipt or {"url": url, "usage": usage, "at": time.time()}
    if not request.receipt and not url.startswith("data:"):
        request.keep_receipt(receipt)
    return with_usage(collected(receipt, lambda: linked_image_response(url, endpoint)), usage)


def with_served(response: Response, name: object) -> Response:
    return replace(response, served=name[:200]) if name and isinstance(name, str) else response
