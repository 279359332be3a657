"""How close the fitted rule comes to that of simulated raters, by how much they rate.

python -m benchmarks.photo_raters
"""

import random
from statistics import fmean

from realitybench.photo.grading.acceptability import judge
from realitybench.photo.raters.fitting import fit_rule
from tests.support.raters import START, measurements, raters_rule, rating

SEEDS, FRESH_FRAMES = 20, 500
THEIRS = raters_rule(START)


def agreement(frames, raters, seed):
    """With the raters' noiseless rule, on frames that nobody rated."""
    rng = random.Random(seed)
    rated = [measurements(THEIRS, rng) for _ in range(frames)]
    votes = [[rating(one, THEIRS, rng) for _ in range(raters)] for one in rated]
    rule = fit_rule(START, rated, votes)
    fresh = [measurements(THEIRS, rng) for _ in range(FRESH_FRAMES)]
    return fmean(judge(one, rule).acceptable == judge(one, THEIRS).acceptable for one in fresh)


if __name__ == "__main__":
    for frames, raters in [(0, 0), (50, 1), (100, 1), (100, 3), (300, 3)]:
        found = [agreement(frames, raters, seed) for seed in range(SEEDS)]
        print(f"{frames} frames, {raters} raters: mean {fmean(found):.1%}, worst {min(found):.1%}")
