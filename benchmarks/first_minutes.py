"""The demo with nothing cached, and each --help. Run: python -m benchmarks.first_minutes"""

import os
import resource
import subprocess
import sys
import tempfile
import time

SUITES = ("photo", "web", "shapes", "imagegen")


def seconds(*words: str, **environment: str) -> tuple[float, float]:
    """On the clock, and of CPU with all child processes."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, used = time.perf_counter(), cpu()
    command = [sys.executable, *words]
    subprocess.run(command, env=os.environ | environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start, cpu() - used


def main() -> None:
    yardstick = min(seconds("-c", "import typer")[1] for _ in range(3))
    print(f"Starting Python with Typer: {yardstick:.2f} s of CPU")
    for words in ([], *(["run", suite] for suite in SUITES)):
        used = min(seconds("-m", "realitybench", *words, "--help")[1] for _ in range(3))
        print(f"{' '.join([*words, '--help'])}: {used:.2f} s of CPU, {used / yardstick:.1f} times")
    with tempfile.TemporaryDirectory() as folder:
        demo = "-m", "realitybench", "demo", "--out", f"{folder}/demo"
        wall, used = seconds(*demo, NUMBA_CACHE_DIR=f"{folder}/numba")
    print(f"demo, compiling the verifier: {wall:.0f} s, and {used:.0f} s of CPU")


if __name__ == "__main__":
    main()
