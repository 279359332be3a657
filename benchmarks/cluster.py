"""Each kind of work on two Ray nodes, of which one is killed at work, against the same work here.

    python -m benchmarks.cluster [JOB...]

The jobs `lost_head`, `lost_client_head` and `no_memory` show how work ends after such a fault.

Linux only: each node gets a mount namespace in which the folder of inputs and outputs is empty.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from pyarrow import parquet

from realitybench.core.workers.cluster import Cluster
from realitybench.core.workers.pool import WorkerDied, work_through
from tests.support.cluster import SETTINGS, Nodes
from tests.support.server import Server, image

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


def until_the_head_is_lost(
    name: str, is_client: bool, *args: object, when: Callable[[], bool] = lambda: True
) -> None:
    with closing(Nodes()) as nodes:
        nodes.start(with_client_server=is_client)
        address = nodes.client_address if is_client else nodes.address
        command = [sys.executable, *map(str, args), "--ray", address]
        with nodes.losing_the_head(when):
            done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        seconds = time.monotonic() - nodes.lost_at
    print(f"{name} through {address}: status {done.returncode} after {seconds:.0f} s", flush=True)
    print("   ", done.stderr.splitlines()[-1], flush=True)
    assert done.returncode == 1 and "Ray cluster is lost" in done.stderr, done.stderr


def lost_head(out: Path, is_client: bool = False) -> None:
    def slowly(call: object) -> object:
        time.sleep(5)
        return image()

    examples = EXAMPLES / "shapes"
    with closing(Server()) as server:
        server.answer = slowly
        run = ["run", "shapes", "--limit", 100, "--model", "openai/gpt-image-2"]
        run += ["--base-url", server.url, "--out", out / "run"]
        until_the_head_is_lost(
            "run", is_client, "-m", "realitybench", *run, when=lambda: len(server.calls) > 20
        )
        before, server.answer = len(server.calls), lambda call: image()
        realitybench(*run)
        print(f"    {before} calls, and {len(server.calls)} for 100 items once resumed")
    commands: dict[str, list[object]] = {
        "score": ["shapes", examples / "images", "--data", examples / "tasks.jsonl"],
        "generate": ["shapes", "--preset", "core", "--out", out / "tasks"],
        "grade": ["--manifest", EXAMPLES / "web" / "pages.csv", "--out", out / "shots"],
    }
    for name, args in commands.items():
        until_the_head_is_lost(name, is_client, "-m", "realitybench", name, *args)
    until_the_head_is_lost("reward", is_client, "-c", REWARD)


def no_memory(out: Path) -> None:
    """Ray's monitor is told that any use of memory is too much. No memory is filled."""
    with closing(Nodes()) as nodes:
        nodes.start(short_of_memory=True)
        start = time.monotonic()
        ended = [done for _, done in work_through(time.sleep, [60, 60], Cluster(nodes.address))]
    print(f"no_memory: after {time.monotonic() - start:.0f} s, {ended}", flush=True)
    assert all(isinstance(done, WorkerDied) for done in ended)


def lost_node(name: str, out: Path) -> None:
    hiding = 'mount -t tmpfs none "$0" && exec "$@"'
    prefix = ["unshare", "--mount", "--map-root-user", "sh", "-c", hiding, str(out.parent)]
    with closing(Nodes(prefix)) as nodes:
        job = JOBS[name]
        nodes.start(with_client_server=job is run_shapes)
        nodes.start()
        address = nodes.client_address if job is run_shapes else nodes.address
        with nodes.losing_the_last():
            there = job(out / "there", "--ray", address)
    here = job(out / "here")
    equal = sum(a == b for a, b in zip(here, there, strict=True))
    print(f"{name}: {equal} of {len(here)} results equal, through {address}", flush=True)


def main() -> None:
    os.environ.update(SETTINGS)
    faults: dict[str, Callable[[Path], None]] = {
        "lost_head": lost_head,
        "lost_client_head": partial(lost_head, is_client=True),
        "no_memory": no_memory,
    }
    with tempfile.TemporaryDirectory() as made:
        for name in sys.argv[1:] or [*JOBS, *faults]:
            if name in faults:
                faults[name](Path(made, name))
            else:
                lost_node(name, Path(made, name))


if __name__ == "__main__":
    main()
