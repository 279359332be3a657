"""Each command at its usual size and at ten times that. Arguments choose rows by their start.

`generate photo` needs Blender and many minutes, so it runs only when it is named.
"""

import json
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from PIL import Image

from benchmarks.loopback import chat, model_replying
from benchmarks.measure import cases, write_lines
from benchmarks.watching import Watched, watch
from realitybench.photo.grading.acceptability import default_rules, judge

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "src" / "realitybench" / "photo" / "sample" / "items.jsonl"
ONE_WORKER = "--workers", "1"
ALWAYS_PASS = "--judge", "baseline/always-pass"


@cache  # later rows read the runs of earlier ones
def command(*args: object) -> Watched:
    if (done := watch(*args)).status:
        sys.exit(f"failed: {args}\n{done.output}")
    return done


def photos(count: int, size: tuple[int, int]) -> Path:
    """No two are alike, since equal files are handled once."""
    (folder := Path(f"photos-{count}-{size[0]}")).mkdir()
    rng = random.Random(0)
    for n in range(count):
        Image.frombytes("RGB", (4, 3), rng.randbytes(36)).resize(size).save(folder / f"{n}.jpg")
    return folder


@cache
def frames(count: int) -> list[dict]:
    """The sample's, under new ids and with their measurements shaken."""
    rng, sample = random.Random(0), [json.loads(line) for line in SAMPLE.read_text().splitlines()]
    rows = [sample[n % len(sample)] | {"id": str(n), "image": f"{n}.jpg"} for n in range(count)]
    for row in rows:
        measured = row["measurements"].items()
        row["measurements"] = {c: v and v * rng.uniform(0.8, 1.2) for c, v in measured}
    return rows


@cache
def photo_set(count: int) -> Path:
    return write_lines(photos(count, (32, 24)) / "items.jsonl", frames(count)).parent


@cache
def tasks(count: int) -> Path:
    specs = [case["spec"] for case in cases()]
    rows = [{"id": n, "prompt": f"task {n}", "task": specs[n % len(specs)]} for n in range(count)]
    return write_lines(Path(f"tasks-{count}.jsonl"), rows)


def run(suite: str, model: str, data: Path, count: int, *more: str) -> Watched:
    where = "--data", data, "--out", f"{suite}-{model}-{count}"
    return command("run", suite, "--model", f"baseline/{model}", *where, *ONE_WORKER, *more)


def run_photo(count: int) -> Watched:
    return run("photo", "oracle", photo_set(count), count)


def run_imagegen(count: int) -> Watched:
    rows = [{"id": n, "prompt": f"picture {n}", "question": f"Is it {n}?"} for n in range(count)]
    data = write_lines(Path(f"prompts-{count}.jsonl"), rows)
    return run("imagegen", "blank", data, count, *ALWAYS_PASS)


def score_photo(count: int) -> Watched:
    rng = random.Random(0)
    replies = (json.dumps({"adequate": rng.random() < 0.6}) for _ in range(count))
    rows = [{"id": n, "response": reply} for n, reply in enumerate(replies)]
    table, out = write_lines(Path(f"replies-{count}.jsonl"), rows), f"scored-{count}"
    return command("score", "photo", table, "--data", photo_set(count), "--out", out, *ONE_WORKER)


def score_shapes(count: int) -> Watched:
    rows = [
        {"id": n, "image": str(ROOT / "examples/shapes/images/inside.png")} for n in range(count)
    ]
    table = write_lines(Path(f"images-{count}.jsonl"), rows)
    return command("score", "shapes", table, "--data", tasks(count), *ONE_WORKER)


def two_runs(count: int) -> tuple[str, str]:
    run_photo(count)
    score_photo(count)
    return f"photo-oracle-{count}", f"scored-{count}"


def review(count: int) -> Watched:
    model = model_replying(chat('{"adequate": true, "reading_in": 4.5, "gap_in": 4}'))
    folder = photos(count, (640, 480))
    return command("review", folder, *model, "--environment", "tape_gap")


