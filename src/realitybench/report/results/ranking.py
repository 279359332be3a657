"""A board's ranks and ties, by the paired test, allowing for the number of pairs."""

from dataclasses import dataclass

from realitybench.core.comparison import pairs_of
from realitybench.core.paired import Difference, differences
from realitybench.core.store.summaries import graded_answers
from realitybench.report.results.leaderboards import Leaderboard
from realitybench.report.results.stored_runs import StoredRun, blamed_on


@dataclass(frozen=True)
class Ranking:
    board: Leaderboard
    # The run with the higher figure comes first. Runs that cannot be tested are absent, and tie.
    tests: dict[tuple[StoredRun, StoredRun], Difference]
    untested: bool = False  # the metric's formula is in a suite that is not installed

    def test(self, a: StoredRun, b: StoredRun) -> Difference | None:
        return self.tests.get((a, b)) or self.tests.get((b, a))

    def lead(self, a: StoredRun, b: StoredRun) -> float:
        """Of a over b, on the items that both have scored."""
        test = self.test(a, b)
        return ((test.a - test.b) * (1 if (a, b) in self.tests else -1)) if test else 0.0

    def rank(self, run: StoredRun) -> int | None:
        """One more than the number of runs that are really better."""
        if run in self.board.unranked:
            return None
        return 1 + sum(self._beats(other, run) for other in self.board.ranked)

    def ties(self, run: StoredRun) -> list[StoredRun]:
        """Ties do not chain: A may tie with B and B with C, though A beats C."""
        if self.untested or run in self.board.unranked:
            return []
        others = (other for other in self.board.ranked if other is not run)
        return [o for o in others if not (self._beats(run, o) or self._beats(o, run))]

    def _beats(self, a: StoredRun, b: StoredRun) -> bool:
        if self.untested:
            metric = self.board.rank_by or ""
            return a.metrics[metric].value > b.metrics[metric].value
        test = self.test(a, b)
        return test is not None and test.is_real and self.lead(a, b) > 0


def rank(board: Leaderboard) -> Ranking:
    runs, metric = board.ranked, board.rank_by or ""
    if len(runs) < 2:
        return Ranking(board, {})
    formulas = {**board.profile.formulas, **(board.suite.formulas if board.suite else {})}
    answers = []
    for run in runs:
        with blamed_on(run.folder):
            answers.append(graded_answers(run.folder, run.grading))
    every = (scores for run in answers for _, repeats in run.values() for scores in repeats)
    if not (board.suite or metric in formulas or any(metric in scores for scores in every)):
        return Ranking(board, {}, untested=True)
    tests = differences(
        board.label(metric),
        metric,
        formulas.get(metric),
        [run.values() for run in answers],
        lambda a, b: pairs_of(answers[a], answers[b]),
    )
    return Ranking(board, {(runs[a], runs[b]): test for (a, b), test in tests.items()})
