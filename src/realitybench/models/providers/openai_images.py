"""OpenAI's images route, on any compatible endpoint."""

from dataclasses import replace
from typing import Any

from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.settings import ModelOptions
from realitybench.core.types import Outcome, Request, Response
from realitybench.models.http.endpoint import Endpoint
from realitybench.models.http.failures import NotFound, dig
from realitybench.models.http.remote import RemoteModel
from realitybench.models.http.replies import (
    encoded_image_response,
    paid_image_response,
    with_served,
)
from realitybench.models.http.services import Service
from realitybench.models.http.usage import with_usage


class Images(RemoteModel):
    takes_turns = False

    def __init__(self, name: str, options: ModelOptions, service: Service) -> None:
        options.refuse("--via images", "system")
        super().__init__(name, options, service, via="images")
        # No response_format: GPT image models refuse it, and both forms of reply are read.
        self._settings = {}
        if size := options.dimensions:
            self._settings["size"] = f"{size[0]}x{size[1]}"
        if "gpt-image" in self.name:  # left to itself, it may make the background transparent
            self._settings["background"] = "opaque"

    def _respond(self, request: Request) -> Response:
        if receipt := request.receipt:
            return paid_image_response(receipt["url"], receipt["usage"], request, self.endpoint)
        body = {"model": self.name, "prompt": request.item.prompt, **self._settings}
        try:
            reply = self.endpoint.call(
                self.endpoint.at("images/generations"), {**body, **self.options.params}
            )
        except NotFound as error:
            raise StopRun(f"{error}. A text model can draw with --via svg") from None
        return read_images(reply, request, self.endpoint)


def read_images(reply: Any, request: Request, endpoint: Endpoint) -> Response:
    if not isinstance(dig(reply, "data"), list):
        raise TryAgain("the server's reply has no 'data'", billed=bool(dig(reply, "usage")))
    image, usage = dig(reply, "data", 0), dig(reply, "usage")
    if (encoded := dig(image, "b64_json")) and isinstance(encoded, str):
        response = with_usage(encoded_image_response(encoded), usage)
    elif (url := dig(image, "url")) and isinstance(url, str):
        response = paid_image_response(url, usage, request, endpoint)
    else:
        response = with_usage(Response(Outcome.EMPTY, detail="the reply has no image"), usage)
    response = with_served(response, dig(reply, "model"))
    if revised := dig(image, "revised_prompt"):
        return replace(response, adjustments={"prompt": f"the provider made it: {revised}"})
    return response
