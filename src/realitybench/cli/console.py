"""The terminal: results on stdout, and progress, warnings and errors on stderr."""

import errno
import json
import logging
import os
import re
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

from realitybench.core.errors import ClusterLost, InputError
from realitybench.core.progress import Progress

if TYPE_CHECKING:
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

UNFINISHED, BAD_INPUT = 1, 2
LINE_EVERY_SECONDS = 10  # how often a log file is told of progress

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def printable(text: object) -> str:
    """Ids, prompts and replies come from users and models, and must not steer the terminal."""
    unsafe = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(unsafe, lambda found: ascii(found[0])[1:-1], str(text))


def say(text: object = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding))


def say_json(data: object) -> None:
    print(json.dumps(data, indent=2))


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        label = "Warning: " if record.levelno >= logging.WARNING else ""
        print(label + printable(record.getMessage()), file=sys.stderr)


@contextmanager
def plain_errors(resumable: bool = False) -> Iterator[None]:
    """Show the library's warnings, and end with a message where a user can mend the cause."""
    log, handler = logging.getLogger("realitybench"), _ToStderr()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # as Ctrl-C does
    resume = " The same command resumes the run." if resumable else ""
    try:
        yield
    except InputError as error:
        _end(f"Error: {error}", BAD_INPUT)
    except ClusterLost as error:
        _end(f"Stopped: {error}. Bring it back, or leave out --ray.{resume}", UNFINISHED)
    except KeyboardInterrupt:
        _end(f"Interrupted.{resume}", UNFINISHED)
    except BrokenPipeError:  # as in `realitybench items shapes | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(UNFINISHED)
    except OSError as error:
        if error.errno in _NO_ROOM:
            _end(f"Stopped: the disk is full ({error.strerror}). Make room.{resume}", UNFINISHED)
        _end(f"Error: {error}", BAD_INPUT)
    finally:
        log.removeHandler(handler)
        signal.signal(signal.SIGTERM, before)


def end_unfinished(stopped: str | None, advice: str = "") -> NoReturn:
    sys.stdout.flush()
    why = f"Stopped: {stopped}." if stopped else "The run is unfinished."
    sys.exit(printable(f"{why} The same command resumes, and pays only for the rest.{advice}"))


def say_table(lines: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        say("   ".join(map(str.ljust, line, widths)).rstrip())


def _end(message: str, status: int) -> None:
    print(printable(message), file=sys.stderr)
    sys.exit(status)


class _Bars(Progress):
    def __init__(self, bars: "Bars") -> None:
        self._bars = bars
        self._tasks: dict[str, TaskID] = {}
        self._last_line = time.monotonic()

    def start(self, stage: str, total: int, done: int = 0) -> None:
        if stage in self._tasks:  # as for each run of a sweep
            self._bars.remove_task(self._tasks[stage])
        self._tasks[stage] = self._bars.add_task(stage, total=total, completed=done, cost="")

    def advance(self, stage: str, cost: float | None = None) -> None:
        spent = {"cost": dollars(cost)} if cost else {}
        self._bars.update(self._tasks[stage], advance=1, **spent)  # type: ignore[arg-type]
        if self._bars.disable and time.monotonic() - self._last_line > LINE_EVERY_SECONDS:
            self._last_line = time.monotonic()
            for task in self._bars.tasks:
                left = "" if task.time_remaining is None else f"{task.time_remaining:.0f} s left"
                line = f"{task.description} {task.completed:,}/{task.total:,}"
                print(", ".join(filter(None, [line, task.fields["cost"], left])), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Bars in a terminal, and a line now and then in a log."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "{task.fields[cost]}",
        progress.TimeRemainingColumn(),
        "left",
    )
    bars = progress.Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    with bars:
        yield _Bars(bars)


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"
