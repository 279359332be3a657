"""What grading a page costs. With --load, whether verdicts hold beside busy processes."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
import psutil
from playwright.async_api import Browser, async_playwright

from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.grading.weights import failed
from realitybench.web.submission import Site
from realitybench.web.tasks.catalogue import BUILT_IN, find_task, oracle_page

REPEATS, BUSY_PROCESSES = 20, 4
LOADS = 3  # of the yardstick, before each page


def cpu_seconds() -> float:
    """Of this process, Playwright and the browsers, with their processes that have ended."""
    total, this = 0.0, psutil.Process()
    for process in (this, *this.children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def cost(work: Callable[[], object]) -> np.ndarray:
    """In CPU seconds, and by the clock."""
    cpu, start = cpu_seconds(), time.perf_counter()
    work()
    seconds = time.perf_counter() - start
    time.sleep(0.2)  # a closed context's process takes a moment to end
    return np.array([cpu_seconds() - cpu, seconds])


async def fresh_contexts_and_loads(browser: Browser, site: Site) -> None:
    for _ in range(LOADS):
        context = await browser.new_context()
        await (await context.new_page()).set_content(site.document)
        await context.close()


def against_the_yardstick() -> None:
    """The two take turns, so that both meet the same load. The yardstick has none of our flags."""
    playwright = BROWSER.run(async_playwright().start())
    plain = BROWSER.run(playwright.chromium.launch(executable_path=BROWSER.start().program))

    def load(site: Site) -> None:
        BROWSER.run(fresh_contexts_and_loads(plain, site))

    load(Site(""))
    BROWSER.grade(find_task("login"), Site(""))
    yardsticks, pages = [], {}
    for task in BUILT_IN:
        yardsticks.append(cost(partial(load, oracle_page(task))) / LOADS)
        pages[task] = cost(partial(BROWSER.grade, find_task(task), oracle_page(task)))
    BROWSER.run(plain.close())
    BROWSER.run(playwright.stop())
    yardstick = np.mean(yardsticks, axis=0)
    print("A fresh context and load takes {:.2f} s of CPU, and {:.2f} s.".format(*yardstick))
    print("A good page, as a multiple of that, in CPU time and by the clock:")
    for name, seconds in (*pages.items(), ("mean", np.mean(list(pages.values()), axis=0))):
        print("  {:15} {:5.1f} {:5.1f}".format(name, *(seconds / yardstick)))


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
    under_load() if "--load" in sys.argv else against_the_yardstick()
