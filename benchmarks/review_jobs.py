"""The memory of `review` on 10,000 photos in 500 jobs, and how long its page takes to open.

The photos are 64×48, and the model is a stand-in on loopback. It rejects one photo in three, so
every job has a long line on the page. Arguments replace the sizes.
"""

import itertools
import json
import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, sync_playwright

from benchmarks.loopback import chat, model_replying
from benchmarks.watching import watch
from realitybench.photo.briefs import review_briefs
from realitybench.web.browser.chromium import find_chromium

SIZES = [*map(int, sys.argv[1:])] or [100, 10_000]
PHOTOS_IN_A_JOB = 20
OPENINGS = 7
MOST_MB, MOST_RATIO = 1000, 3

# From the start of navigation to the frame after the page has loaded.
OPENED = "new Promise(r => requestAnimationFrame(() => setTimeout(() => r(performance.now()))))"


def make_jobs(count: int) -> Path:
    rng, folder = random.Random(0), Path(f"jobs-{count}")
    solar = itertools.cycle(n for n, brief in review_briefs().items() if brief.domain == "solar")
    for n in range(count):
        (job := folder / f"job {n // PHOTOS_IN_A_JOB:04}").mkdir(parents=True, exist_ok=True)
        photo = Image.frombytes("RGB", (4, 3), rng.randbytes(36)).resize((64, 48))
        photo.save(job / f"{next(solar)} {n}.jpg")
    return folder


def milliseconds_to_open(browser: Browser, page: str) -> float:
    with browser.new_page() as tab:
        tab.goto(Path(page).resolve().as_uri())
        return float(tab.evaluate(OPENED))


def main() -> None:
    readings = {"reading_in": 2.5, "gap_in": 2.5, "tilted": False, "lag_bolt": False}
    good, bad = {"adequate": True, "problems": []}, {"adequate": False, "problems": ["blurred"]}
    model = model_replying(*(chat(json.dumps(one | readings)) for one in (good, good, bad)))
    pages, peaks = {}, []
    for count in SIZES:
        words = "review", make_jobs(count), *model, "--checklist", "solar", "--out", f"out-{count}"
        for attempt in ("first", "again"):
            done = watch(*words, "--json")
            assert done.status == 0, done.output[-2000:]
            result = json.JSONDecoder().raw_decode(done.output)[0]
            pages[count] = result["page"]
            peaks.append(done.peak_mb)
            print(
                f"{count:,} photos in {len(result['jobs']):,} jobs, {attempt}: "
                f"{result['to_ask']:,} asked, {done.seconds:.1f} CPU s, {done.peak_mb:.0f} MB"
            )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright))
        rounds = [[milliseconds_to_open(browser, pages[n]) for n in SIZES] for _ in range(OPENINGS)]
    times = [statistics.median(one) for one in zip(*rounds, strict=True)]
    ratio = times[-1] / times[0]
    print(f"The page opens in {' and '.join(f'{t:.0f}' for t in times)} ms: {ratio:.2f} times.")
    if max(peaks) >= MOST_MB or ratio >= MOST_RATIO:
        sys.exit(f"failed: the limits are {MOST_MB:,} MB and {MOST_RATIO} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
