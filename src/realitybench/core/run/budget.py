"""Keep --max-cost over all who spend from one folder: the model and its judges."""

import logging
import threading
from typing import NamedTuple

from realitybench.core.run.costs import Ledger, Tariff
from realitybench.core.store.responses import Responses
from realitybench.core.types import Request

log = logging.getLogger(__name__)

LEAST_TOKENS = 256  # a reply's limit is not lowered past this to fit the cap
# With nothing but the cost of earlier calls to go by, one that runs beside others may be this much
# dearer than the dearest of them.
MARGIN = 2


class Allowance(NamedTuple):
    """What is set aside for a call in flight."""

    ledger: Ledger
    dollars: float
    max_tokens: int | None = None  # lower than the model's, so that the call fits


class Budget:
    def __init__(self, store: Responses, cap: float | None, exempt: float = 0.0) -> None:
        """`exempt` is spending from before, which the cap does not count."""
        self.reached: str | None = None  # why a call was turned down
        self._changed = threading.Condition()
        self._in_flight: list[Allowance] = []
        self._worst: dict[Ledger, float] = {}  # the most that one call of each can cost
        self._store, self._cap, self._exempt = store, cap, exempt

    @property
    def spent(self) -> float:
        return self._store.spent - self._exempt

    def admit(self, ledger: Ledger, tariff: Tariff, request: Request) -> Allowance | None:
        """Wait until the call fits, at the most that it can cost. None if it never will."""
        with self._changed:
            while not request.stopping.is_set():
                is_free = self._cap is None or request.receipt  # which is paid for already
                found = (
                    Allowance(ledger, 0) if is_free else self._allowance(ledger, tariff, request)
                )
                if isinstance(found, Allowance):
                    self._in_flight.append(found)
                    return found
                if not self._in_flight:  # else what they cost may change the picture
                    self.reached = found
                    break
                self._changed.wait()
            return None

    def release(self, allowance: Allowance) -> None:
        """The admitted call is over, and its response is stored."""
        with self._changed:
            self._in_flight.remove(allowance)
            self._changed.notify_all()

    def wind_down(self) -> None:
        """Wait for the calls in flight, which are paid for. Each ends by its own timeout."""
        with self._changed:
            if count := len(self._in_flight):
                log.info(
                    "Waiting for the %d calls in flight, which are paid for; Ctrl-C ends now.",
                    count,
                )
                self._changed.wait_for(lambda: not self._in_flight)

    def _allowance(self, ledger: Ledger, tariff: Tariff, request: Request) -> Allowance | str:
        """Or why the call cannot start."""
        assert self._cap is not None
        if tariff.is_free and not ledger.dearest:
            return Allowance(ledger, 0)
        is_judge, priced = ledger is not self._store.ledger, tariff.most(request)
        if ledger.total is None and (priced is None or ledger.unpriced_calls > ledger.lost_calls):
            flag = "--judge-price" if is_judge else "--price"
            return (
                f"--max-cost cannot be kept, because the {'judge' if is_judge else 'provider'} "
                f"states no cost; give {flag}-input and {flag}-output, or {flag}-call"
                + (" (or the same in the routing file)" if is_judge else "")
            )
        worst = self._worst[ledger] = max(priced or 0, ledger.dearest)
        if ledger.priced_calls and not worst:  # such as a judge on this machine
            return Allowance(ledger, 0)
        queued = self._worst.get(self._store.ledger, self._store.ledger.dearest)
        owed = self._store.uncollected * queued + sum(
            one.lost_calls * (most - (one.mean_cost or 0)) for one, most in self._worst.items()
        )
        left = self._cap - self.spent - owed - sum(one.dollars for one in self._in_flight) + 1e-9
        beside = sum(one.ledger is ledger for one in self._in_flight)
        if not tariff.is_bounded:
            beside += self._store.uncollected * (not is_judge)
            worst = MARGIN * worst if beside else ledger.dearest or worst
            if beside > ledger.priced_calls or left <= 1e-9:  # the first calls find out the price
                left = -1
        if worst <= left:
            return Allowance(ledger, worst)
        tokens = tariff.tokens_for(request, left) if not self._in_flight else 0
        if tokens >= LEAST_TOKENS and ledger.dearest <= left:
            return Allowance(ledger, left, tokens)
        calls = "still to collect" if self._store.uncollected else "that gave no reply"
        more = f", and up to ${owed:.4g} for calls {calls}" if owed else ""
        return f"--max-cost {self._cap:g} is reached: ${self.spent:.4g} spent{more}"
