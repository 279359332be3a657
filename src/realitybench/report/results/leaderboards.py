"""Which runs may share a ranking, and why the others may not."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from realitybench.core.errors import name_some
from realitybench.core.io.digests import data_sha256
from realitybench.core.io.files import safe_name
from realitybench.core.profiles import Profile
from realitybench.core.registry import load_hook, load_suite
from realitybench.core.suite import Suite
from realitybench.core.summary import UNFINISHED
from realitybench.report.formatting import in_words
from realitybench.report.results.answer_index import Coverage
from realitybench.report.results.histories import History, histories, periods_in_order
from realitybench.report.results.stored_runs import StoredRun

NO_SUMMARY = (
    "It was stopped before it had a summary. The same command resumes it, and "
    "'realitybench score' sums up what it has."
)
EARLIER = "A later run of the same model is ranked in its place."


@dataclass(eq=False)
class Leaderboard:
    """Runs of one suite, on the same items and graded alike."""

    id: str  # SUITE.ITEMS.GRADING, whatever else the site holds
    title: str
    suite: Suite | None  # None if it is not installed
    coverage: dict[StoredRun, Coverage]
    histories: Sequence[History]
    periods: Sequence[str]  # the whole site's, in order

    @property
    def first(self) -> StoredRun:
        return next(iter(self.coverage))

    @cached_property
    def profile(self) -> Profile:
        return load_hook(self.suite.profile) if self.suite and self.suite.profile else Profile()

    @property
    def rules(self) -> str:
        return self.first.grader.get(self.profile.rules_key or "", "")

    @property
    def items(self) -> int:
        return max(covered.items for covered in self.coverage.values())

    @property
    def data(self) -> str:
        return str(self.first.shown(self.first.data))

    @cached_property
    def headline(self) -> list[str]:
        return list({name: 0 for run in self.coverage for name in run.headline})

    @cached_property
    def metrics(self) -> list[str]:
        return list({name: 0 for run in self.coverage for name in run.metrics})

    @cached_property
    def incomplete(self) -> dict[StoredRun, str]:
        """The runs whose figures cannot be set beside others, with the reason."""
        reasons = {run: self._too_little(run) or self._no_headline(run) for run in self.coverage}
        return {run: reason for run, reason in reasons.items() if reason}

    @cached_property
    def earlier(self) -> list[StoredRun]:
        """Those that a later, complete run of the same model stands for. The latest first."""
        found = []
        for history in self.histories:
            whole = [at for at, run in enumerate(history) if run not in self.incomplete]
            found += history[: max(whole, default=0)]
        return sorted(found, key=lambda run: (-self.periods.index(run.period), run.name))

    @cached_property
    def rank_by(self) -> str | None:
        measured = [run for run in self._latest if run not in self.incomplete]
        held = {name for run in measured or self._latest for name in run.metrics}
        # A run that lacks the suite's own metric must not have the others ranked by a lesser one.
        lists = (self.profile.rank_by, self.headline, self.metrics)
        wanted = next(filter(None, ([n for n in names if n in held] for names in lists)), [])
        shared = (name for name in wanted if all(name in run.metrics for run in measured))
        return next(shared, wanted[0] if wanted else None)

    @cached_property
    def unranked(self) -> dict[StoredRun, str]:
        """With the reason. Earlier runs are not among them."""
        reasons = {r: self.incomplete.get(r) or self._lacks_metric(r) for r in self._latest}
        return {run: reason for run, reason in reasons.items() if reason}

    @cached_property
    def ranked(self) -> list[StoredRun]:
        """Best first, and of equals the one that is better on the rest of the headline."""

        def order(run: StoredRun) -> tuple[list[float], str]:
            figures = ((n, run.metrics.get(n)) for n in (self.rank_by or "", *self.headline))
            return [-self.sign(n) * e.value if e else 0 for n, e in figures], run.name

        return sorted((run for run in self._latest if run not in self.unranked), key=order)

    @property
    def models(self) -> list[StoredRun]:
        """The ranked runs that are no baselines, or all if all are."""
        return [run for run in self.ranked if not run.is_baseline] or self.ranked

    @property
    def comparable(self) -> list[StoredRun]:
        """Runs that are not ranked are not set beside others."""
        return self.ranked or (self.runs if len(self.runs) == 1 else [])

    @cached_property
    def current(self) -> list[StoredRun]:
        return [*self.ranked, *self.unranked]

    @cached_property
    def runs(self) -> list[StoredRun]:
        return [*self.current, *self.earlier]

    @property
    def notes(self) -> tuple[list[str], list[str]]:
        """Those that all current runs have, and the others with their runs' names."""
        runs: dict[str, list[str]] = {}
        for run in self.current:
            for note in dict.fromkeys(run.notes):
                runs.setdefault(note, []).append(run.name)
        shared = [note for note, names in runs.items() if len(names) == len(self.current)]
        return shared, [f"{', '.join(runs[note])}: {note}" for note in runs if note not in shared]

    def why_not_ranked(self, run: StoredRun) -> str | None:
        if run in self.earlier:
            return self.incomplete.get(run, EARLIER)
        return self.unranked.get(run)

    def sign(self, metric: str) -> int:
        return -1 if self.suite and metric in self.suite.lower_is_better else 1

    def label(self, name: str) -> str:
        return (self.suite.labels.get(name) if self.suite else None) or in_words(name)

    def short_label(self, name: str) -> str:
        return self.profile.short_labels.get(name) or self.label(name).partition(" (")[0]

    @cached_property
    def _latest(self) -> list[StoredRun]:
        return [run for run in self.coverage if run not in self.earlier]

    def _too_little(self, run: StoredRun) -> str | None:
        covered, uncounted = self.coverage[run], sum(run.counts[s] for s in UNFINISHED)
        if (covered.scored, covered.counted) != (run.scored, run.total - uncounted):
            return (
                "Its summary does not match its grades, as when a later attempt is interrupted. "
                "Resume it, or give it to 'realitybench score'."
            )
        return run.not_ranked

    def _no_headline(self, run: StoredRun) -> str | None:
        cause = run.not_scored or "no answer has a score for one"
        return None if run.metrics else f"It has no headline ({cause})."

    def _lacks_metric(self, run: StoredRun) -> str | None:
        if self.rank_by not in run.metrics:
            return f"It has no figure for {self.short_label(self.rank_by or '')}."
        return None


