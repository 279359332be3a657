"""The limits under which one environment's rule agrees best with raters."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from realitybench.photo.grading.acceptability import CHECKS, Limit, Measurements, Rule

# A limit leaves its default only to gain more than this many ratings of a lone rater, so that one
# slip moves nothing. Several raters who agree weigh more, by the root of their number.
PRICE_OF_A_MOVE = 1.25
NEARER_IS_BETTER = 1e-3  # settles ties

Values = NDArray[np.float64]


def fit_rule(start: Rule, frames: Sequence[Measurements], votes: Sequence[Sequence[bool]]) -> Rule:
    """Moves one limit at a time to its best place, until none can do better. Margins stay."""
    if not frames or not start:
        return start
    gains = np.array([(2 * sum(own) - len(own)) / len(own) ** 0.5 for own in votes])
    # From here on a limit is its shift from the start, towards the strict side.
    rooms = np.array([[limit.room(c, f.get(c)) for f in frames] for c, limit in start.items()])
    places = [_places(room) for room in rooms]
    # Two limits that are both too strict hide each other's fault, so the loosest are a start too.
    starts = (np.zeros(len(rooms)), np.array([shifts[0] for shifts, _ in places]))
    _, best = max((_climb(s, rooms, places, gains) for s in starts), key=lambda found: found[0])
    return {
        check: Limit(_short(limit + shift * (1 if CHECKS[check].more_is_better else -1)), margin)
        for (check, (limit, margin)), shift in zip(start.items(), best, strict=True)
    }


def _places(room: Values) -> tuple[Values, Values]:
    """Where a limit can be, and the price of each: between two measurements, or past them all."""
    seen = np.unique(room[np.isfinite(room)])
    if len(seen) < 2:
        return np.zeros(1), np.zeros(1)
    step = (seen[-1] - seen[0]) / len(seen) / 2
    shifts = np.unique([seen[0] - step, *(seen[1:] + seen[:-1]) / 2, seen[-1] + step, 0])
    crossed = np.abs(np.searchsorted(seen, shifts) - np.searchsorted(seen, 0)) / len(seen)
    return shifts, PRICE_OF_A_MOVE * (shifts != 0) + NEARER_IS_BETTER * crossed


def _climb(
    shifts: Values, rooms: Values, places: Sequence[tuple[Values, Values]], gains: Values
) -> tuple[float, Values]:
    """Each step takes the one move that gains the most."""
    shifts = shifts.copy()
    while True:
        passing = rooms >= shifts[:, None]
        paid = [
            price[np.searchsorted(at, s)] for (at, price), s in zip(places, shifts, strict=True)
        ]
        worth = float(gains[passing.all(axis=0)].sum() - sum(paid))
        moves = []
        for check, (at, price) in enumerate(places):
            others = np.delete(passing, check, axis=0).all(axis=0)
            gained = _gains_from(at, rooms[check, others], gains[others])
            worths = gained - price - (sum(paid) - paid[check])
            moves.append((worths.max(), check, at[worths.argmax()]))
        better, check, shift = max(moves)
        if better < worth + 1e-9:
            return worth, shifts
        shifts[check] = shift


def _gains_from(at: Values, room: Values, gains: Values) -> Values:
    """For each place, the sum over the frames that pass a limit there."""
    order = np.argsort(room)
    from_each = np.append(np.cumsum(gains[order][::-1])[::-1], 0)
    return from_each[np.searchsorted(room[order], at)]


def _short(limit: float) -> float:
    """As the rule file will have it."""
    return float(f"{limit:.6g}")
