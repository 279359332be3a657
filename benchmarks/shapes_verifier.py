"""The verifier's speed, start-up, scaling and memory. Takes about three minutes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.measure import CONFORMANCE, cases, command, write_lines
from realitybench import rewards
from realitybench.core.io.images import as_rgb, encode_png
from realitybench.shapes import verify

published = partial(verify, rules="published")


def cpu_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def against_decoding() -> None:
    print("Verifying, as a multiple of decoding the same PNG")
    for side in (512, 1024, 2048):
        totals = {"all": np.zeros(3), "flat only": np.zeros(3)}
        for case in cases():
            flat = case["note"].startswith("flat")
            # Nearest keeps a flat scene flat, and so as quick to decode as a PNG gets.
            method = Image.Resampling.NEAREST if flat else Image.Resampling.BICUBIC
            with Image.open(CONFORMANCE / case["image"]) as image:
                png = encode_png(image.convert("RGB").resize((side, side), method))
            verifying = cpu_seconds(partial(published, as_rgb(png), case["spec"]))
            decoding = cpu_seconds(partial(as_rgb, png))
            for name in totals if flat else ["all"]:
                totals[name] += verifying, decoding, 1
        shown = [
            f"{name} {ours / theirs:.2f} ({1e3 * ours / n:.1f} ms against {1e3 * theirs / n:.1f})"
            for name, (ours, theirs, n) in totals.items()
        ]
        print(f"  {side:4} px: {'; '.join(shown)}")


def batches() -> None:
    print("A batch's rewards at 512 px, in PNG decodes an image")
    for name in ("flat", "painted"):
        chosen = [case for case in cases() if case["note"].startswith("flat") == (name == "flat")]
        method = Image.Resampling.NEAREST if name == "flat" else Image.Resampling.BICUBIC
        images = [Image.fromarray(as_rgb(CONFORMANCE / case["image"])) for case in chosen]
        pngs = [encode_png(image.resize((512, 512), method)) for image in images]
        batch, tasks = list(map(as_rgb, pngs)), [case["spec"] for case in chosen]
        for rules, score in (
            ("published", rewards.vvr_score()),
            ("sound", rewards.vvr_sound_score()),
        ):
            ours = cpu_seconds(partial(score, batch, None, tasks))
            decoding = cpu_seconds(lambda pngs=pngs: list(map(as_rgb, pngs)))
            print(f"  {len(batch)} {name} scenes, {rules} rules: {ours / decoding:.2f}")


def hard_images() -> None:
    print("Time per pixel at 4096 px, as a multiple of that at 1024 px")
    red, blue = {"color": "red", "shape": "square"}, {"color": "blue", "shape": "square"}
    task: dict[str, Any] = {
        "objects": [{"id": "a", "count": 1, **red}, {"id": "b", "count": 1, **blue}],
        "relations": [{"type": "touching", "subject": "a", "object": "b"}],
    }

    def noise(side: int) -> Any:
        return np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8)

    def checkerboard(cell: int, side: int) -> Any:
        stripes = np.arange(side) // cell
        paints = np.array([[220, 30, 30], [255] * 3, [255] * 3, [30, 90, 225]], np.uint8)
        return paints[stripes[:, None] % 2 * 2 + stripes % 2]

    makers = {"noise": noise} | {f"{n} px checks": partial(checkerboard, n) for n in (1, 4, 10)}
    for name, make in makers.items():
        small, large = (cpu_seconds(partial(published, make(side), task)) for side in (1024, 4096))
        print(f"  {name}: {large / small / 16:.2f} ({large:.2f} s at 4096 px)")


def start_up(folder: Path) -> None:
    case = cases()[0]
    image = str(CONFORMANCE / case["image"])
    first = f"from realitybench.shapes import score_image_spec as f; f({image!r}, "
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}

    def seconds(code: str) -> float:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], env=environment, check=True)
        return time.perf_counter() - start

    print("A new process, as a multiple of one that imports NumPy and Numba")
    yardstick = min(seconds("import numpy, numba") for _ in range(3))
    steps = {
        "import only": "import realitybench.shapes",
        "first verdict, cold (compiling)": f"{first}{case['spec']!r})",
        "first verdict, warm": f"{first}{case['spec']!r})",
    }
    for name, code in steps.items():
        print(f"  {name}: {(taken := seconds(code)) / yardstick:.1f} ({taken:.2f} s)")


def scaling(folder: Path) -> None:
    def score(count: int, workers: int) -> Any:
        chosen = list(enumerate((cases() * count)[:count]))
        tasks = [{"id": n, "task": case["spec"]} for n, case in chosen]
        images = [{"id": n, "image_path": str(CONFORMANCE / c["image"])} for n, c in chosen]
        data, manifest = write_lines(folder / "t.jsonl", tasks), write_lines(folder / "m", images)
        measured = command("score", "shapes", manifest, "--data", data, "--workers", workers)
        assert measured.result["scored"] == count
        return measured

    small, one, two = score(1_000, 2), score(10_000, 1), score(10_000, 2)
    print("score shapes on 10,000 files, start-up and decoding included")
    print(f"  one worker {10_000 / one.seconds:.0f} a second, two {10_000 / two.seconds:.0f}")
    print(f"  two against one: {one.seconds / two.seconds:.2f}")
    print("Peak memory at 10,000 images, as a multiple of that at 1,000")
    print(f"  a worker: {two.worker_mb / small.worker_mb:.2f} ({two.worker_mb:.0f} MB)")
    print(f"  the main process: {two.main_mb / small.main_mb:.2f} ({two.main_mb:.0f} MB)")


if __name__ == "__main__":
    batches()
    against_decoding()
    hard_images()
    with tempfile.TemporaryDirectory() as scratch:
        start_up(Path(scratch))
        scaling(Path(scratch))
