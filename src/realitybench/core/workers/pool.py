"""Pools that take a job and give a future: of processes, of a Ray cluster, or of threads."""

import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, Generic, NamedTuple, TypeVar

from realitybench.core.errors import InputError
from realitybench.core.workers.cluster import Cluster, Tasks
from realitybench.core.workers.local import Processes

Job = TypeVar("Job")
Done = TypeVar("Done")

_AHEAD = 2  # batches handed out per worker, so that none waits and memory stays flat
# Quick jobs travel in batches, or sending them would cost as much as doing them.
_BATCH_SECONDS, _BATCH_MOST = 0.1, 32
_IDLE_SECONDS = 60  # Inspect and trainers never close their pool, so idle processes end


class Threads(NamedTuple):
    """For work that mostly waits. With none, the caller's own thread does it."""

    most: int


@dataclass
class Warm:
    """Processes that pass from one pool to the next, since a new one takes seconds to be ready."""

    size: int
    idle: "Processes | Tasks | None" = None


Workers = int | Warm | Cluster | Threads  # a number stands for processes on this machine


class WorkerDied(Exception):
    """A job ended its process even when it ran alone."""


def choose_workers(count: int | None, ray: str | None, usual: int) -> int | Cluster:
    """What --workers and --ray ask for."""
    return (count or usual) if ray is None else Cluster(ray, count)


@contextmanager
def kept_warm(workers: Workers) -> Iterator[Workers]:
    """For pools that are used one after another."""
    warm = Warm(workers) if isinstance(workers, int) else None
    try:
        yield warm or workers
    finally:
        if warm and warm.idle:
            warm.idle.shutdown(kill_workers=False)


def at_most(workers: Workers, jobs: int) -> Workers:
    """Spares the start of processes that would get no job."""
    return min(workers, jobs) if isinstance(workers, int) else workers


def call_where_work_is(function: Callable[[], Done], workers: Workers) -> Done:
    """For a check of what workers need: here, or else on one node of the cluster."""
    if not isinstance(workers, Cluster):
        return function()
    ((_, done),) = work_through(lambda _: function(), [0], workers)
    if isinstance(done, WorkerDied):
        raise InputError(f"the Ray cluster cannot do the work: {done}")
    return done


def work_through(
    function: Callable[[Job], Done], jobs: Iterable[Job], workers: Workers
) -> Iterator[tuple[Job, Done | WorkerDied]]:
    """Each job with its result, in order."""
    pool: Pool[Job, Done | WorkerDied] = start_pool(function, workers, lambda died: died)
    with closing(pool):
        yield from pool.map(jobs)


def start_pool(
    function: Callable[[Job], Done], workers: Workers, if_lost: Callable[[WorkerDied], Done]
) -> "Pool[Job, Done]":
    if isinstance(workers, Threads):
        return ThreadPool(function, workers.most)
    return _ProcessPool(function, workers, if_lost)


class Pool(ABC, Generic[Job, Done]):
    """Any thread may submit, and no job waits for another's result."""

    room: int  # how many jobs must be out to keep the workers busy

    @abstractmethod
    def submit(self, job: Job) -> Future[Done]: ...

    @abstractmethod
    def close(self) -> None:
        """Jobs that are not done are given up."""

    def map(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Done]]:
        """In order. Jobs are drawn only a little ahead of their results."""
        out: deque[tuple[Job, Future[Done]]] = deque()
        for job in jobs:
            out.append((job, self.submit(job)))
            while out and (out[0][1].done() or len(out) > self.room):
                job, future = out.popleft()
                yield job, future.result()
        yield from ((job, future.result()) for job, future in out)


class ThreadPool(Pool[Job, Done]):
    """Its threads are daemons, unlike the standard pool's: a second Ctrl-C waits for no server."""

    def __init__(self, function: Callable[[Job], Done], most: int) -> None:
        self.room, self._function, self._most = _AHEAD * most, function, most
        self._jobs: SimpleQueue[tuple[Job, Future[Done]] | None] = SimpleQueue()
        self._threads, self._is_closed = 0, False

    def submit(self, job: Job) -> Future[Done]:
        future: Future[Done] = Future()
        if not self._most:
            future.set_result(self._function(job))
            return future
        self._jobs.put((job, future))
        if self._threads < self._most:
            self._threads += 1
            threading.Thread(target=self._work, daemon=True).start()
        return future

    def close(self) -> None:
        self._is_closed = True
        for _ in range(self._threads):
            self._jobs.put(None)

    def _work(self) -> None:
        while (taken := self._jobs.get()) and not self._is_closed:
            try:
                taken[1].set_result(self._function(taken[0]))
            except BaseException as error:
                taken[1].set_exception(error)


