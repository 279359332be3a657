"""Hand out jobs in batches and collect them in order, surviving a worker that dies."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from typing import Any, Generic, Protocol, TypeVar

from realitybench.core.errors import InputError
from realitybench.core.workers.cluster import Cluster, Tasks
from realitybench.core.workers.local import Processes

Job = TypeVar("Job")
Done = TypeVar("Done")

Workers = int | Cluster  # a number of processes on this machine, or a Ray cluster

_AHEAD = 4  # batches handed out per worker, so that none waits and memory stays flat
# Quick jobs travel in batches, or sending them would cost as much as doing them.
_BATCH_SECONDS, _BATCH_MOST = 0.1, 32


class WorkerDied(Exception):
    """A job ended its process even when it ran alone."""


class _Executor(Protocol):
    def submit(self, function: Callable[..., Any], *args: Any) -> Future[Any]:
        """A worker's death shows as BrokenExecutor, here or in the future."""

    def shutdown(self, kill_workers: bool) -> None: ...


def choose_workers(count: int | None, ray: str | None, usual: int) -> Workers:
    """What --workers and --ray ask for."""
    return (count or usual) if ray is None else Cluster(ray, count)


def at_most(workers: Workers, jobs: int) -> Workers:
    """Spares the start of processes that would get no job."""
    return workers if isinstance(workers, Cluster) else min(workers, jobs)


def call_where_work_is(function: Callable[[], Done], workers: Workers) -> Done:
    """For a check of what workers need: here, or else on one node of the cluster."""
    if not isinstance(workers, Cluster):
        return function()
    ((_, done),) = work_through(lambda _: function(), [0], workers)
    if isinstance(done, WorkerDied):
        raise InputError(f"the Ray cluster cannot do the work: {done}")
    return done


def work_through(
    function: Callable[[Job], Done], jobs: Iterable[Job | None], workers: Workers
) -> Iterator[tuple[Job, Done | WorkerDied]]:
    """Each job with its result, in order. Jobs are drawn only a little ahead of their results.

    A slow source yields None now and then, so that finished results do not wait for its next job.
    """
    pool = _Pool(function, workers)
    batch: list[Job] = []
    try:
        for job in jobs:
            if job is not None:
                batch.append(job)
            if batch and (job is None or len(batch) >= pool.batch_size):
                pool.submit(batch)
                batch = []
            yield from pool.collect(leave=_AHEAD * pool.size)
        if batch:
            pool.submit(batch)
        yield from pool.collect(leave=0)
    finally:
        pool.close()


class _Pool(Generic[Job, Done]):
    def __init__(self, function: Callable[[Job], Done], workers: Workers) -> None:
        self.batch_size = 1
        self._function, self._workers = function, workers
        self._executor = _start(workers)
        self._waiting: deque[tuple[list[Job], Future[tuple[list[Done], float]]]] = deque()

    @property
    def size(self) -> int:
        return max(1, self._workers.size if isinstance(self._workers, Cluster) else self._workers)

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
        """Running the lost jobs one at a time finds the cause."""
        # A death takes a whole local pool with it, but only one batch of a cluster's.
        lost = 1 if isinstance(self._workers, Cluster) else len(self._waiting)
        self._mend()
        for _ in range(lost):
            for job in self._waiting[0][0]:
                try:
                    yield job, self._send([job]).result()[0][0]
                except BrokenExecutor:
                    self._mend()
                    yield job, WorkerDied("the worker process crashed or ran out of memory")
            self._waiting.popleft()

    def _mend(self) -> None:
        if not isinstance(self._workers, Cluster):  # Ray replaces its own workers
            self._executor = _start(self._workers)

    def _send(self, batch: list[Job]) -> Future[tuple[list[Done], float]]:
        future: Future[tuple[list[Done], float]] = Future()
        try:
            future = self._executor.submit(_do, self._function, batch)
        except BrokenExecutor as error:
            future.set_exception(error)
        return future


def _do(function: Callable[[Job], Done], batch: list[Job]) -> tuple[list[Done], float]:
    start = time.perf_counter()
    return [function(job) for job in batch], time.perf_counter() - start


def _start(workers: Workers) -> _Executor:
    return Tasks(workers) if isinstance(workers, Cluster) else Processes(max(1, workers))
