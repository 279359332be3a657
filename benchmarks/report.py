"""How long a report takes to open, and what a run's report.html costs to write.

The runs repeat 100 really graded shapes answers under new ids. Arguments replace the sizes.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from realitybench.core.registry import load_suite
from realitybench.core.run.calls import Models
from realitybench.core.run.grading import grade_one
from realitybench.core.run.selection import Selection
from realitybench.core.store.folder import open_run
from realitybench.core.store.manifest import identify
from realitybench.core.types import ItemSet, Request
from realitybench.report.site import write_site
from realitybench.web.browser.chromium import find_chromium

SIZES = [*map(int, sys.argv[1:])] or [100, 10_000, 100_000]
OPENED = SIZES[:2]
OPENINGS = 7

WRITE = """
import json, sys, time
from pathlib import Path
import realitybench.shapes.suite
from realitybench.report.site import write_run_report
start = time.process_time()
assert write_run_report(Path(sys.argv[1]))
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([time.process_time() - start, int(peak.split()[1]) / 1000]))
"""

# From the start of navigation to the frame after the first items, and after the whole index.
WATCH = """
const painted = (test) => new Promise((resolve) => {
  const watcher = new MutationObserver(() => {
    if (!test()) return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  });
  watcher.observe(document, { childList: true, subtree: true });
});
window.times = Promise.all([
  painted(() => document.querySelector(".item")),
  painted(() => /items$/.test(document.querySelector(".count")?.textContent)),
]);
"""


def make_runs(root: Path) -> tuple[dict[int, Path], float]:
    """Also gives the CPU seconds that grading one answer takes."""
    suite = load_suite("shapes")
    slots = list(Selection(limit=100).slots(suite.items(None)))
    answers = [suite.baselines["scatter"](Request(slot.item)) for slot in slots]
    grade_one(suite, (slots[0], answers[0]))
    start = time.process_time()
    grades = [grade_one(suite, job) for job in zip(slots, answers, strict=True)]
    grading = (time.process_time() - start) / len(slots)
    runs = {size: root / f"run-{size}" for size in SIZES}
    for size, path in runs.items():
        items = ItemSet("copies", [replace(slots[n % 100].item, id=str(n)) for n in range(size)])
        identity = identify(suite.name, items, {"model": "baseline/scatter"})
        with open_run(path, suite, items, identity, Models(), Selection()) as folder:
            for slot in Selection().slots(items):
                folder.responses.add(slot, answers[int(slot.item.id) % 100])
                folder.grading.add(slot, *grades[int(slot.item.id) % 100])
            folder.conclude()
    return runs, grading


def open_once(browser: Browser, page: Path, size: int) -> list[float]:
    tab = browser.new_page()  # with a cache of its own
    tab.add_init_script(WATCH)
    tab.goto(page.as_uri(), timeout=0)
    times: list[float] = tab.evaluate("times")
    assert tab.inner_text(".count") == f"{size:,} items"
    tab.close()
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        runs, grading = make_runs(Path(scratch))
        pages = {}
        for size, run in runs.items():
            seconds, peak = json.loads(subprocess.check_output([sys.executable, "-c", WRITE, run]))
            print(
                f"report.html of {size:,} items: {seconds:.2f} s of CPU, "
                f"{seconds / size / grading:.1%} of grading them; peak {peak:.0f} MB"
            )
        for size in OPENED:
            pages["report.html", size] = runs[size] / "report.html"
            site = write_site([runs[size]], Path(scratch, f"site-{size}"))
            pages["site", size] = Path(site["report"])

        browser = playwright.chromium.launch(executable_path=find_chromium(playwright))
        # In turns, so that a busy minute slows all alike.
        turns = [
            {k: open_once(browser, p, k[1]) for k, p in pages.items()} for _ in range(OPENINGS)
        ]
        medians = {k: [statistics.median(t[k][n] for t in turns) for n in (0, 1)] for k in pages}
        for (kind, size), (first, whole) in medians.items():
            small = medians[kind, SIZES[0]]
            print(
                f"{kind} of {size:,} items: first items in {first:.0f} ms "
                f"({first / small[0]:.2f}×), all searchable in {whole:.0f} ms "
                f"({whole / small[1]:.2f}×)"
            )


if __name__ == "__main__":
    main()
