"""What a run has cost."""

import statistics
from array import array

from realitybench.core.settings import Prices
from realitybench.core.types import Outcome, Response


def cost_of(response: Response, prices: Prices) -> float | None:
    if response.cost is not None:
        return response.cost
    tokens = ((prices.input, response.input_tokens), (prices.output, response.output_tokens))
    parts = [price * n / 1e6 for price, n in tokens if price is not None and n is not None]
    if prices.call is not None:
        parts.append(prices.call)
    return sum(parts) if parts else None


class Ledger:
    def __init__(self, prices: Prices) -> None:
        self._priced = 0.0
        self.unpriced_calls = 0
        self._prices = prices
        self._paid_calls = 0
        self._latencies = array("d")

    def add(self, response: Response) -> None:
        is_paid = response.billed or response.cost or response.output_tokens
        if response.outcome is Outcome.FAILED and not is_paid:
            return
        cost = cost_of(response, self._prices)
        if cost is None:
            self.unpriced_calls += 1
        elif cost or response.outcome is not Outcome.REFUSED:  # a free refusal is not typical
            self._priced += cost
            self._paid_calls += 1
        if response.latency is not None:
            self._latencies.append(response.latency)

    @property
    def total(self) -> float | None:
        """A call whose reply lacked its usage counts at the mean."""
        if self.unpriced_calls and self.mean_cost is None:
            return None
        return self._priced + self.unpriced_calls * (self.mean_cost or 0)

    @property
    def calls(self) -> int:
        return self._paid_calls + self.unpriced_calls

    @property
    def mean_cost(self) -> float | None:
        return self._priced / self._paid_calls if self._paid_calls else None

    @property
    def median_latency(self) -> float | None:
        return statistics.median(self._latencies) if self._latencies else None
