"""Run a user's command line once, within limits."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event
from typing import NamedTuple

from realitybench.core.errors import InputError, StopRun
from realitybench.core.io.reasoning import MOST_CHARACTERS
from realitybench.core.workers.safe_path import SETTING

MOST_OUTPUT = 256 * 2**20  # bytes, on standard output and standard error together
START_FOLDER = "REALITYBENCH_FOLDER"  # tells the command where it was given

_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_PROGRAM = re.compile(r"\s*(?:\w+=[^\s'\"]*\s+)*([\w./+-]+)(?=\s|$)")  # the first word, if plain


class Exit(NamedTuple):
    status: int
    printed: bytes
    errors: str  # the end of standard error
    cut_off: str | None  # the limit for which we ended it


def anchored(command: str, start: Path) -> str:
    """A program such as ./agent.sh is meant from where the command was given."""
    found = _PROGRAM.match(command)
    if not (found and "/" in found[1] and (start / found[1]).is_file()):
        return command
    return command[: found.start(1)] + shlex.quote(str(start / found[1])) + command[found.end(1) :]


def check_exists(command: str) -> None:
    """At the start of a pipeline, a missing program would pass for one that says nothing."""
    found = _PROGRAM.match(command)
    if os.name == "posix" and found and not re.search(r"\bPATH=", found[0]):
        look = subprocess.run(["/bin/sh", "-c", 'command -v "$0"', found[1]], capture_output=True)
        if look.returncode:
            raise InputError(f"--command names {found[1]}, and there is no such program")


def execute(
    command: str, folder: Path, prompt: Path, start: Path, seconds: float, stopping: Event
) -> Exit:
    """No process of it is left when this returns. Raises StopRun if the run ends meanwhile."""
    environment = {name: value for name, value in os.environ.items() if name != SETTING}
    job = {"command": command, "folder": str(folder), "input": str(prompt)}
    deadline, cut_off = time.monotonic() + seconds, None
    with TemporaryFile() as printed, TemporaryFile() as errors:
        with subprocess.Popen(
            [sys.executable, "-P", _SUPERVISOR],
            stdin=subprocess.PIPE,
            stdout=printed,
            stderr=errors,
            env={**environment, START_FOLDER: str(start)},
            start_new_session=True,  # Ctrl-C must not pass for the command's own failure
        ) as supervisor:
            assert supervisor.stdin
            supervisor.stdin.write(json.dumps(job).encode() + b"\n")
            supervisor.stdin.flush()
            while not cut_off and supervisor.poll() is None:
                if time.monotonic() > deadline:
                    cut_off = f"it ran past the time limit of {seconds:g} s"
                elif sum(os.fstat(f.fileno()).st_size for f in (printed, errors)) > MOST_OUTPUT:
                    cut_off = f"it printed over {MOST_OUTPUT // 2**20} MB"
                elif stopping.wait(0.05) and supervisor.poll() is None:
                    raise StopRun("interrupted")
        printed.seek(0)
        errors.seek(max(0, os.fstat(errors.fileno()).st_size - 2**16))
        output, said = printed.read(MOST_CHARACTERS + 1), errors.read().decode(errors="replace")
    return Exit(supervisor.returncode, output, said, cut_off)
