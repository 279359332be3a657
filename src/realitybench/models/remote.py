"""What all models behind an HTTP service share."""

from abc import abstractmethod
from dataclasses import replace
from urllib.parse import urlsplit

from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.secrets import scrubbed
from realitybench.core.types import Model, Request, Response
from realitybench.models.endpoint import Endpoint
from realitybench.models.failures import Rejected
from realitybench.models.keys import checked_url
from realitybench.models.options import ModelOptions

OPENAI_URL = "https://api.openai.com/v1"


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
        try:
            response = self._respond(request)
        except Rejected as rejection:
            response = rejection.as_response()
        except (TryAgain, StopRun) as error:
            error.args = (scrubbed(str(error), self.identity),)
            raise
        return replace(
            response, detail=response.detail and scrubbed(response.detail, self.identity)
        )

    @abstractmethod
    def _respond(self, request: Request) -> Response: ...
