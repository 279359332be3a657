"""What the benchmarks share."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

CONFORMANCE = Path(__file__).parents[1] / "tests" / "shapes" / "conformance"


class Measured(NamedTuple):
    seconds: float
    main_mb: float  # peak resident memory
    worker_mb: float  # the same, of the largest child
    result: dict[str, Any]


def cases() -> list[dict[str, Any]]:
    return [json.loads(line) for line in (CONFORMANCE / "cases.jsonl").read_text().splitlines()]


def write_lines(path: Path, rows: list[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def command(*args: object) -> Measured:
    """Run `realitybench ... --json`, and watch its memory."""
    words = [sys.executable, "-m", "realitybench", *map(str, args), "--json"]
    main = worker = 0
    with tempfile.TemporaryFile() as out:
        start = time.perf_counter()
        process = psutil.Popen(words, stdout=out, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                main = max(main, process.memory_info().rss)
                worker = max([worker, *(child.memory_info().rss for child in process.children())])
            with suppress(psutil.TimeoutExpired):
                process.wait(0.5)  # looking more often would take CPU from the command
        seconds = time.perf_counter() - start
        if process.returncode:
            sys.exit(f"failed: {' '.join(words)}")
        out.seek(0)
        return Measured(seconds, main / 1e6, worker / 1e6, json.load(out))
