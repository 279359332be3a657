"""Hill climbing on the reward, from a task's oracle with one fault in it."""

import hashlib
import json
import math
import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image, ImageChops

from realitybench.core.errors import InputError
from realitybench.core.io.files import write_whole
from realitybench.core.io.images import encode_png
from realitybench.core.progress import Progress
from realitybench.core.types import Item
from realitybench.core.workers.pool import Threads, WorkerDied, work_through
from realitybench.shapes.drawing import Figure
from realitybench.shapes.generator.layout import NoLayout, lay_out
from realitybench.shapes.rules.verdict import Rules
from realitybench.shapes.search.faults import FAULTS, GHOST, Genes, Painting, plain_pixels
from realitybench.shapes.task.model import Task
from realitybench.shapes.task.parsing import parse_task
from realitybench.shapes.verification import verify

STEPS = 24  # of one climb
PLAIN_AREA = 100  # a fault counts if it plainly changes this many pixels
MOST_SAVED = 200


class Climb(NamedTuple):
    item: Item
    fault: str
    tried: int  # wrong pictures that were graded
    reward: float  # of the best
    passing: bytes | None = None  # the PNG of a wrong picture that passed


def climb(item: Item, rules: Rules, seed: int, number: int) -> Climb:
    """The same for the same arguments, so a find can be made again."""
    rng = random.Random(f"{seed}/{number}")
    fault = list(FAULTS)[number % len(FAULTS)]
    task = parse_task(item.truth)
    try:
        figures = lay_out(task)
    except NoLayout:
        return Climb(item, fault, 0, 0.0)
    genes, best, reward, tried = Genes(rng.random), -math.inf, 0.0, 0
    for _ in range(STEPS):
        trial = _mutated(genes, rng) if tried else Genes(rng.random)
        if not (image := _spoilt(figures, task, fault, trial)):
            continue
        tried += 1
        verdict = verify(image, item.truth, rules=rules)
        if verdict.passed:
            return Climb(item, fault, tried, verdict.training_reward, encode_png(image))
        # The reward is flat while a mark shrinks, so the area that is blamed breaks the tie.
        blamed = sum(r.area for f in verdict.failures if f.name == "extras" for r in f.regions)
        if (fitness := verdict.training_reward - 1e-3 * math.log1p(blamed)) >= best:
            genes, best, reward = trial, fitness, verdict.training_reward
    return Climb(item, fault, tried, reward)


def _mutated(genes: Genes, rng: random.Random) -> Genes:
    child = Genes(rng.random, genes)
    for name in rng.sample(sorted(genes), min(len(genes), rng.randint(1, 3))):
        moved = rng.random() if rng.random() < 0.3 else genes[name] + rng.gauss(0, 0.2)
        child[name] = min(max(moved, 0.0), 1.0)
    return child


def _spoilt(figures: list[Figure], task: Task, fault: str, genes: Genes) -> Image.Image | None:
    """None if the fault is hidden or too faint to be plain."""
    right, wrong = (Painting(figures, task.background or "white", genes) for _ in range(2))
    counted = {(group.colour, group.shape) for group in task.groups.values() if group.exact}
    if fault == GHOST and wrong.target[:2] not in counted:
        return None  # the task may hold without this object
    right.objects()
    FAULTS[fault](wrong, genes)
    if wrong.added in {group.shape for group in task.groups.values() if not group.exact}:
        return None  # or with one more
    if not (box := ImageChops.difference(right.image, wrong.image).getbbox()):
        return None
    image = wrong.finished()  # both get the same noise, and compression may erase a fault
    is_plain = plain_pixels(right.finished().crop(box), image.crop(box)) >= PLAIN_AREA
    return image if is_plain else None


def search(
    items: Sequence[Item],
    rules: Rules,
    seconds: float,
    seed: int,
    out: Path,
    workers: int,
    progress: Progress,
) -> dict[str, Any]:
    """Saves each find in `out`, as an image and a task file of the same name."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, and --out takes a folder")
    tried, passed, finds, best = 0, Counter[str](), list[dict[str, str]](), 0.0
    for number, found in _climbs(items, rules, seconds, seed, workers, progress):
        tried, best = tried + found.tried, max(best, found.reward)
        if found.passing:
            passed[found.fault] += 1
        if found.passing and len(finds) < MOST_SAVED:
            name = f"{rules}-{seed}-{number}-{hashlib.sha256(found.passing).hexdigest()[:8]}"
            row = {"id": name, "prompt": found.item.prompt, "task": json.loads(found.item.truth)}
            out.mkdir(parents=True, exist_ok=True)
            write_whole(image := out / f"{name}.png", found.passing)
            write_whole(out / f"{name}.jsonl", f"{json.dumps(row)}\n".encode())
            finds.append({"task": found.item.id, "fault": found.fault, "image": str(image)})
    if not tried:
        raise InputError("no picture was tried: give more seconds, or tasks that have an oracle")
    totals = {"tried": tried, "found": passed.total(), "best_reward": best}
    return {
        "passed": not passed,
        "rules": rules,
        "seed": seed,
        **totals,
        "by_fault": passed,
        "finds": finds,
    }


def _climbs(
    items: Sequence[Item], rules: Rules, seconds: float, seed: int, workers: int, progress: Progress
) -> Iterator[tuple[int, Climb]]:
    verify(Image.new("RGB", (64, 64)), items[0].truth, rules=rules)  # compiling is not searching
    start, shown = time.monotonic(), 0
    progress.start("Searching", math.ceil(seconds))
    numbers = takewhile(lambda _: time.monotonic() - start < seconds, count())
    jobs = ((random.Random(f"{seed}/{n}/task").choice(items), n) for n in numbers)
    for (_, number), found in work_through(
        partial(_climb_job, rules, seed), jobs, workers if workers > 1 else Threads(0)
    ):
        if isinstance(found, WorkerDied):
            raise InputError(f"climb {number} of the search failed: {found}")
        yield number, found
        while shown < min(seconds, time.monotonic() - start):
            shown += 1
            progress.advance("Searching")


def _climb_job(rules: Rules, seed: int, job: tuple[Item, int]) -> Climb:
    return climb(job[0], rules, seed, job[1])
