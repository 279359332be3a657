"""What a hosted model's calls cost by its provider's list, as `genai-prices` records it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from realitybench.core.types import Response

ListPrice = Callable[[Response], float | None]

# For an address that is no provider's own, such as a gateway's: the lists to look in.
_LISTS = {
    "openai": ("openai", "anthropic", "google"),
    "anthropic": ("anthropic",),
    "gemini": ("google",),
    "openrouter": ("openrouter",),
}
_OPEN_WEIGHTS = ("gpt-oss", "gemma")  # listed, but more likely on the user's own server


def list_price(identity: Mapping[str, Any]) -> ListPrice | None:
    """None for a model that is not listed. It asks no server."""
    if "base_url" not in identity:
        return None
    from genai_prices import Usage, calc_price  # which takes a second

    route, _, name = identity["model"].partition("/")
    lists = () if any(word in name for word in _OPEN_WEIGHTS) else _LISTS.get(route, ())
    places: list[dict[str, Any]] = [{"provider_api_url": identity["base_url"]}]

    def price(response: Response) -> float | None:
        if response.input_tokens is None and response.output_tokens is None:
            return None
        read, written = int(response.input_tokens or 0), int(response.output_tokens or 0)
        drawn = written if response.image and not response.text else 0
        usage = Usage(
            input_tokens=read,
            output_tokens=written,
            cache_read_tokens=min(int(response.cached_tokens or 0), read),
            output_image_tokens=min(int(response.image_tokens or drawn), written),
        )
        with suppress(ValueError):  # a reply is never lost over its usage
            return float(calc_price(usage, name, **place).total_price)
        return None

    for place in places + [{"provider_id": provider} for provider in lists]:
        with suppress(LookupError):
            calc_price(Usage(), name, **place)
            return price
    return None
