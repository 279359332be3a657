"""What generated web apps cost: `python -m benchmarks.web_hard [generate] [grade] [load]`."""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import psutil
from playwright.async_api import async_playwright

import realitybench
from realitybench.web.browser.flags import FLAGS
from realitybench.web.generator.grading.grader import grade_web_app
from realitybench.web.generator.oracle import oracle_page
from realitybench.web.generator.sets import find_app
from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.submission import Site

LARGE, SMALL = "l5-pledges-dhloprsv-3aec4349", "l1-loans-pq-c067f560"
CONTEXTS, REPEATS, BUSY_PROCESSES = 10, 20, 2


def cpu_seconds() -> float:
    """Of this process, the browser and all else below it."""
    total, me = 0.0, psutil.Process()
    for process in (me, *me.children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def cost(work: Callable[[], object]) -> float:
    before = cpu_seconds()
    work()
    time.sleep(0.5)  # a closed tab's process counts once it has been reaped
    return cpu_seconds() - before


def generate() -> None:
    with tempfile.TemporaryDirectory() as folder:
        seconds = cost(partial(realitybench.generate, "web", folder, count=1000))
    print(f"1,000 apps take {seconds:.1f} CPU seconds")


def grade() -> None:
    app = find_app(LARGE)
    site = Site(oracle_page(app))

    async def fresh_contexts() -> None:
        for _ in range(CONTEXTS):
            context = await browser.new_context()
            await (await context.new_page()).set_content(site.document)
            await context.close()

    program, playwright = BROWSER.start().program, BROWSER.run(async_playwright().start())
    browser = BROWSER.run(playwright.chromium.launch(executable_path=program, args=FLAGS))
    yardstick = cost(lambda: BROWSER.run(fresh_contexts())) / CONTEXTS
    BROWSER.run(playwright.stop())
    seconds = cost(partial(BROWSER.use, partial(grade_web_app, app=app, site=site)))
    print(
        f"A level 5 oracle takes {seconds:.1f} CPU seconds, which is {seconds / yardstick:.0f} "
        f"fresh contexts and loads of {yardstick:.2f}"
    )


def load() -> None:
    """A page with a fault that only two tabs show, as those are the hardest to keep in step."""
    app = find_app(SMALL)
    site = Site(oracle_page(app, ["queue-for-each-tab"]))
    spin = [sys.executable, "-c", "while True: pass"]
    busy = [subprocess.Popen(spin) for _ in range(BUSY_PROCESSES)]
    try:
        grades = [BROWSER.use(partial(grade_web_app, app=app, site=site)) for _ in range(REPEATS)]
    finally:
        for process in busy:
            process.kill()
    verdicts = Counter(tuple(c.name for c in one.checks if not c.passed) for one in grades)
    ((failed, same),) = verdicts.most_common(1)
    print(f"Beside {BUSY_PROCESSES} busy processes, {same} of {REPEATS} fail just {failed}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("generate", "grade", "load"):
        {"generate": generate, "grade": grade, "load": load}[name]()
