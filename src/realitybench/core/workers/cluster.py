"""Work as tasks of an existing Ray cluster (the `ray` extra). See docs/cluster.md."""

import logging
import re
import signal
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from functools import cache, partial
from typing import Any, NamedTuple

from realitybench.core.errors import InputError, first_line
from realitybench.core.extras import import_extra
from realitybench.core.workers import remote_files

log = logging.getLogger(__name__)

MOST_BYTES_OUT = 2**30  # of jobs that wait, as they do when others have filled the cluster
RETRIES = 2  # by Ray, when a task's node or process is lost
CONNECT_SECONDS, RECOUNT_SECONDS = 10, 5

_ADDRESS = re.compile(r"(?:ray://)?\[?(?P<host>[\w.:-]+?)\]?:(?P<port>\d{1,5})")
_CONNECTING = threading.Lock()


class Cluster:
    """Making one connects, so that a wrong address shows before anything is paid for."""

    def __init__(self, address: str, most: int | None = None) -> None:
        self.most = most  # tasks at once
        self.ray = import_extra("ray", "ray", "a Ray cluster")
        with _CONNECTING:
            if not self.ray.is_initialized():  # a trainer may have connected already
                _connect(self.ray, address)
        self._cores, self._counted = 0, 0.0
        self._count()

    @property
    def size(self) -> int:
        """Follows the cluster as it grows and shrinks."""
        if time.monotonic() - self._counted > RECOUNT_SECONDS:
            self._count()
        return min(self._cores, self.most or self._cores)

    def _count(self) -> None:
        try:
            cores = int(self.ray.cluster_resources().get("CPU", 0))
        except (self.ray.exceptions.RayError, OSError) as error:
            raise InputError(f"the Ray cluster failed: {first_line(error)}") from None
        if not cores and (self._cores or not self._counted):
            log.warning("The Ray cluster has no CPUs now; the work waits for a node that has.")
        elif cores < self._cores:
            log.warning("The Ray cluster went from %d CPUs to %d.", self._cores, cores)
        self._cores, self._counted = cores, time.monotonic()


class _Out(NamedTuple):
    task: Any
    size: int


class Tasks:
    """One pool's tasks. A death comes back as BrokenExecutor, as it does from local processes."""

    def __init__(self, cluster: Cluster) -> None:
        self._ray, self._most = cluster.ray, cluster.most
        self._out: dict[Future[Any], _Out] = {}

    def submit(self, function: Callable[..., Any], *args: Any) -> Future[Any]:
        packed = remote_files.pack(function, args)
        task = _remote(self._ray).remote(remote_files.source_digest(), packed)
        future: Future[Any] = Future()
        self._out[future] = _Out(task, len(packed))
        task.future().add_done_callback(partial(self._settle, future))
        return future

    def shutdown(self, kill_workers: bool) -> None:
        for future, out in self._out.items():
            if not future.done():
                self._ray.cancel(out.task, force=kill_workers)

    def is_full(self) -> bool:
        self._out = {future: out for future, out in self._out.items() if not future.done()}
        is_heavy = sum(out.size for out in self._out.values()) > MOST_BYTES_OUT
        return is_heavy or (self._most is not None and len(self._out) >= self._most)

    def _settle(self, future: Future[Any], done: Future[bytes]) -> None:
        errors = self._ray.exceptions
        deaths = (
            *(errors.WorkerCrashedError, errors.OutOfMemoryError),
            *(errors.NodeDiedError, errors.ObjectLostError),
        )
        try:
            future.set_result(remote_files.result_of(done.result()))
        except deaths as error:
            future.set_exception(BrokenExecutor(first_line(error)))
        except errors.RayTaskError as error:  # a job's own error is in its result
            future.set_exception(InputError(f"a Ray node cannot do the work: {error.cause}"))
        except errors.RayError as error:
            future.set_exception(InputError(f"the Ray cluster failed: {first_line(error)}"))
        except BaseException as error:
            future.set_exception(error)


@cache
def _remote(ray: Any) -> Any:
    # Nested, and so sent whole: it must start on a node that lacks RealityBench to say so.
    def realitybench_work(digest: str, packed: bytes) -> bytes:
        import socket

        try:
            from realitybench.core.workers.remote_files import do, source_digest
        except ImportError as error:
            raise ImportError(f"install RealityBench on {socket.gethostname()} ({error})") from None
        if source_digest() != digest:  # its grades would be filed under our grader's name
            raise ImportError(f"{socket.gethostname()} has another version of RealityBench")
        return do(packed)

    return ray.remote(num_cpus=1, max_retries=RETRIES)(realitybench_work)


def _connect(ray: Any, address: str) -> None:
    if address != "auto":
        _knock(address)
    is_main = threading.current_thread() is threading.main_thread()
    on_term = signal.getsignal(signal.SIGTERM)
    # Whatever its settings, Ray tells of a lost node on stdout, in the middle of our JSON.
    ray._private.worker._worker_logs_enabled = False
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except Exception as error:  # Ray reports these with all kinds of exceptions
        raise InputError(f"Ray cannot connect to {address}: {first_line(error)}") from None
    finally:
        if is_main and on_term is not None:  # Ray's own handler would not let a run wind down
            signal.signal(signal.SIGTERM, on_term)


def _knock(address: str) -> None:
    """Ray itself tries a wrong address for minutes."""
    if not (parts := _ADDRESS.fullmatch(address)) or int(parts["port"]) > 65535:
        raise InputError(f"a Ray address is auto, HOST:PORT or ray://HOST:PORT, not {address!r}")
    try:
        socket.create_connection((parts["host"], int(parts["port"])), CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"no Ray cluster answers at {address}: {error}") from None
