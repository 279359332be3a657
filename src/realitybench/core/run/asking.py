"""Ask a model from many threads, storing each response the moment it arrives."""

import logging
import random
import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from queue import Empty, SimpleQueue

from realitybench.core.errors import InputError, StopRun, TryAgain
from realitybench.core.progress import Progress
from realitybench.core.run.responses import ResponseStore
from realitybench.core.types import Model, Outcome, Request, Response, Slot
from realitybench.core.variants import with_instruction

log = logging.getLogger(__name__)

FIRST_WAIT, LONGEST_WAIT = 0.5, 30.0  # seconds; the wait doubles with each retry
LONGEST_ASKED_WAIT = 600.0  # past this, a Retry-After stops the run instead
RATE_LIMIT_WEIGHT = 0.25  # a rate limit uses up only this much of a retry
FAILURES_IN_A_ROW = 20


@dataclass(frozen=True)
class Pace:
    concurrency: int = 16
    retries: int = 5
    max_cost: float | None = None

    def __post_init__(self) -> None:
        if self.concurrency < 1 or self.retries < 0 or not (self.max_cost or 0) >= 0:
            raise InputError("concurrency must be at least 1, and retries and max_cost at least 0")


class Asker:
    """Starts asking at once, and never waits for whoever iterates over the finished slots."""

    def __init__(
        self,
        model: Model,
        store: ResponseStore,
        slots: deque[Slot],  # which it empties
        instruction: str,
        pace: Pace,
        progress: Progress,
    ) -> None:
        self.stopped: str | None = None
        self.in_flight = 0
        self._model, self._store, self._pace, self._progress = model, store, pace, progress
        self._waiting, self._instruction = slots, instruction
        self._finished: SimpleQueue[Slot | BaseException | None] = SimpleQueue()
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self._quiet_until = 0.0
        self._failures = 0
        # Daemons, so that a second Ctrl-C does not wait for a server.
        count = min(pace.concurrency, len(slots))
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    def __iter__(self) -> Iterator[Slot | None]:
        """Each slot once its response is stored, and None now and then while waiting."""
        working = len(self._threads)
        while working:
            try:
                finished = self._finished.get(timeout=0.1)
            except Empty:
                yield None
                continue
            if isinstance(finished, BaseException):
                raise finished
            working -= finished is None
            yield finished

    def stop(self, reason: str) -> None:
        """Start no more calls. Those in flight are paid for, and are still stored."""
        with self._changed:
            self.stopped = self.stopped or reason
            self._stopping.set()
            self._changed.notify_all()

    def wait(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.in_flight, seconds)

    def _work(self) -> None:
        try:
            while slot := self._take():
                try:
                    self._ask(slot)
                except StopRun as stop:
                    self._stop_and_say(str(stop))
                finally:
                    with self._changed:
                        self.in_flight -= 1
                        self._changed.notify_all()
        except BaseException as error:  # such as a full disk, where asking on would lose money
            self.stop(str(error))
            self._finished.put(error)
        finally:
            self._finished.put(None)

    def _take(self) -> Slot | None:
        with self._changed:
            while self._waiting and not self.stopped:
                is_paid_for = self._store.receipt(self._waiting[0])
                if is_paid_for or not (objection := self._over_budget()):
                    self.in_flight += 1
                    return self._waiting.popleft()
                if self.in_flight:  # what they cost may change the picture
                    self._changed.wait()
                else:
                    self.stop(objection)
            return None

    def _over_budget(self) -> str | None:
        """Why one more call cannot start, counting those in flight at the mean cost so far."""
        cap, ledger = self._pace.max_cost, self._store.ledger
        if cap is None:
            return None
        if (spent := ledger.total) is None:
            return (
                "--max-cost cannot be kept, because the provider states no cost; "
                "give --price-input and --price-output, or --price-call"
            )
        owed = max(self.in_flight, self._store.uncollected)
        if ledger.mean_cost is None:
            fits = not owed and cap > 0  # one call finds out the price
        else:
            fits = spent + (owed + 1) * ledger.mean_cost <= cap + 1e-9
        uncollected = f" and {owed} to collect" if owed else ""
        return None if fits else f"--max-cost {cap:g} is reached: ${spent:.4g} spent{uncollected}"

    def _ask(self, slot: Slot) -> None:
        item, retries = with_instruction(slot.item, self._instruction), 0.0
        while self._wait_for_turn():
            keep_receipt = partial(self._store.keep_receipt, slot)
            receipt = self._store.receipt(slot)
            request = Request(item, slot.repeat, receipt, keep_receipt, self._stopping)
            start = time.monotonic()
            try:
                response = self._model.respond(request)
            except TryAgain as error:
                if retries >= self._pace.retries:
                    return self._finish(slot, Response(Outcome.FAILED, detail=str(error)), True)
                self._back_off(error, retries)
                retries += RATE_LIMIT_WEIGHT if error.rate_limit else 1
            else:
                # Collecting an earlier attempt's result says nothing of the model's speed.
                latency = None if request.receipt else round(time.monotonic() - start, 4)
                return self._finish(slot, replace(response, latency=latency), False)
        return None

    def _back_off(self, error: TryAgain, retries: float) -> None:
        if error.after is not None and error.after > LONGEST_ASKED_WAIT:
            raise StopRun(f"the server asks to wait {error.after / 60:.0f} minutes: {error}")
        if error.after is not None and error.rate_limit:  # this holds for all of our requests
            with self._changed:
                self._quiet_until = max(self._quiet_until, time.monotonic() + error.after)
        wait = min(FIRST_WAIT * 2 ** min(retries, 16), LONGEST_WAIT) * random.uniform(0.5, 1)
        self._stopping.wait(max(wait, error.after or 0))

    def _wait_for_turn(self) -> bool:
        """False if the run has stopped."""
        while (quiet := self._quiet_until - time.monotonic()) > 0 and not self.stopped:
            self._stopping.wait(quiet)
        return not self.stopped

    def _finish(self, slot: Slot, response: Response, still_owed: bool) -> None:
        failed_before = self._store.call(slot.key) is not None
        self._store.add(slot, response, still_owed)
        self._finished.put(slot)
        self._progress.advance("Asking", self._store.ledger.total)
        with self._changed:
            if response.outcome is not Outcome.FAILED:
                self._failures = 0
            elif not failed_before:  # else items that always fail would block those behind them
                self._failures += 1
            if self._failures >= FAILURES_IN_A_ROW and self._waiting:
                raise StopRun(f"{self._failures} items in a row failed: {response.detail}")

    def _stop_and_say(self, reason: str) -> None:
        with self._changed:
            if not self.stopped and self.in_flight > 1:
                log.info("Stopping once the requests in flight are back: %s", reason)
            self.stop(reason)
