"""The sound rules against the published ones: cost, verdicts and ranking. Takes a few minutes.

    python -m benchmarks.shapes_sound [SET] [--scenes N]

SET is a folder with cases.jsonl: by default tests/shapes/conformance. Verdicts are checked on the
cases that have a `truth` and a `kind`.
"""

import argparse
import json
import random
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.measure import CONFORMANCE
from realitybench.core.io.images import as_rgb
from realitybench.shapes import verify
from realitybench.shapes.rules.verdict import RULES
from tests.support.cheats import cheats, honest_scene
from tests.support.painting import OBJECT_STYLES, PICTURE_STYLES, STYLES, paint

CHEAT_STYLES = ([], ["turned"], ["sphere", "soft shadow", "jpeg"])


def cpu_seconds(image, task):
    """The least of three tries under each set of rules, taken in turns."""
    times = np.empty((3, len(RULES)))
    for attempt, column in np.ndindex(times.shape):
        start = time.process_time()
        verify(image, task, rules=RULES[column])
        times[attempt, column] = time.process_time() - start
    return times.min(axis=0)


def cost(cases):
    print("CPU time of the sound rules, as a multiple of the published rules'")
    times = defaultdict(list)
    for number, case in enumerate(cases):
        taken = cpu_seconds(as_rgb(case["image"]), case["spec"])
        times["all cases"].append(taken)
        times[case.get("kind", "flat" if case["note"].startswith("flat") else "painted")].append(
            taken
        )
        for side in (1024, 2048) if number % max(1, len(cases) // 40) == 0 else ():
            image = Image.fromarray(as_rgb(case["image"])).resize((side, side))
            times[f"a sample at {side} px"].append(cpu_seconds(np.asarray(image), case["spec"]))
    for name, taken in times.items():
        published, sound = 1e3 * np.mean(taken, axis=0)
        print(f"  {name}: {sound / published:.2f} ({sound:.1f} ms against {published:.1f})")


def recorded(cases):
    wrong, twins = _Errors(), defaultdict(dict)
    for case in (case for case in cases if case.get("truth") is not None):
        kind = "exploit" if case["kind"] == "exploit" else "correct" if case["truth"] else "broken"
        verdicts = wrong.judge(kind, as_rgb(case["image"]), case["spec"], case["truth"])
        twins[case["id"][:-1]][case["truth"]] = [verdict.training_reward for verdict in verdicts]
    if wrong.total:
        wrong.show("Wrong verdicts on the set")
    pairs = np.array([(pair[True], pair[False]) for pair in twins.values() if len(pair) == 2])
    if len(pairs):
        published, sound = (pairs[:, 0] > pairs[:, 1]).sum(axis=0)
        print(f"Correct image rewarded above its twin: {sound}/{len(pairs)} ({published})")


def painted(scenes):
    """The seeds are others than those that the rules were developed on."""
    styled, mixed, cheated = _Errors(), _Errors(), _Errors()
    seeds = iter(range(200_000, 300_000))
    for number in range(scenes):
        for style in STYLES:
            items, background, task = honest_scene(seed := next(seeds))
            styled.judge(style, paint(items, background, [style], seed), task, True)
        for _ in range(10):
            items, background, task = honest_scene(seed := next(seeds))
            rng = random.Random(seed)
            styles = rng.sample(OBJECT_STYLES, 2) + rng.sample(PICTURE_STYLES, 2)
            mixed.judge("mixed", paint(items, background, styles, seed), task, True)
        items, background, task = honest_scene(seed := next(seeds))
        for name, painter in cheats(items, background).items():
            cheated.judge(name, painter(CHEAT_STYLES[number % 3], seed), task, False)
    styled.show("Correct scenes rejected, in one style", only_errors=True)
    mixed.show("Correct scenes rejected, in four styles at once", only_errors=True)
    cheated.show("Cheats accepted", only_errors=True)


class _Errors:
    def __init__(self):
        self.total, self.wrong = Counter(), {rules: Counter() for rules in RULES}

    def judge(self, name, image, task, truth):
        verdicts = [verify(image, task, rules=rules) for rules in RULES]
        self.total[name] += 1
        for verdict in verdicts:
            self.wrong[verdict.rules][name] += verdict.passed != truth
        return verdicts

    def show(self, title, only_errors=False):
        sound, published = self.wrong["sound"], self.wrong["published"]
        print(f"{title}: {sound.total()}/{self.total.total()} (published: {published.total()})")
        for name, total in self.total.items():
            if len(self.total) > 1 and (sound[name] or not only_errors):
                print(f"  {name}: {sound[name]}/{total} ({published[name]})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("set", nargs="?", type=Path, default=CONFORMANCE)
    parser.add_argument("--scenes", type=int, default=20, help="for each style and each cheat")
    given = parser.parse_args()
    rows = map(json.loads, (given.set / "cases.jsonl").read_text().splitlines())
    cases = [row | {"image": given.set / row["image"]} for row in rows]
    recorded(cases)
    cost(cases)
    if given.scenes:
        painted(given.scenes)
