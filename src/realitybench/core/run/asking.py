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
from typing import NamedTuple

from realitybench.core.errors import InputError, StopRun, TryAgain
from realitybench.core.progress import Progress
from realitybench.core.run.budget import Budget
from realitybench.core.run.costs import Ledger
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


class Answer(NamedTuple):
    response: Response
    still_owed: bool  # the call failed, but its result may yet come


class Caller:
    """The calls to one model or judge, from many threads: their retries, and when they stop."""

    def __init__(self, model: Model, ledger: Ledger, budget: Budget, retries: int) -> None:
        self.stopped: str | None = None
        self.is_over_budget = False
        self._model, self._ledger, self._budget, self._retries = model, ledger, budget, retries
        self._changed = budget.changed
        self._stopping = threading.Event()
        self._quiet_until = 0.0
        self._failures = 0

    def admit(self, is_paid_for: bool = False) -> bool:
        """Wait until a call fits the budget, and count it as in flight. False after a stop."""
        with self._changed:
            while not self.stopped:
                if is_paid_for or not (objection := self._budget.objection(self._ledger)):
                    self._budget.in_flight[self._ledger] += 1
                    return True
                if self._budget.in_flight.total():  # what they cost may change the picture
                    self._changed.wait()
                else:
                    self.is_over_budget = True
                    self.stop(objection)
            return False

    def release(self) -> None:
        """The admitted call is over, and its response is stored."""
        with self._changed:
            self._budget.in_flight[self._ledger] -= 1
            self._changed.notify_all()

    def stop(self, reason: str) -> bool:
        """Start no more calls. True if this is the first reason."""
        with self._changed:
            is_first, self.stopped = not self.stopped, self.stopped or reason
            self._stopping.set()
            self._changed.notify_all()
            return is_first

    def call(self, slot: Slot, receipts: ResponseStore | None = None) -> Answer | None:
        """None if a stop came first."""
        retries = 0.0
        while self._wait_for_turn():
            if receipts:
                keep_receipt = partial(receipts.keep_receipt, slot)
                request = Request(*slot, receipts.receipt(slot), keep_receipt, self._stopping)
            else:
                request = Request(*slot, stopping=self._stopping)
            start = time.monotonic()
            try:
                response = self._model.respond(request)
            except TryAgain as error:
                if retries >= self._retries:
                    return Answer(Response(Outcome.FAILED, detail=str(error)), True)
                self._back_off(error, retries)
                retries += RATE_LIMIT_WEIGHT if error.rate_limit else 1
            else:
                # Collecting an earlier attempt's result says nothing of the model's speed.
                latency = None if request.receipt else round(time.monotonic() - start, 4)
                return Answer(replace(response, latency=latency), False)
        return None

    def tally(self, response: Response, failed_before: bool) -> str | None:
        """Why to give up, once too many have failed."""
        with self._changed:
            if response.outcome is not Outcome.FAILED:
                self._failures = 0
            elif not failed_before:  # else items that always fail would block those behind them
                self._failures += 1
            if self._failures >= FAILURES_IN_A_ROW:
                return f"{self._failures} items in a row failed: {response.detail}"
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


class Asker:
    """Starts asking at once, and never waits for whoever iterates over the finished slots."""

    def __init__(
        self,
        model: Model,
        store: ResponseStore,
        slots: deque[Slot],  # which it empties
        instruction: str,
        pace: Pace,
        budget: Budget,
        progress: Progress,
    ) -> None:
        self.caller = Caller(model, store.ledger, budget, pace.retries)
        self._store, self._budget, self._progress = store, budget, progress
        self._waiting, self._instruction = slots, instruction
        self._finished: SimpleQueue[Slot | BaseException | None] = SimpleQueue()
        self._turn = threading.Lock()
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

    def _work(self) -> None:
        try:
            while slot := self._take():
                try:
                    self._ask(slot)
                except StopRun as stop:
                    if self.caller.stop(str(stop)) and self._budget.in_flight.total() > 1:
                        log.info("Stopping once the requests in flight are back: %s", stop)
                finally:
                    self.caller.release()
        except BaseException as error:  # such as a full disk, where asking on would lose money
            self.caller.stop(str(error))
            self._finished.put(error)
        finally:
            self._finished.put(None)

    def _take(self) -> Slot | None:
        with self._turn:
            if self._waiting and self.caller.admit(bool(self._store.receipt(self._waiting[0]))):
                return self._waiting.popleft()
            return None

    def _ask(self, slot: Slot) -> None:
        asked = Slot(with_instruction(slot.item, self._instruction), slot.repeat)
        if not (answer := self.caller.call(asked, self._store)):
            return
        failed_before = self._store.call(slot.key) is not None
        earlier, served = list(self._store.served), answer.response.served
        self._store.add(slot, *answer)
        self._finished.put(slot)
        self._progress.advance("Asking", self._store.ledger.total)
        if earlier and served not in earlier and served in self._store.served:
            raise StopRun(
                f"the server now answers as {served}, and earlier as {earlier[-1]}. A run of both "
                "is not ranked; for the new model alone, choose another --out"
            )
        if (trouble := self.caller.tally(answer.response, failed_before)) and self._waiting:
            raise StopRun(trouble)
