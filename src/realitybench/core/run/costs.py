"""What a model's calls have cost, and what the next may."""

import statistics
from array import array
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from realitybench.core.run.list_prices import ListPrice, list_price
from realitybench.core.settings import Prices
from realitybench.core.types import Outcome, Request, Response

IMAGE_TOKENS = 1_600  # about what the services count for one picture, read or drawn
USUAL_SHARE = 8  # for an estimate, a reply is taken to use an eighth of its limit


def cost_of(response: Response, prices: Prices) -> float | None:
    """What the provider states, or else by the user's prices, or else by the list's."""
    if response.cost is not None:
        return response.cost
    tokens = ((prices.input, response.input_tokens), (prices.output, response.output_tokens))
    parts = [price * n / 1e6 for price, n in tokens if price is not None and n is not None]
    if prices.call is not None:
        parts.append(prices.call)
    return sum(parts) if parts else response.listed_cost


class Tariff:
    """One model's prices, for calls that are not made yet."""

    def __init__(self, identity: Mapping[str, Any], prices: Prices) -> None:
        self.limit: int | None = identity.get("max_tokens")  # a drawing route has none
        self._identity, self._prices = identity, prices

    @cached_property
    def listed(self) -> ListPrice | None:
        return list_price(self._identity) if self._prices == Prices() else None

    @property
    def is_free(self) -> bool:
        """Whether it runs in this process, and has been given no price."""
        is_ours = self._identity["model"].startswith(("hf/", "baseline/"))
        return is_ours and self._prices == Prices()

    @property
    def is_bounded(self) -> bool:
        """Whether `most` is certain. A drawing's tokens are not known beforehand."""
        by_token = self._prices.input is not None or self.listed is not None
        return bool(self.limit) if by_token else self._prices.call is not None

    def cost(self, request: Request, written: int) -> float | None:
        """Of a reply of so many tokens. None if no price is known."""
        # A token of English has about four bytes, and one of code or another script fewer.
        read = sum(
            len(m.text.encode(errors="replace")) // 3 + IMAGE_TOKENS * len(m.images)
            for m in request.messages
        )
        image = None if self.limit else b"drawn"
        reply = Response(Outcome.ANSWERED, image=image, input_tokens=read, output_tokens=written)
        if "base_url" not in self._identity and self._prices == Prices():
            return 0.0 if self.is_free else None
        return self.listed(reply) if self.listed else cost_of(reply, self._prices)

    def usual(self, request: Request) -> float | None:
        return self.cost(request, self.limit // USUAL_SHARE if self.limit else IMAGE_TOKENS)

    def most(self, request: Request) -> float | None:
        return self.cost(request, self.limit or IMAGE_TOKENS)

    def tokens_for(self, request: Request, dollars: float) -> int:
        """The longest reply that costs no more."""
        least, most = self.cost(request, 0) or 0, self.most(request) or 0
        return int((self.limit or 0) * (dollars - least) / (most - least)) if most > least else 0


class Ledger:
    def __init__(self, prices: Prices) -> None:
        self.prices = prices
        self.dearest = 0.0  # of the calls so far
        self.priced_calls = self.unpriced_calls = 0
        self.lost_calls = 0  # those of the unpriced that failed, and may have run to their limit
        self._priced = 0.0
        self._latencies = array("d")

    def add(self, response: Response) -> None:
        is_paid = response.billed or response.cost or response.output_tokens
        if response.outcome is Outcome.FAILED and not is_paid:
            return
        cost = cost_of(response, self.prices)
        if cost is None:
            self.unpriced_calls += 1
            self.lost_calls += response.outcome is Outcome.FAILED
        elif cost or response.outcome is not Outcome.REFUSED:  # a free refusal is not typical
            self._priced, self.dearest = self._priced + cost, max(self.dearest, cost)
            self.priced_calls += 1
        if response.latency is not None:
            self._latencies.append(response.latency)

    @property
    def total(self) -> float | None:
        """A call whose reply lacked its usage, or never came, counts at the mean."""
        if self.unpriced_calls and self.mean_cost is None:
            return None
        return self._priced + self.unpriced_calls * (self.mean_cost or 0)

    @property
    def calls(self) -> int:
        return self.priced_calls + self.unpriced_calls

    @property
    def mean_cost(self) -> float | None:
        return self._priced / self.priced_calls if self.priced_calls else None

    @property
    def median_latency(self) -> float | None:
        return statistics.median(self._latencies) if self._latencies else None
