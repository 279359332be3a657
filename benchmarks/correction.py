"""Whether 100 labels correct a judge: coverage, width, comparisons, and the advice on labels.

Simulated verdicts and labels go through the product's own functions. The exit status is 1 if an
interval covers under 93%, or if a judge with errors up to 10% does not beat the labels alone.
"""

import sys
from itertools import product
from statistics import fmean

import numpy as np

from realitybench.core.formulas import Metric, derived_score, summed
from realitybench.core.paired import difference
from realitybench.core.statistics import Values, interval, mean_score
from realitybench.core.types import Estimate, Item, Scored
from realitybench.imagegen import correction
from realitybench.imagegen.names import CAPABILITY, CORRECTED

BAR, GOOD, LABELS, TRIALS = 0.93, 0.1, 100, 200
FEW = 20  # trials, for the widths and the raw test
PAIRS = 50  # of runs, in each comparison
RNG = np.random.default_rng(0)
# False passes and false fails.
JUDGES = ((0.05, 0.05), (0.1, 0.1), (0.2, 0.2), (0.35, 0.05), (0.05, 0.35), (0.35, 0.35))
TRUTHS = (0.1, 0.3, 0.6, 0.9)


def prompts(count: int, cluster: int = 1) -> list[Item]:
    items = [Item(str(n), "", cluster=str(n // cluster)) for n in range(count)]
    return sorted(items, key=correction.sample_order)


def draw(clusters: Values, truth: float, judge: tuple[float, float]) -> tuple[Values, Values]:
    """Which images are right, and which pass. Prompts of one cluster share a difficulty."""
    count = len(clusters)
    right = RNG.random(count) < RNG.beta(2 * truth, 2 * (1 - truth), count)[clusters]
    return right, right != (RNG.random(count) < np.where(right, judge[1], judge[0]))


def scores(is_right: bool, passed: bool, is_labelled: bool) -> dict[str, float]:
    return {CAPABILITY: passed, **correction.label_scores(passed, [is_right] * is_labelled)}


def run(items: list[Item], right: Values, passed: Values, labels: int = LABELS) -> list[Scored]:
    each = enumerate(zip(items, right.tolist(), passed.tolist(), strict=True))
    return [Scored(item, scores(r, p, n < labels)) for n, (item, r, p) in each]


def corrected(scored: list[Scored]) -> Estimate:
    estimate = derived_score(scored, FORMULA)
    assert estimate
    return estimate


def quickly(clusters: Values, right: Values, passed: Values) -> tuple[float, float]:
    """The interval of `corrected`, from a table of the eight kinds of image."""
    kinds = 4 * right + 2 * passed + (np.arange(len(right)) < LABELS)
    rows = summed(KINDS[kinds], clusters, clusters.max() + 1)
    return interval(rows[:, :, None], lambda sums: METRIC(sums[:, 0]), METRIC.best[None])


FORMULA = correction.FORMULAS[CORRECTED]
METRIC = Metric(FORMULA, [])
KINDS = METRIC.table([("", [scores(*kind)]) for kind in product((False, True), repeat=3)])


def clusters_of(items: list[Item]) -> Values:
    return np.array([int(str(item.cluster)) for item in items])


def plain(items: list[Item], values: Values) -> Estimate:
    return mean_score(
        [Scored(i, {"x": v}) for i, v in zip(items, values.tolist(), strict=False)], "x"
    )


def width(estimates: list[Estimate]) -> float:
    return 100 * fmean(one.high - one.low for one in estimates)


def coverage(items: list[Item], judges: tuple[tuple[float, float], ...]) -> bool:
    print(f"\n{len(items)} prompts; the least coverage and the mean width over {TRUTHS}")
    print(
        "false passes, fails | raw is off by | corrected covers | width | labels alone | narrower"
    )
    holds, clusters = True, clusters_of(items)
    for judge in judges:
        raw, covers, widths = [], [], []
        for truth in TRUTHS:
            runs = [draw(clusters, truth, judge) for _ in range(TRIALS)]
            found = np.array([quickly(clusters, *one) for one in runs])
            assert np.allclose(found[0], corrected(run(items, *runs[0]))[1:3])
            covers.append(np.mean((found[:, 0] <= truth) & (truth <= found[:, 1])))
            raw.append(abs(np.mean([passed for _, passed in runs]) - truth))
            alone = width([plain(items, right[:LABELS]) for right, _ in runs[:FEW]])
            widths.append((100 * np.diff(found[:FEW]).mean(), alone))
        ours, alone = np.mean(widths, axis=0)
        narrower = sum(a < b for a, b in widths)
        print(
            f"{judge[0]:.0%}, {judge[1]:.0%} | {100 * max(raw):.0f} | {min(covers):.1%} | "
            f"{ours:.1f} | {alone:.1f} | at {narrower} of {len(TRUTHS)}",
            flush=True,
        )
        holds &= min(covers) >= BAR and (max(judge) > GOOD or narrower == len(TRUTHS))
    return holds


def comparisons(items: list[Item]) -> bool:
    print("\ntruths | judge's errors on A; on B | labels | raw finds a lead | corrected | covers")
    holds = True
    for truths, judges, labels in (
        ((0.3, 0.3), ((0.35, 0.05), (0.05, 0.35)), (100, 100)),
        ((0.3, 0.3), ((0.35, 0.05), (0.05, 0.05)), (20, 300)),
        ((0.6, 0.6), ((0.15, 0.05), (0.05, 0.15)), (100, 100)),
        ((0.5, 0.3), ((0.05, 0.1), (0.35, 0.05)), (100, 100)),
    ):
        raw, found = [], []
        for _ in range(PAIRS):
            sides = [
                run(items, *draw(clusters_of(items), t, j), n)
                for t, j, n in zip(truths, judges, labels, strict=True)
            ]
            pairs = [
                ((a.item.id, [a.scores]), (b.item.id, [b.scores]))
                for a, b in zip(*sides, strict=True)
            ]
            raw += [difference("", CAPABILITY, None, pairs)] if len(raw) < FEW else []
            found.append(difference("", CORRECTED, FORMULA, pairs))
        real = [fmean(test.is_real for test in tests if test) for tests in (raw, found)]
        leads = [test.lead for test in found if test]
        covers = fmean(lead.low <= truths[0] - truths[1] <= lead.high for lead in leads)
        print(f"{truths} | {judges} | {labels} | {real[0]:.0%} | {real[1]:.0%} | {covers:.0%}")
        holds &= covers >= BAR and (truths[0] != truths[1] or real[1] <= 1 - BAR)
    return holds


def advice(items: list[Item]) -> None:
    print(f"\n{len(items)} prompts: errors | more labels advised | width after them, as a share")
    for judge in JUDGES[::2]:
        advised, shares = [], []
        for _ in range(8):
            before = corrected(scored := run(items, *draw(clusters_of(items), 0.3, judge)))
            if more := correction.labels_to_halve(scored, before):
                advised.append(more)
                after = corrected(run(items, *draw(clusters_of(items), 0.3, judge), LABELS + more))
                shares.append(width([after]) / width([before]))
        print(f"{judge} | {fmean(advised):.0f} | {fmean(shares):.2f}")


if __name__ == "__main__":
    held = [coverage(prompts(600), JUDGES), coverage(prompts(192, 3), JUDGES[::3])]
    held.append(comparisons(prompts(600)))
    advice(prompts(3000))
    sys.exit(not all(held))
