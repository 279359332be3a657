"""What a run has cost."""

import statistics
from array import array
from dataclasses import dataclass

from realitybench.core.errors import InputError
from realitybench.core.types import Outcome, Response


@dataclass(frozen=True)
class Prices:
    """In US dollars. They count only where the provider states no cost."""

    input: float | None = None  # per million tokens
    output: float | None = None
    call: float | None = None

    def __post_init__(self) -> None:
        if (self.input is None) != (self.output is None):
            raise InputError("--price-input and --price-output go together; one may be 0")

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
        self._priced = 0.0
        self.unpriced_calls = 0
        self._prices = prices
        self._paid_calls = 0
        self._latencies = array("d")

    def add(self, response: Response) -> None:
        is_paid = response.billed or response.cost or response.output_tokens
        if response.outcome is Outcome.FAILED and not is_paid:
            return
        cost = self._prices.of(response)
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
