"""Keep --max-cost over all who spend from one folder: the model and its judges."""

import logging
import threading
from collections import Counter

from realitybench.core.run.costs import Ledger
from realitybench.core.store.responses import Responses

log = logging.getLogger(__name__)

# After Ctrl-C, replies in flight get this many times the usual wait, or this long at least.
GRACE_LATENCIES, GRACE_SECONDS = 3, 15


class Budget:
    def __init__(self, store: Responses, cap: float | None, exempt: float = 0.0) -> None:
        """`exempt` is spending from before, which the cap does not count."""
        self.reached: str | None = None  # why a call was turned down
        self._changed = threading.Condition()
        self._in_flight: Counter[Ledger] = Counter()  # calls, by the ledger that they will go into
        self._store, self._cap, self._exempt = store, cap, exempt

    @property
    def spent(self) -> float:
        return self._store.spent - self._exempt

    def admit(self, ledger: Ledger, stopping: threading.Event, is_paid_for: bool) -> bool:
        """Wait until one more call fits, and count it as in flight. False if it never will."""
        with self._changed:
            while not stopping.is_set():
                if is_paid_for or not (objection := self._objection(ledger)):
                    self._in_flight[ledger] += 1
                    return True
                if not self._in_flight.total():  # else what they cost may change the picture
                    self.reached = objection
                    break
                self._changed.wait()
            return False

    def release(self, ledger: Ledger) -> None:
        """The admitted call is over, and its response is stored."""
        with self._changed:
            self._in_flight[ledger] -= 1
            self._changed.notify_all()

    def _objection(self, ledger: Ledger) -> str | None:
        """Why one more call cannot start, counting those in flight at the mean cost so far."""
        if self._cap is None:
            return None
        is_judge = ledger is not self._store.ledger
        if ledger.total is None:
            flag = "--judge-price" if is_judge else "--price"
            return (
                f"--max-cost cannot be kept, because the {'judge' if is_judge else 'provider'} "
                f"states no cost; give {flag}-input and {flag}-output, or {flag}-call"
                + (" (or the same in the routing file)" if is_judge else "")
            )
        owed = self._in_flight | Counter({self._store.ledger: self._store.uncollected})
        spent = self.spent
        left = self._cap - spent - sum(n * (by.mean_cost or 0) for by, n in owed.items())
        if ledger.mean_cost is None:
            fits = not owed[ledger] and left > 0  # one call finds out the price
        else:
            fits = ledger.mean_cost <= left + 1e-9 or (is_judge and not ledger.mean_cost)
        if fits:
            return None
        uncollected = f" and {owed.total()} to collect" if owed else ""
        return f"--max-cost {self._cap:g} is reached: ${spent:.4g} spent{uncollected}"

    def wind_down(self) -> None:
        """Give the calls in flight, which are paid for, time to be stored."""
        with self._changed:
            if awaited := list(+self._in_flight):
                usual = max(ledger.median_latency or 0 for ledger in awaited)
                grace = max(GRACE_SECONDS, GRACE_LATENCIES * usual)
                log.info("Waiting up to %d s for replies in flight; Ctrl-C ends now.", grace)
                self._changed.wait_for(lambda: not self._in_flight.total(), grace)