def group(coverage: Mapping[StoredRun, Coverage]) -> list[Leaderboard]:
    """By suite, and in a suite the board with the most models, and then the latest label, first."""
    groups: list[dict[StoredRun, Coverage]] = []
    # Finished runs come first, since their items are known one by one.
    for run in sorted(coverage, key=lambda run: coverage[run].answers != run.total):
        home = next((g for g in groups if _belongs(run, coverage[run], g)), None)
        if home is None:
            groups.append(home := {})
        home[run] = coverage[run]
    periods = periods_in_order(coverage)

    def order(runs: Mapping[StoredRun, Coverage]) -> tuple[str, int, int, int]:
        latest = max(periods.index(run.period) if run.label else -1 for run in runs)
        return next(iter(runs)).suite, -len({run.series for run in runs}), -latest, -len(runs)

    groups.sort(key=order)
    boards: list[Leaderboard] = []
    seen: Counter[str] = Counter()
    for runs in groups:
        name = next(iter(runs)).suite
        seen[name] += 1
        title = name if seen[name] == 1 else f"{name} {seen[name]}"
        slug = _board_id(*next(iter(runs.items())))
        while slug in (board.id for board in boards):
            slug += "_"
        over_time = histories(runs, periods)
        boards.append(Leaderboard(slug, title, _installed_suite(name), runs, over_time, periods))
    _give_marks(boards)
    return boards


def _board_id(run: StoredRun, covered: Coverage) -> str:
    asked = covered.digest if covered.answers == run.total else repr(run.asked)
    suite = safe_name(run.suite).replace(".", "-")
    return f"{suite}.{data_sha256([run.item_set, asked])[:6]}.{safe_name(run.grading)[:6]}"


def _give_marks(boards: Sequence[Leaderboard]) -> None:
    """A model has one mark on every board. First come those on most boards, best first."""
    places: dict[tuple[bool, str], list[float]] = {}
    for board in boards:
        for at, run in enumerate(board.current):
            places.setdefault((run.is_baseline, run.series), []).append(
                (at + 0.5) / len(board.current)
            )
    order = sorted(places, key=lambda key: (key[0], -len(places[key]), fmean(places[key]), key))
    marks = {series: mark for mark, (_, series) in enumerate(order)}
    for run in (run for board in boards for run in board.runs):
        run.mark = marks[run.series]


def _belongs(run: StoredRun, covered: Coverage, others: Mapping[StoredRun, Coverage]) -> bool:
    first, its = next(iter(others.items()))
    if (run.suite, run.item_set, run.grading) != (first.suite, first.item_set, first.grading):
        return False
    if covered.answers == run.total and its.answers == first.total:
        return covered.digest == its.digest
    asked = run.tried if covered.answers > run.total else run.asked  # it went on past its summary
    return any(asked == other.asked for other in others)


def why_apart(board: Leaderboard, other: Leaderboard) -> str:
    """Why the other board's runs, of the same suite, are not ranked on this one."""
    here, there = board.first, other.first
    reasons = []
    if here.item_set != there.item_set:
        sets = [f"{b.data}, set {b.first.item_set[:8]}" for b in (other, board)]
        reasons.append(f"The items differ: {sets[0]} there, and {sets[1]} here.")
    elif here.grading == there.grading or _asked(board) != _asked(other):
        reasons.append(
            f"The items differ: the set is the same, but {_asked(other)} there, "
            f"and {_asked(board)} here."
        )
    if here.grading != there.grading:
        keys = [
            k for k in {**here.grader, **there.grader} if here.grader.get(k) != there.grader.get(k)
        ]
        details = (f"{k} is {_setting(there, k)} there and {_setting(here, k)} here" for k in keys)
        reasons.append(f"The grading differs: {name_some(details) or 'it has another id'}.")
        if len(reasons) == 1:
            reasons.append(f"'realitybench score {here.suite} RUN' grades a run again.")
    return " ".join(reasons)


def _asked(board: Leaderboard) -> str:
    flags = [
        " ".join(
            [f"--only {board.first.shown(only)}"] * bool(only)
            + [f"--limit {limit:.0f}"] * (limit < math.inf)
        )
        for only, limit in board.first.asked.items()
    ]
    return f"{board.items:,} items ({' and '.join(flags)[:200] or 'the whole set'})"


def _setting(run: StoredRun, key: str) -> str:
    return run.grader.get(key, "none")[: 8 if key.endswith("sha256") else 80]


def _installed_suite(name: str) -> Suite | None:
    """A run folder holds its figures, so a report can do without the suite that made them."""
    try:
        return load_suite(name)
    except Exception:  # an outside suite can fail to load in any way, which `doctor` explains
        return None
