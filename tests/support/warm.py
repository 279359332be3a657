"""Spares tests the start of processes: a new worker takes seconds to load Numba or Chromium."""

import io
import logging
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib.metadata import entry_points
from pathlib import Path
from unittest.mock import patch

from realitybench.core.workers.pool import _start


class WarmWorkers:
    """Real worker processes, which pass from one pool to the next unless they broke or stalled."""

    def __init__(self):
        self._idle = {}  # executors, by their number of workers

    def start(self, count):
        if not isinstance(count, int):  # a cluster
            return _start(count)
        return _Loan(self._idle.pop(count, None) or _start(count), count, self._idle)

    def close(self):
        for executor in self._idle.values():
            executor.shutdown()


class _Loan:
    def __init__(self, executor, count, idle):
        self._executor, self._count, self._idle = executor, count, idle

    def submit(self, *job):
        return self._executor.submit(_as_if_new, Path.cwd(), dict(os.environ), *job)

    def shutdown(self, kill_workers):
        if kill_workers or self._count in self._idle:
            self._executor.shutdown(kill_workers=kill_workers)
        else:
            self._idle[self._count] = self._executor


def _as_if_new(folder, environment, function, *args):
    os.chdir(folder)
    with patch.dict(os.environ, environment):
        return function(*args)


def run_here(program, args):
    """An installed command's entry point, called in this process."""
    (entry,) = entry_points(group="console_scripts", name=program)
    out, err, status = io.StringIO(), io.StringIO(), 0
    log = logging.getLogger("realitybench")
    level = log.level
    with patch("sys.argv", [program, *map(str, args)]), redirect_stdout(out), redirect_stderr(err):
        try:
            sys.exit(entry.load()())
        except SystemExit as end:
            status = end.code or 0
            if not isinstance(status, int):  # a message, as the interpreter treats it
                print(status, file=err)
                status = 1
        finally:
            log.setLevel(level)
    return subprocess.CompletedProcess(args, status, out.getvalue(), err.getvalue())
