"""What a run has cost."""

import statistics
from array import array
from dataclasses import dataclass

from realitybench.core.types import Outcome, Response


@dataclass(frozen=True)
class Prices:
    """In US dollars. They count only where the provider states no cost."""

    input: float | None = None  # per million tokens
    output: float | None = None
    call: float | None = None

    def of(self, response: Response) -> float | None:
        if response.cost is not None:
            return response.cost
        tokens = ((self.input, response.input_tokens), (self.output, response.output_tokens))
        parts = [price * n / 1e6 for price, n in tokens if price is not None and n is not None]
        if self.call is not None:
            parts.append(self.call)
        return sum(parts) if parts else None


class Ledger:
    def __init__(self, prices: Prices) -> None:
        self.spent = 0.0
        self.unpriced_calls = 0
        self._prices = prices
        self._paid_calls = 0
        self._latencies = array("d")

    def add(self, response: Response) -> None:
        if response.outcome is Outcome.FAILED and not (response.cost or response.output_tokens):
            return
        cost = self._prices.of(response)
        if cost is None:
            self.unpriced_calls += 1
        elif cost or response.outcome is not Outcome.REFUSED:  # a free refusal is not typical
            self.spent += cost
            self._paid_calls += 1
        if response.latency is not None:
            self._latencies.append(response.latency)

    @property
    def total(self) -> float | None:
        return None if self.unpriced_calls else self.spent

    @property
    def mean_cost(self) -> float | None:
        return self.spent / self._paid_calls if self._paid_calls else None

    @property
    def median_latency(self) -> float | None:
        return statistics.median(self._latencies) if self._latencies else None
