"""When a failed call is tried again, and when a model is given up on."""

import random
import threading

from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.run.costs import Ledger, Tariff
from realitybench.core.run.pacing import Pacer
from realitybench.core.types import Model, Outcome, Response

FIRST_WAIT, LONGEST_WAIT = 0.5, 30.0  # seconds; the wait doubles with each retry
LONGEST_ASKED_WAIT = 600.0  # past this, a Retry-After stops the run instead
RATE_LIMIT_WEIGHT = 0.25  # a rate limit uses up only this much of a retry
BILLED_RETRIES = 1  # a reply that was too slow once is likely to be so again
FAILURES_IN_A_ROW = 20


class Caller:
    """What all the threads that call one model share."""

    def __init__(self, model: Model, ledger: Ledger) -> None:
        self.model, self.ledger, self.tariff = model, ledger, Tariff(model.identity, ledger.prices)
        self.stopped: str | None = None
        self.stopping = threading.Event()
        self.pacer = Pacer(self.stopping)
        self._lock, self._failures = threading.Lock(), 0

    def stop(self, reason: str) -> bool:
        """Start no more attempts. True if this is the first reason."""
        with self._lock:
            is_first, self.stopped = not self.stopped, self.stopped or reason
            self.stopping.set()
            return is_first

    def count(self, response: Response, failed_before: bool) -> None:
        """Raises StopRun once too many have failed."""
        with self._lock:
            if response.outcome is not Outcome.FAILED:
                self._failures = 0
            elif not failed_before:  # else items that always fail would block those behind them
                self._failures += 1
            if self._failures >= FAILURES_IN_A_ROW:
                raise StopRun(f"{self._failures} items in a row failed: {response.detail}")


class Retries:
    """Those of one call."""

    def __init__(self, caller: Caller, most: int) -> None:
        self._caller, self._most = caller, most
        self._used, self._billed = 0.0, 0

    def allows(self, error: TryAgain) -> bool:
        return self._used < self._most and not (error.billed and self._billed >= BILLED_RETRIES)

    def wait(self, error: TryAgain, start: float) -> None:
        if error.after is not None and error.after > LONGEST_ASKED_WAIT:
            raise StopRun(f"the server asks to wait {error.after / 60:.0f} minutes: {error}")
        if error.rate_limit:  # this holds for all of our requests
            try:
                self._caller.pacer.refused(start, error.after, is_new=self._used < 1)
            except StopRun as stop:
                raise StopRun(f"{stop}: {error}") from None
        else:
            wait = min(FIRST_WAIT * 2 ** min(self._used, 16), LONGEST_WAIT) * random.uniform(0.5, 1)
            self._caller.stopping.wait(max(wait, error.after or 0))
        self._used += RATE_LIMIT_WEIGHT if error.rate_limit else 1
        self._billed += error.billed
