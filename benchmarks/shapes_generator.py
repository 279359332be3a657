"""The generator's speed, whether its tasks can be met, and the reward's rate.

Takes about fifteen minutes on one core. Name parts to run only those: presets, proofs, reward.
"""

import os
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, islice
from pathlib import Path

import numpy as np

from benchmarks.measure import command
from realitybench.core.io.images import as_rgb, encode_png
from realitybench.core.types import Item
from realitybench.rewards import vvr_score, vvr_sound_score
from realitybench.shapes import generate_tasks, verify
from realitybench.shapes.datasets import read_items
from realitybench.shapes.drawing import draw
from realitybench.shapes.generator.counterfactuals import counterfactuals
from realitybench.shapes.generator.layout import lay_out
from realitybench.shapes.generator.presets import PRESETS
from realitybench.shapes.generator.task_keys import identify
from realitybench.shapes.rules.verdict import RULES
from realitybench.shapes.selfcheck import prove
from realitybench.shapes.task.parsing import parse_task
from realitybench.shapes.task.vocabulary import FAMILY_OF, LAYOUT_CRITERIA

BATCH, THREADS = 64, 8
ORACLES_SAMPLED = 2000  # of a preset
PROVED_PER_LEVEL = {"fast": 20, "challenge": 20, "easy": 20, "matched": 5}


def oracle(task):
    return draw(lay_out(task), task.background)


def presets():
    print("generate shapes with one worker, start-up included")
    scenes = {}
    for name, preset in PRESETS.items():
        with tempfile.TemporaryDirectory() as folder:
            start = sum(os.times()[2:4])
            made = command("generate", "shapes", "--preset", name, "--out", folder, "--workers", 1)
            seconds = sum(os.times()[2:4]) - start
            items = read_items(folder).items
            megabytes = next(Path(folder).iterdir()).stat().st_size / 1e6
        distinct = {identify(parse_task(item.truth)) for item in items}
        scenes[name] = {identity.scene for identity in distinct}
        assert len(items) == len(distinct) == preset.size
        print(f"  {name}: {seconds:.1f} s of CPU, {made.main_mb:.0f} MB, file {megabytes:.1f} MB")

        sample, wrong = items[:: max(1, len(items) // ORACLES_SAMPLED)], []
        start = time.process_time()
        for item in sample:
            image = np.asarray(oracle(parse_task(item.truth)))
            wrong += [(item.id, r) for r in RULES if not verify(image, item.truth, rules=r).passed]
        ratio = seconds / len(items) / ((time.process_time() - start) / len(sample))
        print(f"    a task costs {ratio:.2f} of drawing its oracle and verifying it both ways")
        print(f"    {len(wrong)} failures of {len(sample):,} oracles {wrong[:5]}", flush=True)
    for a, b in combinations(PRESETS, 2):
        if PRESETS[a].for_training != PRESETS[b].for_training:
            print(f"  scenes in both {a} and {b}: {len(scenes[a] & scenes[b])}")


def proofs():
    print("Oracles and counterfactuals under both rule sets")
    for name, most in PROVED_PER_LEVEL.items():
        levels = (generate_tasks(name, complexity=level) for level in PRESETS[name].quotas)
        start, found, asked, fewest = time.process_time(), [], Counter(), sys.maxsize
        for row in (row for rows in levels for row in islice(rows, most)):
            task = parse_task(row["visual_spec_json"])
            asked.update(relation.type for relation in task.relations)
            asked.update(LAYOUT_CRITERIA[g.layout.type] for g in task.groups.values() if g.layout)
            found += (own := prove(Item(row["id"], row["prompt"], row["visual_spec_json"])))
            fewest = min(fewest, len(own) - 1)
        checks = Counter(proof.check for proof in found)
        wrong = [proof for proof in found if proof.problem]
        print(
            f"  {name}: {checks[None]} oracles, {len(found) - checks[None]:,} counterfactuals "
            f"({fewest} a task at least), {len(wrong)} wrong, {time.process_time() - start:.0f} s"
        )
        broken = sum(checks[kind] for kind in asked) / asked.total()
        families = Counter(FAMILY_OF[kind] for kind in asked.elements())
        print(f"    {broken:.1%} of relations and layouts have their own; {dict(families)}")
        for proof in wrong[:10]:
            print(f"    {proof}", flush=True)


def reward():
    rows = list(generate_tasks("fast"))
    batch = rows[:: len(rows) // BATCH][:BATCH]
    pictures = [oracle(parse_task(row["visual_spec_json"])) for row in batch]
    flat = np.stack([np.asarray(picture) for picture in pictures])
    grain = np.random.default_rng(0).normal(0, 3, flat.shape[1:])
    grainy = np.stack([np.clip(image + grain, 0, 255).astype(np.uint8) for image in flat])
    pngs = [encode_png(picture) for picture in pictures]
    decoding = cpu_seconds(lambda: [as_rgb(png) for png in pngs])
    print(f"The reward at a batch of {BATCH}, 512 px, in images a second of CPU")
    for rules, score in (("published", vvr_score()), ("sound", vvr_sound_score())):
        for kind, images in (("flat", flat), ("grainy", grainy)):
            seconds = cpu_seconds(lambda s=score, i=images: s(i, None, batch))
            ratio = f"{seconds / decoding:.1f} times decoding the flat PNGs"
            print(f"  {rules}, {kind}: {BATCH / seconds:.0f} ({ratio})")
        with ThreadPoolExecutor(THREADS) as pool:
            results = list(pool.map(lambda _, s=score: s(flat, None, batch), range(THREADS)))
        assert results == [score(flat, None, batch)] * THREADS

        ranked = Counter()
        for row in rows[::4]:
            task = parse_task(row["visual_spec_json"])
            wrong = [draw(case.figures, case.background) for case in counterfactuals(task)]
            (right, *broken), _ = score([oracle(task), *wrong], None, [row] * (len(wrong) + 1))
            ranked.update(right > reward for reward in broken)
        share = f"{ranked[True] / ranked.total():.1%} of {ranked.total():,} pairs"
        print(f"  {rules}: an oracle earns more than its counterfactual in {share}")


def cpu_seconds(work):
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (presets, proofs, reward)}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
