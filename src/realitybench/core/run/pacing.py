"""Find a service's rate limit from its refusals, and hold just under it."""

import threading
import time
from collections import deque

from realitybench.core.errors import StopRun

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 20.0  # seconds; the pause doubles with each refusal in a row
MOST_IN_A_ROW = 10  # by then nearly two minutes have passed, so it is no limit by the minute
WINDOW = 120.0  # seconds over which the accepted rate is measured
ENOUGH = 5  # accepted calls, to tell a rate by
SLOWER, UNDER, FASTER = 1.25, 1.05, 0.99  # for a refusal; under the measured rate; for a success


class Pacer:
    """Spaces the starts of one model's calls. Until a refusal comes, it holds none back."""

    def __init__(self, stopping: threading.Event) -> None:
        self._stopping, self._lock = stopping, threading.Lock()
        self._gap = self._pause = self._next = self._slowed_at = 0.0
        self._in_a_row = 0
        self._starts: deque[float] = deque()  # of the calls that were not refused

    def wait(self) -> None:
        while not self._stopping.is_set():
            with self._lock:
                if (wait := self._next - (now := time.monotonic())) <= 0:
                    self._next = now + max(self._gap, self._pause)  # in a pause, one call probes
                    return
            self._stopping.wait(min(wait, 1))  # a success may bring the turn forward

    def start(self) -> float:
        with self._lock:
            self._starts.append(now := time.monotonic())
            while self._starts[0] < now - WINDOW:
                self._starts.popleft()
            return now

    def accepted(self, start: float) -> None:
        with self._lock:
            if self._pause and start > self._slowed_at:
                self._gap = max(self._gap, self._measured_gap(start))
                self._pause, self._in_a_row, self._next = 0, 0, start + self._gap
            else:
                self._gap *= FASTER

    def refused(self, start: float, after: float | None, is_new: bool) -> None:
        """`is_new` is false for an item that is refused again and again, as one too large is."""
        with self._lock:
            if start in self._starts:
                self._starts.remove(start)
            now = time.monotonic()
            if start > self._slowed_at:  # those that started before it tell nothing new
                if self._in_a_row >= MOST_IN_A_ROW:
                    raise StopRun("the server's rate limit does not pass")
                if is_new and not self._in_a_row:
                    self._gap *= SLOWER
                self._pause = min(FIRST_PAUSE * 2**self._in_a_row, LONGEST_PAUSE)
                self._in_a_row, self._slowed_at = self._in_a_row + 1, now
                self._next = now + max(self._gap, self._pause if after is None else 0)
            self._next = max(self._next, now + (after or 0))

    def _measured_gap(self, until: float) -> float:
        earlier = [start for start in self._starts if start < until]
        return UNDER * (until - earlier[0]) / len(earlier) if len(earlier) >= ENOUGH else 0
