"""Worker processes on this machine."""

import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stderr
from multiprocessing import resource_tracker
from typing import Any

import loky
from loky.backend import resource_tracker as loky_tracker

from realitybench.core.workers.safe_path import safe_path

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# A worker starts without the current folder in its path, and is then given its parent's path.
_SETTINGS = {**_ONE_THREAD, "PYTHONSAFEPATH": "1"}
_SWAPPING = threading.Lock()


def all_cores() -> int:
    return int(loky.cpu_count())


class Processes:
    def __init__(self, count: int) -> None:
        _start_trackers()
        # loky replaces a worker that has grown, as one does on a huge image, and warns of it.
        warnings.filterwarnings("ignore", "A worker (stopped|was restarted) while some jobs")
        # Unlike the standard pool, it neither forks nor runs the user's script again in a worker.
        self._executor = loky.ProcessPoolExecutor(
            count, initializer=_follow_parent, initargs=(os.getpid(),), env=_SETTINGS
        )

    def submit(self, function: Callable[..., Any], *args: Any) -> Future[Any]:
        with _deaf_to_ctrl_c():  # submitting may start workers
            future: Future[Any] = self._executor.submit(function, *args)
        return future

    def shutdown(self, kill_workers: bool = False) -> None:
        self._executor.shutdown(kill_workers=kill_workers)


def _start_trackers() -> None:
    """A pool's helpers inherit stderr, which in a notebook or a display may be no real file."""
    if sys.platform != "win32":
        with _SWAPPING, safe_path(), redirect_stderr(sys.__stderr__):
            resource_tracker.ensure_running()  # its first start would lift the block on Ctrl-C
            loky_tracker.ensure_running()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process started in here inherits the deafness, and so has no traceback to print."""
    if sys.platform == "win32":
        yield
        return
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
