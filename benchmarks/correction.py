"""Whether 100 labels correct a judge: coverage, width, comparisons, and the advice on labels.

Simulated verdicts and labels go through the product's own functions. The exit status is 1 if an
interval covers under 93%, or if a judge with errors up to 10% does not beat the labels alone.
"""

import sys
from statistics import fmean

import numpy as np

from realitybench.core.formulas import derived_score
from realitybench.core.paired import difference
from realitybench.core.statistics import mean_score
from realitybench.core.types import Estimate, Item, Scored
from realitybench.imagegen import correction
from realitybench.imagegen.names import CAPABILITY, CORRECTED

BAR, GOOD, LABELS, TRIALS = 0.93, 0.1, 100, 200
FEW = 40  # trials, for the raw figure and the labels alone
RNG = np.random.default_rng(0)
# False passes and false fails.
JUDGES = ((0.05, 0.05), (0.1, 0.1), (0.2, 0.2), (0.35, 0.05), (0.05, 0.35), (0.35, 0.35))
TRUTHS = (0.1, 0.3, 0.6, 0.9)


def prompts(count: int, cluster: int = 1) -> list[Item]:
    items = [Item(str(n), "", cluster=str(n // cluster)) for n in range(count)]
    return sorted(items, key=correction.sample_order)


def run(
    items: list[Item], truth: float, judge: tuple[float, float], labels: int = LABELS
) -> tuple[list[Scored], list[Scored]]:
    """The run's scores, and its labels alone. Prompts of one cluster share a difficulty."""
    chances = RNG.beta(2 * truth, 2 * (1 - truth), len(items))
    right = RNG.random(len(items)) < chances[[int(str(item.cluster)) for item in items]]
    passed = (right != (RNG.random(len(items)) < np.where(right, judge[1], judge[0]))).tolist()
    scored = []
    for n, item in enumerate(items):
        labelled = correction.label_scores(passed[n], [right[n]] * (n < labels))
        scored.append(Scored(item, {CAPABILITY: passed[n], **labelled}))
    return scored, [Scored(item, {"label": right[n]}) for n, item in enumerate(items[:labels])]


def corrected(scored: list[Scored]) -> Estimate:
    estimate = derived_score(scored, correction.FORMULAS[CORRECTED])
    assert estimate
    return estimate


def width(estimates: list[Estimate]) -> float:
    return 100 * fmean(one.high - one.low for one in estimates)


def coverage(items: list[Item], judges: tuple[tuple[float, float], ...]) -> bool:
    print(f"\n{len(items)} prompts; the least coverage and the mean width over {TRUTHS}")
    print("false passes, fails | raw covers | corrected covers | width | labels alone | narrower")
    holds = True
    for judge in judges:
        raw, covers, widths = [], [], []
        for truth in TRUTHS:
            runs = [run(items, truth, judge) for _ in range(TRIALS)]
            found = [corrected(scored) for scored, _ in runs]
            plain = [mean_score(scored, CAPABILITY) for scored, _ in runs[:FEW]]
            covers.append(fmean(one.low <= truth <= one.high for one in found))
            raw.append(fmean(one.low <= truth <= one.high for one in plain))
            widths.append(
                (width(found[:FEW]), width([mean_score(one, "label") for _, one in runs[:FEW]]))
            )
        ours, alone = np.mean(widths, axis=0)
        narrower = sum(a < b for a, b in widths)
        print(
            f"{judge[0]:.0%}, {judge[1]:.0%} | {min(raw):.0%} | {min(covers):.1%} | {ours:.1f} | "
            f"{alone:.1f} | at {narrower} of {len(TRUTHS)}",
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
        for _ in range(TRIALS // 2):
            sides = [run(items, *side)[0] for side in zip(truths, judges, labels, strict=True)]
            pairs = [
                ((a.item.id, [a.scores]), (b.item.id, [b.scores]))
                for a, b in zip(*sides, strict=True)
            ]
            raw.append(difference("", CAPABILITY, None, pairs))
            found.append(difference("", CORRECTED, correction.FORMULAS[CORRECTED], pairs))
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
        for _ in range(20):
            before = corrected(scored := run(items, 0.3, judge)[0])
            if more := correction.labels_to_halve(scored, before):
                advised.append(more)
                after = corrected(run(items, 0.3, judge, LABELS + more)[0])
                shares.append(width([after]) / width([before]))
        print(f"{judge} | {fmean(advised):.0f} | {fmean(shares):.2f}")


if __name__ == "__main__":
    held = [coverage(prompts(600), JUDGES), coverage(prompts(192, 3), JUDGES[::3])]
    held.append(comparisons(prompts(600)))
    advice(prompts(3000))
    sys.exit(not all(held))
