"""The picture in a text model's reply, for the reward."""

from functools import cache

from realitybench.core.io.reasoning import text_response
from realitybench.core.types import Response


def drawing(reply: str) -> Response:
    """As in a run, what the model drew while it was reasoning is no answer."""
    from realitybench.models.providers.svg import DEFAULT_SIZE, drawn

    _check_renderer()
    return drawn(text_response(reply), DEFAULT_SIZE)


@cache
def _check_renderer() -> None:
    """A broken install must stop training, and not pass for a policy that cannot draw."""
    from realitybench.models.providers.svg import require_renderer

    require_renderer()
