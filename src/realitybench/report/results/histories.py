"""Which runs are one model at several times, in what order, and what each is called."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, count
from pathlib import Path

from realitybench.core.io.files import safe_name
from realitybench.report.results.private_paths import without_folders
from realitybench.report.results.stored_runs import StoredRun

LONGEST_SETTINGS = 60  # characters, in a name

History = list[StoredRun]  # oldest first


def periods_in_order(runs: Iterable[StoredRun]) -> list[str]:
    """Each label or day by its earliest run, so that a model that is added later moves none."""

    def place(run: StoredRun) -> tuple[str, str]:
        return run.date or "", re.sub("[0-9]+", lambda digits: digits[0].zfill(12), run.period)

    return list(dict.fromkeys(run.period for run in sorted(runs, key=place)))


def histories(runs: Iterable[StoredRun], periods: Sequence[str]) -> list[History]:
    """Also gives each run a `series` and a `name` that tell it from the others."""
    namesakes = defaultdict(list)
    for run in sorted(runs, key=lambda run: periods.index(run.period)):
        namesakes[run.series].append(run)
    found = []
    for group in namesakes.values():
        telling = _telling_settings(group)
        split = _split(group, telling)
        _tell_apart(split, telling)
        found += split
    for history in found:
        for run in history:
            when = (run.period or "undated") if len(history) > 1 else run.label
            run.name = f"{run.series} ({when})" if when else run.series
    return found


def _telling_settings(runs: Sequence[StoredRun]) -> list[str]:
    """Those in which two runs of one label, or of none, differ.

    From one label to the next a model's port or checkpoint may change, and it is still that model.
    """
    return sorted(
        {
            key
            for a, b in combinations(runs, 2)
            if a.label == b.label
            for key in a.identity.keys() | b.identity.keys()
            if a.identity.get(key) != b.identity.get(key)
        }
    )


def _split(runs: Sequence[StoredRun], telling: Sequence[str]) -> list[History]:
    """Two runs of one period are rivals, and neither is the other's past."""
    found: dict[tuple[str, int], History] = defaultdict(list)
    for run in runs:
        settings = repr([run.identity.get(key) for key in telling])
        homes = (found[settings, number] for number in count())
        next(home for home in homes if not home or home[-1].period != run.period).append(run)
    return list(found.values())


def _tell_apart(rivals: Sequence[History], telling: Sequence[str]) -> None:
    """By their settings, then their folders' names, the folders above, and at last by numbers."""
    if len(rivals) == 1:
        return
    firsts = [history[0] for history in rivals]
    shown = [key for key in telling if len({run.settings.get(key) for run in firsts}) > 1]
    marks = {
        run: ", ".join(
            f"{key.replace('_', ' ')} {run.settings[key]}" for key in shown if key in run.settings
        )[:LONGEST_SETTINGS]
        for run in firsts
    }
    for attempt in range(3):
        uses = Counter(marks.values())
        for number, run in enumerate([run for run in firsts if uses[marks[run]] > 1], 1):
            marks[run] = _place(run, with_parent=attempt == 1) + f", {number}" * (attempt == 2)
    for history, mark in zip(rivals, marks.values(), strict=True):
        for run in history:
            run.series += f" ({mark})" * bool(mark)


def _place(run: StoredRun, with_parent: bool) -> str:
    folder = run.folder.resolve()
    # A default folder is named after the model, which may be a path.
    place = folder.name.replace(safe_name(run.model), safe_name(without_folders(run.model)))
    if with_parent and Path.cwd() in folder.parent.parents and folder.parent != Path.home():
        return f"{folder.parent.name}/{place}"
    return place
