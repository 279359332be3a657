"""The only code that calls Ray: it takes orders for tasks, and tells what became of them.

Ray ends a process whose head is lost, and writes to its terminal. So this runs as a process of its
own, unless a trainer has connected already.
"""

import logging
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import IO, Any, NamedTuple

from realitybench.core.errors import ClusterLost, InputError, first_line
from realitybench.core.extras import import_extra

RETRIES = 2  # when a task's node or process is lost
COUNT_SECONDS, LEAVE_SECONDS = 5, 3


class Submit(NamedTuple):
    number: int
    digest: str
    packed: bytes
    retries: int = RETRIES


class Cancel(NamedTuple):
    number: int
    force: bool


class Ended(NamedTuple):
    number: int
    outcome: bytes | Exception


class _Back(NamedTuple):
    number: int
    done: Future[bytes]


Order = Submit | Cancel
News = Ended | int | Exception  # or the number of CPUs, or why the connection is over


def import_ray() -> Any:
    """Without a connection, Ray would start a cluster on this machine at the next call."""
    if "ray" not in sys.modules:
        os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"
    return import_extra("ray", "ray", "a Ray cluster")


class Driver:
    """For a Ray that is connected. Its calls can block for ever, so only its threads make them."""

    def __init__(self, ray: Any, tell: Callable[[News], None]) -> None:
        # A trainer's Ray has read RAY_ENABLE_AUTO_CONNECT already, into this.
        ray._private.auto_init_hook.enable_auto_connect = False
        self._ray, self._tell = ray, tell
        self._events: SimpleQueue[Order | _Back] = SimpleQueue()
        self._out: dict[int, Submit] = {}
        self._tasks: dict[int, Any] = {}
        for loop in (self._work, self._watch):
            threading.Thread(target=self._until_lost, args=[loop], daemon=True).start()

    def order(self, order: Order) -> None:
        self._events.put(order)

    def _until_lost(self, loop: Callable[[], None]) -> None:
        try:
            loop()
        except Exception as error:  # Ray reports a lost head with all kinds of exceptions
            self._tell(ClusterLost(first_line(error)))

    def _connected(self) -> Any:
        if not self._ray.is_initialized():
            raise ConnectionError("the connection is closed")
        return self._ray

    def _count(self) -> None:
        """The head answers this, so it also shows that the head is there."""
        self._tell(int(self._connected().cluster_resources().get("CPU", 0)))

    def _watch(self) -> None:
        self._count()
        while True:
            time.sleep(COUNT_SECONDS)
            if self._out:
                self._count()

    def _work(self) -> None:
        # Given any retries, Ray tries a task that it killed for memory without end.
        remote = self._connected().remote(num_cpus=1, max_retries=0)(_task_function())
        while True:
            match event := self._events.get():
                case Submit():
                    self._submit(remote, event)
                case Cancel(number, force) if self._out.pop(number, None):
                    self._connected().cancel(self._tasks.pop(number), force=force)
                case _Back(number, done) if number in self._out:
                    self._settle(remote, self._out[number], done)

    def _submit(self, remote: Any, order: Submit) -> None:
        self._out[order.number] = order
        self._connected()
        task = self._tasks[order.number] = remote.remote(order.digest, order.packed)
        task.future().add_done_callback(lambda done: self._events.put(_Back(order.number, done)))

    def _settle(self, remote: Any, order: Submit, done: Future[bytes]) -> None:
        errors = self._ray.exceptions
        losses = errors.WorkerCrashedError, errors.NodeDiedError, errors.ObjectLostError
        outcome: bytes | Exception
        try:
            outcome = done.result()
        except errors.RayTaskError as error:  # a job's own error is in its result
            outcome = InputError(f"a Ray node cannot do the work: {error.cause}")
        except (errors.OutOfMemoryError, *losses) as error:
            self._count()  # no job is blamed for a death that came of losing the head
            if order.retries and isinstance(error, losses):
                self._submit(remote, order._replace(retries=order.retries - 1))
                return
            outcome = BrokenExecutor(first_line(error))
        del self._out[order.number], self._tasks[order.number]
        self._tell(Ended(order.number, outcome))


def _task_function() -> Callable[[str, bytes], bytes]:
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

    return realitybench_work


def write_all(messages: SimpleQueue[Any], pipe: IO[bytes]) -> None:
    """Until None comes, or the other process ends."""
    with suppress(OSError), pipe:
        for message in iter(messages.get, None):
            pickle.dump(message, pipe)
            pipe.flush()


def read_all(pipe: IO[bytes], take: Callable[[Any], None]) -> None:
    """Until the other process ends, perhaps in the middle of a message."""
    with suppress(EOFError, pickle.UnpicklingError), pipe:
        while True:
            take(pickle.load(pipe))


def serve(address: str) -> None:
    """As a process: orders come on stdin, and news goes to stdout."""
    news: SimpleQueue[News] = SimpleQueue()
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever its settings, Ray tells of a lost node on stdout
    threading.Thread(target=write_all, args=[news, pipe], daemon=True).start()
    try:
        ray = import_ray()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except Exception as error:  # Ray reports these with all kinds of exceptions
        refusal = InputError(f"Ray cannot connect to {address}: {first_line(error)}")
        news.put(error if isinstance(error, InputError) else refusal)
        sys.stdin.buffer.read()
        return
    read_all(sys.stdin.buffer, Driver(ray, news.put).order)
    # Leaving ends our tasks on the cluster, but never returns if the head is lost.
    threading.Timer(LEAVE_SECONDS, partial(os._exit, 0)).start()
    ray.shutdown()
    os._exit(0)
