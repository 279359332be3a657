"""What a call used and cost, from each service's way of saying it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from realitybench.core.store.schemas import LARGEST
from realitybench.core.types import Response
from realitybench.models.http.failures import dig

COST_HEADER = "x-litellm-response-cost"


def with_usage(response: Response, usage: Any) -> Response:
    def amount(*paths: str) -> Any:
        given = (dig(usage, *path.split(".")) for path in paths)
        return next((n for n in given if isinstance(n, int | float) and 0 <= n <= LARGEST), None)

    if not usage:
        return response
    read = amount("prompt_tokens", "input_tokens")
    written = amount("completion_tokens", "output_tokens")
    if read is not None and (total := amount("total_tokens")):
        written = max(written or 0, total - read)  # Gemini and xAI count thinking only there
    if read is not None and amount("prompt_tokens") is None:  # Anthropic counts its cache apart
        read += sum(amount(f"cache_{use}_input_tokens") or 0 for use in ("read", "creation"))
    cost = amount("cost")
    if dig(usage, "is_byok"):  # OpenRouter's `cost` is then only its fee
        upstream = amount("cost_details.upstream_inference_cost")
        cost = None if upstream is None else upstream + (cost or 0)
    return replace(
        response,
        input_tokens=read,
        output_tokens=written,
        cached_tokens=amount(
            "prompt_tokens_details.cached_tokens",
            "input_tokens_details.cached_tokens",
            "cache_read_input_tokens",
            "prompt_cache_hit_tokens",
        )
        or None,
        image_tokens=amount(
            "completion_tokens_details.image_tokens", "output_tokens_details.image_tokens"
        )
        or None,
        cost=cost,
    )


def with_header_cost(reply: Any, headers: Mapping[str, str]) -> Any:
    """Puts the LiteLLM proxy's cost into the usage. It says 0 where it knows none."""
    with suppress(KeyError, ValueError, TypeError):
        if (cost := float(headers[COST_HEADER])) > 0:
            return reply | {"usage": (dig(reply, "usage") or {}) | {"cost": cost, "is_byok": False}}
    return reply
