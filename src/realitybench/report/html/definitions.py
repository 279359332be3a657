"""What a page's words mean. A suite's own come from its glossary, and the rest from here."""

from collections.abc import Iterable, Mapping

from realitybench.report.formatting import counted
from realitybench.report.results.leaderboards import Leaderboard
from realitybench.report.results.ranking import Ranking
from realitybench.report.results.stored_runs import BASELINE, StoredRun

MOST_NAMES = 5

# By the word or mark, as the page lists them.
MARKS = {
    "Rank": "One more than the number of runs that are really better, by more than chance gives. "
    "Each model is ranked by its latest complete run.",
    "=": "A tie, as in “1=”: these items cannot tell the run from at least one other. Ties do not "
    "chain, so runs that tie may have different ranks.",
    "Interval": "The two numbers under a figure, and the thin line on its bar or point. With 95% "
    "confidence, the figure would lie between them on very many such items. Two runs whose "
    "intervals overlap can still really differ, since they are tested item by item.",
    "Real": "More than chance gives. The two runs are compared on the same items, and the "
    "difference is real if p is under 0.05.",
    "p": "How often chance alone would give so large a difference, allowing for the number of "
    "tests that are made together.",
    "Points": "Percentage points. From 60% to 50% is a fall of 10 points.",
    "▲ ▼": "A real rise or fall since the same model’s run before. Red is for the worse.",
    "n": "The number of answers that a figure rests on.",
    "Answered only": "The figure without the answers that were refused, empty, cut off, missing or "
    "without a verdict. In every other figure those count as wrong.",
    "Scored": "The answers that were graded, out of those that were asked for. A refused, empty, "
    "cut-off or missing answer counts as wrong. A failed call, an unscored answer or a pending one "
    "is not the model’s doing, and counts for nothing.",
    "Cost": "What the model’s calls cost in US dollars, without those of any judge.",
    "Latency": "The median time that the model took over an answer.",
    "Baseline": "No model, but a fixed way of answering that shows what a score is worth.",
    "Label": "The name that a run was given, such as its night or its checkpoint. A run without "
    "one goes by its date.",
    "Turn": "After a wrong answer the model is told what to mend, and answers again. Its last "
    "answer counts.",
}
NO_COST = "The provider stated no cost, and no price is known for this model."
NO_LATENCY = "No time was recorded, as for answers that were made elsewhere."

_TALLIES = {
    "mended": "Answers that were not right at first, and were wholly right after later turns.",
    "broken": "Answers that scored lower in the end than at their first turn.",
}


def of_figure(board: Leaderboard, name: str) -> str:
    given = board.profile.glossary.figures.get(name) or _TALLIES.get(name)
    lack = "gives no definition of it" if board.suite else "would define it, but is not installed"
    words = given or f"{board.label(name)}. The {board.first.suite} suite {lack}."
    return words + " Lower is better." * (board.sign(name) < 0)


def of_figures(board: Leaderboard, names: Iterable[str]) -> str:
    return "\n\n".join(f"{board.short_label(name)}: {of_figure(board, name)}" for name in names)


def of_baseline(board: Leaderboard, run: StoredRun) -> str:
    given = board.profile.glossary.baselines.get(run.model.removeprefix(BASELINE))
    return f"A baseline, and no model. {given}" if given else MARKS["Baseline"]


def of_shared_baseline(runs: Mapping[Leaderboard, StoredRun]) -> str:
    """One name may stand for a baseline of each of several suites."""
    meanings = {board.first.suite: of_baseline(board, run) for board, run in runs.items()}
    return "\n\n".join(f"On {suite}: {meaning}" for suite, meaning in meanings.items())


def of_absence(board: Leaderboard, name: str) -> str:
    return board.profile.glossary.absent.get(name) or (
        f"None of this run’s answers here has a score for {board.short_label(name)}."
    )


def of_rank(ranking: Ranking, run: StoredRun) -> str:
    better, ties = (ranking.rank(run) or 1) - 1, ranking.ties(run)
    some = f"{counted(better, 'run')} {'is' if better == 1 else 'are'}" if better else "No run is"
    if ranking.untested:
        return f"{some} ahead of this one. Whether that is more than chance could not be tested."
    tie = f" The “=” marks a tie: these items cannot tell it from {some_names(ties)}."
    return f"{some} really better than this one, by more than chance gives." + tie * bool(ties)


def some_names(runs: list[StoredRun], most: int = MOST_NAMES) -> str:
    names = [run.series for run in runs[:most]]
    names += [counted(len(runs) - most, "other")] * (len(runs) > most)
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
