"""What grading a page costs, and whether verdicts hold under load. Takes about six minutes."""

import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import sync_playwright

from realitybench.web.browser.chromium import find_chromium
from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.grading.weights import failed
from realitybench.web.submission import Site
from realitybench.web.tasks.catalogue import BUILT_IN, find_task, oracle_page

REPEATS, BUSY_PROCESSES = 20, 4


def fresh_context_and_load() -> float:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright))
        times = []
        for task in BUILT_IN:
            start = time.perf_counter()
            context = browser.new_context()
            context.new_page().set_content(oracle_page(task).document)
            context.close()
            times.append(time.perf_counter() - start)
        browser.close()
    return statistics.median(times)


def mean_seconds(pages: dict[str, Site]) -> float:
    start = time.perf_counter()
    for task, site in pages.items():
        BROWSER.grade(find_task(task), site)
    return (time.perf_counter() - start) / len(pages)


def under_load() -> None:
    spin = [sys.executable, "-c", "while True: pass"]
    busy = [subprocess.Popen(spin) for _ in range(BUSY_PROCESSES)]
    try:
        task, site = find_task("search"), oracle_page("search", ["out-of-order", "search.dropped"])
        reports = [BROWSER.grade(task, site) for _ in range(REPEATS)]
    finally:
        for process in busy:
            process.kill()
    right = sum([c.name for c in failed(r)] == ["search.dropped", "out-of-order"] for r in reports)
    print(f"Beside {BUSY_PROCESSES} busy processes, the same verdicts {right} times of {REPEATS}")


if __name__ == "__main__":
    with ThreadPoolExecutor(1) as thread:  # Playwright's sync form wants a thread of its own
        yardstick = thread.submit(fresh_context_and_load).result()
    mean_seconds({"login": Site("")})  # starts the browser
    print(f"Grading a page, as a multiple of a fresh context and load ({yardstick:.2f} s)")
    for kind, make in (("good", oracle_page), ("empty", lambda task: Site(""))):
        seconds = mean_seconds({task: make(task) for task in BUILT_IN})
        print(f"  {kind}: {seconds / yardstick:.1f} ({seconds:.2f} s)", flush=True)
    under_load()
