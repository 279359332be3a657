"""Each kind of work on two Ray nodes, of which one is killed at work, against the same work here.

    python -m benchmarks.cluster [JOB...]

Linux only: each node gets a mount namespace in which the folder of inputs and outputs is empty.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pyarrow import parquet

from tests.support.cluster import SETTINGS, Nodes

EXAMPLES = Path(__file__).parents[1] / "examples"
REWARD = """
import json, sys, numpy as np
from realitybench.rewards import vvr_sound_score
from realitybench.shapes import generate_tasks
from realitybench.shapes.drawing import draw
from realitybench.shapes.generator.layout import lay_out
from realitybench.shapes.task.parsing import parse_task
rows = list(generate_tasks("fast"))[:256]
tasks = [parse_task(row["visual_spec_json"]) for row in rows]
images = [draw(lay_out(task), task.background) for task in tasks]
images[::3] = images[:len(images[::3])]  # a third get another task's picture
score = vvr_sound_score(ray=sys.argv[2] if sys.argv[1:] else None)
print(json.dumps(score(images, None, rows)[0]))
"""


def python(*args: object) -> Any:
    return json.loads(subprocess.check_output([sys.executable, *map(str, args)]))


def realitybench(*args: object) -> Any:
    return python("-m", "realitybench", *args, "--json")


def generate_shapes(out: Path, *ray: str) -> list[Any]:
    realitybench("generate", "shapes", "--preset", "core", "--out", out, *ray)
    return list(parquet.read_table(out / "tasks.parquet").to_pylist())


def generate_photo(out: Path, *ray: str) -> list[Any]:
    realitybench("generate", "photo", "--environment", "tape_gap", "--count", 4, "--out", out, *ray)
    frames = map(json.loads, (out / "items.jsonl").read_text().splitlines())
    return [(frame, (out / frame["image"]).read_bytes()) for frame in frames]


def run_shapes(out: Path, *ray: str) -> list[Any]:
    realitybench("run", "shapes", "--model", "baseline/scatter", "--limit", 400, "--out", out, *ray)
    (grades,) = out.glob("gradings/*/grades.jsonl")
    lines = map(json.loads, grades.read_text().splitlines())
    return sorted((line["item"], line["scores"], line["checks"]) for line in lines)


def grade_web(out: Path, *ray: str) -> list[Any]:
    shutil.copytree(EXAMPLES / "web", out)
    graded = realitybench("grade", "--manifest", out / "pages.csv", "--out", out / "shots", *ray)
    pages = graded["pages"]
    return [(c["name"], c["passed"], c["details"]) for page in pages for c in page["test_details"]]


def reward(out: Path, *ray: str) -> list[Any]:
    return list(python("-c", REWARD, *ray))


JOBS: dict[str, Callable[..., list[Any]]] = {
    job.__name__: job for job in (generate_shapes, generate_photo, run_shapes, grade_web, reward)
}


def main() -> None:
    os.environ.update(SETTINGS)
    with tempfile.TemporaryDirectory() as made:
        hiding = 'mount -t tmpfs none "$0" && exec "$@"'
        nodes = Nodes(["unshare", "--mount", "--map-root-user", "sh", "-c", hiding, made])
        try:
            nodes.start(with_client_server=True)
            for name in sys.argv[1:] or JOBS:
                job, folder = JOBS[name], Path(made, name)
                address = nodes.client_address if job is run_shapes else nodes.address
                nodes.start()
                with nodes.losing_the_last():
                    there = job(folder / "there", "--ray", address)
                here = job(folder / "here")
                equal = sum(a == b for a, b in zip(here, there, strict=True))
                print(
                    f"{name}: {equal} of {len(here)} results equal, through {address}", flush=True
                )
        finally:
            nodes.close()


if __name__ == "__main__":
    main()
