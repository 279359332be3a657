"""fal's queue. A request is paid for when it is queued, so its id is kept before any waiting."""

import json
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.io.images import open_image, upright
from realitybench.core.settings import ModelOptions
from realitybench.core.types import Outcome, Request, Response
from realitybench.models.http.failures import NotFound, Rejected, dig, is_refusal
from realitybench.models.http.remote import RemoteModel
from realitybench.models.http.replies import collected, linked_image_response
from realitybench.models.http.services import FAL

FIRST_POLL, SLOWEST_POLL = 0.1, 2.0  # seconds
RECEIPT = ("request_id", "status_url", "response_url")


class Fal(RemoteModel):
    takes_turns = False

    def __init__(self, name: str, options: ModelOptions) -> None:
        super().__init__(name, options, FAL)

    def _respond(self, request: Request) -> Response:
        receipt = request.receipt or self._submit(request)
        return collected(receipt, lambda: self._collect(receipt, request))

    def _collect(self, receipt: Mapping[str, Any], request: Request) -> Response:
        try:
            status = self._await(receipt, request)
            if error := dig(status, "error"):
                outcome = Outcome.REFUSED if is_refusal(status) else _outcome(json.dumps(status))
                return Response(outcome, detail=self.endpoint.scrubbed(str(error))[:500])
            result = self.endpoint.call(receipt["response_url"])
        except NotFound:
            return Response(Outcome.FAILED, detail="fal no longer has the request", billed=True)
        except Rejected as rejection:
            if rejection.status != 422 or rejection.refused:
                raise
            return Response(_outcome(rejection.whole), detail=str(rejection))  # that is its result
        return self._read(result)

    def _submit(self, request: Request) -> Mapping[str, Any]:
        body: dict[str, Any] = {"prompt": request.item.prompt}
        if size := self.options.dimensions:
            body["image_size"] = {"width": size[0], "height": size[1]}
        reply = self.endpoint.call(self.endpoint.at(self.name), {**body, **self.options.params})
        # The URLs are used as given: they leave out the model's subpath.
        receipt = {name: dig(reply, name) for name in RECEIPT}
        if not all(isinstance(value, str) for value in receipt.values()):
            raise StopRun(f"{self.endpoint.url} does not answer as fal's queue does")
        receipt["at"] = time.time()
        request.keep_receipt(receipt)
        return receipt

    def _await(self, receipt: Mapping[str, Any], request: Request) -> Any:
        pause, waited = FIRST_POLL, 0.0
        while True:
            status = self.endpoint.call(receipt["status_url"], errors=False)
            if dig(status, "status") == "COMPLETED" or dig(status, "error"):
                return status
            if waited > self.options.seconds:
                raise TryAgain(f"{receipt['request_id']} is still {dig(status, 'status')}")
            if request.stopping.wait(pause):
                raise StopRun("the run is ending, and collects this request when it resumes")
            pause, waited = min(1.5 * pause, SLOWEST_POLL), waited + pause

    def _read(self, result: Any) -> Response:
        if dig(result, "has_nsfw_concepts", 0):
            return Response(Outcome.REFUSED, detail="fal's safety checker blocked the image")
        url = dig(result, "images", 0, "url") or dig(result, "image", "url")
        if not isinstance(url, str):
            return Response(Outcome.EMPTY, detail="the result has no image")
        response = linked_image_response(url, self.endpoint)
        if not response.image:
            return response
        picture, size = upright(open_image(response.image)), self.options.dimensions
        if not picture.getbbox():
            detail = "an all-black image, which is how fal's safety checker blocks one"
            return replace(response, outcome=Outcome.REFUSED, detail=detail)
        if size and picture.size != size:  # some models ignore image_size
            made = "{}x{} was asked for, and {}x{} came".format(*size, *picture.size)
            return replace(response, adjustments={"size": made})
        return response


def _outcome(error: str) -> Outcome:
    return Outcome.EMPTY if "no_media_generated" in error else Outcome.FAILED
