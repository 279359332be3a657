"""The attempts at one model's calls: when to try again, and when to give up."""

import random
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.types import Model, Outcome, Request, Response

FIRST_WAIT, LONGEST_WAIT = 0.5, 30.0  # seconds; the wait doubles with each retry
LONGEST_ASKED_WAIT = 600.0  # past this, a Retry-After stops the run instead
RATE_LIMIT_WEIGHT = 0.25  # a rate limit uses up only this much of a retry
FAILURES_IN_A_ROW = 20


class Caller:
    """Shared by all the threads that call the model."""

    def __init__(self, model: Model, retries: int) -> None:
        self.stopped: str | None = None
        self.stopping = threading.Event()
        self._model, self._retries = model, retries
        self._lock = threading.Lock()
        self._quiet_until, self._failures = 0.0, 0

    def stop(self, reason: str) -> bool:
        """Start no more attempts. True if this is the first reason."""
        with self._lock:
            is_first, self.stopped = not self.stopped, self.stopped or reason
            self.stopping.set()
            return is_first

    def call(self, make_request: Callable[[], Request]) -> tuple[Response, bool] | None:
        """The response, and whether it failed in a way that may pass. None if a stop came first."""
        retries = 0.0
        while self._wait_for_turn():
            request, start = make_request(), time.monotonic()
            try:
                response = self._model.respond(request)
            except TryAgain as error:
                if retries >= self._retries:
                    return Response(Outcome.FAILED, detail=str(error)), True
                self._back_off(error, retries)
                retries += RATE_LIMIT_WEIGHT if error.rate_limit else 1
            else:
                # Collecting an earlier attempt's result says nothing of the model's speed.
                latency = None if request.receipt else round(time.monotonic() - start, 4)
                return replace(response, latency=latency), False
        return None

    def count(self, response: Response, failed_before: bool) -> None:
        """Raises StopRun once too many have failed."""
        with self._lock:
            if response.outcome is not Outcome.FAILED:
                self._failures = 0
            elif not failed_before:  # else items that always fail would block those behind them
                self._failures += 1
            if self._failures >= FAILURES_IN_A_ROW:
                raise StopRun(f"{self._failures} items in a row failed: {response.detail}")

    def _back_off(self, error: TryAgain, retries: float) -> None:
        if error.after is not None and error.after > LONGEST_ASKED_WAIT:
            raise StopRun(f"the server asks to wait {error.after / 60:.0f} minutes: {error}")
        if error.after is not None and error.rate_limit:  # this holds for all of our requests
            with self._lock:
                self._quiet_until = max(self._quiet_until, time.monotonic() + error.after)
        wait = min(FIRST_WAIT * 2 ** min(retries, 16), LONGEST_WAIT) * random.uniform(0.5, 1)
        self.stopping.wait(max(wait, error.after or 0))

    def _wait_for_turn(self) -> bool:
        """False if the model is asked no more."""
        while (quiet := self._quiet_until - time.monotonic()) > 0 and not self.stopped:
            self.stopping.wait(quiet)
        return not self.stopped
