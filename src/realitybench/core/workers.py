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
from typing import Any, TypeVar

import loky

Job = TypeVar("Job")
Done = TypeVar("Done")

_AHEAD = 8  # jobs handed out per worker, so that none waits and memory stays flat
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
    pool = _start(workers := max(1, workers))
    waiting: deque[tuple[Job, Future[Done]]] = deque()

    def submit(job: Job) -> Future[Done]:
        try:
            with _deaf_to_ctrl_c():  # submitting may start workers
                future: Future[Done] = pool.submit(function, job)
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        return future

    def collect() -> Iterator[tuple[Job, Done | WorkerDied]]:
        nonlocal pool
        if not isinstance(waiting[0][1].exception(), BrokenExecutor):
            job, future = waiting.popleft()
            yield job, future.result()
            return
        # A death breaks the whole pool. Running its jobs one at a time finds the cause.
        pool = _start(workers)
        while waiting:
            job, _ = waiting.popleft()
            try:
                yield job, submit(job).result()
            except BrokenExecutor:
                pool = _start(workers)
                yield job, WorkerDied("the worker process crashed or ran out of memory")

    # loky replaces a worker that has grown, as one does on a huge image, and warns of it.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    try:
        for job in jobs:
            if job is not None:
                waiting.append((job, submit(job)))
            while waiting and (waiting[0][1].done() or len(waiting) >= _AHEAD * workers):
                yield from collect()
        while waiting:
            yield from collect()
    finally:
        pool.shutdown(kill_workers=bool(waiting))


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
        threading.Thread(target=watch, daemon=True).start()
