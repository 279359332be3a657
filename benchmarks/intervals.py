"""How often the 95% intervals hold the truth, how wide they are, and how often ranks are wrong.

Simulated scores go through the product's own functions. Arguments choose among `means`, `formulas`,
`leads`, `ranks` and `speed`. The exit status is 1 if anything falls under 93%.
"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from unittest.mock import patch

import numpy as np
from scipy.stats import binom

from realitybench.core import paired
from realitybench.core.formulas import Answers, Formula, derived_score
from realitybench.core.registry import load_suite
from realitybench.core.statistics import Values, mean_score, wilson
from realitybench.core.types import Estimate, Item, Scored
from realitybench.imagegen.suite import Imagegen
from realitybench.photo.grading.figures import FORMULAS

BAR = 0.93
TRUTHS = (0.05, 0.2, 0.5, 0.8, 0.9, 0.99)
TRIALS = 200
RNG = np.random.default_rng(0)
OVERALL = Imagegen.formulas["overall"]
SAMPLE = [item.truth for item in load_suite("photo").items(None).items]

Run = list[Answers]
Model = Callable[[float], Run]  # draws a run whose metric has that true value


def plain(values: Values, cluster: int = 1) -> Run:
    """A row of values is an item's repeats."""
    rows = values.reshape(len(values), -1).tolist()
    return [(str(n // cluster), [{"x": x} for x in row]) for n, row in enumerate(rows)]


def verdicts(n: int, p: float) -> Run:
    return plain(1.0 * (RNG.random(n) < p))


def lumpy(n: int, p: float) -> Run:
    """A page nearly works, or scores nothing."""
    top = max(0.95, (1 + p) / 2)
    return plain(RNG.uniform(2 * top - 1, 1, n) * (RNG.random(n) < p / top))


def rare_extremes(n: int, p: float) -> Run:
    """Nearly every score is the same, and one in seven lies at the far end."""
    end = float(1 / 7 < p < 0.5 or p >= 6 / 7)
    return plain(np.where(RNG.random(n) < 1 / 7, end, (7 * p - end) / 6))


def smooth(n: int, p: float) -> Run:
    return plain(RNG.beta(4 * p, 4 * (1 - p), n))


def chances(n: int, p: float) -> Values:
    """Verdicts that share one of these have a correlation of one half."""
    return RNG.beta(p, 1 - p, n)


def repeated(n: int, p: float) -> Run:
    return plain(1.0 * (RNG.random((n, 3)) < chances(n, p)[:, None]))


def clustered(n: int, p: float) -> Run:
    return plain(1.0 * (RNG.random(n) < chances(n // 3, p).repeat(3)), 3)


def overall(n: int, p: float) -> Run:
    chance = chances(n // 3, p).repeat(3)
    halves = zip(1.0 * (RNG.random(n) < chance), (chance + chances(n, p)) / 2, strict=True)
    return [(str(k // 3), [{"capability": c, "preference": x}]) for k, (c, x) in enumerate(halves)]


def photo(n: int, p: float) -> Run:
    """The sample's split of frames. Precision, recall and F1 are all p.

    A random frame is good as often as in the sample, but no more often than p allows.
    """
    frames = [truth for truth in SAMPLE if truth.acceptability_scored]
    share = np.mean([truth.acceptable for truth in frames if truth.random])
    run: Run = []
    for k, (luck, said) in enumerate(RNG.random((n * len(frames) // len(SAMPLE), 2)).tolist()):
        random = frames[k * len(SAMPLE) // n % len(frames)].random
        good = not random or luck < share
        accepts = said < (p if good else share * (1 - p) / (1 - share))
        scores = {"recall": float(accepts)} if good else {}
        run.append((str(k), [scores | ({"precision": float(good)} if random and accepts else {})]))
    return run


def documentation(n: int, p: float) -> Run:
    """The sample's keys. At worst, as here, a frame's keys are all right or all wrong."""
    frames = [SAMPLE[k * len(SAMPLE) // n % len(SAMPLE)] for k in range(n)]
    right = (1.0 * (RNG.random(n) < p)).tolist()
    return [
        (str(k), [{f"{truth.environment}/{key}": right[k] for key in truth.scored_keys()}])
        for k, truth in enumerate(frames)
    ]


def estimate(formula: Formula | None, run: Run) -> Estimate | None:
    scored = [
        Scored(Item(str(n), "", cluster=cluster), scores)
        for n, (cluster, repeats) in enumerate(run)
        for scores in repeats
    ]
    return derived_score(scored, formula) if formula else mean_score(scored, "x")


def row(name: str, cells: Sequence[tuple[float, float]]) -> float:
    print(f"{name:32}", *(f"{held:6.1%} {100 * width:3.0f} " for held, width in cells), flush=True)
    return min(held for held, _ in cells)


def tally(found: Sequence[Estimate | None], truth: float) -> tuple[float, float]:
    low, high = np.array([(one.low, one.high) for one in found if one]).T
    return float(np.mean((low <= truth) & (truth <= high))), float(np.mean(high - low))


def simulated(model: Callable[[int, float], Run], n: int, formula: Formula | None) -> list:
    return [tally([estimate(formula, model(n, p)) for _ in range(TRIALS)], p) for p in TRUTHS]


def means() -> Iterator[float]:
    print(f"{'Coverage and width at':32}", *(f"{p:6.0%}     " for p in TRUTHS))
    grid = np.arange(5, 99.1, 0.1)[:, None] / 100
    for n in (3, 5, 12, 26, 55, 192, 720, 820):  # exact, from every possible count
        counts = np.arange(n + 1)
        ends = {"verdicts": [estimate(None, plain(1.0 * (counts[1:] <= k)))[1:3] for k in counts]}
        ends |= {"wilson": [wilson(k / n, n) for k in counts]} if n in (5, 12, 55) else {}
        for name, bounds in ends.items():
            low, high = np.array(bounds).T
            held = (binom.pmf(counts, n, grid) * (low <= grid) * (grid <= high)).sum(axis=1)
            cells = [
                (held[round(p * 1000) - 50], binom.pmf(counts, n, p) @ (high - low)) for p in TRUTHS
            ]
            yield min(held.min(), row(f"{name} {n} (least {held.min():.1%})", cells))
    sizes = {lumpy: (5, 12, 55), rare_extremes: (12,), smooth: (12,), repeated: (12,)}
    for model, ns in (sizes | {clustered: (12, 192)}).items():
        for n in ns:
            yield row(f"{model.__name__} {n}", simulated(model, n, None))


def formulas() -> Iterator[float]:
    for name, model, ns in (
        ("f1", photo, (20, 55)),
        ("precision", photo, (55,)),
        ("documentation", documentation, (10, 55)),
        ("overall", overall, (12, 192)),
    ):
        for n in ns:
            yield row(f"{name} {n}", simulated(model, n, FORMULAS.get(name, OVERALL)))


SUITES: dict[str, tuple[Model, Formula | None]] = {
    "web 12": (partial(lumpy, 12), None),
    "f1 55": (partial(photo, 55), FORMULAS["f1"]),
    "capability 192": (partial(clustered, 192), None),
    "overall 192": (partial(overall, 192), OVERALL),
    "shapes 820": (partial(verdicts, 820), None),
}

GAPS = dict(
    zip(SUITES, [(0.1, 0.9), (0.3, 0.9), (0.5, 0.75), (0.5, 0.75), (0.5, 0.6)], strict=True)
)


def leads() -> Iterator[float]:
    """Of a run at each true value over one at 80%."""
    more = {"documentation 55": (partial(documentation, 55), FORMULAS["documentation"])}
    for name, (model, formula) in (SUITES | more).items():
        cells = []
        for p in TRUTHS:
            pairs = (list(zip(model(p), model(0.8), strict=True)) for _ in range(TRIALS // 2))
            found = [paired.difference("", "x", formula, both) for both in pairs]
            cells.append(tally([one and one.lead for one in found], p - 0.8))
        yield row(f"lead, {name}", cells)


def beaten(runs: Sequence[Run], formula: Formula | None) -> list[tuple[int, int]]:
    """Each winner and loser."""
    tests = paired.differences(
        "", "x", formula, runs, lambda a, b: list(zip(runs[a], runs[b], strict=True))
    )
    return [pair[:: 1 if t.a > t.b else -1] for pair, t in tests.items() if t.is_real]


def ranks() -> Iterator[float]:
    every: list[bool] = []
    for name, (model, formula) in SUITES.items():
        with patch.object(paired, "SWAPS", 999):  # fewer swaps are as valid, and quicker
            trials = [0.5, 0.9] * (20 if name.startswith("shapes") else 50)
            tied = [not beaten([model(p) for _ in range(20)], formula) for p in trials]
        base, best = GAPS[name]
        found = [
            sum(winner == 0 for winner, _ in beaten(runs, formula)) / 19
            for runs in ([model(best), *(model(base) for _ in range(19))] for _ in range(10))
        ]
        print(
            f"{name}: 20 equals all rank 1 in {sum(tied)} of {len(tied)} trials; "
            f"one at {best:.0%} among 19 at {base:.0%} beats {np.mean(found):.0%} of them",
            flush=True,
        )
        every += tied
    yield float(np.mean(every))  # one suite's trials are too few to hold to the bar
    for count in (10, 20):
        found = []
        for _ in range(20):
            others = RNG.uniform(0.4, 0.8, (count - 1, 12))
            best = others.max(axis=0) + RNG.uniform(0.01, 0.2, 12)
            wins = beaten([*map(plain, [best, *others])], None)
            found.append(sum(winner == 0 for winner, _ in wins) / (count - 1))
        print(f"The best of {count} on all 12 tasks beats {np.mean(found):.0%} of the others")


def speed() -> Iterator[float]:
    runs = [verdicts(820, p) for p in np.linspace(0.2, 0.8, 100)]
    for name, work in (
        ("100 runs of 820 items ranked", partial(beaten, runs, None)),
        ("100,000 distinct scores", partial(estimate, None, smooth(100_000, 0.5))),
    ):
        start = time.process_time()
        work()
        print(f"{name}: {time.process_time() - start:.1f} s of CPU")
    yield from ()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (means, formulas, leads, ranks, speed)}
    shares = [share for name in sys.argv[1:] or parts for share in parts[name]()]
    sys.exit(bool(min(shares, default=1) < BAR))
