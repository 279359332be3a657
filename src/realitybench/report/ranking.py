"""A board's ranks and ties, from the paired test that `realitybench compare` uses."""

from dataclasses import dataclass
from itertools import combinations

from realitybench.core.comparison import pairs_of
from realitybench.core.paired import Difference, difference
from realitybench.core.run.stored import graded_answers
from realitybench.report.boards import Board
from realitybench.report.runs import StoredRun, blamed_on


@dataclass(frozen=True)
class Ranking:
    board: Board
    # The run with the higher figure comes first. None where the test cannot be made.
    tests: dict[tuple[StoredRun, StoredRun], Difference | None]

    def test(self, a: StoredRun, b: StoredRun) -> Difference | None:
        return self.tests.get((a, b)) or self.tests.get((b, a))

    def lead(self, a: StoredRun, b: StoredRun) -> float:
        """Of a over b, on the items that both have scored."""
        test = self.test(a, b)
        return (test.lead.value * (1 if (a, b) in self.tests else -1)) if test else 0.0

    def rank(self, run: StoredRun) -> int | None:
        """One more than the number of runs that are really better."""
        if run in self.board.unranked:
            return None
        return 1 + sum(self._beats(other, run) for other in self.board.ranked)

    def ties(self, run: StoredRun) -> list[StoredRun]:
        """Ties do not chain: A may tie with B and B with C, though A beats C."""
        return [o for o in self.board.ranked if (test := self.test(run, o)) and not test.is_real]

    @property
    def untested(self) -> bool:
        return None in self.tests.values()

    def _beats(self, a: StoredRun, b: StoredRun) -> bool:
        if test := self.test(a, b):
            return test.is_real and self.lead(a, b) > 0
        metric = self.board.rank_by or ""
        return a.metrics[metric].value > b.metrics[metric].value


def rank(board: Board) -> Ranking:
    if len(board.ranked) < 2:
        return Ranking(board, {})
    metric = board.rank_by or ""
    formula = {**board.profile.formulas, **(board.suite.formulas if board.suite else {})}.get(
        metric
    )
    answers = {}
    for run in board.ranked:
        with blamed_on(run.folder):
            answers[run] = graded_answers(run.folder, run.grading)
    tests = {}
    for a, b in combinations(board.ranked, 2):
        pairs = pairs_of(answers[a], answers[b])
        tests[a, b] = difference(board.label(metric), metric, formula, pairs)
    return Ranking(board, tests)
