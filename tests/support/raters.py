"""Simulated raters, whose limits are known."""

import random

from realitybench.photo.grading.acceptability import CHECKS, Limit, judge

# Fixed here, so that tuning an environment does not change what is simulated.
START = {
    "in_frame": Limit(0, 0.008),
    "distance": Limit(1, 0.05),
    "view_angle": Limit(45, 2.5),
    "resolution": Limit(10, 0.8),
    "sharpness": Limit(0.45, 0.05),
    "contrast": Limit(0.15, 0.02),
}
# In margins, how far the raters' limits lie to the strict side of the default ones.
SHIFTS = {"distance": -5, "view_angle": 4, "sharpness": 3}


def _towards_strict(check, limit, margins):
    return limit.limit + margins * limit.margin * (1 if CHECKS[check].more_is_better else -1)


def raters_rule(default):
    return {
        check: Limit(_towards_strict(check, limit, SHIFTS.get(check, 0)), limit.margin)
        for check, limit in default.items()
    }


def measurements(rule, rng):
    """About a third of such frames pass the rule."""
    return {check: _towards_strict(check, limit, rng.gauss(8, 7)) for check, limit in rule.items()}


def rating(measured, rule, rng: random.Random, slips=0.08):
    """Sees each limit one margin off, give or take, and now and then presses the wrong key."""
    seen = {c: Limit(_towards_strict(c, limit, rng.gauss(0, 1)), 0) for c, limit in rule.items()}
    return judge(measured, seen).acceptable != (rng.random() < slips)


def see_picture(page):
    """Look at the rating page's picture for long enough. The page's clock is the test's."""
    page.evaluate("document.images[0].decode()")
    page.clock.run_for(500)