class _Batch(NamedTuple):
    jobs: list[tuple[Any, Future[Any]]]
    executor: Processes | Tasks | None
    is_alone: bool  # one job, sent again after a worker died, with no other out


class _ProcessPool(Pool[Job, Done]):
    """One thread of its own hands out the batches, and survives a worker that dies."""

    def __init__(
        self,
        function: Callable[[Job], Done],
        workers: int | Warm | Cluster,
        if_lost: Callable[[WorkerDied], Done],
    ) -> None:
        self._function, self._workers, self._if_lost = function, workers, if_lost
        self._executor: Processes | Tasks | None = self._take()
        self._batch_size, self.room = 1, 2 * _AHEAD
        self._waiting: deque[tuple[Job, Future[Done]]] = deque()
        self._suspects: deque[tuple[Job, Future[Done]]] = deque()  # out when a worker died
        self._out: dict[Future[Any], _Batch] = {}
        # A batch that is back, True for a new job, or False to close.
        self._events: SimpleQueue[Future[Any] | bool] = SimpleQueue()
        self._thread = threading.Thread(target=self._dispatch, daemon=True)
        self._thread.start()

    def submit(self, job: Job) -> Future[Done]:
        self._waiting.append((job, future := Future[Done]()))
        self._events.put(True)
        return future

    def close(self) -> None:
        self._events.put(False)
        self._thread.join()

    def _dispatch(self) -> None:
        while True:
            try:
                event = self._events.get(timeout=_IDLE_SECONDS)
            except Empty:
                if not self._out:
                    self._stop()
                continue
            if event is False:
                return self._stop()
            if isinstance(event, Future):
                self._settle(event, self._out.pop(event))
            while self._send():
                pass

    def _send(self) -> bool:
        """Running the suspects one at a time finds the job that ends its worker."""
        source = self._suspects or self._waiting
        if not source or any(batch.is_alone for batch in self._out.values()):
            return False
        jobs, sent = [], Future[Any]()
        try:
            executor = self._executor = self._executor or self._take()
            size = max(1, self._workers if isinstance(self._workers, int) else self._workers.size)
            self.room = 2 * _AHEAD * size * self._batch_size
            is_full = len(self._out) >= (1 if self._suspects else _AHEAD * size)
            if is_full or (isinstance(executor, Tasks) and executor.is_full()):
                return False
            count = 1 if self._suspects else min(len(source), self._batch_size)
            jobs = [source.popleft() for _ in range(count)]
            sent = executor.submit(_do, self._function, [job for job, _ in jobs])
        except Exception as error:  # no caller may be left waiting
            jobs = jobs or [source.popleft()]
            sent.set_exception(error)
        self._out[sent] = _Batch(jobs, self._executor, source is self._suspects)
        sent.add_done_callback(self._events.put)
        return True

    def _settle(self, sent: Future[Any], batch: _Batch) -> None:
        error = sent.exception()
        if isinstance(error, BrokenExecutor):
            # A death takes a whole local pool with it. Ray replaces its own workers.
            if batch.executor is self._executor and not isinstance(self._workers, Cluster):
                self._executor = None
            if batch.is_alone:
                died = WorkerDied("the worker process crashed or ran out of memory")
                batch.jobs[0][1].set_result(self._if_lost(died))
            else:
                self._suspects += batch.jobs
        elif error:
            for _, future in batch.jobs:
                future.set_exception(error)
        else:
            results, seconds = sent.result()
            fitting = int(_BATCH_SECONDS * len(results) / (seconds + 1e-9))
            self._batch_size = min(max(fitting, 1), _BATCH_MOST)
            for (_, future), done in zip(batch.jobs, results, strict=True):
                future.set_result(done)

    def _take(self) -> Processes | Tasks:
        if not isinstance(warm := self._workers, Warm):
            return _start(warm)
        idle, warm.idle = warm.idle, None
        return idle or _start(warm.size)

    def _stop(self) -> None:
        executor, self._executor = self._executor, None
        if executor and isinstance(self._workers, Warm) and not self._out:
            self._workers.idle = executor
        elif executor:
            with suppress(Exception):  # such as a cluster that is gone
                executor.shutdown(kill_workers=bool(self._out))


def _do(function: Callable[[Job], Done], batch: list[Job]) -> tuple[list[Done], float]:
    start = time.perf_counter()
    return [function(job) for job in batch], time.perf_counter() - start


def _start(workers: int | Cluster) -> Processes | Tasks:
    return Tasks(workers) if isinstance(workers, Cluster) else Processes(max(1, workers))
