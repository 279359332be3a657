"""A board's ranks and ties, and each model's changes over time, by the paired test."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from realitybench.core.comparison import pairs_of
from realitybench.core.formulas import Answers, Formula
from realitybench.core.paired import Difference, allowing_for_each_other, difference, differences
from realitybench.core.store.summaries import graded_answers
from realitybench.report.results.leaderboards import Leaderboard
from realitybench.report.results.stored_runs import StoredRun, blamed_on

Reader = Callable[[StoredRun], Mapping[str, Answers]]


class Change(NamedTuple):
    """Of one metric, since the same model's run before."""

    run: StoredRun
    before: StoredRun
    metric: str
    by: float  # on the items that count in both
    p_value: float
    is_real: bool
    is_worse: bool

    @property
    def is_regression(self) -> bool:
        return self.is_real and self.is_worse


@dataclass(frozen=True)
class Ranking:
    board: Leaderboard
    # The run with the better figure comes first. Runs that cannot be tested are absent, and tie.
    tests: dict[tuple[StoredRun, StoredRun], Difference]
    untested: bool = False  # the metric's formula is in a suite that is not installed
    changes: Mapping[tuple[StoredRun, str], Change] = field(default_factory=dict)

    def test(self, a: StoredRun, b: StoredRun) -> Difference | None:
        return self.tests.get((a, b)) or self.tests.get((b, a))

    def lead(self, a: StoredRun, b: StoredRun) -> float:
        """By how much a is better than b, on the items that both have scored."""
        if not (test := self.test(a, b)):
            return 0.0
        sign = self.board.sign(self.board.rank_by or "")
        return (test.a - test.b) * (sign if (a, b) in self.tests else -sign)

    def rank(self, run: StoredRun) -> int | None:
        """One more than the number of runs that are really better."""
        return 1 + len(self._better[run]) if run in self._better else None

    def ties(self, run: StoredRun) -> list[StoredRun]:
        """Ties do not chain: A may tie with B and B with C, though A beats C."""
        if self.untested or run not in (better := self._better):
            return []
        return [o for o in better if not (o is run or o in better[run] or run in better[o])]

    @property
    def regressions(self) -> list[Change]:
        """The latest first, and of one period the largest."""
        found = [change for change in self.changes.values() if change.is_regression]
        return sorted(found, key=lambda c: (-self.board.periods.index(c.run.period), -abs(c.by)))

    @cached_property
    def _better(self) -> dict[StoredRun, set[StoredRun]]:
        runs = self.board.ranked
        return {run: {other for other in runs if self._beats(other, run)} for run in runs}

    def _beats(self, a: StoredRun, b: StoredRun) -> bool:
        if self.untested:
            metric = self.board.rank_by or ""
            return self.board.sign(metric) * (a.metrics[metric].value - b.metrics[metric].value) > 0
        test = self.test(a, b)
        return test is not None and test.is_real and self.lead(a, b) > 0


def rank(board: Leaderboard) -> Ranking:
    @cache
    def answers(run: StoredRun) -> dict[str, Answers]:
        with blamed_on(run.folder):
            return graded_answers(run.folder, run.grading)

    runs, metric = board.ranked, board.rank_by or ""
    formulas = {**board.profile.formulas, **(board.suite.formulas if board.suite else {})}
    changes = _changes(board, formulas, answers)
    if len(runs) < 2:
        return Ranking(board, {}, changes=changes)
    every = (scores for run in runs for _, repeats in answers(run).values() for scores in repeats)
    if not (board.suite or metric in formulas or any(metric in scores for scores in every)):
        return Ranking(board, {}, untested=True, changes=changes)
    tests = differences(
        board.label(metric),
        metric,
        formulas.get(metric),
        [answers(run).values() for run in runs],
        lambda a, b: pairs_of(answers(runs[a]), answers(runs[b])),
    )
    by_runs = {(runs[a], runs[b]): test for (a, b), test in tests.items()}
    return Ranking(board, by_runs, changes=changes)


def _changes(
    board: Leaderboard, formulas: Mapping[str, Formula], answers: Reader
) -> dict[tuple[StoredRun, str], Change]:
    """A period's tests allow for each other, and no later period alters what they say."""
    steps: dict[str, list[tuple[StoredRun, StoredRun]]] = defaultdict(list)
    for history in board.histories:
        for before, run in pairwise(run for run in history if run not in board.incomplete):
            steps[run.period].append((before, run))
    changes = {}
    for of_period in steps.values():
        about, tests = {}, {}
        for before, run in of_period:
            pairs = pairs_of(answers(run), answers(before))
            for metric in _tested(board, run, before) if pairs else ():
                if test := difference("", metric, formulas.get(metric), pairs):
                    name = f"{run.key} {metric}"
                    about[name], tests[name] = (run, before, metric), test
        for name, test in allowing_for_each_other(tests).items():
            run, before, metric = about[name]
            by = test.a - test.b
            is_worse = board.sign(metric) * by < 0
            changes[run, metric] = Change(*about[name], by, test.p_value, test.is_real, is_worse)
    return changes


def _tested(board: Leaderboard, a: StoredRun, b: StoredRun) -> Sequence[str]:
    """The metric that ranks, and what `compare` tests."""
    shared = a.metrics.keys() & b.metrics.keys()
    compared = board.suite.compared_by(shared) if board.suite else board.headline
    return [name for name in dict.fromkeys([board.rank_by or "", *compared]) if name in shared]
