"""Run a command, and give the CPU time and peak memory of all of its processes. Linux only.

The watcher is a small process of its own, since a child's peak starts at its parent's.
"""

import ctypes
import json
import os
import resource
import subprocess
import sys
from contextlib import suppress
from typing import NamedTuple

_ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER; Chromium does not wait for all of its processes


class Watched(NamedTuple):
    status: int
    output: str  # stdout, then stderr
    seconds: float  # of CPU, in all processes
    peak_mb: float  # of the largest process


def watch(*args: object, most_seconds: int = 0, most_mb: int = 0) -> Watched:
    """Run `realitybench ARGS`. The caps hold for each process, and 0 is no cap."""
    words = map(str, (most_seconds, most_mb, *args))
    return Watched(*json.loads(subprocess.check_output([sys.executable, __file__, *words])))


def main(seconds: int, mb: int, args: list[str]) -> None:
    ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)
    for kind, most in ((resource.RLIMIT_CPU, seconds), (resource.RLIMIT_DATA, mb * 2**20)):
        if most:
            resource.setrlimit(kind, (most, most))
    command = [sys.executable, "-m", "realitybench", *args]
    done = subprocess.run(command, capture_output=True, text=True, timeout=10 * seconds or None)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    output, cpu = done.stdout + done.stderr, used.ru_utime + used.ru_stime
    print(json.dumps(Watched(done.returncode, output, cpu, used.ru_maxrss / 1024)))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
