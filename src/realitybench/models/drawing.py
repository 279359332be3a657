"""The picture in a text model's reply, for the reward."""

from functools import cache

from realitybench.core.io.reasoning import text_response
from realitybench.core.types import Outcome


def drawing(reply: str) -> bytes | None:
    """As in a run, what the model drew while it was reasoning is no answer."""
    from realitybench.models.providers.svg import DEFAULT_SIZE, BadSvg, rasterise

    _check_renderer()
    response = text_response(reply)
    if response.outcome is not Outcome.ANSWERED:
        return None
    try:
        return rasterise(response.text or "", *DEFAULT_SIZE)
    except BadSvg:
        return None


@cache
def _check_renderer() -> None:
    """A broken install must stop training, and not pass for a policy that cannot draw."""
    from realitybench.models.providers.svg import rasterise

    rasterise("<svg><g/></svg>", 8, 8)
