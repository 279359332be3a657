"""Whether a new sweep, or a new run, is really worse than an old one anywhere."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from realitybench.core.comparison import Comparison, compare
from realitybench.core.errors import InputError
from realitybench.core.paired import SIGNIFICANCE, allowing_for_each_other, least_p_value
from realitybench.core.store.manifest import is_run
from realitybench.core.store.sweep_folder import PairRecord, SweepRecord


@dataclass(frozen=True)
class SweepComparison:
    labels: tuple[str, str]  # the new, and the old
    pairs: list[tuple[PairRecord, Comparison]]
    untested: list[str]  # why a pair of the old sweep is not among them
    notes: list[str]

    @property
    def worse(self) -> list[str]:
        return [
            f"{pair.model} on {pair.suite}: {one.differences[name].label}"
            for pair, one in self.pairs
            for name in one.worse
        ]

    @property
    def doubts(self) -> list[str]:
        """Why a regression may have gone unseen."""
        named = (f"{p.model} on {p.suite}: {why}" for p, one in self.pairs for why in one.doubts)
        return [*self.untested, *named]

    @property
    def no_worse(self) -> bool:
        return not (self.worse or self.doubts)

    def as_json(self) -> dict[str, Any]:
        return {
            **dict(zip("ab", self.labels, strict=True)),
            "pairs": [{"model": pair.model, **one.as_json()} for pair, one in self.pairs],
            "worse": self.worse,
            "doubts": self.doubts,
            "no_worse": self.no_worse,
            "notes": self.notes,
        }


def compare_sweeps(a: Path, b: Path) -> SweepComparison:
    """The p-values allow for all the tests of all pairs."""
    new, old = SweepRecord.read(a), SweepRecord.read(b)
    compared, untested, matched = [], [], dict(_matches(new, old))
    for before in old.pairs:
        name = f"{before.model} on {before.suite}"
        if not (now := matched.get(before)):
            untested.append(f"{name}: A has no such pair, or not on the same items.")
            continue
        runs = a / now.folder, b / before.folder
        if absent := [side for side, run in zip("AB", runs, strict=True) if not is_run(run)]:
            untested.append(f"{name}: it has not run in {' or '.join(absent)}.")
            continue
        try:
            compared.append((now, compare(*runs, corrected=False)))
        except InputError as error:
            untested.append(f"{name}: {error}.")
    tests = allowing_for_each_other(
        {(n, m): d for n, (_, one) in enumerate(compared) for m, d in one.differences.items()}
    )
    pairs = [
        (pair, replace(one, differences={name: tests[n, name] for name in one.differences}))
        for n, (pair, one) in enumerate(compared)
    ]
    notes = [
        f"{pair.model} on {pair.suite} is only in A, and is not tested."
        for pair in new.pairs
        if pair not in matched.values()
    ]
    notes += [
        f"{pair.model} on {pair.suite} has too few items for any loss to count as real."
        for pair, one in pairs
        if one.items and least_p_value(one.items) * len(tests) >= SIGNIFICANCE
    ]
    if tests and least_p_value() * len(tests) >= SIGNIFICANCE:
        untested.append(f"Among {len(tests):,} tests none can count as real; split the sweep.")
    if a.resolve() == b.resolve():
        notes.append("A and B are the same sweep.")
    elif new.started < old.started:
        notes.append("A began before B, and is taken as the new one all the same.")
    return SweepComparison((new.label, old.label), pairs, untested, notes)


def _matches(new: SweepRecord, old: SweepRecord) -> Iterator[tuple[PairRecord, PairRecord]]:
    """Where several models of a sweep have one name, their settings must agree too."""
    for before in old.pairs:
        found, namesakes = ([p for p in side.pairs if p.key == before.key] for side in (new, old))
        if len(found) > 1 or len(namesakes) > 1:
            found = [pair for pair in found if pair.settings == before.settings]
        if found:
            yield before, found[0]
