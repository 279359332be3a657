"""A script that runs one command, and ends all that the command has started.

Its standard input gives the job, and then stays open. That closes when the parent wants the command
ended, and also when the parent is killed. It exits with the command's status.
"""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil

PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    job = json.loads(sys.stdin.buffer.readline())
    if sys.platform == "linux":  # orphans then come to us, even from a session of their own
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    over, abandoned = threading.Event(), threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: over.set())
    with Path(job["input"]).open("rb") as prompt:
        # In its own session, a script's `kill 0` reaches neither us nor the run.
        command = subprocess.Popen(
            job["command"], shell=True, cwd=job["folder"], stdin=prompt, start_new_session=True
        )

    def watch_parent() -> None:
        os.read(0, 1)
        abandoned.set()
        over.set()

    def watch_command() -> None:
        command.wait()
        over.set()

    for watch in (watch_parent, watch_command):
        threading.Thread(target=watch, daemon=True).start()
    over.wait()
    status = command.returncode
    _end_descendants(command.pid)
    if abandoned.is_set():
        shutil.rmtree(job["folder"], ignore_errors=True)
    status = -signal.SIGTERM if status is None else status
    sys.exit(status if status >= 0 else 128 - status)


def _end_descendants(group: int) -> None:
    """Over and over, since one may start another before it is ended."""
    spared: set[psutil.Process] = set()
    found = set(psutil.Process().children(recursive=True))
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    while found:
        for process in found:
            try:
                process.kill()
            except psutil.NoSuchProcess:
                continue
            except psutil.AccessDenied:  # it runs as another user
                spared.add(process)
        spared.update(psutil.wait_procs(found - spared, timeout=5)[1])
        found = set(psutil.Process().children(recursive=True)) - spared


if __name__ == "__main__":
    main()
