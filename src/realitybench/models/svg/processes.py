"""Renderer processes, kept warm, because starting one costs many times what a drawing does."""

import atexit
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from realitybench.core.workers.local import all_cores
from realitybench.models.svg import worker
from realitybench.models.svg.document import BadSvg, NotDrawn

MAX_SECONDS = 20  # of CPU time
MAX_WAIT = 300  # seconds by the clock
MAX_IDLE_BYTES = 256 * 2**20  # a process that has grown past this is replaced

_START = f"import sys; sys.path.append(sys.argv[1]); from {worker.__name__} import main; main()"
_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",
    # Or glibc gives each canvas back to the system, and the next drawing must fault it in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(32 * 2**20),
}


class RendererLost(NotDrawn):
    """The process crashed, was killed or got no time. Another attempt may succeed."""


class _Renderer:
    def __init__(self) -> None:
        self._errors = TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[3])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env={**os.environ, **_SETTINGS},
            start_new_session=True,  # Ctrl-C must not turn a good drawing into a bad one
        )
        self._usage = psutil.Process(self.process.pid)

    def draw(self, document: str, width: int, height: int) -> tuple[bytes, bytes]:
        jobs, results = self.process.stdin, self.process.stdout
        assert jobs
        assert results
        (timer := threading.Timer(MAX_WAIT, self.process.kill)).start()
        try:
            with suppress(OSError):
                jobs.write(json.dumps([document, width, height, MAX_SECONDS]).encode() + b"\n")
                jobs.flush()
            if len(header := results.read(worker.HEADER.size)) == worker.HEADER.size:
                kind, length = worker.HEADER.unpack(header)
                if len(content := results.read(length)) == length:
                    return kind, content
            raise self._why_it_ended()
        finally:
            timer.cancel()

    def has_grown(self) -> bool:
        try:
            return self._usage.memory_info().rss > MAX_IDLE_BYTES
        except psutil.Error:
            return True

    def close(self) -> None:
        with suppress(OSError), self._errors, self.process:
            self.process.kill()

    def _why_it_ended(self) -> Exception:
        status = self.process.wait()
        self._errors.seek(0)
        said = self._errors.read().decode(errors="replace").strip()
        if sys.platform != "win32" and status == -signal.SIGPROF:
            return BadSvg(f"the SVG takes over {MAX_SECONDS} s to draw")
        if "memory allocation of" in said:
            return BadSvg(f"the SVG takes over {worker.MAX_MEMORY_BYTES // 2**30} GB to draw")
        cause = said.rpartition("\n")[2][:200] or f"status {status}"
        return RendererLost(f"our SVG renderer ended unexpectedly: {cause}")


class _Pool:
    """At most one process for each core. Safe across threads."""

    def __init__(self) -> None:
        self.idle: list[_Renderer] = []
        self._cores = threading.Semaphore(all_cores())

    def draw(self, document: str, width: int, height: int) -> bytes:
        with self._cores:
            try:
                renderer = self.idle.pop()
            except IndexError:
                renderer = _Renderer()
            try:
                kind, content = renderer.draw(document, width, height)
            except BaseException:
                renderer.close()
                raise
            if renderer.has_grown():
                renderer.close()
            else:
                self.idle.append(renderer)
        if kind != worker.PNG:
            raise (BadSvg if kind == worker.BAD else NotDrawn)(content.decode())
        return content

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self.idle.pop().close()


_pools: dict[int, _Pool] = {}  # by process, since a forked one must not share its parent's pipes


def draw(document: str, width: int, height: int) -> bytes:
    """As a PNG. Raises BadSvg or NotDrawn."""
    pool = _pools.get(os.getpid()) or _pools.setdefault(os.getpid(), _Pool())
    try:
        return pool.draw(document, width, height)
    except RendererLost:  # whatever killed it may have killed the idle ones too
        pool.close()
        return pool.draw(document, width, height)


@atexit.register
def _close() -> None:
    if pool := _pools.get(os.getpid()):
        pool.close()
