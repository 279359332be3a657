"""Our worker processes, for answers that arrive one at a time from many threads."""

import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from queue import Empty, SimpleQueue

from realitybench.core.grading import Result, grade_all
from realitybench.core.suite import Suite
from realitybench.core.types import Grade, Response, Slot
from realitybench.core.workers import Workers

IDLE_SECONDS = 60.0  # Inspect does not tell a scorer when it is done, so idle workers end
POLL_SECONDS = 0.01

Job = tuple[Slot, Response]
Graded = Future[tuple[Result, Grade]]


class Grader:
    def __init__(self, suite: Suite, workers: Workers) -> None:
        self._suite, self._workers = suite, workers
        self._queue: SimpleQueue[tuple[Job, Graded]] = SimpleQueue()
        self._lock = threading.Lock()
        self._serving = False

    def grade(self, slot: Slot, response: Response) -> tuple[Result, Grade]:
        """Blocks until the answer is graded."""
        graded: Graded = Future()
        with self._lock:
            if not self._serving:
                threading.Thread(target=self._serve, daemon=True).start()
                self._serving = True
            self._queue.put(((slot, response), graded))
        return graded.result()

    def _serve(self) -> None:
        while True:
            out: deque[Graded] = deque()  # in the order that the results come in
            try:
                for _, result, grade in grade_all(self._suite, self._jobs(out), self._workers):
                    out.popleft().set_result((result, grade))
            except Exception as error:  # if workers cannot start, no caller may be left waiting
                while not self._queue.empty():
                    out.append(self._queue.get()[1])
                for graded in out:
                    graded.set_exception(error)
            with self._lock:
                if self._queue.empty():
                    self._serving = False
                    return

    def _jobs(self, out: deque[Graded]) -> Iterator[Job | None]:
        while True:
            try:
                job, graded = self._queue.get(timeout=POLL_SECONDS if out else IDLE_SECONDS)
            except Empty:
                if not out:
                    return
                yield None
            else:
                out.append(graded)
                yield job
