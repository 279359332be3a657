"""What all models behind an HTTP service share."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from realitybench.core.settings import ModelOptions
from realitybench.core.types import Model, Request, Response
from realitybench.models.attachments import data_urls
from realitybench.models.http.endpoint import Endpoint
from realitybench.models.http.failures import Rejected
from realitybench.models.http.services import Service
from realitybench.models.http.streams import Join

_BASE = "{base_url}"
_STREAMING: dict[str, Any] = {"stream": True, "stream_options": {"include_usage": True}}


class Said(NamedTuple):
    """A message whose images are ready to send."""

    role: str
    text: str
    urls: list[str]

    @property
    def files(self) -> list[list[str]]:
        """Each image's media type and base64."""
        return [url.removeprefix("data:").split(";base64,") for url in self.urls]


def conversation(request: Request) -> tuple[list[Said], dict[str, str]]:
    """With the adjustments to record."""
    messages, adjustments = [], dict[str, str]()
    for role, text, images in request.messages:
        urls, resized = data_urls(images)
        messages.append(Said(role, text, urls))
        adjustments |= resized
    return messages, adjustments


def with_params(
    body: Mapping[str, Any], params: Mapping[str, Any], moved: Mapping[str, tuple[str, str]] = {}
) -> dict[str, Any]:
    """A table adds to our own of that name. `moved` gives this route's place for a chat field."""
    merged = dict(body)
    for name, value in params.items():
        if name in moved:
            name, value = moved[name][0], {moved[name][1]: value}
        are_tables = isinstance(value, dict) and isinstance(merged.get(name), dict)
        merged[name] = merged[name] | value if are_tables else value
    return merged


class RemoteModel(Model):
    def __init__(self, name: str, options: ModelOptions, service: Service, **more: object) -> None:
        self.name = name.partition("/")[2]  # as the service knows it
        self.options, self.endpoint = options, Endpoint(options, service)
        self.identity = options.identity(name, base_url=self.endpoint.url, **more)
        self._streaming = {} if "stream" in options.params else _STREAMING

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

    def _streamed(
        self, path: str, body: Mapping[str, Any], join: Join, ask_for_usage: bool = False
    ) -> Any:
        """The whole reply. What a server has once refused about streaming is not asked again."""
        asked = {n: v for n, v in self._streaming.items() if n == "stream" or ask_for_usage}
        was_refused = False
        while True:
            try:
                reply = self.endpoint.call(self.endpoint.at(path), {**asked, **body}, join=join)
                break
            except Rejected as rejection:
                if not asked or not rejection.is_about(r"(?<![a-z])stream|include_usage"):
                    raise
                is_about_usage = rejection.is_about("stream_options|include_usage")
                asked = {"stream": True} if len(asked) > 1 and is_about_usage else {}
                was_refused = True
        if was_refused:  # only now is it sure: an error about something else may quote the request
            self._streaming = asked
        return reply
