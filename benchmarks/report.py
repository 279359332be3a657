"""How long a report takes to open and to write.

`report.py [ITEMS...]` repeats 100 really graded shapes answers under new ids.
`report.py --runs` compares sites of 10 and of 100 runs, which repeat 10 really graded ones.
"""

import json
import os
import random
import shutil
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

SIZES = [int(word) for word in sys.argv[1:] if word != "--runs"] or [100, 10_000, 100_000]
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
window.first = painted(() => document.querySelector(".item"));
window.times = Promise.all([
  first,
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


def make_models(root: Path, name: str, good: str, bad: str) -> list[Path]:
    """Ten runs, each of which mixes two baselines in its own proportion."""
    suite, selection = load_suite(name), Selection(limit=100)
    items = suite.items(None)
    slots = list(selection.slots(items))
    answers = [[suite.baselines[b](Request(slot.item)) for b in (bad, good)] for slot in slots]
    grades = [
        [grade_one(suite, (s, a)) for a in two] for s, two in zip(slots, answers, strict=True)
    ]
    runs = [root / f"{name}-{number}" for number in range(10)]
    for number, path in enumerate(runs):
        rng, identity = random.Random(number), identify(name, items, {"model": "m"})
        with open_run(path, suite, items, identity, Models(), selection) as folder:
            for at, slot in enumerate(slots):
                is_good = rng.random() < (number + 1) / 11
                folder.responses.add(slot, answers[at][is_good])
                folder.grading.add(slot, *grades[at][is_good])
            folder.conclude()
    return runs


def copies(runs: list[Path], out: Path, models: int, labels: int) -> Path:
    for number in range(models * labels):
        copy = shutil.copytree(runs[number % 10], out / str(number), copy_function=os.link)
        stored = json.loads((copy / "run.json").read_text())
        stored["identity"] |= {"model": f"m/{number % models}", "label": f"n{number // models}"}
        (copy / "run.json").unlink()
        (copy / "run.json").write_text(json.dumps(stored))
    return out


def first_paint(browser: Browser, page: Path) -> float:
    tab = browser.new_page()
    tab.add_init_script(WATCH)
    tab.goto(page.as_uri(), timeout=0)
    milliseconds: float = tab.evaluate("first")
    tab.close()
    return milliseconds


def by_runs() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        root = Path(scratch)
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright))
        for name, bad in (("shapes", "scatter"), ("photo", "blind")):
            runs = make_models(root, name, "oracle", bad)
            write_site(runs[:2], root / "warm")  # imports, and the compiled templates
            seconds, pages = {}, {}
            for size in ((10, 1), (100, 1), (10, 10)):
                folder = copies(runs, root / f"{name}-{size}", *size)
                start = time.process_time()
                pages[size] = Path(write_site([folder], folder / "site")["report"])
                seconds[size] = time.process_time() - start
            turns = [{k: first_paint(browser, p) for k, p in pages.items()} for _ in range(5)]
            opening = {size: statistics.median(turn[size] for turn in turns) for size in pages}
            for size in pages:
                print(
                    f"{name}, {size[0]} models × {size[1]} labels: written in {seconds[size]:.1f} "
                    f"s of CPU ({seconds[size] / seconds[10, 1]:.1f}×), opens in "
                    f"{opening[size]:.0f} ms ({opening[size] / opening[10, 1]:.2f}×)"
                )


def by_items() -> None:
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
    (by_runs if "--runs" in sys.argv else by_items)()
