"""What all models behind an HTTP service share."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from realitybench.core.settings import ModelOptions
from realitybench.core.types import Model, Request, Response
from realitybench.models.http.endpoint import Endpoint
from realitybench.models.http.failures import Rejected
from realitybench.models.http.keys import checked_url

OPENAI_URL = "https://api.openai.com/v1"
_BASE = "{base_url}"


def openai_endpoint(options: ModelOptions) -> Endpoint:
    is_fal = urlsplit(checked_url(options.base_url or OPENAI_URL)).hostname == "fal.run"
    scheme = options.auth_scheme or ("Key" if is_fal else "Bearer")
    return Endpoint(
        options, OPENAI_URL, "OPENAI_API_KEY", lambda key: {"authorization": f"{scheme} {key}"}
    )


class RemoteModel(Model):
    def __init__(
        self, name: str, options: ModelOptions, endpoint: Endpoint, **more: object
    ) -> None:
        self.name = name.partition("/")[2]  # as the service knows it
        self.options, self.endpoint = options, endpoint
        self.identity = options.identity(name, base_url=endpoint.url, **more)

    def prepare(self) -> None:
        self.endpoint.prepare()

    def respond(self, request: Request) -> Response:
        def swapped(receipt: Mapping[str, Any], old: str, new: str) -> dict[str, Any]:
            return {n: v.replace(old, new) if isinstance(v, str) else v for n, v in receipt.items()}

        # A receipt's links may lie under the base URL, and that may hold a credential.
        base, keep = self.endpoint.url.partition("?")[0], request.keep_receipt
        request = replace(
            request,
            receipt=request.receipt and swapped(request.receipt, _BASE, base),
            keep_receipt=lambda receipt: keep(swapped(receipt, base, _BASE)),
        )
        try:
            return self._respond(request)
        except Rejected as rejection:
            return rejection.as_response()

    @abstractmethod
    def _respond(self, request: Request) -> Response: ...