def preference(count: int) -> Watched:
    run_imagegen(count)
    runs, rng = [f"first-{count}", f"second-{count}"], random.Random(0)
    for name in runs:
        shutil.copytree(f"imagegen-blank-{count}", name)
    rows = [{"run": name, "id": n, "logit": rng.gauss()} for name in runs for n in range(count)]
    return command("preference", *runs, "--logits", write_lines(Path(f"mu-{count}.jsonl"), rows))


def calibrate_photo(count: int) -> Watched:
    rng, rows = random.Random(0), []
    for frame in frames(count):
        right = judge(frame["measurements"], default_rules()[frame["environment"]]).acceptable
        said = {rater: right != (rng.random() < 0.1) for rater in "abc"}
        rows += [{"id": frame["id"], "rater": who, "adequate": said[who]} for who in said]
    ratings = write_lines(Path(f"ratings-{count}.jsonl"), rows)
    where = "--data", photo_set(count), "--out", f"{count}.rules.toml"
    return command("calibrate", "photo", ratings, *where)


def grade(count: int) -> Watched:
    rows = [{"task": "login", "page": str(ROOT / "examples/web/login.html")}] * count
    pages = write_lines(Path(f"pages-{count}.jsonl"), rows)
    return command("grade", "--manifest", pages, "--out", f"graded-{count}", *ONE_WORKER)


def generate(suite: str, *args: object) -> Watched:
    return command("generate", suite, *args, "--out", f"made-{args[-1]}", *ONE_WORKER)


# By name: a size that shows the start-up alone, if there is one; the usual; and ten times that.
ROWS: dict[str, tuple[tuple[int, int, int], Callable[[int], Watched]]] = {
    "items shapes": ((1, 5000, 50_000), lambda n: command("items", "shapes", "--data", tasks(n))),
    "run photo": ((5, 1000, 10_000), run_photo),
    "run shapes": ((1, 300, 3000), lambda n: run("shapes", "blank", tasks(n), n)),
    "run imagegen": ((1, 192, 1920), run_imagegen),
    "score photo": ((5, 1000, 10_000), score_photo),
    "score shapes": ((1, 300, 3000), score_shapes),
    "report": ((5, 1000, 10_000), lambda n: command("report", *two_runs(n), "--out", f"site-{n}")),
    "compare": ((5, 1000, 10_000), lambda n: command("compare", *two_runs(n))),
    "review": ((1, 100, 1000), review),
    "preference": ((1, 192, 1920), preference),
    "calibrate photo": ((5, 1000, 10_000), calibrate_photo),
    "calibrate imagegen": (
        (16, 160, 1600),
        lambda n: command("calibrate", "imagegen", *ALWAYS_PASS, "--count", n, "--out", f"c-{n}"),
    ),
    "grade": ((0, 1, 10), grade),
    "generate shapes": (
        (0, 820, 10_000),
        lambda n: generate("shapes", "--preset", "fast" if n == 820 else "core"),
    ),
    "generate photo": (
        (0, 2, 20),
        lambda n: generate("photo", "--environment", "tape_gap", "--count", n),
    ),
}


def main() -> None:
    asked = tuple(sys.argv[1:])
    names = [n for n in ROWS if (n.startswith(asked) if asked else n != "generate photo")]
    if not names:
        sys.exit(f"choose from {', '.join(ROWS)}")
    if {"run shapes", "score shapes"} & {*names}:
        score_shapes(2)  # the verifier may have to compile
    print("| Command | Items | CPU seconds | Ratio | Start-up | Peak MB |")
    for name in names:
        (least, usual, large), measure = ROWS[name]
        start = f"{measure(least).seconds:.1f}" if least else ""
        a, b = measure(usual), measure(large)
        print(
            f"| `{name}` | {usual:,} → {large:,} | {a.seconds:.1f} → {b.seconds:.1f} "
            f"| {b.seconds / a.seconds:.1f} | {start} | {a.peak_mb:.0f} → {b.peak_mb:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
