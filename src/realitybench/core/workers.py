"""Run a function over many jobs on all cores, surviving a worker that dies."""

import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any, Generic, TypeVar

import loky

Job = TypeVar("Job")
Done = TypeVar("Done")

_AHEAD = 4  # batches handed out per worker, so that none waits and memory stays flat
# Quick jobs travel in batches, or sending them would cost as much as doing them.
_BATCH_SECONDS, _BATCH_MOST = 0.1, 32
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerDied(Exception):
    """A job ended its process even when it ran alone."""


def all_cores() -> int:
    return int(loky.cpu_count())


def work_through(
    function: Callable[[Job], Done], jobs: Iterable[Job | None], workers: int
) -> Iterator[tuple[Job, Done | WorkerDied]]:
    """Each job with its result, in order. Jobs are drawn only a little ahead of their results.

    A slow source yields None now and then, so that finished results do not wait for its next job.
    """
    pool = _Pool(function, max(1, workers))
    batch: list[Job] = []
    try:
        for job in jobs:
            if job is not None:
                batch.append(job)
            if batch and (job is None or len(batch) >= pool.batch_size):
                pool.submit(batch)
                batch = []
            yield from pool.collect(leave=_AHEAD * pool.workers)
        if batch:
            pool.submit(batch)
        yield from pool.collect(leave=0)
    finally:
        pool.close()


class _Pool(Generic[Job, Done]):
    def __init__(self, function: Callable[[Job], Done], workers: int) -> None:
        # loky replaces a worker that has grown, as one does on a huge image, and warns of it.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        self.workers, self.batch_size = workers, 1
        self._function = function
        self._executor = _start(workers)
        self._waiting: deque[tuple[list[Job], Future[tuple[list[Done], float]]]] = deque()

    def submit(self, batch: list[Job]) -> None:
        self._waiting.append((batch, self._send(batch)))

    def collect(self, leave: int) -> Iterator[tuple[Job, Done | WorkerDied]]:
        """What is finished, waiting only until no more than `leave` batches are out."""
        while self._waiting and (self._waiting[0][1].done() or len(self._waiting) > leave):
            batch, future = self._waiting[0]
            if isinstance(future.exception(), BrokenExecutor):
                yield from self._recover()
                continue
            self._waiting.popleft()
            results, seconds = future.result()
            self.batch_size = int(min(_BATCH_SECONDS * len(batch) / (seconds + 1e-9), _BATCH_MOST))
            yield from zip(batch, results, strict=True)

    def close(self) -> None:
        self._executor.shutdown(kill_workers=bool(self._waiting))

    def _recover(self) -> Iterator[tuple[Job, Done | WorkerDied]]:
        """A death breaks the whole pool. Running its jobs one at a time finds the cause."""
        self._executor = _start(self.workers)
        for job in [job for batch, _ in self._waiting for job in batch]:
            try:
                yield job, self._send([job]).result()[0][0]
            except BrokenExecutor:
                self._executor = _start(self.workers)
                yield job, WorkerDied("the worker process crashed or ran out of memory")
        self._waiting.clear()

    def _send(self, batch: list[Job]) -> Future[tuple[list[Done], float]]:
        future: Future[tuple[list[Done], float]] = Future()
        try:
            with _deaf_to_ctrl_c():  # submitting may start workers
                future = self._executor.submit(_do, self._function, batch)
        except BrokenExecutor as error:
            future.set_exception(error)
        return future


def _do(function: Callable[[Job], Done], batch: list[Job]) -> tuple[list[Done], float]:
    start = time.perf_counter()
    return [function(job) for job in batch], time.perf_counter() - start


def _start(workers: int) -> Any:
    # Unlike the standard pool, loky neither forks nor runs the user's script again in each worker.
    return loky.ProcessPoolExecutor(
        workers, initializer=_follow_parent, initargs=(os.getpid(),), env=_ONE_THREAD
    )


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process started in here inherits the deafness, and so has no traceback to print."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # its first start would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        os.nice(10)  # the parent, which asks the model, must not wait for a core
        threading.Thread(target=watch, daemon=True).start()
