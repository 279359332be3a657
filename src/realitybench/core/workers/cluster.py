"""Work as tasks of an existing Ray cluster (the `ray` extra). See docs/reference/cluster.md."""

import itertools
import logging
import os
import re
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from realitybench.core.errors import ClusterLost, InputError
from realitybench.core.workers import ray_driver, remote_files
from realitybench.core.workers.ray_driver import Cancel, Driver, Ended, News, Order, Submit

log = logging.getLogger(__name__)

MOST_BYTES_OUT = 2**30  # of jobs that wait, as they do when others have filled the cluster
CONNECT_SECONDS = 10
SILENT_SECONDS = 60  # as long as Ray's nodes wait for their head

_ADDRESS = re.compile(r"(?:ray://)?\[?(?P<host>[\w.:-]+?)\]?:(?P<port>\d{1,5})")
_SERVE = (
    f"import sys; sys.path[:] = sys.argv[2:]; from {ray_driver.__name__} import serve; "
    "serve(sys.argv[1])"
)
_CONNECTING = threading.Lock()
_connections: dict[str, "_Connection"] = {}


class Cluster:
    """Making one connects, so that a wrong address shows before anything is paid for."""

    def __init__(self, address: str, most: int | None = None) -> None:
        self.most = most  # tasks at once
        with _CONNECTING:
            if address not in _connections or _connections[address].lost:
                _connections[address] = _Connection(address)
            self.connection = _connections[address]

    @property
    def size(self) -> int:
        """Follows the cluster as it grows and shrinks."""
        return min(self.connection.cores, self.most or self.connection.cores)


class _Out(NamedTuple):
    number: int
    size: int


class Tasks:
    """One pool's tasks. A death comes back as BrokenExecutor, as it does from local processes."""

    def __init__(self, cluster: Cluster) -> None:
        self._connection, self._most = cluster.connection, cluster.most
        self._out: dict[Future[Any], _Out] = {}

    def submit(self, function: Callable[..., Any], *args: Any) -> Future[Any]:
        packed, future = remote_files.pack(function, args), Future[Any]()
        self._out[future] = _Out(self._connection.submit(packed, future), len(packed))
        return future

    def shutdown(self, kill_workers: bool) -> None:
        for out in self._out.values():
            self._connection.cancel(out.number, kill_workers)

    def is_full(self) -> bool:
        self._out = {future: out for future, out in self._out.items() if not future.done()}
        is_heavy = sum(out.size for out in self._out.values()) > MOST_BYTES_OUT
        return is_heavy or (self._most is not None and len(self._out) >= self._most)


class _Connection:
    """Our side of a driver. Nothing here waits on Ray, so a lost head leaves no one waiting."""

    def __init__(self, address: str) -> None:
        self.lost: str | None = None  # the cause
        self._news: SimpleQueue[News] = SimpleQueue()
        self._futures: dict[int, Future[Any]] = {}
        self._numbers, self._lock = itertools.count(), threading.Lock()
        self._driver: Driver | _DriverProcess
        if "ray" in sys.modules and (ray := ray_driver.import_ray()).is_initialized():
            self._driver = Driver(ray, self._news.put)  # a trainer has connected already
        else:
            self._driver = _DriverProcess(checked_address(address), self._news.put)
        if not isinstance(first := self._news.get(), int):
            self._lose(str(first))
            raise InputError(str(first))
        self.cores = 1
        self._recount(first)
        threading.Thread(target=self._listen, daemon=True).start()

    def submit(self, packed: bytes, future: Future[Any]) -> int:
        with self._lock:
            if self.lost is not None:
                raise ClusterLost(self.lost)
            self._futures[number := next(self._numbers)] = future
        self._driver.order(Submit(number, remote_files.source_digest(), packed))
        return number

    def cancel(self, number: int, force: bool) -> None:
        if self._take(number):
            self._driver.order(Cancel(number, force))

    def _take(self, number: int) -> Future[Any] | None:
        with self._lock:
            return self._futures.pop(number, None)

    def _listen(self) -> None:
        silent = 0  # counted, since a clock would run on while the command is suspended
        while silent < SILENT_SECONDS:
            try:
                news, silent = self._news.get(timeout=1), 0
            except Empty:
                silent = silent + 1 if self._futures else 0
                continue
            if isinstance(news, Exception):
                self._lose(news.args[0])
                return
            if isinstance(news, Ended):
                self._settle(*news)
            else:
                self._recount(news)
        self._lose(f"its head has not answered for {SILENT_SECONDS} seconds")

    def _settle(self, number: int, outcome: bytes | Exception) -> None:
        if future := self._take(number):
            try:
                if isinstance(outcome, Exception):
                    raise outcome
                future.set_result(remote_files.result_of(outcome))
            except BaseException as error:
                future.set_exception(error)

    def _recount(self, cores: int) -> None:
        if self.cores and not cores:
            log.warning("The Ray cluster has no CPUs now; the work waits for a node that has.")
        elif cores < self.cores:
            log.warning("The Ray cluster went from %d CPUs to %d.", self.cores, cores)
        self.cores = cores

    def _lose(self, cause: str) -> None:
        with self._lock:
            self.lost = cause = cause or "the connection is closed"
            futures, self._futures = self._futures, {}
        if isinstance(self._driver, _DriverProcess):
            self._driver.kill()
        for future in futures.values():
            future.set_exception(ClusterLost(cause))


class _DriverProcess:
    """It ends when this process does, which closes its input."""

    def __init__(self, address: str, tell: Callable[[News], None]) -> None:
        self._orders: SimpleQueue[Order | None] = SimpleQueue()
        self._process = subprocess.Popen(
            [sys.executable, "-c", _SERVE, address, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the command, which winds down by itself
        )
        writing = self._orders, self._process.stdin
        threading.Thread(target=ray_driver.write_all, args=writing, daemon=True).start()
        threading.Thread(target=self._read, args=[tell], daemon=True).start()

    def order(self, order: Order) -> None:
        self._orders.put(order)

    def kill(self) -> None:
        self._process.kill()
        self._orders.put(None)

    def _read(self, tell: Callable[[News], None]) -> None:
        assert self._process.stdout
        ray_driver.read_all(self._process.stdout, tell)
        tell(ClusterLost(f"Ray ended the connection with status {self._process.wait()}"))


def checked_address(address: str) -> str:
    """Ray itself tries a wrong address for minutes, and for `local` it starts a cluster."""
    if address == "auto" and (address := os.environ.get("RAY_ADDRESS") or "auto") == "auto":
        return address
    if not (parts := _ADDRESS.fullmatch(address)) or int(parts["port"]) > 65535:
        raise InputError(f"a Ray address is auto, HOST:PORT or ray://HOST:PORT, not {address!r}")
    try:
        socket.create_connection((parts["host"], int(parts["port"])), CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"no Ray cluster answers at {address}: {error}") from None
    return address
